//! What the scene is drawn with.

use drapery::render::{Error, Gpu, Quality, Readback, Renderer};
use drapery::viewer::Viewer;

pub struct Graphics {
    pub gpu: Gpu,
    pub renderer: Renderer,
    pub qualities: Qualities,
    /// Physical pixels to a logical one.
    pub scale: f32,
}

/// How well the picture is drawn while it moves, and once it has stopped.
#[derive(Clone, Copy)]
pub struct Qualities {
    pub moving: Quality,
    pub still: Quality,
}

impl Qualities {
    /// What the user asked for holds throughout.
    pub fn new(asked: Option<Quality>, device: &wgpu::Device) -> Self {
        match (asked, Quality::interactive(device)) {
            (None, Quality::Fast) => Self { moving: Quality::Fast, still: Quality::default() },
            (Some(quality), _) | (None, quality) => Self { moving: quality, still: quality },
        }
    }
}

impl Graphics {
    pub fn new(gpu: &Gpu, qualities: Qualities) -> Self {
        let renderer = Renderer::new(gpu.device(), gpu.queue());
        Self { gpu: gpu.clone(), renderer, qualities, scale: 1.0 }
    }

    /// At the window's own resolution, but never with the shortcuts that keep it interactive.
    pub fn screenshot(&mut self, viewer: &mut Viewer) -> Result<Readback, Error> {
        let size = (viewer.size() * self.scale).round().as_uvec2().into();
        let usual = std::mem::replace(&mut viewer.settings_mut().quality, Quality::Best);
        let readback = viewer.capture(&mut self.renderer, size);
        viewer.settings_mut().quality = usual;
        readback
    }
}

/// A texture to draw a scene into.
pub fn texture(device: &wgpu::Device, [width, height]: [u32; 2]) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("picture"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}
