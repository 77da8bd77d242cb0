//! Where the cloth is simulated, and how it gets from there to the screen.

use std::str::FromStr;

use drapery_cloth::{self as cloth, Cloth};
#[cfg(feature = "gpu")]
use drapery_render::{Renderer, wgpu};

use super::Stage;
#[cfg(feature = "gpu")]
use super::simulation::Simulation;
use crate::error::{Error, Result};

/// Which solver a [`Stage`] uses. It reads as `auto`, `cpu` or `gpu`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SolverChoice {
    /// The faster in a short trial, or in a browser by the number of vertices. With no device, the CPU.
    #[default]
    Auto,
    /// SIMD on one or more threads. Every run gives the same bits.
    Cpu,
    /// Compute shaders.
    Gpu,
}

impl FromStr for SolverChoice {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().to_lowercase().as_str() {
            "auto" => Ok(Self::Auto),
            "cpu" => Ok(Self::Cpu),
            "gpu" => Ok(Self::Gpu),
            _ => Err(Error::invalid(format_args!("`{text}` is not auto, cpu or gpu"))),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Solvers {
    choice: SolverChoice,
    remote: Option<cloth::Remote>,
    #[cfg(feature = "gpu")]
    device: Option<(wgpu::Device, wgpu::Queue)>,
    /// Compiled when the device is first chosen, and kept for every later cloth.
    #[cfg(feature = "gpu")]
    kernels: Option<cloth::Kernels>,
    #[cfg(all(feature = "gpu", not(target_family = "wasm")))]
    verdicts: super::verdicts::Verdicts,
}

impl Solvers {
    /// Chooses again for a cloth whose size has changed. One that has outgrown the GPU has already
    /// moved to the CPU, with a warning, and stays there.
    pub fn review(&mut self, cloth: &mut Cloth) {
        #[cfg(feature = "gpu")]
        if let Some((device, queue)) = self.device.clone()
            && cloth.solver() == cloth::Solver::Gpu
            && (self.choice == SolverChoice::Gpu || self.gpu_is_faster(cloth, &device, &queue))
        {
            return;
        }
        _ = self.assign(cloth);
    }

    /// Moves `cloth` to the solver that was chosen.
    pub fn assign(&mut self, cloth: &mut Cloth) -> Result<()> {
        #[cfg(feature = "gpu")]
        if let Some((device, queue)) = self.device.clone() {
            let is_faster =
                self.choice == SolverChoice::Auto && self.gpu_is_faster(cloth, &device, &queue);
            let mut use_gpu = || cloth.use_kernels(compiled(&mut self.kernels, &device, &queue)?);
            match self.choice {
                SolverChoice::Gpu => return Ok(use_gpu()?),
                _ if is_faster && use_gpu().is_ok() => return Ok(()),
                _ => {}
            }
        }
        if self.choice == SolverChoice::Gpu {
            return Err(cloth::Error::Gpu("the stage was given no device".to_owned()).into());
        }
        self.use_cpu(cloth);
        Ok(())
    }

    fn use_cpu(&self, cloth: &mut Cloth) {
        match &self.remote {
            Some(remote) => cloth.use_remote(remote),
            None => cloth.use_cpu(),
        }
    }

    #[cfg(all(feature = "gpu", not(target_family = "wasm")))]
    fn gpu_is_faster(&mut self, cloth: &Cloth, device: &wgpu::Device, queue: &wgpu::Queue) -> bool {
        let trial = |solver| match solver {
            cloth::Solver::Gpu => {
                cloth.trial(Some(compiled(&mut self.kernels, device, queue).ok()?)).ok()
            }
            _ => cloth.trial(None).ok(),
        };
        cloth::Kernels::suit(&device.adapter_info())
            && self.verdicts.faster(cloth.positions().len(), trial) == cloth::Solver::Gpu
    }

    /// A page cannot wait for a trial.
    #[cfg(all(feature = "gpu", target_family = "wasm"))]
    fn gpu_is_faster(&self, cloth: &Cloth, device: &wgpu::Device, _: &wgpu::Queue) -> bool {
        cloth.gpu_is_faster(&device.adapter_info())
    }
}

#[cfg(feature = "gpu")]
fn compiled<'a>(
    kernels: &'a mut Option<cloth::Kernels>,
    device: &wgpu::Device,
    queue: &wgpu::Queue,
) -> Result<&'a cloth::Kernels, cloth::Error> {
    match kernels {
        Some(kernels) => Ok(kernels),
        None => Ok(kernels.insert(cloth::Kernels::new(device, queue)?)),
    }
}

