//! Where each particle is expected to go, and watching that it does.

use fearless_simd::prelude::*;
use glam::{Vec3A, Vec4};

use super::{LEAST_MARGIN, LONGEST_PATH, PATH_MARGIN};
use crate::solver::contact::response::cpu::Particles;
use crate::solver::cpu::lanes::{Floats, Row, Rows, Vectors, WIDTH, bits};
use crate::solver::frame::Frame;

/// Each path runs from start to end at a steady pace, then no further.
#[derive(Debug)]
pub(crate) struct Paths {
    /// Per particle, each with its margin.
    pub starts: Vec<Vec4>,
    /// Per particle, each with its gap to other cloth.
    pub ends: Vec<Vec4>,
    /// The same, block by block.
    tubes: Vec<Tubes>,
    /// Per block: the longest move when last watched.
    pub longest_moves: Vec<f32>,
    /// The motion per substep of the frame that the paths are in.
    drift: Vec3A,
    /// In substeps.
    duration: f32,
    elapsed: f32,
}

#[derive(Debug, Clone, Copy, Default)]
struct Tubes {
    start: Rows,
    way: Rows,
    margin: Row,
}

/// What [`Paths::watch`] saw.
pub(crate) struct Seen {
    /// Whether every particle's move, from end to end, keeps to its path.
    pub on_course: bool,
    pub longest_move: f32,
}

impl Paths {
    pub fn new(blocks: usize) -> Self {
        Self {
            starts: vec![Vec4::ZERO; blocks * WIDTH],
            ends: vec![Vec4::ZERO; blocks * WIDTH],
            tubes: vec![Tubes::default(); blocks],
            longest_moves: vec![0.0; blocks],
            drift: Vec3A::ZERO,
            duration: 1.0,
            elapsed: 0.0,
        }
    }

    /// Moves on by a substep.
    pub fn advance(&mut self) {
        self.elapsed += 1.0;
    }

    /// How far the paths' frame travels while they last.
    pub fn swept(&self) -> Vec3A {
        self.drift * self.duration
    }

    #[inline(always)]
    pub fn margins<S: Simd>(&self, simd: S, block: usize) -> Floats<S> {
        self.tubes[block].margin.load(simd)
    }

    #[inline(always)]
    pub fn watch<S: Simd>(&mut self, simd: S, particles: &Particles) -> Seen {
        let progress = Floats::splat(simd, (self.elapsed / self.duration).min(1.0));
        let drift = Vectors::splat(simd, self.drift);
        let (drifted, mut longest) = (drift * (self.elapsed - 1.0), Floats::splat(simd, 0.0));
        // Colliders are found along the drift only as far as the paths go.
        let mut strayed = u16::from(self.drift != Vec3A::ZERO && self.elapsed > self.duration);
        let blocks = self.tubes.iter().zip(particles.blocks).zip(&mut self.longest_moves);
        for (index, ((tubes, block), longest_move)) in blocks.enumerate() {
            let step = Vectors::of_block(simd, particles.moves, index);
            let due = tubes.start.load(simd).plus(tubes.way.load(simd), progress) + drifted;
            let off = Vectors::of_block(simd, particles.positions, index) - due;
            let worst = off.length_squared().max((off + step - drift).length_squared());
            let (margin, length) = (tubes.margin.load(simd), step.length_squared());
            strayed |= block.present & !bits(worst.simd_le(margin * margin));
            (*longest_move, longest) = (length.reduce_max().sqrt(), longest.max(length));
        }
        Seen { on_course: strayed == 0, longest_move: longest.reduce_max().sqrt() }
    }

    /// Plans new paths from the present moves.
    #[inline(always)]
    pub fn plan<S: Simd>(&mut self, simd: S, frame: &Frame, particles: &Particles) {
        (self.elapsed, self.drift) = (1.0, frame.drift_move().into());
        let (spacing, moves) = (frame.model.spacing, &particles.moves[..frame.model.rest.len()]);
        let fastest = if self.drift == Vec3A::ZERO {
            self.longest_moves.iter().copied().fold(0.0, f32::max)
        } else {
            moves.iter().map(|step| step.distance_squared(self.drift)).fold(0.0, f32::max).sqrt()
        };
        self.duration =
            (LONGEST_PATH * spacing / fastest).clamp(1.0, frame.schedule.substeps as f32);

        let drift = Vectors::splat(simd, self.drift);
        let whole = self.starts.as_chunks_mut().0.iter_mut().zip(self.ends.as_chunks_mut().0);
        let blocks = self.tubes.iter_mut().zip(particles.blocks).zip(whole);
        for (index, ((tubes, block), (starts, ends))) in blocks.enumerate() {
            let start = Vectors::of_block(simd, particles.positions, index);
            let step = Vectors::of_block(simd, particles.moves, index) - drift;
            let way = step * self.duration;
            let margin =
                step.length().mul_add(PATH_MARGIN * self.duration + 1.0, LEAST_MARGIN * spacing);
            tubes.start.store(start);
            tubes.way.store(way);
            tubes.margin = Row(margin.to_array());
            *starts = start.pack_with(margin).to_extended();
            *ends = (start + way).pack_with(block.self_gap.load(simd)).to_extended();
        }
    }
}
