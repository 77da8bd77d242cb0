//! Where the edges of one triangle pass through another. In f64, as the report's count is.

use glam::{DVec3, Vec3};

#[derive(Debug, Clone, Copy)]
pub(super) struct Piercing {
    /// The corner at which the edge starts. It ends at the next.
    pub corner: usize,
    /// The share of the edge that lies before the triangle.
    pub along: f32,
    /// Whether the edge starts on the side that the triangle faces.
    pub from_front: bool,
}

impl Piercing {
    /// The edge's two ends among `corners`, each with its distance from the triangle as a share of
    /// the edge, and whether it is in front.
    pub fn ends<T: Copy>(&self, corners: [T; 3]) -> [(T, f32, bool); 2] {
        [
            (corners[self.corner], self.along, self.from_front),
            (corners[(self.corner + 1) % 3], 1.0 - self.along, !self.from_front),
        ]
    }

    pub fn point(&self, corners: [Vec3; 3]) -> Vec3 {
        corners[self.corner].lerp(corners[(self.corner + 1) % 3], self.along)
    }
}

/// The edges of `ours` that pass strictly through `theirs`, and end at none of its corners.
pub(super) fn piercings(ours: [Vec3; 3], theirs: [Vec3; 3]) -> impl Iterator<Item = Piercing> {
    let [a, b, c] = theirs.map(DVec3::from);
    let normal = (b - a).cross(c - a);
    let height = |corner: usize| normal.dot(DVec3::from(ours[corner]) - a);
    let heights = [height(0), height(1), height(2)];
    (0..3).filter_map(move |corner| {
        let (start, end) = (heights[corner], heights[(corner + 1) % 3]);
        let is_shared = |corner: usize| theirs.contains(&ours[corner % 3]);
        if start * end >= 0.0 || is_shared(corner) || is_shared(corner + 1) {
            return None;
        }
        let [from, to] = [corner, (corner + 1) % 3].map(|k| DVec3::from(ours[k]));
        let sides =
            [(a, b), (b, c), (c, a)].map(|(p, q)| (to - from).dot((p - from).cross(q - from)));
        let inside = sides.iter().all(|&side| side > 0.0) || sides.iter().all(|&side| side < 0.0);
        let along = (start / (start - end)) as f32;
        inside.then_some(Piercing { corner, along, from_front: start > 0.0 })
    })
}

/// A quick test of whether a triangle has corners of its own on both sides of the plane of `ours`.
/// Most that lie near do not, and so cannot cross it.
pub(super) fn straddles(ours: [Vec3; 3]) -> impl Fn([Vec3; 3]) -> bool {
    let [a, b, c] = ours.map(DVec3::from);
    let normal = (b - a).cross(c - a);
    move |theirs| {
        let (mut above, mut below, mut level, mut own) = (true, true, true, 0);
        for corner in &theirs {
            let is_shared = (*corner == ours[0]) | (*corner == ours[1]) | (*corner == ours[2]);
            let height = normal.dot(DVec3::from(*corner) - a);
            above &= is_shared | (height > 0.0);
            below &= is_shared | (height < 0.0);
            level &= is_shared | (height == 0.0);
            own += u8::from(!is_shared);
        }
        own > 1 && !(above || below || level && normal != DVec3::ZERO)
    }
}

pub(super) fn unit_normal([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a).normalize_or_zero()
}

/// The weights of a triangle's corners at a point in it.
pub(super) fn barycentric(point: Vec3, [a, b, c]: [Vec3; 3]) -> Vec3 {
    let areas =
        Vec3::from([(b, c), (c, a), (a, b)].map(|(p, q)| (p - point).cross(q - point).length()));
    (areas + f32::MIN_POSITIVE) / (areas + f32::MIN_POSITIVE).element_sum()
}

#[cfg(test)]
mod tests {
    use drapery_geom::triangles_cross;

    use super::*;

    #[test]
    fn quick_test_turns_away_no_pair_that_crosses() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut triangle = || [(); 3].map(|()| Vec3::from([(); 3].map(|()| random.f32())));
        let mut turned_away = 0;
        for shared in (0..3).cycle().take(3000) {
            let (a, mut b) = (triangle(), triangle());
            b[..shared].copy_from_slice(&a[3 - shared..]);
            if !straddles(a)(b) {
                assert_eq!(piercings(a, b).count() + piercings(b, a).count(), 0);
                turned_away += 1;
            }
        }
        assert!(turned_away > 1500, "{turned_away}");
    }

    #[test]
    fn agrees_with_the_reports_test_and_finds_points_on_both_triangles() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut triangle = || [(); 3].map(|()| Vec3::from([(); 3].map(|()| random.f32())));
        let mut crossed = 0;
        for _ in 0..2000 {
            let (a, b) = (triangle(), triangle());
            let count = piercings(a, b).count() + piercings(b, a).count();
            assert_eq!(count, if triangles_cross(a, b) { 2 } else { 0 });
            for piercing in piercings(a, b) {
                let (point, [p, q, r]) = (piercing.point(a), b);
                let weights = barycentric(point, b);
                assert!(point.distance(weights.x * p + weights.y * q + weights.z * r) < 1e-4);
                assert_eq!(piercing.from_front, unit_normal(b).dot(a[piercing.corner] - p) > 0.0);
                crossed += 1;
            }
        }
        assert!(crossed > 200);
    }
}
