use std::f32::consts::PI;

use drapery_geom::Aabb;
use glam::{Vec2, Vec3};

use super::{Side, Viewpoint};
use crate::{Entity, Scene, View};

/// The share of the picture that a framed subject takes.
const FILL: f32 = 0.9;
/// Seconds over which a drag's speed is averaged, for the coast after it.
const SPEED_WINDOW: f32 = 0.04;
/// Picture heights a second below which a coast ends.
const REST_SPEED: f32 = 0.01;
/// How many times nearer or farther than home a zoom can go.
const ZOOM_RANGE: f32 = 1e4;

/// What a drag does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OrbitDrag {
    /// Turns the view round the target.
    Rotate,
    /// Slides the view, so that things at the target's depth stay under the pointer.
    Pan,
}

/// A camera that circles a target. Pixels are as in [`View`].
///
/// ```
/// use drapery_scene::{Aabb, Orbit, OrbitDrag, glam::{Vec2, Vec3}};
///
/// let size = Vec2::new(800.0, 600.0);
/// let mut orbit = Orbit::default();
/// orbit.frame(Aabb::new(Vec3::ZERO, Vec3::ONE), size.x / size.y);
/// orbit.drag(OrbitDrag::Rotate, Vec2::new(40.0, 0.0), size);
/// orbit.release();
/// orbit.advance(1.0 / 60.0);
/// let ray = orbit.view().ray(size / 2.0, size);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Orbit {
    /// Radians turned by a drag as long as the picture is high.
    pub rotate_speed: f32,
    /// Seconds in which a coast slows to 37% of its speed; zero for no inertia.
    pub inertia: f32,
    /// Seconds that a glide takes; zero to jump.
    pub glide_seconds: f32,
    viewpoint: Viewpoint,
    home: Viewpoint,
    motion: Motion,
}

/// Moves and speeds are in picture heights.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Motion {
    Still,
    Held { kind: OrbitDrag, speed: Vec2, untimed: Vec2 },
    Coasting { kind: OrbitDrag, speed: Vec2 },
    Gliding { from: Viewpoint, to: Viewpoint, elapsed: f32 },
}

impl Default for Orbit {
    fn default() -> Self {
        Self::new(Viewpoint::default())
    }
}

impl Orbit {
    /// A controller at rest at `viewpoint`, which is also its home.
    pub fn new(viewpoint: Viewpoint) -> Self {
        let (home, motion) = (viewpoint, Motion::Still);
        Self { rotate_speed: PI, inertia: 0.12, glide_seconds: 0.35, viewpoint, home, motion }
    }

    /// Where it is now.
    pub fn viewpoint(&self) -> Viewpoint {
        self.viewpoint
    }

    /// What it sees now.
    pub fn view(&self) -> View {
        self.viewpoint.view()
    }

    /// Goes to `viewpoint` at once, and stops.
    pub fn jump_to(&mut self, viewpoint: Viewpoint) {
        (self.viewpoint, self.motion) = (viewpoint, Motion::Still);
    }

    /// Sets off smoothly for `viewpoint`. Any gesture takes over from where it has got to.
    pub fn glide_to(&mut self, viewpoint: Viewpoint) {
        self.motion = Motion::Gliding { from: self.viewpoint, to: viewpoint, elapsed: 0.0 };
    }

    /// Jumps to fit a box in a picture whose width over height is `aspect`, and makes that home.
    /// An empty box changes nothing.
    pub fn frame(&mut self, bounds: Aabb, aspect: f32) {
        self.settle(self.viewpoint.framing_box(bounds, aspect, FILL));
    }

    /// Like [`frame`](Self::frame), but fits the very outline of what these entities and their
    /// descendants draw, which fills the picture better than their box does.
    pub fn frame_entities(
        &mut self,
        scene: &Scene,
        entities: impl IntoIterator<Item = Entity>,
        aspect: f32,
    ) {
        self.settle(self.viewpoint.framing_entities(scene, entities, aspect, FILL));
    }

    /// Like [`frame_entities`](Self::frame_entities), but glides there and leaves home as it is.
    pub fn focus(
        &mut self,
        scene: &Scene,
        entities: impl IntoIterator<Item = Entity>,
        aspect: f32,
    ) {
        self.focus_by(|from, fill| from.framing_entities(scene, entities, aspect, fill));
    }

    /// Glides to what `frame` makes of the present viewpoint and the share of the picture to fill.
    pub fn focus_by(&mut self, frame: impl FnOnce(Viewpoint, f32) -> Option<Viewpoint>) {
        if let Some(framed) = frame(self.destination(), FILL) {
            self.glide_to(framed);
        }
    }

    /// Glides home.
    pub fn reset(&mut self) {
        self.glide_to(self.home);
    }

    /// Glides to look along an axis.
    pub fn look_from(&mut self, side: Side) {
        self.glide_to(self.destination().seen_from(side));
    }

    /// Glides to look at `point`, and orbits round it from then on.
    pub fn set_pivot(&mut self, point: Vec3) {
        if point.is_finite() {
            self.glide_to(self.viewpoint.looking_at(point));
        }
    }

