// The constraints of response/cpu.rs, and how contacts that are solved at once add up.

struct Contact {
    // Unused places repeat a particle, with no weight.
    particles: vec4u,
    weights: vec4f,
    normal: vec3f,
    distance: f32,
    gap: f32,
    surface_move: vec3f,
}

// Sliding and sticking.
fn friction_of(particle: u32) -> vec2f {
    return material(particle).zw;
}

// A collider's coefficient is negative if it has none.
fn friction_against(particle: u32, collider: f32) -> vec2f {
    return select(sqrt(friction_of(particle) * max(collider, 0.0)), friction_of(particle), collider < 0.0);
}

// The change to each particle's move that moves their weighted sum by `change`.
fn shifted(particles: vec4u, weights: vec4f, change: vec3f) -> mat4x3f {
    let shares = weights * inverse_masses(particles);
    let mobility = max(dot(shares, weights), LEAST_LEVERAGE * dot(abs(shares), vec4(1.0)));
    return outer(change, shares / (mobility + TINY));
}

fn least_rise(contact: Contact, firmness: f32) -> f32 {
    let overlap = contact.gap - contact.distance;
    if overlap <= 0.0 {
        return overlap;
    }
    let used = min(overlap / contact.gap, 1.0);
    let rise = firmness * used * contact.gap * min(frame.dt / RECOVERY_TIME + URGENT_RECOVERY * used * used, 1.0);
    return select(rise, min(rise, ESCAPE_SPEED * frame.dt), contact.distance < 0.0);
}

struct Push {
    changes: mat4x3f,
    slip: vec3f,
    acted: bool,
}

fn tangential(v: vec3f, normal: vec3f) -> vec3f {
    return v - dot(v, normal) * normal;
}

fn is_jammed(particles: vec4u) -> bool {
    var marks = 0u;
    for (var k = 0u; k < 4u; k++) {
        marks |= atomicLoad(&counters[counter(particles[k], MARKS)]);
    }
    return (marks & JAMMED) != 0u;
}

// `firmness` multiplies the rate at which an overlap is undone.
fn push(contact: Contact, firmness: f32, hardest: f32, friction: vec2f, moves: mat4x3f, old_slip: vec3f) -> Push {
    let relative = moves * contact.weights - contact.surface_move;
    let depth = min(least_rise(contact, firmness) - dot(relative, contact.normal), hardest);
    if depth <= 0.0 {
        return Push(mat4x3f(), old_slip, false);
    }
    let slid = tangential(last_moves_of(contact.particles) * contact.weights - contact.surface_move, contact.normal);
    let load = select(depth, min(depth, JAMMED_LOAD * frame.spacing), is_jammed(contact.particles));
    let most = load * select(friction.x, friction.y, length(slid) <= STUCK * depth);
    var slip = tangential(old_slip, contact.normal) + slid;
    var brake = tangential(relative, contact.normal) + SLIP_RECOVERY * slip;
    if length(brake) > most {
        let share = friction.x * load / length(brake);
        brake *= share;
        slip *= share;
    }
    return Push(shifted(contact.particles, contact.weights, depth * contact.normal - brake), slip, true);
}

// The change that keeps only `share` of the particles' motion about their centre of mass, or any pins.
fn slowed(particles: vec4u, share: f32) -> mat4x3f {
    let mobile = inverse_masses(particles);
    let is_pinned = mobile == vec4f();
    let mass = select(1.0 / (mobile + TINY), vec4f(is_pinned), any(is_pinned));
    let moves = moves_of(particles);
    let mean = moves * (mass / dot(mass, vec4(1.0)));
    let lost = select(vec4(1.0 - share), vec4f(), is_pinned);
    return mat4x3f((mean - moves[0]) * lost.x, (mean - moves[1]) * lost.y, (mean - moves[2]) * lost.z, (mean - moves[3]) * lost.w);
}

// A pull is stored as its particles, its weights, its direction and speed, and its surface's
// velocity and strength.
fn pull(index: u32) {
    let first = frame.pulls + PULL_SIZE * index;
    let particles = holds[first];
    let weights = bitcast<vec4f>(holds[first + 1u]);
    let way = bitcast<vec4f>(holds[first + 2u]);
    let surface = bitcast<vec4f>(holds[first + 3u]);
    let short = way.w * frame.dt - dot(way.xyz, moves_of(particles) * weights - surface.xyz * frame.dt);
    accumulate_all(particles, shifted(particles, weights, clamp(short, 0.0, surface.w * frame.dt * frame.dt) * way.xyz), 1.0);
}

