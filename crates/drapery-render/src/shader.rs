//! Assembles WGSL for just the features that a draw uses.
//!
//! Sources may hold `#if FEATURE`, `#else` and `#endif` lines. Leaving unused lobes out, rather
//! than branching round them, is what keeps compiling and drawing quick on software adapters.

use std::ops::{BitAnd, BitOr, BitOrAssign};

use drapery_scene::TextureSlot;

use crate::brdf_table;

/// A set of the conditions that shaders test.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Features(u32);

macro_rules! features {
    ($($name:ident)*) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms, reason = "the shaders' names")]
        enum Bit { $($name),* }

        impl Features {
            $(pub const $name: Self = Self(1 << Bit::$name as u32);)*
            const NAMED: &[(&str, Self)] = &[$((stringify!($name), Self::$name)),*];
        }
    };
}

features! {
    NORMALS TANGENTS COLORS UV0 UV1 UV2 UV3 DEFORMED
    MASK BLEND UNLIT SPECULAR_GLOSSINESS NORMAL_MAP SHEEN CLEARCOAT CLEARCOAT_NORMAL_MAP
    TRANSMISSION DISPERSION IRIDESCENCE ANISOTROPY ANISOTROPY_MAP
    LIGHTS SHADOWS NEUTRAL ACES SOLID_PARTS WIRE HIDDEN VIGNETTE OUTLINE LINEAR_TARGET
}

impl Features {
    pub const NONE: Self = Self(0);
    pub const UVS: [Self; 4] = [Self::UV0, Self::UV1, Self::UV2, Self::UV3];

    /// Whether it has any of `others`.
    pub fn has(self, others: Self) -> bool {
        self.0 & others.0 != 0
    }

    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }
}

impl BitOr for Features {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Features {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOrAssign for Features {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// The punctual lights that a frame can hold.
pub(crate) const MAX_LIGHTS: usize = 64;

/// Trilinear filtering blurs more than a pixel needs, which pales fine print and eats thin cut-outs.
const MIP_BIAS: f32 = -0.5;

/// Each texture slot and its name in the shaders, the most important first.
pub(crate) const SLOTS: [(TextureSlot, &str); 18] = [
    (TextureSlot::BaseColor, "base_color"),
    (TextureSlot::MetallicRoughness, "metallic_roughness"),
    (TextureSlot::SpecularGlossiness, "specular_glossiness"),
    (TextureSlot::Normal, "normal"),
    (TextureSlot::Emissive, "emissive"),
    (TextureSlot::Occlusion, "occlusion"),
    (TextureSlot::Transmission, "transmission"),
    (TextureSlot::SheenColor, "sheen_color"),
    (TextureSlot::Clearcoat, "clearcoat"),
    (TextureSlot::Iridescence, "iridescence"),
    (TextureSlot::Anisotropy, "anisotropy"),
    (TextureSlot::SpecularColor, "specular_color"),
    (TextureSlot::Specular, "specular"),
    (TextureSlot::Thickness, "thickness"),
    (TextureSlot::IridescenceThickness, "iridescence_thickness"),
    (TextureSlot::SheenRoughness, "sheen_roughness"),
    (TextureSlot::ClearcoatRoughness, "clearcoat_roughness"),
    (TextureSlot::ClearcoatNormal, "clearcoat_normal"),
];

/// Where one slot's texels come from. Slots that agree in all three are sampled once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SlotSource {
    /// Which of the material's bound textures.
    pub texture: u8,
    /// Which of the coordinate sets that the draw binds.
    pub uv: u8,
    /// The slot whose transform applies; `None` for the identity.
    pub transform: Option<u8>,
}

/// The source of each of [`SLOTS`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct SlotSources(pub [Option<SlotSource>; SLOTS.len()]);

impl SlotSources {
    pub fn texture_count(&self) -> usize {
        self.0.iter().flatten().map(|source| usize::from(source.texture) + 1).max().unwrap_or(0)
    }

    /// Declares the textures, and for each slot `<name>_uv` and `<name>_texel`.
    pub fn wgsl(&self, features: Features) -> String {
        let mut wgsl = String::new();
        for i in 0..self.texture_count() {
            wgsl += &format!("@group(1) @binding({}) var map{i}: texture_2d<f32>;\n", 2 * i + 1);
            wgsl += &format!("@group(1) @binding({}) var map{i}_sampler: sampler;\n", 2 * i + 2);
        }
        for ((_, name), source) in SLOTS.iter().zip(self.0) {
            let set = source.map_or(0, |source| usize::from(source.uv));
            let bound = features.has(Features::UVS[set]);
            let mut uv = if bound { format!("in.uv{set}") } else { "vec2f(0.0)".to_owned() };
            if let Some(slot) = source.and_then(|source| source.transform) {
                uv = format!("transformed_uv({uv}, {}u)", 2 * slot);
            }
            let texel =
                source.map_or("vec4f(1.0)".to_owned(), |SlotSource { texture: i, .. }| {
                    format!("textureSampleBias(map{i}, map{i}_sampler, {name}_uv(in), {MIP_BIAS})")
                });
            wgsl += &format!("fn {name}_uv(in: Fragment) -> vec2f {{ return {uv}; }}\n");
            wgsl += &format!("fn {name}_texel(in: Fragment) -> vec4f {{ return {texel}; }}\n");
        }
        wgsl
    }
}

/// Joins the shared declarations and `sources`, keeping the lines that `features` call for.
pub(crate) fn assemble(sources: &[&str], features: Features) -> String {
    let mut wgsl = format!(
        "const MAX_LIGHTS = {MAX_LIGHTS};\nconst UV_ROWS = {};\n\
         const BRDF_TABLE_SIZE = {}.0;\nconst LEAST_SHEEN_ROUGHNESS = {};\n",
        2 * SLOTS.len(),
        brdf_table::SIZE,
        brdf_table::LEAST_SHEEN_ROUGHNESS,
    );
    let shared = [include_str!("shaders/frame.wgsl"), include_str!("shaders/color.wgsl")];
    let mut conditions = Vec::new();
    for line in shared.iter().chain(sources).flat_map(|source| source.lines()) {
        if let Some(name) = line.strip_prefix("#if ") {
            let known = Features::NAMED.iter().find(|(known, _)| *known == name);
            conditions.push(features.has(known.expect("shaders test only known features").1));
        } else if line == "#else" {
            let held = conditions.pop();
            conditions.push(held == Some(false));
        } else if line == "#endif" {
            conditions.pop();
        } else if conditions.iter().all(|&holds| holds) {
            wgsl.extend([line, "\n"]);
        }
    }
    wgsl
}
