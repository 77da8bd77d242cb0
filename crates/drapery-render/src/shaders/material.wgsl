// A material's factors. For each slot, material.rs adds `<slot>_uv` and `<slot>_texel`; the texel
// of an empty slot is white.

struct Material {
    base_color: vec4f,
    emissive: vec3f,
    alpha_cutoff: f32,
    specular_color: vec3f,
    specular: f32,
    sheen_color: vec3f,
    sheen_roughness: f32,
    // Per world unit.
    absorption: vec3f,
    thickness: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    clearcoat: f32,
    clearcoat_roughness: f32,
    clearcoat_normal_scale: f32,
    ior: f32,
    iridescence: f32,
    iridescence_ior: f32,
    iridescence_thickness: vec2f,
    anisotropy_direction: vec2f,
    anisotropy: f32,
    transmission: f32,
    dispersion: f32,
    // Two rows for each texture.
    uv_transforms: array<vec4f, UV_ROWS>,
}

@group(1) @binding(0) var<uniform> material: Material;

fn transformed_uv(uv: vec2f, row: u32) -> vec2f {
    let point = vec3f(uv, 1.0);
    return vec2f(dot(material.uv_transforms[row].xyz, point), dot(material.uv_transforms[row + 1u].xyz, point));
}

fn base_color(in: Fragment) -> vec4f {
    var color = material.base_color * base_color_texel(in);
#if COLORS
    color *= in.color;
#endif
    return color;
}
