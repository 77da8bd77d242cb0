//! Where the files that a scene names come from.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use drapery_gltf::{self as gltf, Reader, real_path};
use drapery_pattern::Garment;
use drapery_scene::{Image, Model};
use drapery_stage::{Error, Result};
use glam::Vec3;

/// What is at hand already for [staging](crate::SceneFile::stage_from) a scene, as in a browser.
/// Paths are as [`files`](crate::SceneFile::files) gives them, and any that is missing is read from disk.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Supplies {
    /// Models, read.
    pub models: BTreeMap<PathBuf, Model>,
    /// The bytes of patterns and images.
    pub files: BTreeMap<PathBuf, Vec<u8>>,
    /// For each sewn garment in turn, its [`SewSpec::sewn`](drapery_stage::SewSpec::sewn).
    pub sewn: Vec<Vec<Vec3>>,
}

/// Opens a PNG, JPEG, WebP or KTX2 file for a [`Look`](drapery_stage::Look), within `reader`'s limits.
///
/// # Errors
/// The file cannot be read, or is not such an image.
pub fn load_image(path: impl AsRef<Path>, reader: &Reader) -> Result<Image> {
    Supplies::default().image(path.as_ref(), reader)
}

/// Opens a sewing pattern in GarmentCode's JSON. It is named after its file.
///
/// # Errors
/// The file cannot be read, or is not such a pattern.
pub fn load_garment(path: impl AsRef<Path>, reader: &Reader) -> Result<Garment> {
    Supplies::default().garment(path.as_ref(), reader)
}

impl Supplies {
    pub(crate) fn model(&self, path: &Path, reader: &Reader) -> Result<Model> {
        match self.models.get(path) {
            Some(model) => Ok(model.clone()),
            #[cfg(not(target_family = "wasm"))]
            None => Ok(drapery_formats::load_model(path, reader)?),
            #[cfg(target_family = "wasm")]
            None => Ok(reader.read(self.bytes(path, reader)?, &mut BTreeMap::new())?),
        }
    }

    pub(crate) fn image(&self, path: &Path, reader: &Reader) -> Result<Image> {
        let bytes = self.files.get(path).cloned().map_or_else(|| read(path), Ok);
        let bytes = bytes.map_err(|cause| failed(path, format_args!("cannot read: {cause}")))?;
        // Its name is how a captured scene file finds it again.
        let image = reader.read_image(&path.to_string_lossy(), &bytes)?;
        image.pixels().map_err(|cause| failed(path, cause))?;
        Ok(image)
    }

    pub(crate) fn garment(&self, path: &Path, reader: &Reader) -> Result<Garment> {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let name = stem.trim_end_matches("_specification");
        let mut garment =
            self.parse(path, reader, |text| Garment::from_garment_code(name, text))?;
        garment.file = Some(real_path(path));
        Ok(garment)
    }

    /// Reads a pattern or a drawing, and blames the file for any mistake in it.
    pub(crate) fn parse<T>(
        &self,
        path: &Path,
        reader: &Reader,
        parse: impl FnOnce(&str) -> drapery_pattern::Result<T>,
    ) -> Result<T> {
        let bytes = self.bytes(path, reader)?;
        parse(&gltf::decode_text(&bytes).text).map_err(|cause| failed(path, cause))
    }

    fn bytes(&self, path: &Path, _reader: &Reader) -> Result<Vec<u8>> {
        match self.files.get(path) {
            Some(bytes) => Ok(bytes.clone()),
            #[cfg(not(target_family = "wasm"))]
            None => Ok(_reader.bytes(path)?),
            #[cfg(target_family = "wasm")]
            None => Err(failed(path, "cannot read: there is no such file")),
        }
    }
}

fn failed(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::invalid(format_args!("{}: {cause}", path.display()))
}

/// Refuses pipes and devices, which may never end.
pub(crate) fn read(path: &Path) -> std::io::Result<Vec<u8>> {
    if cfg!(target_family = "wasm") {
        return Err(std::io::Error::other("there is no such file"));
    }
    match fs::metadata(path)?.is_file() {
        true => fs::read(path),
        false => Err(std::io::Error::other("it is not a file")),
    }
}
