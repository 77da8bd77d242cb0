// From light to display values. Surfaces are tone mapped as they are drawn, so that multisampling
// and blending average what the eye sees.

fn srgb_from_linear(color: vec3f) -> vec3f {
    let curve = 1.055 * pow(max(color, vec3f(1e-6)), vec3f(1.0 / 2.4)) - 0.055;
    return select(curve, color * 12.92, color < vec3f(0.0031308));
}

fn linear_from_srgb(color: vec3f) -> vec3f {
    let curve = pow((color + 0.055) / 1.055, vec3f(2.4));
    return select(curve, color / 12.92, color < vec3f(0.04045));
}

// Khronos PBR Neutral: colours are left alone until they near white.
fn neutral(light: vec3f) -> vec3f {
    let knee = 0.76;
    let least = min(min(light.r, light.g), min(light.b, 0.08));
    let color = light - (least - least * least / 0.16);
    let peak = max(max3(color), knee);
    let squeezed = 1.0 - (1.0 - knee) * (1.0 - knee) / (peak + 1.0 - 2.0 * knee);
    let saturation = 1.0 / (1.0 + 0.15 * (peak - squeezed));
    return mix(vec3f(squeezed), color * (squeezed / peak), saturation);
}

// Stephen Hill's fit of the ACES rendering and output transforms.
fn aces(light: vec3f) -> vec3f {
    let into = mat3x3f(0.59719, 0.076, 0.0284, 0.35458, 0.90834, 0.13383, 0.04823, 0.01566, 0.83777);
    let back = mat3x3f(1.60475, -0.10208, -0.00327, -0.53108, 1.10813, -0.07276, -0.07367, -0.00605, 1.07602);
    let c = into * (light / 0.6);
    return back * ((c * (c + 0.0245786) - 0.000090537) / (c * (0.983729 * c + 0.432951) + 0.238081));
}

fn display(light: vec3f) -> vec3f {
#if ACES
    // For a display of gamma 2.2, as in the Khronos sample viewer.
    return pow(clamp(aces(light), vec3f(1e-9), vec3f(1.0)), vec3f(1.0 / 2.2));
#else
#if NEUTRAL
    return srgb_from_linear(neutral(light));
#else
    return srgb_from_linear(light);
#endif
#endif
}

// The picture behind glass is still light, squeezed into eight bits.
fn squeeze(light: vec3f) -> vec3f {
    return sqrt(light / (1.0 + light));
}

fn unsqueeze(stored: vec3f) -> vec3f {
    let fraction = min(stored * stored, vec3f(0.99));
    return fraction / (1.0 - fraction);
}

fn premultiplied(light: vec3f, shown: vec3f, alpha: f32) -> vec4f {
    return vec4f(select(shown, squeeze(light), view.backdrop.x > 0.0) * alpha, alpha);
}

fn light_output(light: vec3f, alpha: f32) -> vec4f {
    let exposed = clamp(light * frame.exposure, vec3f(0.0), vec3f(6e4));
    return premultiplied(exposed, display(exposed), alpha);
}

// For colours that must be shown exactly as given.
fn color_output(color: vec3f, alpha: f32) -> vec4f {
    return premultiplied(color, srgb_from_linear(color), alpha);
}
