//! Writing. Every format is made from the GLB, so all of them show the same scene.

mod losses;
mod obj;
mod surface;
mod usdz;

use std::path::{Path, PathBuf};

use drapery_gltf::{Error, Glb, Limits, Reader, Result, Writer, write_atomically};
use drapery_scene::{Model, Scene};

use crate::ModelFormat;

/// A model as the bytes of its files.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Export {
    /// The model's own file.
    pub bytes: Vec<u8>,
    /// The files that go beside it: an OBJ's materials and textures.
    pub companions: Vec<(PathBuf, Vec<u8>)>,
    /// What the format cannot hold.
    pub warnings: Vec<String>,
}

/// Writes the format that `path`'s extension names, and returns what that could not hold.
///
/// # Errors
/// As [`Export::new`] and [`Writer::save`]. No file that the scene was loaded from is overwritten.
pub fn save_model(
    writer: &Writer<'_>,
    path: impl AsRef<Path>,
    metres_per_unit: f32,
) -> Result<Vec<String>> {
    let path = path.as_ref();
    writer.check_path(path)?;
    let export =
        Export::new(writer.write().map_err(|it| it.in_file(path))?, path, metres_per_unit)?;
    export.companions.iter().try_for_each(|(path, _)| writer.check_path(path))?;
    export.companions.iter().try_for_each(|(path, bytes)| write_atomically(path, bytes))?;
    write_atomically(path, &export.bytes)?;
    Ok(export.warnings)
}

impl Export {
    /// Converts `glb` for a file at `path`, which stays a GLB if it has no extension. Of the formats,
    /// only USDZ records `metres_per_unit`.
    ///
    /// # Errors
    /// The extension is not one of [`ModelFormat::WRITTEN`], or the model is too large for it.
    pub fn new(glb: Glb, path: impl AsRef<Path>, metres_per_unit: f32) -> Result<Self> {
        let path = path.as_ref();
        let convert = || {
            let format = path.extension().map_or(Some(ModelFormat::Glb), |_| ModelFormat::of(path));
            let mut export = match format {
                Some(ModelFormat::Glb) => Self { bytes: glb.bytes, ..Self::default() },
                Some(ModelFormat::Gltf) => Self { bytes: glb.to_gltf()?, ..Self::default() },
                Some(ModelFormat::Obj) => obj::write(&reopen(glb.bytes)?, path)?,
                Some(ModelFormat::Usdz) => usdz::write(reopen(glb.bytes)?, metres_per_unit)?,
                _ => {
                    return Err(Error::damaged(
                        "",
                        "a model is written as .glb, .gltf, .obj or .usdz",
                    ));
                }
            };
            export.warnings.splice(..0, glb.warnings);
            Ok(export)
        };
        convert().map_err(|error| error.in_file(path))
    }
}

/// A GLB in a scene of its own.
struct Opened {
    scene: Scene,
    model: Model,
}

fn reopen(glb: Vec<u8>) -> Result<Opened> {
    // The limits guard against strangers' files, and this one is ours.
    let mut limits = Limits::default();
    (limits.expansion, limits.nodes, limits.image_side) = (u64::MAX, u64::MAX, u32::MAX);
    let model = Reader::new().limits(limits).read(glb, &mut std::collections::BTreeMap::new())?;
    let mut scene = Scene::new();
    scene.instantiate(&model);
    Ok(Opened { scene, model })
}

/// A name that OBJ and USD can both hold, and that is not yet `taken`.
fn identifier(name: &str, taken: &mut std::collections::HashMap<String, usize>) -> String {
    let plain = name.chars().take(60).map(|it| if it.is_ascii_alphanumeric() { it } else { '_' });
    let mut name = String::from_iter(plain);
    if !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
        name.insert(0, '_');
    }
    while let Some(uses) = taken.get_mut(&name) {
        *uses += 1;
        name = format!("{name}_{uses}");
    }
    taken.insert(name.clone(), 1);
    name
}
