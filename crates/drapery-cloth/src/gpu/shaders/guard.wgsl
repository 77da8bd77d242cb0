// Shortening moves so that layers cannot cross: the counterpart of cpu/guard.rs.

// Whether a turning plane separates a pair all through the substep.
fn stays_apart(pair: Pair, starts: mat4x3f, moves: mat4x3f, before: vec3f) -> bool {
    var ends: mat4x3f;
    for (var k = 0u; k < 4u; k++) {
        ends[k] = starts[k] + moves[k] * (1.0 - cut(pair.particles[k], moment.round));
    }
    let after = pair_closest(pair, ends).offset;
    let midway = fronts(pair, away(pair, unit(before), ends) + away(pair, unit(after), starts));
    return midway.x + midway.y > 0.0 && length(after) >= min(length(before), LAYER_FENCE * pair.gap);
}

// Fences a pair if it needs it, or in the last round if it might. Returns whether a move got shorter.
fn guard(pair: Pair) -> bool {
    let points = positions_of(pair.particles);
    let steps = moves_of(pair.particles);
    let offset = pair_closest(pair, points).offset;
    let heights = away(pair, unit(offset), points);
    let moves = away(pair, unit(offset), steps);
    let front = fronts(pair, heights);
    let behind = max(heights - select(front.yyyy, front.xxxx, pair.first) - FENCE_DOUBT * pair.gap, vec4(0.0));
    let wanted = -fronts(pair, min(behind + moves, vec4(0.0)));
    let room = max(front.x + front.y - LAYER_FENCE * pair.gap, 0.0);
    if wanted.x + wanted.y <= room || (moment.round < GUARD_ROUNDS && stays_apart(pair, points, steps, offset)) {
        return false;
    }
    let shared_room = room * wanted / (wanted.x + wanted.y);
    let own_room = behind + select(shared_room.yyyy, shared_room.xxxx, pair.first);
    var shorter = false;
    for (var k = 0u; k < 4u; k++) {
        if moves[k] < 0.0 {
            let share = own_room[k] / -moves[k];
            shorter |= 1.0 - share > cut(pair.particles[k], moment.round);
            allow(pair.particles[k], share, moment.round + 1u);
        }
    }
    return shorter;
}

@compute @workgroup_size(GROUP)
fn guard_layers(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    if moment.round > 0u && atomicLoad(&counters[FENCED + moment.round - 1u]) != now() {
        return;
    }
    for (var index = id.x; index < pair_count(); index += groups.x * GROUP) {
        if guard(decoded(pairs[index])) && moment.round < GUARD_ROUNDS {
            atomicStore(&counters[FENCED + moment.round], now());
        }
    }
}
