//! What cloth looks like: a material to suit each fabric, in the user's colour or print.

use std::fmt;
use std::str::FromStr;

use drapery_cloth::Fabric;
use drapery_scene::{Image, Material, Texture, TextureSlot};
use glam::{Vec2, Vec3};

use crate::error::{Error, Result, ensure};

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

/// The colour and print of a cloth. Its gloss and sheen come from its fabric.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Look {
    /// The dye. `None` is the fabric's usual colour, or white under a texture.
    pub color: Option<Color>,
    /// A print, which the colour multiplies.
    pub texture: Option<Image>,
    /// How many times the print repeats across the width and the depth.
    pub tiling: Vec2,
}

impl Default for Look {
    fn default() -> Self {
        Self { color: None, texture: None, tiling: Vec2::ONE }
    }
}

struct Surface {
    name: &'static str,
    color: u32,
    roughness: f32,
    specular: f32,
    sheen: f32,
    sheen_roughness: f32,
}

#[rustfmt::skip]
const SURFACES: [Surface; 7] = [
    Surface { name: "cotton", color: 0xa9493f, roughness: 0.85, specular: 0.8, sheen: 0.45, sheen_roughness: 0.55 },
    Surface { name: "silk", color: 0x0c6b58, roughness: 0.45, specular: 0.9, sheen: 0.9, sheen_roughness: 0.3 },
    Surface { name: "wool", color: 0xbd9a5c, roughness: 1.0, specular: 0.6, sheen: 0.7, sheen_roughness: 0.85 },
    Surface { name: "polyester", color: 0x2558a8, roughness: 0.55, specular: 0.9, sheen: 0.35, sheen_roughness: 0.4 },
    Surface { name: "denim", color: 0x2f4668, roughness: 0.95, specular: 0.7, sheen: 0.5, sheen_roughness: 0.7 },
    Surface { name: "leather", color: 0x74401f, roughness: 0.48, specular: 0.9, sheen: 0.12, sheen_roughness: 0.5 },
    Surface { name: "costume", color: 0x5a2a4a, roughness: 0.9, specular: 0.7, sheen: 0.6, sheen_roughness: 0.7 },
];

impl Surface {
    fn of(fabric: Fabric) -> &'static Self {
        SURFACES.iter().find(|surface| surface.name == fabric.name).unwrap_or(&SURFACES[0])
    }
}

impl Look {
    /// Plain cloth of one colour.
    pub fn dyed(color: Color) -> Self {
        Self { color: Some(color), ..Self::default() }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let tiles = self.tiling.is_finite() && self.tiling.element_product() != 0.0;
        ensure(tiles, "tiling must be a number other than zero")
    }

    /// The colour that `fabric` has in this look.
    pub fn color_of(&self, fabric: Fabric) -> Color {
        let usual = if self.texture.is_some() { 0xffffff } else { Surface::of(fabric).color };
        self.color.unwrap_or(Color::hex(usual))
    }

    /// A double-sided material for `fabric` in this look.
    pub fn material(&self, fabric: Fabric) -> Material {
        let (surface, color) = (Surface::of(fabric), self.color_of(fabric).linear());
        let mut material = Material::dielectric(color, surface.roughness);
        material.name = surface.name.to_owned();
        material.double_sided = true;
        material.specular = surface.specular;
        // Light from loose fibres has passed through less dye than light from the weave.
        material.sheen_color = surface.sheen * color.powf(0.6);
        material.sheen_roughness = surface.sheen_roughness;
        if let Some(image) = &self.texture {
            let mut texture = Texture::new(image.clone());
            texture.transform.scale = self.tiling;
            material.textures.insert(TextureSlot::SheenColor, texture.clone());
            material.textures.insert(TextureSlot::BaseColor, texture);
        }
        material
    }
}
