//! What a solver is given for one frame.

use glam::Vec3;

use super::forces::air::Air;
use super::holds::Holds;
use super::particles::{FARTHEST_LEAD, FARTHEST_MOVE};
use super::schedule::Schedule;
use super::state::State;
use crate::colliders::Obstacles;
use crate::settings::Settings;
use crate::topology::Model;
use crate::topology::untangle::Escapes;

/// The most drift that is followed, in m/s. It bounds the speed of cloth that falls for ever.
const FASTEST_DRIFT: f32 = 100.0;

/// Everything that the next frame depends on, apart from the particles' state. One lasts as long as
/// its cloth, and is advanced from frame to frame.
pub(crate) struct Frame {
    pub model: Model,
    pub settings: Settings,
    pub schedule: Schedule,
    pub air: Air,
    pub holds: Holds,
    pub obstacles: Obstacles,
    pub escapes: Escapes,
    /// The velocity of the cloth as a whole, in m/s, or zero if its parts go their own ways. Speed
    /// limits and the broad phase are relative to it, so travelling costs no accuracy.
    pub drift: Vec3,
}

impl Frame {
    pub fn new(model: Model) -> Self {
        let settings = Settings::default();
        Self {
            schedule: Schedule::new(&model, &settings),
            obstacles: Obstacles::new(model.origin),
            air: Air::default(),
            escapes: Escapes::default(),
            drift: Vec3::ZERO,
            model,
            settings,
            holds: Holds::default(),
        }
    }

    /// Carries on with another model, in which each particle has a new number or is gone. The wind
    /// carries on, and so do the colliders unless the origin that they are measured from has moved.
    pub fn remodel(&mut self, model: Model, renumbered: &[Option<u32>]) {
        if model.origin != self.model.origin {
            self.obstacles = Obstacles::new(model.origin);
        }
        self.holds = self.holds.carried_over(renumbered, self.model.origin - model.origin);
        self.air.forget_particles();
        self.schedule = Schedule::new(&model, &self.settings);
        self.model = model;
    }

    /// Moves on to the frame numbered `now`, the first of `frames_left` in this step.
    pub fn advance(&mut self, state: &State, now: u64, frames_left: u32) {
        self.follow_drift(state);
        self.air.advance(&self.settings, self.model.extent, state);
        self.obstacles.advance(state.frame..now);
        self.holds.advance(frames_left);
        let farthest = self.farthest_lead_in_frame();
        let known = (&state.positions[..], now - state.frame);
        self.holds.rein_pins(&self.model, known, &self.obstacles.planes, farthest);
        self.holds.weigh(&self.model, self.settings.tethers);
    }

    pub fn follow_drift(&mut self, state: &State) {
        self.drift = drift(&state.velocities);
    }

    /// The drift over one substep.
    pub fn drift_move(&self) -> Vec3 {
        self.drift * self.schedule.substep()
    }

    /// The farthest that a particle moves in a substep.
    pub fn farthest_move(&self) -> f32 {
        FARTHEST_MOVE * self.model.spacing + self.drift_move().length()
    }

    /// The farthest that a pin, grab or collider moves in a substep.
    pub fn farthest_lead(&self) -> f32 {
        FARTHEST_LEAD * self.model.spacing + self.drift_move().length()
    }

    /// The same for a whole frame.
    pub fn farthest_lead_in_frame(&self) -> f32 {
        self.farthest_lead() * self.schedule.substeps as f32
    }

    /// Whether there is anything for a broad phase to find. Planes need none.
    pub fn has_contact(&self) -> bool {
        self.settings.self_collision || !self.obstacles.facets.is_empty()
    }
}

/// The mean velocity, if it outweighs the differences from it.
fn drift(velocities: &[Vec3]) -> Vec3 {
    let count = velocities.len() as f32;
    let mean = velocities.iter().sum::<Vec3>() / count;
    let variance = velocities.iter().map(|v| v.distance_squared(mean)).sum::<f32>() / count;
    let travels = mean.length_squared() > (4.0 * variance).max(0.01);
    if travels { mean.clamp_length_max(FASTEST_DRIFT) } else { Vec3::ZERO }
}
