// A whole substep of free cloth in one dispatch: the counterpart of particles/cpu.rs and
// stretch/cpu.rs. Each workgroup solves one tile, halo included, in its own memory.

const SPARE_SLOT = TILE_SLOTS - 1u;

// Plain floats, because a vec3 would take the room of four.
var<workgroup> tile_positions: array<array<f32, 3>, TILE_SLOTS>;
var<workgroup> tile_moves: array<array<f32, 3>, TILE_SLOTS>;

fn packed(v: vec3f) -> array<f32, 3> {
    return array(v.x, v.y, v.z);
}

fn unpacked(v: array<f32, 3>) -> vec3f {
    return vec3(v[0], v[1], v[2]);
}

struct Hold {
    place: vec3f,
    slack: f32,
    kind: u32,
}

// A particle's holds follow each other.
fn hold_at(index: u32) -> Hold {
    let start = bitcast<vec4f>(holds[index]);
    let end = holds[index + 1u];
    let progress = f32(moment.substep + 1u) / f32(frame.substeps);
    return Hold(mix(start.xyz, bitcast<vec3f>(end.xyz), progress), start.w, end.w);
}

fn proposed_move(particle: u32, last: Settled) -> vec3f {
    if inverse_mass(particle) == 0.0 {
        return shortened(hold_at(holds[particle].w).place - last.position, frame.farthest_lead);
    }
    let push = state[at.pushes + particle];
    let most = vec3(STILLING_GROWTH * frame.stilling * frame.dt * frame.dt);
    let stilled = clamp(push.w * last.last_move, -most, most);
    var change = push.xyz - (min(frame.drag * frame.dt, 1.0) * last.last_move + stilled);
    if moment.substep % frame.force_interval == 0u {
        change += state[at.kicks + particle].xyz;
    }
    return last.remainder + (last.last_move + change);
}

// Applies leashes, grabs and the tether.
fn restrained(particle: u32, position: vec3f, proposed: vec3f) -> vec3f {
    let ties = holds[particle];
    var step = proposed;
    if inverse_mass(particle) == 0.0 {
        return step;
    }
    for (var index = ties.w; index != NONE;) {
        let hold = hold_at(index);
        let way = hold.place - position;
        if distance(step, way) > hold.slack {
            let wanted = shortened(way + shortened(step - way, hold.slack), frame.farthest_lead);
            let strongest = frame.grab_force * inverse_mass(particle) * frame.dt * frame.dt;
            step += shortened(wanted - step, select(HUGE, strongest, (hold.kind & HOLD_GIVES_WAY) != 0u));
        }
        index = select(index + 2u, NONE, (hold.kind & HOLD_IS_LAST) != 0u);
    }
    if ties.y != NONE {
        let pin = settled(ties.y);
        let line = (position - pin.position) + (step - proposed_move(ties.y, pin));
        step -= line - shortened(line, bitcast<f32>(ties.z));
    }
    return step;
}

// Takes back a particle that contacts have held too far beyond its leash.
fn leashed(particle: u32, position: vec3f, step: vec3f) -> vec3f {
    for (var index = holds[particle].w; index != NONE && inverse_mass(particle) > 0.0;) {
        let hold = hold_at(index);
        let way = hold.place - position;
        let most = hold.slack + LEASH_GIVE * frame.spacing;
        if (hold.kind & HOLD_GIVES_WAY) == 0u && distance(step, way) > most {
            return shortened(way + shortened(step - way, most), frame.farthest_lead);
        }
        index = select(index + 2u, NONE, (hold.kind & HOLD_IS_LAST) != 0u);
    }
    return step;
}

fn kept(strain: f32, mobility: f32, compliance: f32, limit: f32) -> f32 {
    let half = 0.5 * mobility;
    return clamp(strain * max(compliance - half, 0.0) / (compliance + half), -limit, limit);
}

// The weights of a quad's four particles that make a half's yarn vector.
fn yarn_weights(edges: vec2f, half: u32) -> vec4f {
    return vec4(-edges.x - edges.y, edges.x, select(vec2(edges.y, 0.0), vec2(0.0, edges.y), half == 1u));
}

fn outer(direction: vec3f, amounts: vec4f) -> mat4x3f {
    return mat4x3f(direction * amounts.x, direction * amounts.y, direction * amounts.z, direction * amounts.w);
}

