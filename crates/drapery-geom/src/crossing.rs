//! Whether surfaces pass through each other. In f64, so that the answer does not depend on scale.

use glam::{DVec3, Vec3};

/// Whether an edge of either triangle passes strictly through the other. An edge that ends at one of
/// the other's corners does not count.
pub fn triangles_cross(a: [Vec3; 3], b: [Vec3; 3]) -> bool {
    let (a, b) = (a.map(|corner| corner.as_dvec3()), b.map(|corner| corner.as_dvec3()));
    has_edge_through(a, b) || has_edge_through(b, a)
}

fn has_edge_through(ours: [DVec3; 3], theirs @ [a, b, c]: [DVec3; 3]) -> bool {
    let normal = (b - a).cross(c - a);
    let [p, q, r] = ours;
    let [p, q, r] = [(p, normal.dot(p - a)), (q, normal.dot(q - a)), (r, normal.dot(r - a))];
    let pierces = |(from, start): (DVec3, f64), (to, end): (DVec3, f64)| {
        start * end < 0.0
            && !theirs.contains(&from)
            && !theirs.contains(&to)
            && line_meets(from, to, theirs)
    };
    pierces(p, q) || pierces(q, r) || pierces(r, p)
}

fn line_meets(from: DVec3, to: DVec3, [a, b, c]: [DVec3; 3]) -> bool {
    let sides = [(a, b), (b, c), (c, a)].map(|(p, q)| (to - from).dot((p - from).cross(q - from)));
    sides.iter().all(|&side| side > 0.0) || sides.iter().all(|&side| side < 0.0)
}
