// Stretches a texture over the viewport.

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var smooth_sampler: sampler;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn corner(@builtin(vertex_index) index: u32) -> Corner {
    let uv = 2.0 * vec2f(vec2u(index & 1u, index >> 1u));
    return Corner(vec4f(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0, 1.0), uv);
}

@fragment
fn color(corner: Corner) -> @location(0) vec4f {
    return vec4f(textureSampleLevel(picture, smooth_sampler, corner.uv, 0.0).rgb, 1.0);
}
