//! Timing the solvers on this machine.

use std::time::{Duration, Instant};

use glam::{Affine3A, Vec3};

use super::{Cloth, Solver};
use crate::{Collider, Colliders, Error, FRAME, Fabric, Kernels, Settings, Sheet};

/// The most cells along a side of the trial's sheet, which keeps it to a fraction of a second.
const MOST_CELLS: u32 = 128;
/// The frames that are timed, after one that sets the solver up.
const FRAMES: u32 = 3;

impl Cloth {
    /// Times a frame of a tablecloth with this cloth's settings and as many vertices, up to 129 × 129:
    /// with `kernels`, or else on the CPU. This blocks for a few frames, and leaves the cloth alone.
    ///
    /// # Errors
    /// [`Error::Gpu`] if the kernels cannot run it.
    pub fn trial(&self, kernels: Option<&Kernels>) -> Result<Duration, Error> {
        let cells = (self.frame.model.rest.len() as u32).isqrt().clamp(2, MOST_CELLS);
        let mut cloth = Self::new(&Sheet::square(1.5).resolution(cells), Fabric::COTTON)?;
        cloth.configure(|settings| *settings = Settings { sleep: false, ..self.settings() })?;
        kernels.into_iter().try_for_each(|kernels| cloth.use_kernels(kernels))?;
        // The sheet starts on the table, so that contact has its share of the time.
        let top = -cloth.frame.model.materials[0].collider_gap;
        let place = Affine3A::from_translation(Vec3::Y * (top - 0.5));
        let table = Colliders::from_iter([Collider::cuboid(Vec3::ONE, place)?]);

        let mut time = |frames: u32| {
            let start = Instant::now();
            (0..frames).for_each(|_| _ = cloth.step(FRAME, &table));
            cloth.wait_for_solver();
            start.elapsed() / frames
        };
        time(1);
        let elapsed = time(FRAMES);
        if kernels.is_some() && cloth.solver() == Solver::Cpu {
            kernels.map_or(Ok(()), Kernels::check)?;
            return Err(Error::Gpu("the trial's cloth does not fit".into()));
        }
        Ok(elapsed)
    }
}
