//! Reads and writes glTF 2.0, in pure Rust.
//!
//! ```no_run
//! # use drapery_gltf as gltf;
//! let mut scene = drapery_scene::Scene::new();
//! let chair = scene.instantiate(&gltf::load("chair.glb")?);
//! scene.set_name(chair, "My chair")?;
//! gltf::save(&scene, "mine.glb")?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Reader`] and [`Writer`] have the options. The cargo features `draco`, `meshopt`, `ktx2` and
//! `webp`, all on by default, each add a decoder.

mod document;
mod error;
mod extensions;
mod files;
#[cfg(not(target_family = "wasm"))]
mod import;
mod json;
mod limits;
mod materials;
mod picture;
mod pointer;
mod read;
mod reader;
mod text;
mod unpacked;
mod write;

pub use error::{Error, ErrorKind, Result};
pub use files::{Reach, Resolver};
#[cfg(not(target_family = "wasm"))]
#[doc(hidden)]
pub use import::Import;
pub use limits::Limits;
#[cfg(not(target_family = "wasm"))]
pub use picture::save_png;
pub use picture::to_png;
pub use reader::{Reader, from_bytes, source_json};
#[cfg(not(target_family = "wasm"))]
pub use reader::{load, source_files};
pub use text::{Decoded, decode_text};
#[doc(hidden)]
pub use write::round_to_short;
pub use write::{Glb, Track, Writer, to_glb};
#[cfg(not(target_family = "wasm"))]
pub use write::{check_writable, real_path, save, write_atomically};

/// With no disk, there are no links to follow.
#[cfg(target_family = "wasm")]
pub fn real_path(path: impl AsRef<std::path::Path>) -> std::path::PathBuf {
    path.as_ref().to_owned()
}
