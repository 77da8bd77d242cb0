//! The GPU solver: the CPU solver's steps as compute shaders, within WebGPU's default limits.
//!
//! The sweep is the same, constraint for constraint. Contacts are the same too, but are solved all
//! at once rather than in turn.

mod buffers;
mod changes;
mod faults;
mod kernels;
mod mirror;
mod pack;
pub(super) mod source;

use std::ops::Range;
use std::task::Waker;

use glam::{Affine3A, Mat4, Vec3};

use self::buffers::Buffers;
use self::kernels::Kernel;
pub use self::kernels::Kernels;
use self::mirror::Mirror;
use self::source::{BARRIER_GROUP, GROUP, MOST_ITEMS, PieceParams};
use crate::error::Error;
use crate::solver::frame::Frame;
use crate::solver::state::State;
use crate::stats::Stats;
use crate::topology::Model;

/// A caller that runs this many frames ahead is made to wait, where waiting is possible.
const MOST_LAG: usize = 8;
/// The most particles, summed over its substeps, in one submission. Systems reset a GPU that is busy
/// with one for two seconds.
const LARGEST_SUBMISSION: u32 = 1 << 20;

pub(crate) struct GpuSolver {
    pub kernels: Kernels,
    run: Run,
    outputs: Vec<Output>,
}

/// All that starts afresh when the model, the schedule or the state is replaced.
struct Run {
    buffers: Buffers,
    mirror: Mirror,
    origin: Vec3,
    /// Substeps and frames submitted.
    clock: u32,
    frames: u64,
}

/// One piece's vertex buffer.
struct Output {
    vertices: Range<usize>,
    transform: Affine3A,
    params: wgpu::Buffer,
    buffer: wgpu::Buffer,
    bind_group: wgpu::BindGroup,
}

impl Run {
    fn new(kernels: &Kernels, frame: &Frame, state: &State) -> Result<Self, Error> {
        let model = &frame.model;
        let items = model.hinges.len().max(model.triangles.len()).max(model.vertices.len());
        if items > MOST_ITEMS as usize {
            let cause = format!("it has over {MOST_ITEMS} vertices, triangles or hinges");
            return Err(Error::Gpu(cause));
        }
        let mut buffers = Buffers::new(kernels, frame, state)?;
        // As if a frame had just ended on an even substep, so that the outputs can be filled.
        buffers.write_params(kernels, frame, frame.schedule.substeps);
        let clock = 2 * frame.schedule.substeps;
        Ok(Self {
            buffers,
            mirror: Mirror::default(),
            origin: frame.model.origin,
            clock,
            frames: state.frame,
        })
    }
}

impl GpuSolver {
    pub fn new(kernels: &Kernels, frame: &Frame, state: &State) -> Result<Self, Error> {
        kernels.guarded(|| {
            let run = Run::new(kernels, frame, state)?;
            let mut solver = Self { run, kernels: kernels.clone(), outputs: Vec::new() };
            solver.arrange_outputs(&frame.model, &Some)?;
            Ok(solver)
        })
    }

    /// `earlier` gives the number that each piece had, if it had one.
    pub fn restart(
        &mut self,
        frame: &Frame,
        state: &State,
        earlier: &dyn Fn(usize) -> Option<usize>,
    ) -> Result<(), Error> {
        self.kernels.clone().guarded(|| {
            self.run = Run::new(&self.kernels, frame, state)?;
            self.arrange_outputs(&frame.model, earlier)
        })
    }

    /// Gives each piece the buffer that it had, or else a new one, and fills them all.
    fn arrange_outputs(
        &mut self,
        model: &Model,
        earlier: &dyn Fn(usize) -> Option<usize>,
    ) -> Result<(), Error> {
        let mut old: Vec<_> = self.outputs.drain(..).map(Some).collect();
        for (piece, part) in model.parts.iter().enumerate() {
            let vertices = part.vertices.clone();
            if let Some(kept) = earlier(piece).and_then(|number| old.get_mut(number)?.take()) {
                self.outputs.push(Output { vertices, ..kept });
                continue;
            }
            let usage = wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_SRC;
            let buffer =
                self.kernels.storage("cloth's vertices", 24 * vertices.len() as u64, usage)?;
            let params = self.kernels.uniform::<PieceParams>();
            let bind_group = self.kernels.bind(&self.kernels.piece_layout, &[&params, &buffer]);
            self.outputs.push(Output {
                vertices,
                transform: Affine3A::IDENTITY,
                params,
                buffer,
                bind_group,
            });
        }
        self.refill_outputs();
        Ok(())
    }

    pub fn vertex_buffer(&self, piece: usize) -> Option<&wgpu::Buffer> {
        self.outputs.get(piece).map(|output| &output.buffer)
    }

    pub fn set_vertex_transform(&mut self, piece: usize, transform: Affine3A) {
        if let Some(output) =
            self.outputs.get_mut(piece).filter(|output| output.transform != transform)
        {
            output.transform = transform;
            // The next step reports a failure.
            _ = self.kernels.clone().guarded(|| {
                self.refill_outputs();
                Ok(())
            });
        }
    }

