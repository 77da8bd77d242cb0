// Cloth against colliders: the counterpart of colliders/cache.rs and colliders/half_spaces.rs.
//
// A cache is stored as its three anchors, whose fourth components are its reach, the low bits of
// the substep in which it was made and its number of planes; then the move that carries it and its
// life; its slip; and the planes.

const CARRIED = 3u;
const SLIP = 4u;
// The life of a cache whose triangle has turned about its contact.
const TURNED = -1.0;

struct Cache {
    first: u32,
    particles: vec4u,
    corners: u32,
    gap: f32,
}

fn particle_cache(particle: u32) -> Cache {
    return Cache(CACHE_SIZE * particle, vec4(particle), 1u, material(particle).x);
}

fn triangle_cache(triangle: u32) -> Cache {
    let particles = model[at.triangles + triangle].xyzx;
    let gap = least(vec3(material(particles.x).x, material(particles.y).x, material(particles.z).x));
    return Cache(CACHE_SIZE * (at.particles + triangle), particles, 3u, TRIANGLE_GAP * gap);
}

fn three(vectors: mat4x3f) -> mat3x3f {
    return mat3x3f(vectors[0], vectors[1], vectors[2]);
}

// In substeps.
fn age_of(cache: Cache) -> f32 {
    return f32((now() - u32(caches[cache.first + 1u].w)) & 0xffffffu);
}

fn reach_of(cache: Cache) -> f32 {
    return caches[cache.first].w;
}

fn plane_count(cache: Cache) -> u32 {
    return u32(caches[cache.first + 2u].w);
}

fn carried_by(cache: Cache) -> vec3f {
    return caches[cache.first + CARRIED].xyz;
}

// A corner's way from its anchor, at the start of the substep.
fn stray_of(cache: Cache, corner: u32, position: vec3f) -> vec3f {
    return position - caches[cache.first + corner].xyz - carried_by(cache) * age_of(cache);
}

// With its offset at the start of this substep.
fn plane_of(cache: Cache, index: u32) -> Plane {
    let first = cache.first + CACHE_HEADER + PLANE_SIZE * index;
    let facing = caches[first];
    let motion = caches[first + 1u];
    let rest = caches[first + 2u];
    let offset = facing.w + dot(facing.xyz, motion.xyz) * age_of(cache);
    return Plane(facing.xyz, offset, motion.xyz, motion.w, vec3(1.0 - rest.x - rest.y, rest.xy), rest.z, rest.w);
}

fn all_expire() -> bool {
    return moment.substep == 0u && frame.caches_expire == 1u;
}

fn is_stale(cache: Cache, points: mat4x3f, moves: mat4x3f) -> bool {
    var strayed = 0.0;
    for (var k = 0u; k < cache.corners; k++) {
        strayed = max(strayed, length(stray_of(cache, k, points[k]) + moves[k] - carried_by(cache)));
    }
    return all_expire() || age_of(cache) >= caches[cache.first + CARRIED].w || strayed > USABLE_REACH * reach_of(cache);
}

fn speed_along(moves: mat4x3f, carried: vec3f) -> f32 {
    return most(vec3(distance(moves[0], carried), distance(moves[1], carried), distance(moves[2], carried)));
}

