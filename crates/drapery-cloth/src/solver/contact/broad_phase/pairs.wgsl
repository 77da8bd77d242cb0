// From pairs of triangles to pairs of features: the counterpart of broad_phase/sieve.rs.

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
    let gap = min(min(material(particles.x).y, material(particles.y).y), min(material(particles.z).y, material(particles.w).y));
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
    let p = pair.particles;
    let starts = mat4x3f(path_start(p.x).xyz, path_start(p.y).xyz, path_start(p.z).xyz, path_start(p.w).xyz);
    let ends = mat4x3f(path_end(p.x).xyz, path_end(p.y).xyz, path_end(p.z).xyz, path_end(p.w).xyz);
    let margins = vec4(path_start(p.x).w, path_start(p.y).w, path_start(p.z).w, path_start(p.w).w);
    let normal = unit(pair_closest(pair, starts).offset);
    let at_start = fronts(pair, away(pair, normal, starts) - margins);
    let at_end = fronts(pair, away(pair, normal, ends) - margins);
    if min(at_start.x + at_start.y, at_end.x + at_end.y) < pair.gap {
        let slot = atomicAdd(&counters[PAIR_COUNT], 1u);
        if slot < pair_room() {
            pairs[PAIR_SIZE * slot] = stored;
            pairs[PAIR_SIZE * slot + 1u] = vec4u();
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

fn pair_room() -> u32 {
    return arrayLength(&pairs) / PAIR_SIZE;
}

fn pair_count() -> u32 {
    return min(atomicLoad(&counters[PAIR_COUNT]), pair_room());
}
