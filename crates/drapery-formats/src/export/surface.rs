//! Materials as simpler formats have them: each input is either a number or an image of its own.

use std::collections::HashMap;
use std::io::Cursor;
use std::sync::Arc;

use drapery_gltf::{Error, Result};
use drapery_scene::{
    AlphaMode, Geometry, ImageId, Material, Sampler, Shading, Texture, TextureSlot,
};
use glam::{Affine2, Vec2, Vec3, Vec4};
use image::{DynamicImage, ImageFormat, RgbaImage};

use super::identifier;
use super::losses::Losses;
use crate::color::{to_linear, to_srgb};

/// Between glTF's texture space, where v runs down, and everyone else's. It is its own inverse.
const FLIP: Affine2 = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Input {
    /// With opacity in its alpha.
    Color,
    Roughness,
    Metallic,
    Normal,
    Emissive,
}

pub(super) struct Surface {
    pub name: String,
    pub color: Vec3,
    pub opacity: f32,
    pub alpha_mode: AlphaMode,
    pub alpha_cutoff: f32,
    pub roughness: f32,
    pub metallic: f32,
    pub emissive: Vec3,
    pub maps: Vec<Map>,
    /// Not every reader can tile a texture, so the first one's tiling goes into the coordinates.
    uv_set: usize,
    uv_transform: Affine2,
}

/// An image that stands in for its input's number.
pub(super) struct Map {
    pub input: Input,
    pub file: String,
    pub sampler: Sampler,
    /// From the written coordinates to this image's, if they differ.
    pub transform: Option<Affine2>,
}

/// The surfaces of one export, and their images.
pub(super) struct Surfaces {
    pub all: Vec<Surface>,
    /// Names and contents.
    pub files: Vec<(String, Vec<u8>)>,
    pub losses: Losses,
    prefix: String,
    indices: HashMap<*const Material, usize>,
    names: HashMap<String, usize>,
    baked: HashMap<(ImageId, Input, [u32; 4]), String>,
}

impl Surface {
    pub fn map(&self, input: Input) -> Option<&Map> {
        self.maps.iter().find(|map| map.input == input)
    }

    /// The texture coordinates to write for a mesh with this surface.
    pub fn uvs(&self, geometry: &Geometry) -> Vec<Vec2> {
        let uvs = geometry.uvs.get(self.uv_set).into_iter().flatten();
        uvs.map(|&uv| (FLIP * self.uv_transform).transform_point2(uv)).collect()
    }
}

impl Surfaces {
    /// The images' names will begin with `prefix`.
    pub fn new(prefix: String, losses: Losses) -> Self {
        let (all, files, indices, names, baked) = Default::default();
        Self { all, files, losses, prefix, indices, names, baked }
    }

    pub fn of(&mut self, material: &Arc<Material>) -> Result<&Surface> {
        let index = *self.indices.entry(Arc::as_ptr(material)).or_insert(self.all.len());
        if index == self.all.len() {
            let surface = self.flatten(material)?;
            self.all.push(surface);
        }
        Ok(&self.all[index])
    }

