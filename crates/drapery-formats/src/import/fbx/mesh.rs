//! Meshes, with their skins and blend shapes.

use std::sync::Arc;

use drapery_gltf::{Error, Import, Result};
use drapery_scene::{Influences, Material, Mesh, MorphTarget, Primitive, Skin};
use glam::{Affine3A, DVec2, Vec3, Vec4};

use super::{Numbers, four, point, vector};
use crate::import::corners::{self, Corner};

/// Two of glTF's sets. Weights past the eighth are too slight to see.
const MOST_INFLUENCES: usize = 8;

/// A mesh before it has materials, which each node that uses it may choose.
pub(super) struct Shape {
    mesh: Mesh,
    /// The material slot of each primitive.
    slots: Vec<usize>,
}

impl Shape {
    pub fn read(source: &ufbx::Mesh, origin: Vec3, import: &Import<'_>) -> Result<Self> {
        let place = format!("mesh \"{}\"", source.element.name);
        if deformer(source).is_some_and(|it| it.clusters.len() >= usize::from(u16::MAX)) {
            return Err(Error::damaged(place, "it has over 65,534 joints"));
        }
        let (mut mesh, mut slots) = (Mesh::default(), Vec::new());
        for part in source.material_parts.iter().filter(|part| part.num_triangles > 0) {
            import.spend(3 * part.num_triangles, size_of::<Corner>())?;
            let position = |vertex: u32| {
                (point(source.vertices[vertex as usize]) - origin.as_dvec3()).as_vec3()
            };
            let (mut geometry, vertices) = corners::join(&triangulate(source, part), position);
            geometry.influences =
                deformer(source).map_or(Vec::new(), |it| influences(it, &vertices));
            for channel in channels(source) {
                import.spend(vertices.len(), size_of::<Vec3>())?;
                let offset = |&vertex: &u32| {
                    let shape = channel.target_shape.as_deref();
                    shape.map_or(Vec3::ZERO, |it| {
                        vector(ufbx::get_blend_shape_vertex_offset(it, vertex as usize))
                    })
                };
                let mut target = MorphTarget::default();
                target.positions = vertices.iter().map(offset).collect();
                geometry.morph_targets.push(target);
            }
            mesh.primitives
                .push(Primitive::new(geometry).map_err(|it| Error::damaged(&place, it))?);
            slots.push(part.index as usize);
        }
        mesh.name = source.element.name.to_string();
        mesh.morph_weights = channels(source).map(|it| it.weight as f32).collect();
        mesh.set_target_names(channels(source).map(|it| it.element.name.to_string()).collect());
        Ok(Self { mesh, slots })
    }

    pub fn with_materials(&self, in_slot: impl Fn(usize) -> Arc<Material>) -> Mesh {
        let mut mesh = self.mesh.clone();
        for (primitive, &slot) in mesh.primitives.iter_mut().zip(&self.slots) {
            primitive.material = in_slot(slot);
        }
        mesh
    }
}

fn triangulate(mesh: &ufbx::Mesh, part: &ufbx::MeshPart) -> Vec<Corner> {
    // Some of an OBJ's faces may lack what the others have.
    fn at<T: Copy>(values: &[T], indices: &[u32], corner: usize) -> Option<T> {
        values.get(*indices.get(corner)? as usize).copied()
    }
    let (normals, uvs, colors) = (&mesh.vertex_normal, &mesh.vertex_uv, &mesh.vertex_color);
    let (mut all, mut scratch) = (Vec::new(), vec![0; 3 * mesh.max_face_triangles]);
    for face in part
        .face_indices
        .iter()
        .map(|&face| mesh.faces[face as usize])
        .filter(|it| it.num_indices >= 3)
    {
        let count = mesh.triangulate_face(&mut scratch, face) as usize;
        all.extend(scratch[..3 * count].iter().map(|&corner| corner as usize).map(|corner| {
            Corner {
                vertex: mesh.vertex_indices[corner],
                normal: at(&normals.values, &normals.indices, corner).map(vector),
                uv: at(&uvs.values, &uvs.indices, corner)
                    .map(|uv| DVec2::new(uv.x, uv.y).as_vec2()),
                color: at(&colors.values, &colors.indices, corner).map(four),
            }
        }));
    }
    all
}

/// What become its morph targets, in order.
pub(super) fn channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    mesh.blend_deformers.iter().flat_map(|deformer| &deformer.channels)
}

fn deformer(mesh: &ufbx::Mesh) -> Option<&ufbx::SkinDeformer> {
    mesh.skin_deformers.into_iter().find(|skin| !skin.clusters.is_empty())
}

/// A vertex with no weights stays with its node, which [`skin`] makes the last joint.
fn influences(skin: &ufbx::SkinDeformer, vertices: &[u32]) -> Vec<Influences> {
    let blank = Influences {
        joints: vec![[0; 4]; vertices.len()],
        weights: vec![Vec4::ZERO; vertices.len()],
    };
    let mut sets = vec![blank; skin.max_weights_per_vertex.clamp(1, MOST_INFLUENCES).div_ceil(4)];
    for (index, &vertex) in vertices.iter().enumerate() {
        let stated = skin
            .vertices
            .get(vertex as usize)
            .map_or(0..0, |it| it.weight_begin..it.weight_begin + it.num_weights);
        if stated.is_empty() {
            (sets[0].joints[index][0], sets[0].weights[index]) =
                (skin.clusters.len() as u16, Vec4::X);
        }
        // They come heaviest first.
        for (rank, weight) in
            stated.take(4 * sets.len()).map(|it| skin.weights[it as usize]).enumerate()
        {
            sets[rank / 4].joints[index][rank % 4] = weight.cluster_index as u16;
            sets[rank / 4].weights[index][rank % 4] = weight.weight as f32;
        }
    }
    sets
}

pub(super) fn skin(mesh: &ufbx::Mesh, node: &ufbx::Node, numbers: Numbers) -> Option<Skin<usize>> {
    let skin = deformer(mesh)?;
    let (mut joints, mut inverse_binds) = (Vec::new(), Vec::new());
    for cluster in &skin.clusters {
        joints.push(numbers.get(cluster.bone_node.as_deref().unwrap_or(node).element.typed_id)?);
        inverse_binds.push(affine(cluster.geometry_to_bone));
    }
    if skin.vertices.len() < mesh.num_vertices || skin.vertices.iter().any(|it| it.num_weights == 0)
    {
        joints.push(numbers.get(node.element.typed_id)?);
        inverse_binds.push(Affine3A::IDENTITY);
    }
    Some(Skin::new(joints, inverse_binds))
}

fn affine(m: ufbx::Matrix) -> Affine3A {
    let columns =
        [m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23];
    Affine3A::from_cols_array(&columns.map(|it| it as f32))
}
