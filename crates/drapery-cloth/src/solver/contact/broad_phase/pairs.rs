//! From pairs of triangles whose boxes overlap, to the pairs of features that may touch.

use fearless_simd::prelude::*;
use glam::Vec3A;

use super::paths::Paths;
use crate::solver::contact::closest::cpu::{Features, closest};
use crate::solver::cpu::extremes::Extremes;
use crate::solver::cpu::gather::Slots;
use crate::solver::cpu::lanes::{Floats, Row, Rows, TINY, Vectors, WIDTH, bits};
use crate::topology::Model;
use crate::tree::set_bits;

/// Pairs of one kind, stored eight to a batch.
#[derive(Debug, Default)]
pub(crate) struct Pairs {
    batches: Vec<PairBatch>,
    /// For each pair, see [`Particles::push`](crate::solver::contact::response::cpu::Particles::push).
    pub slips: Vec<Vec3A>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct PairBatch {
    pub particles: Slots<4>,
    pub gap: Row,
    /// From the second feature to the first, when last measured.
    pub normal: Rows,
}

impl Pairs {
    #[inline(always)]
    fn add(&mut self, particles: [u32; 4], gap: f32) {
        let count = self.slips.len();
        if count == self.batches.len() * WIDTH {
            let (gap, normal) = Default::default();
            self.batches.push(PairBatch { particles: Slots::FIRST, gap, normal });
        }
        let (batch, lane) = (&mut self.batches[count / WIDTH], count % WIDTH);
        batch.particles.set(lane, particles);
        batch.gap.0[lane] = gap;
        batch.normal.set(lane, Vec3A::ZERO);
        self.slips.push(Vec3A::ZERO);
    }

    /// Each batch in use, with the mask of its filled lanes.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&mut PairBatch, u16)> {
        let count = self.slips.len();
        let filled =
            (0..count).step_by(WIDTH).map(move |at| 0xff >> (at + WIDTH).saturating_sub(count));
        self.batches.iter_mut().zip(filled)
    }
}

/// The pairs that can come within their gap before the next broad phase.
pub(crate) struct Candidates {
    kept: [Pairs; 2],
    /// Per block: whether any of them has a particle in it.
    involved: Vec<bool>,
}

impl Candidates {
    pub fn new(blocks: usize) -> Self {
        Self { kept: Default::default(), involved: vec![false; blocks] }
    }

    /// The blocks that the pairs' particles are in.
    pub fn blocks(&self) -> impl Iterator<Item = usize> {
        (0..self.involved.len()).filter(|&block| self.involved[block])
    }

    pub fn of(&mut self, features: Features) -> &mut Pairs {
        &mut self.kept[features as usize]
    }

    pub fn count(&self) -> usize {
        self.kept.iter().map(|pairs| pairs.slips.len()).sum()
    }

    /// Replaces the pairs with those that the sieves have passed, and empties the sieves.
    pub(super) fn collect(&mut self, sieves: &mut [Sieve]) {
        self.involved.fill(false);
        for (kind, kept) in self.kept.iter_mut().enumerate() {
            kept.slips.clear();
            for (pair, gap) in sieves.iter_mut().flat_map(|sieve| sieve.passed[kind].drain(..)) {
                kept.add(pair, gap);
                pair.iter().for_each(|&particle| self.involved[particle as usize / WIDTH] = true);
            }
        }
    }
}

/// Proposals are sifted once there are this many, so that few lanes are left empty.
const QUEUE: usize = 32 * WIDTH;

#[derive(Default)]
#[repr(align(128))] // Threads must not share a cache line.
pub(super) struct Sieve {
    /// Triangles whose boxes overlap, and then their features, waiting to be sifted.
    triangles: Vec<[usize; 2]>,
    proposed: [Vec<[u32; 4]>; 2],
    /// Each with its gap.
    passed: [Vec<([u32; 4], f32)>; 2],
}

impl Sieve {
    /// Queues two triangles.
    #[inline(always)]
    pub(super) fn propose(&mut self, triangles: [usize; 2]) {
        self.triangles.push(triangles);
    }

    /// Keeps the queued pairs that no plane separates along the whole of their paths. Waits for
    /// enough of them to fill the lanes, unless this is the `last` call.
    #[inline(always)]
    pub(super) fn sift<S: Simd>(&mut self, simd: S, model: &Model, paths: &Paths, last: bool) {
        if self.triangles.len() < QUEUE && !last {
            return;
        }
        let mut triangles = std::mem::take(&mut self.triangles);
        for pairs in triangles.chunks(WIDTH) {
            for lane in set_bits(may_meet(simd, model, paths, pairs)) {
                self.propose_features(model, pairs[lane]);
            }
        }
        triangles.clear();
        self.triangles = triangles;
        self.sift_features(simd, paths);
    }

