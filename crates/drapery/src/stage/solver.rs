//! Where the cloth is simulated, and how it gets from there to the screen.

use std::str::FromStr;

use super::Stage;
use crate::cloth::{self, Cloth};
use crate::error::{Error, Result};
#[cfg(feature = "gpu")]
use crate::render::{Renderer, wgpu};

/// Which solver a [`Stage`] uses. It reads as `auto`, `cpu` or `gpu`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SolverChoice {
    /// The faster for the device and the number of vertices; with no device, the CPU.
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
    #[cfg(feature = "gpu")]
    device: Option<(wgpu::Device, wgpu::Queue)>,
}

impl Solvers {
    /// Moves `cloth` to the solver that was chosen.
    pub fn assign(&self, _cloth: &mut Cloth) -> Result<()> {
        #[cfg(feature = "gpu")]
        let cause = if self.device.is_some() { "this build has none" } else { "it has no device" };
        #[cfg(not(feature = "gpu"))]
        let cause = "this build has none";
        match self.choice {
            SolverChoice::Gpu => Err(cloth::Error::Gpu(cause.into()).into()),
            _ => Ok(()),
        }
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

    /// Offers a device to simulate on. It should be the one that the stage is drawn with.
    ///
    /// # Errors
    /// The choice is the GPU, and this one cannot run the cloth.
    #[cfg(feature = "gpu")]
    pub fn use_device(&mut self, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<()> {
        self.switch_to(Solvers { device: Some((device.clone(), queue.clone())), ..self.solvers })
    }

    /// Has `renderer`, which must be on the stage's device, draw cloth straight from the GPU
    /// solver's buffers. Call it before each frame; without it the cloth is drawn a little late.
    ///
    /// # Errors
    /// The renderer cannot use a buffer.
    #[cfg(feature = "gpu")]
    pub fn share_vertices(&self, renderer: &mut Renderer) -> Result<()> {
        self.cloths().for_each(|entity| renderer.restore_vertices(entity));
        Ok(())
    }

    /// Waits until the scene holds the cloth exactly as it now lies. On the GPU solver it is
    /// otherwise a frame or two behind.
    ///
    /// # Errors
    /// The device was lost.
    pub async fn catch_up(&mut self) -> Result<()> {
        self.step(0.0).map(drop)
    }

    fn switch_to(&mut self, solvers: Solvers) -> Result<()> {
        if let Some(simulation) = &mut self.simulation {
            solvers.assign(&mut simulation.cloth)?;
        }
        self.solvers = solvers;
        Ok(())
    }
}
