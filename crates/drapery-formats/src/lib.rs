//! Opens a model of any format that Drapery reads, by its file's extension, and writes films.

#![cfg(not(target_family = "wasm"))]

mod film;
mod obj;

use std::path::{Path, PathBuf};

use drapery_gltf::{self as gltf, Reader};
use drapery_scene::Model;

pub use self::film::{Film, FilmError, FilmFormat};

/// Marks a model as read from this file, by its real path.
struct Source([PathBuf; 1]);

/// Reads a `.glb` or `.gltf` file, or the faces of an `.obj`, within `reader`'s limits.
///
/// # Errors
/// The file cannot be read, is damaged, or exceeds a limit.
pub fn load_model(path: impl AsRef<Path>, reader: &Reader) -> gltf::Result<Model> {
    let path = path.as_ref();
    match path.extension().is_some_and(|it| it.eq_ignore_ascii_case("obj")) {
        true => obj::load(path, reader),
        false => reader.load(path),
    }
}

/// The real paths of the files that `model` was loaded from, its own first. None if it was not.
pub fn source_files(model: &Model) -> &[PathBuf] {
    let own = model.source.as_ref().and_then(|source| source.downcast_ref::<Source>());
    own.map_or_else(|| gltf::source_files(model), |source| &source.0)
}