    fn flatten(&mut self, material: &Material) -> Result<Surface> {
        self.losses.add_layers(material);
        let is_glossy = material.shading == Shading::SpecularGlossiness;
        // Glass that is merely see-through is nearer the mark than glass that is solid.
        let clarity = 0.8 * material.transmission;
        let alpha =
            if material.alpha_mode == AlphaMode::Opaque { 1.0 } else { material.base_color.w };
        let mut surface = Surface {
            name: identifier(
                if material.name.is_empty() { "material" } else { &material.name },
                &mut self.names,
            ),
            color: material.base_color.truncate(),
            opacity: alpha * (1.0 - clarity),
            alpha_mode: material.alpha_mode,
            alpha_cutoff: material.alpha_cutoff,
            roughness: if is_glossy { 1.0 - material.glossiness } else { material.roughness },
            metallic: if is_glossy { 0.0 } else { material.metallic },
            emissive: (material.emissive * material.emissive_strength).saturate(),
            maps: Vec::new(),
            uv_set: 0,
            uv_transform: Affine2::IDENTITY,
        };
        let inputs = [
            (Input::Color, TextureSlot::BaseColor, surface.color.extend(surface.opacity)),
            (Input::Normal, TextureSlot::Normal, Vec4::splat(material.normal_scale)),
            (Input::Roughness, TextureSlot::MetallicRoughness, Vec4::splat(surface.roughness)),
            (Input::Metallic, TextureSlot::MetallicRoughness, Vec4::splat(surface.metallic)),
            (Input::Emissive, TextureSlot::Emissive, surface.emissive.extend(1.0)),
        ];
        self.losses
            .add_if(material.textures.contains_key(&TextureSlot::Occlusion), "occlusion maps");
        for (input, slot, factor) in inputs {
            let Some(texture) = material.textures.get(&slot).filter(|_| factor != Vec4::ZERO)
            else {
                continue;
            };
            let own = texture.transform.to_affine();
            if surface.maps.is_empty() {
                surface.uv_set = texture.uv_set as usize;
                if own.inverse().is_finite() {
                    surface.uv_transform = own;
                }
            }
            if texture.uv_set as usize != surface.uv_set {
                self.losses.add_if(true, "textures on a second set of coordinates");
                continue;
            }
            let Some(file) = self.bake(texture, input, factor)? else {
                self.losses.add_if(true, "images that are broken");
                continue;
            };
            let transform = (own != surface.uv_transform)
                .then(|| FLIP * own * surface.uv_transform.inverse() * FLIP);
            surface.maps.push(Map { input, file, sampler: texture.sampler, transform });
        }
        Ok(surface)
    }

    /// The name of a file with `factor` multiplied in, as few readers would apply one.
    fn bake(&mut self, texture: &Texture, input: Input, factor: Vec4) -> Result<Option<String>> {
        let key = (texture.image.id(), input, factor.to_array().map(f32::to_bits));
        if let Some(known) = self.baked.get(&key) {
            return Ok(Some(known.clone()));
        }
        let is_as_it_was =
            factor == Vec4::ONE && !matches!(input, Input::Roughness | Input::Metallic);
        let original = texture.image.encoded().filter(|_| is_as_it_was);
        let (extension, bytes) = match original.map(|it| (&*it.mime_type, &it.bytes)) {
            Some(("image/png", bytes)) => ("png", bytes.to_vec()),
            Some(("image/jpeg", bytes)) => ("jpg", bytes.to_vec()),
            _ => {
                let pixels = texture.image.pixels().ok();
                let copy = pixels.and_then(|it| {
                    RgbaImage::from_raw(it.width(), it.height(), it.rgba().to_vec())
                });
                let Some(copy) = copy else { return Ok(None) };
                let mut png = Cursor::new(Vec::new());
                multiply(copy, input, factor)
                    .write_to(&mut png, ImageFormat::Png)
                    .map_err(|it| Error::damaged("", it))?;
                ("png", png.into_inner())
            }
        };
        let name = format!("{}{}.{extension}", self.prefix, self.files.len() + 1);
        self.files.push((name.clone(), bytes));
        Ok(Some(self.baked.entry(key).or_insert(name).clone()))
    }
}

fn multiply(mut image: RgbaImage, input: Input, factor: Vec4) -> DynamicImage {
    let tables: [[u8; 256]; 4] = std::array::from_fn(|channel| {
        std::array::from_fn(|byte| {
            let (value, factor) = (byte as f32 / 255.0, factor[channel]);
            let scaled = match (input, channel) {
                (Input::Color | Input::Emissive, 0..3) => to_srgb(to_linear(value) * factor),
                (Input::Normal, 0..2) => 0.5 + (value - 0.5) * factor,
                (Input::Normal, _) => value,
                _ => value * factor,
            };
            (scaled * 255.0).round() as u8
        })
    });
    for texel in image.pixels_mut() {
        let scaled: [u8; 4] = std::array::from_fn(|it| tables[it][usize::from(texel[it])]);
        texel.0 = match input {
            Input::Roughness => [scaled[1]; 4],
            Input::Metallic => [scaled[2]; 4],
            _ => scaled,
        };
    }
    let has_alpha = image.pixels().any(|texel| texel[3] < u8::MAX);
    match (input, DynamicImage::from(image)) {
        (Input::Roughness | Input::Metallic, image) => image.into_luma8().into(),
        (Input::Color, image) if has_alpha => image,
        (_, image) => image.into_rgb8().into(),
    }
}
