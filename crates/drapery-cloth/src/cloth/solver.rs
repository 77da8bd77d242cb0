//! Choosing between the solvers.

use super::Cloth;
use crate::cpu::CpuSolver;
use crate::frame::Frame;
use crate::model::Model;
use crate::schedule::Schedule;
use crate::state::State;

/// Where a cloth is simulated.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Solver {
    /// SIMD on one or more threads.
    Cpu,
    /// Compute shaders.
    Gpu,
}

pub(super) enum Backend {
    /// Built on the first step, so that setting a cloth up builds it once.
    Cpu(Option<Box<CpuSolver>>),
}

impl Backend {
    pub fn step(&mut self, frame: &Frame, state: &mut State) {
        match self {
            Self::Cpu(solver) => {
                solver.get_or_insert_with(|| CpuSolver::new(frame, state).into()).step(frame, state)
            }
        }
    }

    pub fn restart(&mut self, _model: &Model, _schedule: Schedule, _state: &State) {
        match self {
            Self::Cpu(solver) => *solver = None,
        }
    }
}

impl Cloth {
    /// The solver in use.
    pub fn solver(&self) -> Solver {
        Solver::Cpu
    }

    pub(super) fn fetch(&mut self) {}
}
