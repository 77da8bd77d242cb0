// Bending, air, stuffing and gravity: the counterparts of bend.rs, drag.rs and stuffing.rs. Each hinge
// stores its forces and each particle gathers its own, so that nothing needs float atomics.

const PI = 3.14159265;

// Without contact, the forces take two passes of their own before a sweep.
@compute @workgroup_size(GROUP)
fn bend(@builtin(global_invocation_id) id: vec3u) {
    bend_hinge(id.x, now() - 1u);
}

@compute @workgroup_size(GROUP)
fn gather(@builtin(global_invocation_id) id: vec3u) {
    gather_forces(id.x, now() - 1u);
}

// With it, they share the passes of the substep before, unless that was in another frame's wind.
fn forces_come_next() -> bool {
    return (moment.substep + 1u) % frame.force_interval == 0u && moment.substep + 1u < frame.substeps;
}

// Hinges are then bent before the contacts have pushed, and expect the pushes of a substep ago.
fn foreseen(particle: u32, time: u32) -> Settled {
    let end = settled_after(particle, time);
    let push = select(vec3f(), state[at.contact_pushes + particle].xyz, time == now());
    return Settled(end.position + push, end.remainder, end.last_move + push);
}

// Stores a hinge's forces as they are after the substep `time`.
fn bend_hinge(index: u32, time: u32) {
    if index >= at.hinge_count {
        return;
    }
    let particles = model[at.hinges + 2u * index];
    // Rest angle, stiffness, viscosity and leverage.
    let hinge = floats(at.hinges + 2u * index + 1u);
    let a = foreseen(particles.x, time);
    let b = foreseen(particles.y, time);
    let c = foreseen(particles.z, time);
    let d = foreseen(particles.w, time);
    let edge = b.position - a.position;
    let wing_c = c.position - a.position;
    let wing_d = d.position - a.position;
    let normal_c = cross(edge, wing_c);
    let normal_d = cross(wing_d, edge);
    let size = length(edge);

    let out = at.hinge_forces + 3u * index;
    let before = state[out].w;
    let turn = angle_of(size * dot(normal_c, wing_d), dot(normal_c, normal_d)) - before;
    let angle = clamp(before + turn - 2.0 * PI * round(turn / (2.0 * PI)), -1.5 * PI, 1.5 * PI);

    let at_c = normal_c * (size / (length2(normal_c) + TINY));
    let at_d = normal_d * (size / (length2(normal_d) + TINY));
    let at_b = -(at_c * dot(wing_c, edge) + at_d * dot(wing_d, edge)) / (length2(edge) + TINY);
    let turning = dot(at_b, b.last_move - a.last_move) + dot(at_c, c.last_move - a.last_move)
        + dot(at_d, d.last_move - a.last_move);
    let moment = hinge.y * (angle - hinge.x) + hinge.z * turning;
    let push = -moment * hinge.w / max(length2(at_c) + length2(at_d), hinge.w);
    state[out] = vec4(at_b * push, angle);
    state[out + 1u] = vec4(at_c * push, 0.0);
    state[out + 2u] = vec4(at_d * push, 0.0);
}

// The built-in atan2 is undefined on the y axis.
fn angle_of(y: f32, x: f32) -> f32 {
    let octant = atan(min(abs(x), abs(y)) / (max(abs(x), abs(y)) + TINY));
    let quadrant = select(octant, 0.5 * PI - octant, abs(y) > abs(x));
    return select(quadrant, PI - quadrant, x < 0.0) * select(1.0, -1.0, y < 0.0);
}

fn air_velocity(place: vec3f) -> vec3f {
    let cycles = vec4(place, 1.0) * mat3x4f(frame.eddies[0], frame.eddies[1], frame.eddies[2]);
    let turn = cycles - round(cycles);
    return frame.wind.xyz + turn * (0.5 - abs(turn)) * (16.0 * frame.gust);
}

