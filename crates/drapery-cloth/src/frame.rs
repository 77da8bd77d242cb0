//! What a solver is given for one frame, and the constants that both solvers obey.

use crate::air::Air;
use crate::collider::Obstacles;
use crate::holds::Holds;
use crate::model::Model;
use crate::schedule::Schedule;
use crate::settings::Settings;
use crate::state::State;

/// The cosine of the angle between warp and weft at which yarns jam.
pub(crate) const SHEAR_LIMIT: f32 = 0.6;

/// The farthest that a particle, and a pin, grab or collider, moves in a substep, in cell widths.
pub(crate) const FARTHEST_MOVE: f32 = 1.0;
pub(crate) const FARTHEST_LEAD: f32 = 0.4;

/// The time in which a shallow overlap is undone, in seconds. Any faster and it would be a bounce.
pub(crate) const RECOVERY_TIME: f32 = 0.02;
/// The share of an overlap undone per substep when the whole gap is used up.
pub(crate) const URGENT_RECOVERY: f32 = 0.3;

/// A contact has static friction if it last slipped by less than this share of its push. Granting
/// it to every slow contact would make them chatter.
pub(crate) const STUCK: f32 = 0.02;

/// Next to a pin the free particles have almost no leverage on a contact, and must not be flung
/// to get it. They count as having at least this much.
pub(crate) const LEAST_LEVERAGE: f32 = 0.1;
/// The same for a yarn that runs between two pins.
pub(crate) const LEAST_YARN_LEVERAGE: f32 = 0.05;

/// Shares of the collider gap. A triangle keeps a smaller gap than its corners, so that over flat
/// ground the corners carry it.
pub(crate) const TRIANGLE_GAP: f32 = 0.85;
/// A triangle's corners are pushed off its walls at `SOFT_FENCE`, and stopped at `HARD_FENCE`.
pub(crate) const SOFT_FENCE: f32 = 0.5;
pub(crate) const HARD_FENCE: f32 = 0.3;
/// The most that the soft fence moves out each time that a wall is found.
pub(crate) const FENCE_RECOVERY: f32 = 0.02;
/// The share of the layer gap at which two layers are stopped.
pub(crate) const LAYER_FENCE: f32 = 0.2;
/// A corner within this share of the gap from its feature's front counts as level with it. Rounding
/// tilts the fence, and an edge that was free to follow each tilt would rock its way through.
pub(crate) const FENCE_DOUBT: f32 = 0.05;
/// Stopping one pair of layers can endanger the next. After this many rounds of that, all are stopped.
pub(crate) const GUARD_ROUNDS: u32 = 3;

/// The most walls that a probe keeps.
pub(crate) const WALLS: usize = 4;
/// How far a probe may move before it looks again: the least and the most in cell widths, and in
/// between, as many substeps at its present speed.
pub(crate) const LEAST_REACH: f32 = 0.15;
pub(crate) const MOST_REACH: f32 = 0.6;
pub(crate) const REACH_SUBSTEPS: f32 = 6.0;
/// The share of its reach that a probe uses. The rest leaves contacts room to push.
pub(crate) const USABLE_REACH: f32 = 0.8;
/// The substeps for which a wall on a moving collider holds.
pub(crate) const MOVING_WALL_LIFE: u32 = 4;

/// How far a particle may stray from its planned path: this many cell widths, and this share of
/// the path's length.
pub(crate) const LEAST_LEEWAY: f32 = 0.1;
pub(crate) const PATH_LEEWAY: f32 = 0.3;
/// The length of the fastest particle's planned path, in cell widths.
pub(crate) const LONGEST_PATH: f32 = 1.0;
/// A particle's flatness is the length of the mean of its triangles' unit normals. Above `SMOOTH`,
/// a crease of 40°, triangles cannot meet within two rings; above `FLAT`, 23°, within two leaves.
pub(crate) const SMOOTH: f32 = 0.94;
pub(crate) const FLAT: f32 = 0.98;
/// Triangles that are squashed flat can overlap without turning. Below this share of the mean area,
/// a triangle's normal counts for less.
pub(crate) const SOUND_AREA: f32 = 0.6;
/// Enough leeway lets any cloth fold. Beyond `SAFE_LEEWAY` cell widths, each takes this off flatness.
pub(crate) const LEEWAY_PENALTY: f32 = 0.25;
pub(crate) const SAFE_LEEWAY: f32 = 0.4;

/// Everything that a frame depends on, apart from the particles' state.
pub(crate) struct Frame {
    pub model: Model,
    pub settings: Settings,
    pub schedule: Schedule,
    pub air: Air,
    pub holds: Holds,
    pub obstacles: Obstacles,
}

impl Frame {
    pub fn new(model: Model, settings: Settings, holds: Holds) -> Self {
        let (schedule, obstacles) =
            (Schedule::new(&model, &settings), Obstacles::new(model.origin));
        Self { model, settings, schedule, air: Air::default(), holds, obstacles }
    }

    /// Moves on to the next frame, the first of `frames_left` in this step.
    pub fn advance(&mut self, state: &State, frames_left: u32) {
        self.air.advance(&self.settings, self.model.extent);
        self.obstacles.advance();
        self.holds.advance(frames_left);
        let farthest = self.farthest_lead();
        self.holds.rein_pins(&self.model, &state.positions, &self.obstacles.planes, farthest);
        self.holds.weigh(&self.model, self.settings.tethers);
    }

    /// The farthest that a pin, grab or collider moves in a frame.
    pub fn farthest_lead(&self) -> f32 {
        FARTHEST_LEAD * self.model.spacing * self.schedule.substeps as f32
    }

    /// Whether there is anything to survey and guard against. Planes need neither.
    pub fn has_contact(&self) -> bool {
        self.settings.self_collision || !self.obstacles.facets.is_empty()
    }
}
