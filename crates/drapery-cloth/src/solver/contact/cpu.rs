//! The order of work in a substep's contacts.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::{Vec3, Vec3A};

use super::broad_phase::cpu::BroadPhase;
use super::colliders::cpu::ColliderContacts;
use super::colliders::half_spaces::HalfSpaces;
use super::response::cpu::Particles;
use super::self_collision::cpu::SelfCollision;
use crate::solver::cpu::lanes::{Rows, Vectors, WIDTH, bits};
use crate::solver::cpu::threads::each;
use crate::solver::frame::Frame;
use crate::stats::{Stats, Step, Stopwatch};

/// The most times that the barrier and the colliders take turns, and the barrier's rounds in each.
/// Cloth that is still pressed together after them may cross, and is then untangled.
const TURNS: u32 = 6;
const BARRIER_ROUNDS: u32 = 3;
/// The most turns while cloth is slammed together. Unlike a jam, that is over in a few substeps.
const TURNS_IN_IMPACT: u32 = 24;
/// A move that changes by this share of the gap may close pairs that the narrow phase passed over.
const STALE: f32 = 0.4;

pub(crate) struct Contacts {
    level: Level,
    /// The particles that each thread takes.
    share: usize,
    half_spaces: Vec<HalfSpaces>,
    /// None while half-spaces are all that there is to touch.
    surfaces: Option<Surfaces>,
}

/// Contact between triangles: the cloth's own, and the colliders'.
struct Surfaces {
    broad_phase: BroadPhase,
    self_collision: SelfCollision,
    colliders: ColliderContacts,
    /// The blocks that hold candidates, each with its moves when the narrow phase last saw them.
    measured: Vec<(usize, Rows)>,
    /// Whether the caches that are exposed must be found again.
    colliders_changed: bool,
    /// The revision of the obstacles that the caches were made for.
    seen: Option<u64>,
    /// The particles that passed through colliders in the last frame.
    passing: Vec<u32>,
}

impl Contacts {
    pub fn new(level: Level, frame: &Frame, share: usize) -> Self {
        let shares = frame.model.rest.chunks(share);
        let half_spaces = shares.map(|it| HalfSpaces::new(it.len().div_ceil(WIDTH))).collect();
        Self { level, share, half_spaces, surfaces: None }
    }

    /// Takes in what has changed since the last frame.
    pub fn start_frame(&mut self, frame: &Frame) {
        if frame.has_contact() != self.surfaces.is_some() {
            self.surfaces =
                frame.has_contact().then(|| Surfaces::new(self.level, frame, self.share));
        }
        if let Some(surfaces) = &mut self.surfaces {
            surfaces.start_frame(frame);
        }
    }

    /// Corrects the moves of a substep.
    pub fn resolve(
        &mut self,
        frame: &Frame,
        substep: u32,
        particles: &mut Particles,
        watch: &mut Stopwatch,
    ) {
        let level = self.level;
        if let Some(surfaces) = &mut self.surfaces {
            surfaces.push(level, frame, substep, particles, watch);
        }
        let shares = self.half_spaces.iter_mut().zip(particles.shares());
        each(shares, &|(half_spaces, mut share): (&mut HalfSpaces, Particles)| {
            dispatch!(level, simd => half_spaces.push(simd, frame, substep, &mut share));
        });
        watch.lap(Step::Colliders);
        if let Some(surfaces) = &mut self.surfaces {
            let stop = |particles: &mut Particles| {
                for (half_spaces, mut share) in self.half_spaces.iter().zip(particles.shares()) {
                    dispatch!(level, simd => half_spaces.stop(simd, frame, substep, &mut share));
                }
            };
            surfaces.keep_apart(level, frame, stop, particles, watch);
        }
    }

    /// Adds the counts of the frame that has just ended.
    pub fn count(&mut self, stats: &mut Stats) {
        if let Some(Surfaces { broad_phase, self_collision, colliders, .. }) = &mut self.surfaces {
            stats.pairs = broad_phase.candidates.count();
            stats.self_contacts = self_collision.pushes;
            colliders.count(stats);
        }
    }
}

impl Surfaces {
    fn new(level: Level, frame: &Frame, share: usize) -> Self {
        Self {
            broad_phase: BroadPhase::new(level, &frame.model, share),
            self_collision: SelfCollision::default(),
            colliders: ColliderContacts::new(level, &frame.model, share),
            measured: Vec::with_capacity(frame.model.blocks()),
            colliders_changed: true,
            seen: None,
            passing: Vec::new(),
        }
    }

    fn start_frame(&mut self, frame: &Frame) {
        if self.seen.replace(frame.obstacles.revision) != Some(frame.obstacles.revision) {
            self.colliders.expire_all();
            self.colliders_changed = true;
        }
        if self.passing != frame.escapes.passing {
            for &particle in self.passing.iter().chain(&frame.escapes.passing) {
                self.colliders.expire(&frame.model, particle);
            }
            self.passing.clone_from(&frame.escapes.passing);
            self.colliders_changed = true;
        }
    }

