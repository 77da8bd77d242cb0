// Lights a surface by the environment and by punctual lights.

@group(0) @binding(5) var brdf_table: texture_2d<f32>;
@group(0) @binding(6) var shade_map: texture_2d<f32>;
@group(0) @binding(7) var backdrop: texture_2d<f32>;

// GGX's scale and bias to f0, and the sheen lobe's albedo.
fn look_up(nv: f32, roughness: f32) -> vec3f {
    let uv = (vec2f(sqrt(nv), roughness) * (BRDF_TABLE_SIZE - 1.0) + 0.5) / BRDF_TABLE_SIZE;
    return textureSampleLevel(brdf_table, smooth_sampler, uv, 0.0).rgb;
}

// The visibility of ambient light and of the shadowed light, from those of the four nearest texels
// that lie on this surface.
fn shade(in: Fragment) -> vec2f {
#if SHADOWS
    let size = vec2f(textureDimensions(shade_map));
    let at = in.pixel.xy / frame.viewport * size - 0.5;
    let depth = linear_depth(in.position);
    let tolerance = 4.0 * fwidth(depth) + 0.002;
    var sum = vec3f(0.0);
    sum += shade_tap(at, vec2f(0.0, 0.0), size, depth, tolerance);
    sum += shade_tap(at, vec2f(1.0, 0.0), size, depth, tolerance);
    sum += shade_tap(at, vec2f(0.0, 1.0), size, depth, tolerance);
    sum += shade_tap(at, vec2f(1.0, 1.0), size, depth, tolerance);
#if BLEND
    // A translucent surface is not in the map, and must not wear the shade of what is behind it.
    sum += 1e-4;
#endif
    return (sum.xy + 1e-12) / (sum.z + 1e-12);
#else
    return vec2f(1.0);
#endif
}

fn shade_tap(at: vec2f, corner: vec2f, size: vec2f, depth: f32, tolerance: f32) -> vec3f {
    let texel = textureLoad(shade_map, vec2i(clamp(floor(at) + corner, vec2f(0.0), size - 1.0)), 0);
    let nearness = 1.01 - abs(fract(at) - corner);
    let gap = (shade_depth(texel) - depth) / tolerance;
    return vec3f(texel.xy, 1.0) * nearness.x * nearness.y / (1.0 + gap * gap * gap * gap);
}

fn reflection(s: Surface) -> vec3f {
    var n = s.n;
#if ANISOTROPY
    let bitangent = cross(s.n, s.anisotropy_tangent);
    let keep = 1.0 - s.anisotropy * (1.0 - s.roughness);
    n = unit(mix(cross(cross(bitangent, s.v), bitangent), s.n, (keep * keep) * (keep * keep)));
#endif
    return reflect(-s.v, n);
}

#if TRANSMISSION
// A boundary between like media bends nothing, however rough it is.
fn refraction_blur() -> f32 {
    return saturate(2.0 * material.ior - 2.0);
}

fn transmittance(s: Surface) -> vec3f {
    return exp(-material.absorption * s.thickness);
}

fn refracted(s: Surface, ior: f32) -> vec3f {
    let exit = s.position + refract(-s.v, s.n, 1.0 / ior) * s.thickness;
    let level = log2(frame.viewport.x) * s.roughness * refraction_blur();
    return unsqueeze(textureSampleLevel(backdrop, smooth_sampler, project(exit), level).rgb);
}

fn light_from_behind(s: Surface) -> vec3f {
    var light = refracted(s, material.ior);
#if DISPERSION
    // The indices of blue and red differ by (ior - 1) over the Abbe number, with green halfway.
    let half_spread = (material.ior - 1.0) * material.dispersion / 40.0;
    light.r = refracted(s, max(material.ior - half_spread, 1.0)).r;
    light.b = refracted(s, material.ior + half_spread).b;
#endif
    return light / frame.exposure * transmittance(s);
}
#endif

// What the environment gives once the scene has got in its way.
struct Ambient {
    diffuse: vec3f,
    // The share of reflections that arrives.
    reflected: f32,
}