fn solve_quad(entry: vec4u) {
    let record = at.quads + QUAD_SIZE * entry.x;
    let particles = model[record];
    let halves = mat2x4f(floats(record + 1u), floats(record + 2u));
    // Three compliances and the strain limit; both areas, the rest shear and the mass.
    let fabric = floats(record + 3u);
    let shape = floats(record + 4u);
    let slots = vec4(entry.y & 0xffffu, entry.y >> 16u, entry.z & 0xffffu, entry.z >> 16u);

    var mobile: vec4f;
    var spokes: mat4x3f;
    for (var k = 0u; k < 4u; k++) {
        mobile[k] = inverse_mass(particles[k]);
        spokes[k] = (unpacked(tile_positions[slots[k]]) - unpacked(tile_positions[slots.x]))
            + (unpacked(tile_moves[slots[k]]) - unpacked(tile_moves[slots.x]));
    }

    var shifts: mat4x3f;
    var means: mat2x4f;
    let area = shape.x + shape.y;
    for (var half = 0u; half < 2u; half++) {
        for (var way = 0u; way < 2u; way++) {
            let weights = yarn_weights(select(halves[half].xy, halves[half].zw, way == 1u), half);
            let yarn = spokes * weights + shifts * weights;
            let floor = LEAST_YARN_LEVERAGE * (mobile.x + mobile.y + mobile[2u + half]) * length2(weights.yzw);
            let mobility = max(dot(mobile * weights, weights) + IMMOBILE, floor);
            let strain = length(yarn) - 1.0;
            let left = kept(strain, mobility * shape[half] * frame.dt * frame.dt, fabric[way], fabric.w);
            shifts += outer(yarn * ((left - strain) / (mobility * length(yarn) + TINY)), mobile * weights);
            means[way] += weights * (shape[half] / area);
        }
    }

    let yarns = (spokes + shifts) * means;
    let gradients = outer(yarns[1], means[0]) + outer(yarns[0], means[1]);
    var mobility = IMMOBILE;
    for (var k = 0u; k < 4u; k++) {
        mobility += mobile[k] * length2(gradients[k]);
    }
    let apart = dot(mobile * means[0], means[0]) * length2(yarns[1]) + dot(mobile * means[1], means[1]) * length2(yarns[0]);
    mobility = max(mobility, LEAST_YARN_LEVERAGE * (apart + IMMOBILE));
    let shear = dot(yarns[0], yarns[1]) - shape.z;
    let impulse = (kept(shear, mobility * area * frame.dt * frame.dt, fabric.z, SHEAR_LIMIT) - shear) / mobility;
    for (var k = 0u; k < 4u; k++) {
        if slots[k] != SPARE_SLOT {
            let shift = shifts[k] + gradients[k] * (mobile[k] * impulse);
            tile_moves[slots[k]] = packed(unpacked(tile_moves[slots[k]]) + shift);
        }
    }
}

@compute @workgroup_size(TILE_GROUP)
fn sweep(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    // The first and number of its own particles, and of its halo's; then of its colours.
    let tile = model[at.tiles + 2u * group.x];
    let colors = model[at.tiles + 2u * group.x + 1u];

    // A lone triangle reads the spare with no weight, but what was left there may not be a number.
    if thread == 0u {
        tile_positions[SPARE_SLOT] = packed(vec3f());
        tile_moves[SPARE_SLOT] = packed(vec3f());
    }
    for (var slot = thread; slot < tile.y + tile.w; slot += TILE_GROUP) {
        var particle = tile.x + slot;
        if slot >= tile.y {
            particle = word(at.halos, tile.z + slot - tile.y);
        }
        let last = settled(particle);
        tile_positions[slot] = packed(last.position);
        tile_moves[slot] = packed(proposed_move(particle, last));
        if slot < tile.y {
            state[motion_at(particle, now())] = vec4(last.position, 0.0);
            state[motion_at(particle, now()) + 2u] = vec4(last.remainder, 0.0);
            state[at.last_moves + particle] = vec4(last.last_move, 0.0);
        }
    }
    workgroupBarrier();

    for (var color = colors.x; color < colors.x + colors.y; color++) {
        let end = word(at.color_starts, color + 1u);
        for (var entry = word(at.color_starts, color) + thread; entry < end; entry += TILE_GROUP) {
            solve_quad(model[at.tile_quads + entry]);
        }
        workgroupBarrier();
    }

    for (var slot = thread; slot < tile.y; slot += TILE_GROUP) {
        let particle = tile.x + slot;
        let position = unpacked(tile_positions[slot]);
        var step = restrained(particle, position, unpacked(tile_moves[slot]));
        if frame.has_contact == 0u {
            step = leashed(particle, position, pushed_off_half_spaces(particle, position, step));
        }
        state[motion_at(particle, now()) + 1u] = vec4(step, 0.0);
    }
}
