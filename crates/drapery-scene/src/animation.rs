//! Keyframe animation.

mod apply;
mod curve;
mod player;

pub use curve::{Curve, Interpolation};
pub use player::{Player, Repeat};

use crate::{Extras, MaterialFactor};

/// An animation of a [`Model`](crate::Model). It plays on any instantiation of that model.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Clip {
    /// What people call it; may be empty.
    pub name: String,
    /// What changes, and how.
    pub channels: Vec<Channel>,
    /// The application's own data.
    pub extras: Option<Extras>,
}

impl Clip {
    /// A clip of these channels.
    pub fn new(name: impl Into<String>, channels: Vec<Channel>) -> Self {
        Self { name: name.into(), channels, extras: None }
    }

    /// The time of the last key, in seconds. Every clip starts at zero.
    pub fn duration(&self) -> f32 {
        let ends = self.channels.iter().filter_map(|channel| channel.curve.times().last());
        ends.copied().fold(0.0, f32::max)
    }
}

/// One value changing over time. It does nothing if the model has no such target, or the curve's
/// width is not the target's.
#[derive(Clone, Debug, PartialEq)]
pub struct Channel {
    /// The value.
    pub target: Target,
    /// Its keys.
    pub curve: Curve,
}

/// A value in a model. The index is into the model's nodes, materials, cameras or lights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Target {
    /// Part of a node.
    Node(usize, NodeProperty),
    /// A factor of a material.
    Material(usize, MaterialFactor),
    /// Part of a camera.
    Camera(usize, CameraProperty),
    /// Part of a light.
    Light(usize, LightProperty),
}

/// What can be animated on a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum NodeProperty {
    /// Three numbers.
    Translation,
    /// A quaternion, as x, y, z, w.
    Rotation,
    /// Three numbers.
    Scale,
    /// One number for each morph target. Missing ones are zero, and spare ones are ignored.
    MorphWeights,
    /// The weight of one morph target.
    MorphWeight(usize),
    /// 0 for hidden, 1 for visible.
    Visibility,
}

/// What can be animated on a camera. Each is one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum CameraProperty {
    /// Of a perspective camera.
    VerticalFov,
    /// Of a perspective camera.
    Aspect,
    /// Of an orthographic camera.
    HalfHeight,
    /// Of an orthographic camera.
    HalfWidth,
    /// The distance to the near plane.
    Near,
    /// The distance to the far plane.
    Far,
}

/// What can be animated on a light. Each but the colour is one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum LightProperty {
    /// Three numbers.
    Color,
    /// How bright it is.
    Intensity,
    /// How far it reaches.
    Range,
    /// Of a spot light.
    InnerAngle,
    /// Of a spot light.
    OuterAngle,
}
