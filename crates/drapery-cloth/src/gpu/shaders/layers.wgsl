// Cloth against cloth: the counterpart of cpu/layers.rs.

// Set in the first index of a stored pair of edges.
const EDGE_EDGE = 0x80000000u;

struct Pair {
    particles: vec4u,
    // Which points belong to the first feature.
    first: vec4<bool>,
    gap: f32,
}

fn decoded(stored: vec4u) -> Pair {
    let particles = vec4(stored.x & ~EDGE_EDGE, stored.yzw);
    let gap = min(min(skin(particles.x).y, skin(particles.y).y), min(skin(particles.z).y, skin(particles.w).y));
    return Pair(particles, vec4(true, stored.x >= EDGE_EDGE, false, false), gap);
}

fn pair_closest(pair: Pair, points: mat4x3f) -> Closest {
    if pair.first.y {
        return edge_edge(points[0], points[1], points[2], points[3]);
    }
    return vertex_face(points[0], points[1], points[2], points[3]);
}

// Each vector's component along the normal, measured away from the other feature.
fn away(pair: Pair, normal: vec3f, vectors: mat4x3f) -> vec4f {
    return (normal * vectors) * select(vec4(-1.0), vec4(1.0), pair.first);
}

// The least height of each feature. Their sum is the room between them.
fn fronts(pair: Pair, heights: vec4f) -> vec2f {
    let first = select(vec4(HUGE), heights, pair.first);
    let second = select(heights, vec4(HUGE), pair.first);
    return vec2(min(first.x, first.y), least(second.yzw));
}

// Lists a pair unless one plane separates it along the whole of its paths.
fn sift(stored: vec4u) {
    let pair = decoded(stored);
    var starts: mat4x3f;
    var ends: mat4x3f;
    var leeway: vec4f;
    for (var k = 0u; k < 4u; k++) {
        starts[k] = path_start(pair.particles[k]).xyz;
        ends[k] = path_end(pair.particles[k]).xyz;
        leeway[k] = path_start(pair.particles[k]).w;
    }
    let normal = unit(pair_closest(pair, starts).offset);
    let at_start = fronts(pair, away(pair, normal, starts) - leeway);
    let at_end = fronts(pair, away(pair, normal, ends) - leeway);
    if min(at_start.x + at_start.y, at_end.x + at_end.y) < pair.gap {
        let slot = atomicAdd(&counters[PAIR_COUNT], 1u);
        if slot < arrayLength(&pairs) {
            pairs[slot] = stored;
        }
    }
}

// Sifts the pairs of features that two triangles answer for, which `w` of each lists.
fn propose(ours: vec4u, theirs: vec4u) {
    for (var k = 0u; k < 15u; k++) {
        let i = k % 3u;
        let j = (k / 3u) % 3u;
        var stored = vec4(ours[i], ours[(i + 1u) % 3u], theirs[j], theirs[(j + 1u) % 3u]);
        var wanted = (ours.w >> (3u + i)) & (theirs.w >> (3u + j));
        if k >= 9u {
            let vertices = select(ours, theirs, k >= 12u);
            stored = vec4(vertices[i], select(theirs, ours, k >= 12u).xyz);
            wanted = vertices.w >> i;
        }
        if (wanted & 1u) == 1u && all(stored.xxxy != stored.yzwz) && stored.y != stored.w {
            sift(stored | vec4(select(0u, EDGE_EDGE, k < 9u), 0u, 0u, 0u));
        }
    }
}

fn pair_count() -> u32 {
    return min(atomicLoad(&counters[PAIR_COUNT]), arrayLength(&pairs));
}

fn positions_of(particles: vec4u) -> mat4x3f {
    return mat4x3f(position_of(particles.x), position_of(particles.y), position_of(particles.z), position_of(particles.w));
}

fn moves_of(particles: vec4u) -> mat4x3f {
    return mat4x3f(move_of(particles.x), move_of(particles.y), move_of(particles.z), move_of(particles.w));
}

@compute @workgroup_size(GROUP)
fn touch_layers(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    for (var index = id.x; index < pair_count(); index += groups.x * GROUP) {
        let pair = decoded(pairs[index]);
        let closest = pair_closest(pair, positions_of(pair.particles));
        let distance = length(closest.offset);
        if distance > 1e-3 * pair.gap {
            let touch = Touch(pair.particles, closest.weights, closest.offset / distance, distance, pair.gap, vec3f());
            let changes = pushed(touch, moves_of(pair.particles));
            for (var k = 0u; k < 4u; k++) {
                nudge(pair.particles[k], changes[k]);
            }
        }
    }
}
