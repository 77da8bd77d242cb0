//! Handing frames to whichever solver is in use.

use std::task::{Poll, Waker};

use super::Cloth;
use super::remote::Link;
use crate::error::Error;
use crate::solver::cpu::CpuSolver;

/// Whether the CPU solver is linked in.
pub(super) const HAS_CPU_SOLVER: bool =
    !cfg!(all(target_family = "wasm", feature = "replica-only"));
/// The frames that may be under way before a caller should hold back.
pub(super) const USUAL_LAG: u64 = 2;
#[cfg(feature = "gpu")]
const NO_ROOM: &str = "the GPU had no room for some contacts, so the cloth may have crossed itself";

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
    Remote(Box<Link>),
    #[cfg(feature = "gpu")]
    Gpu(Box<crate::solver::gpu::GpuSolver>),
}

impl Cloth {
    /// The solver in use. If the GPU fails, the CPU takes over and [`Self::warnings`] says why.
    pub fn solver(&self) -> Solver {
        match self.backend {
            Backend::Cpu(_) | Backend::Remote(_) => Solver::Cpu,
            #[cfg(feature = "gpu")]
            Backend::Gpu(_) => Solver::Gpu,
        }
    }

    /// Moves the simulation to this thread's CPU solver, from the last state read.
    pub fn use_cpu(&mut self) {
        if !matches!(self.backend, Backend::Cpu(_)) {
            self.backend = Backend::Cpu(None);
            self.restart();
        }
    }

    /// Whether reads show the last frame stepped. On the GPU or with a [replica](Self::use_remote) they
    /// trail it: call [`Self::step`] with no time until they do, or await [`Self::catch_up`].
    pub fn is_current(&self) -> bool {
        self.lag() == 0
    }

    /// Whether the GPU is two frames behind, or a replica has all the work that it needs. An interactive
    /// caller should then step with no time, so that the cloth slows down and the pointer does not lag.
    pub fn is_busy(&self) -> bool {
        self.lag() >= if let Backend::Remote(link) = &self.backend { link.lag } else { USUAL_LAG }
    }

    /// Waits until [`Self::is_current`]. Outside a browser, polling this blocks on the GPU.
    pub async fn catch_up(&mut self) {
        let caught_up = |context: &mut std::task::Context| {
            self.fetch(Some(context.waker()));
            if self.is_current() { Poll::Ready(()) } else { Poll::Pending }
        };
        std::future::poll_fn(caught_up).await;
        self.publish();
    }

    /// [`Self::catch_up`], where it is possible to block.
    #[cfg(not(target_family = "wasm"))]
    pub(super) fn wait_for_solver(&mut self) {
        while self.solver() == Solver::Gpu && !self.is_current() {
            self.fetch(Some(Waker::noop()));
        }
        self.publish();
    }

    pub(super) fn simulate_frame(&mut self) {
        self.untangle();
        let frame = &self.frame;
        let result = match &mut self.backend {
            Backend::Cpu(_) if !HAS_CPU_SOLVER => Ok(()),
            Backend::Cpu(solver) => {
                self.stats = solver
                    .get_or_insert_with(|| CpuSolver::new(frame, &self.state).into())
                    .step(frame, &mut self.state);
                Ok(())
            }
            Backend::Remote(_) => unreachable!("a replica is sent whole steps"),
            #[cfg(feature = "gpu")]
            Backend::Gpu(solver) => solver.step(frame),
        };
        self.frames += 1;
        self.fall_back_on(result);
        self.fetch(None);
    }

    /// Takes in what the solver has finished.
    pub(super) fn fetch(&mut self, waker: Option<&Waker>) {
        let result = self.receive(waker);
        self.fall_back_on(result);
        #[cfg(feature = "gpu")]
        if let Backend::Gpu(solver) = &mut self.backend {
            let result = solver.fetch(&self.frame.model, &mut self.state, &mut self.stats, waker);
            self.fall_back_on(result);
            let warnings = &mut self.frame.model.warnings;
            if self.stats.dropped_pairs > 0 && !warnings.iter().any(|given| given == NO_ROOM) {
                warnings.push(NO_ROOM.into());
            }
        }
        if self.observed != self.state.frame {
            self.observed = self.state.frame;
            self.watch.observe(&self.frame.model, &self.state);
        }
    }

    /// Has the solver start again from `state`.
    pub(super) fn restart(&mut self) {
        self.restart_renumbered(&Some);
    }

    /// The same after a change of pieces. `_earlier` gives the number that each had, if it had one.
    pub(super) fn restart_renumbered(&mut self, _earlier: &dyn Fn(usize) -> Option<usize>) {
        self.state.frame = self.frames;
        self.untangler = Default::default();
        self.frame.escapes = Default::default();
        let result = match &mut self.backend {
            Backend::Cpu(solver) => {
                *solver = None;
                Ok(())
            }
            Backend::Remote(link) => {
                link.restart(&mut self.frame.obstacles, self.frame.model.origin);
                self.observed = self.frames;
                Ok(())
            }
            #[cfg(feature = "gpu")]
            Backend::Gpu(solver) => solver.restart(&self.frame, &self.state, _earlier),
        };
        self.fall_back_on(result);
        self.wake();
        self.published = None;
        self.publish();
    }

    pub(super) fn fall_back_on(&mut self, result: Result<(), Error>) {
        if let Err(error) = result {
            let (warnings, warning) = (&mut self.frame.model.warnings, error.to_string());
            warnings.extend((!warnings.contains(&warning)).then_some(warning));
            self.use_cpu();
        }
    }
}
