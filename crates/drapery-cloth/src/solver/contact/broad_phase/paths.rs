//! Where each particle is expected to go, and watching that it does.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::{Vec3A, Vec4};

use super::{LONGEST_PATH, PATH_MARGIN};
use crate::solver::contact::response::cpu::Particles;
use crate::solver::cpu::extremes::Extremes;
use crate::solver::cpu::lanes::{Floats, Mask, Row, Rows, Vectors, WIDTH, bits};
use crate::solver::cpu::threads::each;
use crate::solver::frame::Frame;

/// The margin of a lane that holds no particle. Its square is finite.
const ANYWHERE: f32 = 1e15;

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
    pub fn new(particles: usize) -> Self {
        let blocks = particles.div_ceil(WIDTH);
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

    pub fn watch(&mut self, level: Level, particles: &Particles) -> Seen {
        // Colliders are found along the drift only as far as the paths go.
        let is_over = self.drift != Vec3A::ZERO && self.elapsed > self.duration;
        let (strayed, longest) = (AtomicBool::new(is_over), AtomicU32::new(0));
        let (progress, drift) = ((self.elapsed / self.duration).min(1.0), self.drift);
        let course = Course { progress, drift, drifted: drift * (self.elapsed - 1.0) };
        let blocks = particles.share / WIDTH;
        let shares = self.tubes.chunks(blocks).zip(self.longest_moves.chunks_mut(blocks));
        each(shares.enumerate(), &|(share, (tubes, longest_moves)): (usize, (_, _))| {
            let tubes = (share * blocks, tubes);
            let seen =
                dispatch!(level, simd => course.watch(simd, tubes, particles, longest_moves));
            strayed.fetch_or(!seen.on_course, Ordering::Relaxed);
            // Lengths sort as their bits do.
            longest.fetch_max(seen.longest_move.to_bits(), Ordering::Relaxed);
        });
        Seen {
            on_course: !strayed.into_inner(),
            longest_move: f32::from_bits(longest.into_inner()),
        }
    }

    /// Plans new paths from the present moves. `least_margin` is in cell widths.
    pub fn plan(&mut self, level: Level, frame: &Frame, particles: &Particles, least_margin: f32) {
        (self.elapsed, self.drift) = (1.0, frame.drift_move().into());
        let (spacing, moves) = (frame.model.spacing, &particles.moves[..frame.model.rest.len()]);
        let fastest = if self.drift == Vec3A::ZERO {
            self.longest_moves.iter().copied().fold(0.0, f32::max)
        } else {
            moves.iter().map(|step| step.distance_squared(self.drift)).fold(0.0, f32::max).sqrt()
        };
        self.duration =
            (LONGEST_PATH * spacing / fastest).clamp(1.0, frame.schedule.substeps as f32);

        let (drift, duration, blocks) = (self.drift, self.duration, particles.share / WIDTH);
        let [starts, ends] =
            [&mut self.starts, &mut self.ends].map(|all| all.as_chunks_mut().0.chunks_mut(blocks));
        let shares = self.tubes.chunks_mut(blocks).zip(starts.zip(ends)).enumerate();
        type Points<'a> = &'a mut [[Vec4; WIDTH]];
        each(shares, &|(share, (tubes, (starts, ends))): (_, (&mut [Tubes], (Points, Points)))| {
            dispatch!(level, simd => for (k, tubes) in tubes.iter_mut().enumerate() {
                let index = share * blocks + k;
                let start = Vectors::of_block(simd, particles.positions, index);
                let step =
                    Vectors::of_block(simd, particles.moves, index) - Vectors::splat(simd, drift);
                let way = step * duration;
                let margin =
                    step.length().mul_add(PATH_MARGIN * duration + 1.0, least_margin * spacing);
                tubes.start.store(start);
                tubes.way.store(way);
                let block = &particles.blocks[index];
                let (gap, is_present) = (block.self_gap.load(simd), Mask::from_bitmask(simd, block.present.into()));
                tubes.margin = Row(is_present.select(margin, Floats::splat(simd, ANYWHERE)).to_array());
                start.pack_with(margin).store_extended(&mut starts[k]);
                (start + way).pack_with(gap).store_extended(&mut ends[k]);
            });
        });
    }
}

/// Where along their paths the particles are due in this substep.
struct Course {
    progress: f32,
    /// How far the paths' frame moves in it, and has moved before it.
    drift: Vec3A,
    drifted: Vec3A,
}

impl Course {
    /// Watches the blocks from `first` on.
    #[inline(always)]
    fn watch<S: Simd>(
        &self,
        simd: S,
        (first, tubes): (usize, &[Tubes]),
        particles: &Particles,
        longest_moves: &mut [f32],
    ) -> Seen {
        let (progress, mut longest) =
            (Floats::splat(simd, self.progress), Floats::splat(simd, 0.0));
        let (drift, drifted) =
            (Vectors::splat(simd, self.drift), Vectors::splat(simd, self.drifted));
        let mut strayed = 0;
        for (index, (tubes, longest_move)) in (first..).zip(tubes.iter().zip(longest_moves)) {
            let step = Vectors::of_block(simd, particles.moves, index);
            let due = tubes.start.load(simd).plus(tubes.way.load(simd), progress) + drifted;
            let off = Vectors::of_block(simd, particles.positions, index) - due;
            let worst = off.length_squared().greater((off + step - drift).length_squared());
            let (margin, length) = (tubes.margin.load(simd), step.length_squared());
            strayed |= !bits(worst.simd_le(margin * margin)) & 0xff;
            (*longest_move, longest) = (length.maximum().sqrt(), longest.greater(length));
        }
        Seen { on_course: strayed == 0, longest_move: longest.maximum().sqrt() }
    }
}