    /// Changes the projection, keeping the size of things at the target.
    pub fn set_lens(&mut self, lens: super::Lens) {
        self.viewpoint.lens = lens;
        if let Motion::Gliding { to, .. } = &mut self.motion {
            to.lens = lens;
        }
    }

    /// Follows a pointer that is held down and has moved by `pixels` in a picture of `size`.
    pub fn drag(&mut self, kind: OrbitDrag, pixels: Vec2, size: Vec2) {
        let heights = pixels / size.y;
        if !heights.is_finite() {
            return;
        }
        self.shift(kind, heights);
        match &mut self.motion {
            Motion::Held { kind: held, untimed, .. } if *held == kind => *untimed += heights,
            motion => *motion = Motion::Held { kind, speed: Vec2::ZERO, untimed: heights },
        }
    }

    /// Ends a drag. The view coasts on if the pointer was still moving.
    pub fn release(&mut self) {
        if let Motion::Held { kind, speed, .. } = self.motion {
            let coasts = self.inertia > 0.0 && speed.length() > REST_SPEED;
            self.motion = if coasts { Motion::Coasting { kind, speed } } else { Motion::Still };
        }
    }

    /// Ends any drag, coast or glide where it is: for a press, a cancel or a loss of focus.
    pub fn stop(&mut self) {
        self.motion = Motion::Still;
    }

    /// Makes things at the target look `factor` times larger, by moving toward it.
    pub fn dolly(&mut self, factor: f32) {
        self.zoom_at(factor, Vec2::splat(0.5), Vec2::ONE);
    }

    /// Like [`dolly`](Self::dolly), but what is under `pixel` stays there. For a wheel, let the
    /// factor be exponential in the amount scrolled; for a pinch, the ratio of the spans.
    pub fn zoom_at(&mut self, factor: f32, pixel: Vec2, size: Vec2) {
        let anchor = self.viewpoint.across((pixel - size / 2.0) / size.y);
        let distance = self.viewpoint.distance;
        if !(factor > 0.0 && distance > 0.0 && anchor.is_finite()) {
            return;
        }
        let home = if self.home.distance > 0.0 { self.home.distance } else { distance };
        let (least, most) = (distance.min(home / ZOOM_RANGE), distance.max(home * ZOOM_RANGE));
        self.viewpoint.distance = (distance / factor).clamp(least, most);
        self.viewpoint.target += anchor * (1.0 - self.viewpoint.distance / distance);
        if matches!(self.motion, Motion::Gliding { .. }) {
            self.stop();
        }
    }

    /// Whether it needs [`advance`](Self::advance): it is coasting or gliding, or timing a drag.
    pub fn is_moving(&self) -> bool {
        match self.motion {
            Motion::Still => false,
            Motion::Held { speed, untimed, .. } => {
                untimed != Vec2::ZERO || speed.length() > REST_SPEED
            }
            Motion::Coasting { .. } | Motion::Gliding { .. } => true,
        }
    }

    /// Lets `seconds` pass, and returns whether the view changed. The path is the same however
    /// time is cut into frames.
    pub fn advance(&mut self, seconds: f32) -> bool {
        let before = self.viewpoint;
        if seconds > 0.0 {
            self.motion = self.motion_after(seconds);
        }
        self.viewpoint != before
    }

    fn motion_after(&mut self, seconds: f32) -> Motion {
        match self.motion {
            Motion::Still => Motion::Still,
            Motion::Held { kind, speed, untimed } => {
                let speed = (untimed / seconds).lerp(speed, (-seconds / SPEED_WINDOW).exp());
                Motion::Held { kind, speed, untimed: Vec2::ZERO }
            }
            Motion::Coasting { kind, speed } => {
                let (kept, at_rest) =
                    ((-seconds / self.inertia).exp(), REST_SPEED / speed.length());
                self.shift(kind, speed * self.inertia * (1.0 - kept.max(at_rest)));
                if kept > at_rest {
                    Motion::Coasting { kind, speed: speed * kept }
                } else {
                    Motion::Still
                }
            }
            Motion::Gliding { from, to, elapsed } if elapsed + seconds < self.glide_seconds => {
                let t = (elapsed + seconds) / self.glide_seconds;
                self.viewpoint = from.toward(&to, t * t * (3.0 - 2.0 * t));
                Motion::Gliding { from, to, elapsed: elapsed + seconds }
            }
            Motion::Gliding { to, .. } => {
                self.viewpoint = to;
                Motion::Still
            }
        }
    }

    fn shift(&mut self, kind: OrbitDrag, heights: Vec2) {
        match kind {
            OrbitDrag::Rotate => self.viewpoint.turn(-heights * self.rotate_speed),
            OrbitDrag::Pan => self.viewpoint.target -= self.viewpoint.across(heights),
        }
    }

    fn destination(&self) -> Viewpoint {
        if let Motion::Gliding { to, .. } = self.motion { to } else { self.viewpoint }
    }

    fn settle(&mut self, framed: Option<Viewpoint>) {
        if let Some(framed) = framed {
            self.home = framed;
            self.jump_to(framed);
        }
    }
}
