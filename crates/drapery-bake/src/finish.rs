//! Finishes for the written cloth: a finer, smoother surface, and a thickness with an edge.
//!
//! Each starts from the simulated surface, which crosses nothing, and moves every vertex only as
//! far toward its ideal place as keeps that true.

use std::collections::{BTreeMap, HashMap};
use std::ops::{Add, Mul};

use drapery_geom::{edges, smooth_normals, weld};
use drapery_scene::Aabb;
use glam::Vec3;
use rayon::prelude::*;

use super::contact::{Soup, corners};

/// Taubin's (1995) pair of factors, which smooth without shrinking.
const SMOOTHING: [f32; 2] = [0.6, -0.62];
const SMOOTHING_PASSES: usize = 48;
/// A hem that turns by more than the angle with this cosine has a corner, which stays sharp.
const CORNER: f32 = 0.5;
/// The gap kept from solids, as a share of the cloth's size.
const CLEARANCE: f32 = 2.5e-4;

/// How a finished vertex derives from the simulated ones.
#[derive(Clone, Copy)]
pub(crate) struct Origin {
    /// It takes its attributes and its motion from halfway between these.
    pub between: [u32; 2],
    /// How far it stands off along their normal, in scene units.
    pub lift: f32,
    /// How much of their normal it has: 1 on the face and -1 on the back.
    pub facing: f32,
}

impl Origin {
    /// Those of the simulated vertices themselves.
    pub fn unfinished(count: usize) -> Vec<Self> {
        (0..count as u32).map(|v| Self { between: [v; 2], lift: 0.0, facing: 1.0 }).collect()
    }

    /// This vertex's value of something that each simulated vertex has.
    pub fn halfway<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(&self, values: &[T]) -> T {
        (values[self.between[0] as usize] + values[self.between[1] as usize]) * 0.5
    }
}

/// A cloth in the scene's space. The simulated vertices come first, in their own order.
pub(crate) struct Surface {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub origins: Vec<Origin>,
    pub triangles: Vec<[u32; 3]>,
}

fn sorted([a, b]: [u32; 2]) -> [u32; 2] {
    [a.min(b), a.max(b)]
}

impl Surface {
    /// Splits each triangle in four and relaxes the result.
    pub fn smooth(&mut self, solids: &Soup) {
        self.subdivide();
        let (welded, relaxed) = self.relaxed();
        self.approach(welded.iter().map(|&vertex| relaxed[vertex as usize]).collect(), solids);
        let fresh = smooth_normals(&self.positions, &self.triangles);
        // Faces doubled back to back cancel, and keep the normals that they had.
        for (normal, fresh) in self.normals.iter_mut().zip(fresh) {
            *normal = if fresh.dot(*normal) > 0.3 { fresh } else { *normal };
        }
    }

    /// Adds a back and a rim, and parts the two sides by `thickness`.
    pub fn thicken(&mut self, thickness: f32, solids: &Soup) {
        let (count, hem) = (self.positions.len() as u32, self.hem());
        // Until the sides part, a lift is just a sign.
        self.origins.iter_mut().for_each(|origin| origin.lift = 1.0);
        let mut outward = self.normals.clone();
        for vertex in 0..count as usize {
            self.copy(vertex, -1.0, -self.normals[vertex]);
            outward.push(-self.normals[vertex]);
        }
        let back = |&[a, b, c]: &[u32; 3]| [a, c, b].map(|vertex| vertex + count);
        self.triangles.extend(self.triangles.iter().map(back).collect::<Vec<_>>());
        outward.extend(self.add_rim(&hem));

        let ideal = self.positions.iter().zip(outward).map(|(&at, out)| at + thickness / 2.0 * out);
        let shares = self.approach(ideal.collect(), solids);
        for (origin, share) in self.origins.iter_mut().zip(shares) {
            origin.lift *= share * thickness / 2.0;
        }
    }

    /// Joins face to back along `hem`, shaded as if rounded. Returns the way that each new vertex
    /// goes when the sides part.
    fn add_rim(&mut self, hem: &[[u32; 2]]) -> Vec<Vec3> {
        let mut sideways = BTreeMap::<usize, Vec3>::new();
        for [a, b] in hem.iter().map(|edge| edge.map(|vertex| vertex as usize)) {
            let along = self.positions[b] - self.positions[a];
            for vertex in [a, b] {
                *sideways.entry(vertex).or_default() += along.cross(self.normals[vertex]);
            }
        }
        let (mut pairs, mut outward) = (BTreeMap::new(), Vec::new());
        for (vertex, sideways) in sideways {
            let pair = [1.0, -1.0].map(|side| {
                let out = side * self.normals[vertex];
                outward.push(out);
                self.copy(vertex, side, (sideways.normalize_or_zero() + 0.6 * out).normalize())
            });
            pairs.insert(vertex as u32, pair);
        }
        for [[a_face, a_back], [b_face, b_back]] in hem.iter().map(|edge| edge.map(|v| pairs[&v])) {
            self.triangles.extend([[a_face, a_back, b_back], [a_face, b_back, b_face]]);
        }
        outward
    }

