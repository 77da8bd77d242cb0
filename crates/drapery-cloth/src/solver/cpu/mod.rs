//! The CPU solver: SIMD chosen at run time, and the same bits on any number of threads.

mod elastic;
pub(crate) mod gather;
pub(crate) mod lanes;
pub(crate) mod threads;

use fearless_simd::Level;

use self::elastic::Elastic;
use super::contact::cpu::Contacts;
use super::contact::marks::MAY_CROSS;
use super::contact::response::cpu::Particles;
use super::frame::Frame;
use super::holds::tethers::Tethers;
use super::particles::cpu::Integrator;
use super::state::State;
use crate::stats::{Stats, Step, Stopwatch};

pub(crate) struct CpuSolver {
    /// Only where several threads pay.
    pool: Option<rayon::ThreadPool>,
    stepper: Stepper,
}

struct Stepper {
    level: Level,
    integrator: Integrator,
    elastic: Elastic,
    tethers: Tethers,
    contacts: Contacts,
    /// The revision of the holds that the above were made for.
    seen: Option<u64>,
}

impl CpuSolver {
    pub fn new(frame: &Frame, state: &State) -> Self {
        let (pool, level) = (threads::pool(frame), Level::new());
        let threads = pool.as_ref().map_or(1, rayon::ThreadPool::current_num_threads);
        let integrator = Integrator::new(frame, state, threads);
        let stepper = Stepper {
            level,
            elastic: Elastic::new(level, frame, &integrator),
            integrator,
            tethers: Tethers::default(),
            contacts: Contacts::new(level, frame),
            seen: None,
        };
        Self { pool, stepper }
    }

    /// Simulates one frame, and leaves the result in `state`.
    pub fn step(&mut self, frame: &Frame, state: &mut State) -> Stats {
        state.marks.iter_mut().for_each(|marks| *marks &= MAY_CROSS);
        let stats = match &self.pool {
            Some(pool) => pool.install(|| self.stepper.step(frame, &mut state.marks)),
            None => self.stepper.step(frame, &mut state.marks),
        };
        self.stepper.integrator.read(state, frame.schedule.substep());
        state.frame += 1;
        stats
    }
}

impl Stepper {
    fn step(&mut self, frame: &Frame, marks: &mut [u8]) -> Stats {
        let Self { level, integrator, elastic, tethers, contacts, seen } = self;
        let (level, schedule, mut watch) = (*level, frame.schedule, Stopwatch::start());
        if seen.replace(frame.holds.revision) != Some(frame.holds.revision) {
            elastic.weigh(frame);
            *tethers = Tethers::new(&frame.holds.tethers);
        }
        contacts.start_frame(frame);
        for substep in 0..schedule.substeps {
            let phase = (substep + 1) as f32 / schedule.substeps as f32;
            integrator.advance(level, frame);
            if substep % schedule.force_interval == 0 {
                elastic.update_forces(frame, integrator);
            }
            watch.lap(Step::Forces);
            integrator.move_pins(frame, phase);
            elastic.sweep(integrator);
            integrator.restrain(frame, phase);
            integrator.tether(level, tethers);
            watch.lap(Step::Stretch);

            let mut particles = Particles {
                positions: &integrator.positions,
                moves: &mut integrator.moves,
                last_moves: &integrator.last_moves,
                inverse_mass: &frame.holds.inverse_mass,
                materials: &frame.model.materials,
                marks,
                dt: schedule.substep(),
                spacing: frame.model.spacing,
            };
            contacts.resolve(frame, substep, &mut particles, &mut watch);
            integrator.enforce_leashes(frame, phase);
        }
        contacts.count(&mut watch.stats);
        watch.stats
    }
}
