//! Whether surfaces pass through each other. In f64, so that the answer does not depend on scale.

use glam::{DVec3, Vec3};

/// Whether an edge of either triangle passes strictly through the other. An edge that ends at one of
/// the other's corners does not count.
pub fn triangles_cross(a: [Vec3; 3], b: [Vec3; 3]) -> bool {
    let (a, b) = (a.map(|corner| corner.as_dvec3()), b.map(|corner| corner.as_dvec3()));
    (0..3).any(|k| pierces(a[k], a[(k + 1) % 3], b) || pierces(b[k], b[(k + 1) % 3], a))
}

fn pierces(from: DVec3, to: DVec3, corners: [DVec3; 3]) -> bool {
    let [a, b, c] = corners;
    let normal = (b - a).cross(c - a);
    if normal.dot(from - a) * normal.dot(to - a) >= 0.0
        || corners.contains(&from)
        || corners.contains(&to)
    {
        return false;
    }
    let sides = [(a, b), (b, c), (c, a)].map(|(p, q)| (to - from).dot((p - from).cross(q - from)));
    sides.iter().all(|&side| side > 0.0) || sides.iter().all(|&side| side < 0.0)
}
