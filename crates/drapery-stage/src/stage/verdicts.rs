//! Which solver is the faster on this machine, by trials that are remembered.

use std::time::Duration;

use drapery_cloth::Solver;

/// Cloth that the CPU steps in less than this has nothing to gain from compiling the kernels.
const EASY: Duration = Duration::from_millis(2);

/// The GPU gains on the CPU as cloth grows, so each trial settles all sizes to one side of its own.
#[derive(Clone, Debug, Default)]
pub(super) struct Verdicts {
    /// In vertices.
    largest_for_cpu: usize,
    smallest_for_gpu: Option<usize>,
}

impl Verdicts {
    /// `trial` times a frame of a cloth with that many `vertices`, unless the solver fails.
    pub fn faster(
        &mut self,
        vertices: usize,
        mut trial: impl FnMut(Solver) -> Option<Duration>,
    ) -> Solver {
        if self.smallest_for_gpu.is_some_and(|smallest| vertices >= smallest) {
            return Solver::Gpu;
        }
        if vertices > self.largest_for_cpu
            && let Some(cpu) = trial(Solver::Cpu).filter(|&cpu| cpu > EASY)
            && trial(Solver::Gpu).is_some_and(|gpu| gpu < cpu)
        {
            self.smallest_for_gpu = Some(vertices);
            return Solver::Gpu;
        }
        self.largest_for_cpu = self.largest_for_cpu.max(vertices);
        Solver::Cpu
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_faster_solver_wins_and_settled_sizes_need_no_trial() {
        use Solver::{Cpu, Gpu};
        let mut verdicts = Verdicts::default();
        // On this machine the CPU takes a microsecond a vertex, and the GPU 5 ms for any cloth.
        for (vertices, faster, tried) in [
            (1_000, Cpu, &[Cpu][..]),
            (9_000, Gpu, &[Cpu, Gpu]),
            (4_000, Cpu, &[Cpu, Gpu]),
            (4_000, Cpu, &[]),
            (3_000, Cpu, &[]),
            (9_000, Gpu, &[]),
            (50_000, Gpu, &[]),
            (6_000, Gpu, &[Cpu, Gpu]),
        ] {
            let mut trials = Vec::new();
            let verdict = verdicts.faster(vertices, |solver| {
                trials.push(solver);
                Some(Duration::from_micros(if solver == Cpu { vertices as u64 } else { 5_000 }))
            });
            assert_eq!((verdict, &trials[..]), (faster, tried), "{vertices}");
        }
    }

    #[test]
    fn a_gpu_that_fails_its_trial_loses() {
        let trial = |solver| (solver == Solver::Cpu).then_some(Duration::from_secs(1));
        assert_eq!(Verdicts::default().faster(100_000, trial), Solver::Cpu);
    }
}
