// The contact constraint of cpu/push.rs, and how contacts that are solved at once combine.

struct Touch {
    // Unused places repeat a particle, with no weight.
    particles: vec4u,
    weights: vec4f,
    normal: vec3f,
    distance: f32,
    gap: f32,
    surface_move: vec3f,
}

// The change to each particle's move.
fn pushed(touch: Touch, moves: mat4x3f) -> mat4x3f {
    var needed = touch.gap - touch.distance;
    if needed > 0.0 {
        let used = min(needed / touch.gap, 1.0);
        needed = used * touch.gap * min(frame.dt / RECOVERY_TIME + URGENT_RECOVERY * used * used, 1.0);
    }
    let relative = moves * touch.weights - touch.surface_move;
    let rise = dot(relative, touch.normal);
    let depth = needed - rise;
    if depth <= 0.0 {
        return mat4x3f();
    }

    var shares: vec4f;
    var last = -touch.surface_move;
    for (var k = 0u; k < 4u; k++) {
        shares[k] = touch.weights[k] * inverse_mass(touch.particles[k]);
        last += touch.weights[k] * last_move_of(touch.particles[k]);
    }
    let was_stuck = length(last - dot(last, touch.normal) * touch.normal) <= STUCK * depth;
    let friction = skin(touch.particles.x).zw * depth;
    var slip = relative - rise * touch.normal;
    if length(slip) > friction.x || !was_stuck {
        slip = shortened(slip, friction.y);
    }
    let mobility = max(dot(shares, touch.weights), LEAST_LEVERAGE * dot(abs(shares), vec4(1.0)));
    return outer(depth * touch.normal - slip, shares / (mobility + TINY));
}

fn resting_on_planes(particle: u32, position: vec3f, proposed: vec3f) -> vec3f {
    var moves = mat4x3f(proposed, vec3f(), vec3f(), vec3f());
    for (var plane = 0u; plane < frame.planes; plane++) {
        let first = frame.plane_start + 7u * plane;
        let normal = obstacle_vector(first, 1u);
        let motion = obstacle_vector(first + 4u, 1u);
        let distance = dot(normal, position - phase() * motion) - obstacles[first + 3u];
        let surface_move = motion / f32(frame.substeps);
        moves += pushed(Touch(vec4(particle), vec4(1.0, 0.0, 0.0, 0.0), normal, distance, skin(particle).x, surface_move), moves);
    }
    return moves[0];
}

// Steps per cell width in a sum of nudges. Integers add up the same in any order.
const NUDGE_STEPS = 67108864.0;

fn nudge(particle: u32, change: vec3f) {
    if any(change != vec3(0.0)) {
        let cells = shortened(change / frame.spacing, 1.0);
        let steps = bitcast<vec3u>(vec3i(round(cells * NUDGE_STEPS)));
        for (var axis = 0u; axis < 3u; axis++) {
            atomicAdd(&counters[counter(particle, NUDGE + axis)], steps[axis]);
        }
        atomicMax(&counters[counter(particle, LONGEST_NUDGE)], bitcast<u32>(length(cells)));
    }
}

// Contacts that push the same way would each undo the same overlap, so their sum is cut down to
// the longest of them.
fn take_nudges(particle: u32) -> vec3f {
    let longest = atomicLoad(&counters[counter(particle, LONGEST_NUDGE)]);
    if longest == 0u {
        return vec3f();
    }
    atomicStore(&counters[counter(particle, LONGEST_NUDGE)], 0u);
    var steps: vec3u;
    for (var axis = 0u; axis < 3u; axis++) {
        steps[axis] = atomicExchange(&counters[counter(particle, NUDGE + axis)], 0u);
    }
    return shortened(vec3f(bitcast<vec3i>(steps)) / NUDGE_STEPS, bitcast<f32>(longest)) * frame.spacing;
}
