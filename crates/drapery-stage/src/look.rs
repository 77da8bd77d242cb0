//! What cloth looks like: a material to suit each fabric, in the user's colour or print.

mod surfaces;
mod weave;

use std::f32::consts::FRAC_PI_2;
use std::fmt;
use std::str::FromStr;

use drapery_cloth::Fabric;
use drapery_scene::{Image, Material, Texture, TextureSlot};
use glam::{Vec2, Vec3};

use crate::error::{Error, Result, ensure};

/// The share of light that glTF's dielectrics reflect head on.
const PLAIN_REFLECTANCE: f32 = 0.04;

/// Red, green and blue in sRGB. It reads as any opaque CSS colour, such as `#b5473a`, `tomato` or
/// `rgb(181 71 58)`. Hex digits need no `#`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Color(pub [u8; 3]);

impl Color {
    pub(crate) const fn hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self([red, green, blue])
    }

    /// The linear colour that a [`Material`] takes.
    pub fn linear(self) -> Vec3 {
        let encoded = Vec3::from(self.0.map(f32::from)) / 255.0;
        let curved = ((encoded + 0.055) / 1.055).powf(2.4);
        Vec3::select(encoded.cmple(Vec3::splat(0.04045)), encoded / 12.92, curved)
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:02x}{:02x}{:02x}", self.0[0], self.0[1], self.0[2])
    }
}

impl FromStr for Color {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let refuse = |cause| Error::invalid(format_args!("`{text}` is {cause}"));
        match csscolorparser::parse(text.trim()).map(|color| color.to_rgba8()) {
            Ok([red, green, blue, 255]) => Ok(Self([red, green, blue])),
            Ok(_) => Err(refuse("see-through, and the colour must be opaque")),
            Err(_) => {
                Err(refuse("not a colour; write it as in CSS: #b5473a, tomato or rgb(181 71 58)"))
            }
        }
    }
}

/// The colour and print of a cloth. Its gloss, sheen and weave come from its fabric.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Look {
    /// The dye. `None` is the fabric's usual colour, or white under a texture.
    pub color: Option<Color>,
    /// A print, which the colour multiplies.
    pub texture: Option<Image>,
    /// How many times the print repeats across the width and the depth.
    pub tiling: Vec2,
    /// The width and depth of one print, in metres, in place of `tiling`.
    pub repeat: Option<Vec2>,
    /// A tangent-space normal map in place of the weave, which repeats as the print does.
    pub normal_map: Option<Image>,
    /// The same for roughness, which is read from green.
    pub roughness_map: Option<Image>,
}

impl Default for Look {
    fn default() -> Self {
        Self {
            color: None,
            texture: None,
            tiling: Vec2::ONE,
            repeat: None,
            normal_map: None,
            roughness_map: None,
        }
    }
}

impl Look {
    /// Plain cloth of one colour.
    pub fn dyed(color: Color) -> Self {
        Self { color: Some(color), ..Self::default() }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let tiles = self.tiling.is_finite() && self.tiling.element_product() != 0.0;
        ensure(tiles, "tiling must be a number other than zero")?;
        let repeats = self.repeat.is_none_or(|size| size.is_finite() && size.min_element() >= 1e-5);
        ensure(repeats, "a repeat must be at least 0.01 mm")
    }

    /// The print and the maps that it has.
    pub fn images(&self) -> impl Iterator<Item = &Image> {
        [&self.texture, &self.normal_map, &self.roughness_map].into_iter().flatten()
    }

    /// Whether an image is part of a fabric's own weave.
    pub fn is_weave(image: &Image) -> bool {
        image.name() == weave::NAME
    }

    /// The colour that `fabric` has in this look.
    pub fn color_of(&self, fabric: Fabric) -> Color {
        let usual = if self.texture.is_some() { 0xffffff } else { surfaces::of(fabric).color };
        self.color.unwrap_or(Color::hex(usual))
    }

    /// A double-sided material for `fabric` in this look, with no weave.
    pub fn material(&self, fabric: Fabric) -> Material {
        self.printed(fabric, Vec2::ONE)
    }

    /// The same with the weave at its true scale, for a mesh on which one unit of each texture
    /// coordinate is `span` metres long.
    pub fn woven(&self, fabric: Fabric, span: Vec2) -> Material {
        let (surface, maps) = (surfaces::of(fabric), surfaces::maps(fabric));
        let mut material = self.printed(fabric, span);
        let mut lay = |slot, image: &Image, millimetres: f32| {
            material.textures.entry(slot).or_insert_with(|| tiled(image, 1e3 * span / millimetres));
        };
        for slot in [TextureSlot::BaseColor, TextureSlot::SheenColor] {
            lay(slot, &maps.heather, surface.fleck * weave::HEATHER_SIDE as f32);
        }
        if self.normal_map.is_none() {
            let width = surface.pitch * weave::YARNS as f32;
            lay(TextureSlot::Normal, &maps.normal, width);
            lay(TextureSlot::Occlusion, &maps.occlusion, width);
            material.normal_scale = surface.relief;
        }
        // Highlights spread across the floats, which run along u.
        (material.anisotropy, material.anisotropy_rotation) =
            (0.7 * surface.lustre, FRAC_PI_2 * surface.lustre.ceil());
        material
    }

    /// For a rope whose texture coordinates go once round it in `girth`.
    pub(crate) fn twisted(&self, girth: f32) -> Material {
        let mut rope = Fabric::CANVAS;
        rope.name = "rope";
        self.woven(rope, Vec2::splat(1e-3 * surfaces::of(rope).pitch * weave::YARNS as f32 / girth))
    }

    fn printed(&self, fabric: Fabric, span: Vec2) -> Material {
        let (surface, color) = (surfaces::of(fabric), self.color_of(fabric).linear());
        let roughness = if self.roughness_map.is_some() { 1.0 } else { surface.roughness };
        let mut material = Material::dielectric(color, roughness);
        material.name = surface.name.to_owned();
        material.double_sided = true;
        material.specular = surface.specular;
        // A filament's gloss has passed through its dye, and is far brighter than a plain surface's.
        material.specular_color =
            Vec3::ONE.lerp(color.powf(0.7) / PLAIN_REFLECTANCE, surface.lustre);
        // Light from loose fibres has passed through less dye than light from the weave.
        let fibres = color.powf(0.6);
        material.sheen_color = fibres * surface.sheen.min(fibres.max_element().recip());
        material.sheen_roughness = surface.sheen_roughness;
        let tiling = self.repeat.map_or(self.tiling, |size| span / size);
        for (slot, image) in [
            (TextureSlot::BaseColor, &self.texture),
            (TextureSlot::SheenColor, &self.texture),
            (TextureSlot::SpecularColor, if surface.lustre > 0.0 { &self.texture } else { &None }),
            (TextureSlot::Normal, &self.normal_map),
            (TextureSlot::MetallicRoughness, &self.roughness_map),
        ] {
            material.textures.extend(image.as_ref().map(|image| (slot, tiled(image, tiling))));
        }
        material
    }
}

fn tiled(image: &Image, tiling: Vec2) -> Texture {
    let mut texture = Texture::new(image.clone());
    texture.transform.scale = tiling;
    texture
}
