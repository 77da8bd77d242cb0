//! Two points of convex sets are the closest if, and only if, the planes through them that are
//! square to the line between them have each set wholly on its own side. That is the oracle here.

use fearless_simd::{Level, dispatch};
use glam::{Vec3, Vec3A};

use super::cpu::{Features, closest};
use crate::solver::cpu::lanes::Vectors;

/// Points in a unit cube. Some repeat an earlier one, or lie on or very near a line through two.
pub(crate) fn awkward_points<const N: usize>(random: &mut fastrand::Rng) -> [Vec3A; N] {
    let mut points = [Vec3A::ZERO; N];
    for k in 0..N {
        let anywhere = Vec3A::from([(); 3].map(|()| random.f32()));
        let [a, b] = [(); 2].map(|()| points[random.usize(..k.max(1))]);
        points[k] = match random.u8(..12) {
            0 => a,
            1 => a.lerp(b, random.f32()),
            2 => a.lerp(b, random.f32()) + 1e-3 * anywhere,
            _ => anywhere,
        };
    }
    points
}

/// Asserts that `weights` pick the closest points of two convex hulls, and that `offset` joins them.
#[track_caller]
pub(crate) fn assert_closest(hulls: [&[Vec3A]; 2], weights: [&[f32]; 2], offset: Vec3A) {
    let [first, second] = [0, 1].map(|k| {
        let total: f32 = weights[k].iter().sum();
        assert!((total - 1.0).abs() < 1e-4 && weights[k].iter().all(|&w| w > -1e-5), "{weights:?}");
        hulls[k].iter().zip(weights[k]).map(|(&point, &weight)| weight * point).sum::<Vec3A>()
    });
    assert!(offset.distance(first - second) < 1e-4, "{hulls:?}: {offset}");
    let ours = hulls[0].iter().map(|&point| offset.dot(first - point));
    let theirs = hulls[1].iter().map(|&point| offset.dot(point - second));
    assert!(ours.chain(theirs).all(|beyond| beyond < 1e-4), "{hulls:?}: {offset}");
}

fn closest_of(features: Features, points: [Vec3A; 4]) -> (Vec3A, [f32; 4]) {
    dispatch!(Level::new(), simd => {
        let found = closest(simd, features, points.map(|point| Vectors::splat(simd, point)));
        (found.offset.lane(0), found.weights.map(|weight| weight[0]))
    })
}

#[test]
fn points_are_the_closest_even_on_degenerate_features() {
    let mut random = fastrand::Rng::with_seed(1);
    for features in Features::ALL {
        for _ in 0..20_000 {
            let points = awkward_points(&mut random);
            let (offset, weights) = closest_of(features, points);
            let (hulls, (ours, theirs)) =
                (points.split_at(features.split()), weights.split_at(features.split()));
            let theirs: Vec<f32> = theirs.iter().map(|weight| -weight).collect();
            assert_closest(hulls.into(), [ours, &theirs], offset);
        }
    }
}

#[test]
fn parallel_edges_are_as_far_apart_as_their_lines() {
    let points = [Vec3::ZERO, Vec3::X, Vec3::new(0.4, 0.3, 0.0), Vec3::new(2.0, 0.3, 0.0)];
    let (offset, _) = closest_of(Features::EdgeEdge, points.map(Vec3A::from));
    assert!(offset.distance(Vec3A::NEG_Y * 0.3) < 1e-6, "{offset}");
}

#[test]
fn height_over_a_sliver_is_exact() {
    let points = [[0.5, 1e-4, 2e-4], [0.0; 3], [1.0, 0.0, 0.0], [0.5, 0.0, 1e-3]];
    let (offset, _) = closest_of(Features::VertexFace, points.map(Vec3A::from));
    assert!(offset.distance(1e-4 * Vec3A::Y) < 1e-7, "{offset}");
}
