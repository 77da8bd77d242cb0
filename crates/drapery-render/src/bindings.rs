//! The layouts of bind groups, which mirror the shaders' declarations.
//!
//! WebGL2 allows 16 textures in all: five belong to the frame, one to a mesh, and ten to a material.

use wgpu::{BindingResource, BindingType, ShaderStages, TextureViewDimension};

const UNIFORM: BindingType = BindingType::Buffer {
    ty: wgpu::BufferBindingType::Uniform,
    has_dynamic_offset: false,
    min_binding_size: None,
};
const PICTURE: BindingType = texture(TextureViewDimension::D2, true);
const CUBE: BindingType = texture(TextureViewDimension::Cube, true);
const DATA: BindingType = texture(TextureViewDimension::D2, false);
const SMOOTH: BindingType = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
const NEAREST: BindingType = BindingType::Sampler(wgpu::SamplerBindingType::NonFiltering);

/// The textures that a material may use at once.
pub(crate) const MATERIAL_TEXTURES: usize = 10;

const fn texture(view_dimension: TextureViewDimension, filterable: bool) -> BindingType {
    let sample_type = wgpu::TextureSampleType::Float { filterable };
    BindingType::Texture { sample_type, view_dimension, multisampled: false }
}

pub(crate) struct Layouts {
    /// Group 0 of every pipeline.
    pub frame: wgpu::BindGroupLayout,
    /// Group 1 for meshes, by the number of textures.
    pub materials: Vec<wgpu::BindGroupLayout>,
    /// Group 2 for skinned and morphed meshes.
    pub shape: wgpu::BindGroupLayout,
    /// Group 1 for passes that read two textures texel by texel.
    pub nearest_inputs: wgpu::BindGroupLayout,
    /// Group 1 for passes that filter two textures.
    pub smooth_inputs: wgpu::BindGroupLayout,
}

impl Layouts {
    pub fn new(device: &wgpu::Device) -> Self {
        let layout = |types: &[BindingType]| layout(device, ShaderStages::VERTEX_FRAGMENT, types);
        let material = |count| layout(&[&[UNIFORM], &[PICTURE, SMOOTH].repeat(count)[..]].concat());
        Self {
            frame: layout(&[UNIFORM, UNIFORM, DATA, CUBE, SMOOTH, PICTURE, PICTURE, PICTURE]),
            materials: (0..=MATERIAL_TEXTURES).map(material).collect(),
            shape: layout(&[DATA]),
            nearest_inputs: layout(&[DATA, DATA, NEAREST]),
            smooth_inputs: layout(&[PICTURE, PICTURE, SMOOTH]),
        }
    }
}

fn layout(
    device: &wgpu::Device,
    visibility: ShaderStages,
    types: &[BindingType],
) -> wgpu::BindGroupLayout {
    let entry =
        |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = (0..).zip(types).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &entries,
    })
}

/// Binds `resources` in order.
pub(crate) fn bind<'a>(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
    let entries: Vec<_> = (0..).zip(resources).map(entry).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}
