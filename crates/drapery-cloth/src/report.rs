//! Measuring a cloth's state from its geometry alone.

use drapery_geom::triangles_cross;
use glam::{Vec3, Vec3A};

use crate::colliders::Obstacles;
use crate::order::{float_key, sort_by_key};
use crate::topology::Model;
use crate::tree::{Bounds, LANES, Tree};

/// How well a cloth lies. See [`Cloth::report`](crate::Cloth::report).
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The mean over all triangles of the relative change in length of warp and weft.
    pub mean_strain: f32,
    /// The strain that 99% of those stay under.
    pub p99_strain: f32,
    /// The worst of them.
    pub max_strain: f32,
    /// Pairs of a cloth triangle and a collider triangle that cross, plus vertices inside a plane,
    /// sphere or capsule.
    pub collider_crossings: usize,
    /// Pairs of cloth triangles that cross.
    pub self_crossings: usize,
}

impl Report {
    pub(crate) fn new(model: &Model, positions: &[Vec3], obstacles: &Obstacles) -> Self {
        let mut strains: Vec<f32> =
            yarn_strains(model, positions).flat_map(|(_, strains)| strains).collect();
        sort_by_key(&mut strains, |&strain| float_key(strain));
        let triangles: Vec<_> =
            model.triangles.iter().map(|t| t.map(|p| positions[p as usize])).collect();
        Self {
            mean_strain: (strains.iter().map(|&s| f64::from(s)).sum::<f64>() / strains.len() as f64)
                as f32,
            p99_strain: strains[strains.len() * 99 / 100],
            max_strain: strains[strains.len() - 1],
            collider_crossings: triangles
                .iter()
                .map(|&triangle| facets_crossed(obstacles, triangle))
                .sum::<usize>()
                + positions.iter().filter(|&&point| is_inside(obstacles, point.into())).count(),
            self_crossings: self_crossings(&triangles),
        }
    }
}

/// Each triangle's particles, with the size of its warp and weft strain.
pub(crate) fn yarn_strains(
    model: &Model,
    positions: &[Vec3],
) -> impl Iterator<Item = ([u32; 3], [f32; 2])> {
    model.quads.iter().flat_map(move |quad| {
        quad.halves.iter().zip(&quad.corners()[2..]).map(move |(half, &wing)| {
            let particles = [quad.particles[0], quad.particles[1], wing];
            let [a, b, c] = particles.map(|particle| positions[particle as usize]);
            (
                particles,
                [half.warp, half.weft]
                    .map(|yarn| ((yarn.x * (b - a) + yarn.y * (c - a)).length() - 1.0).abs()),
            )
        })
    })
}

fn bounds(triangle: [Vec3; 3]) -> Bounds {
    Bounds::around(triangle.map(Vec3A::from))
}

fn facets_crossed(obstacles: &Obstacles, triangle: [Vec3; 3]) -> usize {
    let near = obstacles.tree.overlapping(bounds(triangle));
    let facets = near.map(|index| obstacles.corners(index));
    facets.filter(|facet| triangles_cross(triangle, facet.map(Vec3::from))).count()
}

fn is_inside(obstacles: &Obstacles, point: Vec3A) -> bool {
    let in_capsule = |index: usize| {
        let (facets, lane) = (&obstacles.facets[index / LANES], index % LANES);
        let [a, b, _] = obstacles.corners(index);
        let along =
            ((point - a).dot(b - a) / a.distance_squared(b).max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        point.distance(a.lerp(b, along)) < facets.radius[lane]
    };
    obstacles.planes.iter().any(|plane| plane.normal.dot(point) < plane.offset)
        || obstacles.tree.overlapping(Bounds::around([point])).any(in_capsule)
}

fn self_crossings(triangles: &[[Vec3; 3]]) -> usize {
    let tree = Tree::fitted(triangles.iter().map(|&triangle| bounds(triangle)));
    let crossed = |(index, &triangle): (usize, &[Vec3; 3])| {
        let later = tree.overlapping(bounds(triangle)).filter(|&other| other > index);
        later.filter(|&other| triangles_cross(triangle, triangles[other])).count()
    };
    triangles.iter().enumerate().map(crossed).sum()
}
