//! The textures that passes draw into.

use std::collections::HashMap;

use wgpu::{TextureFormat, TextureUsages};

use crate::Quality;
use crate::resources;

/// What a [`Quality`] level comes to.
pub(super) struct Detail {
    pub samples: u32,
    /// Pixels along the side of one texel of screen shade.
    pub shade_texel: u32,
    pub shadow_map: u32,
    pub ground_map: u32,
}

impl From<Quality> for Detail {
    fn from(quality: Quality) -> Self {
        match quality {
            Quality::Fast => Self { samples: 1, shade_texel: 3, shadow_map: 512, ground_map: 96 },
            Quality::Balanced => {
                Self { samples: 4, shade_texel: 2, shadow_map: 1024, ground_map: 192 }
            }
            Quality::Best => Self { samples: 4, shade_texel: 1, shadow_map: 2048, ground_map: 256 },
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Shape {
    pub size: [u32; 2],
    pub format: TextureFormat,
    pub samples: u32,
    pub levels: u32,
}

impl Shape {
    pub fn new(size: [u32; 2], format: TextureFormat) -> Self {
        Self { size, format, samples: 1, levels: 1 }
    }
}

/// Keeps each named texture from frame to frame, while its shape stays the same.
#[derive(Default)]
pub(super) struct Targets(HashMap<&'static str, (Shape, wgpu::TextureView)>);

impl Targets {
    pub fn get(
        &mut self,
        device: &wgpu::Device,
        name: &'static str,
        shape: Shape,
    ) -> wgpu::TextureView {
        if let Some((_, view)) = self.0.get(name).filter(|(old, _)| *old == shape) {
            return view.clone();
        }
        let readable = if shape.samples == 1 {
            TextureUsages::TEXTURE_BINDING
        } else {
            TextureUsages::empty()
        };
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            mip_level_count: shape.levels,
            sample_count: shape.samples,
            usage: TextureUsages::RENDER_ATTACHMENT | readable,
            ..resources::sampled_texture(name, shape.size, shape.format)
        });
        let view = texture.create_view(&Default::default());
        self.0.insert(name, (shape, view.clone()));
        view
    }
}
