//! Writes pictures of scenes as PNG files, with no window.

use drapery::render::{Error, Gpu, Renderer, Settings};
use drapery::{Pixels, Scene, View};

use crate::failure::Failure;
use crate::output::destination::Destination;

pub struct Photographer {
    gpu: Gpu,
    renderer: Renderer,
}

impl Photographer {
    pub fn new() -> Result<Self, Error> {
        let gpu = Gpu::headless_blocking()?;
        Ok(Self { renderer: Renderer::new(gpu.device(), gpu.queue()), gpu })
    }

    /// Draws `views` side by side, each of this `size`, and writes them to `output`.
    /// Returns the renderer's warnings.
    pub fn shoot(
        &mut self,
        scene: &Scene,
        views: &[View],
        settings: &Settings,
        size: [u32; 2],
        output: &Destination,
    ) -> Result<Vec<String>, Failure> {
        let (picture, warnings) = self.take(scene, views, settings, size)?;
        output.write(&drapery::gltf::to_png(&picture)?).map(|()| warnings)
    }

    /// The same picture, not written.
    pub fn take(
        &mut self,
        scene: &Scene,
        views: &[View],
        settings: &Settings,
        size: [u32; 2],
    ) -> Result<(Pixels, Vec<String>), Failure> {
        if self.gpu.check().is_err() {
            // An earlier picture broke the device, which need not spoil this one.
            *self = Self::new()?;
        }
        let draw = |view| self.renderer.capture(scene, view, settings, size)?.wait();
        let pictures: Result<Vec<Pixels>, Error> = views.iter().map(draw).collect();
        let warnings = self.renderer.take_warnings();
        self.gpu.check()?;
        let (pictures, [width, height], stride) = (pictures?, size, 4 * size[0] as usize);
        let row =
            |y: usize| pictures.iter().map(move |picture| &picture.rgba()[y * stride..][..stride]);
        let rgba = Vec::from_iter((0..height as usize).flat_map(row)).concat();
        Ok((Pixels::new(width * views.len() as u32, height, rgba)?, warnings))
    }
}

/// Mesa looks for a Wayland display even when none is wanted, and prints an error if this variable
/// is unset, as it is over ssh and in containers. Starting again is the one safe way to set it.
#[cfg(target_os = "linux")]
pub fn quieten_mesa() {
    use std::os::unix::process::CommandExt;

    const VARIABLE: &str = "XDG_RUNTIME_DIR";
    let is_set = std::env::var_os(VARIABLE).is_some_and(|folder| !folder.is_empty());
    if let (false, Ok(program)) = (is_set, std::env::current_exe()) {
        let mut again = std::process::Command::new(program);
        // If it fails, this run carries on, and only the message is the worse.
        _ = again.args(std::env::args_os().skip(1)).env(VARIABLE, "/nonexistent").exec();
    }
}
