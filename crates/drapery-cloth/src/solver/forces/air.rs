//! The air: a mean wind that carries frozen eddies, and the coefficients of its push.

use glam::{Vec3, Vec4};

use crate::settings::Settings;
use crate::solver::schedule::FRAME;
use crate::solver::state::State;

/// A flat plate's pressure coefficient. The push is along the normal, and so is both lift and drag.
const PRESSURE: f32 = 1.2;
/// Skin friction, both faces together.
const SKIN_FRICTION: f32 = 0.04;
/// Quadratic drag never stops a sway or a creeping fold. Real cloth is stopped by its yarns rubbing,
/// for which this stands in: a steady deceleration in m/s², fading out below a speed in m/s.
pub(crate) const STILLING: f32 = 0.3;
pub(crate) const STILLING_SPEED: f32 = 0.0003;
/// It is held between updates as a share of the speed, which would trap a particle that starts from
/// rest. So it may grow by no more than this factor.
pub(crate) const STILLING_GROWTH: f32 = 2.0;
/// Yarns bed in, as any surfaces do that lie still. While the cloth's RMS speed is under `CALM` of its
/// size a second, stilling doubles every `BEDDING_TIME` seconds, up to `FIRMEST` times. Otherwise a
/// fold that is only just too heavy for it creeps for many seconds, and then topples the next.
const CALM: f32 = 0.005;
const BEDDING_TIME: f32 = 0.5;
const FIRMEST: f32 = 8.0;
/// Stilling can only take away the last move, and a steady force makes a new one in each substep. So
/// what bedding adds to it is also a grip: a spring that slips under more than that load (Dahl's
/// friction). This is the square of the angle that it swings through between force updates.
pub(crate) const GRIP_STIFFNESS: f32 = 0.25;
/// A tremor gets nowhere, and must not keep stilling from rising to stop it. So cloth is also calm if
/// its mean velocity over this many frames is that low.
const TREMOR_FRAMES: u64 = 12;

/// Cloth has landed once its RMS speed is down to this share of its greatest.
const LANDED: f32 = 0.75;
/// Cloth in haste is then damped, at this many times the frequency of a pendulum of its own length,
/// which is about critical for what hangs from a prop. It also beds in this many times as fast.
const HASTY_DRAG: f32 = 3.6;
const HASTY_BEDDING: f32 = 5.0;

/// Each axis of the gust is one wave that runs across that axis, so the air does not compress.
/// In cycles per cloth extent.
const EDDIES: [Vec3; 3] =
    [Vec3::new(0.0, 0.83, 0.61), Vec3::new(1.13, 0.0, -0.71), Vec3::new(0.67, -0.47, 0.0)];

/// How far cloth has come on its way to rest, when nothing but the rest matters.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Haste {
    /// RMS speeds, in m/s.
    speed: f32,
    top_speed: f32,
    pub has_landed: bool,
}

impl Haste {
    /// The speed as a share of the greatest so far.
    pub fn pace(self) -> f32 {
        self.speed / self.top_speed
    }

    fn observe(&mut self, speed: f32) -> bool {
        (self.speed, self.top_speed) = (speed, self.top_speed.max(speed));
        self.has_landed |= speed < LANDED * self.top_speed;
        self.has_landed
    }
}

#[derive(Debug, Default)]
pub(crate) struct Air {
    pub wind: Vec3,
    /// The amplitude of each eddy, in m/s.
    pub gust: f32,
    /// Cycles per metre, and the phase in cycles.
    pub eddies: [Vec4; 3],
    /// Force per area and squared speed, across and along the cloth.
    pub pressure: f32,
    pub skin_friction: f32,
    pub stilling: f32,
    /// The rate at which all velocity decays, in 1/s.
    pub drag: f32,
    pub haste: Option<Haste>,
    /// For how many seconds the cloth has been calm and undisturbed.
    pub calm: f32,
    /// The particles as they lately were, with that frame's number, and whether they had got nowhere.
    lately: (Vec<Vec3>, u64),
    gets_nowhere: bool,
}

impl Air {
    /// Moves on to the next frame.
    pub fn advance(&mut self, settings: &Settings, extent: f32, state: &State) {
        self.wind = settings.wind;
        self.gust = settings.gustiness * settings.wind.length();
        for (eddy, cycles) in self.eddies.iter_mut().zip(EDDIES) {
            let frequency = cycles / extent;
            // Eddies also turn over, so that no wind direction leaves one standing still.
            let rate = frequency.dot(self.wind) + 0.3 * frequency.length() * self.wind.length();
            *eddy = frequency.extend((eddy.w - rate * FRAME).fract());
        }
        self.pressure = 0.5 * settings.air_density * PRESSURE;
        self.skin_friction = 0.5 * settings.air_density * SKIN_FRICTION;

        let squares: f32 = state.velocities.iter().map(|v| v.length_squared()).sum();
        let speed = (squares / state.velocities.len() as f32).sqrt();
        let hurries = self.haste.as_mut().is_some_and(|haste| haste.observe(speed));
        let swing = (settings.gravity.length() / extent).sqrt();
        self.drag = if hurries { settings.drag.max(HASTY_DRAG * swing) } else { settings.drag };

        let is_calm = self.gets_nowhere(state, CALM * extent) || speed < CALM * extent;
        let bedding = if hurries { HASTY_BEDDING * FRAME } else { FRAME };
        self.calm = if is_calm && self.wind == Vec3::ZERO { self.calm + bedding } else { 0.0 };
        let firmness = (self.calm / BEDDING_TIME).exp2().min(FIRMEST);
        self.stilling = STILLING * firmness * settings.air_density.min(1.0);
    }

    pub fn forget_particles(&mut self) {
        self.lately.0.clear();
    }

    fn gets_nowhere(&mut self, state: &State, speed: f32) -> bool {
        let (most, (then, frame)) =
            (state.positions.len() as f32 * speed * speed, &mut self.lately);
        if then.is_empty() || state.frame >= *frame + TREMOR_FRAMES {
            let ways = then.iter().zip(&state.positions).map(|(a, b)| a.distance_squared(*b));
            let seconds = (state.frame - *frame) as f32 * FRAME;
            self.gets_nowhere = !then.is_empty() && ways.sum::<f32>() < most * seconds * seconds;
            then.clone_from(&state.positions);
            *frame = state.frame;
        }
        self.gets_nowhere
    }
}
