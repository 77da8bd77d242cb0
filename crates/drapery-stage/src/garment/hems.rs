//! A garment's open edges: where it may be sewn to another, and which of them is its top.

use drapery_geom::boundary;
use drapery_scene::Aabb;
use glam::Vec3;

use super::{Welded, area_vector, corners};

/// A hem faces a direction if it is within the angle that has this cosine, along the surface.
const FACING: f32 = 0.7;
/// A side lies within this share of the cloth's length from its end.
const SIDE_DEPTH: f32 = 0.25;
/// Failing a hem there, it is all within this share.
const BAND: f32 = 0.03;

/// The distinct points of the hems.
pub(crate) fn seam_points(surface: &Welded) -> Vec<Vec3> {
    boundary(&surface.triangles).iter().map(|edge| surface.points[edge[0] as usize]).collect()
}

/// The welded vertices at the `outward` end of some of a surface's `triangles`.
pub(crate) fn side(points: &[Vec3], triangles: &[[u32; 3]], outward: Vec3) -> Vec<u32> {
    let height = |vertex: u32| points[vertex as usize].dot(outward);
    let span = Aabb::from_points(triangles.as_flattened().iter().map(|&v| Vec3::splat(height(v))));
    let is_within =
        |share: f32, vertex: u32| height(vertex) >= span.max().x - share * span.size().x;
    let faces_outward = |&edge: &[u32; 3]| {
        let ([from, to, _], normal) =
            (corners(points, edge), area_vector(points, edge).normalize_or_zero());
        let uphill = outward.reject_from_normalized(normal).normalize_or_zero();
        (to - from).cross(normal).normalize_or_zero().dot(uphill) > FACING
    };
    let hem = boundary(triangles).into_iter().filter(faces_outward).map(|[from, to, _]| [from, to]);
    let hem: Vec<u32> =
        hem.filter(|ends| ends.iter().all(|&v| is_within(SIDE_DEPTH, v))).flatten().collect();
    if hem.is_empty() {
        return triangles.as_flattened().iter().copied().filter(|&v| is_within(BAND, v)).collect();
    }
    hem
}
