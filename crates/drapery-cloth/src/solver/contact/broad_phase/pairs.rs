//! The pairs of features that may touch before the next broad phase.

use fearless_simd::prelude::*;
use glam::{Vec3, Vec3A};

use crate::solver::contact::closest::cpu::Features;
use crate::solver::cpu::extremes::Extremes;
use crate::solver::cpu::gather::Slots;
use crate::solver::cpu::lanes::{Floats, Row, Rows, Vectors, WIDTH};

/// A vertex and a face, or two edges.
#[derive(Debug, Clone, Copy)]
pub(super) struct Pair {
    pub particles: [u32; 4],
    pub gap: f32,
    pub normal: Vec3,
}

/// Pairs of one kind, stored eight to a batch.
#[derive(Debug, Default)]
pub(crate) struct Pairs {
    batches: Vec<PairBatch>,
    /// For each pair, see [`Particles::push`](crate::solver::contact::response::cpu::Particles::push).
    pub slips: Vec<Vec3>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct PairBatch {
    pub particles: Slots<4>,
    pub gap: Row,
    /// From the second feature to the first, when last measured.
    pub normal: Rows,
}

impl PairBatch {
    const EMPTY: Self = Self { particles: Slots::FIRST, gap: Row::splat(0.0), normal: Rows::ZERO };
}

impl Pairs {
    #[inline(always)]
    fn add(&mut self, Pair { particles, gap, normal }: Pair) {
        let count = self.slips.len();
        if count == self.batches.len() * WIDTH {
            // These lists are the largest that contact keeps, so they do not double.
            if self.batches.len() == self.batches.capacity() {
                self.batches.reserve_exact(self.batches.len() / 4 + 1);
                self.slips.reserve_exact(self.batches.capacity() * WIDTH - count);
            }
            self.batches.push(PairBatch::EMPTY);
        }
        let (batch, lane) = (&mut self.batches[count / WIDTH], count % WIDTH);
        batch.particles.set(lane, particles);
        batch.gap.0[lane] = gap;
        batch.normal.set(lane, normal.into());
        self.slips.push(Vec3::ZERO);
    }

    /// Each batch in use, with the mask of its filled lanes.
    pub fn iter(&self) -> impl Iterator<Item = (&PairBatch, u16)> {
        let count = self.slips.len();
        let filled =
            (0..count).step_by(WIDTH).map(move |at| 0xff >> (at + WIDTH).saturating_sub(count));
        self.batches.iter().zip(filled)
    }

    /// A batch of the pairs with these numbers.
    #[inline(always)]
    pub fn pick(&self, numbers: &[u32; WIDTH]) -> PairBatch {
        let mut picked = PairBatch::EMPTY;
        for (lane, &number) in numbers.iter().enumerate() {
            let (batch, from) = (&self.batches[number as usize / WIDTH], number as usize % WIDTH);
            picked.particles.copy(lane, &batch.particles, from);
            picked.gap.0[lane] = batch.gap.0[from];
            picked.normal.set(lane, batch.normal.get(from));
        }
        picked
    }

    #[inline(always)]
    pub fn set_normal(&mut self, number: u32, normal: Vec3A) {
        self.batches[number as usize / WIDTH].normal.set(number as usize % WIDTH, normal);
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

    pub(super) fn clear(&mut self) {
        self.involved.fill(false);
        self.kept.iter_mut().for_each(|pairs| pairs.slips.clear());
    }

    pub(super) fn add(&mut self, features: Features, pair: Pair) {
        self.of(features).add(pair);
        pair.particles.iter().for_each(|&particle| self.involved[particle as usize / WIDTH] = true);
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
