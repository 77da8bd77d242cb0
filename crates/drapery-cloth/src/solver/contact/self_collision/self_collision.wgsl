// Cloth against cloth: the counterpart of self_collision/cpu.rs.
//
// A listed pair is stored as its particles, and then its slip and its last normal.

// Whether the features belong to the two sheets of a contour, and the contact would keep them crossed.
fn is_waived(pair: Pair, contact: Contact) -> bool {
    if frame.escapes == 0u {
        return false;
    }
    let split = select(PASSAGES, 2u * PASSAGES, pair.first.y);
    for (var i = 0u; i < split; i++) {
        let ours = passage(pair.particles[i / PASSAGES], i % PASSAGES);
        let hinders = ours.w != 0u && dot(contact.normal, bitcast<vec3f>(ours.xyz)) < HELPS_ESCAPE;
        for (var j = split; j < 4u * PASSAGES && hinders; j++) {
            if passage(pair.particles[j / PASSAGES], j % PASSAGES).w == select(ours.w ^ 1u, KNOT, ours.w == KNOT) {
                return true;
            }
        }
    }
    return false;
}

// A pair as the substep finds it. One that is waived, or too near to tell, has no normal.
fn measure(index: u32) -> Contact {
    let pair = decoded(pairs[PAIR_SIZE * index]);
    let closest = pair_closest(pair, positions_of(pair.particles));
    let distance = length(closest.offset);
    var contact = Contact(pair.particles, closest.weights, unit(closest.offset), distance, pair.gap, vec3f());

    // A pair that faces the other way than a substep ago has passed through.
    let before = unpack4x8snorm(pairs[PAIR_SIZE * index + 1u].w).xyz;
    if all(abs(closest.weights) > vec4(ON_RIM)) && dot(contact.normal, before) < -0.5 && distance < pair.gap {
        contact.normal = -contact.normal;
        contact.distance = -distance;
    }
    if distance <= 1e-4 * pair.gap || is_waived(pair, contact) {
        contact.normal = vec3f();
    }
    return contact;
}

fn rounded(gap: f32, slide: vec3f) -> f32 {
    return max(sqrt(max(gap * gap - length2(slide), 0.0)), CORE * gap);
}

fn push_pair(index: u32) {
    var contact = measure(index);
    let hardest = HARDEST_PUSH * contact.gap;
    if any(abs(contact.weights) <= vec4(ON_RIM)) {
        let slide = tangential(last_moves_of(contact.particles) * contact.weights, contact.normal);
        contact.gap = rounded(contact.gap, slide);
    }
    var slip = bitcast<vec3f>(pairs[PAIR_SIZE * index + 1u].xyz);
    if any(contact.normal != vec3f()) {
        let friction = sqrt(friction_of(contact.particles.x) * friction_of(contact.particles.w));
        let share = share_in_crowds(contact.particles, contact.weights, OF_PAIRS);
        let firmness = firmness_at(share);
        let pushed = push(contact, firmness, firmness * hardest, friction, moves_of(contact.particles), slip);
        if pushed.acted {
            slip = pushed.slip;
            accumulate_all(contact.particles, pushed.changes, share);
            join_crowds(contact.particles, contact.weights, OF_PAIRS);
            mark(contact.particles, TOUCHES_CLOTH);
            tally(SELF_CONTACTS);
        }
    }
    pairs[PAIR_SIZE * index + 1u] = vec4(bitcast<vec3u>(slip), pack4x8snorm(vec4(contact.normal, 0.0)));
}

// How far all of a wild pair's first feature ends above all of its second. Other pairs have no limit.
fn wild_clearance(index: u32, contact: Contact) -> f32 {
    let moves = moves_of(contact.particles);
    let spread = most(vec3(distance(moves[0], moves[1]), distance(moves[0], moves[2]), distance(moves[0], moves[3])));
    let pair = decoded(pairs[PAIR_SIZE * index]);
    let points = positions_of(pair.particles);
    let ends = fronts(pair, away(pair, contact.normal, points - outer(points[0], vec4(1.0)) + moves));
    return select(HUGE, ends.x + ends.y, spread > WILD * contact.gap && contact.distance > 0.0);
}

struct Watch {
    // Whether later rounds must look at the pair again, and whether this one had to change it.
    is_tight: bool,
    acted: bool,
}

// One round of the barrier for a pair, or of the cushion if the barrier is content.
fn keep_apart(index: u32) -> Watch {
    let contact = measure(index);
    let rise = dot(moves_of(contact.particles) * contact.weights, contact.normal);
    let clearance = wild_clearance(index, contact);
    let nearest = min(contact.distance + min(rise, 0.0), clearance);
    if all(contact.normal == vec3f()) || nearest >= TIGHT * contact.gap {
        return Watch(false, false);
    }
    let overlap = CORE * contact.gap - contact.distance;
    let short = least(vec3(overlap, CORE_RECOVERY * overlap, ESCAPE_SPEED * frame.dt)) - rise;
    var changes = shifted(contact.particles, contact.weights, max(short, 0.0) * contact.normal);
    let is_jammed = short > BARRIER_TOLERANCE * contact.gap;
    let needs_cushion = !is_jammed && clearance < min(SUSPECT * contact.gap, CUSHION * contact.distance);
    if needs_cushion {
        changes = slowed(contact.particles, CUSHION * contact.distance / (contact.distance - clearance));
    }
    accumulate_all(contact.particles, changes, 1.0);
    mark(contact.particles, select(0u, JAMMED, is_jammed) | select(0u, MAY_CROSS_CLOTH, nearest < SUSPECT * contact.gap));
    return Watch(true, is_jammed || needs_cushion);
}
