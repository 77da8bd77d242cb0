// The ground: nothing but its shadow, so that it suits any background.

@group(1) @binding(0) var ground_shade: texture_2d<f32>;
@group(1) @binding(2) var smooth_sampler: sampler;

@vertex
fn ground_corner(@builtin(vertex_index) index: u32) -> Screen {
    let uv = vec2f(f32(index >> 1u), f32(index & 1u));
    let position = frame.ground.xyz + vec3f(uv.x - 0.5, 0.0, uv.y - 0.5) * 2.0 * frame.ground.w;
    return Screen(frame.clip_from_world * vec4f(position, 1.0), uv);
}

@fragment
fn ground_shadow(in: Screen) -> @location(0) vec4f {
    let visibility = textureSampleLevel(ground_shade, smooth_sampler, in.uv, 0.0).xy;
    let light = mix(visibility.x, visibility.y, frame.ground_key_share);
    var fade = 1.0 - smoothstep(0.15, 0.5, length(in.uv - 0.5));
#if VIGNETTE
    // Laid over a page, a shadow that reached the picture's edge would show where it ends.
    // It fades in an oval, as a straight fade would show as the edge of a box.
    let out = pow(abs(2.0 * in.pixel.xy / frame.viewport - 1.0), vec2f(3.0));
    fade *= 1.0 - smoothstep(0.2, 1.0, out.x + out.y);
#endif
    // Blending darkens display values, which are about the square root of light.
    return vec4f(0.0, 0.0, 0.0, (1.0 - sqrt(mix(light, 1.0, 0.15))) * fade);
}
