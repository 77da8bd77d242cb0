//! Every contact cache of a cloth, shared out among the threads.

use fearless_simd::{Level, dispatch};

use super::cache::Moment;
use super::particles::ParticleContacts;
use super::watch::{Duty, Round, TriangleContacts};
use crate::solver::contact::broad_phase::cpu::BroadPhase;
use crate::solver::contact::marks::MAY_CROSS_COLLIDER;
use crate::solver::contact::response::cpu::Particles;
use crate::solver::cpu::threads::{self, each};
use crate::solver::frame::Frame;
use crate::stats::Stats;
use crate::topology::Model;

#[derive(Debug)]
pub(crate) struct ColliderContacts {
    level: Level,
    /// One of each for each thread, and how many particles and triangles that is.
    particles: Vec<ParticleContacts>,
    triangles: Vec<TriangleContacts>,
    shares: [usize; 2],
    /// Substeps since the frame's start, and since the solver's.
    substep: u32,
    now: u32,
}

impl ColliderContacts {
    /// Each thread has a `share` of the particles.
    pub fn new(level: Level, model: &Model, share: usize) -> Self {
        let (particles, triangles) = (model.rest.len(), model.triangles.len());
        let shares = [share, threads::share(triangles, particles.div_ceil(share))];
        let rounds = Round::all(model, shares);
        let runs = |count: usize, share: usize| {
            (0..count).step_by(share).map(move |first| first..count.min(first + share))
        };
        Self {
            level,
            particles: runs(particles, share).map(|it| ParticleContacts::new(model, it)).collect(),
            triangles: runs(triangles, shares[1])
                .map(|run| TriangleContacts::new(model, run, &rounds))
                .collect(),
            shares,
            substep: 0,
            now: 0,
        }
    }

    /// Moves on to a substep of the frame.
    pub fn advance(&mut self, substep: u32) {
        (self.substep, self.now) = (substep, self.now.wrapping_add(1));
    }

    pub fn expire_all(&mut self) {
        self.particles.iter_mut().for_each(ParticleContacts::expire_all);
        self.triangles.iter_mut().for_each(TriangleContacts::expire_all);
    }

    /// Expires the caches that a particle belongs to.
    pub fn expire(&mut self, model: &Model, particle: u32) {
        let ([particles, triangles], index) = (self.shares, particle as usize);
        self.particles[index / particles].expire(index % particles);
        for triangle in model.triangles_at.elements(particle) {
            self.triangles[triangle / triangles].expire(triangle % triangles);
        }
    }

    /// Has the broad phase find what may meet a collider. All else is left alone until the next time.
    pub fn find_exposed(&mut self, frame: &Frame, broad_phase: &mut BroadPhase) {
        broad_phase.find_exposed(frame);
        each(&mut self.particles, &|share: &mut ParticleContacts| share.expose(broad_phase));
        each(&mut self.triangles, &|share: &mut TriangleContacts| share.expose(broad_phase));
    }

    /// Pushes the particles off the colliders, and then the triangles that are still near them.
    pub fn push(&mut self, frame: &Frame, broad_phase: &BroadPhase, particles: &mut Particles) {
        let (level, moment) = (self.level, Moment { frame, substep: self.substep, now: self.now });
        let shares = self.particles.iter_mut().zip(particles.shares());
        each(shares, &|(share, mut particles): (&mut ParticleContacts, Particles)| {
            dispatch!(level, simd => share.push(simd, moment, &mut particles));
        });
        self.scan(Duty::Push, frame, broad_phase, particles);
        let push = |share: &mut TriangleContacts, round, particles: &mut Particles| {
            dispatch!(level, _ => share.push(round, moment.now, broad_phase, particles));
        };
        let shares = self.triangles.iter_mut().zip(particles.shares());
        each(shares, &|(share, mut particles): (_, Particles)| {
            push(share, Round::Local, &mut particles)
        });
        for round in [Round::Shared, Round::AcrossRuns] {
            self.triangles.iter_mut().for_each(|share| push(share, round, particles));
        }
    }

    /// See [`Caches::truncate`](super::cache::Caches::truncate). No move may have grown since the
    /// paths were last watched.
    pub fn truncate(
        &mut self,
        frame: &Frame,
        broad_phase: &BroadPhase,
        slides: bool,
        particles: &mut Particles,
    ) -> bool {
        self.scan(Duty::Truncate, frame, broad_phase, particles);
        let truncate = |any, share: &TriangleContacts| {
            share.truncate(self.now, broad_phase, slides, particles) | any
        };
        self.triangles.iter().fold(false, truncate)
    }

    /// Triangles share particles, so all are looked at before any is moved.
    fn scan(
        &mut self,
        duty: Duty,
        frame: &Frame,
        broad_phase: &BroadPhase,
        particles: &mut Particles,
    ) {
        let (level, moment) = (self.level, Moment { frame, substep: self.substep, now: self.now });
        each(&mut self.triangles, &|share: &mut TriangleContacts| {
            dispatch!(level, simd => share.scan(simd, duty, moment, broad_phase, particles));
        });
        for suspect in self.triangles.iter_mut().flat_map(|share| share.suspects.drain(..)) {
            particles.mark(suspect, MAY_CROSS_COLLIDER);
        }
    }

    /// Adds the counts of the frame that has just ended.
    pub fn count(&mut self, stats: &mut Stats) {
        let particles = self.particles.iter_mut().map(|share| (share.pushes, &mut share.search));
        let triangles = self.triangles.iter_mut().map(|share| (share.pushes, &mut share.search));
        for (pushes, search) in particles.chain(triangles) {
            stats.collider_contacts += pushes;
            stats.collider_searches += std::mem::take(&mut search.runs);
        }
    }
}
