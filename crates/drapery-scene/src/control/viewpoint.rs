use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI, TAU};

use glam::{Quat, Vec2, Vec3};

use crate::{Camera, Projection, View};

/// A view described from the point that it looks at:
/// eye = target + distance · (sin φ sin θ, cos φ, sin φ cos θ). +Y is always up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Viewpoint {
    /// The point in the middle of the picture, round which the view turns.
    pub target: Vec3,
    /// θ, in radians: 0 looks from +Z, and π/2 from +X.
    pub azimuth: f32,
    /// φ, in radians: 0 looks straight down, and π straight up.
    pub polar: f32,
    /// From the eye to the target. The angles give the direction, so zero is fine.
    pub distance: f32,
    /// The angle from the picture's bottom to its top, in radians.
    pub vertical_fov: f32,
    /// How it projects. Things at the target are the same size either way.
    pub lens: Lens,
}

/// The kind of projection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Lens {
    /// Far things look smaller.
    #[default]
    Perspective,
    /// Things look the same size at any distance.
    Orthographic,
}

/// A side to look from, along an axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// From +Z.
    Front,
    /// From -Z.
    Back,
    /// From -X.
    Left,
    /// From +X.
    Right,
    /// From +Y, with the front at the bottom of the picture.
    Top,
    /// From -Y, with the front at the top of the picture.
    Bottom,
}

impl Default for Viewpoint {
    /// From the front right and a little above, 45° high.
    fn default() -> Self {
        Self {
            target: Vec3::ZERO,
            azimuth: 30_f32.to_radians(),
            polar: 68_f32.to_radians(),
            distance: 1.0,
            vertical_fov: FRAC_PI_4,
            lens: Lens::Perspective,
        }
    }
}

impl Viewpoint {
    /// The viewpoint that shows what `view` does, less any roll, with its target `distance` ahead.
    pub fn from_view(view: &View, distance: f32) -> Self {
        let (back, up) = (view.rotation * Vec3::Z, view.rotation * Vec3::Y);
        let level = back.x.hypot(back.z);
        // Looking straight up or down, only the top of the picture tells the heading.
        let heading = if level > 1e-4 { back } else { -up * back.y };
        let mut this = Self {
            target: view.position - back * distance,
            azimuth: heading.x.atan2(heading.z),
            polar: level.atan2(back.y),
            distance,
            ..Self::default()
        };
        match view.camera.projection {
            Projection::Perspective { vertical_fov, .. } => this.vertical_fov = vertical_fov,
            Projection::Orthographic { half_height, .. } => {
                (this.lens, this.distance) = (Lens::Orthographic, half_height.abs() / this.slope());
            }
        }
        this
    }

    /// The camera and its place. Its clip planes follow the scene.
    pub fn view(&self) -> View {
        let camera = match self.lens {
            Lens::Perspective => Camera::perspective(self.vertical_fov),
            Lens::Orthographic => Camera::orthographic(self.distance * self.slope()),
        };
        View::new(camera, self.eye(), self.rotation())
    }

    /// Where the eye is.
    pub fn eye(&self) -> Vec3 {
        self.target + self.rotation() * Vec3::Z * self.distance
    }

    /// The same target and distance, seen along an axis.
    #[must_use]
    pub fn seen_from(self, side: Side) -> Self {
        let (azimuth, polar) = match side {
            Side::Front => (0.0, FRAC_PI_2),
            Side::Back => (PI, FRAC_PI_2),
            Side::Left => (-FRAC_PI_2, FRAC_PI_2),
            Side::Right => (FRAC_PI_2, FRAC_PI_2),
            Side::Top => (0.0, 0.0),
            Side::Bottom => (0.0, PI),
        };
        Self { azimuth, polar, ..self }
    }

    /// The same eye, turned to look at `target` and to orbit round it.
    #[must_use]
    pub fn looking_at(self, target: Vec3) -> Self {
        if self.lens == Lens::Orthographic {
            // Here the distance is the zoom, which a new pivot should leave alone.
            return Self { target, ..self };
        }
        let back = self.eye() - target;
        let Some(unit) = back.try_normalize() else { return self };
        let level = unit.x.hypot(unit.z);
        let azimuth = if level > 1e-4 { unit.x.atan2(unit.z) } else { self.azimuth };
        Self { target, azimuth, polar: level.atan2(unit.y), distance: back.length(), ..self }
    }

    pub(super) fn rotation(&self) -> Quat {
        Quat::from_rotation_y(self.azimuth) * Quat::from_rotation_x(self.polar - FRAC_PI_2)
    }

    /// Half the picture's height at unit depth.
    pub(super) fn slope(&self) -> f32 {
        (self.vertical_fov / 2.0).tan()
    }

    /// The world offset, in the target's plane, of a move by `heights` of the picture; y is down.
    pub(super) fn across(&self, heights: Vec2) -> Vec3 {
        self.rotation()
            * Vec3::new(heights.x, -heights.y, 0.0)
            * (2.0 * self.distance * self.slope())
    }

    /// Adds to azimuth and polar angle, stopping at the poles.
    pub(super) fn turn(&mut self, angles: Vec2) {
        self.azimuth = shortest_turn(self.azimuth + angles.x);
        self.polar = (self.polar + angles.y).clamp(0.0, PI);
    }

    /// The viewpoint `t` of the way to `goal`.
    pub(super) fn toward(&self, goal: &Self, t: f32) -> Self {
        let mix = |from: f32, to: f32| from + (to - from) * t;
        Self {
            target: self.target.lerp(goal.target, t),
            azimuth: self.azimuth + shortest_turn(goal.azimuth - self.azimuth) * t,
            polar: mix(self.polar, goal.polar),
            distance: mix(self.distance, goal.distance),
            vertical_fov: mix(self.vertical_fov, goal.vertical_fov),
            lens: goal.lens,
        }
    }
}

fn shortest_turn(angle: f32) -> f32 {
    angle - TAU * (angle / TAU).round()
}
