//! Writes pictures of scenes as PNG files, with no window.

use std::path::Path;

use drapery::render::{Error, Gpu, Renderer, Settings};
use drapery::{Scene, View};

use crate::failure::Failure;

pub struct Photographer {
    gpu: Gpu,
    renderer: Renderer,
}

impl Photographer {
    pub fn new() -> Result<Self, Error> {
        let gpu = Gpu::headless_blocking()?;
        Ok(Self { renderer: Renderer::new(gpu.device(), gpu.queue()), gpu })
    }

    /// Draws a picture and writes it to `path`. Returns the renderer's warnings.
    pub fn shoot(
        &mut self,
        scene: &Scene,
        view: &View,
        settings: &Settings,
        size: [u32; 2],
        path: &Path,
    ) -> Result<Vec<String>, Failure> {
        if self.gpu.check().is_err() {
            // An earlier picture broke the device, which need not spoil this one.
            *self = Self::new()?;
        }
        let pixels =
            self.renderer.capture(scene, view, settings, size).and_then(|readback| readback.wait());
        let warnings = self.renderer.take_warnings();
        self.gpu.check()?;
        drapery::save_png(&pixels?, path)?;
        Ok(warnings)
    }
}
