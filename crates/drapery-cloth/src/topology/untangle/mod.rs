//! Untangling: once a frame, finding where cloth is crossed and which way it should go back.
//!
//! This needs no history, so it does not matter how a crossing came about. It runs on the CPU for
//! both solvers, and looks only where they suspect a crossing or it has found one before.

mod buried;
mod contours;
mod effort;
mod knots;
mod piercing;
mod regions;
mod sides;

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec3A};

use self::buried::Buried;
use self::contours::Contours;
use self::effort::Effort;
use self::sides::{Layers, Sides};
use super::Model;
use crate::colliders::Solids;
use crate::solver::contact::marks::{MAY_CROSS, MAY_CROSS_CLOTH, MAY_CROSS_COLLIDER};
use crate::solver::frame::Frame;
use crate::solver::state::State;

/// The frames for which the search rests, while every contour that it finds is being left alone.
const PAUSE: u32 = 3;

/// What a solver must do about crossings during one frame.
#[derive(Debug, Default)]
pub(crate) struct Escapes {
    pub pulls: Vec<Pull>,
    /// Per particle, or empty: the contours at which it may pass through other cloth.
    pub passages: Vec<[Passage; PASSAGES]>,
    /// The particles that colliders must let through, in ascending order.
    pub passing: Vec<u32>,
}

/// The most contours that a particle passes through at once. At any others it waits.
pub(crate) const PASSAGES: usize = 2;

/// Leave for a particle of one sheet to pass through the other sheet of a contour, one way.
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Passage {
    pub direction: Vec3,
    /// Twice the contour's number, counted from one, plus the sheet's. Zero is no passage.
    pub sheet: u32,
}

impl Passage {
    /// Lets a particle pass any other that has it, either way.
    pub const KNOT: Self = Self { direction: Vec3::ZERO, sheet: 1 };

    /// The sheet that this one may pass through.
    pub fn other_sheet(self) -> u32 {
        if self.sheet == Self::KNOT.sheet { self.sheet } else { self.sheet ^ 1 }
    }
}

/// Moves a weighted sum of particles in one direction, with a limited force.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pull {
    /// Unused places repeat a particle, with no weight.
    pub particles: [u32; 4],
    pub weights: [f32; 4],
    pub direction: Vec3A,
    /// In m/s, relative to `surface_velocity`, which is zero between cloths.
    pub speed: f32,
    pub surface_velocity: Vec3A,
    /// The most acceleration, in m/s².
    pub strength: f32,
}

impl Escapes {
    #[cfg(feature = "gpu")]
    pub fn is_empty(&self) -> bool {
        self.pulls.is_empty() && self.passages.is_empty() && self.passing.is_empty()
    }

    #[inline(always)]
    pub fn passes_through_colliders<const N: usize>(&self, particles: [u32; N]) -> bool {
        particles.iter().any(|particle| self.passing.binary_search(particle).is_ok())
    }
}

/// The cloth as one run of the untangler sees it.
#[derive(Clone, Copy)]
struct Scene<'a> {
    frame: &'a Frame,
    model: &'a Model,
    positions: &'a [Vec3],
}

impl Scene<'_> {
    fn corners(&self, triangle: usize) -> [Vec3; 3] {
        let [a, b, c] = self.model.triangles[triangle];
        [self.positions[a as usize], self.positions[b as usize], self.positions[c as usize]]
    }

    /// How hard it is to move a particle: its mass, or with a pin or leash more than the whole cloth's.
    fn weight(&self, particle: u32) -> f32 {
        let mass = self.model.mass[particle as usize];
        if self.frame.holds.ties(particle) { mass * self.model.rest.len() as f32 } else { mass }
    }
}

#[derive(Default)]
pub(crate) struct Untangler {
    contours: Contours,
    sides: Sides,
    buried: Buried,
    solids: Option<Solids>,
    effort: Effort,
    /// Whether the whole cloth has been searched for crossings with itself since that was asked for.
    searched: bool,
    was_disturbed: bool,
    /// The frames until the next search of the cloth against itself.
    pause: u32,
    /// The colliders' count of jumps when the cloth was last known not to be wholly inside one.
    jumps: Option<u64>,
}

impl Untangler {
    /// Notes that something outside has moved the cloth, or may.
    pub fn disturb(&mut self) {
        self.was_disturbed |= self.crossings() > 0;
    }

