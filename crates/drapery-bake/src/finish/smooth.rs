//! A finer surface, without the facets and the cell-sized ripples of the simulated one.

use std::collections::HashMap;
use std::f32::consts::PI;

use drapery_geom::{edges, smooth_normals, weld};
use glam::Vec3;

use super::{Surface, sorted};
use crate::contact::Soup;

/// Taubin's (1995) pair of factors, which smooth without shrinking.
const SMOOTHING: [f32; 2] = [0.6, -0.62];
const SMOOTHING_PASSES: usize = 48;
/// Where the cloth spans a half turn to within this many radians, its hem runs straight on, however
/// tightly it is folded. Elsewhere the hem has a corner, which stays sharp.
const STRAIGHT: f32 = 1.0;

impl Surface {
    /// Splits each triangle in four and relaxes the result.
    pub fn smooth(&mut self, solids: &Soup) {
        self.subdivide();
        self.approach(self.relaxed(), solids);
        self.renew_normals();
    }

    /// Relaxes a surface that is split already, whatever that crosses.
    pub fn relax(&mut self) {
        self.positions = self.relaxed();
        self.renew_normals();
    }

    fn renew_normals(&mut self) {
        let fresh = smooth_normals(&self.positions, &self.triangles);
        // Faces doubled back to back cancel, and keep the normals that they had.
        for (normal, fresh) in self.normals.iter_mut().zip(fresh) {
            *normal = if fresh.dot(*normal) > 0.3 { fresh } else { *normal };
        }
    }

    fn subdivide(&mut self) {
        let mut middles = HashMap::new();
        for triangle @ [a, b, c] in std::mem::take(&mut self.triangles) {
            let [ab, bc, ca] = edges(&triangle)
                .map(sorted)
                .map(|edge| *middles.entry(edge).or_insert_with(|| self.split(edge, 0.5)));
            self.triangles.extend([[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]);
        }
    }

    /// Smoothed positions. Those inside move along their normals alone, so that a print does not
    /// swim; the hem is smoothed as a curve.
    fn relaxed(&self) -> Vec<Vec3> {
        let (welded, mut positions) = (weld(&self.positions), self.positions.clone());
        let mut neighbours = vec![[Vec::new(), Vec::new()]; positions.len()];
        for ([a, b], uses) in self.edge_uses(&welded) {
            let weight = positions[a as usize].distance_squared(positions[b as usize]).recip();
            for (from, to) in [(a, b), (b, a)].into_iter().filter(|_| weight.is_finite()) {
                neighbours[from as usize][usize::from(uses == 1)].push((to as usize, weight));
            }
        }
        let mut spans = vec![0.0; positions.len()];
        for &[a, b, c] in &self.triangles {
            for corners in [[a, b, c], [b, c, a], [c, a, b]] {
                let [at, next, last] = corners.map(|vertex| positions[vertex as usize]);
                spans[welded[corners[0] as usize] as usize] += (next - at).angle_between(last - at);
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
                    [a, b] if (spans[vertex] - PI).abs() < STRAIGHT => {
                        (toward(a) + toward(b)) / 2.0
                    }
                    _ => Vec3::ZERO,
                };
                positions[vertex] + factor * pull
            };
            positions = neighbours.iter().enumerate().map(relax).collect();
        }
        welded.iter().map(|&vertex| positions[vertex as usize]).collect()
    }
}
