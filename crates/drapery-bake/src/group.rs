//! Cloths that are sewn together, with their trims. They are baked as one, so that no seam opens
//! and no button drifts.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use drapery_geom::invert_affine;
use drapery_scene::{Entity, Geometry, Mesh, Scene, SceneError, Skin, Topology};
use drapery_stage::{Result, Stage};
use glam::{Affine3A, Vec3};

use super::earlier;
use super::finish::Origin;
use super::skinning::{Pose, Skinning, turn_normal};

/// Its vertices are counted through its members' primitives in turn, in the first member's space.
#[derive(Clone)]
pub(crate) struct Group {
    pub members: Vec<Member>,
    pub skinning: Skinning,
    /// Counter-clockwise in the group's space.
    pub triangles: Vec<[u32; 3]>,
    /// Whether each vertex is held to the skin of a wearer, which it may be modelled inside.
    pub is_tucked: Vec<bool>,
}

#[derive(Clone)]
pub(crate) struct Member {
    pub entity: Entity,
    /// All but its positions and normals, which are in a [`Pose`].
    pub mesh: Mesh,
    pub skin: Option<Arc<Skin>>,
    /// The weights of its shape keys, which the cloth's shape includes.
    pub keys: Vec<f32>,
    /// From the group's space to the mesh's.
    pub to_own: Affine3A,
    /// Whether it came with the motion of an earlier bake.
    pub was_baked: bool,
}

impl Group {
    /// Those of a stage. `rigged` is its [rigged scene](Stage::rigged_scene).
    pub fn all(stage: &Stage, rigged: &Scene) -> Result<Vec<Self>> {
        let (mut groups, mut seen) = (Vec::new(), HashSet::new());
        for cloth in stage.cloths() {
            if seen.contains(&cloth) {
                continue;
            }
            let (mut members, mut is_tucked) = (Vec::new(), Vec::new());
            let sewn = stage.sewn_to(cloth);
            for &entity in &sewn {
                let mesh = Mesh::clone(rigged.mesh(entity).ok_or(SceneError::NoMesh(entity))?);
                let keys = rigged.morph_weights(entity).unwrap_or_default().to_vec();
                let (skin, to_own) = (rigged.skin(entity).cloned(), Affine3A::IDENTITY);
                members.push(earlier::without_motion(
                    rigged,
                    Member { entity, mesh, skin, keys, to_own, was_baked: false },
                )?);
                let is_worn = sewn.iter().any(|&it| stage.worn(it).is_some());
                let slacks = stage.max_distances(entity).unwrap_or_default();
                is_tucked.extend(slacks.into_iter().map(|slack| is_worn && slack == 0.0));
            }
            seen.extend(sewn);
            groups.push(Self::placed(rigged, members, is_tucked));
        }
        Ok(groups)
    }

    /// Finds each member's space from how `scene` stands.
    fn placed(scene: &Scene, mut members: Vec<Member>, is_tucked: Vec<bool>) -> Self {
        let world = |member: &Member| {
            let (joint, bind) = member.joint(0);
            scene.world_matrix(joint).unwrap_or_default() * bind
        };
        let first = world(&members[0]);
        for member in members.iter_mut().filter(|member| world(member) != first) {
            member.to_own = invert_affine(&world(member)).unwrap_or_default() * first;
        }
        Self::new(members, Vec::new(), is_tucked)
    }

    /// `joints` keep their numbers, and any others that the members have follow them.
    fn new(members: Vec<Member>, joints: Vec<(Entity, Affine3A)>, is_tucked: Vec<bool>) -> Self {
        let (mut skinning, mut triangles) = (Skinning { joints, weights: Vec::new() }, Vec::new());
        for member in &members {
            let (first, mirrors) =
                (skinning.weights.len() as u32, member.to_own.matrix3.determinant() < 0.0);
            let wound = member
                .mesh
                .triangles()
                .into_iter()
                .map(|[a, b, c]| if mirrors { [a, c, b] } else { [a, b, c] });
            triangles.extend(wound.map(|triangle| triangle.map(|vertex| vertex + first)));
            member.add_to(&mut skinning);
        }
        Self { members, skinning, triangles, is_tucked }
    }

    /// The same cloths with no skin or parent, where `from` has them, as new entities of `to`.
    pub fn detached(&self, from: &Scene, to: &mut Scene) -> Result<Self> {
        let mut members = Vec::new();
        for old in &self.members {
            let drawable = from.drawable(old.entity).ok_or(SceneError::NoMesh(old.entity))?;
            let (entity, mut mesh) = (to.spawn(), Mesh::clone(drawable.mesh()));
            for (index, primitive) in mesh.primitives.iter_mut().enumerate() {
                primitive.material = drawable.material(index).clone();
                primitive.variants.clear();
            }
            to.set_name(entity, from.name(old.entity).unwrap_or_default())?;
            to.set_matrix(entity, from.world_matrix(old.entity).unwrap_or_default())?;
            members.push(Member {
                entity,
                mesh,
                skin: None,
                keys: Vec::new(),
                to_own: Affine3A::IDENTITY,
                was_baked: false,
            });
        }
        Ok(Self::placed(to, members, self.is_tucked.clone()))
    }

    /// As a stage's scene has it.
    pub fn pose(&self, scene: &Scene) -> Pose {
        let mut pose = Pose { joints: self.skinning.matrices(scene), ..Pose::default() };
        for &Member { entity, .. } in &self.members {
            let world = scene.world_matrix(entity).unwrap_or_default();
            for part in scene.mesh(entity).into_iter().flat_map(|mesh| &mesh.primitives) {
                self.skinning.unplace(
                    &mut pose,
                    world,
                    &part.geometry().positions,
                    &part.geometry().normals,
                );
            }
        }
        pose
    }

