// Whole-picture copies: down a mip chain, and out to the caller's texture.

@group(1) @binding(0) var source: texture_2d<f32>;
@group(1) @binding(1) var selection: texture_2d<f32>;
@group(1) @binding(2) var smooth_sampler: sampler;

// Wider than a box, so that frosted glass does not show the squares of a small mip level.
@fragment
fn halve(in: Screen) -> @location(0) vec4f {
    let reach = 0.375 * vec2f(dpdx(in.uv.x), dpdy(in.uv.y));
    var sum = vec3f(0.0);
    for (var i = 0u; i < 4u; i++) {
        let corner = vec2f(f32(i & 1u), f32(i >> 1u)) * 2.0 - 1.0;
        sum += unsqueeze(textureSampleLevel(source, smooth_sampler, in.uv + corner * reach, 0.0).rgb);
    }
    return vec4f(squeeze(0.25 * sum), 1.0);
}

// How much of this pixel lies in a band round the selection's silhouette.
fn outline(uv: vec2f) -> f32 {
    let reach = max(2.0, frame.viewport.y / 400.0) / frame.viewport;
    var near = 0.0;
    for (var i = 0; i < 6; i++) {
        let angle = f32(i) * PI / 3.0;
        near += textureSampleLevel(selection, smooth_sampler, uv + vec2f(cos(angle), sin(angle)) * reach, 0.0).x;
    }
    return saturate(near) * (1.0 - textureSampleLevel(selection, smooth_sampler, uv, 0.0).x);
}

@fragment
fn present(in: Screen) -> @location(0) vec4f {
    var color = textureLoad(source, vec2i(in.pixel.xy), 0);
#if OUTLINE
    color = mix(color, vec4f(1.0, 0.6, 0.1, 1.0), outline(in.uv));
#endif
#if LINEAR_TARGET
    color = vec4f(linear_from_srgb(color.rgb), color.a);
#endif
    return color;
}
