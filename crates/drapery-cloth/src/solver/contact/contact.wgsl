// The three passes that follow a sweep: the counterpart of contact/cpu.rs.
//
// A dispatch costs more than a small job does, so the broad phase and the forces have none of their
// own. Each of their steps joins a pass that neither writes what it reads nor reads what it writes.

// Every contact that moves several particles adds its push to theirs.
@compute @workgroup_size(GROUP)
fn push_surfaces(@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u) {
    refit(group.x, id.x % GROUP);
    if forces_come_next() {
        bend_hinge(id.x, now());
    }
    for (var index = id.x; index < frame.pull_count; index += groups.x * GROUP) {
        pull(index);
    }
    let count = atomicLoad(&counters[LAST_PAIR_COUNT]);
    for (var index = id.x; index < count; index += groups.x * GROUP) {
        push_pair(index);
    }
    if id.x < at.triangle_count && frame.facets > 0u {
        push_triangle(id.x);
    }
}

@compute @workgroup_size(GROUP)
fn push_particles(@builtin(global_invocation_id) id: vec3u) {
    find_pairs(id.x);
    if id.x >= at.particles {
        return;
    }
    var step = move_of(id.x) + take_accumulated(id.x);
    forget_last_crowds(id.x);
    if frame.facets > 0u {
        step = pushed_off_colliders(particle_cache(id.x), mat4x3f(step, step, step, step))[0];
    }
    step = shortened(pushed_off_half_spaces(id.x, position_of(id.x), step), frame.farthest_move);
    if inverse_mass(id.x) > 0.0 {
        step = allowed(id.x, step).step;
    }
    state[at.contact_pushes + id.x] = vec4f();
    store_move(id.x, step);
    watch_path(id.x, step);
}

@compute @workgroup_size(BARRIER_GROUP)
fn barrier(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32, @builtin(num_workgroups) groups: vec3u) {
    plan(id.x);
    if forces_come_next() {
        gather_forces(id.x, now());
    }
    for (var index = id.x; index < pair_count(); index += groups.x * BARRIER_GROUP) {
        start_barrier(index);
    }
    if id.x == 0u {
        atomicStore(&counters[LAST_PAIR_COUNT], pair_count());
    }
    finish_barrier(thread, groups.x);
}
