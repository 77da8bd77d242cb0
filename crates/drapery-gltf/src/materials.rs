//! Where each of a material's values stands in its JSON.
//!
//! Reading, writing and animation pointers all go by these tables.

use std::sync::LazyLock;

use drapery_scene::{AlphaMode, Filter, MaterialFactor, Shading, TextureSlot, Wrap};

use crate::extensions::*;

/// The object, within a material, that has a property.
#[derive(Clone, Copy, PartialEq)]
enum Holder {
    Material,
    Pbr,
    Extension(&'static str),
    /// The reference to a slot's texture.
    Texture(TextureSlot),
}

use Holder::{Extension, Material, Pbr, Texture};

const TEXTURES: [(Holder, &str, TextureSlot); 19] = {
    use TextureSlot::*;
    [
        (Pbr, "baseColorTexture", BaseColor),
        (Pbr, "metallicRoughnessTexture", MetallicRoughness),
        (Material, "normalTexture", Normal),
        (Material, "occlusionTexture", Occlusion),
        (Material, "emissiveTexture", Emissive),
        (Extension(ANISOTROPY), "anisotropyTexture", Anisotropy),
        (Extension(CLEARCOAT), "clearcoatTexture", Clearcoat),
        (Extension(CLEARCOAT), "clearcoatRoughnessTexture", ClearcoatRoughness),
        (Extension(CLEARCOAT), "clearcoatNormalTexture", ClearcoatNormal),
        (Extension(IRIDESCENCE), "iridescenceTexture", Iridescence),
        (Extension(IRIDESCENCE), "iridescenceThicknessTexture", IridescenceThickness),
        (Extension(SHEEN), "sheenColorTexture", SheenColor),
        (Extension(SHEEN), "sheenRoughnessTexture", SheenRoughness),
        (Extension(SPECULAR), "specularTexture", Specular),
        (Extension(SPECULAR), "specularColorTexture", SpecularColor),
        (Extension(TRANSMISSION), "transmissionTexture", Transmission),
        (Extension(VOLUME), "thicknessTexture", Thickness),
        (Extension(SPECULAR_GLOSSINESS), "diffuseTexture", BaseColor),
        (Extension(SPECULAR_GLOSSINESS), "specularGlossinessTexture", SpecularGlossiness),
    ]
};

const FACTORS: [(Holder, &str, MaterialFactor); 30] = {
    use MaterialFactor::*;
    [
        (Pbr, "baseColorFactor", BaseColor),
        (Pbr, "metallicFactor", Metallic),
        (Pbr, "roughnessFactor", Roughness),
        (Material, "alphaCutoff", AlphaCutoff),
        (Material, "emissiveFactor", Emissive),
        (Texture(TextureSlot::Normal), "scale", NormalScale),
        (Texture(TextureSlot::Occlusion), "strength", OcclusionStrength),
        (Texture(TextureSlot::ClearcoatNormal), "scale", ClearcoatNormalScale),
        (Extension(ANISOTROPY), "anisotropyStrength", Anisotropy),
        (Extension(ANISOTROPY), "anisotropyRotation", AnisotropyRotation),
        (Extension(CLEARCOAT), "clearcoatFactor", Clearcoat),
        (Extension(CLEARCOAT), "clearcoatRoughnessFactor", ClearcoatRoughness),
        (Extension(DISPERSION), "dispersion", Dispersion),
        (Extension(EMISSIVE_STRENGTH), "emissiveStrength", EmissiveStrength),
        (Extension(IOR), "ior", Ior),
        (Extension(IRIDESCENCE), "iridescenceFactor", Iridescence),
        (Extension(IRIDESCENCE), "iridescenceIor", IridescenceIor),
        (Extension(IRIDESCENCE), "iridescenceThicknessMinimum", IridescenceThicknessMin),
        (Extension(IRIDESCENCE), "iridescenceThicknessMaximum", IridescenceThicknessMax),
        (Extension(SHEEN), "sheenColorFactor", SheenColor),
        (Extension(SHEEN), "sheenRoughnessFactor", SheenRoughness),
        (Extension(SPECULAR), "specularFactor", Specular),
        (Extension(SPECULAR), "specularColorFactor", SpecularColor),
        (Extension(TRANSMISSION), "transmissionFactor", Transmission),
        (Extension(VOLUME), "thicknessFactor", Thickness),
        (Extension(VOLUME), "attenuationColor", AttenuationColor),
        (Extension(VOLUME), "attenuationDistance", AttenuationDistance),
        (Extension(SPECULAR_GLOSSINESS), "diffuseFactor", BaseColor),
        (Extension(SPECULAR_GLOSSINESS), "specularFactor", SpecularColor),
        (Extension(SPECULAR_GLOSSINESS), "glossinessFactor", Glossiness),
    ]
};

pub(crate) const ALPHA_MODES: [(&str, AlphaMode); 3] =
    [("OPAQUE", AlphaMode::Opaque), ("MASK", AlphaMode::Mask), ("BLEND", AlphaMode::Blend)];

pub(crate) const WRAPS: [(u32, Wrap); 3] =
    [(10497, Wrap::Repeat), (33648, Wrap::MirroredRepeat), (33071, Wrap::ClampToEdge)];

/// The filter within a mipmap level, and the one between levels.
pub(crate) const FILTERS: [(u32, (Filter, Option<Filter>)); 6] = [
    (9728, (Filter::Nearest, None)),
    (9729, (Filter::Linear, None)),
    (9984, (Filter::Nearest, Some(Filter::Nearest))),
    (9985, (Filter::Linear, Some(Filter::Nearest))),
    (9986, (Filter::Nearest, Some(Filter::Linear))),
    (9987, (Filter::Linear, Some(Filter::Linear))),
];

/// The paths, separated by `/`, of all that one kind of material may hold.
pub(crate) struct Layout {
    pub textures: Vec<(String, TextureSlot)>,
    pub factors: Vec<(String, MaterialFactor)>,
}

impl Layout {
    pub fn of(shading: Shading) -> &'static Self {
        static METALLIC: LazyLock<Layout> =
            LazyLock::new(|| Layout::without(&[Extension(SPECULAR_GLOSSINESS)]));
        static GLOSSY: LazyLock<Layout> =
            LazyLock::new(|| Layout::without(&[Pbr, Extension(SPECULAR)]));
        if shading == Shading::SpecularGlossiness { &GLOSSY } else { &METALLIC }
    }

