// Shadows and ambient occlusion, for the screen and for the ground. Each texel of a 4x4 tile takes
// a few samples of its own; `blur` then averages a whole tile's worth, which leaves no noise.

// The camera's depth, or the heights over the ground, or what is to be blurred.
@group(1) @binding(0) var source: texture_2d<f32>;
@group(1) @binding(1) var shadow_map: texture_2d<f32>;
@group(1) @binding(2) var nearest: sampler;

const GOLDEN_TURN = mat2x2f(-0.73736888, 0.67549029, -0.67549029, -0.73736888);

fn source_at(uv: vec2f) -> vec4f {
    return textureSampleLevel(source, nearest, uv, 0.0);
}

// Two fractions that cover the unit square evenly over a tile.
fn jitter(pixel: vec2f) -> vec2f {
    let p = vec2u(pixel) & vec2u(3u);
    let both = p.x ^ p.y;
    let rank = f32((both & 1u) * 8u + (p.y & 1u) * 4u + (both & 2u) + (p.y >> 1u));
    return fract((vec2f(rank, rank * 7.0) + 0.5) / 16.0);
}

fn heading(turns: f32) -> vec2f {
    return vec2f(cos(2.0 * PI * turns), sin(2.0 * PI * turns));
}

// How far the shadow map rises above the receiver's plane, `offset` away from `at`.
fn blocker_gap(at: vec3f, slope: vec2f, offset: vec2f) -> f32 {
    let uv = at.xy + offset;
    let depth = textureSampleLevel(shadow_map, nearest, uv, 0.0).x;
    let present = depth > 0.0 && all(uv == saturate(uv));
    return select(0.0, depth - at.z - dot(slope, offset) - 0.15 * length(offset), present);
}

// Percentage-closer soft shadows (Fernando, 2005), measured from the receiver's own plane so that
// a wide filter does not make a slanted surface shadow itself.
fn key_visibility(position: vec3f, normal: vec3f, noise: vec2f) -> f32 {
    let texel = 1.0 / f32(textureDimensions(shadow_map).x);
    let n = unit((frame.shadow_from_world * vec4f(normal, 0.0)).xyz);
    let at = (frame.shadow_from_world * vec4f(position, 1.0)).xyz + n * 2.0 * texel;
    let slope = -n.xy / max(n.z, 0.2);

    let reach = frame.shadow_softness * clamp(1.0 - at.z, 0.0, 0.5);
    var direction = heading(noise.x);
    var blockers = vec2f(0.0);
    for (var i = 0; i < 6; i++) {
        let fraction = (f32(i) + noise.y) / 6.0;
        let radius = reach * fraction * fraction;
        let gap = blocker_gap(at, slope, direction * radius);
        blockers += select(vec2f(0.0), vec2f(gap, 1.0), gap * frame.shadow_softness > 0.5 * radius);
        direction = GOLDEN_TURN * direction;
    }
    let typical_gap = select(0.5, blockers.x / max(blockers.y, 1.0), blockers.y > 0.0);
    let penumbra = clamp(typical_gap * frame.shadow_softness, 1.5 * texel, max(reach, 1.5 * texel));

    var lit = 0.0;
    for (var i = 0; i < 10; i++) {
        let radius = penumbra * sqrt((f32(i) + noise.y) / 10.0);
        let gap = blocker_gap(at, slope, direction * radius);
        lit += select(0.1, 0.0, gap * frame.shadow_softness > 0.25 * (radius - 1.5 * texel) && gap > 0.0);
        direction = GOLDEN_TURN * direction;
    }
    return lit * smoothstep(-0.15, 0.05, n.z);
}

fn seen_at(uv: vec2f) -> vec3f {
    let size = vec2f(textureDimensions(source));
    let centre = (clamp(floor(uv * size), vec2f(0.0), size - 1.0) + 0.5) / size;
    return unproject(centre, source_at(centre).x);
}

// A step along the surface, on whichever side does not fall off an edge.
fn surface_step(position: vec3f, uv: vec2f, offset: vec2f) -> vec3f {
    let ahead = seen_at(uv + offset) - position;
    let behind = position - seen_at(uv - offset);
    let inside = all(uv + offset < vec2f(1.0));
    let use_ahead = any(uv - offset < vec2f(0.0)) || (inside && dot(ahead, ahead) < dot(behind, behind));
    return select(behind, ahead, use_ahead);
}

