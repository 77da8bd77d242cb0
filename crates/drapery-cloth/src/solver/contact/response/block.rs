//! The push of `cpu.rs` for a block of eight particles, each against a plane of its own.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;

use super::cpu::Particles;
use super::{ESCAPE_SPEED, JAMMED_LOAD, RECOVERY_TIME, SLIP_RECOVERY, STUCK, URGENT_RECOVERY};
use crate::solver::contact::marks::{JAMMED, TOUCHES_COLLIDER};
use crate::solver::cpu::extremes::Extremes;
use crate::solver::cpu::lanes::{Floats, Mask, Row, Rows, TINY, Vectors, WIDTH, bits, flushed};
use crate::solver::frame::Frame;
use crate::topology::ContactMaterial;

/// What contact needs to know of eight particles in a row.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Block {
    pub collider_gap: Row,
    pub self_gap: Row,
    /// When sliding and when stuck.
    pub friction: [Row; 2],
    /// The lanes that hold a particle, and one that is not pinned.
    pub present: u16,
    pub free: u16,
}

impl Block {
    pub fn all(frame: &Frame) -> impl Iterator<Item = Self> {
        let inverse_mass = frame.holds.inverse_mass.chunks(WIDTH);
        let block = |(materials, inverse_mass): (&[ContactMaterial], &[f32])| {
            let row = |value: fn(&ContactMaterial) -> f32| Row::of(materials, 0.0, value);
            let free = (0..materials.len()).filter(|&lane| inverse_mass[lane] > 0.0);
            Self {
                collider_gap: row(|it| it.collider_gap),
                self_gap: row(|it| it.self_gap),
                friction: [row(|it| it.friction.sliding), row(|it| it.friction.sticking)],
                present: (1 << materials.len()) - 1,
                free: free.fold(0, |mask, lane| mask | 1 << lane),
            }
        };
        frame.model.materials.chunks(WIDTH).zip(inverse_mass).map(block)
    }
}

/// See [`Contact`](super::cpu::Contact).
pub(crate) struct BlockContact<S: Simd> {
    /// The lanes that take part.
    pub lanes: u16,
    pub normal: Vectors<S>,
    pub distance: Floats<S>,
    pub surface_move: Vectors<S>,
    /// When sliding and when stuck.
    pub friction: [Floats<S>; 2],
}

impl Particles<'_> {
    /// [`Self::push`] for a block whose `moves` are at hand. Returns the lanes that were pushed.
    #[inline(always)]
    pub fn push_block<S: Simd>(
        &mut self,
        simd: S,
        index: usize,
        contact: BlockContact<S>,
        moves: &mut Vectors<S>,
        slips: &mut Rows,
    ) -> u16 {
        let BlockContact { lanes, normal, distance, surface_move, friction } = contact;
        let (block, relative) = (&self.blocks[index], *moves - surface_move);
        let depth =
            least_rise(distance, block.collider_gap.load(simd), self.dt) - relative.dot(normal);
        let pushed = lanes & bits(depth.simd_gt(0.0));
        if pushed == 0 {
            return 0;
        }
        let is_pushed = Mask::from_bitmask(simd, pushed.into());
        let stored = &mut self.marks.as_chunks_mut().0[index];
        let marks = u32x8::load_array_ref(simd, stored);
        *stored = is_pushed.select(marks | u32::from(TOUCHES_COLLIDER), marks).to_array();

        let is_clear = (marks & u32::from(JAMMED)).simd_eq(0);
        let load = is_clear.select(depth, depth.lesser(JAMMED_LOAD * self.spacing));
        let slid =
            (Vectors::of_block(simd, self.last_moves, index) - surface_move).tangential(normal);
        let slid = Vectors { x: flushed(slid.x), y: flushed(slid.y), z: flushed(slid.z) };
        let was_stuck = slid.length_squared().simd_le(depth * depth * (STUCK * STUCK));
        let [sliding, sticking] = friction;
        let most = load * was_stuck.select(sticking, sliding);

        let old_slip = slips.load(simd);
        let slip = old_slip.tangential(normal) + slid;
        let brake = relative.tangential(normal) + slip * SLIP_RECOVERY;
        let (length, whole) = (brake.length(), Floats::splat(simd, 1.0));
        let share = length.simd_gt(most).select(sliding * load / (length + TINY), whole);
        slips.store((slip * share).where_or(is_pushed, old_slip));
        let is_moved = Mask::from_bitmask(simd, (pushed & block.free).into());
        *moves = moves.plus(normal, depth).plus(brake, -share).where_or(is_moved, *moves);
        pushed
    }
}

/// See [`Contact`](super::cpu::Contact).
#[inline(always)]
pub(crate) fn least_rise<S: Simd>(distance: Floats<S>, gap: Floats<S>, dt: f32) -> Floats<S> {
    let overlap = gap - distance;
    let used = (overlap / (gap + TINY)).greater(0.0).lesser(1.0);
    let rise = used * gap * (used * used).mul_add(URGENT_RECOVERY, dt / RECOVERY_TIME).lesser(1.0);
    let rise = distance.simd_lt(0.0).select(rise.lesser(ESCAPE_SPEED * dt), rise);
    overlap.simd_le(0.0).select(overlap, rise)
}
