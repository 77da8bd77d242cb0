//! Shortening moves so that layers of cloth cannot cross.
//!
//! A fence is a still plane between two features that neither may pass. It holds however the moves
//! are shortened afterwards, but also brakes layers that only travel together. So a pair is fenced
//! only if its moves cannot be shown to keep it apart.

use fearless_simd::prelude::*;
use glam::Vec3A;

use super::closest::{Features, closest};
use super::gather::Slots;
use super::lanes::{Floats, Row, WIDTH, bits};
use super::push::{Body, Touch};
use crate::frame::{FENCE_DOUBT, GUARD_ROUNDS, LAYER_FENCE};

#[derive(Default)]
pub(super) struct LayerGuard {
    /// By kind of pair, the fences that would shorten a move and are not yet up.
    fences: [Vec<Fence>; 2],
}

#[derive(Clone, Copy)]
struct Fence {
    particles: [u32; 4],
    /// The share of its move that each may make.
    shares: [f32; 4],
    /// The nearest that the features may come.
    distance: f32,
}

impl LayerGuard {
    /// Lowers `allowed`, the share of its move that each particle may make, so that no pair crosses.
    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        touches: &[(Features, Touch<4>)],
        body: &Body,
        allowed: &mut [f32],
    ) {
        for (features, touch) in touches {
            self.fences[*features as usize].extend(Fence::new(*features, touch, body));
        }
        let settled = (0..GUARD_ROUNDS).any(
            #[inline(always)]
            |_| !self.raise_needed(simd, body, allowed),
        );
        for fence in self.fences.iter_mut().flat_map(|fences| fences.drain(..)) {
            if !settled {
                fence.raise(allowed);
            }
        }
    }

    /// Returns whether that shortened any move.
    #[inline(always)]
    fn raise_needed<S: Simd>(&mut self, simd: S, body: &Body, allowed: &mut [f32]) -> bool {
        let mut shortened = false;
        for (features, fences) in Features::ALL.into_iter().zip(&self.fences) {
            for fences in fences.chunks(WIDTH) {
                let apart = stay_apart(simd, features, fences, body, allowed);
                for (_, fence) in fences.iter().enumerate().filter(|(k, _)| apart >> k & 1 == 0) {
                    shortened |= fence.raise(allowed);
                }
            }
        }
        shortened
    }
}

impl Fence {
    /// None if the pair's moves stop short of it anyway.
    #[inline(always)]
    fn new(features: Features, touch: &Touch<4>, body: &Body) -> Option<Self> {
        let Touch { particles, normal, gap, distance, .. } = *touch;
        // Heights and moves are measured away from the other feature.
        let side = |k: usize| usize::from(k >= features.split());
        let away = |k: usize, vectors: &[Vec3A]| {
            [1.0, -1.0][side(k)] * normal.dot(vectors[particles[k] as usize])
        };
        let heights = [0, 1, 2, 3].map(|k| away(k, body.positions));
        let moves = [0, 1, 2, 3].map(|k| away(k, body.moves));
        let (mut front, mut wanted) = ([f32::MAX; 2], [0.0_f32; 2]);
        (0..4).for_each(|k| front[side(k)] = front[side(k)].min(heights[k]));
        let behind =
            [0, 1, 2, 3].map(|k| (heights[k] - front[side(k)] - FENCE_DOUBT * gap).max(0.0));
        (0..4).for_each(|k| wanted[side(k)] = wanted[side(k)].max(-moves[k] - behind[k]));
        let room = (front[0] + front[1] - LAYER_FENCE * gap).max(0.0);
        let share = |k: usize| {
            let own_room = behind[k] + room * wanted[side(k)] / (wanted[0] + wanted[1]);
            if moves[k] < 0.0 { own_room / -moves[k] } else { 1.0 }
        };
        (wanted[0] + wanted[1] > room).then(|| Self {
            particles,
            shares: [0, 1, 2, 3].map(share),
            distance: distance.min(LAYER_FENCE * gap),
        })
    }

    /// Returns whether that shortened any move.
    #[inline(always)]
    fn raise(&self, allowed: &mut [f32]) -> bool {
        let mut shortened = false;
        for (particle, share) in self.particles.into_iter().zip(self.shares) {
            let allowed = &mut allowed[particle as usize];
            shortened |= share < *allowed;
            *allowed = allowed.min(share);
        }
        shortened
    }
}

/// The pairs that a turning plane separates all through the substep.
///
/// The plane's normal goes from the pair's direction at the start to that at the end. The height
/// of one point above another is then a parabola in time, positive if its Bézier points are.
#[inline(always)]
fn stay_apart<S: Simd>(
    simd: S,
    features: Features,
    fences: &[Fence],
    body: &Body,
    allowed: &[f32],
) -> u16 {
    let particles = Slots::of(fences, 0, |fence| fence.particles);
    let (starts, mut ends) =
        (particles.corners(simd, body.positions), particles.corners(simd, body.moves));
    for k in 0..4 {
        let share = Row::of(fences, 0.0, |fence| allowed[fence.particles[k] as usize]);
        ends[k] = starts[k].plus(ends[k], share.load(simd));
    }
    let (before, after) =
        (closest(simd, features, starts).offset, closest(simd, features, ends).offset);
    let (first, last) = (before.normalize(), after.normalize());
    let mut midway = Floats::splat(simd, f32::MAX);
    for ours in 0..features.split() {
        for theirs in features.split()..4 {
            let height =
                first.dot(ends[ours] - ends[theirs]) + last.dot(starts[ours] - starts[theirs]);
            midway = midway.min(height);
        }
    }
    let nearest = Row::of(fences, 0.0, |fence| fence.distance).load(simd);
    bits(midway.simd_gt(0.0) & after.length().simd_ge(nearest))
}