    /// Remakes each primitive from its member, its share of the vertices and its geometry.
    pub fn edit(
        &mut self,
        mut edit: impl FnMut(&Member, Range<usize>, &mut Geometry),
    ) -> Result<()> {
        let mut first = 0;
        for member in &mut self.members {
            for index in 0..member.mesh.primitives.len() {
                let mut geometry = member.mesh.primitives[index].geometry().clone();
                let vertices = first..first + geometry.positions.len();
                first = vertices.end;
                edit(member, vertices, &mut geometry);
                member.mesh.primitives[index] =
                    member.mesh.primitives[index].with_geometry(geometry)?;
            }
        }
        Ok(())
    }

    /// Gives the meshes the positions and normals of `pose`.
    pub fn shape(&mut self, pose: &Pose) -> Result<()> {
        self.edit(|Member { to_own, .. }, vertices, geometry| {
            geometry.positions = pose.positions[vertices.clone()].to_vec();
            geometry.normals = pose.normals[vertices].to_vec();
            if *to_own != Affine3A::IDENTITY {
                geometry.positions.iter_mut().for_each(|at| *at = to_own.transform_point3(*at));
                geometry
                    .normals
                    .iter_mut()
                    .for_each(|normal| *normal = turn_normal(to_own, *normal));
            }
            for (tangent, &normal) in geometry.tangents.iter_mut().zip(&geometry.normals) {
                let flat = tangent.truncate().reject_from_normalized(normal);
                *tangent = flat.normalize_or(normal.any_orthonormal_vector()).extend(tangent.w);
            }
        })
    }

    /// The group with other vertices and triangles, and which of `origins` each of its vertices is.
    /// Points and lines must keep all their vertices, ahead of any others.
    pub fn resampled(
        &self,
        origins: &[Origin],
        triangles: &[[u32; 3]],
    ) -> Result<(Self, Vec<usize>)> {
        let (mut group, mut order) = (self.clone(), Vec::new());
        group.edit(|member, vertices, geometry| {
            let is_ours = |vertex: &usize| vertices.contains(&(origins[*vertex].first() as usize));
            let ours: Vec<usize> = (0..origins.len()).filter(is_ours).collect();
            let own = triangles
                .as_flattened()
                .iter()
                .filter_map(|&v| ours.binary_search(&(v as usize)).ok());
            let mut indices: Vec<u32> = own.map(|index| index as u32).collect();
            if geometry.topology != Topology::Triangles {
                indices.clone_from(&geometry.indices);
            } else if member.to_own.matrix3.determinant() < 0.0 {
                indices.chunks_mut(3).for_each(|triangle| triangle.swap(1, 2));
            }
            let between = ours.iter().map(|&v| {
                origins[v].between.map(|(end, weight)| (end - vertices.start as u32, weight))
            });
            *geometry = geometry.blended(&Vec::from_iter(between), indices);
            // The back of a thick cloth has the face's normal map, seen from behind.
            let backs =
                geometry.tangents.iter_mut().zip(&ours).filter(|it| origins[*it.1].facing < 0.0);
            backs.for_each(|(tangent, _)| *tangent = -*tangent);
            order.extend(ours);
        })?;
        let is_tucked = order
            .iter()
            .map(|&v| origins[v].between.iter().all(|&(end, _)| self.is_tucked[end as usize]));
        Ok((Self::new(group.members, group.skinning.joints, is_tucked.collect()), order))
    }

    /// The triangles that must keep out of solids.
    pub fn free_triangles(&self) -> Vec<[u32; 3]> {
        let is_free = |triangle: &&[u32; 3]| !triangle.iter().any(|&v| self.is_tucked[v as usize]);
        self.triangles.iter().filter(is_free).copied().collect()
    }

    /// Puts the meshes in `scene`, once they have their [shape](Self::shape).
    pub fn put(mut self, scene: &mut Scene) -> Result<()> {
        self.edit(|Member { keys, .. }, _, Geometry { positions, morph_targets, .. }| {
            for (target, &weight) in morph_targets.iter().zip(keys) {
                let offsets = positions.iter_mut().zip(&target.positions);
                offsets
                    .for_each(|(position, &offset): (&mut Vec3, _)| *position -= weight * offset);
            }
        })?;
        for Member { entity, mesh, skin, keys, .. } in self.members {
            scene.set_mesh(entity, mesh)?;
            scene.set_morph_weights(entity, &keys)?;
            scene.set_skin(entity, skin)?;
        }
        Ok(())
    }
}

impl Member {
    /// One of its skin's joints with its inverse bind matrix, or failing that its own entity.
    fn joint(&self, index: usize) -> (Entity, Affine3A) {
        let of_skin = self.skin.as_ref().and_then(|skin| {
            Some((
                *skin.joints.get(index)?,
                skin.inverse_bind_matrices.get(index).copied().unwrap_or_default(),
            ))
        });
        of_skin.unwrap_or((self.entity, Affine3A::IDENTITY))
    }

    fn add_to(&self, Skinning { joints, weights }: &mut Skinning) {
        let mut number = |(index, weight): (usize, f32)| {
            let (entity, bind) = self.joint(index);
            let joint = (entity, bind * self.to_own);
            let known = joints.iter().position(|&it| it == joint).unwrap_or(joints.len());
            joints.extend((known == joints.len()).then_some(joint));
            (known, weight)
        };
        for geometry in self.mesh.primitives.iter().map(|part| part.geometry()) {
            let is_bound = self.skin.is_some() && !geometry.influences.is_empty();
            weights.extend((0..geometry.positions.len()).map(|vertex| match is_bound {
                true => geometry.joints_of(vertex).map(&mut number).collect(),
                false => vec![number((usize::MAX, 1.0))],
            }));
        }
    }
}