// A quarter of the air's push on a quad.
fn air_share(quad: u32, time: u32) -> vec3f {
    let corners = quad_corners(quad);
    let a = settled_after(corners.x, time);
    let b = settled_after(corners.y, time);
    let c = settled_after(corners.z, time);
    let d = settled_after(corners.w, time);
    let normal = cross(b.position - a.position, c.position - d.position);
    let moved = a.last_move + b.last_move + c.last_move + d.last_move;
    let middle = 0.25 * (a.position + b.position + c.position + d.position);
    let flow = air_velocity(middle) - moved * (0.25 / frame.dt);
    let swept = 0.5 * length(normal) * length(flow);
    let strongest = floats(at.quads + QUAD_SIZE * quad + 4u).w / (frame.dt * f32(frame.force_interval));
    let pressure = min(swept * frame.pressure, strongest) * dot(flow, normal) / (length2(normal) + TINY);
    return 0.25 * (normal * pressure + flow * min(swept * frame.skin_friction, 0.5 * strongest));
}

fn stuffing_force(particle: u32, time: u32) -> vec3f {
    let pressure = bitcast<f32>(word(at.pressures, particle));
    var force = vec3f();
    if pressure == 0.0 {
        return force;
    }
    let quads = uses(at.quad_starts, particle);
    for (var k = quads.x; k < quads.y; k++) {
        let corners = quad_corners(word(at.quad_uses, k) / 4u);
        let diagonal = settled_after(corners.y, time).position - settled_after(corners.x, time).position;
        let across = settled_after(corners.z, time).position - settled_after(corners.w, time).position;
        force += cross(diagonal, across) * (pressure / select(8.0, 6.0, corners.w == corners.x));
    }
    let own = settled_after(particle, time);
    let ties = uses(at.tie_starts, particle);
    for (var k = ties.x; k < ties.y; k++) {
        let used = word(at.tie_uses, k);
        // Two particles, stiffness and viscosity.
        let tie = model[at.ties + used / 4u];
        let twin = settled_after(select(tie.x, tie.y, used % 4u == 0u), time);
        force += bitcast<f32>(tie.z) * (twin.position - own.position) + bitcast<f32>(tie.w) * (twin.last_move - own.last_move);
    }
    return force;
}

fn gather_forces(particle: u32, time: u32) {
    if particle >= at.particles {
        return;
    }
    var force = bitcast<f32>(word(at.masses, particle)) * frame.gravity.xyz + stuffing_force(particle, time);
    let hinges = uses(at.hinge_starts, particle);
    for (var k = hinges.x; k < hinges.y; k++) {
        let used = word(at.hinge_uses, k);
        let out = at.hinge_forces + 3u * (used / 4u);
        if used % 4u == 0u {
            force -= state[out].xyz + state[out + 1u].xyz + state[out + 2u].xyz;
        } else {
            force += state[out + used % 4u - 1u].xyz;
        }
    }
    if frame.pressure > 0.0 {
        let quads = uses(at.quad_starts, particle);
        for (var k = quads.x; k < quads.y; k++) {
            let quad = word(at.quad_uses, k) / 4u;
            let corners = quad_corners(quad);
            force += air_share(quad, time) * select(1.0, 2.0, corners.x == particle && corners.w == particle);
        }
    }

    let last_move = settled_after(particle, time).last_move;
    let wound = state[at.grips + particle].xyz + GRIP_STIFFNESS / f32(frame.force_interval) * last_move;
    let firmest = max(frame.stilling - STILLING, 0.0) * frame.dt * frame.dt;
    let grip = wound * min(firmest / (length(wound) + TINY), 1.0);
    state[at.grips + particle] = vec4(grip, 0.0);

    let held = state[at.pushes + particle].xyz;
    let change = force * (inverse_mass(particle) * frame.dt * frame.dt) - grip - held;
    let speed = length(last_move) / frame.dt;
    let spare = max(1.0 - frame.drag * frame.dt, 0.0);
    let decay = min(frame.stilling * frame.dt / (STILLING_SPEED + speed), spare);
    state[at.pushes + particle] = vec4(held + FORCE_SMOOTHING * change, decay);
    state[at.kicks + particle] = vec4((1.0 - FORCE_SMOOTHING) * f32(frame.force_interval) * change, 0.0);
}