impl Stage {
    /// The solver that was asked for. [`simulation`](Self::simulation) says which is running.
    pub fn solver(&self) -> SolverChoice {
        self.solvers.choice
    }

    /// Chooses the solver. The cloth carries on as it was.
    ///
    /// # Errors
    /// The choice is the GPU, and there is no device or it cannot run the cloth.
    pub fn set_solver(&mut self, choice: SolverChoice) -> Result<()> {
        let mut solvers = self.solvers.clone();
        solvers.choice = choice;
        self.switch_to(solvers)
    }

    /// Has a replica do the CPU solver's work, or with `None` this thread. See [`Cloth::use_remote`].
    pub fn use_remote(&mut self, remote: Option<&cloth::Remote>) {
        self.solvers.remote = remote.cloned();
        let running =
            self.simulation.iter_mut().filter(|it| it.cloth.solver() == cloth::Solver::Cpu);
        running.for_each(|simulation| self.solvers.use_cpu(&mut simulation.cloth));
    }

    /// Offers a device to simulate on. It should be the one that the stage is drawn with.
    ///
    /// # Errors
    /// The choice is the GPU, and this one cannot run the cloth.
    #[cfg(feature = "gpu")]
    pub fn use_device(&mut self, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<()> {
        self.switch_to(Solvers {
            device: Some((device.clone(), queue.clone())),
            kernels: None,
            #[cfg(not(target_family = "wasm"))]
            verdicts: Default::default(),
            ..self.solvers.clone()
        })
    }

    /// Has `renderer`, which must be on the stage's device, draw cloth straight from the GPU
    /// solver's buffers. Call it before each frame; without it the cloth is drawn a little late,
    /// as cloth with seams, trims or a proxy always is.
    ///
    /// # Errors
    /// The renderer cannot use a buffer.
    #[cfg(feature = "gpu")]
    pub fn share_vertices(&mut self, renderer: &mut Renderer) -> Result<()> {
        let Self { set, simulation: Some(Simulation { cloth, pieces, .. }), .. } = self else {
            return Ok(renderer.replace_overrides(&[])?);
        };
        let mut shown = Vec::new();
        for (piece, plain) in pieces.iter().enumerate().filter(|it| it.1.is_plain()) {
            let Some(binding) = set.binding(plain.members[0].entity) else { continue };
            if let Some(to_local) = binding.to_local(&set.scene, set.unit()) {
                cloth.set_vertex_transform(piece, to_local);
                shown.push((binding.entity, piece));
            }
        }
        let buffers =
            shown.into_iter().filter_map(|(it, piece)| Some((it, cloth.vertex_buffer(piece)?)));
        Ok(renderer.replace_overrides(&buffers.collect::<Vec<_>>())?)
    }

    /// See [`Cloth::is_busy`].
    pub fn is_busy(&self) -> bool {
        self.simulation().is_some_and(Cloth::is_busy)
    }

    /// Whether the scene holds the last frame stepped. With the GPU solver or a replica it is usually a
    /// frame or two behind, until `step(0.0)` or [`catch_up`](Self::catch_up) brings that frame in.
    pub fn is_current(&self) -> bool {
        self.simulation().is_none_or(Cloth::is_current)
    }

    /// Waits until the stage [is current](Self::is_current), as before saving it.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub async fn catch_up(&mut self) -> Result<()> {
        if let Some(simulation) = self.simulation.as_mut().filter(|s| !s.cloth.is_current()) {
            simulation.cloth.catch_up().await;
            simulation.unpublished = true;
        }
        self.step(0.0).map(drop)
    }

    fn switch_to(&mut self, mut solvers: Solvers) -> Result<()> {
        if let Some(simulation) = &mut self.simulation {
            solvers.assign(&mut simulation.cloth)?;
            simulation.unpublished = true;
        }
        self.solvers = solvers;
        Ok(())
    }
}
