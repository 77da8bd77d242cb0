// The broad phase between layers: the counterpart of cpu/survey.rs. Its three passes are dispatched
// in every substep, and return at once unless a particle has left its path.

// A path is its start with the leeway, and its end with the flatness there.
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
    let speed = bitcast<u32>(length(step));
    if speed > atomicLoad(&counters[FASTEST + (now() & 1u)]) {
        atomicMax(&counters[FASTEST + (now() & 1u)], speed);
    }
    // The low bits of the substep in which the paths were planned, and their duration.
    let timing = state[at.path_timing];
    let progress = min(f32(((now() - u32(timing.x)) & 0xffffffu) + 1u) / max(timing.y, 1.0), 1.0);
    let start = path_start(particle);
    let strayed = position_of(particle) - mix(start.xyz, path_end(particle).xyz, progress);
    if max(length(strayed), length(strayed + step)) >= start.w {
        atomicStore(&counters[SURVEY_DUE], now());
    }
}

fn survey_is_due() -> bool {
    return atomicLoad(&counters[SURVEY_DUE]) == now();
}

fn facing(edges: mat2x3f) -> vec3f {
    let normal = cross(edges[0], edges[1]);
    return normal / max(length(normal), SOUND_AREA * frame.spacing * frame.spacing);
}

@compute @workgroup_size(GROUP)
fn plan(@builtin(global_invocation_id) id: vec3u) {
    let particle = id.x;
    if particle == 0u {
        atomicStore(&counters[FASTEST + (~now() & 1u)], 0u);
    }
    if particle >= at.particles || !survey_is_due() {
        return;
    }
    let fastest = bitcast<f32>(atomicLoad(&counters[FASTEST + (now() & 1u)]));
    let duration = clamp(LONGEST_PATH * frame.spacing / (fastest + TINY), 1.0, f32(frame.substeps));
    if particle == 0u {
        state[at.path_timing] = vec4(f32(now() & 0xffffffu), duration, 0.0, 0.0);
        atomicStore(&counters[PAIR_COUNT], 0u);
    }

    var normals = vec3f();
    let triangles = uses(at.triangle_starts, particle);
    for (var k = triangles.x; k < triangles.y; k++) {
        let corners = model[at.triangles + word(at.triangle_uses, k) / 4u];
        let edges = mat2x3f(position_of(corners.y) - position_of(corners.x), position_of(corners.z) - position_of(corners.x));
        let drift = mat2x3f(move_of(corners.y) - move_of(corners.x), move_of(corners.z) - move_of(corners.x));
        let later = edges + drift * duration;
        normals += facing(edges) + facing(later);
    }

    let path = move_of(particle) * duration;
    let leeway = LEAST_LEEWAY * frame.spacing + PATH_LEEWAY * length(path) + length(move_of(particle));
    let penalty = LEEWAY_PENALTY * max(leeway / frame.spacing - SAFE_LEEWAY, 0.0);
    let flatness = 0.5 * length(normals) / f32(triangles.y - triangles.x) - penalty;
    state[at.paths + 2u * particle] = vec4(position_of(particle), leeway);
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
            let margin = start.w + 0.5 * skin(particle).y;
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

@compute @workgroup_size(LANES)
fn refit(@builtin(workgroup_id) parent: vec3u, @builtin(local_invocation_index) lane: u32) {
    let due = survey_is_due();
    if due {
        leaf_boxes[lane] = fit_leaf(parent.x * LANES + lane);
    }
    workgroupBarrier();
    if due && lane == 0u {
        var whole = leaf_boxes[0];
        for (var k = 1u; k < LANES; k++) {
            whole = merged(whole, leaf_boxes[k]);
        }
        store_box(2u, parent.x, whole, 0.0);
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

@compute @workgroup_size(GROUP)
fn find_pairs(@builtin(global_invocation_id) id: vec3u) {
    let triangle = id.x;
    if triangle >= at.triangle_count || !survey_is_due() {
        return;
    }
    let bounds = box_at(0u, triangle);
    // Looks at later triangles only, and steps over each node that is out of reach.
    var other = triangle + 1u;
    while other < at.triangle_count {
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
