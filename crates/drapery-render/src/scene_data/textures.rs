//! Images and samplers on the device.

use std::collections::{BTreeMap, HashMap};

use drapery_scene::{Filter, Image, ImageId, Material, Sampler, Texture, TextureSlot, Wrap};

use super::mipmaps;
use crate::error::Warnings;
use crate::resources::{self, Uploader};

/// An image, and whether it is read as sRGB.
type Key = (ImageId, bool);

#[derive(Default)]
pub(super) struct Textures {
    /// `None` for an image that could not be decoded.
    views: HashMap<Key, Option<wgpu::TextureView>>,
    samplers: HashMap<Sampler, wgpu::Sampler>,
}

impl Textures {
    /// Decodes and uploads the images that `materials` use, and frees all others.
    pub fn keep<'a>(
        &mut self,
        uploader: &mut Uploader,
        materials: impl Iterator<Item = &'a Material>,
        warnings: &mut Warnings,
    ) {
        let used: BTreeMap<Key, &Image> = materials
            .flat_map(|material| &material.textures)
            .map(|(slot, texture)| ((texture.image.id(), slot.is_srgb()), &texture.image))
            .collect();
        self.views.retain(|key, _| used.contains_key(key));
        let missing: Vec<_> =
            used.iter().filter(|(key, _)| !self.views.contains_key(key)).collect();
        let decoded = crate::parallel::map(missing.len(), |index| {
            let (&(_, srgb), image) = missing[index];
            image.pixels().map(|pixels| mipmaps::chain(pixels, srgb))
        });
        for ((&key, image), levels) in missing.into_iter().zip(decoded) {
            let mut warn = |what: String| {
                warnings.insert(format!("image {:?} {what}", image.name()));
            };
            let levels = levels.inspect_err(|cause| warn(format!("is left out: {cause}")));
            let view = levels.ok().map(|levels| upload(uploader, &levels, key.1, warn));
            self.views.insert(key, view);
        }
    }

    /// `None` if the image is unusable.
    pub fn get(
        &mut self,
        device: &wgpu::Device,
        slot: TextureSlot,
        texture: &Texture,
    ) -> Option<(wgpu::TextureView, wgpu::Sampler)> {
        let view = self.views.get(&(texture.image.id(), slot.is_srgb()))?.clone()?;
        let entry = self.samplers.entry(texture.sampler);
        Some((view, entry.or_insert_with(|| sampler(device, texture.sampler)).clone()))
    }
}

fn upload(
    uploader: &mut Uploader,
    levels: &[mipmaps::Level],
    srgb: bool,
    mut warn: impl FnMut(String),
) -> wgpu::TextureView {
    let limit = uploader.limits.max_texture_dimension_2d;
    let fitting =
        &levels[levels.partition_point(|level| level.size.iter().any(|&side| side > limit))..];
    if fitting.len() < levels.len() {
        let ([width, height], [new_width, new_height]) = (levels[0].size, fitting[0].size);
        warn(format!(
            "is scaled down from {width}x{height} to {new_width}x{new_height}, \
             as this graphics device allows {limit} pixels a side"
        ));
    }
    let plain = wgpu::TextureFormat::Rgba8Unorm;
    let format = if srgb { plain.add_srgb_suffix() } else { plain };
    let mut descriptor = resources::sampled_texture("image", fitting[0].size, format);
    descriptor.mip_level_count = fitting.len() as u32;
    let texture = uploader.device.create_texture(&descriptor);
    for (index, level) in (0..).zip(fitting) {
        uploader.write_level(&texture, index, &level.rgba);
    }
    texture.create_view(&Default::default())
}

fn sampler(device: &wgpu::Device, sampler: Sampler) -> wgpu::Sampler {
    let filter = |filter| match filter {
        Filter::Nearest => wgpu::FilterMode::Nearest,
        Filter::Linear => wgpu::FilterMode::Linear,
    };
    let wrap = |wrap| match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::MirroredRepeat => wgpu::AddressMode::MirrorRepeat,
        Wrap::ClampToEdge => wgpu::AddressMode::ClampToEdge,
    };
    let blends_levels = sampler.mipmap == Some(Filter::Linear);
    let trilinear = blends_levels && [sampler.magnify, sampler.minify] == [Filter::Linear; 2];
    // Software adapters are several times slower with anisotropic filtering.
    let hardware = device.adapter_info().device_type != wgpu::DeviceType::Cpu;
    device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: wrap(sampler.wrap_u),
        address_mode_v: wrap(sampler.wrap_v),
        mag_filter: filter(sampler.magnify),
        min_filter: filter(sampler.minify),
        mipmap_filter: match blends_levels {
            true => wgpu::MipmapFilterMode::Linear,
            false => wgpu::MipmapFilterMode::Nearest,
        },
        // A quarter rounds to the full-size level, yet still counts as minifying.
        lod_max_clamp: if sampler.mipmap.is_some() { 32.0 } else { 0.25 },
        anisotropy_clamp: if trilinear && hardware { 16 } else { 1 },
        ..Default::default()
    })
}
