//! Whether surfaces pass through each other. In f64, so that the answer does not depend on scale.

use glam::{DVec3, Vec3};

/// Whether an edge of either triangle passes strictly through the other. An edge that ends at one of
/// the other's corners does not count.
pub fn triangles_cross(a: [Vec3; 3], b: [Vec3; 3]) -> bool {
    let widened = |[p, q, r]: [Vec3; 3]| [p.as_dvec3(), q.as_dvec3(), r.as_dvec3()];
    let (a, b) = (widened(a), widened(b));
    has_edge_through(a, b) || has_edge_through(b, a)
}

fn has_edge_through(ours: [DVec3; 3], theirs @ [a, b, c]: [DVec3; 3]) -> bool {
    let normal = (b - a).cross(c - a);
    let heights = [normal.dot(ours[0] - a), normal.dot(ours[1] - a), normal.dot(ours[2] - a)];
    // A shared corner lies in their plane, whatever rounding says.
    let height =
        |k: usize| if (ours[k] == a) | (ours[k] == b) | (ours[k] == c) { 0.0 } else { heights[k] };
    let [p, q, r] = [height(0), height(1), height(2)];
    (p * q < 0.0 && line_meets(ours[0], ours[1], theirs))
        || (q * r < 0.0 && line_meets(ours[1], ours[2], theirs))
        || (r * p < 0.0 && line_meets(ours[2], ours[0], theirs))
}

fn line_meets(from: DVec3, to: DVec3, [a, b, c]: [DVec3; 3]) -> bool {
    let sides = [(a, b), (b, c), (c, a)].map(|(p, q)| (to - from).dot((p - from).cross(q - from)));
    sides.iter().all(|&side| side > 0.0) || sides.iter().all(|&side| side < 0.0)
}
