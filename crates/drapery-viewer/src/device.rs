//! Handing the viewer a graphics device.

use drapery_render::wgpu;
use drapery_stage::{Result, SolverChoice};

use crate::Viewer;

impl Viewer {
    /// Moves to a device, such as a new one after the last has failed. The cloth carries on there
    /// with `solver`, and the picture needs drawing again, by a renderer on that device.
    ///
    /// The device belongs to the stage, so call this again after [`set_stage`](Self::set_stage).
    ///
    /// # Errors
    /// The choice is the GPU, and this one cannot run the cloth. The CPU has it then.
    pub fn use_device(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        solver: SolverChoice,
    ) -> Result<()> {
        self.redraw();
        let stage = self.stage_mut();
        // This takes the cloth off the old device, whatever becomes of the new one.
        stage.set_solver(SolverChoice::Cpu)?;
        stage.use_device(device, queue)?;
        stage.set_solver(solver)
    }
}
