//! One thread's triangles against the colliders, and which of them need a look in this substep.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::TRIANGLE_GAP;
use super::cache::{Caches, Corners, Moment};
use super::search::Search;
use crate::solver::contact::broad_phase::cpu::BroadPhase;
use crate::solver::contact::response::cpu::Particles;
use crate::solver::cpu::lanes::{Row, WIDTH, bits};
use crate::topology::Model;
use crate::tree::{RUN, set_bits};

/// A batch is pushed in the next substep if its slack is no more than this many of its last moves.
const WAKING_MOVES: f32 = 1.5;
/// So is one that was pushed within this many substeps. A triangle that bears a load hardly moves,
/// yet would drop at once without its push.
const WAKEFUL_SUBSTEPS: u8 = 32;

/// What a survey is for. Each substep has one for pushes, and then some for truncation.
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
    /// The batches and lanes that the last survey found work for, and the triangles that it found
    /// may have crossed a collider.
    due: Vec<(usize, u16)>,
    pub suspects: Vec<[u32; 3]>,
    pub search: Search,
    /// How many planes pushed in this substep.
    pub pushes: usize,
}

/// Lets a batch of triangles be until it may have come near a plane or the end of its reach.
#[derive(Debug, Clone)]
struct Odometer {
    /// The blocks that its corners are in.
    blocks: Box<[u32]>,
    exposed: u16,
    /// How far its corners may move from the start of the substep, and the longest of their moves.
    slack: f32,
    step: f32,
    /// The substeps for which it stays awake regardless.
    wakeful: u8,
}

impl Odometer {
    fn new(batch: &[[u32; 3]]) -> Self {
        let mut blocks: Vec<_> = batch.as_flattened().iter().map(|p| p / WIDTH as u32).collect();
        blocks.sort_unstable();
        blocks.dedup();
        Self { blocks: blocks.into(), exposed: 0, slack: 0.0, step: 0.0, wakeful: 0 }
    }

    /// Moves on by a substep, and returns whether the batch may need a push in it.
    #[inline(always)]
    fn wakes(&mut self) -> bool {
        self.slack -= self.step;
        let is_awake = self.wakeful > 0 || self.slack <= WAKING_MOVES * self.step;
        self.wakeful = self.wakeful.saturating_sub(1);
        is_awake
    }

    /// Whether this substep's moves may use up the slack.
    #[inline(always)]
    fn runs_out(&mut self, longest_moves: &[f32]) -> bool {
        let steps = self.blocks.iter().map(|&block| longest_moves[block as usize]);
        self.step = steps.fold(0.0, |longest, step| if step > longest { step } else { longest });
        self.slack <= self.step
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
        self.odometers.iter_mut().for_each(|odometer| odometer.slack = 0.0);
    }

    pub fn expire(&mut self, triangle: usize) {
        self.caches[triangle / WIDTH].life.0[triangle % WIDTH] = 0.0;
        self.odometers[triangle / WIDTH].slack = 0.0;
    }

    pub fn expose(&mut self, broad_phase: &BroadPhase) {
        self.exposed.clear();
        for (batch, odometer) in self.odometers.iter_mut().enumerate() {
            let exposed = broad_phase.exposed(self.first + batch);
            if exposed & !odometer.exposed != 0 {
                odometer.slack = 0.0;
            }
            if std::mem::replace(&mut odometer.exposed, exposed) != exposed {
                self.caches[batch].exposed = exposed;
            }
            self.exposed.extend((exposed != 0).then_some(batch));
        }
    }

    /// Renews the stale caches, and finds the triangles that the `duty` applies to.
    #[inline(always)]
    pub fn survey<S: Simd>(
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
                continue;
            }
            let (caches, slots) =
                (&mut self.caches[batch], &broad_phase.corners[self.first + batch]);
            let points = slots.corners(simd, particles.positions);
            let corners = Corners { points, moves: slots.corners(simd, particles.moves) };
            let mut stale = caches.stale(simd, moment.now, &corners);
            if duty == Duty::Truncate {
                stale &= bits(caches.ages(simd, moment.now).simd_gt(0.0));
            }
            for lane in set_bits(stale) {
                let triangle = slots.get(lane);
                if caches.renew(simd, (lane, triangle), &mut self.search, moment, particles) {
                    self.suspects.push(triangle);
                }
            }
            let standing = caches.standing(simd, moment.now, &corners);
            let lanes = if duty == Duty::Push { standing.touching } else { standing.overshooting };
            self.due.extend((lanes != 0).then_some((batch, lanes)));
            match duty {
                Duty::Push if lanes != 0 => odometer.wakeful = WAKEFUL_SUBSTEPS,
                Duty::Push => {}
                Duty::Truncate => odometer.slack = standing.slack,
            }
        }
    }

    /// Pushes a round's triangles, of those that the survey found touching.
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
                let triangle = broad_phase.corners[self.first + batch].get(lane);
                let triangle = triangle.map(|particle| particle - particles.first);
                self.pushes += self.caches[batch].push(now, (lane, triangle), particles);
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