// The key light's part of the diffuse light obeys the shadow map, and the rest ambient occlusion.
fn ambient(s: Surface, visibility: vec2f) -> Ambient {
    let open = environment(s.n, DIFFUSE_LEVEL);
#if SHADOWS
    let key = min(frame.key_light * max(dot(s.n, frame.key_direction), 0.0), open);
    let sky = min(visibility.x, s.occlusion);
    // Light that meets the side of a fold is not all lost: it bounces on, in the surface's colour.
    let bounced = sky / (1.0 - 0.35 * saturate(s.albedo) * (1.0 - sky));
    let diffuse = (open - key) * bounced + key * visibility.y * s.occlusion;
    return Ambient(diffuse, saturate(max3(diffuse) / max(max3(open), 1e-9)));
#else
    return Ambient(open * s.occlusion, s.occlusion);
#endif
}

fn environment_light(s: Surface, visibility: vec2f) -> vec3f {
    let light = ambient(s, visibility);
    let mirrored = environment(reflection(s), s.roughness * DIFFUSE_LEVEL) * light.reflected;
    let table = look_up(s.nv, s.roughness);

    var dielectric = reflectance(s.dielectric_f0, s.roughness, s.nv, table);
    dielectric.single *= s.specular;
    dielectric.multiple *= s.specular;
    var metal = reflectance(saturate(s.albedo), s.roughness, s.nv, table);
#if IRIDESCENCE
    dielectric.single = mix(dielectric.single, s.dielectric_film * (table.x + table.y), s.iridescence);
    metal.single = mix(metal.single, s.metal_film * (table.x + table.y), s.iridescence);
#endif

    var inner = light.diffuse;
#if TRANSMISSION
    inner = mix(inner, light_from_behind(s), s.transmission);
#endif
    let entering = (1.0 - s.metallic) * saturate(1.0 - max3(dielectric.single + dielectric.multiple));
    var color = inner * s.albedo * entering
        + mirrored * mix(dielectric.single, metal.single, s.metallic)
        + light.diffuse * mix(dielectric.multiple, metal.multiple, s.metallic);

#if SHEEN
    let fibres = s.sheen_color * look_up(s.nv, s.sheen_roughness).z;
    // Fibres scatter light back where it came from, so the lobe leans towards the eye.
    let glow = environment(s.n + s.v * 0.999, DIFFUSE_LEVEL + 1.0 - 0.75 * s.sheen_roughness * s.sheen_roughness);
    color = color * (1.0 - max3(fibres)) + fibres * glow * light.reflected;
#endif
#if CLEARCOAT
    let varnish = environment(reflect(-s.v, s.clearcoat_n), s.clearcoat_roughness * DIFFUSE_LEVEL);
    color = mix(color, varnish * light.reflected, clearcoat_reflectance(s));
#endif
    return color;
}

fn clearcoat_reflectance(s: Surface) -> f32 {
#if CLEARCOAT
    let nv = clamp(dot(s.clearcoat_n, s.v), 1e-4, 1.0);
    let coat = reflectance(vec3f(0.04), s.clearcoat_roughness, nv, look_up(nv, s.clearcoat_roughness));
    return s.clearcoat * coat.single.x;
#else
    return 0.0;
#endif
}

#if LIGHTS
fn specular_lobe(s: Surface, l: vec3f, h: vec3f) -> f32 {
    let alpha = ggx_alpha(s.roughness);
#if ANISOTROPY
    if s.anisotropy > 0.0 {
        let basis = mat3x3f(s.anisotropy_tangent, cross(s.n, s.anisotropy_tangent), s.n);
        let widths = vec2f(mix(alpha, 1.0, s.anisotropy * s.anisotropy), alpha);
        return anisotropic_ggx(widths, s.v * basis, l * basis, h * basis);
    }
#endif
    return ggx(alpha, s.nv, saturate(dot(s.n, l)), saturate(dot(s.n, h)));
}

