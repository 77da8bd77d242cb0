//! Brings a picture back from the device.

use std::sync::{Arc, OnceLock};

use drapery_scene::Pixels;

use crate::Error;

/// A picture on its way to main memory, as sRGB pixels with straight alpha.
#[must_use = "the picture comes from `poll` or `wait`"]
pub struct Readback {
    device: wgpu::Device,
    buffer: wgpu::Buffer,
    size: [u32; 2],
    mapped: Arc<OnceLock<Result<(), wgpu::BufferAsyncError>>>,
}

impl Readback {
    /// The bytes that a picture of `size` takes on its way.
    pub(crate) fn bytes([width, height]: [u32; 2]) -> u64 {
        u64::from(row_bytes(width)) * u64::from(height)
    }

    pub(crate) fn start(device: &wgpu::Device, queue: &wgpu::Queue, from: &wgpu::Texture) -> Self {
        let size = [from.width(), from.height()];
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("readback"),
            size: Self::bytes(size),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let bytes_per_row = Some(row_bytes(size[0]));
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
        let to = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        let mut encoder = device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(from.as_image_copy(), to, from.size());
        queue.submit([encoder.finish()]);

        let mapped = Arc::new(OnceLock::new());
        let signal = mapped.clone();
        buffer.map_async(wgpu::MapMode::Read, .., move |outcome| {
            signal.get_or_init(|| outcome);
        });
        Self { device: device.clone(), buffer, size, mapped }
    }

    /// The picture, or `None` while it is still on its way. Never blocks; in a browser, return to
    /// the event loop between calls.
    ///
    /// # Errors
    /// [`Error::Device`] if the device failed first.
    pub fn poll(&self) -> Result<Option<Pixels>, Error> {
        self.device.poll(wgpu::PollType::Poll).map_err(failed)?;
        self.mapped.get().map(|outcome| self.pixels(outcome)).transpose()
    }

    /// Blocks until the picture is there.
    ///
    /// # Errors
    /// [`Error::Device`] if the device failed first.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn wait(self) -> Result<Pixels, Error> {
        self.device.poll(wgpu::PollType::wait_indefinitely()).map_err(failed)?;
        self.pixels(self.mapped.wait())
    }

    fn pixels(&self, mapped: &Result<(), wgpu::BufferAsyncError>) -> Result<Pixels, Error> {
        mapped.as_ref().map_err(failed)?;
        let [width, height] = self.size;
        let padded = self.buffer.get_mapped_range(..).map_err(failed)?;
        let mut rgba = Vec::with_capacity(4 * width as usize * height as usize);
        for row in padded.chunks(row_bytes(width) as usize) {
            rgba.extend_from_slice(&row[..4 * width as usize]);
        }
        rgba.as_chunks_mut().0.iter_mut().for_each(unmultiply);
        Pixels::new(width, height, rgba).map_err(failed)
    }
}

fn row_bytes(width: u32) -> u32 {
    (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}

fn unmultiply([color @ .., alpha]: &mut [u8; 4]) {
    if let alpha @ 1..255 = u32::from(*alpha) {
        *color =
            color.map(|channel| ((u32::from(channel) * 255 + alpha / 2) / alpha).min(255) as u8);
    }
}

fn failed(cause: impl ToString) -> Error {
    Error::Device { cause: cause.to_string() }
}
