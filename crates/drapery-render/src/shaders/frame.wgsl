// What every shader knows. Positions are relative to `frame.origin`, the middle of the scene, so
// that a model far from the world's origin keeps its precision. Depth is reversed: 1 is nearest.

const PI = 3.14159265;

struct Light {
    // The position (w = 1), or the direction towards the light (w = 0).
    place: vec4f,
    intensity: vec3f,
    inverse_range_squared: f32,
    // dot(cone, (direction to the light, 1)) runs from 0 at a spot's edge to 1 inside it.
    cone: vec4f,
}

struct Frame {
    clip_from_world: mat4x4f,
    world_from_clip: mat4x4f,
    // Into a unit cube: x and y across the shadow map, z towards the light.
    shadow_from_world: mat4x4f,
    origin: vec3f,
    radius: f32,
    // The camera's position (w = 1), or the direction towards it (w = 0).
    eye: vec4f,
    // dot(depth_plane, (position, 1)) runs from 0 to 1 across the scene, away from the camera.
    depth_plane: vec4f,
    // The environment's main light, and the diffuse light that it gives to a surface facing it.
    key_direction: vec3f,
    shadow_softness: f32,
    key_light: vec3f,
    exposure: f32,
    // Linear colour, or the environment where alpha is 0.
    background: vec4f,
    // The middle of the ground, and half its side.
    ground: vec4f,
    viewport: vec2f,
    // Cosine and sine.
    environment_rotation: vec2f,
    environment_intensity: f32,
    // The key light's share of what falls on open ground.
    ground_key_share: f32,
    light_count: u32,
    // The index of the light that the shadow map belongs to; out of range for the environment.
    shadowed_light: u32,
    lights: array<Light, MAX_LIGHTS>,
}

// What differs between the passes of a frame.
struct View {
    clip_from_world: mat4x4f,
    // x is 1 while drawing what lies behind glass.
    backdrop: vec4f,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var<uniform> view: View;

fn unit(v: vec3f) -> vec3f {
    return v * inverseSqrt(max(dot(v, v), 1e-36));
}

fn max3(v: vec3f) -> f32 {
    return max(v.x, max(v.y, v.z));
}

fn to_eye(position: vec3f) -> vec3f {
    return frame.eye.xyz - position * frame.eye.w;
}

fn linear_depth(position: vec3f) -> f32 {
    return dot(frame.depth_plane, vec4f(position, 1.0));
}

fn project(position: vec3f) -> vec2f {
    let clip = frame.clip_from_world * vec4f(position, 1.0);
    return clip.xy / max(clip.w, 1e-20) * vec2f(0.5, -0.5) + 0.5;
}

fn unproject(uv: vec2f, depth: f32) -> vec3f {
    let world = frame.world_from_clip * vec4f((uv - 0.5) * vec2f(2.0, -2.0), depth, 1.0);
    return world.xyz / world.w;
}

// Moves a point slightly towards the camera, so that lines win against the surface they lie on.
fn lifted(position: vec3f) -> vec3f {
    return position + to_eye(position) * 0.002 * mix(frame.radius, 1.0, frame.eye.w);
}

// The shade textures hold ambient visibility, the key light's, and 16 bits of linear depth.
fn pack_shade(visibility: vec2f, depth: f32) -> vec4f {
    let scaled = saturate(depth) * 255.0;
    return vec4f(visibility, floor(scaled) / 255.0, fract(scaled));
}

fn shade_depth(texel: vec4f) -> f32 {
    return texel.z + texel.w / 255.0;
}

struct Screen {
    @builtin(position) pixel: vec4f,
    @location(0) uv: vec2f,
}

// One triangle that covers the target, at the far plane.
@vertex
fn whole_screen(@builtin(vertex_index) index: u32) -> Screen {
    let uv = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Screen(vec4f((uv - 0.5) * vec2f(2.0, -2.0), 0.0, 1.0), uv);
}
