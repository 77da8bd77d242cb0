//! Models of every format that Drapery reads or writes, told by their files' extensions; and films.
//!
//! ```no_run
//! use drapery_gltf::{Reader, Writer};
//!
//! let mut scene = drapery_scene::Scene::new();
//! scene.instantiate(&drapery_formats::load_model("chair.fbx", &Reader::new())?);
//! let lost = drapery_formats::save_model(&Writer::new(&scene), "chair.usdz", 1.0)?;
//! # Ok::<(), drapery_gltf::Error>(())
//! ```

#![cfg(not(target_family = "wasm"))]

mod color;
mod export;
mod film;
mod import;

use std::path::Path;

pub use self::export::{Export, save_model};
pub use self::film::{Film, FilmError, FilmFormat};
pub use self::import::{load_model, model_files};

/// A kind of model file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ModelFormat {
    /// Binary glTF 2.0.
    Glb,
    /// glTF 2.0 as text.
    Gltf,
    /// Wavefront OBJ, with its `.mtl` file and textures.
    Obj,
    /// Autodesk FBX, which is only read.
    Fbx,
    /// STL, which is only read.
    Stl,
    /// Stanford PLY, which is only read.
    Ply,
    /// Packed USD, as for AR on iPhones, which is only written.
    Usdz,
}

impl ModelFormat {
    /// Those that [`load_model`] reads.
    pub const READ: &[Self] = &[Self::Glb, Self::Gltf, Self::Obj, Self::Fbx, Self::Stl, Self::Ply];
    /// Those that [`save_model`] writes.
    pub const WRITTEN: &[Self] = &[Self::Glb, Self::Gltf, Self::Obj, Self::Usdz];

    /// By the extension of a file's name.
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        let extension = path.as_ref().extension()?;
        let mut all = Self::READ.iter().chain(Self::WRITTEN).copied();
        all.find(|format| extension.eq_ignore_ascii_case(format.extension()))
    }

    /// In lower case, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Glb => "glb",
            Self::Gltf => "gltf",
            Self::Obj => "obj",
            Self::Fbx => "fbx",
            Self::Stl => "stl",
            Self::Ply => "ply",
            Self::Usdz => "usdz",
        }
    }
}
