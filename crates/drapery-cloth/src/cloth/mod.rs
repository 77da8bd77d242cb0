//! The cloth as its user sees it.

mod contacts;
mod draft;
#[cfg(feature = "gpu")]
mod gpu;
mod grab;
mod pieces;
mod pins;
mod remote;
mod solver;
mod teleport;
#[cfg(all(feature = "gpu", not(target_family = "wasm")))]
mod trial;

use std::sync::OnceLock;
use std::time::Duration;

use glam::Vec3;

pub use self::contacts::Touch;
pub use self::grab::Grab;
use self::pieces::Definition;
pub use self::pieces::{NextPiece, Piece};
pub use self::remote::{Remote, Replica};
pub use self::solver::Solver;
use self::solver::{Backend, HAS_CPU_SOLVER};
use crate::colliders::{Colliders, Obstacles};
use crate::error::{Error, check_count, check_point};
use crate::fabric::Fabric;
use crate::mesh::Pattern;
use crate::report::{Report, yarn_strains};
use crate::settings::Settings;
use crate::solver::frame::Frame;
use crate::solver::schedule::{FRAME, Schedule};
use crate::solver::state::{State, Watch};
use crate::stats::Stats;
use crate::topology::untangle::Untangler;
use crate::topology::{Model, Vertex};

/// One or more pieces of cloth that collide with each other and move together through time.
///
/// Vertices are numbered as in the meshes given, piece after piece. Positions are in world space,
/// in metres.
pub struct Cloth {
    pieces: Vec<Definition>,
    frame: Frame,
    backend: Backend,
    state: State,
    watch: Watch,
    untangler: Untangler,
    /// Of the last frame that the solver has finished.
    stats: Stats,
    untangling_time: Option<Duration>,
    /// Frames given to the solver.
    frames: u64,
    /// The frames of `state` that `watch` and the two arrays below last saw.
    observed: u64,
    published: Option<u64>,
    /// The share of a frame that has passed and is not yet simulated.
    owed: f32,
    grabs_made: u64,
    /// `state` by vertex, in world space.
    positions: Vec<Vec3>,
    normals: OnceLock<Vec<Vec3>>,
}

impl Cloth {
    /// The most frames that one call to [`Self::step`] makes up for.
    pub const MOST_FRAMES: u32 = 4;

    /// A cloth at rest in the shape of `pattern`, with default settings, on the CPU.
    ///
    /// # Errors
    /// A parameter of the pattern or fabric is out of range, or the pattern has no area.
    pub fn new(pattern: &impl Pattern, fabric: Fabric) -> Result<Self, Error> {
        let mesh = pattern.cut()?;
        let model = Model::new(&mesh, fabric)?;
        Ok(Self::of(vec![Definition { mesh: mesh.into(), fabric, layer: 0 }], model))
    }

    fn of(pieces: Vec<Definition>, model: Model) -> Self {
        let mut cloth = Self {
            pieces,
            backend: Backend::Cpu(None),
            state: State::at_rest(&model),
            watch: Watch::default(),
            untangler: Untangler::default(),
            stats: Stats::default(),
            untangling_time: None,
            frames: 0,
            observed: 0,
            published: None,
            owed: 0.0,
            grabs_made: 0,
            positions: Vec::new(),
            normals: OnceLock::new(),
            frame: Frame::new(model),
        };
        cloth.publish();
        cloth
    }

    /// The settings in force.
    pub fn settings(&self) -> Settings {
        self.frame.settings
    }

    /// Edits the settings: `cloth.configure(|settings| settings.wind = Vec3::X)`.
    ///
    /// # Errors
    /// A setting is out of range.
    pub fn configure(&mut self, edit: impl FnOnce(&mut Settings)) -> Result<(), Error> {
        let (old, mut new) = (self.frame.settings, self.frame.settings);
        edit(&mut new);
        new.validate()?;
        if new == old {
            return Ok(());
        }
        self.frame.settings = new;
        self.frame.holds.invalidate();
        self.wake();
        let schedule =
            std::mem::replace(&mut self.frame.schedule, Schedule::new(&self.frame.model, &new));
        let built_in =
            |settings: Settings| (settings.gravity, settings.threads, settings.self_collision);
        // A replica restarts itself, from a later state than this.
        let is_built_in = schedule != self.frame.schedule || built_in(old) != built_in(new);
        if is_built_in && !matches!(self.backend, Backend::Remote(_)) {
            self.restart();
        }
        Ok(())
    }

    /// Lets `dt` seconds pass, and returns the number of frames simulated.
    ///
    /// Time moves in whole [`FRAME`]s and the remainder is carried over, so the result does not
    /// depend on the caller's frame rate. A call simulates four frames at most and forgets the rest:
    /// a slow machine sees slow motion. Cloth at rest costs nothing until something changes.
    ///
    /// On a new cloth, a step of no time tells it where moving colliders start.
    pub fn step(&mut self, dt: f32, colliders: &Colliders) -> u32 {
        let frames = self.frames_due(dt).min(Self::MOST_FRAMES);
        self.fetch(None);
        if matches!(self.backend, Backend::Remote(_)) {
            return self.step_remotely(frames, colliders);
        }
        if (frames > 0 || self.frame.obstacles.is_new()) && !self.frame.obstacles.matches(colliders)
        {
            self.frame.obstacles.head_for(colliders, frames, self.frame.farthest_lead_in_frame());
            self.wake();
        }

        let before = self.frames;
        for frames_left in (1..=frames).rev() {
            if (HAS_CPU_SOLVER || self.solver() == Solver::Gpu) && !self.is_asleep() {
                self.frame.advance(&self.state, self.frames, frames_left);
                self.simulate_frame();
            }
        }
        self.publish();
        (self.frames - before) as u32
    }

