//! Running a cloth on the caller's wgpu device, and drawing it from there.

use glam::Affine3A;

use super::Cloth;
use super::solver::Backend;
use crate::error::Error;
use crate::solver::gpu::{GpuSolver, Kernels};
use crate::solver::state::State;

/// Below this many particles, an estimate, dispatches cost more than the CPU's whole frame.
const FEWEST_PARTICLES: usize = 2500;

impl Cloth {
    /// Moves the simulation to compute shaders on `device`.
    ///
    /// # Errors
    /// [`Error::Gpu`] if the device has less than WebGPU's default limits or the cloth does not fit.
    pub fn use_gpu(&mut self, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<(), Error> {
        self.use_kernels(&Kernels::new(device, queue)?)
    }

    /// [`Self::use_gpu`], with shaders that are compiled already. If they have ever failed, the
    /// cloth stays on the CPU, with a warning.
    ///
    /// # Errors
    /// [`Error::Gpu`] if the cloth does not fit.
    pub fn use_kernels(&mut self, kernels: &Kernels) -> Result<(), Error> {
        let state = State { frame: self.frames, ..self.state.clone() };
        let solver = GpuSolver::new(kernels, &self.frame, &state);
        match kernels.check() {
            Ok(()) => (self.backend, self.state) = (Backend::Gpu(solver?.into()), state),
            failure => self.fall_back_on(failure),
        }
        Ok(())
    }

    /// A guess at whether this cloth runs faster on `adapter` than on the CPU, for where there is no
    /// waiting for a `trial`. See [`Kernels::suit`].
    pub fn gpu_is_faster(&self, adapter: &wgpu::AdapterInfo) -> bool {
        Kernels::suit(adapter) && self.frame.model.rest.len() >= FEWEST_PARTICLES
    }

    /// On the GPU, a piece's vertices as of the last frame stepped: position and normal, six `f32`
    /// each. It can be bound as a vertex or storage buffer, or copied from.
    pub fn vertex_buffer(&self, piece: usize) -> Option<&wgpu::Buffer> {
        let Backend::Gpu(solver) = &self.backend else { return None };
        solver.vertex_buffer(piece)
    }

    /// On the GPU, calls `observer` with a kernel's name before each dispatch, and with `None` after
    /// a frame's last, so that a profiler can write timestamps. The names may change in any release.
    pub fn observe_dispatches(
        &mut self,
        observer: impl Fn(&mut wgpu::ComputePass, Option<&'static str>) + Send + Sync + 'static,
    ) {
        if let Backend::Gpu(solver) = &mut self.backend {
            solver.kernels.observer = std::sync::Arc::new(observer);
        }
    }

    /// On the GPU, sets the transform from world space to that of a piece's [`Self::vertex_buffer`].
    pub fn set_vertex_transform(&mut self, piece: usize, transform: Affine3A) {
        if let Backend::Gpu(solver) = &mut self.backend {
            solver.set_vertex_transform(piece, transform);
        }
    }
}
