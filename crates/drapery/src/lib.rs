//! A 3D engine that drapes real cloth over glTF models.
//!
//! A [`Stage`] is a [`Scene`] in which some entities are cloth:
//!
//! ```no_run
//! use drapery::{SheetSpec, Stage, cloth::Fabric, gltf};
//!
//! let mut stage = Stage::new();
//! stage.add_model(&gltf::load("chair.glb")?);
//! stage.add_sheet(SheetSpec::fitted(), Fabric::SILK)?;
//! for _ in 0..240 {
//!     stage.step(1.0 / 60.0)?;
//! }
//! gltf::save(stage.scene(), "draped.glb")?;
//! # Ok::<(), drapery::Error>(())
//! ```
//!
//! The `gpu` feature, on by default, adds all that needs wgpu: the renderer and the compute solver.
//! `draco`, `ktx2`, `meshopt` and `webp`, also on by default, each add that decoder.

mod bake;
pub mod builtin;
mod error;
mod look;
mod pin;
#[cfg(not(target_family = "wasm"))]
mod scene_file;
mod sheet;
mod stage;
mod surface;
mod unit;
#[cfg(feature = "render")]
pub mod viewer;

pub use drapery_cloth as cloth;
pub use drapery_gltf as gltf;
#[cfg(not(target_family = "wasm"))]
pub use drapery_gltf::save_png;
#[cfg(feature = "render")]
pub use drapery_render as render;
pub use drapery_scene::*;

pub use crate::bake::{Bake, Baked, Motion, Playback, Progress};
pub use crate::error::{Error, Result};
pub use crate::look::{Color, Look};
pub use crate::pin::{Edge, Paint, Pin, Region};
#[cfg(not(target_family = "wasm"))]
pub use crate::scene_file::{SceneFile, load_image};
pub use crate::sheet::{Height, Outline, SheetSpec};
pub use crate::stage::{Floor, Grab, PinnedVertex, Snapshot, SolverChoice, Stage};
pub use crate::unit::{Length, Size, Unit};
