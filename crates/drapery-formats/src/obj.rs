//! Wavefront OBJ: positions, faces and texture coordinates, in one plain material.

use std::path::Path;
use std::sync::Arc;

use drapery_geom::smooth_normals;
use drapery_gltf::{Error, Reader, Result, decode_text, real_path};
use drapery_scene::{DataError, Geometry, Material, Mesh, Model, ModelData, Node, Primitive};
use glam::{Vec2, Vec3};

use crate::Source;

pub(crate) fn load(path: &Path, reader: &Reader) -> Result<Model> {
    let refuse = |cause: &dyn std::fmt::Display| Error::damaged(path, cause);
    let bytes = reader.bytes(path)?;
    let text = decode_text(&bytes)
        .text
        .trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .replace('\r', "\n");
    let mut unread = text.as_bytes();
    let no_materials = |_: &Path| Ok(Default::default());
    let (objects, _) = tobj::load_obj_buf(&mut unread, &tobj::GPU_LOAD_OPTIONS, no_materials)
        .map_err(|cause| {
            let read = &text[..text.len() - unread.len()];
            refuse(&format_args!("by line {}: {cause}", read.lines().count()))
        })?;

    let mut data = ModelData::default();
    data.name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let clay = Arc::new(Material::dielectric(Vec3::splat(0.6), 0.7));
    for object in objects.into_iter().filter(|object| !object.mesh.indices.is_empty()) {
        let primitive = primitive(object.mesh)
            .map_err(|cause| refuse(&format_args!("{}: {cause}", object.name)))?;
        let mut node = Node::default();
        node.name = if object.name == "unnamed_object" { data.name.clone() } else { object.name };
        node.mesh = Some(Arc::new(Mesh::from(primitive.with_material(clay.clone()))));
        data.nodes.push(node);
    }
    if data.nodes.is_empty() {
        return Err(refuse(&"it has no faces"));
    }
    if text.lines().any(|line| line.starts_with("usemtl")) {
        data.warnings.push("its materials are not read, so it is plain grey".to_owned());
    }
    data.source = Some(Arc::new(Source([real_path(path)])));
    Model::new(data).map_err(|cause| refuse(&cause))
}

fn primitive(mesh: tobj::Mesh) -> Result<Primitive, DataError> {
    let positions: Vec<Vec3> = mesh.positions.as_chunks().0.iter().map(|&it| it.into()).collect();
    let triangles = mesh.indices.as_chunks().0.to_vec();
    let (normals, count) = (smooth_normals(&positions, &triangles), positions.len());
    let mut geometry = Geometry::from_triangles(positions, triangles).with_normals(normals);
    // OBJ's v runs up, and glTF's down.
    let uvs: Vec<Vec2> =
        mesh.texcoords.as_chunks().0.iter().map(|&[u, v]| Vec2::new(u, 1.0 - v)).collect();
    geometry.uvs.extend((uvs.len() == count).then_some(uvs));
    Primitive::new(geometry)
}
