//! The CPU solver: SIMD chosen at run time, and the same bits on any number of threads.

mod bend;
mod closest;
mod contact;
mod drag;
mod elastic;
mod gather;
mod guard;
mod lanes;
mod layers;
mod particles;
mod probes;
mod push;
mod stretch;
mod survey;
mod tethers;
mod threads;
mod walls;

use fearless_simd::Level;

use self::contact::Contact;
use self::elastic::Elastic;
use self::particles::{Particles, rest_on_planes};
use self::push::Body;
use self::tethers::Tethers;
use crate::frame::Frame;
use crate::state::State;

pub(crate) struct CpuSolver {
    /// Only where several threads pay.
    pool: Option<rayon::ThreadPool>,
    stepper: Stepper,
}

struct Stepper {
    level: Level,
    particles: Particles,
    elastic: Elastic,
    tethers: Tethers,
    contact: Option<Contact>,
    /// The revisions of the holds and obstacles that the above were made for.
    seen: (Option<u64>, Option<u64>),
}

impl CpuSolver {
    pub fn new(frame: &Frame, state: &State) -> Self {
        let (pool, level) = (threads::pool(frame), Level::new());
        let threads = pool.as_ref().map_or(1, rayon::ThreadPool::current_num_threads);
        let particles = Particles::new(frame, state, threads);
        let stepper = Stepper {
            level,
            elastic: Elastic::new(level, frame, &particles),
            particles,
            tethers: Tethers::default(),
            contact: None,
            seen: (None, None),
        };
        Self { pool, stepper }
    }

    /// Simulates one frame and leaves the result in `state`.
    pub fn step(&mut self, frame: &Frame, state: &mut State) {
        match &self.pool {
            Some(pool) => pool.install(|| self.stepper.step(frame)),
            None => self.stepper.step(frame),
        }
        self.stepper.particles.read(state, frame.schedule.substep());
        state.frame += 1;
    }
}

impl Stepper {
    fn step(&mut self, frame: &Frame) {
        self.catch_up(frame);
        let (level, particles, schedule) = (self.level, &mut self.particles, frame.schedule);
        for substep in 0..schedule.substeps {
            let [start, end] =
                [substep, substep + 1].map(|count| count as f32 / schedule.substeps as f32);
            particles.advance(level, frame);
            if substep % schedule.force_interval == 0 {
                self.elastic.update_forces(frame, particles);
            }
            particles.move_pins(frame, end);
            self.elastic.sweep(particles);
            particles.restrain(frame, end);
            particles.tether(level, &mut self.tethers);

            let mut body = Body {
                positions: &particles.positions,
                moves: &mut particles.moves,
                last_moves: &particles.last_moves,
                inverse_mass: &frame.holds.inverse_mass,
                skins: &frame.model.skins,
                dt: schedule.substep(),
            };
            match &mut self.contact {
                Some(contact) => contact.resolve(level, frame, start, &mut body),
                None => rest_on_planes(frame, start, &mut body),
            }
        }
    }

    fn catch_up(&mut self, frame: &Frame) {
        if self.seen.0.replace(frame.holds.revision) != Some(frame.holds.revision) {
            self.elastic.weigh(frame);
            self.tethers = Tethers::new(&frame.holds.tethers);
        }
        if frame.has_contact() != self.contact.is_some() {
            self.contact = frame.has_contact().then(|| Contact::new(&frame.model));
        }
        if self.seen.1.replace(frame.obstacles.revision) != Some(frame.obstacles.revision)
            && let Some(contact) = &mut self.contact
        {
            contact.colliders_changed();
        }
    }
}
