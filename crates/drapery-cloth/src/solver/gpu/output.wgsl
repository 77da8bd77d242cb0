// What leaves the solver: vertices for drawing, and the mirror that the CPU reads later.

@group(1) @binding(0) var<uniform> piece: PieceParams;
@group(1) @binding(1) var<storage, read_write> vertices: array<f32>;

@compute @workgroup_size(GROUP)
fn write_mirror(@builtin(global_invocation_id) id: vec3u) {
    if id.x < at.particles {
        let particle = settled(id.x);
        state[at.mirror + 2u * id.x] = vec4(particle.position, f32(take(counter(id.x, MARKS))));
        state[at.mirror + 2u * id.x + 1u] = vec4(particle.last_move / frame.dt, 0.0);
    }
    // The counts follow the particles, in the order in which mirror.rs reads them. The clock
    // shows that this frame has run.
    if id.x == 0u {
        let dropped = atomicLoad(&counters[PAIR_COUNT]) - pair_count();
        state[at.mirror + 2u * at.particles] = vec4f(vec4(take(BROAD_PHASES), pair_count(), dropped, frame.clock & 0xffffu));
        state[at.mirror + 2u * at.particles + 1u] = vec4f(vec4(take(SELF_CONTACTS), take(COLLIDER_CONTACTS), take(SEARCHES), 0u));
    }
}

fn mirrored(particle: u32) -> vec3f {
    return state[at.mirror + 2u * particle].xyz;
}

@compute @workgroup_size(GROUP)
fn write_vertices(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= piece.count {
        return;
    }
    // Twice the particle, plus one if the vertex faces the other way.
    let vertex = word(at.vertices, piece.first + id.x);
    var normal = vec3f();
    let quads = uses(at.quad_starts, vertex / 2u);
    for (var k = quads.x; k < quads.y; k++) {
        let corners = quad_corners(word(at.quad_uses, k) / 4u);
        normal += cross(mirrored(corners.y) - mirrored(corners.x), mirrored(corners.z) - mirrored(corners.w));
    }
    normal = select(normal, vec3(0.0, 1.0, 0.0), length2(normal) < TINY) * select(1.0, -1.0, vertex % 2u == 1u);

    let position = piece.transform * vec4(mirrored(vertex / 2u), 1.0);
    normal = unit((piece.normal_transform * vec4(normal, 0.0)).xyz);
    for (var axis = 0u; axis < 3u; axis++) {
        vertices[6u * id.x + axis] = position[axis];
        vertices[6u * id.x + 3u + axis] = normal[axis];
    }
}