    fn refill_outputs(&mut self) {
        for output in &self.outputs {
            let transform =
                Mat4::from(output.transform * Affine3A::from_translation(self.run.origin));
            let params = PieceParams {
                transform: transform.to_cols_array(),
                normal_transform: transform.inverse_or_zero().transpose().to_cols_array(),
                first: output.vertices.start as u32,
                count: output.vertices.len() as u32,
            };
            self.kernels.queue.write_buffer(&output.params, 0, bytemuck::bytes_of(&params));
        }
        let mut encoder = self.kernels.device.create_command_encoder(&Default::default());
        self.record_outputs(&mut encoder.begin_compute_pass(&Default::default()));
        self.kernels.queue.submit([encoder.finish()]);
    }

    /// Submits one frame.
    pub fn step(&mut self, frame: &Frame) -> Result<(), Error> {
        self.kernels.clone().guarded(|| self.submit(frame))
    }

    fn submit(&mut self, frame: &Frame) -> Result<(), Error> {
        self.run.buffers.update(&self.kernels, frame)?;
        self.run.buffers.write_params(&self.kernels, frame, self.run.clock);
        let at_once = (LARGEST_SUBMISSION / frame.model.spare()).max(1);
        let mut encoder = self.kernels.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for substep in 0..frame.schedule.substeps {
            if substep > 0 && substep % at_once == 0 {
                drop(pass);
                self.kernels.queue.submit([encoder.finish()]);
                encoder = self.kernels.device.create_command_encoder(&Default::default());
                pass = encoder.begin_compute_pass(&Default::default());
            }
            self.record_substep(&mut pass, substep);
        }
        self.record_outputs(&mut pass);
        (self.kernels.observer)(&mut pass, None);
        drop(pass);

        let Run { buffers, mirror, clock, frames, .. } = &mut self.run;
        let stamp = *clock as u16;
        (*clock, *frames) = (clock.wrapping_add(frame.schedule.substeps), *frames + 1);
        let [first, count] = [buffers.at.mirror, 2 * (buffers.at.particles + 1)]
            .map(|vectors| 16 * u64::from(vectors));
        mirror.request(
            &self.kernels,
            &mut encoder,
            buffers.state.slice(first..first + count),
            (*frames, stamp),
        );
        self.kernels.queue.submit([encoder.finish()]);
        Ok(())
    }

    fn record_substep(&mut self, pass: &mut wgpu::ComputePass, substep: u32) {
        self.run.buffers.bind(&self.kernels, pass, substep);
        let Buffers { at, params, tiles, .. } = &self.run.buffers;
        let (particles, hinges) = (at.particles, at.hinge_count);
        let widest = particles.max(at.triangle_count);
        let contact = params.has_contact != 0;
        let updates = |substep: u32| substep.is_multiple_of(params.force_interval);
        let forces = updates(substep) && (substep == 0 || !contact);
        let barrier = params.self_collision != 0 || contact && updates(substep + 1);
        let passes = [
            (forces && hinges > 0, Kernel::Bend, hinges.div_ceil(GROUP)),
            (forces, Kernel::Gather, particles.div_ceil(GROUP)),
            (true, Kernel::Sweep, *tiles),
            (contact, Kernel::PushSurfaces, widest.max(hinges).div_ceil(GROUP)),
            (contact, Kernel::PushParticles, widest.div_ceil(GROUP)),
            (barrier, Kernel::Barrier, widest.div_ceil(BARRIER_GROUP)),
        ];
        for (_, kernel, workgroups) in passes.into_iter().filter(|pass| pass.0) {
            self.kernels.dispatch(pass, kernel, workgroups);
        }
    }

    fn record_outputs(&mut self, pass: &mut wgpu::ComputePass) {
        let buffers = &mut self.run.buffers;
        buffers.bind(&self.kernels, pass, buffers.params.substeps);
        self.kernels.dispatch(pass, Kernel::WriteMirror, buffers.at.particles.div_ceil(GROUP));
        for output in &self.outputs {
            pass.set_bind_group(1, &output.bind_group, &[]);
            self.kernels.dispatch(
                pass,
                Kernel::WriteVertices,
                (output.vertices.len() as u32).div_ceil(GROUP),
            );
        }
    }

    /// Takes in the frames that have finished. With a `waker`, also waits for the rest, or in a
    /// browser has it woken by the next.
    pub fn fetch(
        &mut self,
        model: &Model,
        state: &mut State,
        stats: &mut Stats,
        waker: Option<&Waker>,
    ) -> Result<(), Error> {
        let waits = waker.is_some() || self.run.mirror.lag() >= MOST_LAG;
        let poll = if waits { wgpu::PollType::wait_indefinitely() } else { wgpu::PollType::Poll };
        let Self { kernels, run: Run { mirror, .. }, .. } = self;
        kernels.guarded(|| {
            kernels.device.poll(poll).map_err(|error| kernels.fail(error))?;
            mirror.receive(model, state, stats).map_err(|cause| kernels.fail(cause))
        })?;
        waker.inspect(|waker| self.run.mirror.notify(waker));
        Ok(())
    }
}
