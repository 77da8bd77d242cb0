//! The particles as the caller can see them, and the watch for rest.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::topology::{Model, Vertex};

/// Cloth is at rest once no particle has strayed by this share of its extent for `QUIET_FRAMES`.
const QUIET_DISTANCE: f32 = 3e-4;
const QUIET_FRAMES: u64 = 24;

/// Per particle, relative to the model's origin.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct State {
    pub positions: Vec<Vec3>,
    pub velocities: Vec<Vec3>,
    /// What the solver noted in the last frame. A suspicion of crossing stays until it is looked at.
    pub marks: Vec<u8>,
    /// The number of frames that led here. On the GPU, or with a replica, it trails the number submitted.
    pub frame: u64,
}

impl State {
    pub fn at_rest(model: &Model) -> Self {
        let count = model.rest.len();
        let (velocities, marks) = (vec![Vec3::ZERO; count], vec![0; count]);
        Self { positions: model.rest.clone(), velocities, marks, frame: 0 }
    }

    /// Whether it has one of everything for each of the model's particles.
    pub fn is_of(&self, model: &Model) -> bool {
        [self.positions.len(), self.velocities.len(), self.marks.len()] == [model.rest.len(); 3]
    }

    /// Moves the particles of `vertices` to `positions`, which are in world space.
    pub fn place(&mut self, vertices: &[Vertex], positions: &[Vec3], origin: Vec3) {
        for (vertex, position) in vertices.iter().zip(positions).filter(|it| !it.0.stray) {
            self.positions[vertex.particle as usize] = position - origin;
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Watch {
    reference: Vec<Vec3>,
    /// The frame of `reference`, or of a disturbance that the state does not show yet.
    since: u64,
    at_rest: bool,
}

impl Watch {
    pub fn at_rest(&self) -> bool {
        self.at_rest
    }

    /// Whether the cloth is halfway to counting as at rest at this frame.
    pub fn is_dozing(&self, frame: u64) -> bool {
        frame == self.since + QUIET_FRAMES / 2
    }

    pub fn disturb(&mut self, frame: u64) {
        (self.since, self.at_rest) = (frame, false);
    }

    /// For a watch that observes nothing, and is [told](Self::take_word) instead.
    pub fn was_disturbed_at(&self, frame: u64) -> bool {
        self.since == frame
    }

    /// Takes another watch's word as of `frame`, unless that had yet to hear of a disturbance.
    pub fn take_word(&mut self, at_rest: bool, frame: u64) {
        self.at_rest = at_rest && frame > self.since;
    }

    pub fn observe(&mut self, model: &Model, state: &State) {
        let tolerance = (QUIET_DISTANCE * model.extent).powi(2);
        let quiet = self.reference.len() == state.positions.len()
            && self
                .reference
                .iter()
                .zip(&state.positions)
                .all(|(then, &now)| then.distance_squared(now) <= tolerance);
        if !quiet {
            self.reference.clone_from(&state.positions);
            self.since = self.since.max(state.frame);
        }
        self.at_rest = state.frame >= self.since + QUIET_FRAMES;
    }
}
