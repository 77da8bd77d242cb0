//! Long Range Attachments (Kim et al. 2012): no particle strays beyond reach of its nearest pin.

use fearless_simd::prelude::*;
use glam::Vec3A;

use crate::solver::cpu::extremes::Extremes;
use crate::solver::cpu::gather::{Packed, Slots};
use crate::solver::cpu::lanes::{Row, WIDTH};
use crate::topology::geodesic::Nearest;

/// The length of a tether that is never taut. Its square is finite.
const SLACK: f32 = 1e18;

/// The tethers of eight particles in a row.
#[derive(Debug, Clone)]
pub(crate) struct TetherBatch {
    anchors: Slots<1>,
    length: Row,
}

#[derive(Debug, Default)]
pub(crate) struct Tethers {
    pub batches: Vec<TetherBatch>,
    /// The particles that tethers lead to, and where each ends the substep.
    pins: Vec<u32>,
    pub anchors: Vec<Vec3A>,
}

impl Tethers {
    pub fn new(tethers: &[Option<Nearest>]) -> Self {
        let mut pins: Vec<u32> = tethers.iter().flatten().map(|tether| tether.source).collect();
        pins.sort_unstable();
        pins.dedup();
        let anchor = |tether: Nearest| pins.partition_point(|&pin| pin < tether.source) as u32;
        // A pin is its own nearest, and needs no tether.
        let length = |tether: Nearest| (tether.distance > 0.0).then_some(tether.distance);
        let batch = |tethers: &[Option<Nearest>]| TetherBatch {
            anchors: Slots::of(tethers, 0, |tether| [tether.map_or(0, anchor)]),
            length: Row::of(tethers, SLACK, |tether| tether.and_then(length).unwrap_or(SLACK)),
        };
        let batches = tethers.chunks(WIDTH).map(batch).collect();
        Self { batches, anchors: vec![Vec3A::ZERO; pins.len()], pins }
    }

    pub fn follow_pins(&mut self, positions: &[Vec3A], moves: &[Vec3A]) {
        for (anchor, &pin) in self.anchors.iter_mut().zip(&self.pins) {
            *anchor = positions[pin as usize] + moves[pin as usize];
        }
    }
}

/// Shortens the `moves` that would overstretch their tethers.
#[inline(always)]
pub(crate) fn pull<S: Simd>(
    simd: S,
    (batches, anchors): (&[TetherBatch], &[Vec3A]),
    positions: &[Vec3A],
    moves: &mut [Vec3A],
) {
    let particles = positions.as_chunks().0.iter().zip(moves.as_chunks_mut().0);
    for (batch, (positions, moves)) in batches.iter().zip(particles) {
        let proposed = Packed::load(simd, moves);
        let from = Packed::load(simd, positions) - batch.anchors.gather(simd, anchors, 0);
        let (line, length) = ((from + proposed).unpack(), batch.length.load(simd));
        if line.length_squared().simd_gt(length * length).any_true() {
            let reach = line.length().greater(length);
            (proposed - (line * ((reach - length) / reach)).pack()).store(moves);
        }
    }
}
