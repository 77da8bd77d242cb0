// Cloth against colliders: the counterpart of cpu/probes.rs.
//
// A probe is stored as its three anchors, whose fourth components are its reach, the low bits of
// the substep in which it was made and its number of walls; then its life, and then the walls.

struct Probe {
    first: u32,
    particles: vec4u,
    corners: u32,
    gap: f32,
}

fn particle_probe(particle: u32) -> Probe {
    return Probe(PROBE_SIZE * particle, vec4(particle), 1u, skin(particle).x);
}

fn triangle_probe(triangle: u32) -> Probe {
    let particles = model[at.triangles + triangle].xyzx;
    let gap = least(vec3(skin(particles.x).x, skin(particles.y).x, skin(particles.z).x));
    return Probe(PROBE_SIZE * (at.particles + triangle), particles, 3u, TRIANGLE_GAP * gap);
}

fn three(vectors: mat4x3f) -> mat3x3f {
    return mat3x3f(vectors[0], vectors[1], vectors[2]);
}

// In substeps.
fn age_of(probe: Probe) -> f32 {
    return f32((now() - u32(probes[probe.first + 1u].w)) & 0xffffffu);
}

fn is_stale(probe: Probe, ends: mat4x3f) -> bool {
    var strayed = 0.0;
    for (var k = 0u; k < probe.corners; k++) {
        strayed = max(strayed, distance(ends[k], probes[probe.first + k].xyz));
    }
    let colliders_changed = moment.substep == 0u && frame.colliders_changed == 1u;
    return colliders_changed || age_of(probe) >= probes[probe.first + 3u].x || strayed > USABLE_REACH * probes[probe.first].w;
}

fn renew(probe: Probe, points: mat3x3f, moves: mat4x3f) {
    let speed = most(vec3(length(moves[0]), length(moves[1]), length(moves[2])));
    let reach = max(clamp(REACH_SUBSTEPS * speed, LEAST_REACH * frame.spacing, MOST_REACH * frame.spacing), 1.5 * speed);
    find_walls(points, probe.corners, probe.gap, reach);

    let header = vec3(found.reach, f32(now() & 0xffffffu), f32(found.count));
    for (var k = 0u; k < 3u; k++) {
        probes[probe.first + k] = vec4(points[k], header[k]);
        if found.crossing {
            atomicStore(&counters[counter(probe.particles[k], ESCAPING)], now() + MOVING_WALL_LIFE + 1u);
        }
    }
    probes[probe.first + 3u].x = select(HUGE, f32(MOVING_WALL_LIFE), found.moving || found.crossing);
    for (var k = 0u; k < found.count; k++) {
        let wall = found.walls[k];
        let first = probe.first + 4u + 3u * k;
        probes[first] = vec4(wall.normal, wall.offset);
        probes[first + 1u] = vec4(wall.surface_move, wall.fence);
        probes[first + 2u] = vec4(wall.weights.yz, wall.spare, f32(wall.from_behind));
    }
}

fn wall_count(probe: Probe) -> u32 {
    return u32(probes[probe.first + 2u].w);
}

// With its offset at the start of this substep.
fn wall_of(probe: Probe, k: u32) -> Wall {
    let first = probe.first + 4u + 3u * k;
    let plane = probes[first];
    let motion = probes[first + 1u];
    let rest = probes[first + 2u];
    let offset = plane.w + dot(plane.xyz, motion.xyz) * age_of(probe);
    return Wall(plane.xyz, offset, motion.xyz, motion.w, vec3(1.0 - rest.x - rest.y, rest.xy), rest.z, rest.w > 0.0);
}

fn lets_out(probe: Probe, wall: Wall) -> bool {
    for (var k = 0u; k < probe.corners && wall.from_behind; k++) {
        if atomicLoad(&counters[counter(probe.particles[k], ESCAPING)]) > now() {
            return true;
        }
    }
    return false;
}