    fn copy(&mut self, vertex: usize, lift: f32, normal: Vec3) -> u32 {
        let origin =
            Origin { lift, facing: normal.dot(self.normals[vertex]), ..self.origins[vertex] };
        self.push(self.positions[vertex], normal, origin)
    }

    fn push(&mut self, position: Vec3, normal: Vec3, origin: Origin) -> u32 {
        self.positions.push(position);
        self.normals.push(normal);
        self.origins.push(origin);
        self.positions.len() as u32 - 1
    }

    fn subdivide(&mut self) {
        let mut middles = HashMap::new();
        for triangle @ [a, b, c] in std::mem::take(&mut self.triangles) {
            let [ab, bc, ca] = edges(&triangle).map(sorted).map(|between| {
                *middles.entry(between).or_insert_with(|| {
                    let origin = Origin { between, lift: 0.0, facing: 1.0 };
                    let (position, normal) =
                        (origin.halfway(&self.positions), origin.halfway(&self.normals));
                    self.push(position, normal.normalize_or(Vec3::Y), origin)
                })
            });
            self.triangles.extend([[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]);
        }
    }

    /// How many triangles each edge has, once seams are welded.
    fn edge_uses(&self, welded: &[u32]) -> BTreeMap<[u32; 2], u32> {
        let mut uses = BTreeMap::new();
        for edge in self.triangles.iter().flat_map(edges) {
            *uses.entry(sorted(edge.map(|vertex| welded[vertex as usize]))).or_default() += 1;
        }
        uses
    }

    /// The edges that have one triangle, in that triangle's direction.
    fn hem(&self) -> Vec<[u32; 2]> {
        let welded = weld(&self.positions);
        let uses = self.edge_uses(&welded);
        let all = self.triangles.iter().flat_map(edges);
        all.filter(|edge| uses[&sorted(edge.map(|vertex| welded[vertex as usize]))] == 1).collect()
    }

    /// The welding, and smoothed positions for the vertices that it keeps. Those inside move along
    /// their normals alone, so that a print does not swim; the hem is smoothed as a curve.
    fn relaxed(&self) -> (Vec<u32>, Vec<Vec3>) {
        let (welded, mut positions) = (weld(&self.positions), self.positions.clone());
        let mut neighbours = vec![[Vec::new(), Vec::new()]; positions.len()];
        for ([a, b], uses) in self.edge_uses(&welded) {
            let weight = positions[a as usize].distance_squared(positions[b as usize]).recip();
            for (from, to) in [(a, b), (b, a)].into_iter().filter(|_| weight.is_finite()) {
                neighbours[from as usize][usize::from(uses == 1)].push((to as usize, weight));
            }
        }
        for factor in SMOOTHING.repeat(SMOOTHING_PASSES) {
            let relax = |(vertex, [inner, hem]): (usize, &[Vec<(usize, f32)>; 2])| {
                let toward = |&(other, _): &(usize, f32)| positions[other] - positions[vertex];
                let pull = match &hem[..] {
                    [] if !inner.is_empty() => {
                        let sum: Vec3 = inner.iter().map(|n| n.1 * toward(n)).sum();
                        let total: f32 = inner.iter().map(|neighbour| neighbour.1).sum();
                        (sum / total).project_onto_normalized(self.normals[vertex])
                    }
                    [a, b] if -toward(a).normalize().dot(toward(b).normalize()) > CORNER => {
                        (toward(a) + toward(b)) / 2.0
                    }
                    _ => Vec3::ZERO,
                };
                positions[vertex] + factor * pull
            };
            positions = neighbours.iter().enumerate().map(relax).collect();
        }
        (welded, positions)
    }

    /// Moves toward `ideal`, drawing back wherever that would cross something. Returns the share of
    /// the way that each vertex went.
    fn approach(&mut self, ideal: Vec<Vec3>, solids: &Soup) -> Vec<f32> {
        let (start, welded) = (self.positions.clone(), weld(&ideal));
        let clearance = CLEARANCE * Aabb::from_points(start.iter().copied()).diagonal();
        let mut shares = vec![1.0_f32; start.len()];
        loop {
            let place = |vertex: usize| {
                start[vertex] + shares[welded[vertex] as usize] * (ideal[vertex] - start[vertex])
            };
            self.positions = (0..start.len()).map(place).collect();
            let itself = Soup::new(self.positions.clone(), self.triangles.clone());
            let offends = |triangle: &&[u32; 3]| {
                let triangle = corners(&self.positions, **triangle);
                solids.touches(triangle, clearance) || itself.count_crossing(triangle) > 0
            };
            let mut retreats = vec![false; start.len()];
            for &vertex in self.triangles.par_iter().filter(offends).flatten().collect::<Vec<_>>() {
                let vertex = welded[vertex as usize] as usize;
                retreats[vertex] = shares[vertex] > 0.0;
            }
            if !retreats.contains(&true) {
                return welded.iter().map(|&vertex| shares[vertex as usize]).collect();
            }
            for (share, _) in shares.iter_mut().zip(&retreats).filter(|(_, retreats)| **retreats) {
                *share = if *share > 0.1 { *share / 2.0 } else { 0.0 };
            }
        }
    }
}
