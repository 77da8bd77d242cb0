// The broad phase within the cloth: the counterpart of broad_phase/cpu.rs. When a particle is
// about to leave its path, new paths are planned in that substep, and the next refits the tree and
// finds the pairs.

// A path is its start with the margin, and its end with the flatness there.
fn path_start(particle: u32) -> vec4f {
    return state[at.paths + 2u * particle];
}

fn path_end(particle: u32) -> vec4f {
    return state[at.paths + 2u * particle + 1u];
}

fn watch_path(particle: u32, step: vec3f) {
    if frame.self_collision == 0u {
        return;
    }
    let speed = bitcast<u32>(distance(step, frame.drift.xyz));
    if speed > atomicLoad(&counters[FASTEST]) {
        atomicMax(&counters[FASTEST], speed);
    }
    // The low bits of the substep in which the paths were planned and their duration; then their drift.
    let timing = state[at.path_timing];
    let drift = state[at.path_timing + 1u].xyz;
    let elapsed = f32((now() - u32(timing.x)) & 0xffffffu);
    let start = path_start(particle);
    let path = path_end(particle).xyz - start.xyz;
    let gone = position_of(particle) - start.xyz - drift * elapsed;
    let progress = min(vec2(elapsed + 1.0, elapsed + LOOKAHEAD) / max(timing.y, 1.0), vec2(1.0));
    let strayed = max(distance(gone + step - drift, path * progress.x), distance(gone + (step - drift) * LOOKAHEAD, path * progress.y));
    if strayed >= start.w {
        atomicStore(&counters[BROAD_PHASE_DUE], now());
    }
}

fn were_paths_just_planned() -> bool {
    return frame.self_collision == 1u && u32(state[at.path_timing].x) == ((now() - 1u) & 0xffffffu);
}

fn facing(edges: mat2x3f) -> vec3f {
    let normal = cross(edges[0], edges[1]);
    return normal / max(length(normal), SOUND_AREA * frame.spacing * frame.spacing);
}

fn plan(particle: u32) {
    if particle >= at.particles || atomicLoad(&counters[BROAD_PHASE_DUE]) != now() {
        return;
    }
    let speed = bitcast<f32>(atomicLoad(&counters[FASTEST]));
    let duration = max(min(LONGEST_PATH * frame.spacing / (speed + TINY), f32(frame.substeps)), LOOKAHEAD);
    if particle == 0u {
        state[at.path_timing] = vec4(f32(now() & 0xffffffu), duration, 0.0, 0.0);
        state[at.path_timing + 1u] = frame.drift;
        atomicAdd(&counters[BROAD_PHASES], 1u);
    }

    for (var k = particle; k < upper_box(0u, at.triangle_count - 1u) + 12u - UPPER_BOXES; k += at.particles) {
        atomicStore(&counters[UPPER_BOXES + k], 0u);
    }

    var normals = vec3f();
    let triangles = uses(at.triangle_starts, particle);
    for (var k = triangles.x; k < triangles.y; k++) {
        let corners = model[at.triangles + word(at.triangle_uses, k) / 4u];
        let edges = mat2x3f(position_of(corners.y) - position_of(corners.x), position_of(corners.z) - position_of(corners.x));
        let change = mat2x3f(move_of(corners.y) - move_of(corners.x), move_of(corners.z) - move_of(corners.x));
        let later = edges + change * duration;
        normals += facing(edges) + facing(later);
    }

    let step = move_of(particle) - frame.drift.xyz;
    let path = step * duration;
    let margin = LEAST_MARGIN * frame.spacing + PATH_MARGIN * length(path) + length(step);
    let penalty = MARGIN_PENALTY * max(margin / frame.spacing - SAFE_MARGIN, 0.0);
    let flatness = 0.5 * length(normals) / f32(triangles.y - triangles.x) - penalty;
    state[at.paths + 2u * particle] = vec4(position_of(particle), margin);
    state[at.paths + 2u * particle + 1u] = vec4(position_of(particle) + path, flatness);
}

// Level 0 is the triangles, 1 their leaves and 2 the leaves' parents.
fn box_index(level: u32, node: u32) -> u32 {
    return at.boxes[level] + 2u * node;
}

fn box_at(level: u32, node: u32) -> Bounds {
    return Bounds(state[box_index(level, node)].xyz, state[box_index(level, node) + 1u].xyz);
}

fn store_box(level: u32, node: u32, bounds: Bounds, flatness: f32) {
    state[box_index(level, node)] = vec4(bounds.low, flatness);
    state[box_index(level, node) + 1u] = vec4(bounds.high, 0.0);
}

// Two more levels lie above the parents. Many workgroups merge into each of their boxes, so these are
// counters, which hold `-low` and `high` as integers that sort as the floats do.
fn upper_span(level: u32) -> u32 {
    return (LANES * LANES * LANES) << (4u * level);
}

fn upper_box(level: u32, triangle: u32) -> u32 {
    return UPPER_BOXES + 6u * (2u * (triangle / upper_span(level)) + level);
}