// A direction and a sheet. Each particle's passages are followed by whether colliders let it through.
fn passage(particle: u32, index: u32) -> vec4u {
    return holds[frame.escapes + (PASSAGES + 1u) * particle + index];
}

fn passes_through_colliders(particles: vec3u) -> bool {
    return frame.escapes > 0u && (passage(particles.x, PASSAGES).x | passage(particles.y, PASSAGES).x | passage(particles.z, PASSAGES).x) != 0u;
}

fn mark(particles: vec4u, marks: u32) {
    for (var k = 0u; k < 4u; k++) {
        atomicOr(&counters[counter(particles[k], MARKS)], marks);
    }
}

// Adds one to a count of the frame's last substep.
fn tally(which: u32) {
    if moment.substep + 1u == frame.substeps {
        atomicAdd(&counters[which], 1u);
    }
}

// Jacobi accumulation, in fixed point, since integers add up the same in any order. This many steps
// make a cell's width.
const ACCUMULATION_STEPS = 67108864.0;

fn accumulate(particle: u32, change: vec3f, share: f32) {
    if any(change != vec3(0.0)) {
        let cells = shortened(change / frame.spacing, 1.0);
        let steps = bitcast<vec3u>(vec3i(round(share * cells * ACCUMULATION_STEPS)));
        atomicAdd(&counters[counter(particle, SUM)], steps.x);
        atomicAdd(&counters[counter(particle, SUM + 1u)], steps.y);
        atomicAdd(&counters[counter(particle, SUM + 2u)], steps.z);
        atomicMax(&counters[counter(particle, LONGEST_TERM)], bitcast<u32>(length(cells)));
    }
}

fn accumulate_all(particles: vec4u, changes: mat4x3f, share: f32) {
    accumulate(particles.x, changes[0], share);
    accumulate(particles.y, changes[1], share);
    accumulate(particles.z, changes[2], share);
    accumulate(particles.w, changes[3], share);
}

// Contacts that push the same way would each undo the same overlap, so their sum is cut down to
// what the longest would do alone.
fn take_accumulated(particle: u32) -> vec3f {
    // Of several threads that ask, one gets it all.
    let longest = take(counter(particle, LONGEST_TERM));
    if longest == 0u {
        return vec3f();
    }
    let steps = vec3(take(counter(particle, SUM)), take(counter(particle, SUM + 1u)), take(counter(particle, SUM + 2u)));
    return shortened(vec3f(bitcast<vec3i>(steps)) / ACCUMULATION_STEPS, bitcast<f32>(longest)) * frame.spacing;
}

// That cut does not conserve momentum, and cloth that depended on it would tremble. So pushes split
// each particle's mass among them (Tonge et al. 2012). Its crowd is the sum of its weights in those
// of one kind. This substep's is counted while the last one's is read.
const CROWD_STEPS = 1024.0;
const OF_PAIRS = 0u;
const OF_TRIANGLES = 2u;

fn crowd_at(particle: u32, kind: u32, time: u32) -> u32 {
    return counter(particle, CROWDS + kind + (time & 1u));
}

fn last_crowd(particle: u32, kind: u32) -> f32 {
    return f32(atomicLoad(&counters[crowd_at(particle, kind, now() - 1u)])) / CROWD_STEPS;
}

fn forget_last_crowds(particle: u32) {
    take(crowd_at(particle, OF_PAIRS, now() - 1u));
    take(crowd_at(particle, OF_TRIANGLES, now() - 1u));
}

fn join_crowds(particles: vec4u, weights: vec4f, kind: u32) {
    for (var k = 0u; k < 4u; k++) {
        atomicAdd(&counters[crowd_at(particles[k], kind, now())], u32(abs(weights[k]) * CROWD_STEPS));
    }
}

// The share of its push that a contact gives: all of it, if it is alone.
fn share_in_crowds(particles: vec4u, weights: vec4f, kind: u32) -> f32 {
    let crowds = vec4(last_crowd(particles.x, kind), last_crowd(particles.y, kind), last_crowd(particles.z, kind), last_crowd(particles.w, kind));
    let mobile = inverse_masses(particles) * abs(weights);
    return (dot(mobile, abs(weights)) + TINY) / (dot(mobile, max(crowds, abs(weights))) + TINY);
}

// A contact makes up for a small share by undoing its overlap up to this much faster. Otherwise
// loaded cloth would sink to its core, and creep or rattle there.
const FIRMEST = 4.0;

fn firmness_at(share: f32) -> f32 {
    return min(1.0 / share, FIRMEST);
}
