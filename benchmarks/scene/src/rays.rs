//! Incoherent rays at a lumpy ball of a million triangles, beside Embree.

use std::f32::consts::{PI, TAU};

use drapery_geom::glam::{Vec2, Vec3};
use drapery_geom::{Ray, TriangleBvh};

use crate::embree::Embree;
use crate::{medians, milliseconds, report};

const SIDE: u32 = 709;
const RAYS: usize = 300_000;

fn lumpy_ball() -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let vertex = |i: u32| {
        let [u, v] = [i % SIDE, i / SIDE].map(|step| step as f32 / (SIDE - 1) as f32);
        let unit = (Vec2::from_angle(u * TAU) * (v * PI).sin()).extend((v * PI).cos());
        unit * (1.0 + 0.2 * (unit * 9.0).map(f32::sin).element_product())
    };
    let cells = (0..SIDE * (SIDE - 1)).filter(|i| i % SIDE < SIDE - 1);
    let triangles = cells.flat_map(|i| [[i, i + SIDE, i + 1], [i + 1, i + SIDE, i + SIDE + 1]]);
    ((0..SIDE * SIDE).map(vertex).collect(), triangles.collect())
}

pub fn nearest_hits() {
    let (positions, triangles) = lumpy_ball();
    let mut random = fastrand::Rng::with_seed(2);
    let mut point = || Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0;
    let aim = |origin: Vec3, target: Vec3| Ray::new(origin, target - origin);
    let rays: Vec<_> = (0..RAYS).map(|_| aim(point().normalize() * 3.0, point())).collect();
    let (embree, mut bvh) = (Embree::new(&positions, &triangles), TriangleBvh::default());
    let build = milliseconds(|| bvh = TriangleBvh::new(&positions, &triangles));
    let distance =
        |ray| bvh.nearest_hit(ray, f32::INFINITY).map_or(f32::INFINITY, |hit| hit.distance);
    let (mut theirs, mut ours) = (Vec::new(), Vec::new());
    let [their_time, our_time] = medians(|_| {
        let their_time =
            milliseconds(|| theirs = rays.iter().map(|ray| embree.distance(ray)).collect());
        [their_time, milliseconds(|| ours = rays.iter().map(distance).collect())]
    });
    // Embree's fastest mode is not watertight, so a rare ray may slip through there.
    let differing =
        theirs.iter().zip(&ours).filter(|&(a, b)| a != b && (a - b).abs() > 1e-3).count();
    assert!(differing <= RAYS / 20_000, "{differing} rays disagree");
    assert!(
        theirs.iter().zip(&ours).all(|(theirs, ours)| *ours <= theirs + 1e-3),
        "we missed a hit"
    );
    report("300,000 nearest hits, 1M triangles", "Embree", their_time, our_time);
    println!("{differing} rays disagree; Drapery built its BVH in {build:.0} ms");
}
