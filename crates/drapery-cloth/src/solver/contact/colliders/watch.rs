//! One thread's triangles against the colliders, and which of them need a look in this substep.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::TRIANGLE_GAP;
use super::cache::{Caches, Corners, Moment};
use super::search::Search;
use crate::solver::contact::broad_phase::cpu::BroadPhase;
use crate::solver::contact::response::cpu::Particles;
use crate::solver::cpu::extremes::ScalarExtremes;
use crate::solver::cpu::lanes::{Row, WIDTH, bits};
use crate::topology::Model;
use crate::tree::{RUN, set_bits};

/// A batch is looked at in the next substep if its slack is no more than this many of its last moves.
const WAKING_MOVES: f32 = 1.5;
/// Triangles that were touching are pushed for this many substeps without another look.
const TRUSTED_SUBSTEPS: u8 = 16;

/// What a scan is for. Each substep has one for pushes, and then some for truncation.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Duty {
    Push,
    Truncate,
}

/// When a triangle is pushed. Those within one [`RUN`] of particles go first. Runs share nothing, so
/// it makes no difference to the bits which of the first two rounds a run is in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Round {
    /// In parallel, as one thread has all of the run's particles and triangles.
    Local,
    Shared,
    AcrossRuns,
}

impl Round {
    /// For each triangle, when threads take these `shares` of particles and of triangles.
    pub fn all(model: &Model, [particles, triangles]: [usize; 2]) -> Vec<Self> {
        let run_of = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|particle| particle as usize / RUN);
            (a == b && a == c).then_some(a)
        };
        let mut rounds = vec![Self::Local; model.rest.len().div_ceil(RUN)];
        for (index, run) in model.triangles.iter().map(run_of).enumerate() {
            if let Some(run) = run.filter(|run| run * RUN / particles != index / triangles) {
                rounds[run] = Self::Shared;
            }
        }
        model
            .triangles
            .iter()
            .map(|t| run_of(t).map_or(Self::AcrossRuns, |run| rounds[run]))
            .collect()
    }
}

#[derive(Debug)]
#[repr(align(128))] // Threads must not share a cache line.
pub(super) struct TriangleContacts {
    /// Its first batch among the cloth's.
    first: usize,
    /// Per batch.
    caches: Vec<Caches<3>>,
    odometers: Vec<Odometer>,
    /// The lanes of each [`Round`].
    rounds: Vec<[u16; 3]>,
    /// The batches that have an exposed lane.
    exposed: Vec<usize>,
    /// The batches and lanes that the last scan found work for, and the triangles that it found
    /// may have crossed a collider.
    due: Vec<(usize, u16)>,
    pub suspects: Vec<[u32; 3]>,
    pub search: Search,
    /// How many planes pushed in this substep.
    pub pushes: usize,
}

/// Lets a batch of triangles be until it may have come near a plane or the end of its reach.
#[derive(Debug, Clone, Default)]
struct Odometer {
    /// The blocks that its corners are in. There are seldom more than four.
    blocks: [u32; 4],
    more_blocks: Box<[u32]>,
    exposed: u16,
    /// From the start of the substep. See [`Standing`](super::triangles::Standing).
    slack: f32,
    room: f32,
    /// The longest of its corners' moves.
    step: f32,
    /// The lanes that were touching at the last look for pushes, and the substeps since.
    touching: u16,
    age: u8,
}

impl Odometer {
    fn new(batch: &[[u32; 3]]) -> Self {
        let mut blocks: Vec<_> = batch.as_flattened().iter().map(|p| p / WIDTH as u32).collect();
        blocks.sort_unstable();
        blocks.dedup();
        blocks.resize(blocks.len().max(4), blocks[0]);
        let (blocks, more_blocks) = (std::array::from_fn(|k| blocks[k]), blocks[4..].into());
        Self { blocks, more_blocks, ..Self::default() }
    }

    /// Has the next scan look at the batch.
    fn reset(&mut self) {
        (self.slack, self.room) = (0.0, 0.0);
    }

    /// Moves on by a substep, and returns whether other lanes may be touching in it.
    #[inline(always)]
    fn wakes(&mut self) -> bool {
        (self.slack, self.room) = (self.slack - self.step, self.room - self.step);
        self.age += u8::from(self.touching != 0);
        self.age >= TRUSTED_SUBSTEPS || self.slack <= WAKING_MOVES * self.step
    }

    /// Whether this substep's moves may use up the room.
    #[inline(always)]
    fn runs_out(&mut self, longest_moves: &[f32]) -> bool {
        let longer = |longest: f32, &block: &u32| longest_moves[block as usize].greater(longest);
        self.step = self.more_blocks.iter().fold(self.blocks.iter().fold(0.0, longer), longer);
        self.room <= self.step
    }
}