// The moves that the probe's walls leave of the proposed ones.
fn solve_probe(probe: Probe, proposed: mat4x3f) -> mat4x3f {
    let points = positions_of(probe.particles);
    var moves = proposed;
    if is_stale(probe, points + moves) {
        renew(probe, three(points), moves);
    }
    for (var k = 0u; k < wall_count(probe); k++) {
        let wall = wall_of(probe, k);
        if lets_out(probe, wall) {
            continue;
        }
        let heights = wall.normal * three(points) - wall.offset;
        let distance = dot(wall.weights, heights);
        moves += pushed(Touch(probe.particles, vec4(wall.weights, 0.0), wall.normal, distance, probe.gap, wall.surface_move), moves);

        let soft_fence = min(SOFT_FENCE * probe.gap, wall.fence + wall.spare + FENCE_RECOVERY * probe.gap);
        for (var corner = 0u; corner < 3u && probe.corners == 3u; corner++) {
            let short = soft_fence - heights[corner] - dot(wall.normal, moves[corner] - wall.surface_move);
            if short > 0.0 && inverse_mass(probe.particles[corner]) > 0.0 {
                moves[corner] += short * wall.normal;
                probes[probe.first + 3u].x = 0.0;
            }
        }
    }
    return moves;
}

fn store_move(particle: u32, step: vec3f) {
    state[motion_at(particle, now()) + 1u] = vec4(step, 0.0);
}

@compute @workgroup_size(GROUP)
fn touch_particles(@builtin(global_invocation_id) id: vec3u) {
    if id.x < at.particles {
        let step = move_of(id.x) + take_nudges(id.x);
        store_move(id.x, solve_probe(particle_probe(id.x), mat4x3f(step, step, step, step))[0]);
    }
}

// The share of its push that a triangle gives. With all of it, neighbours on a sharp edge overshoot
// together and never come to rest.
const TRIANGLE_SHARE = 0.6;

@compute @workgroup_size(GROUP)
fn touch_triangles(@builtin(global_invocation_id) id: vec3u) {
    if id.x < at.triangle_count {
        let probe = triangle_probe(id.x);
        let proposed = moves_of(probe.particles);
        let changes = solve_probe(probe, proposed) - proposed;
        for (var k = 0u; k < 3u; k++) {
            nudge(probe.particles[k], TRIANGLE_SHARE * changes[k]);
        }
    }
}

// The last push, after which the guards only shorten moves.
@compute @workgroup_size(GROUP)
fn touch_planes(@builtin(global_invocation_id) id: vec3u) {
    if id.x < at.particles {
        let proposed = resting_on_planes(id.x, position_of(id.x), move_of(id.x) + take_nudges(id.x));
        let step = shortened(proposed, FARTHEST_MOVE * frame.spacing);
        store_move(id.x, step);
        watch_path(id.x, step);
        for (var round = 0u; round <= GUARD_ROUNDS; round++) {
            atomicStore(&counters[counter(id.x, CUT + round)], 0u);
        }
    }
}

@compute @workgroup_size(GROUP)
fn guard_triangles(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= at.triangle_count {
        return;
    }
    let probe = triangle_probe(id.x);
    let points = three(positions_of(probe.particles));
    let moves = three(moves_of(probe.particles));
    let reach = probes[probe.first].w;
    for (var k = 0u; k < 3u; k++) {
        let strayed = points[k] - probes[probe.first + k].xyz;
        if length(strayed + moves[k]) > reach {
            allow(probe.particles[k], (reach - length(strayed)) / (length(moves[k]) + TINY), 0u);
        }
    }
    for (var index = 0u; index < wall_count(probe); index++) {
        let wall = wall_of(probe, index);
        let advance = dot(wall.normal, wall.surface_move);
        let room = wall.normal * points - (wall.offset + advance + wall.fence);
        let approach = -wall.normal * moves;
        for (var k = 0u; k < 3u; k++) {
            let rides_along = advance != 0.0 && inverse_mass(probe.particles[k]) == 0.0;
            if approach[k] > max(room[k], 0.0) && !rides_along && !lets_out(probe, wall) {
                allow(probe.particles[k], room[k] / approach[k], 0u);
            }
        }
    }
}
