// Closest points and crossings: the counterparts of closest/cpu.rs and `triangles_cross`.

struct Closest {
    // From the second feature's closest point to the first's.
    offset: vec3f,
    // `offset` as a sum over the four points.
    weights: vec4f,
}

fn unit_ratio(numerator: f32, denominator: f32) -> f32 {
    return clamp(numerator, 0.0, denominator) / (denominator + TINY);
}

fn vertex_face(vertex: vec3f, a: vec3f, b: vec3f, c: vec3f) -> Closest {
    let point = vertex - a;
    let edges = mat2x3f(b - a, c - a);
    let normal = cross(edges[0], edges[1]);
    let area = length2(normal);
    let turned = cross(normal, point);
    var uv = vec2(dot(turned, edges[1]), -dot(turned, edges[0]));
    if area > 1e-10 * length2(edges[0]) * length2(edges[1]) && all(uv >= vec2(0.0)) && uv.x + uv.y <= area {
        uv /= area;
    } else {
        let far = unit_ratio(dot(vertex - b, c - b), length2(c - b));
        uv = vec2(1.0 - far, far);
        for (var k = 0u; k < 2u; k++) {
            var rim = vec2(0.0);
            rim[k] = unit_ratio(dot(point, edges[k]), length2(edges[k]));
            uv = select(uv, rim, length2(point - edges * rim) <= length2(point - edges * uv));
        }
    }
    return Closest(point - edges * uv, vec4(1.0, uv.x + uv.y - 1.0, -uv));
}

fn edge_edge(a: vec3f, b: vec3f, c: vec3f, d: vec3f) -> Closest {
    let between = a - c;
    let e1 = b - a;
    let e2 = d - c;
    let normal = cross(e1, e2);
    let guess = unit_ratio(dot(cross(e2, between), normal), length2(normal));
    let t = unit_ratio(dot(between + guess * e1, e2), length2(e2));
    let s = unit_ratio(dot(t * e2 - between, e1), length2(e1));
    return Closest(between + s * e1 - t * e2, vec4(1.0 - s, s, t - 1.0, -t));
}

// Whether an edge of `ours` passes through `theirs`.
fn pierces(ours: mat3x3f, theirs: mat3x3f) -> bool {
    let normal = cross(theirs[1] - theirs[0], theirs[2] - theirs[0]);
    for (var k = 0u; k < 3u; k++) {
        let corners = mat3x3f(theirs[0] - ours[k], theirs[1] - ours[k], theirs[2] - ours[k]);
        let edge = ours[(k + 1u) % 3u] - ours[k];
        let sides = edge * mat3x3f(cross(corners[0], corners[1]), cross(corners[1], corners[2]), cross(corners[2], corners[0]));
        let straddles = sign(dot(normal, corners[0])) * sign(dot(normal, corners[0] - edge)) < 0.0;
        if straddles && (all(sides > vec3(0.0)) || all(sides < vec3(0.0))) {
            return true;
        }
    }
    return false;
}
