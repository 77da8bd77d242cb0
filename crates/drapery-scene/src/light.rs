use glam::Vec3;

/// A light with no size. It sits at its entity's origin and points along its -Z.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// How it spreads.
    pub kind: LightKind,
    /// Linear colour.
    pub color: Vec3,
    /// Lux for a directional light, otherwise candela.
    pub intensity: f32,
    /// The distance at which a point or spot light has faded out; `None` if it never does.
    pub range: Option<f32>,
}

/// How a [`Light`] spreads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LightKind {
    /// In parallel rays, like the sun.
    Directional,
    /// Equally in all directions.
    Point,
    /// In a cone.
    Spot {
        /// The angle from the axis at which it starts to fade, in radians.
        inner_angle: f32,
        /// The angle from the axis at which it has faded out, in radians.
        outer_angle: f32,
    },
}

impl Light {
    /// A white light of unlimited range.
    pub fn new(kind: LightKind, intensity: f32) -> Self {
        Self { kind, color: Vec3::ONE, intensity, range: None }
    }
}