impl TriangleContacts {
    pub fn new(model: &Model, triangles: Range<usize>, rounds: &[Round]) -> Self {
        let lanes = |batch: &[Round]| {
            let mut lanes = [0; 3];
            (0..).zip(batch).for_each(|(lane, &round)| lanes[round as usize] |= 1 << lane);
            lanes
        };
        let gap = |&particle: &u32| model.materials[particle as usize].collider_gap;
        let triangle_gap = |t: &[u32; 3]| TRIANGLE_GAP * t.iter().map(gap).fold(f32::MAX, f32::min);
        let batches = model.triangles[triangles.clone()].chunks(WIDTH);
        Self {
            first: triangles.start / WIDTH,
            exposed: Vec::with_capacity(batches.len()),
            due: Vec::with_capacity(batches.len()),
            odometers: batches.clone().map(Odometer::new).collect(),
            caches: batches.map(|batch| Caches::new(Row::of(batch, 0.0, triangle_gap))).collect(),
            rounds: rounds[triangles].chunks(WIDTH).map(lanes).collect(),
            suspects: Vec::new(),
            search: Search::default(),
            pushes: 0,
        }
    }

    pub fn expire_all(&mut self) {
        self.caches.iter_mut().for_each(|caches| caches.life = Row::default());
        self.odometers.iter_mut().for_each(Odometer::reset);
    }

    pub fn expire(&mut self, triangle: usize) {
        self.caches[triangle / WIDTH].life.0[triangle % WIDTH] = 0.0;
        self.odometers[triangle / WIDTH].reset();
    }

    pub fn expose(&mut self, broad_phase: &BroadPhase) {
        self.exposed.clear();
        for (batch, odometer) in self.odometers.iter_mut().enumerate() {
            let exposed = broad_phase.exposed(self.first + batch);
            if exposed & !odometer.exposed != 0 {
                odometer.reset();
            }
            if std::mem::replace(&mut odometer.exposed, exposed) != exposed {
                self.caches[batch].exposed = exposed;
            }
            self.exposed.extend((exposed != 0).then_some(batch));
        }
    }

    /// Renews the stale caches, and finds the triangles that the `duty` applies to.
    #[inline(always)]
    pub fn scan<S: Simd>(
        &mut self,
        simd: S,
        duty: Duty,
        moment: Moment,
        broad_phase: &BroadPhase,
        particles: &Particles,
    ) {
        self.due.clear();
        for &batch in &self.exposed {
            let odometer = &mut self.odometers[batch];
            let needs_a_look = match duty {
                Duty::Push => odometer.wakes(),
                Duty::Truncate => odometer.runs_out(&broad_phase.paths.longest_moves),
            };
            if !needs_a_look {
                let lanes =
                    if duty == Duty::Push { odometer.touching & odometer.exposed } else { 0 };
                self.due.extend((lanes != 0).then_some((batch, lanes)));
                continue;
            }
            let (caches, slots) =
                (&mut self.caches[batch], &broad_phase.corners[self.first + batch]);
            let points = slots.corners(simd, particles.positions);
            let corners = Corners { points, moves: slots.corners(simd, particles.moves) };
            let mut strayed = caches.strayed(simd, moment.now, &corners);
            let mut stale = caches.stale(simd, moment.now, strayed);
            if duty == Duty::Truncate {
                stale &= bits(caches.ages(simd, moment.now).simd_gt(0.0));
            }
            for lane in set_bits(stale) {
                let triangle = slots.get(lane);
                if caches.renew(simd, (lane, triangle), &mut self.search, moment, particles) {
                    self.suspects.push(triangle);
                }
            }
            if stale != 0 {
                strayed = caches.strayed(simd, moment.now, &corners);
            }
            let standing = caches.standing(simd, moment.now, &corners, strayed);
            let lanes = if duty == Duty::Push { standing.touching } else { standing.overshooting };
            self.due.extend((lanes != 0).then_some((batch, lanes)));
            (odometer.slack, odometer.room) = (standing.slack, standing.room);
            match duty {
                Duty::Push => (odometer.touching, odometer.age) = (lanes, 0),
                // Pushes have lifted the lanes that bear a load, which must stay on the list.
                Duty::Truncate => odometer.touching |= standing.touching,
            }
        }
    }

    /// Pushes a round's triangles, of those that the scan found touching.
    #[inline(always)]
    pub fn push(
        &mut self,
        round: Round,
        now: u32,
        broad_phase: &BroadPhase,
        particles: &mut Particles,
    ) {
        if round == Round::Local {
            self.pushes = 0;
        }
        for &(batch, lanes) in &self.due {
            for lane in set_bits(lanes & self.rounds[batch][round as usize]) {
                let [a, b, c] = broad_phase.corners[self.first + batch].get(lane);
                let triangle = [a - particles.first, b - particles.first, c - particles.first];
                let caches = &mut self.caches[batch];
                self.pushes += caches.push(now, (lane, triangle), particles);
                if caches.turned != 0 {
                    self.odometers[batch].slack = 0.0;
                }
            }
        }
    }

    /// Truncates those that it found overshooting, and returns whether that shortened any move.
    pub fn truncate(
        &self,
        now: u32,
        broad_phase: &BroadPhase,
        slides: bool,
        particles: &mut Particles,
    ) -> bool {
        let mut shortened = false;
        for &(batch, lanes) in &self.due {
            for lane in set_bits(lanes) {
                let triangle = broad_phase.corners[self.first + batch].get(lane);
                shortened |= self.caches[batch].truncate(now, (lane, triangle), slides, particles);
            }
        }
        shortened
    }
}
