//! The solver's buffers, and keeping them in step with the cloth.

use wgpu::{Buffer, BufferUsages};

use super::changes::changes;
use super::kernels::Kernels;
use super::pack;
use super::source::{CACHE_SIZE, FrameParams, PAIR_SIZE, Sections, counters};
use crate::error::Error;
use crate::solver::frame::Frame;
use crate::solver::state::State;

/// Room for pairs of features that may touch. A wad of cloth needs about this many per particle.
const PAIRS_PER_PARTICLE: u64 = 64;
const FEWEST_PAIRS: u64 = 1 << 19;

pub(super) struct Buffers {
    pub at: Sections,
    pub tiles: u32,
    /// The dynamic offset from one substep to the next.
    pub substep_stride: u32,
    pub state: Buffer,
    pub params: FrameParams,
    frame: Buffer,
    sections: Buffer,
    substeps: Buffer,
    model: Buffer,
    holds: Buffer,
    obstacles: Buffer,
    counters: Buffer,
    pairs: Buffer,
    caches: Buffer,
    bind_group: Option<wgpu::BindGroup>,
    /// The revisions that `holds` and `obstacles` hold.
    seen: (Option<u64>, Option<u64>),
    /// A copy of `obstacles`, so that colliders that stand still are not sent with those that move.
    uploaded: Vec<f32>,
    targets: Vec<[u32; 4]>,
    /// The particles that passed through colliders in the last frame.
    passing: Vec<u32>,
}

impl Buffers {
    pub fn new(kernels: &Kernels, frame: &Frame, state: &State) -> Result<Self, Error> {
        let mut at = Sections::default();
        let (model, tiles) = pack::model(frame, &mut at)?;
        let state = pack::state(frame, state, &mut at);
        let empty = |what: &str, bytes: u64| kernels.storage(what, bytes, BufferUsages::empty());
        let filled = |what: &str, words: &[u32]| {
            let buffer =
                kernels.storage(what, size_of_val(words) as u64, BufferUsages::COPY_SRC)?;
            kernels.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(words));
            Ok::<_, Error>(buffer)
        };
        let sections = kernels.uniform::<Sections>();
        kernels.queue.write_buffer(&sections, 0, bytemuck::bytes_of(&at));
        let (substeps, substep_stride) = kernels.moments(frame.schedule.substeps);
        let pairs = (PAIRS_PER_PARTICLE * u64::from(at.particles)).max(FEWEST_PAIRS)
            * u64::from(frame.settings.self_collision);
        Ok(Self {
            at,
            tiles,
            substep_stride,
            state: filled("particles", &state.0)?,
            params: FrameParams::default(),
            frame: kernels.uniform::<FrameParams>(),
            sections,
            substeps,
            model: filled("constraints", &model.0)?,
            holds: empty("pins", 0)?,
            obstacles: empty("colliders", 0)?,
            counters: empty("counters", 4 * u64::from(counters(at.particles)))?,
            pairs: empty(
                "contacts",
                (16 * u64::from(PAIR_SIZE) * pairs).min(kernels.largest_buffer() & !15),
            )?,
            caches: empty("contacts", 0)?,
            bind_group: None,
            seen: (None, None),
            uploaded: Vec::new(),
            targets: Vec::new(),
            passing: Vec::new(),
        })
    }

    /// Uploads the holds, escapes and obstacles that have changed.
    pub fn update(&mut self, kernels: &Kernels, frame: &Frame) -> Result<(), Error> {
        let bind_group = &mut self.bind_group;
        let mut reserve = |buffer: &mut Buffer, what: &str, bytes: u64| {
            if buffer.size() < bytes {
                *buffer = kernels.storage(what, bytes, BufferUsages::empty())?;
                *bind_group = None;
            }
            Ok::<_, Error>(())
        };

        self.targets.clear();
        self.targets.extend(pack::targets(&frame.holds));
        let ties = frame.holds.inverse_mass.len();
        self.targets.extend(pack::escapes(frame, &mut self.params, ties + self.targets.len()));
        let [ties_end, end] = [ties, ties + self.targets.len()].map(|count| 16 * count as u64);
        let changed = self.seen.0.replace(frame.holds.revision) != Some(frame.holds.revision);
        if changed || self.holds.size() < end {
            reserve(&mut self.holds, "pins", end.next_power_of_two())?;
            kernels.queue.write_buffer(
                &self.holds,
                0,
                bytemuck::cast_slice(&pack::ties(&frame.holds)),
            );
        }
        kernels.queue.write_buffer(&self.holds, ties_end, bytemuck::cast_slice(&self.targets));

        let colliders_changed =
            self.seen.1.replace(frame.obstacles.revision) != Some(frame.obstacles.revision);
        if colliders_changed {
            let floats = pack::obstacles(&frame.obstacles, &mut self.params);
            let bytes = size_of_val(&floats[..]) as u64;
            if self.obstacles.size() < bytes {
                reserve(&mut self.obstacles, "colliders", bytes)?;
                self.uploaded.clear();
            }
            for run in changes(&self.uploaded, &floats) {
                let (offset, words) = (4 * run.start as u64, bytemuck::cast_slice(&floats[run]));
                kernels.queue.write_buffer(&self.obstacles, offset, words);
            }
            self.uploaded = floats;
        }
        if self.params.facets > 0 {
            let caches = u64::from(self.at.particles + self.at.triangle_count);
            reserve(&mut self.caches, "contacts", 16 * u64::from(CACHE_SIZE) * caches)?;
        }
        self.params.caches_expire =
            (colliders_changed || self.passing != frame.escapes.passing).into();
        self.passing.clone_from(&frame.escapes.passing);
        Ok(())
    }

    /// Uploads the parameters of a frame that starts after `clock` substeps.
    pub fn write_params(&mut self, kernels: &Kernels, frame: &Frame, clock: u32) {
        let Frame { air, settings, schedule, .. } = frame;
        self.params = FrameParams {
            gravity: settings.gravity.extend(0.0).into(),
            wind: air.wind.extend(0.0).into(),
            eddies: air.eddies.map(Into::into),
            drift: frame.drift_move().extend(0.0).into(),
            farthest_move: frame.farthest_move(),
            farthest_lead: frame.farthest_lead(),
            has_contact: frame.has_contact().into(),
            self_collision: settings.self_collision.into(),
            clock,
            substeps: schedule.substeps,
            force_interval: schedule.force_interval,
            dt: schedule.substep(),
            spacing: frame.model.spacing,
            gust: air.gust,
            pressure: air.pressure,
            skin_friction: air.skin_friction,
            stilling: air.stilling,
            drag: air.drag,
            grab_force: frame.holds.grab_force,
            ..self.params
        };
        kernels.queue.write_buffer(&self.frame, 0, bytemuck::bytes_of(&self.params));
    }

    /// Binds everything, for this substep of the frame.
    pub fn bind(&mut self, kernels: &Kernels, pass: &mut wgpu::ComputePass, substep: u32) {
        let Self {
            frame,
            sections,
            substeps,
            model,
            holds,
            obstacles,
            state,
            counters,
            pairs,
            caches,
            ..
        } = self;
        let buffers =
            [&*frame, sections, substeps, model, holds, obstacles, state, counters, pairs, caches];
        let group =
            self.bind_group.get_or_insert_with(|| kernels.bind(&kernels.solver_layout, &buffers));
        pass.set_bind_group(0, &*group, &[substep * self.substep_stride]);
    }
}
