//! Drawing a pin's vertices onto the body, so that a collar does not float.
//!
//! Sending each to its own nearest point would flatten pleats, and tear the cloth between the neck
//! and an arm. So neighbours move together, and stop when the first of them touches.

use drapery_geom::TriangleBvh;
use drapery_scene::{Aabb, Drawable, Entity, WorldTriangles};
use glam::{Mat3, Vec3};

use super::Set;
use super::rig::weighted_vertices;
use crate::error::{Result, ensure};
use crate::garment::corners;

/// The gap that is left, in metres.
const GAP: f32 = 0.006;
/// Vertices are neighbours within this share of the size of all that the pin holds.
const NEIGHBOURHOOD: f32 = 0.25;
/// At most this many of them have a say.
const MOST_ASKED: usize = 256;
const STEPS: usize = 24;
const SWEEPS: usize = 4;

pub(super) fn snap(set: &Set, carrier: Option<Entity>, points: &mut [Vec3]) -> Result<()> {
    let (bounds, gap) = (Aabb::from_points(points.iter().copied()), GAP / set.unit().metres());
    let WorldTriangles { positions, triangles } = surface(set, carrier, bounds)?;
    ensure(!triangles.is_empty(), "there is nothing to snap to")?;
    let tree = TriangleBvh::new(&positions, &triangles);
    // The way out from the surface, and how far the point is along it.
    let clearance = |point: Vec3| {
        let Some(hit) = tree.nearest_point(point, f32::MAX) else { return (Vec3::ZERO, 0.0) };
        let [a, b, c] = corners(&positions, triangles[hit.triangle]);
        let (offset, normal) =
            (point - Mat3::from_cols(a, b, c) * hit.barycentric, (b - a).cross(c - a));
        let side = offset.dot(normal).signum();
        ((side * offset).normalize_or(normal.normalize_or_zero()), side * hit.distance - gap)
    };

    let (start, radius) = (points.to_vec(), NEIGHBOURHOOD * bounds.diagonal() + f32::MIN_POSITIVE);
    let asked = (0..points.len()).step_by(points.len().div_ceil(MOST_ASKED));
    let neighbours = |of: usize| {
        let start = &start;
        let say = move |other: usize| (other, 1.0 - start[of].distance(start[other]) / radius);
        asked.clone().chain([of]).map(say).filter(|it| it.1 > 0.0)
    };
    for _ in 0..STEPS {
        let found: Vec<(Vec3, f32)> = points.iter().map(|&point| clearance(point)).collect();
        let step = |of: usize| {
            let least = neighbours(of)
                .filter(|it| it.1 > 0.5)
                .map(|it| found[it.0].1)
                .fold(f32::MAX, f32::min);
            -0.5 * least * found[of].0
        };
        let steps: Vec<Vec3> = (0..points.len()).map(step).collect();
        for (of, point) in points.iter_mut().enumerate() {
            let total: f32 = neighbours(of).map(|it| it.1).sum();
            *point += neighbours(of).map(|(other, say)| say * steps[other]).sum::<Vec3>() / total;
        }
        // A curved body would spread or crowd them, and the cloth between keeps its length.
        for a in std::iter::repeat_n(0..points.len(), SWEEPS).flatten() {
            for (b, _) in neighbours(a) {
                let (way, length) = (points[b] - points[a]).normalize_and_length();
                let excess = (length - start[a].distance(start[b])) / 2.0;
                (points[a], points[b]) = (points[a] + excess * way, points[b] - excess * way);
            }
        }
    }
    for point in points {
        let (outward, distance) = clearance(*point);
        *point -= distance.min(0.0) * outward;
    }
    Ok(())
}

/// The carrier's own mesh, or the skin that it moves as a joint, or else every solid near `bounds`.
fn surface(set: &Set, carrier: Option<Entity>, bounds: Aabb) -> Result<WorldTriangles> {
    let vicinity =
        set.vicinity(&[bounds.padded(bounds.diagonal().max(set.unit().metres().recip()))]);
    if let Some(own) = set.solids().find(|solid| Some(solid.entity()) == carrier) {
        return vicinity.triangles([own]);
    }
    let mut moved = WorldTriangles::default();
    set.solids().for_each(|solid| _ = add_moved(set, &solid, carrier, &mut moved));
    if moved.triangles.is_empty() { vicinity.triangles(set.solids()) } else { Ok(moved) }
}

/// Adds the triangles of a skinned mesh that have half their weight or more on `joint`.
fn add_moved(
    set: &Set,
    solid: &Drawable,
    joint: Option<Entity>,
    moved: &mut WorldTriangles,
) -> Option<()> {
    let index =
        1 + set.scene.skin(solid.entity())?.joints.iter().position(|&it| Some(it) == joint)?;
    let (vertices, first) = (weighted_vertices(solid), moved.positions.len() as u32);
    let weight = |&vertex: &u32| {
        vertices[vertex as usize].1.iter().find(|it| it.0 == index).map_or(0.0, |it| it.1)
    };
    let own =
        solid.mesh().triangles().into_iter().filter(|it| it.iter().map(weight).sum::<f32>() >= 1.5);
    moved.triangles.extend(own.map(|triangle| triangle.map(|vertex| vertex + first)));
    moved.positions.extend(vertices.iter().map(|vertex| vertex.0));
    Some(())
}
