//! Cloth against cloth: vertex-face and edge-edge pairs, measured afresh in every substep.

use fearless_simd::prelude::*;
use glam::Vec3A;

use super::closest::{Features, closest};
use super::gather::Slots;
use super::lanes::{Floats, Row, Vectors, WIDTH, bits};
use super::push::{Body, Touch};
use super::survey::Paths;
use crate::model::Model;
use crate::tree::set_bits;

/// Pairs of one kind, stored eight to a batch.
#[derive(Debug, Default)]
struct Pairs {
    batches: Vec<PairBatch>,
    count: usize,
}

#[derive(Debug, Clone, Copy)]
struct PairBatch {
    particles: Slots<4>,
    gap: Row,
}

impl Pairs {
    #[inline(always)]
    fn add(&mut self, particles: [u32; 4], gap: f32) {
        if self.count == self.batches.len() * WIDTH {
            self.batches.push(PairBatch { particles: Slots::FIRST, gap: Row::default() });
        }
        let (batch, lane) = (&mut self.batches[self.count / WIDTH], self.count % WIDTH);
        batch.particles.set(lane, particles);
        batch.gap.0[lane] = gap;
        self.count += 1;
    }

    /// Each batch in use, with the mask of its filled lanes.
    fn iter(&self) -> impl Iterator<Item = (&PairBatch, u16)> {
        let filled = (0..self.count)
            .step_by(WIDTH)
            .map(|first| 0xff >> (first + WIDTH).saturating_sub(self.count));
        self.batches.iter().zip(filled)
    }
}

#[derive(Default)]
pub(super) struct Layers {
    /// Features of triangles whose boxes overlap, waiting to be sifted.
    proposed: [Pairs; 2],
    /// Those that can come within their gap before the next survey.
    candidates: [Pairs; 2],
    /// Those that can in this substep.
    touches: Vec<(Features, Touch<4>)>,
}

impl Layers {
    pub fn clear(&mut self) {
        self.candidates.iter_mut().for_each(|pairs| pairs.count = 0);
    }

    /// Queues the pairs of features that two triangles answer for.
    #[inline(always)]
    pub fn propose(&mut self, model: &Model, first: usize, second: usize) {
        let [(ours, we_own), (theirs, they_own)] =
            [first, second].map(|t| (model.triangles[t], u16::from(model.owned_features[t])));
        let shared = |a: [u32; 3], b: [u32; 3]| {
            (0..3).fold(0, |mask, k| {
                mask | u16::from((a[k] == b[0]) | (a[k] == b[1]) | (a[k] == b[2])) << k
            })
        };
        let (we_share, they_share) = (shared(ours, theirs), shared(theirs, ours));
        let [vertex_face, edge_edge] = &mut self.proposed;
        for k in set_bits(we_own & !we_share & 7) {
            vertex_face.add([ours[k], theirs[0], theirs[1], theirs[2]], 0.0);
        }
        for k in set_bits(they_own & !they_share & 7) {
            vertex_face.add([theirs[k], ours[0], ours[1], ours[2]], 0.0);
        }
        for [a, b] in set_bits(we_own >> 3).map(|k| [ours[k], ours[(k + 1) % 3]]) {
            for [c, d] in set_bits(they_own >> 3).map(|k| [theirs[k], theirs[(k + 1) % 3]]) {
                if (a != c) & (a != d) & (b != c) & (b != d) {
                    edge_edge.add([a, b, c, d], 0.0);
                }
            }
        }
    }

    /// Keeps the queued pairs that no plane separates along the whole of their paths. Waits for
    /// enough of them to fill the lanes, unless this is the `last` call.
    #[inline(always)]
    pub fn sift<S: Simd>(&mut self, simd: S, model: &Model, paths: &Paths, last: bool) {
        for ((features, proposed), candidates) in
            Features::ALL.into_iter().zip(&mut self.proposed).zip(&mut self.candidates)
        {
            if proposed.count < 32 * WIDTH && !last {
                continue;
            }
            for (batch, filled) in proposed.iter() {
                let starts = batch.particles.corners(simd, &paths.starts);
                let normal = closest(simd, features, starts).offset.normalize();
                let (mut leeway, mut gap) = ([Row::default(); 4], Row([f32::MAX; WIDTH]));
                for lane in 0..WIDTH {
                    for (leeway, particle) in leeway.iter_mut().zip(batch.particles.get(lane)) {
                        leeway.0[lane] = paths.leeway[particle as usize];
                        gap.0[lane] = gap.0[lane].min(model.skins[particle as usize].layer_gap);
                    }
                }
                let leeway = [
                    leeway[0].load(simd),
                    leeway[1].load(simd),
                    leeway[2].load(simd),
                    leeway[3].load(simd),
                ];
                let at_start = clearance(features, along(normal, starts), leeway);
                let at_end = clearance(
                    features,
                    along(normal, batch.particles.corners(simd, &paths.ends)),
                    leeway,
                );
                for lane in set_bits(filled & bits(at_start.min(at_end).simd_lt(gap.load(simd)))) {
                    candidates.add(batch.particles.get(lane), gap.0[lane]);
                }
            }
            proposed.count = 0;
        }
    }

    #[inline(always)]
    pub fn find_touches<S: Simd>(&mut self, simd: S, body: &Body) {
        self.touches.clear();
        for (features, candidates) in Features::ALL.into_iter().zip(&self.candidates) {
            for (batch, filled) in candidates.iter() {
                let points = batch.particles.corners(simd, body.positions);
                let closest = closest(simd, features, points);
                let (distance, normal) = (closest.offset.length(), closest.offset.normalize());
                let mut approach = along(normal, batch.particles.corners(simd, body.moves));
                for (k, approach) in approach.iter_mut().enumerate() {
                    *approach = if k < features.split() { -*approach } else { *approach }.max(0.0);
                }
                let gap = batch.gap.load(simd);
                let near = clearance(features, along(normal, points), approach).simd_lt(gap)
                    & distance.simd_gt(gap * 1e-3);
                for lane in set_bits(filled & bits(near)) {
                    let touch = Touch {
                        particles: batch.particles.get(lane),
                        weights: closest.weights.each_ref().map(|weight| weight[lane]),
                        normal: normal.lane(lane),
                        distance: distance[lane],
                        gap: gap[lane],
                        surface_move: Vec3A::ZERO,
                    };
                    self.touches.push((features, touch));
                }
            }
        }
    }

    #[inline(always)]
    pub fn solve(&self, body: &mut Body) {
        for (_, touch) in &self.touches {
            body.push(touch);
        }
    }

    /// The pairs that can come within their gap in this substep.
    pub fn touches(&self) -> &[(Features, Touch<4>)] {
        &self.touches
    }
}

#[inline(always)]
fn along<S: Simd>(normal: Vectors<S>, [a, b, c, d]: [Vectors<S>; 4]) -> [Floats<S>; 4] {
    [normal.dot(a), normal.dot(b), normal.dot(c), normal.dot(d)]
}

/// How far the first feature is above the second when each point may stray by its margin.
#[inline(always)]
fn clearance<S: Simd>(
    features: Features,
    [a, b, c, d]: [Floats<S>; 4],
    margins: [Floats<S>; 4],
) -> Floats<S> {
    let (lowest, highest) = (a - margins[0], (c + margins[2]).max(d + margins[3]));
    match features {
        Features::VertexFace => lowest - highest.max(b + margins[1]),
        Features::EdgeEdge => lowest.min(b - margins[1]) - highest,
    }
}
