// The prefiltered environment. Its mip levels run from a mirror to roughness 1, which is also the
// diffuse light; one more holds the sheen lobe.

@group(0) @binding(3) var environment_map: texture_cube<f32>;
@group(0) @binding(4) var smooth_sampler: sampler;

const DIFFUSE_LEVEL = 4.0;

fn environment(direction: vec3f, level: f32) -> vec3f {
    let turn = frame.environment_rotation;
    let local = vec3f(
        turn.x * direction.x - turn.y * direction.z,
        direction.y,
        turn.y * direction.x + turn.x * direction.z,
    );
    return textureSampleLevel(environment_map, smooth_sampler, local, level).rgb * frame.environment_intensity;
}