fn renew(cache: Cache, points: mat3x3f, moves: mat4x3f) {
    found = Found(array<Plane, MOST_PLANES>(), array<u32, MOST_PLANES>(), 0u, UNBOUNDED, carried_by(cache), HUGE, 0.0, HUGE, false);
    // The search is repeated if the nearest collider does not move as the last one did.
    for (var tries = select(2u, 0u, passes_through_colliders(cache.particles.xyz)); tries > 0u; tries--) {
        let speed = speed_along(moves, found.carried);
        let reach = max(clamp(REACH_SUBSTEPS * speed, LEAST_REACH * frame.spacing, MOST_REACH * frame.spacing), 1.5 * speed);
        find_planes(Query(points, cache.corners, cache.gap, reach, found.carried));
        atomicAdd(&counters[SEARCHES], 1u);
        if speed_along(moves, found.carried) < USABLE_REACH * reach {
            break;
        }
    }
    if found.crossed || (found.count > 0u && found.planes[0].core < 0.0) {
        mark(cache.particles, MAY_CROSS_COLLIDER);
    }
    // A triangle that lies along an edge needs both its ends, or it rocks from one to the other.
    let has_turned = caches[cache.first + CARRIED].w == TURNED && !all_expire();
    if has_turned && found.count > 0u && found.count < MOST_PLANES {
        var pivot = plane_of(cache, 0u);
        pivot.core = -HUGE;
        found.planes[found.count] = pivot;
        found.count++;
    }

    caches[cache.first] = vec4(points[0], found.reach);
    caches[cache.first + 1u] = vec4(points[1], f32(now() & 0xffffffu));
    caches[cache.first + 2u] = vec4(points[2], f32(found.count));
    caches[cache.first + CARRIED] = vec4(found.carried, found.life);
    for (var k = 0u; k < found.count; k++) {
        let plane = found.planes[k];
        let first = cache.first + CACHE_HEADER + PLANE_SIZE * k;
        caches[first] = vec4(plane.normal, plane.offset);
        caches[first + 1u] = vec4(plane.surface_move, plane.core);
        caches[first + 2u] = vec4(plane.weights.yz, plane.spare, plane.friction);
    }
}

// The change that lifts a corner's move off a plane, with friction.
fn lifted(plane: Plane, step: vec3f, lift: f32, grip: f32) -> vec3f {
    return lift * plane.normal - shortened(tangential(step - plane.surface_move, plane.normal), grip);
}

// The moves that a cache's planes leave of the proposed ones.
fn pushed_off_colliders(cache: Cache, proposed: mat4x3f) -> mat4x3f {
    let points = positions_of(cache.particles);
    var moves = proposed;
    if is_stale(cache, points, moves) {
        renew(cache, three(points), moves);
    }
    for (var k = 0u; k < plane_count(cache); k++) {
        let plane = plane_of(cache, k);
        let heights = plane.normal * three(points) - plane.offset;
        let contact = Contact(cache.particles, vec4(plane.weights, 0.0), plane.normal, dot(plane.weights, heights), cache.gap, plane.surface_move);
        let slip = select(vec3f(), caches[cache.first + SLIP].xyz, k == 0u);
        let firmness = select(1.0, firmness_at(share_in_crowds(cache.particles, contact.weights, OF_TRIANGLES)), cache.corners == 3u);
        let pushed = push(contact, firmness, HUGE, friction_against(cache.particles.x, plane.friction), moves, slip);
        if pushed.acted {
            moves += pushed.changes;
            mark(cache.particles, TOUCHES_COLLIDER);
            tally(COLLIDER_CONTACTS);
            if k == 0u {
                caches[cache.first + SLIP] = vec4(pushed.slip, 0.0);
            }
        }

        let soft_core = min(SOFT_CORE * cache.gap, plane.core + plane.spare + SOFT_CORE_RECOVERY * cache.gap);
        let is_free = inverse_masses(cache.particles).xyz > vec3f();
        let short = soft_core - heights - plane.normal * three(moves) + dot(plane.normal, plane.surface_move);
        let lift = select(vec3f(), max(short, vec3f()), is_free);
        if cache.corners == 3u && most(lift) > 0.0 {
            let grip = friction_against(cache.particles.x, plane.friction).x * lift;
            moves += mat4x3f(lifted(plane, moves[0], lift.x, grip.x), lifted(plane, moves[1], lift.y, grip.y), lifted(plane, moves[2], lift.z, grip.z), vec3f());
            // The triangle is turning about its contact, so its planes should turn with it.
            caches[cache.first + CARRIED].w = TURNED;
        }
    }
    return moves;
}

