//! Writes pictures of scenes as PNG files, with no window.

use std::path::Path;

use drapery::render::{Error, Gpu, Renderer, Settings};
use drapery::{Pixels, Scene, View, gltf};
use image::ImageEncoder;
use image::codecs::png::PngEncoder;

use crate::batch::Failure;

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
        gltf::write_atomically(path, &png(&pixels?)?)?;
        Ok(warnings)
    }
}

pub fn png(pixels: &Pixels) -> Result<Vec<u8>, image::ImageError> {
    let mut file = Vec::new();
    let color = image::ExtendedColorType::Rgba8;
    PngEncoder::new(&mut file).write_image(
        pixels.rgba(),
        pixels.width(),
        pixels.height(),
        color,
    )?;
    Ok(file)
}
