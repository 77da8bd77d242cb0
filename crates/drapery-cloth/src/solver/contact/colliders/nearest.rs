//! The distance from a particle or a triangle of the cloth to collider triangles.

use fearless_simd::prelude::*;
use glam::Vec3A;

use super::THIN;
use crate::solver::contact::closest::cpu::{Features, closest};
use crate::solver::cpu::extremes::Extremes;
use crate::solver::cpu::gather::Packed;
use crate::solver::cpu::lanes::{Floats, Vectors, bits, least};
use crate::solver::cpu::unroll::unroll;

/// The nearest points of the cloth and a collider triangle.
#[derive(Clone, Copy)]
pub(super) struct Meeting<const N: usize> {
    /// From theirs to ours.
    pub offset: Vec3A,
    pub ours: [f32; N],
    pub theirs: [f32; 3],
}

/// No more than each triangle's distance from our points, and the triangles that may cross them.
#[inline(always)]
pub(super) fn lower_bound<S: Simd, const N: usize>(
    simd: S,
    points: [Vec3A; N],
    [a, b, c]: [Vectors<S>; 3],
) -> (Floats<S>, u16) {
    let &[p, q, r] = &points[..] else {
        return (
            closest(simd, Features::VertexFace, [Vectors::splat(simd, points[0]), a, b, c])
                .offset
                .length(),
            0,
        );
    };
    // Separations along our normal and across its edges are at right angles, so they add up.
    let normal = (q - p).cross(r - p);
    let is_thin = normal.length_squared() <= THIN * p.distance_squared(q) * p.distance_squared(r);
    let normal = if is_thin { Vec3A::ZERO } else { normal.normalize_or_zero() };
    let (low, high) = extent(Vectors::splat(simd, normal), [a, b, c]);
    let above = (low - normal.dot(p)).greater(-high + normal.dot(p)).greater(0.0);
    let mut beside = Floats::splat(simd, 0.0);
    unroll!(3, |k| {
        let (from, to) = [(p, q), (q, r), (r, p)][k];
        let outward = (to - from).cross(normal).normalize_or_zero();
        beside =
            beside.greater(extent(Vectors::splat(simd, outward), [a, b, c]).0 - outward.dot(from));
    });
    let theirs = (b - a).cross(c - a);
    let least_area = (b - a).length_squared() * (c - a).length_squared() * THIN;
    let (area, zero) = (theirs.length_squared(), Floats::splat(simd, 0.0));
    let theirs = theirs * area.simd_gt(least_area).select(area.sqrt().recip(), zero);
    let (low, high) = extent(
        theirs,
        [Vectors::splat(simd, p) - a, Vectors::splat(simd, q) - a, Vectors::splat(simd, r) - a],
    );
    let bound = above.mul_add(above, beside * beside).sqrt().greater(low).greater(-high);
    (bound, bits(bound.simd_le(0.0)))
}

#[inline(always)]
fn extent<S: Simd>(direction: Vectors<S>, [a, b, c]: [Vectors<S>; 3]) -> (Floats<S>, Floats<S>) {
    let (a, b, c) = (direction.dot(a), direction.dot(b), direction.dot(c));
    (a.lesser(b).lesser(c), a.greater(b).greater(c))
}

/// Tries every pair of features at once, one to a lane.
#[inline(always)]
pub(super) fn meet<S: Simd, const N: usize>(
    simd: S,
    ours: [Vec3A; N],
    theirs: [Vec3A; 3],
) -> Meeting<N> {
    // Points 0 to 2 are ours and 3 to 5 theirs.
    const VERTEX_FACE: [[u32; 4]; 6] =
        [[0, 3, 4, 5], [1, 3, 4, 5], [2, 3, 4, 5], [3, 0, 1, 2], [4, 0, 1, 2], [5, 0, 1, 2]];
    const EDGE_EDGE: [[[u32; 4]; 5]; 2] = [
        [[0, 1, 3, 4], [0, 1, 4, 5], [0, 1, 5, 3], [1, 2, 3, 4], [1, 2, 4, 5]],
        [[1, 2, 4, 5], [1, 2, 5, 3], [2, 0, 3, 4], [2, 0, 4, 5], [2, 0, 5, 3]],
    ];
    let points = [ours[0], ours[1 % N], ours[2 % N], theirs[0], theirs[1], theirs[2]];
    let mut best = best_lane(simd, Features::VertexFace, &VERTEX_FACE, &points);
    if N > 1 {
        for edges in [
            best_lane(simd, Features::EdgeEdge, &EDGE_EDGE[0], &points),
            best_lane(simd, Features::EdgeEdge, &EDGE_EDGE[1], &points),
        ] {
            if edges.offset.length_squared() < best.offset.length_squared() {
                best = edges;
            }
        }
    }
    best
}

#[inline(always)]
fn best_lane<S: Simd, const N: usize>(
    simd: S,
    features: Features,
    pairs: &[[u32; 4]],
    points: &[Vec3A; 6],
) -> Meeting<N> {
    let mut corners = [Vectors::splat(simd, Vec3A::ZERO); 4];
    unroll!(4, |k| {
        let point = |lane: usize| points[pairs[lane % pairs.len()][k] as usize];
        corners[k] = Packed::from_fn(simd, point).unpack();
    });
    let closest = closest(simd, features, corners);
    let (lane, _) = least(closest.offset.length_squared());
    let pair = pairs[lane % pairs.len()];
    let sign = if pair[0] < 3 { 1.0 } else { -1.0 };
    let mut meeting =
        Meeting { offset: sign * closest.offset.lane(lane), ours: [0.0; N], theirs: [0.0; 3] };
    for (point, weights) in pair.into_iter().zip(&closest.weights) {
        match point as usize {
            point @ 0..3 => meeting.ours[point % N] += weights[lane].abs(),
            point => meeting.theirs[point % 3] += weights[lane].abs(),
        }
    }
    meeting
}

#[cfg(test)]
mod tests {
    use drapery_geom::triangles_cross;
    use fearless_simd::{Level, dispatch};

    use super::*;
    use crate::solver::contact::closest::tests::{assert_closest, awkward_points};

    /// Checks both kernels on one pair, and returns whether it crosses.
    fn check<const N: usize>(ours: [Vec3A; N], theirs: [Vec3A; 3]) -> bool {
        let (meeting, bound, suspects) = dispatch!(Level::new(), simd => {
            let lanes = theirs.map(|corner| Vectors::splat(simd, corner));
            let (bound, suspects) = lower_bound(simd, ours, lanes);
            (meet(simd, ours, theirs), bound[0], suspects)
        });
        let triangle = std::array::from_fn(|k| ours[k % N].into());
        let crosses = N == 3 && triangles_cross(triangle, theirs.map(Into::into));
        if crosses {
            assert!(suspects != 0 || bound < 1e-5, "{ours:?} {theirs:?}");
        } else {
            assert!(bound <= meeting.offset.length() + 1e-4, "{ours:?} {theirs:?}");
            assert_closest([&ours, &theirs], [&meeting.ours, &meeting.theirs], meeting.offset);
        }
        crosses
    }

    #[test]
    fn meetings_are_the_closest_and_bounds_are_below_them() {
        let (mut random, mut crossed) = (fastrand::Rng::with_seed(2), 0);
        for _ in 0..10_000 {
            let (ours, theirs) = (awkward_points::<3>(&mut random), awkward_points(&mut random));
            check([ours[2]], theirs);
            crossed += usize::from(check(ours, theirs));
        }
        assert!(crossed > 500, "{crossed}");
    }
}