    /// Queues the pairs of features that two triangles answer for.
    #[inline(always)]
    fn propose_features(&mut self, model: &Model, [first, second]: [usize; 2]) {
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
            vertex_face.push([ours[k], theirs[0], theirs[1], theirs[2]]);
        }
        for k in set_bits(they_own & !they_share & 7) {
            vertex_face.push([theirs[k], ours[0], ours[1], ours[2]]);
        }
        for [a, b] in set_bits(we_own >> 3).map(|k| [ours[k], ours[(k + 1) % 3]]) {
            for [c, d] in set_bits(they_own >> 3).map(|k| [theirs[k], theirs[(k + 1) % 3]]) {
                if (a != c) & (a != d) & (b != c) & (b != d) {
                    edge_edge.push([a, b, c, d]);
                }
            }
        }
    }

    #[inline(always)]
    fn sift_features<S: Simd>(&mut self, simd: S, paths: &Paths) {
        for ((features, proposed), passed) in
            Features::ALL.into_iter().zip(&mut self.proposed).zip(&mut self.passed)
        {
            for pairs in proposed.chunks(WIDTH) {
                let particles = Slots::of(pairs, 0, |&pair| pair);
                let (starts, margins) = particles.corners_with_extra(simd, &paths.starts);
                let (ends, gaps) = particles.corners_with_extra(simd, &paths.ends);
                let normal = closest(simd, features, starts).offset.normalize();
                let gap = gaps[0].lesser(gaps[1]).lesser(gaps[2]).lesser(gaps[3]);
                let nearest = clearance(features, along(normal, starts), margins)
                    .lesser(clearance(features, along(normal, ends), margins));
                for lane in set_bits(bits(nearest.simd_lt(gap)) & 0xff >> (WIDTH - pairs.len())) {
                    passed.push((pairs[lane], gap[lane]));
                }
            }
            proposed.clear();
        }
    }
}

/// The pairs of triangles that neither's plane separates, nor one across the line between them.
#[inline(always)]
fn may_meet<S: Simd>(simd: S, model: &Model, paths: &Paths, pairs: &[[usize; 2]]) -> u16 {
    let ours = Sweep::new(simd, paths, Slots::of(pairs, 0, |pair| model.triangles[pair[0]]));
    let theirs = Sweep::new(simd, paths, Slots::of(pairs, 0, |pair| model.triangles[pair[1]]));
    let ([a, b, c], [d, e, f]) = (ours.starts, theirs.starts);
    let (between, gap) = ((a + b + c) - (d + e + f), ours.gap.lesser(theirs.gap));
    let mut unparted = 0xff >> (WIDTH - pairs.len());
    for axis in [between, (b - a).cross(c - a), (e - d).cross(f - d)] {
        let axis = axis * (axis.length() + TINY).recip().copysign(axis.dot(between));
        let ([our_start, our_end], [their_start, their_end]) =
            (ours.lowest(axis), theirs.lowest(axis * -1.0));
        unparted &= bits((our_start + their_start).lesser(our_end + their_end).simd_lt(gap));
    }
    unparted
}

/// The paths of a triangle's corners, in each lane.
struct Sweep<S: Simd> {
    starts: [Vectors<S>; 3],
    ends: [Vectors<S>; 3],
    margins: [Floats<S>; 3],
    /// The widest of their gaps.
    gap: Floats<S>,
}

impl<S: Simd> Sweep<S> {
    #[inline(always)]
    fn new(simd: S, paths: &Paths, corners: Slots<3>) -> Self {
        let (starts, margins) = corners.corners_with_extra(simd, &paths.starts);
        let (ends, [a, b, c]) = corners.corners_with_extra(simd, &paths.ends);
        Self { starts, ends, margins, gap: a.greater(b).greater(c) }
    }

    /// Along a unit `axis`, at the paths' start and end.
    #[inline(always)]
    fn lowest(&self, axis: Vectors<S>) -> [Floats<S>; 2] {
        let (mut lowest, [p, q, r]) = ([self.gap; 2], self.margins);
        for (lowest, [a, b, c]) in lowest.iter_mut().zip([self.starts, self.ends]) {
            *lowest = (axis.dot(a) - p).lesser(axis.dot(b) - q).lesser(axis.dot(c) - r);
        }
        lowest
    }
}

#[inline(always)]
pub(crate) fn along<S: Simd>(normal: Vectors<S>, [a, b, c, d]: [Vectors<S>; 4]) -> [Floats<S>; 4] {
    [normal.dot(a), normal.dot(b), normal.dot(c), normal.dot(d)]
}

/// How far the first feature is above the second when each point may stray by its margin.
#[inline(always)]
pub(crate) fn clearance<S: Simd>(
    features: Features,
    [a, b, c, d]: [Floats<S>; 4],
    margins: [Floats<S>; 4],
) -> Floats<S> {
    let (lowest, highest) = (a - margins[0], (c + margins[2]).greater(d + margins[3]));
    match features {
        Features::VertexFace => lowest - highest.greater(b + margins[1]),
        Features::EdgeEdge => lowest.lesser(b - margins[1]) - highest,
    }
}