// The light that reaches the eye for each unit that arrives from direction `l`.
fn response(s: Surface, l: vec3f, single_scattered: f32) -> vec3f {
    let h = unit(l + s.v);
    let nl = saturate(dot(s.n, l));
    let vh = saturate(dot(s.v, h));
    var dielectric = schlick(s.dielectric_f0, vh) * s.specular;
    var metal = schlick(s.albedo, vh);
#if IRIDESCENCE
    dielectric = mix(dielectric, s.dielectric_film, s.iridescence);
    metal = mix(metal, s.metal_film, s.iridescence);
#endif
    let f0 = mix(s.dielectric_f0, s.albedo, s.metallic);
    let regained = 1.0 + f0 * (1.0 / single_scattered - 1.0);
    var color = mix(dielectric, metal, s.metallic) * regained * specular_lobe(s, l, h) * nl;

    let body = s.albedo * (1.0 - s.metallic);
    color += body * (1.0 - s.transmission) * saturate(1.0 - max3(dielectric)) * nl / PI;
#if TRANSMISSION
    // A thin wall's transmission is its reflection of the light's mirror image.
    let behind = saturate(-dot(s.n, l));
    let through_h = unit(reflect(l, s.n) + s.v);
    let alpha = ggx_alpha(s.roughness * sqrt(refraction_blur()));
    let lobe = ggx(alpha, s.nv, behind, saturate(dot(s.n, through_h))) * behind;
    let passing = 1.0 - schlick(s.dielectric_f0, saturate(dot(s.v, through_h))) * s.specular;
    color += body * s.transmission * transmittance(s) * passing * lobe;
#endif
#if SHEEN
    let covered = max(look_up(s.nv, s.sheen_roughness).z, look_up(nl, s.sheen_roughness).z);
    color *= 1.0 - max3(s.sheen_color) * covered;
    color += s.sheen_color * charlie(s.sheen_roughness, s.nv, nl, saturate(dot(s.n, h))) * nl;
#endif
#if CLEARCOAT
    let coat = saturate(vec3f(dot(s.clearcoat_n, s.v), dot(s.clearcoat_n, l), dot(s.clearcoat_n, h)));
    let varnish = ggx(ggx_alpha(s.clearcoat_roughness), coat.x, coat.y, coat.z) * coat.y;
    color = mix(color, vec3f(varnish), s.clearcoat * schlick(vec3f(0.04), coat.x));
#endif
    return color;
}

fn punctual_light(s: Surface, shadow: f32) -> vec3f {
    let table = look_up(s.nv, s.roughness);
    var sum = vec3f(0.0);
    for (var i = 0u; i < frame.light_count; i++) {
        let light = frame.lights[i];
        let toward = light.place.xyz - s.position * light.place.w;
        let distance_squared = max(dot(toward, toward), 1e-20);
        let l = toward * inverseSqrt(distance_squared);
        let reach = distance_squared * light.inverse_range_squared;
        let spot = saturate(dot(light.cone, vec4f(l, 1.0)));
        let arriving = saturate(1.0 - reach * reach) * spot * spot / distance_squared;
        let visible = select(1.0, shadow, i == frame.shadowed_light);
        sum += light.intensity * arriving * visible * response(s, l, table.x + table.y);
    }
    return sum;
}
#endif

@fragment
fn fragment(in: Fragment, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let color = base_color(in);
#if BLEND
    let alpha = saturate(color.a);
#else
    let alpha = 1.0;
#endif
#if UNLIT
    let out = color_output(color.rgb + material.emissive * emissive_texel(in).rgb, alpha);
#else
    let s = read_surface(in, color.rgb, select(-1.0, 1.0, front));
    let visibility = shade(in);
    var light = environment_light(s, visibility);
    light += material.emissive * emissive_texel(in).rgb * (1.0 - clearcoat_reflectance(s));
#if LIGHTS
    light += punctual_light(s, visibility.y);
#endif
    let out = light_output(light, alpha);
#endif
    // Last, since derivatives are undefined next to a discarded fragment on some drivers.
#if MASK
    if color.a < material.alpha_cutoff {
        discard;
    }
#endif
    return out;
}