// Horizon-based: a horizon at angle a hides sin²(a) of the cosine-weighted sky in its direction.
fn ambient_visibility(position: vec3f, n: vec3f, noise: vec2f) -> f32 {
    let eye_distance = select(1e30, length(to_eye(position)), frame.eye.w > 0.0);
    let reach = min(0.3 * frame.radius, 0.25 * eye_distance);
    let t = unit(cross(n, select(vec3f(0.0, 1.0, 0.0), vec3f(1.0, 0.0, 0.0), abs(n.y) > 0.95)));
    let b = cross(n, t);
    var direction = heading(noise.x / 4.0);
    var hidden = 0.0;
    for (var i = 0; i < 4; i++) {
        var horizon = 0.0;
        for (var j = 0; j < 4; j++) {
            let fraction = (f32(j) + fract(noise.y + 0.25 * f32(i)) + 0.3) / 4.3;
            let probe = position + (t * direction.x + b * direction.y + 0.3 * n) * reach * fraction * fraction;
            let toward = (seen_at(project(probe)) - position) / reach;
            let sine = (dot(unit(toward), n) - 0.1) / 0.9;
            horizon = max(horizon, sine * saturate(1.25 - 0.5 * dot(toward, toward)));
        }
        // Not squared, which makes up for the occluders that the camera cannot see.
        hidden += 0.25 * horizon;
        direction = vec2f(-direction.y, direction.x);
    }
    return 1.0 - hidden;
}

@fragment
fn screen(in: Screen) -> @location(0) vec4f {
    let texel = 1.0 / vec2f(textureDimensions(source));
    // A lone texel, at a sharp tip, has no slope to shade by.
    let beside = source_at(in.uv + vec2f(texel.x, 0.0)).x + source_at(in.uv - vec2f(texel.x, 0.0)).x;
    let over = source_at(in.uv + vec2f(0.0, texel.y)).x + source_at(in.uv - vec2f(0.0, texel.y)).x;
    if min(source_at(in.uv).x, min(beside, over)) == 0.0 {
        discard;
    }
    let position = seen_at(in.uv);
    let across = unit(cross(
        surface_step(position, in.uv, vec2f(0.0, texel.y)),
        surface_step(position, in.uv, vec2f(texel.x, 0.0)),
    ));
    let n = select(across, -across, dot(across, to_eye(position)) < 0.0);
    let noise = jitter(in.pixel.xy);
    let visibility = vec2f(ambient_visibility(position, n, noise), key_visibility(position, n, noise));
    return pack_shade(visibility, linear_depth(position));
}

fn count_bits(bits: u32) -> u32 {
    let pairs = bits - ((bits >> 1u) & 0x55555555u);
    let nibbles = (pairs & 0x33333333u) + ((pairs >> 2u) & 0x33333333u);
    return (((nibbles + (nibbles >> 4u)) & 0x0f0f0f0fu) * 0x01010101u) >> 24u;
}

// The bands of sky, of 30 that give equal light, below the top of something `height` tall.
fn bands_below(height: f32, distance: f32, dither: f32) -> u32 {
    return (1u << u32(30.0 * height * height / (height * height + distance * distance) + dither)) - 1u;
}

// The share of the sky in one direction that the spans between lowest and highest surface hide.
fn ground_occlusion(uv: vec2f, direction: vec2f, noise: vec2f) -> f32 {
    var hidden = 0u;
    var near = 1e-4;
    var far = 0.004 * pow(1.7, noise.y);
    for (var i = 0; i < 9; i++) {
        let span = source_at(uv + direction * mix(near, far, 0.5));
        let lowest = (1.0 - span.y) * (1.0 - span.y);
        let top = bands_below(span.x * span.x + 0.001, near, noise.x);
        hidden |= select(0u, top & ~bands_below(lowest, far, noise.x), span.a > 0.0);
        near = far;
        far *= 1.7;
    }
    return f32(count_bits(hidden)) / 30.0;
}

@fragment
fn ground(in: Screen) -> @location(0) vec4f {
    let noise = jitter(in.pixel.xy);
    let direction = heading(noise.x / 2.0);
    let hidden = ground_occlusion(in.uv, direction, noise) + ground_occlusion(in.uv, -direction, noise);
    let position = frame.ground.xyz + vec3f(in.uv.x - 0.5, 0.0, in.uv.y - 0.5) * 2.0 * frame.ground.w;
    return pack_shade(vec2f(1.0 - 0.5 * hidden, key_visibility(position, vec3f(0.0, 1.0, 0.0), noise)), 0.0);
}

// Over 5x5 texels with half weight on the rim, which counts every place in the tile once.
@fragment
fn blur(in: Screen) -> @location(0) vec4f {
    let texel = 1.0 / vec2f(textureDimensions(source));
    let centre = source_at(in.uv);
    let depth = shade_depth(centre);
    if depth > 1.002 {
        discard;
    }
    var sum = vec3f(0.0);
    for (var y = -2; y <= 2; y++) {
        for (var x = -2; x <= 2; x++) {
            let offset = vec2f(f32(x), f32(y));
            let neighbour = source_at(in.uv + offset * texel);
            let rim = min(vec2f(1.0), 2.5 - abs(offset));
            let same_surface = saturate(2.0 - abs(shade_depth(neighbour) - depth) / (8.0 * texel.y));
            sum += vec3f(neighbour.xy, 1.0) * rim.x * rim.y * same_surface;
        }
    }
    return vec4f(sum.xy / sum.z, centre.zw);
}
