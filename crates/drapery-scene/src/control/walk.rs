use drapery_geom::Aabb;
use glam::{Vec2, Vec3};

use super::Viewpoint;
use crate::View;

/// Seconds that it takes to walk the diagonal of the scene.
const CROSSING_SECONDS: f32 = 4.0;

/// What a held key does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WalkKey {
    /// Moves the way it looks.
    Forward,
    /// Moves away from what it looks at.
    Back,
    /// Steps to the left.
    Left,
    /// Steps to the right.
    Right,
    /// Rises along +Y.
    Up,
    /// Sinks along -Y.
    Down,
    /// Multiplies the speed by [`Walk::hurry`].
    Hurry,
}

/// A camera that moves freely and turns on the spot.
///
/// To switch from or to an [`Orbit`](crate::Orbit) and keep the view, hand over the [`Viewpoint`].
#[derive(Clone, Debug, PartialEq)]
pub struct Walk {
    /// World units a second.
    pub speed: f32,
    /// How many times faster it goes with [`WalkKey::Hurry`] held.
    pub hurry: f32,
    viewpoint: Viewpoint,
    /// A bit for each key.
    held: u8,
}

impl Walk {
    /// A controller at `viewpoint`, with a speed that suits a scene of these bounds.
    pub fn new(viewpoint: Viewpoint, bounds: Option<Aabb>) -> Self {
        let size = bounds.map(|bounds| bounds.diagonal()).filter(|&size| size > 0.0);
        let speed = size.unwrap_or(viewpoint.distance) / CROSSING_SECONDS;
        Self { speed, hurry: 4.0, viewpoint, held: 0 }
    }

    /// Where it is now. The target stays as far ahead as it was at the start.
    pub fn viewpoint(&self) -> Viewpoint {
        self.viewpoint
    }

    /// What it sees now.
    pub fn view(&self) -> View {
        self.viewpoint.view()
    }

    /// Notes that a key is down. Any number can be.
    pub fn press(&mut self, key: WalkKey) {
        self.held |= 1 << key as u8;
    }

    /// Notes that a key is up.
    pub fn release(&mut self, key: WalkKey) {
        self.held &= !(1 << key as u8);
    }

    /// Lets go of every key: for a loss of focus.
    pub fn stop(&mut self) {
        self.held = 0;
    }

    /// Turns the way a pointer moved by `pixels` in a picture of `size`. The eye stays put, and
    /// a drag as long as the picture is high turns by twice the field of view.
    pub fn look(&mut self, pixels: Vec2, size: Vec2) {
        let angles = pixels / size.y * -2.0 * self.viewpoint.vertical_fov;
        if angles.is_finite() {
            let eye = self.viewpoint.eye();
            self.viewpoint.turn(angles);
            self.viewpoint.target += eye - self.viewpoint.eye();
        }
    }

    /// Moves by `offset` in the world, unless that is not finite.
    pub fn shift(&mut self, offset: Vec3) {
        if offset.is_finite() {
            self.viewpoint.target += offset;
        }
    }

    /// Whether the keys that are down move it.
    pub fn is_moving(&self) -> bool {
        self.velocity() != Vec3::ZERO
    }

    /// Lets `seconds` pass, and returns whether the view changed.
    pub fn advance(&mut self, seconds: f32) -> bool {
        let step = self.velocity() * seconds;
        let moves = seconds > 0.0 && step.is_finite() && step != Vec3::ZERO;
        if moves {
            self.viewpoint.target += step;
        }
        moves
    }

    fn velocity(&self) -> Vec3 {
        let held = |key: WalkKey| f32::from(self.held >> key as u8 & 1);
        let rotation = self.viewpoint.rotation();
        let right = held(WalkKey::Right) - held(WalkKey::Left);
        let back = held(WalkKey::Back) - held(WalkKey::Forward);
        let up = held(WalkKey::Up) - held(WalkKey::Down);
        let heading = rotation * Vec3::new(right, 0.0, back) + Vec3::Y * up;
        let pace = if held(WalkKey::Hurry) > 0.0 { self.hurry } else { 1.0 };
        heading.clamp_length_max(1.0) * self.speed * pace
    }
}
