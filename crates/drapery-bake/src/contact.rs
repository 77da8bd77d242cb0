//! Whether triangles are apart, by the separating axis theorem.

use std::sync::Arc;

use drapery_geom::{TriangleBvh, triangles_cross};
use drapery_scene::{Aabb, WorldTriangles};
use glam::{Mat3A, Vec3, Vec3A};
use rayon::prelude::*;

pub(crate) type Triangle = [Vec3A; 3];

pub(crate) fn corners(positions: &[Vec3], triangle: [u32; 3]) -> Triangle {
    triangle.map(|vertex| positions[vertex as usize].into())
}

pub(crate) fn bounds(triangle: Triangle) -> Aabb {
    Aabb::from_points(triangle.map(Vec3::from))
}

/// Unit directions, both ways, one of which separates the triangles if they do not meet.
pub(crate) fn axes(a: Triangle, b: Triangle) -> impl Iterator<Item = Vec3A> {
    let edges = |[p, q, r]: Triangle| [q - p, r - q, p - r].map(Vec3A::normalize_or_zero);
    let (a, b) = (edges(a), edges(b));
    let normals = [b[0].cross(b[1]), a[0].cross(a[1])];
    let across = a.into_iter().flat_map(move |a| b.map(|b| a.cross(b)));
    let in_plane = a.into_iter().chain(b).map(move |edge| normals[1].cross(edge));
    let all = normals.into_iter().chain(across).chain(in_plane);
    all.filter_map(Vec3A::try_normalize).flat_map(|axis| [axis, -axis])
}

/// How far `a` lies beyond `b` along `axis`; negative if they overlap on it.
pub(crate) fn gap(a: Triangle, b: Triangle, axis: Vec3A) -> f32 {
    let heights = |triangle: Triangle| Vec3A::from(triangle.map(|p| (p - b[0]).dot(axis)));
    heights(a).min_element() - heights(b).max_element()
}

/// Triangles in the scene's space, ready to be asked what is near.
pub(crate) struct Soup {
    positions: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    tree: TriangleBvh,
    /// More triangles, which other soups have too.
    shared: Option<Arc<Soup>>,
}

impl Soup {
    pub fn new(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Self {
        Self { tree: TriangleBvh::new(&positions, &triangles), positions, triangles, shared: None }
    }

    /// `shared` and some more.
    pub fn adding(shared: &Arc<Self>, more: WorldTriangles) -> Self {
        Self { shared: Some(shared.clone()), ..Self::new(more.positions, more.triangles) }
    }

    pub fn near(&self, region: Aabb, mut visit: impl FnMut(Triangle)) {
        let layers = std::iter::successors(Some(self), |soup| soup.shared.as_deref());
        layers.for_each(|soup| soup.own_near(region, &mut visit));
    }

    fn own_near(&self, region: Aabb, visit: &mut impl FnMut(Triangle)) {
        self.tree.query_box(&region, |index| {
            let triangle = corners(&self.positions, self.triangles[index]);
            if bounds(triangle).intersects(&region) {
                visit(triangle);
            }
        });
    }

    /// The way from the nearest point of any triangle to `point`, if one is within `reach`.
    pub fn offset_of(&self, point: Vec3, reach: f32) -> Option<Vec3> {
        let layers = std::iter::successors(Some(self), |soup| soup.shared.as_deref());
        let hits = layers.filter_map(|soup| Some((soup, soup.tree.nearest_point(point, reach)?)));
        let (soup, hit) = hits.min_by(|a, b| a.1.distance.total_cmp(&b.1.distance))?;
        let [a, b, c] = corners(&soup.positions, soup.triangles[hit.triangle]);
        Some(point - Mat3A::from_cols(a, b, c) * hit.barycentric)
    }

    /// Whether any triangle may be within `margin` of `triangle`.
    pub fn touches(&self, triangle: Triangle, margin: f32) -> bool {
        let mut touches = false;
        self.near(bounds(triangle).padded(margin), |other| {
            touches |= !axes(triangle, other).any(|axis| gap(triangle, other, axis) >= margin);
        });
        touches
    }

    pub fn count_crossing(&self, triangle: Triangle) -> usize {
        let mut count = 0;
        self.near(bounds(triangle), |other| {
            count += usize::from(triangles_cross(triangle.map(Vec3::from), other.map(Vec3::from)));
        });
        count
    }

    /// The pairs that cross, of one of these triangles and one of a mesh's.
    pub fn crossings(&self, positions: &[Vec3], triangles: &[[u32; 3]]) -> usize {
        triangles.par_iter().map(|&t| self.count_crossing(corners(positions, t))).sum()
    }
}
