// The passes of a substep's contacts, in order: the counterpart of contact/cpu.rs.

fn store_move(particle: u32, step: vec3f) {
    state[motion_at(particle, now()) + 1u] = vec4(step, 0.0);
}

// Every contact that moves several particles adds its push to theirs.
@compute @workgroup_size(GROUP)
fn push_surfaces(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    for (var index = id.x; index < frame.pull_count; index += groups.x * GROUP) {
        pull(index);
    }
    for (var index = id.x; index < pair_count(); index += groups.x * GROUP) {
        push_pair(index);
    }
    if id.x < at.triangle_count && frame.facets > 0u {
        push_triangle(id.x);
    }
}

@compute @workgroup_size(GROUP)
fn push_particles(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= at.particles {
        return;
    }
    var step = move_of(id.x) + take_accumulated(id.x);
    forget_last_crowds(id.x);
    if frame.facets > 0u {
        step = pushed_off_colliders(particle_cache(id.x), mat4x3f(step, step, step, step))[0];
    }
    step = shortened(pushed_off_half_spaces(id.x, position_of(id.x), step), frame.farthest_move);
    store_move(id.x, step);
    watch_path(id.x, step);
}

fn tight_pair_at(slot: u32) -> u32 {
    return counter(at.particles, slot);
}

// The barrier's first round, which also lists the pairs that later ones must watch.
@compute @workgroup_size(GROUP)
fn barrier(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    for (var index = id.x; index < pair_count(); index += groups.x * GROUP) {
        let watch = keep_apart(index);
        if watch.is_tight {
            let slot = tight_pair_at(atomicAdd(&counters[TIGHT_COUNT], 1u));
            if slot < arrayLength(&counters) {
                atomicStore(&counters[slot], index);
            }
        }
        if watch.acted {
            atomicStore(&counters[BARRIER_ACTED], now());
        }
    }
}

// Colliders have the last word on what the barrier asks, and leashes on that.
fn move_as_allowed(particle: u32, change: vec3f) {
    var step = stopped_at_half_spaces(particle, move_of(particle) + change);
    if frame.facets > 0u {
        // Pushes that are summed give way under load, and truncation alone would then glue the cloth on.
        let slid = truncated(particle, step, true);
        if any(slid != step) {
            step = stopped_at_half_spaces(particle, truncated(particle, slid, false));
            atomicStore(&counters[BARRIER_ACTED], now());
        }
    }
    store_move(particle, leashed(particle, position_of(particle), step));
}

@compute @workgroup_size(GROUP)
fn truncate(@builtin(global_invocation_id) id: vec3u) {
    if id.x < at.particles && inverse_mass(id.x) > 0.0 {
        move_as_allowed(id.x, take_accumulated(id.x));
    }
}

// Tight pairs are few, so one workgroup takes the remaining rounds. Unlike a whole dispatch, it can
// wait for itself between them, and stop when it is done.
const FINISHERS = 128u;
const MOST_ROUNDS = 24u;
// The most pairs that it visits, which cuts the rounds short in a large jam.
const MOST_VISITS = 32768u;

var<workgroup> tight_count: u32;
var<workgroup> has_work: u32;

@compute @workgroup_size(FINISHERS)
fn finish_barrier(@builtin(local_invocation_index) thread: u32) {
    if thread == 0u {
        tight_count = min(take(TIGHT_COUNT), arrayLength(&counters) - tight_pair_at(0u));
    }
    let count = workgroupUniformLoad(&tight_count);
    for (var round = 0u; round < clamp(MOST_VISITS / max(count, 1u), 1u, MOST_ROUNDS); round++) {
        if thread == 0u {
            has_work = u32(take(BARRIER_ACTED) == now());
        }
        if workgroupUniformLoad(&has_work) == 0u {
            break;
        }
        for (var slot = thread; slot < count; slot += FINISHERS) {
            if keep_apart(atomicLoad(&counters[tight_pair_at(slot)])).acted {
                atomicStore(&counters[BARRIER_ACTED], now());
            }
        }
        storageBarrier();
        for (var corner = thread; corner < 4u * count; corner += FINISHERS) {
            let index = atomicLoad(&counters[tight_pair_at(corner / 4u)]);
            let particle = pairs[PAIR_SIZE * index][corner % 4u] & ~EDGE_EDGE;
            let change = take_accumulated(particle);
            if any(change != vec3f()) {
                move_as_allowed(particle, change);
            }
        }
        storageBarrier();
    }
}