fn sortable(values: vec3f) -> vec3u {
    let bits = bitcast<vec3u>(values);
    return select(bits | vec3(0x80000000u), ~bits, bits >= vec3(0x80000000u));
}

fn merge_upward(triangle: u32, bounds: Bounds) {
    for (var k = 0u; k < 6u; k++) {
        let index = upper_box(k / 3u, triangle) + k % 3u;
        atomicMax(&counters[index], sortable(-bounds.low)[k % 3u]);
        atomicMax(&counters[index + 3u], sortable(bounds.high)[k % 3u]);
    }
}

fn three_counters(first: u32) -> vec3u {
    return vec3(atomicLoad(&counters[first]), atomicLoad(&counters[first + 1u]), atomicLoad(&counters[first + 2u]));
}

// Whether a box of an upper level starts at `triangle` and misses `bounds`.
fn misses_from(level: u32, triangle: u32, bounds: Bounds) -> bool {
    let index = upper_box(level, triangle);
    return triangle % upper_span(level) == 0u
        && (any(three_counters(index) < sortable(-bounds.high)) || any(three_counters(index + 3u) < sortable(bounds.low)));
}

fn is_smooth(triangle: u32) -> bool {
    return state[box_index(0u, triangle)].w > SMOOTH;
}

fn fit_leaf(leaf: u32) -> Bounds {
    var whole = Bounds(vec3(HUGE), vec3(-HUGE));
    for (var triangle = leaf * LANES; triangle < min((leaf + 1u) * LANES, at.triangle_count); triangle++) {
        var bounds = Bounds(vec3(HUGE), vec3(-HUGE));
        var flatness = 1.0;
        for (var k = 0u; k < 3u; k++) {
            let particle = model[at.triangles + triangle][k];
            let start = path_start(particle);
            let end = path_end(particle);
            let margin = start.w + 0.5 * material(particle).y;
            bounds = merged(bounds, Bounds(min(start.xyz, end.xyz) - margin, max(start.xyz, end.xyz) + margin));
            flatness = min(flatness, end.w);
        }
        store_box(0u, triangle, bounds, flatness);
        whole = merged(whole, bounds);
    }
    store_box(1u, leaf, whole, 0.0);
    return whole;
}

var<workgroup> leaf_boxes: array<Bounds, LANES>;

// A workgroup's share of the tree is one parent.
fn refit(parent: u32, lane: u32) {
    let due = were_paths_just_planned() && parent * LANES * LANES < at.triangle_count;
    if due && lane < LANES {
        leaf_boxes[lane] = fit_leaf(parent * LANES + lane);
    }
    workgroupBarrier();
    if due && lane == 0u {
        var whole = leaf_boxes[0];
        for (var k = 1u; k < LANES; k++) {
            whole = merged(whole, leaf_boxes[k]);
        }
        store_box(2u, parent, whole, 0.0);
        merge_upward(parent * LANES * LANES, whole);
    }
    if parent == 0u && lane == 0u {
        atomicStore(&counters[FASTEST], 0u);
        if due {
            atomicStore(&counters[PAIR_COUNT], 0u);
        }
    }
}

// The triangles of `leaf` that lie within two rings of `triangle`.
fn neighbours_in(leaf: u32, triangle: u32) -> u32 {
    let known = uses(at.neighbour_starts, triangle / LANES);
    for (var k = known.x; k < known.y; k++) {
        if word(at.neighbours, NEIGHBOUR_WORDS * k) == leaf {
            let lane = triangle % LANES;
            return extractBits(word(at.neighbours, NEIGHBOUR_WORDS * k + 1u + lane / 2u), 16u * (lane % 2u), 16u);
        }
    }
    return 0u;
}

fn find_pairs(triangle: u32) {
    if triangle >= at.triangle_count || !were_paths_just_planned() {
        return;
    }
    let bounds = box_at(0u, triangle);
    // Looks at later triangles only, and steps over each node that is out of reach.
    var other = triangle + 1u;
    while other < at.triangle_count {
        if misses_from(1u, other, bounds) {
            other += upper_span(1u);
            continue;
        }
        if misses_from(0u, other, bounds) {
            other += upper_span(0u);
            continue;
        }
        let leaf = other / LANES;
        if !overlap(bounds, box_at(2u, leaf / LANES)) {
            other = (leaf / LANES + 1u) * LANES * LANES;
            continue;
        }
        let end = min((leaf + 1u) * LANES, at.triangle_count);
        if overlap(bounds, box_at(1u, leaf)) {
            let near = select(0u, neighbours_in(leaf, triangle), is_smooth(triangle));
            for (; other < end; other++) {
                let spared = extractBits(near, other % LANES, 1u) == 1u && is_smooth(other);
                if !spared && overlap(bounds, box_at(0u, other)) {
                    propose(model[at.triangles + triangle], model[at.triangles + other]);
                }
            }
        }
        other = end;
    }
}