fn push_triangle(triangle: u32) {
    let cache = triangle_cache(triangle);
    let proposed = moves_of(cache.particles);
    let changes = pushed_off_colliders(cache, proposed) - proposed;
    let lengths = vec4(length(changes[0]), length(changes[1]), length(changes[2]), 0.0);
    if any(lengths > vec4f()) {
        // Several planes may have pushed, so the weights are those of their joint result.
        let weights = lengths / dot(lengths, vec4(1.0));
        accumulate_all(cache.particles, changes, share_in_crowds(cache.particles, weights, OF_TRIANGLES));
        join_crowds(cache.particles, weights, OF_TRIANGLES);
    }
}

// Step truncation: shortens a move, as each collider sees it, to end in front of the planes of the
// particle's triangles and within their reach. One that `slides` is turned along the planes instead.
fn truncated(particle: u32, proposed: vec3f, slides: bool) -> vec3f {
    var step = proposed;
    let position = position_of(particle);
    let triangles = uses(at.triangle_starts, particle);
    for (var k = triangles.x; k < triangles.y; k++) {
        let used = word(at.triangle_uses, k);
        let cache = triangle_cache(used / 4u);
        let stray = stray_of(cache, used % 4u, position);
        let carried = carried_by(cache);
        if length(stray + step - carried) > reach_of(cache) {
            step = carried + shortened(step - carried, max(reach_of(cache) - length(stray), 0.0));
        }
        for (var index = 0u; index < plane_count(cache); index++) {
            let plane = plane_of(cache, index);
            let room = max(dot(plane.normal, position) - plane.offset - plane.core, 0.0);
            let approach = dot(plane.normal, plane.surface_move - step);
            if approach > room + 1e-4 * cache.gap {
                let shorter = plane.surface_move + (step - plane.surface_move) * (room / approach);
                step = select(shorter, step + (approach - room) * plane.normal, slides);
            }
        }
    }
    return step;
}

// An endless plane is stored as its normal, offset, motion and friction.
fn pushed_off_half_spaces(particle: u32, position: vec3f, proposed: vec3f) -> vec3f {
    var moves = mat4x3f(proposed, vec3f(), vec3f(), vec3f());
    for (var plane = 0u; plane < frame.planes; plane++) {
        let first = frame.plane_start + HALF_SPACE_WORDS * plane;
        let normal = obstacle_vector(first, 1u);
        let motion = obstacle_vector(first + 4u, 1u);
        let distance = dot(normal, position - phase() * motion) - obstacles[first + 3u];
        let contact = Contact(vec4(particle), vec4(1.0, 0.0, 0.0, 0.0), normal, distance, material(particle).x, motion / f32(frame.substeps));
        let pushed = push(contact, 1.0, HUGE, friction_against(particle, obstacles[first + 7u]), moves, state[at.slips + particle].xyz);
        if pushed.acted {
            moves += pushed.changes;
            state[at.slips + particle] = vec4(pushed.slip, 0.0);
            mark(vec4(particle), TOUCHES_COLLIDER);
        }
    }
    return moves[0];
}

// Stops a particle that the barrier has sent toward a plane, short of the plane's core.
fn stopped_at_half_spaces(particle: u32, proposed: vec3f) -> vec3f {
    var step = proposed;
    for (var plane = 0u; plane < frame.planes; plane++) {
        let first = frame.plane_start + HALF_SPACE_WORDS * plane;
        let normal = obstacle_vector(first, 1u);
        let motion = obstacle_vector(first + 4u, 1u);
        let distance = dot(normal, position_of(particle) - phase() * motion) - obstacles[first + 3u];
        let room = max(distance - HARD_CORE * material(particle).x, 0.0);
        step += max(dot(normal, motion / f32(frame.substeps) - step) - room, 0.0) * normal;
    }
    return step;
}