    /// The cloth is about to rest. The next run searches all of it, for any crossing that the solver
    /// did not suspect, and tries again where it may have failed only for being disturbed.
    pub fn take_a_last_look(&mut self) {
        (self.searched, self.pause) = (false, 0);
        if std::mem::take(&mut self.was_disturbed) {
            self.effort = Effort::default();
        }
    }

    /// The pairs of triangles that the last run found crossed.
    pub fn crossings(&self) -> usize {
        self.contours.pairs.len() + self.buried.crossings.len()
    }

    pub fn is_crossed(&self, particle: u32) -> bool {
        self.effort.is_at_work_on(particle)
    }

    /// Replaces the frame's escapes. Returns whether any pull has yet to reach its full strength, so
    /// that cloth which lies still is not yet at rest.
    pub fn run(&mut self, frame: &mut Frame, state: &mut State, layers: Layers) -> bool {
        let mut escapes = std::mem::take(&mut frame.escapes);
        escapes.pulls.clear();
        let scene = Scene { frame, model: &frame.model, positions: &state.positions };
        let marked = |mark: u8| {
            let particles = (0..).zip(&state.marks);
            particles.filter(move |(_, marks)| *marks & mark != 0).map(|(particle, _)| particle)
        };
        let obstacles = &frame.obstacles;
        let points = obstacles.points_at(state.frame);

        let jumped = self.jumps.replace(obstacles.jumps) != Some(obstacles.jumps);
        let swallowed = if jumped { buried::samples_within_colliders(scene) } else { Vec::new() };
        if self.buried.suspect(marked(MAY_CROSS_COLLIDER)) || !swallowed.is_empty() {
            self.buried.find(scene, Solids::posed(&mut self.solids, obstacles, points), &swallowed);
        }
        self.buried.lead_out(scene, &mut escapes);

        // Suspects of crossing cloth keep their marks through a pause.
        let seen = if self.pause > 0 { MAY_CROSS_COLLIDER } else { MAY_CROSS };
        if self.pause > 0 {
            self.pause -= 1;
        } else {
            let everywhere = !std::mem::replace(&mut self.searched, true);
            if frame.settings.self_collision {
                self.contours.find(scene, marked(MAY_CROSS_CLOTH), everywhere);
            }
            let is_crossed = !self.contours.pairs.is_empty();
            let is_layered =
                is_crossed && (1..frame.model.parts.len()).any(|piece| layers(piece) != layers(0));
            let solids = is_layered.then(|| &*Solids::posed(&mut self.solids, obstacles, points));
            let layers = solids.map(|solids| (layers, solids));
            self.sides.choose(scene, &self.contours, &self.effort, layers, &mut escapes);
            if is_crossed && escapes.passages.is_empty() {
                self.pause = PAUSE;
            }
        }

        let crossed = contours::particles(scene, &self.contours.pairs);
        let is_trying = self.effort.apply(scene, &mut escapes.pulls, crossed);
        state.marks.iter_mut().for_each(|marks| *marks &= !seen);
        frame.escapes = escapes;
        is_trying
    }
}

/// Per particle, the first of `seeds` from which it can be reached by edges that `join` particles.
fn label(
    model: &Model,
    seeds: impl Iterator<Item = u32>,
    join: impl Fn(u32, u32) -> bool,
) -> Vec<Option<u32>> {
    let (mut labels, mut pending) = (vec![None; model.rest.len()], Vec::new());
    for seed in seeds {
        if labels[seed as usize].is_none() {
            labels[seed as usize] = Some(seed);
            pending.push(seed);
        }
        while let Some(particle) = pending.pop() {
            for next in model.around(particle) {
                if labels[next as usize].is_none() && join(particle, next) {
                    labels[next as usize] = Some(seed);
                    pending.push(next);
                }
            }
        }
    }
    labels
}

/// The triangles that a search has yet to visit. It meets each once.
#[derive(Default)]
struct Frontier {
    pending: Vec<usize>,
    met: Vec<bool>,
}

impl Frontier {
    fn restart(&mut self, model: &Model) {
        self.met.clear();
        self.met.resize(model.triangles.len(), false);
    }

    fn add_around(&mut self, model: &Model, particle: u32) {
        let triangles = model.triangles_at.elements(particle);
        self.pending.extend(triangles.filter(|&t| !std::mem::replace(&mut self.met[t], true)));
    }
}
