//! Short ways to make textures and buffers.

use wgpu::util::{DeviceExt, TextureDataOrder};

use crate::Error;

/// Describes a plain 2D texture that is filled from main memory.
pub(crate) fn sampled_texture(
    label: &str,
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
) -> wgpu::TextureDescriptor<'_> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
    }
}

pub(crate) fn filled_texture(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    descriptor: &wgpu::TextureDescriptor,
    bytes: &[u8],
) -> wgpu::TextureView {
    let texture =
        device.create_texture_with_data(queue, descriptor, TextureDataOrder::MipMajor, bytes);
    texture.create_view(&Default::default())
}

/// Replaces one mip level of a texture with tightly packed rows.
pub(crate) fn write_level(queue: &wgpu::Queue, texture: &wgpu::Texture, level: u32, bytes: &[u8]) {
    let size = texture.size().mip_level_size(level, wgpu::TextureDimension::D2);
    let to = wgpu::TexelCopyTextureInfo { mip_level: level, ..texture.as_image_copy() };
    let bytes_per_row = Some((bytes.len() / size.height as usize) as u32);
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
    queue.write_texture(to, bytes, layout, size);
}

pub(crate) fn check_size(what: &'static str, bytes: u64, limit: u64) -> Result<(), Error> {
    if bytes > limit { Err(Error::TooLarge { what, bytes, limit }) } else { Ok(()) }
}

/// Sends data to a device, and counts it.
pub(crate) struct Uploader {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub limits: wgpu::Limits,
    pub bytes: u64,
}

impl Uploader {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self { device: device.clone(), queue: queue.clone(), limits: device.limits(), bytes: 0 }
    }

    pub fn buffer<T: bytemuck::Pod>(
        &mut self,
        what: &'static str,
        usage: wgpu::BufferUsages,
        data: &[T],
    ) -> Result<wgpu::Buffer, Error> {
        let size = size_of_val(data) as u64;
        check_size(what, size, self.limits.max_buffer_size)?;
        // Not mapped at creation, which would panic on a lost device.
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(what),
            size,
            usage: usage | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        self.write(&buffer, data);
        Ok(buffer)
    }

    pub fn write<T: bytemuck::Pod>(&mut self, buffer: &wgpu::Buffer, data: &[T]) {
        self.bytes += size_of_val(data) as u64;
        self.queue.write_buffer(buffer, 0, bytemuck::cast_slice(data));
    }

    pub fn write_level(&mut self, texture: &wgpu::Texture, level: u32, bytes: &[u8]) {
        self.bytes += bytes.len() as u64;
        write_level(&self.queue, texture, level, bytes);
    }
}

/// A vertex buffer that is sent again only when its contents change.
pub(crate) struct MirroredBuffer<T> {
    items: Vec<T>,
    buffer: Option<wgpu::Buffer>,
}

impl<T: bytemuck::Pod + PartialEq> MirroredBuffer<T> {
    pub const EMPTY: Self = Self { items: Vec::new(), buffer: None };

    pub fn set(
        &mut self,
        uploader: &mut Uploader,
        what: &'static str,
        items: Vec<T>,
    ) -> Result<(), Error> {
        match &self.buffer {
            _ if items == self.items => {}
            Some(buffer) if buffer.size() >= size_of_val(&items[..]) as u64 => {
                uploader.write(buffer, &items);
            }
            _ => self.buffer = Some(uploader.buffer(what, wgpu::BufferUsages::VERTEX, &items)?),
        }
        self.items = items;
        Ok(())
    }

    /// `None` if there is nothing in it.
    pub fn slice(&self) -> Option<wgpu::BufferSlice<'_>> {
        self.buffer.as_ref().filter(|_| !self.items.is_empty()).map(|buffer| buffer.slice(..))
    }
}
