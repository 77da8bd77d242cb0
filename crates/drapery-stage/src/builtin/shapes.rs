//! Smooth surfaces from rings of points.

use std::f32::consts::{PI, TAU};

use drapery_geom::smooth_normals;
use drapery_scene::Geometry;
use glam::{Affine3A, Quat, Vec2, Vec3};

/// Triangles that are being put together.
#[derive(Default)]
pub(crate) struct Shapes {
    pub positions: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

impl Shapes {
    /// Joins `rings` of `sides` points each. `point` takes a ring and a direction round it; the
    /// surface faces out if rings rise along +Y while the direction turns from +Z to +X.
    pub fn loft(&mut self, rings: usize, sides: u32, point: impl Fn(usize, Vec2) -> Vec3) {
        for ring in 0..rings {
            let first = self.positions.len() as u32;
            let around = (0..sides).map(|side| Vec2::from_angle(TAU * side as f32 / sides as f32));
            self.positions.extend(around.map(|direction| point(ring, direction)));
            for side in (0..sides).filter(|_| ring > 0) {
                let (c, d) = (first + side, first + (side + 1) % sides);
                self.triangles.extend([[c - sides, d - sides, d], [c - sides, d, c]]);
            }
        }
    }

    /// Turns a profile of radius and height, listed from the bottom up, about Y, and places it.
    pub fn lathe(&mut self, profile: &[Vec2], sides: u32, place: Affine3A) {
        self.loft(profile.len(), sides, |ring, direction| {
            let Vec2 { x: radius, y } = profile[ring];
            place.transform_point3(Vec3::new(radius * direction.y, y, radius * direction.x))
        });
    }

    /// Two balls, each a centre and a radius, and the cone between them.
    pub fn limb(&mut self, (from, start): (Vec3, f32), (to, end): (Vec3, f32), sides: u32) {
        let quarter = sides / 4;
        let arc = |step: u32| Vec2::from_angle(PI / 2.0 * (step as f32 / quarter as f32 - 1.0));
        let lower = (0..=quarter).map(|step| start * arc(step));
        let upper = (quarter..=2 * quarter).map(|i| end * arc(i) + from.distance(to) * Vec2::Y);
        let axis = (to - from).normalize_or(Vec3::Y);
        let turn = Quat::from_rotation_arc(Vec3::Y, axis);
        let profile: Vec<Vec2> = lower.chain(upper).map(|p| p.with_x(snap(p.x, start))).collect();
        self.lathe(&profile, sides, Affine3A::from_rotation_translation(turn, from));
    }

    /// With smooth normals, and without the triangles that poles collapse.
    pub fn geometry(mut self) -> Geometry {
        let area = |t: &[u32; 3]| {
            let [a, b, c] = t.map(|vertex| self.positions[vertex as usize]);
            (b - a).cross(c - a)
        };
        let triangles = std::mem::take(&mut self.triangles);
        let triangles: Vec<_> = triangles.into_iter().filter(|t| area(t) != Vec3::ZERO).collect();
        let normals = smooth_normals(&self.positions, &triangles);
        Geometry::from_triangles(self.positions, triangles).with_normals(normals)
    }
}

/// Zero, if `radius` is no more than the rounding error of something of `size`.
fn snap(radius: f32, size: f32) -> f32 {
    if radius < 1e-5 * size { 0.0 } else { radius }
}

/// Rounds a polyline by cutting its corners twice (Chaikin 1974). Its ends stay.
pub(crate) fn rounded<T>(points: &[T]) -> Vec<T>
where
    T: Copy + std::ops::Mul<f32, Output = T> + std::ops::Add<Output = T>,
{
    let cut = |points: &[T]| -> Vec<T> {
        let inner =
            points.windows(2).flat_map(|p| [0.25, 0.75].map(|t| p[0] * (1.0 - t) + p[1] * t));
        points.first().copied().into_iter().chain(inner).chain(points.last().copied()).collect()
    };
    cut(&cut(points))
}
