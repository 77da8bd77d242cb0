//! Every contact cache of a cloth, and which of them need a look in this substep.

use fearless_simd::prelude::*;

use super::cache::{Cache, Moment};
use super::search::Search;
use crate::solver::contact::broad_phase::cpu::BroadPhase;
use crate::solver::contact::response::cpu::Particles;
use crate::solver::frame::Frame;
use crate::topology::Model;
use crate::tree::{LANES, set_bits};

#[derive(Debug)]
pub(crate) struct ColliderContacts {
    particles: Vec<Cache<1>>,
    triangles: Vec<Cache<3>>,
    /// Those that may meet a collider before the next broad phase.
    exposed_particles: Vec<u32>,
    exposed_triangles: Vec<Exposed>,
    /// Per particle, the length of its path since that broad phase, and with this substep's move.
    travelled: Vec<f32>,
    travelling: Vec<f32>,
    pub search: Search,
    /// Substeps since the frame's start, and since the solver's.
    substep: u32,
    now: u64,
    /// How many planes pushed in this substep.
    pub pushes: usize,
}

#[derive(Debug, Clone, Copy)]
struct Exposed {
    triangle: u32,
    particles: [u32; 3],
    /// The cache is left alone until its particles have together travelled this far.
    quiet_until: f32,
}

impl Exposed {
    #[inline(always)]
    fn total(&self, lengths: &[f32]) -> f32 {
        let [a, b, c] = self.particles.map(|particle| lengths[particle as usize]);
        a + b + c
    }

    #[inline(always)]
    fn is_due(&self, travelling: &[f32]) -> bool {
        self.total(travelling) >= self.quiet_until
    }
}

impl ColliderContacts {
    pub fn new(model: &Model) -> Self {
        let count = model.rest.len();
        Self {
            particles: (0..model.spare()).map(|particle| Cache::new(model, [particle])).collect(),
            triangles: model.triangles.iter().map(|&t| Cache::new(model, t)).collect(),
            exposed_particles: Vec::with_capacity(count),
            exposed_triangles: Vec::with_capacity(model.triangles.len()),
            travelled: vec![0.0; count],
            travelling: vec![0.0; count],
            search: Search::default(),
            substep: 0,
            now: 0,
            pushes: 0,
        }
    }

    /// Moves on to a substep of the frame.
    pub fn advance(&mut self, substep: u32) {
        (self.substep, self.now) = (substep, self.now + 1);
    }

    pub fn expire_all(&mut self) {
        self.particles.iter_mut().for_each(|cache| cache.expires = 0);
        self.triangles.iter_mut().for_each(|cache| cache.expires = 0);
    }

    /// Expires the caches that a particle belongs to.
    pub fn expire(&mut self, model: &Model, particle: u32) {
        self.particles[particle as usize].expires = 0;
        model.triangles_at.elements(particle).for_each(|t| self.triangles[t].expires = 0);
    }

    #[inline(always)]
    pub fn find_exposed<S: Simd>(&mut self, simd: S, frame: &Frame, broad_phase: &BroadPhase) {
        self.exposed_particles.clear();
        self.exposed_triangles.clear();
        self.travelled.fill(0.0);
        broad_phase.find_exposed(simd, frame, |leaf, exposed| {
            for triangle in set_bits(exposed).map(|lane| leaf * LANES + lane) {
                let particles = frame.model.triangles[triangle];
                let owned = set_bits(u16::from(frame.model.owned_features[triangle] & 7));
                self.exposed_particles.extend(owned.map(|corner| particles[corner]));
                let triangle = triangle as u32;
                self.exposed_triangles.push(Exposed { triangle, particles, quiet_until: 0.0 });
            }
        });
    }

    /// Pushes what is exposed off the colliders.
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, simd: S, frame: &Frame, particles: &mut Particles) {
        let moment = Moment { frame, substep: self.substep, now: self.now };
        self.pushes = 0;
        for &particle in &self.exposed_particles {
            let cache = &mut self.particles[particle as usize];
            cache.refresh(simd, &mut self.search, moment, particles);
            self.pushes += cache.push(self.now, particles);
        }
        self.measure_travel(particles);
        for exposed in self.exposed_triangles.iter().filter(|it| it.is_due(&self.travelling)) {
            let cache = &mut self.triangles[exposed.triangle as usize];
            cache.refresh(simd, &mut self.search, moment, particles);
            self.pushes += cache.push(self.now, particles);
        }
    }

    /// See [`Cache::truncate`].
    #[inline(always)]
    pub fn truncate<S: Simd>(&mut self, simd: S, frame: &Frame, particles: &mut Particles) -> bool {
        let moment = Moment { frame, substep: self.substep, now: self.now };
        let mut shortened = false;
        self.measure_travel(particles);
        for exposed in self.exposed_triangles.iter_mut().filter(|it| it.is_due(&self.travelling)) {
            let cache = &mut self.triangles[exposed.triangle as usize];
            if !cache.is_from(self.now) {
                cache.refresh(simd, &mut self.search, moment, particles);
            }
            shortened |= cache.truncate(self.now, particles);
            exposed.quiet_until = exposed.total(&self.travelled) + cache.slack(self.now, particles);
        }
        shortened
    }

    /// Counts the moves last measured as made. Truncation has only shortened them since.
    pub fn finish(&mut self) {
        std::mem::swap(&mut self.travelled, &mut self.travelling);
    }

    #[inline(always)]
    fn measure_travel(&mut self, particles: &Particles) {
        if self.exposed_triangles.is_empty() {
            return;
        }
        for ((travelling, travelled), step) in
            self.travelling.iter_mut().zip(&self.travelled).zip(&*particles.moves)
        {
            *travelling = travelled + (step.x.abs() + step.y.abs() + step.z.abs());
        }
    }
}
