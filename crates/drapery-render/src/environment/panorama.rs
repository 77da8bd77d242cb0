//! Equirectangular Radiance (.hdr) pictures.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, Vec3A};
use image::ImageDecoder;
use image::codecs::hdr::HdrDecoder;

use super::{FACE_SIZE, cube};
use crate::Error;

/// A 16384x8192 panorama.
const MAX_PIXELS: u64 = 1 << 27;

pub(super) struct Panorama {
    width: usize,
    height: usize,
    pixels: Vec<[f32; 3]>,
}

impl Panorama {
    pub fn decode(bytes: &[u8]) -> Result<Self, Error> {
        let invalid = |cause: String| Error::Environment { cause };
        let decoder = HdrDecoder::new(bytes).map_err(|error| invalid(error.to_string()))?;
        let (width, height) = decoder.dimensions();
        let count = u64::from(width) * u64::from(height);
        if count == 0 || count > MAX_PIXELS {
            return Err(invalid(format!("it is {width}x{height}; the limit is 16384x8192")));
        }
        // Run-length coding needs eight bytes for 127 pixels.
        if count > 16 * bytes.len() as u64 {
            return Err(invalid(format!("it is too short for its {width}x{height} pixels")));
        }
        let mut pixels = vec![[0.0; 3]; count as usize];
        let read = decoder.read_image(bytemuck::cast_slice_mut(&mut pixels));
        read.map_err(|error| invalid(error.to_string()))?;

        // Averaging down to the cube's own resolution keeps a small sun from falling between samples.
        let mut panorama = Self { width: width as usize, height: height as usize, pixels };
        while panorama.width >= 8 * FACE_SIZE && panorama.height >= 2 {
            panorama = panorama.halved();
        }
        Ok(panorama)
    }

    fn pixel(&self, x: usize, y: usize) -> Vec3A {
        self.pixels[y.min(self.height - 1) * self.width + x % self.width].into()
    }

    fn halved(&self) -> Self {
        let (width, height) = (self.width / 2, self.height / 2);
        let mean = |index: usize| {
            let (x, y) = (index % width * 2, index / width * 2);
            cube::bilinear(Vec2::splat(0.5), |right, down| self.pixel(x + right, y + down)).into()
        };
        Self { width, height, pixels: (0..width * height).map(mean).collect() }
    }

    pub fn radiance(&self, direction: Vec3) -> Vec3 {
        let u = 1.5 + direction.z.atan2(direction.x) / TAU;
        let v = direction.y.clamp(-1.0, 1.0).acos() / PI;
        let at = Vec2::new(u * self.width as f32, v * self.height as f32) - 0.5;
        cube::bilinear(at.max(Vec2::ZERO), |x, y| self.pixel(x, y)).into()
    }
}
