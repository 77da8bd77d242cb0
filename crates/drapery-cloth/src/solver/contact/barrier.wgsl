// The barrier's rounds. All workgroups take the first, over every pair. Tight pairs are few, so the
// last workgroup to end takes the rest alone: it can wait for itself between them, and stop when it
// is done.

const MOST_ROUNDS = 24u;
// The most pairs that it visits, which cuts the rounds short in a large jam.
const MOST_VISITS = 32768u;

var<workgroup> tight_count: u32;
var<workgroup> has_work: u32;

// Replaces a move, and adds the change to what contacts have done in this substep.
fn store_move(particle: u32, step: vec3f) {
    state[at.contact_pushes + particle] += vec4(step - move_of(particle), 0.0);
    state[motion_at(particle, now()) + 1u] = vec4(step, 0.0);
}

struct Allowed {
    step: vec3f,
    is_truncated: bool,
}

// Colliders have the last word on a move, and leashes on that.
fn allowed(particle: u32, proposed: vec3f) -> Allowed {
    var step = stopped_at_half_spaces(particle, proposed);
    var is_truncated = false;
    if frame.facets > 0u {
        // Pushes that are summed give way under load, and truncation alone would then glue the cloth on.
        let slid = truncated(particle, step, true);
        is_truncated = any(slid != step);
        if is_truncated {
            step = stopped_at_half_spaces(particle, truncated(particle, slid, false));
        }
    }
    return Allowed(leashed(particle, position_of(particle), step), is_truncated);
}

fn tight_pair_at(slot: u32) -> u32 {
    return counter(at.particles, slot);
}

fn ask_for_round(is_needed: bool) {
    if is_needed {
        atomicStore(&counters[BARRIER_ACTED], now());
    }
}

// A pair's first round, which lists it if later ones must watch it.
fn start_barrier(index: u32) {
    let watch = keep_apart(index);
    if watch.is_tight {
        let slot = tight_pair_at(atomicAdd(&counters[TIGHT_COUNT], 1u));
        if slot < arrayLength(&counters) {
            atomicStore(&counters[slot], index);
        }
    }
    ask_for_round(watch.acted);
}

fn move_tight_particles(thread: u32, count: u32) {
    for (var corner = thread; corner < 4u * count; corner += BARRIER_GROUP) {
        let index = atomicLoad(&counters[tight_pair_at(corner / 4u)]);
        let particle = pairs[PAIR_SIZE * index][corner % 4u] & ~EDGE_EDGE;
        let change = take_accumulated(particle);
        if any(change != vec3f()) {
            let moved = allowed(particle, move_of(particle) + change);
            store_move(particle, moved.step);
            ask_for_round(moved.is_truncated);
        }
    }
}

// WebGPU does not promise that one workgroup sees another's plain writes, so this reads only their
// atomics. Should one of those arrive late, its push is taken up in the next substep.
fn finish_barrier(thread: u32, groups: u32) {
    storageBarrier();
    if thread == 0u {
        tight_count = 0u;
        if atomicAdd(&counters[GROUPS_ENDED], 1u) + 1u == groups {
            take(GROUPS_ENDED);
            tight_count = min(take(TIGHT_COUNT), arrayLength(&counters) - tight_pair_at(0u));
        }
    }
    let count = workgroupUniformLoad(&tight_count);
    if count == 0u {
        return;
    }
    for (var round = 0u;; round++) {
        move_tight_particles(thread, count);
        storageBarrier();
        if thread == 0u {
            has_work = u32(take(BARRIER_ACTED) == now() && round < clamp(MOST_VISITS / count, 1u, MOST_ROUNDS));
        }
        if workgroupUniformLoad(&has_work) == 0u {
            break;
        }
        for (var slot = thread; slot < count; slot += BARRIER_GROUP) {
            ask_for_round(keep_apart(atomicLoad(&counters[tight_pair_at(slot)])).acted);
        }
        storageBarrier();
    }
}
