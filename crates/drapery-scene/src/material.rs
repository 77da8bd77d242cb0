//! What a surface is made of: glTF's physically based material with its extensions.

use std::collections::BTreeMap;
use std::slice;

use glam::{Vec3, Vec4};

use crate::Texture;

/// Which lighting model reads a material's factors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shading {
    /// glTF's own model, with every layer that the material turns on.
    #[default]
    MetallicRoughness,
    /// The older model: `base_color` is the diffuse colour, `specular_color` the reflectance head
    /// on, and `glossiness` stands in for `roughness`.
    SpecularGlossiness,
    /// The base colour as it is, whatever the light.
    Unlit,
}

/// What the base colour's alpha means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum AlphaMode {
    /// It is ignored.
    #[default]
    Opaque,
    /// The surface is cut away where alpha is below [`Material::alpha_cutoff`].
    Mask,
    /// It is the share of each pixel that the surface covers.
    Blend,
}

/// What a texture is for. Its channels multiply the factor of the same name, unless said otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum TextureSlot {
    /// sRGB colour and linear alpha; the diffuse colour under [`Shading::SpecularGlossiness`].
    BaseColor,
    /// Roughness in green, metallic in blue.
    MetallicRoughness,
    /// sRGB specular colour, with glossiness in alpha.
    SpecularGlossiness,
    /// A tangent-space normal.
    Normal,
    /// sRGB colour.
    Emissive,
    /// In red, the share of ambient light that arrives.
    Occlusion,
    /// Red.
    Transmission,
    /// sRGB colour.
    SheenColor,
    /// Red.
    Clearcoat,
    /// Red.
    Iridescence,
    /// A tangent-space direction in red and green, and strength in blue.
    Anisotropy,
    /// sRGB colour.
    SpecularColor,
    /// Alpha.
    Specular,
    /// Green.
    Thickness,
    /// In green, a blend from the least thickness to the greatest.
    IridescenceThickness,
    /// Alpha.
    SheenRoughness,
    /// Green.
    ClearcoatRoughness,
    /// A tangent-space normal for the coat.
    ClearcoatNormal,
}

impl TextureSlot {
    /// Whether the red, green and blue of this slot's image are sRGB-encoded.
    pub fn is_srgb(self) -> bool {
        use TextureSlot::*;
        matches!(self, BaseColor | SpecularGlossiness | Emissive | SheenColor | SpecularColor)
    }
}

