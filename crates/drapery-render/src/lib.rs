//! Draws a Drapery scene into any wgpu texture.
//!
//! One forward renderer serves Vulkan, Metal, DX12, WebGPU and WebGL2. Give [`Renderer`] your own
//! device, or let [`Gpu`] open one, with or without a [`Screen`].
//!
//! ```no_run
//! use drapery_render::{Gpu, Renderer, Settings};
//! # fn picture(scene: &drapery_scene::Scene, view: &drapery_scene::View)
//! # -> Result<(), drapery_render::Error> {
//! let gpu = Gpu::headless_blocking()?;
//! let mut renderer = Renderer::new(gpu.device(), gpu.queue());
//! let pixels = renderer.capture(scene, view, &Settings::default(), [800, 600])?.wait()?;
//! # Ok(()) }
//! ```

mod bindings;
mod brdf_table;
mod environment;
mod error;
mod gpu;
mod overlay;
mod parallel;
mod pipelines;
mod readback;
mod renderer;
mod resources;
mod scene_data;
mod screen;
mod settings;
mod shader;

pub use environment::Environment;
pub use error::Error;
pub use gpu::Gpu;
pub use overlay::Overlay;
pub use readback::Readback;
pub use renderer::{Renderer, Stats, Target};
pub use screen::{Screen, ScreenFrame};
pub use settings::{Background, Ground, Quality, Settings, ToneMap};
pub use wgpu;
