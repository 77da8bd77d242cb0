//! The point of a triangle that is nearest to another.

use glam::Vec3;

/// The weights of a triangle's corners at its point nearest to `point`.
pub(crate) fn on_triangle(point: Vec3, corners @ [a, b, c]: [Vec3; 3]) -> Vec3 {
    let normal = (b - a).cross(c - a).normalize_or_zero();
    let area = |p: Vec3, q: Vec3| normal.dot((p - point).cross(q - point));
    let areas = Vec3::new(area(b, c), area(c, a), area(a, b));
    if areas.min_element() > 0.0 {
        return areas / areas.element_sum();
    }
    let on_edge = |from: usize| {
        let to = (from + 1) % 3;
        let edge = corners[to] - corners[from];
        let along = (point - corners[from]).dot(edge) / edge.length_squared();
        let along = if along > 0.0 { along.min(1.0) } else { 0.0 };
        let weights = Vec3::AXES[from].lerp(Vec3::AXES[to], along);
        (point.distance_squared(corners[from] + along * edge), weights)
    };
    let nearer = |a: (f32, Vec3), b: (f32, Vec3)| if b.0 < a.0 { b } else { a };
    nearer(nearer(on_edge(0), on_edge(1)), on_edge(2)).1
}