    /// One pass that keeps the gaps and gives friction.
    fn push(
        &mut self,
        level: Level,
        frame: &Frame,
        substep: u32,
        particles: &mut Particles,
        watch: &mut Stopwatch,
    ) {
        self.broad_phase.paths.advance();
        self.colliders.advance(substep);
        // Colliders that have just appeared or moved must push from their first substep.
        if std::mem::take(&mut self.colliders_changed)
            && !self.replan(level, frame, particles, watch)
        {
            self.colliders.find_exposed(frame, &mut self.broad_phase);
            watch.lap(Step::BroadPhase);
        }
        frame.escapes.pulls.iter().for_each(|pull| particles.pull(pull));
        self.narrow_phase(level, frame, particles);
        let candidates = &mut self.broad_phase.candidates;
        dispatch!(level, _ => self.self_collision.push(candidates, particles));
        watch.lap(Step::SelfCollision);
        self.colliders.push(frame, &self.broad_phase, particles);
    }

    /// Stops whatever the pushes have left about to cross. Colliders have the last word.
    fn keep_apart(
        &mut self,
        level: Level,
        frame: &Frame,
        stop_at_half_spaces: impl Fn(&mut Particles),
        particles: &mut Particles,
        watch: &mut Stopwatch,
    ) {
        if self.replan(level, frame, particles, watch) || self.is_stale(level, particles) {
            self.narrow_phase(level, frame, particles);
        }
        for turn in 0..TURNS_IN_IMPACT {
            dispatch!(level, _ => self.self_collision.find_tight(particles));
            let mut barrier =
                |_: &u32| dispatch!(level, _ => self.self_collision.barrier(particles));
            let rounds = (0..BARRIER_ROUNDS).take_while(&mut barrier).count() as u32;
            let cushioned = dispatch!(level, _ => self.self_collision.cushion(particles));
            watch.lap(Step::SelfCollision);
            if self.self_collision.is_tight() {
                stop_at_half_spaces(particles);
            }
            let acted = cushioned || rounds > 0;
            let strayed = acted && self.replan(level, frame, particles, watch);
            let Self { colliders, broad_phase, .. } = self;
            let mut truncate = |slides| colliders.truncate(frame, broad_phase, slides, particles);
            // Truncation alone would glue cloth on wherever the barrier presses it down.
            let shortened = truncate(true);
            if shortened {
                truncate(false);
            }
            watch.lap(Step::Colliders);

            let is_settled = !shortened && rounds < BARRIER_ROUNDS || turn > 0 && rounds == 0;
            if strayed || (acted || shortened) && self.is_stale(level, particles) {
                self.narrow_phase(level, frame, particles);
            } else if !cushioned && (is_settled || turn + 1 >= TURNS) {
                break;
            }
        }
        // Truncation is toward the motion of what is near, which over bare floor is the cloth's own.
        if frame.drift != Vec3::ZERO {
            stop_at_half_spaces(particles);
        }
    }

    /// Limits the moves, runs the broad phase if any leaves its path, and returns whether one did.
    fn replan(
        &mut self,
        level: Level,
        frame: &Frame,
        particles: &mut Particles,
        watch: &mut Stopwatch,
    ) -> bool {
        let (paths, farthest) = (&mut self.broad_phase.paths, frame.farthest_move());
        let mut seen = paths.watch(level, particles);
        if seen.longest_move > farthest {
            limit_moves(farthest, particles.moves);
            seen = paths.watch(level, particles);
        }
        let strayed = !seen.on_course;
        if strayed {
            self.broad_phase.run(frame, particles);
            self.colliders.find_exposed(frame, &mut self.broad_phase);
            self.measured.clear();
            self.measured
                .extend(self.broad_phase.candidates.blocks().map(|at| (at, Rows::default())));
            watch.stats.broad_phases += 1;
        }
        watch.lap(Step::BroadPhase);
        strayed
    }

    fn is_stale(&self, level: Level, particles: &Particles) -> bool {
        dispatch!(level, simd => {
            let mut stale = 0;
            for &(block, measured) in &self.measured {
                let change = Vectors::of_block(simd, particles.moves, block) - measured.load(simd);
                let most = particles.blocks[block].self_gap.load(simd) * STALE;
                stale |= bits(change.length_squared().simd_gt(most * most));
            }
            stale != 0
        })
    }

    fn narrow_phase(&mut self, level: Level, frame: &Frame, particles: &Particles) {
        let Self { broad_phase, self_collision, measured, .. } = self;
        dispatch!(level, simd => for (block, moves) in measured {
            moves.store(Vectors::of_block(simd, particles.moves, *block));
        });
        let (candidates, escapes) = (&mut broad_phase.candidates, &frame.escapes);
        dispatch!(level, simd => self_collision.narrow_phase.run(simd, candidates, escapes, particles));
    }
}

fn limit_moves(farthest: f32, moves: &mut [Vec3A]) {
    for step in moves.iter_mut().filter(|step| step.length_squared() > farthest * farthest) {
        *step = step.normalize_or_zero() * farthest;
    }
}
