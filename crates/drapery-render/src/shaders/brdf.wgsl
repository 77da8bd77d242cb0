// The lobes of glTF 2.0 (appendix B) and its extensions. n is the normal, v points to the eye, l to
// the light and h halfway between; `nv` is the cosine between n and v, and so on.

fn fifth_power(x: f32) -> f32 {
    return (x * x) * (x * x) * x;
}

fn schlick(f0: vec3f, cosine: f32) -> vec3f {
    return mix(f0, vec3f(1.0), fifth_power(1.0 - cosine));
}

// Keeps the highlight of a point light on a mirror finite.
fn ggx_alpha(roughness: f32) -> f32 {
    return max(roughness * roughness, 0.002);
}

// The GGX distribution times height-correlated Smith visibility.
fn ggx(alpha: f32, nv: f32, nl: f32, nh: f32) -> f32 {
    let a2 = alpha * alpha;
    let d = nh * nh * (a2 - 1.0) + 1.0;
    let masking = nl * sqrt(mix(nv * nv, 1.0, a2)) + nv * sqrt(mix(nl * nl, 1.0, a2));
    return a2 / (PI * d * d) * 0.5 / max(masking, 1e-6);
}

// The same with separate widths along tangent and bitangent; v, l and h are in that frame.
fn anisotropic_ggx(alpha: vec2f, v: vec3f, l: vec3f, h: vec3f) -> f32 {
    let slope = vec3f(h.xy / alpha, h.z);
    let d = dot(slope, slope);
    let masking = abs(l.z) * length(vec3f(alpha * v.xy, v.z)) + abs(v.z) * length(vec3f(alpha * l.xy, l.z));
    return 0.5 / max(PI * alpha.x * alpha.y * d * d * masking, 1e-12);
}

// Estevez and Kulla's distribution of fibres, with Neubelt and Pettineo's visibility.
fn charlie(roughness: f32, nv: f32, nl: f32, nh: f32) -> f32 {
    let power = 1.0 / (roughness * roughness);
    let distribution = (2.0 + power) * pow(max(1.0 - nh * nh, 1e-6), 0.5 * power) / (2.0 * PI);
    return distribution / (4.0 * max(nl + nv - nl * nv, 1e-4));
}

// How much of an environment a GGX surface sends to the eye after one bounce, and after more.
struct Reflectance {
    single: vec3f,
    multiple: vec3f,
}

// Fdez-Agüera, "A Multiple-Scattering Microfacet Model for Real-Time Image-based Lighting", 2019.
fn reflectance(f0: vec3f, roughness: f32, nv: f32, table: vec3f) -> Reflectance {
    let fresnel = mix(f0, max(vec3f(1.0 - roughness), f0), fifth_power(1.0 - nv));
    let single = fresnel * table.x + table.y;
    let lost = 1.0 - table.x - table.y;
    let average = mix(f0, vec3f(1.0), 1.0 / 21.0) * lost;
    return Reflectance(single, single * average / (1.0 - average));
}

#if IRIDESCENCE
// The eye's response to one order of interference: Gaussian fits to the Fourier transforms of the
// CIE curves, with `path` in micrometres.
fn interference_color(path: f32, shift: vec3f) -> vec3f {
    let phase = 2.0 * PI * path;
    let amplitude = vec4f(0.84659, 1.00022, 1.00112, 0.15387);
    let frequency = vec4f(1.6810, 1.7953, 2.2084, 2.2399);
    let variance = vec4f(4.3278e-3, 9.3046e-3, 6.6121e-3, 4.5282e-3);
    let lobes = amplitude * cos(frequency * phase + shift.xyzx) * exp(-variance * phase * phase);
    let rgb_from_xyz = mat3x3f(3.24045, -0.96927, 0.05564, -1.53714, 1.87601, -0.20403, -0.49853, 0.04156, 1.05723);
    return rgb_from_xyz * vec3f(lobes.x + lobes.w, lobes.yz);
}

// Belcour and Barla, "A Practical Extension to Microfacet Theory for the Modeling of Varying
// Iridescence", 2017: the reflectance of a film `thickness` nanometres deep over a base.
fn thin_film(base_f0: vec3f, ior: f32, thickness: f32, nv: f32) -> vec3f {
    let film = mix(1.0, ior, smoothstep(0.0, 0.03, thickness));
    let inside = sqrt(max(1.0 - (1.0 - nv * nv) / (film * film), 0.0));
    let root = sqrt(min(base_f0, vec3f(0.9999)));
    let base = (1.0 + root) / (1.0 - root);
    let top_amplitude = (film - 1.0) / (film + 1.0);
    let bottom_amplitude = (base - film) / (base + film);
    let top = schlick(vec3f(top_amplitude * top_amplitude), nv);
    let bottom = schlick(bottom_amplitude * bottom_amplitude, inside);

    let round_trip = clamp(top * bottom, vec3f(1e-5), vec3f(0.9999));
    let emerging = (1.0 - top) * (1.0 - top) * bottom / (1.0 - round_trip);
    let path = 2e-3 * film * thickness * inside;
    let shift = select(vec3f(PI), vec3f(2.0 * PI), base < vec3f(film));
    let first = sqrt(round_trip) * interference_color(path, shift);
    let second = round_trip * interference_color(2.0 * path, 2.0 * shift);
    return max(top + emerging + 2.0 * (emerging - 1.0 + top) * (first + second), vec3f(0.0));
}
#endif
