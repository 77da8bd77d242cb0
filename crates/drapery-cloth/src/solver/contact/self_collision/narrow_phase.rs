//! Measuring the candidate pairs, eight at a time.

use fearless_simd::prelude::*;
use glam::Vec3A;

use super::{HELPS_ESCAPE, NEAR, ON_RIM, TIGHT};
use crate::solver::contact::broad_phase::pairs::{Candidates, PairBatch, Pairs, along, clearance};
use crate::solver::contact::closest::cpu::{Features, closest};
use crate::solver::contact::response::block::least_rise;
use crate::solver::contact::response::cpu::{Contact, Particles};
use crate::solver::cpu::extremes::Extremes;
use crate::solver::cpu::gather::Packed;
use crate::solver::cpu::lanes::{Floats, WIDTH, bits};
use crate::topology::untangle::Escapes;
use crate::tree::set_bits;

/// A pair that can come within its gap in this substep.
pub(super) struct Found {
    pub contact: Contact<4>,
    pub features: Features,
    /// Among the candidates of its kind.
    pub number: u32,
    /// It needs no push if its distance grows by this much.
    pub enough: f32,
}

#[derive(Default)]
pub(crate) struct NarrowPhase {
    pub(super) found: Vec<Found>,
    /// Where the candidates' particles are going.
    ends: Vec<Vec3A>,
    /// The numbers of the pairs to measure.
    doubtful: Vec<u32>,
}

impl NarrowPhase {
    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        candidates: &mut Candidates,
        escapes: &Escapes,
        particles: &Particles,
    ) {
        self.found.clear();
        self.ends.resize(particles.positions.len(), Vec3A::ZERO);
        let (starts, moves) = (particles.positions.as_chunks().0, particles.moves.as_chunks().0);
        for block in candidates.blocks() {
            let ends = Packed::load(simd, &starts[block]) + Packed::load(simd, &moves[block]);
            ends.store(&mut self.ends.as_chunks_mut().0[block]);
        }
        for features in Features::ALL {
            self.find_doubtful(simd, features, candidates.of(features));
            self.measure(simd, features, candidates.of(features), escapes, particles);
        }
    }

    /// Most pairs are still parted by the plane that parted them when last measured. Lists the rest,
    /// so that they fill their lanes.
    #[inline(always)]
    fn find_doubtful<S: Simd>(&mut self, simd: S, features: Features, pairs: &Pairs) {
        self.doubtful.clear();
        let (zero, mut lanes) = (Floats::splat(simd, 0.0), 0_u64);
        let mut batches = (0..).zip(pairs.iter()).peekable();
        while let Some((number, (batch, filled))) = batches.next() {
            let (normal, gap) = (batch.normal.load(simd), batch.gap.load(simd));
            let [b, c, d] = batch.particles.spokes(simd, &self.ends);
            let heights =
                [zero, normal.dot(b.unpack()), normal.dot(c.unpack()), normal.dot(d.unpack())];
            let near = bits(clearance(features, heights, [zero; 4]).simd_lt(gap * NEAR));
            // A loop over the bits of eight batches is mispredicted less than one for each.
            lanes |= u64::from(filled & near) << (number % 8 * 8);
            while lanes != 0 && (number % 8 == 7 || batches.peek().is_none()) {
                self.doubtful.push(number / 8 * 64 + lanes.trailing_zeros());
                lanes &= lanes - 1;
            }
        }
    }

    #[inline(always)]
    fn measure<S: Simd>(
        &mut self,
        simd: S,
        features: Features,
        pairs: &mut Pairs,
        escapes: &Escapes,
        particles: &Particles,
    ) {
        let (count, zero) = (self.doubtful.len(), Floats::splat(simd, 0.0));
        self.doubtful.resize(count.next_multiple_of(WIDTH), 0);
        for (first, numbers) in (0..).step_by(WIDTH).zip(self.doubtful.as_chunks().0) {
            let PairBatch { particles: slots, gap, normal: before } = pairs.pick(numbers);
            let (gap, points) = (gap.load(simd), slots.corners(simd, particles.positions));
            let closest = closest(simd, features, points);
            let (distance, normal) = (closest.offset.length(), closest.offset.normalize());

            // A pair that faces the other way than a substep ago has passed through.
            let [a, b, c, d] = closest.weights;
            let inside = a.abs().lesser(b.abs()).lesser(c.abs()).lesser(d.abs()).simd_gt(ON_RIM);
            let passed =
                inside & normal.dot(before.load(simd)).simd_lt(-0.5) & distance.simd_lt(gap);
            let (distance, normal) =
                (passed.select(-distance, distance), (normal * -1.0).where_or(passed, normal));
            let filled = WIDTH.min(count - first);
            let mut normals = [Vec3A::ZERO; WIDTH];
            normal.pack().store(&mut normals);
            (0..filled).for_each(|lane| pairs.set_normal(numbers[lane], normals[lane]));

            let [to_b, to_c, to_d] = slots.spokes(simd, particles.moves);
            let (to_b, to_c, to_d) = (to_b.unpack(), to_c.unpack(), to_d.unpack());
            let relative = (to_b * b).plus(to_c, c).plus(to_d, d);
            let ends = [points[0], points[1] + to_b, points[2] + to_c, points[3] + to_d];
            let clearance = clearance(features, along(normal, ends), [zero; 4]);
            let near = (distance + normal.dot(relative).lesser(0.0)).simd_lt(gap * NEAR)
                | clearance.simd_lt(gap * TIGHT);
            let near = near & distance.abs().simd_gt(gap * 1e-4);
            let enough = least_rise(distance, gap, particles.dt);
            for lane in set_bits(bits(near) & (0xff >> (WIDTH - filled))) {
                let number = numbers[lane];
                let contact = Contact {
                    particles: slots.get(lane),
                    weights: [a[lane], b[lane], c[lane], d[lane]],
                    normal: normals[lane],
                    distance: distance[lane],
                    gap: gap[lane],
                    surface_move: Vec3A::ZERO,
                };
                if escapes.passages.is_empty() || !is_waived(features, &contact, escapes) {
                    self.found.push(Found { contact, features, number, enough: enough[lane] });
                } else {
                    pairs.set_normal(number, Vec3A::ZERO);
                }
            }
        }
    }
}

/// Whether the features belong to the two sheets of a contour, and the contact would keep them crossed.
fn is_waived(features: Features, contact: &Contact<4>, escapes: &Escapes) -> bool {
    let (first, second) = contact.particles.split_at(features.split());
    let passages = |&particle: &u32| escapes.passages[particle as usize];
    first.iter().flat_map(passages).any(|ours| {
        ours.sheet != 0
            && contact.normal.dot(ours.direction.into()) < HELPS_ESCAPE
            && second.iter().flat_map(passages).any(|theirs| theirs.sheet == ours.other_sheet())
    })
}
