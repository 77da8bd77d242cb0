//! What is worked out from a garment's triangles alone: which to simulate, and how the rest follow.

mod embedding;
mod hems;
mod lighten;
mod refine;
mod trims;
mod walls;

use drapery_geom::weld_within;
use drapery_scene::Aabb;
use glam::Vec3;

pub(crate) use self::embedding::Embedding;
pub(crate) use self::hems::{seam_points, side};
pub(crate) use self::lighten::lighten;
pub(crate) use self::refine::refine;
pub(crate) use self::trims::without_trims;
pub(crate) use self::walls::one_wall;

/// Vertices closer than this share of a garment's size are meant to be one.
pub(crate) const SEAM_TOLERANCE: f32 = 1e-4;

/// Triangles that are joined wherever their vertices meet.
pub(crate) struct Welded<'a> {
    pub points: &'a [Vec3],
    /// For each point, the one that stands for it in `triangles`.
    pub firsts: Vec<u32>,
    /// In the order given.
    pub triangles: Vec<[u32; 3]>,
    /// The diagonal of its bounds.
    pub size: f32,
}

impl<'a> Welded<'a> {
    pub fn new(points: &'a [Vec3], triangles: &[[u32; 3]]) -> Self {
        let size = Aabb::from_points(points.iter().copied()).diagonal();
        let firsts = weld_within(points, SEAM_TOLERANCE * size);
        let triangles = triangles.iter().map(|it| it.map(|v| firsts[v as usize])).collect();
        Self { points, firsts, triangles, size }
    }
}

pub(crate) fn corners(points: &[Vec3], triangle: [u32; 3]) -> [Vec3; 3] {
    triangle.map(|vertex| points[vertex as usize])
}

/// A triangle's normal, as long as its area.
pub(crate) fn area_vector(points: &[Vec3], triangle: [u32; 3]) -> Vec3 {
    let [a, b, c] = corners(points, triangle);
    0.5 * (b - a).cross(c - a)
}

pub(crate) fn area(points: &[Vec3], triangles: &[[u32; 3]]) -> f32 {
    triangles.iter().map(|&triangle| area_vector(points, triangle).length()).sum()
}
