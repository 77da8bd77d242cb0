//! Freeing cloth that has stuck on the body, or in itself.

use std::ops::Range;

use drapery_geom::{Aabb, TriangleBvh, triangles_cross};
use glam::Vec3A;

use super::{Conditions, Relaxation, Solids};

/// An edge that is this many times its length is stuck, and is pulled up by so many cells a step.
const STUCK: f32 = 1.23;
const HITCH: f32 = 0.01;
/// How often crossings are looked for, and how often the cloth round them is then smoothed.
const COMBING_ROUNDS: usize = 6;
const STROKES: usize = 6;

impl Relaxation<'_> {
    /// Keeps the middles of a sleeve's stretched edges out of the arm, which they could slip through.
    pub(super) fn lift_edges(&mut self, clearance: f32, solids: &mut Solids) {
        for &(ends, length) in self.edges.iter().filter(|edge| self.is_sleeve[edge.0[0]]) {
            let [a, b] = ends.map(|end| self.positions[end]);
            let is_stretched = a.distance_squared(b) > (STUCK * length).powi(2);
            if let Some((distance, outward)) =
                is_stretched.then(|| solids.whole.probe(a.midpoint(b), clearance)).flatten()
            {
                ends.iter()
                    .for_each(|&end| self.positions[end] += (clearance - distance) * outward);
            }
        }
    }

    /// Pulls up the cloth that is stretched round the body between two levels, as one does with a
    /// waist that has stuck on the hips.
    pub(super) fn hitch_up(&mut self, levels: Range<f32>) {
        for &([a, b], length) in &self.edges {
            let line = self.positions[b] - self.positions[a];
            let is_stuck =
                line.length_squared() > (STUCK * length).powi(2) && line.y.abs() < 0.5 * length;
            if is_stuck && !self.is_sleeve[a] && levels.contains(&self.positions[a].y) {
                [a, b].iter().for_each(|&end| self.positions[end].y += HITCH * self.spacing);
            }
        }
    }

    /// Smooths the cloth wherever it crosses itself, over a wider patch each time. It shrinks there,
    /// and so slips out of small knots. The seams must be welded.
    pub fn comb(&mut self, conditions: Conditions, solids: &mut Solids) {
        let (triangles, sewn) = (&self.cut.triangles, &self.cut.sewn);
        for round in 0..COMBING_ROUNDS {
            let shape = self.shape();
            let (tree, mut is_combed) =
                (TriangleBvh::new(&shape, triangles), vec![false; shape.len()]);
            let corners =
                |triangle: usize| triangles[triangle].map(|vertex| shape[vertex as usize]);
            for ours in 0..triangles.len() {
                tree.query_box(&Aabb::from_points(corners(ours)), |theirs| {
                    if ours < theirs && triangles_cross(corners(ours), corners(theirs)) {
                        let vertices = triangles[ours].into_iter().chain(triangles[theirs]);
                        vertices
                            .for_each(|vertex| is_combed[sewn[vertex as usize] as usize] = true);
                    }
                });
            }
            let mut patch: Vec<[usize; 2]> = Vec::new();
            for _ in 0..=1 + round / 2 {
                patch.iter().flatten().for_each(|&end| is_combed[end] = true);
                patch = self
                    .edges
                    .iter()
                    .map(|edge| edge.0)
                    .filter(|&[a, b]| is_combed[a] || is_combed[b])
                    .collect();
            }
            if patch.is_empty() {
                return;
            }
            for _ in 0..STROKES {
                for &[a, b] in &patch {
                    let pull = 0.15 * (self.positions[b] - self.positions[a]);
                    self.positions[a] += if is_combed[a] { pull } else { Vec3A::ZERO };
                    self.positions[b] -= if is_combed[b] { pull } else { Vec3A::ZERO };
                }
                self.confine(conditions, solids);
            }
        }
    }
}