    /// Lets `dt` seconds pass on the cloth's clock without simulating, and returns how many whole
    /// frames fall due. A caller that moves things between frames then steps by [`FRAME`] that often.
    pub fn frames_due(&mut self, dt: f32) -> u32 {
        let frames = if dt > 0.0 { (dt / FRAME).min(1e6) } else { 0.0 };
        self.owed += frames.fract();
        // Thirds of a frame must add up to one, in spite of rounding.
        let carried = (self.owed + 1e-3).floor();
        self.owed = (self.owed - carried).max(0.0);
        (frames.floor() + carried) as u32
    }

    /// Whether nothing has moved for 0.4 s, and no wind will make it.
    pub fn is_at_rest(&self) -> bool {
        self.watch.at_rest() && self.frame.settings.wind == Vec3::ZERO
    }

    /// The time simulated so far, in seconds. Time spent asleep does not count.
    pub fn simulated_seconds(&self) -> f64 {
        self.frames as f64 / f64::from(FRAME.recip().round())
    }

    /// How many of the frames stepped have yet to show in reads. See [`Self::is_current`].
    pub fn lag(&self) -> u64 {
        self.frames - self.state.frame
    }

    /// The substeps that each frame is cut into, as derived from mesh, fabric and quality.
    pub fn substeps(&self) -> u32 {
        self.frame.schedule.substeps
    }

    /// What was odd about the meshes, and what went wrong on the GPU.
    pub fn warnings(&self) -> &[String] {
        &self.frame.model.warnings
    }

    /// Each vertex's position. On the GPU solver, this and every other read is a frame or two old.
    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// Each vertex's unit normal, on the side that its triangles face. They are worked out when
    /// first asked for after a step.
    pub fn normals(&self) -> &[Vec3] {
        self.normals.get_or_init(|| {
            let normals = self.frame.model.normals(&self.state.positions);
            let of_vertex = |vertex: &Vertex| {
                let normal = normals[vertex.particle as usize];
                if vertex.flipped { -normal } else { normal }
            };
            self.frame.model.vertices.iter().map(of_vertex).collect()
        })
    }

    /// Each vertex's velocity, in m/s.
    pub fn velocities(&self) -> impl ExactSizeIterator<Item = Vec3> {
        self.frame
            .model
            .vertices
            .iter()
            .map(|vertex| self.state.velocities[vertex.particle as usize])
    }

    /// Each vertex's worst yarn strain among its triangles.
    pub fn strains(&self) -> Vec<f32> {
        let mut worst = vec![0.0_f32; self.frame.model.rest.len()];
        for (particles, [warp, weft]) in yarn_strains(&self.frame.model, &self.state.positions) {
            particles
                .iter()
                .for_each(|&p| worst[p as usize] = worst[p as usize].max(warp).max(weft));
        }
        self.frame.model.vertices.iter().map(|vertex| worst[vertex.particle as usize]).collect()
    }

    /// Measures strain and counts crossings, by tests that the solver has no part in.
    pub fn report(&self, colliders: &Colliders) -> Report {
        Report::new(
            &self.frame.model,
            &self.state.positions,
            &Obstacles::standing(self.frame.model.origin, colliders),
        )
    }

    /// Puts each vertex somewhere, at a standstill: to undo, or to restore saved folds. The rest
    /// shape and the pins' targets stay as they are.
    ///
    /// # Errors
    /// There is not one position for each vertex, or one is not finite.
    pub fn set_positions(&mut self, positions: &[Vec3]) -> Result<(), Error> {
        check_count("positions", positions.len(), self.positions.len())?;
        positions.iter().try_for_each(|&position| check_point("a position", position))?;
        self.state.place(&self.frame.model.vertices, positions, self.frame.model.origin);
        self.state.velocities.fill(Vec3::ZERO);
        self.restart();
        Ok(())
    }

    /// Returns the cloth to where it started.
    pub fn reset(&mut self) {
        self.state.positions.clone_from(&self.frame.model.rest);
        self.state.velocities.fill(Vec3::ZERO);
        self.restart();
    }

    fn is_asleep(&self) -> bool {
        self.frame.settings.sleep && self.is_at_rest()
    }

    fn wake(&mut self) {
        self.watch.disturb(self.frames);
        self.untangler.disturb();
        (self.frame.air.calm, self.frame.air.haste) = (0.0, None);
    }

    fn publish(&mut self) {
        if self.published.replace(self.state.frame) == Some(self.state.frame) {
            return;
        }
        let (Model { origin, vertices, .. }, particles) =
            (&self.frame.model, &self.state.positions);
        self.positions.clear();
        self.positions
            .extend(vertices.iter().map(|vertex| origin + particles[vertex.particle as usize]));
        self.normals.take();
    }
}

impl std::fmt::Debug for Cloth {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("Cloth");
        fields
            .field("vertices", &self.positions.len())
            .field("solver", &self.solver())
            .finish_non_exhaustive()
    }
}