    fn without(excluded: &[Holder]) -> Self {
        let mut layout = Self { textures: Vec::new(), factors: Vec::new() };
        for (holder, key, slot) in TEXTURES.into_iter().filter(|row| !excluded.contains(&row.0)) {
            let path = layout.path(holder, key);
            let transform = |key| format!("{path}/extensions/{TEXTURE_TRANSFORM}/{key}");
            layout.factors.extend([
                (transform("offset"), MaterialFactor::UvOffset(slot)),
                (transform("rotation"), MaterialFactor::UvRotation(slot)),
                (transform("scale"), MaterialFactor::UvScale(slot)),
            ]);
            layout.textures.push((path, slot));
        }
        for (holder, key, factor) in FACTORS.into_iter().filter(|row| !excluded.contains(&row.0)) {
            layout.factors.push((layout.path(holder, key), factor));
        }
        layout
    }

    fn path(&self, holder: Holder, key: &str) -> String {
        match holder {
            Material => key.to_owned(),
            Pbr => format!("pbrMetallicRoughness/{key}"),
            Extension(name) => format!("extensions/{name}/{key}"),
            Texture(slot) => {
                let texture = self.textures.iter().find(|texture| texture.1 == slot);
                format!("{}/{key}", texture.expect("every layout has the slots with factors").0)
            }
        }
    }
}
