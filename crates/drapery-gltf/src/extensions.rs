//! The names of the extensions that are understood.

pub(crate) const ANIMATION_POINTER: &str = "KHR_animation_pointer";
pub(crate) const ANISOTROPY: &str = "KHR_materials_anisotropy";
pub(crate) const BASISU: &str = "KHR_texture_basisu";
pub(crate) const CLEARCOAT: &str = "KHR_materials_clearcoat";
pub(crate) const DISPERSION: &str = "KHR_materials_dispersion";
pub(crate) const DRACO: &str = "KHR_draco_mesh_compression";
pub(crate) const EMISSIVE_STRENGTH: &str = "KHR_materials_emissive_strength";
pub(crate) const INSTANCING: &str = "EXT_mesh_gpu_instancing";
pub(crate) const IOR: &str = "KHR_materials_ior";
pub(crate) const IRIDESCENCE: &str = "KHR_materials_iridescence";
pub(crate) const LIGHTS: &str = "KHR_lights_punctual";
pub(crate) const MESHOPT: [&str; 2] = ["KHR_meshopt_compression", "EXT_meshopt_compression"];
pub(crate) const QUANTIZATION: &str = "KHR_mesh_quantization";
pub(crate) const SHEEN: &str = "KHR_materials_sheen";
pub(crate) const SPECULAR: &str = "KHR_materials_specular";
pub(crate) const SPECULAR_GLOSSINESS: &str = "KHR_materials_pbrSpecularGlossiness";
pub(crate) const TEXTURE_TRANSFORM: &str = "KHR_texture_transform";
pub(crate) const TRANSMISSION: &str = "KHR_materials_transmission";
pub(crate) const UNLIT: &str = "KHR_materials_unlit";
pub(crate) const VARIANTS: &str = "KHR_materials_variants";
pub(crate) const VISIBILITY: &str = "KHR_node_visibility";
pub(crate) const VOLUME: &str = "KHR_materials_volume";
pub(crate) const WEBP: &str = "EXT_texture_webp";
pub(crate) const XMP: &str = "KHR_xmp_json_ld";

/// The extensions that need a decoder: name, cargo feature, and whether this build has it.
const CODECS: [(&str, &str, bool); 5] = [
    (BASISU, "ktx2", cfg!(feature = "ktx2")),
    (DRACO, "draco", cfg!(feature = "draco")),
    (MESHOPT[0], "meshopt", cfg!(feature = "meshopt")),
    (MESHOPT[1], "meshopt", cfg!(feature = "meshopt")),
    (WEBP, "webp", cfg!(feature = "webp")),
];

const BUILT_IN: [&str; 19] = [
    ANIMATION_POINTER,
    ANISOTROPY,
    CLEARCOAT,
    DISPERSION,
    EMISSIVE_STRENGTH,
    INSTANCING,
    IOR,
    IRIDESCENCE,
    LIGHTS,
    QUANTIZATION,
    SHEEN,
    SPECULAR,
    SPECULAR_GLOSSINESS,
    TEXTURE_TRANSFORM,
    TRANSMISSION,
    UNLIT,
    VARIANTS,
    VISIBILITY,
    VOLUME,
];

/// Whether a file may use it. Metadata is copied, never tidied.
pub(crate) fn is_readable(name: &str) -> bool {
    is_supported(name) || name == XMP
}

/// Whether every index within it is known, which takes no decoder.
pub(crate) fn is_known(name: &str) -> bool {
    is_readable(name) || feature_for(name).is_some()
}

pub(crate) fn is_supported(name: &str) -> bool {
    BUILT_IN.contains(&name) || CODECS.iter().any(|&(codec, _, built)| built && codec == name)
}

/// The cargo feature that provides an extension, if one does.
pub(crate) fn feature_for(name: &str) -> Option<&'static str> {
    CODECS.iter().find(|codec| codec.0 == name).map(|codec| codec.1)
}
