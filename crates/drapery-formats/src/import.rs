//! Reading. Each format's library does the parsing, and its module here makes a model of that.

mod corners;
#[cfg(feature = "ufbx")]
mod fbx;
mod images;
#[cfg(feature = "ufbx")]
mod obj;
mod ply;
mod stl;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use drapery_gltf::{Error, Import, Reach, Reader, Result, decode_text, source_files};
use drapery_scene::{
    Geometry, LocalTransform, Material, Mesh, Model, ModelData, Node, Primitive, Transform,
};
use glam::Vec3;

use crate::ModelFormat;

type Convert = fn(Vec<u8>, &mut Import<'_>) -> Result<ModelData>;

/// Reads a model and the files that it names, within `reader`'s limits and reach. A file with none
/// of the extensions of [`ModelFormat::READ`] is taken for glTF.
///
/// # Errors
/// The file cannot be read, is damaged, or exceeds a limit.
pub fn load_model(path: impl AsRef<Path>, reader: &Reader) -> Result<Model> {
    let path = path.as_ref();
    match converter(path) {
        Some(convert) => reader.import(path, convert),
        None => reader.load(path),
    }
}

/// The real paths of the files that a model is made of, so that none need be written over.
pub fn model_files(path: impl AsRef<Path>, reader: &Reader) -> Vec<PathBuf> {
    let path = path.as_ref();
    // A pipe can be read only once.
    let convert = converter(path).filter(|_| path.is_file());
    match convert.map(|convert| reader.clone().reach(Reach::Nearby).import(path, convert)) {
        Some(Ok(model)) => source_files(&model).to_vec(),
        _ => reader.files(path),
    }
}

fn converter(path: &Path) -> Option<Convert> {
    let convert: Convert = match ModelFormat::of(path)? {
        ModelFormat::Glb | ModelFormat::Gltf => return None,
        #[cfg(feature = "ufbx")]
        ModelFormat::Obj => obj::read,
        #[cfg(feature = "ufbx")]
        ModelFormat::Fbx => fbx::read,
        #[cfg(not(feature = "ufbx"))]
        ModelFormat::Obj | ModelFormat::Fbx => {
            |_, _| Err(Error::damaged("", "this build lacks the `ufbx` feature, which reads it"))
        }
        ModelFormat::Stl => stl::read,
        ModelFormat::Ply => ply::read,
        ModelFormat::Usdz => |_, _| Err(Error::damaged("", "USDZ is not read; export it as glTF")),
    };
    // A GLB opens whatever it is called.
    let mut magic = [0; 4];
    let is_glb = path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok()
        && &magic == b"glTF";
    (!is_glb).then_some(convert)
}

/// Text in any common encoding, with each line ended by `\n` alone.
fn plain_text(file: &[u8]) -> String {
    let decoded = decode_text(file).text;
    let text = decoded.trim_start_matches('\u{feff}').trim_end_matches(['\0', '\x1a']);
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// For what has no material. None of these formats says whether faces have backs, and their own
/// tools draw both sides.
fn clay(has_colors: bool) -> Material {
    let mut clay = Material::dielectric(Vec3::splat(if has_colors { 1.0 } else { 0.6 }), 0.7);
    clay.double_sided = true;
    clay
}

/// A model of one mesh, whose vertices are measured from `origin`.
fn lone_mesh(
    name: &str,
    geometry: Geometry,
    material: Material,
    origin: Vec3,
) -> Result<ModelData> {
    let primitive = Primitive::new(geometry).map_err(|it| Error::damaged(it.place, it.cause))?;
    let mut node = Node::default();
    node.name = name.to_owned();
    node.mesh = Some(Arc::new(Mesh::from(primitive.with_material(material))));
    node.transform = LocalTransform::Parts(Transform::from_translation(origin));
    let mut data = ModelData::default();
    data.nodes.push(node);
    Ok(data)
}
