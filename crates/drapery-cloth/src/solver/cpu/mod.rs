//! The CPU solver: SIMD chosen at run time, and the same bits on any number of threads.

pub(crate) mod band;
mod crew;
mod elastic;
pub(crate) mod extremes;
pub(crate) mod gather;
pub(crate) mod lanes;
pub(crate) mod threads;
pub(crate) mod unroll;

use fearless_simd::Level;

use self::elastic::Elastic;
use self::threads::Threads;
use super::contact::cpu::Contacts;
use super::contact::marks::MAY_CROSS;
use super::contact::response::block::Block;
use super::contact::response::cpu::Particles;
use super::frame::Frame;
use super::holds::tethers::Tethers;
use super::particles::cpu::Integrator;
use super::state::State;
use crate::stats::{Stats, Step, Stopwatch};

pub(crate) struct CpuSolver {
    threads: Threads,
    stepper: Stepper,
}

struct Stepper {
    level: Level,
    integrator: Integrator,
    elastic: Elastic,
    tethers: Tethers,
    contacts: Contacts,
    blocks: Vec<Block>,
    /// The revision of the holds that the above were made for.
    seen: Option<u64>,
    /// Per particle, widened to fill a lane.
    marks: Vec<u32>,
}

impl CpuSolver {
    pub fn new(frame: &Frame, state: &State) -> Self {
        let (threads, level) = (Threads::new(frame), Level::new());
        let integrator = Integrator::new(frame, state, threads.count());
        let stepper = Stepper {
            level,
            elastic: Elastic::new(level, frame, &integrator),
            contacts: Contacts::new(level, frame, integrator.share),
            integrator,
            tethers: Tethers::default(),
            blocks: Vec::new(),
            seen: None,
            marks: vec![0; frame.model.blocks() * lanes::WIDTH],
        };
        Self { threads, stepper }
    }

    /// Simulates one frame, and leaves the result in `state`.
    pub fn step(&mut self, frame: &Frame, state: &mut State) -> Stats {
        for (ours, &marks) in self.stepper.marks.iter_mut().zip(&state.marks) {
            *ours = (marks & MAY_CROSS).into();
        }
        let mut stats = Stats::default();
        self.threads.run(|| stats = self.stepper.step(frame));
        self.stepper.integrator.read(state, frame.schedule.substep());
        state
            .marks
            .iter_mut()
            .zip(&self.stepper.marks)
            .for_each(|(marks, &ours)| *marks = ours as u8);
        state.frame += 1;
        stats
    }
}

impl Stepper {
    fn step(&mut self, frame: &Frame) -> Stats {
        let Self { level, integrator, elastic, tethers, contacts, blocks, seen, marks } = self;
        let (level, schedule, mut watch) = (*level, frame.schedule, Stopwatch::start());
        if seen.replace(frame.holds.revision) != Some(frame.holds.revision) {
            elastic.weigh(frame);
            *blocks = Block::all(frame).collect();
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
                first: 0,
                share: integrator.share,
                positions: &integrator.positions,
                moves: &mut integrator.moves,
                last_moves: &integrator.last_moves,
                inverse_mass: &frame.holds.inverse_mass,
                materials: &frame.model.materials,
                blocks,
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