/// Declares each factor once, for the struct, its default and [`MaterialFactor`].
macro_rules! material {
    ($($(#[$doc:meta])* $variant:ident $field:ident: $type:ty = $default:expr;)*) => {
        /// A surface's look. Colours are linear. A layer whose strength is zero costs nothing.
        ///
        /// The default is glTF's: white, fully metallic and fully rough. [`Material::dielectric`]
        /// is the better start for most things.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct Material {
            /// What people call it; may be empty.
            pub name: String,
            /// The lighting model.
            pub shading: Shading,
            /// What alpha means.
            pub alpha_mode: AlphaMode,
            /// Whether back faces are drawn, with their normals reversed.
            pub double_sided: bool,
            /// The textures, by purpose.
            pub textures: BTreeMap<TextureSlot, Texture>,
            $($(#[$doc])* pub $field: $type,)*
        }

        impl Default for Material {
            fn default() -> Self {
                Self {
                    name: String::new(),
                    shading: Shading::default(),
                    alpha_mode: AlphaMode::default(),
                    double_sided: false,
                    textures: BTreeMap::new(),
                    $($field: $default,)*
                }
            }
        }

        /// Names one animatable value of a [`Material`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum MaterialFactor {
            $(#[doc = concat!("[`Material::", stringify!($field), "`].")] $variant,)*
            /// The offset of a texture's transform.
            UvOffset(TextureSlot),
            /// The rotation of a texture's transform.
            UvRotation(TextureSlot),
            /// The scale of a texture's transform.
            UvScale(TextureSlot),
        }

        impl Material {
            /// A factor's one to four numbers; `None` for the transform of an absent texture.
            pub fn factor(&self, factor: MaterialFactor) -> Option<&[f32]> {
                let transform = |slot| self.textures.get(&slot).map(|texture| &texture.transform);
                Some(match factor {
                    $(MaterialFactor::$variant => self.$field.numbers(),)*
                    MaterialFactor::UvOffset(slot) => transform(slot)?.offset.numbers(),
                    MaterialFactor::UvRotation(slot) => transform(slot)?.rotation.numbers(),
                    MaterialFactor::UvScale(slot) => transform(slot)?.scale.numbers(),
                })
            }

            /// The same as [`Material::factor`], for writing.
            pub fn factor_mut(&mut self, factor: MaterialFactor) -> Option<&mut [f32]> {
                let textures = &mut self.textures;
                Some(match factor {
                    $(MaterialFactor::$variant => self.$field.numbers_mut(),)*
                    MaterialFactor::UvOffset(slot) => {
                        textures.get_mut(&slot)?.transform.offset.numbers_mut()
                    }
                    MaterialFactor::UvRotation(slot) => {
                        textures.get_mut(&slot)?.transform.rotation.numbers_mut()
                    }
                    MaterialFactor::UvScale(slot) => {
                        textures.get_mut(&slot)?.transform.scale.numbers_mut()
                    }
                })
            }
        }
    };
}

material! {
    /// Colour and alpha.
    BaseColor base_color: Vec4 = Vec4::ONE;
    /// 0 for a dielectric, 1 for a metal.
    Metallic metallic: f32 = 1.0;
    /// Perceptual roughness, from 0 (a mirror) to 1.
    Roughness roughness: f32 = 1.0;
    /// One minus roughness, under [`Shading::SpecularGlossiness`] only.
    Glossiness glossiness: f32 = 1.0;
    /// The least alpha that is drawn under [`AlphaMode::Mask`].
    AlphaCutoff alpha_cutoff: f32 = 0.5;
    /// Scales the tilt that the normal texture gives.
    NormalScale normal_scale: f32 = 1.0;
    /// How far the occlusion texture is obeyed, 0 to 1.
    OcclusionStrength occlusion_strength: f32 = 1.0;
    /// The colour of the light given off.
    Emissive emissive: Vec3 = Vec3::ZERO;
    /// Multiplies `emissive`.
    EmissiveStrength emissive_strength: f32 = 1.0;
    /// The index of refraction.
    Ior ior: f32 = 1.5;
    /// The strength of a dielectric's reflection, 0 to 1.
    Specular specular: f32 = 1.0;
    /// Tints a dielectric's reflection head on.
    SpecularColor specular_color: Vec3 = Vec3::ONE;
    /// The colour of the glow that fibres give at grazing angles; black for none.
    SheenColor sheen_color: Vec3 = Vec3::ZERO;
    /// How far the sheen spreads from the silhouette, 0 to 1.
    SheenRoughness sheen_roughness: f32 = 0.0;
    /// The strength of a clear varnish on top, 0 to 1.
    Clearcoat clearcoat: f32 = 0.0;
    /// The varnish's perceptual roughness, 0 to 1.
    ClearcoatRoughness clearcoat_roughness: f32 = 0.0;
    /// Scales the tilt that the varnish's normal texture gives.
    ClearcoatNormalScale clearcoat_normal_scale: f32 = 1.0;
    /// The share of unreflected light that passes through, 0 to 1.
    Transmission transmission: f32 = 0.0;
    /// The depth of the volume behind the surface, in mesh units; 0 for a thin wall.
    Thickness thickness: f32 = 0.0;
    /// What white light becomes after `attenuation_distance` inside the volume.
    AttenuationColor attenuation_color: Vec3 = Vec3::ONE;
    /// In world units; infinite for a volume that absorbs nothing.
    AttenuationDistance attenuation_distance: f32 = f32::INFINITY;
    /// The strength of thin-film interference, 0 to 1.
    Iridescence iridescence: f32 = 0.0;
    /// The film's index of refraction.
    IridescenceIor iridescence_ior: f32 = 1.3;
    /// The film's thickness in nanometres where its texture is black.
    IridescenceThicknessMin iridescence_thickness_min: f32 = 100.0;
    /// The film's thickness in nanometres where its texture is white or absent.
    IridescenceThicknessMax iridescence_thickness_max: f32 = 400.0;
    /// How far highlights stretch along the tangent, 0 to 1.
    Anisotropy anisotropy: f32 = 0.0;
    /// Turns that direction from the tangent towards the bitangent, in radians.
    AnisotropyRotation anisotropy_rotation: f32 = 0.0;
    /// How far the volume spreads light into colours: 20 over its Abbe number, or 0 for not at all.
    Dispersion dispersion: f32 = 0.0;
}

impl Material {
    /// An opaque non-metal of the given linear colour and perceptual roughness.
    pub fn dielectric(color: Vec3, roughness: f32) -> Self {
        Self { base_color: color.extend(1.0), metallic: 0.0, roughness, ..Self::default() }
    }
}

/// A factor seen as a run of numbers.
trait Numbers {
    fn numbers(&self) -> &[f32];
    fn numbers_mut(&mut self) -> &mut [f32];
}

impl Numbers for f32 {
    fn numbers(&self) -> &[f32] {
        slice::from_ref(self)
    }

    fn numbers_mut(&mut self) -> &mut [f32] {
        slice::from_mut(self)
    }
}

macro_rules! vector_numbers {
    ($($vector:ty),*) => {$(
        impl Numbers for $vector {
            fn numbers(&self) -> &[f32] {
                self.as_ref()
            }

            fn numbers_mut(&mut self) -> &mut [f32] {
                self.as_mut()
            }
        }
    )*};
}

vector_numbers!(glam::Vec2, Vec3, Vec4);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Image, Pixels};

    #[test]
    fn factors_address_their_fields() {
        let mut material = Material::default();
        material.factor_mut(MaterialFactor::SheenColor).unwrap().copy_from_slice(&[0.1, 0.2, 0.3]);
        assert_eq!(material.sheen_color, Vec3::new(0.1, 0.2, 0.3));
        assert_eq!(material.factor(MaterialFactor::Ior), Some(&[1.5][..]));
    }

    #[test]
    fn a_texture_transform_is_addressable_once_its_texture_exists() {
        let mut material = Material::default();
        let factor = MaterialFactor::UvScale(TextureSlot::Normal);
        assert_eq!(material.factor_mut(factor), None);
        let image = Image::from_pixels("flat", Pixels::new(1, 1, vec![128; 4]).unwrap());
        material.textures.insert(TextureSlot::Normal, Texture::new(image));
        assert_eq!(material.factor(factor), Some(&[1.0, 1.0][..]));
    }
}
