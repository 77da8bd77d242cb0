//! Materials on the device.

use std::sync::Arc;

use drapery_scene::{AlphaMode, Material, Shading, TextureSlot, UvTransform};
use glam::{Mat3, Vec2, Vec3, Vec4};
use wgpu::BindingResource;

use super::textures::Textures;
use crate::Error;
use crate::bindings::{self, Layouts, MATERIAL_TEXTURES};
use crate::error::Warnings;
use crate::resources::Uploader;
use crate::shader::{Features, SLOTS, SlotSource, SlotSources};

pub(crate) struct GpuMaterial {
    /// Holding this keeps its address, the cache's key, from being reused.
    pub source: Arc<Material>,
    pub features: Features,
    pub slots: SlotSources,
    /// The mesh's coordinate set behind each of [`Features::UVS`].
    pub uv_sets: Vec<u32>,
    pub bind_group: wgpu::BindGroup,
}

impl GpuMaterial {
    pub(super) fn new(
        uploader: &mut Uploader,
        layouts: &Layouts,
        textures: &mut Textures,
        material: &Arc<Material>,
        warnings: &mut Warnings,
    ) -> Result<Self, Error> {
        let mut slots = SlotSources::default();
        let (mut bound, mut uv_sets) = (Vec::new(), Vec::new());
        let transform_of =
            |(slot, _): &(TextureSlot, _)| Some(material.textures.get(slot)?.transform);
        let transforms = SLOTS.map(|slot| transform_of(&slot).unwrap_or_default());
        for (index, (slot, name)) in SLOTS.iter().enumerate() {
            let Some(texture) = material.textures.get(slot) else { continue };
            let Some(pair) = textures.get(&uploader.device, *slot, texture) else { continue };
            let first_alike = transforms.iter().position(|other| *other == texture.transform);
            let transform = (texture.transform != UvTransform::IDENTITY)
                .then_some(first_alike.unwrap_or(index) as u8);
            slots.0[index] = place(&mut uv_sets, texture.uv_set, Features::UVS.len())
                .and_then(|uv| Some((uv, place(&mut bound, pair, MATERIAL_TEXTURES)?)))
                .map(|(uv, texture)| SlotSource { texture, uv, transform });
            if slots.0[index].is_none() {
                warnings.insert(format!(
                    "material {:?} is drawn without its {} texture: a material may use \
                     {MATERIAL_TEXTURES} images and {} sets of coordinates",
                    material.name,
                    name.replace('_', " "),
                    Features::UVS.len(),
                ));
            }
        }
        let features = features(material, &slots);
        if features.has(Features::ANISOTROPY) && uv_sets.is_empty() {
            // The direction of the grain may have to come from the coordinates.
            uv_sets.push(0);
        }

        let rows = transforms.iter().flat_map(|transform| {
            let matrix = Mat3::from(transform.to_affine());
            [matrix.row(0).extend(0.0), matrix.row(1).extend(0.0)]
        });
        let uniform: Vec<_> = factors(material).into_iter().chain(rows).collect();
        let buffer = uploader.buffer("a material", wgpu::BufferUsages::UNIFORM, &uniform)?;
        let pairs = bound.iter().flat_map(|(view, sampler)| {
            [BindingResource::TextureView(view), BindingResource::Sampler(sampler)]
        });
        let resources = [buffer.as_entire_binding()].into_iter().chain(pairs);
        let bind_group =
            bindings::bind(&uploader.device, &layouts.materials[bound.len()], resources);
        Ok(Self { source: material.clone(), features, slots, uv_sets, bind_group })
    }
}

/// The index of `item` in `list`, to which it is added if there is room.
fn place<T: PartialEq>(list: &mut Vec<T>, item: T, room: usize) -> Option<u8> {
    let index = list.iter().position(|other| *other == item).unwrap_or(list.len());
    if index == list.len() && index < room {
        list.push(item);
    }
    (index < room).then_some(index as u8)
}

fn features(material: &Material, slots: &SlotSources) -> Features {
    let has = |slot| SLOTS.iter().zip(slots.0).any(|(named, at)| named.0 == slot && at.is_some());
    let alpha = Features::MASK.when(material.alpha_mode == AlphaMode::Mask)
        | Features::BLEND.when(material.alpha_mode == AlphaMode::Blend);
    if material.shading == Shading::Unlit {
        return alpha | Features::UNLIT;
    }
    alpha
        | Features::SPECULAR_GLOSSINESS.when(material.shading == Shading::SpecularGlossiness)
        | Features::NORMAL_MAP.when(has(TextureSlot::Normal))
        | Features::SHEEN.when(material.sheen_color.max_element() > 0.0)
        | Features::CLEARCOAT.when(material.clearcoat > 0.0)
        | Features::CLEARCOAT_NORMAL_MAP.when(has(TextureSlot::ClearcoatNormal))
        | Features::TRANSMISSION.when(material.transmission > 0.0)
        | Features::DISPERSION.when(material.dispersion > 0.0)
        | Features::IRIDESCENCE.when(material.iridescence > 0.0)
        | Features::ANISOTROPY.when(material.anisotropy > 0.0)
        | Features::ANISOTROPY_MAP.when(has(TextureSlot::Anisotropy))
}

/// The start of `Material` in material.wgsl.
fn factors(m: &Material) -> [Vec4; 10] {
    let (emissive, roughness) = match m.shading {
        Shading::Unlit => (Vec3::ZERO, m.roughness),
        Shading::SpecularGlossiness => (m.emissive, 1.0 - m.glossiness),
        _ => (m.emissive, m.roughness),
    };
    // glTF writes an infinite index of refraction as 0.
    let ior = if m.ior == 0.0 { 1e4 } else { m.ior.max(1.0) };
    let distance =
        if m.attenuation_distance > 0.0 { m.attenuation_distance } else { f32::INFINITY };
    let absorption = m.attenuation_color.map(|share| -share.clamp(1e-30, 1.0).ln()) / distance;
    let film = [m.iridescence_thickness_min, m.iridescence_thickness_max];
    let grain = Vec2::from_angle(m.anisotropy_rotation);
    [
        m.base_color,
        (emissive * m.emissive_strength).extend(m.alpha_cutoff),
        m.specular_color.extend(m.specular.clamp(0.0, 1.0)),
        m.sheen_color.extend(m.sheen_roughness),
        absorption.extend(m.thickness),
        Vec4::new(m.metallic, roughness, m.normal_scale, m.occlusion_strength.clamp(0.0, 1.0)),
        Vec4::new(m.clearcoat.min(1.0), m.clearcoat_roughness, m.clearcoat_normal_scale, ior),
        Vec4::new(m.iridescence.min(1.0), m.iridescence_ior.max(1.0), film[0], film[1]),
        Vec4::new(grain.x, grain.y, m.anisotropy, m.transmission.min(1.0)),
        Vec4::new(m.dispersion, 0.0, 0.0, 0.0),
    ]
}
