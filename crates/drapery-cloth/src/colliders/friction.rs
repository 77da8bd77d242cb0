//! How the friction of two surfaces combines: by the geometric mean, so that their order does not
//! matter and nothing grips on ice.

use bytemuck::{Pod, Zeroable};

use crate::fabric::Fabric;

/// Coulomb coefficients.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Friction {
    pub sliding: f32,
    pub sticking: f32,
}

/// An optional coefficient in one word, as shaders read it: negative if there is none.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct ColliderFriction(pub f32);

impl ColliderFriction {
    pub const OF_FABRIC: Self = Self(-1.0);

    #[inline(always)]
    pub fn get(self) -> Option<f32> {
        (self.0 >= 0.0).then_some(self.0)
    }
}

impl From<Option<f32>> for ColliderFriction {
    fn from(coefficient: Option<f32>) -> Self {
        coefficient.map_or(Self::OF_FABRIC, Self)
    }
}

impl Friction {
    pub fn of(fabric: &Fabric) -> Self {
        Self { sliding: fabric.friction, sticking: fabric.static_friction.max(fabric.friction) }
    }

    #[inline(always)]
    pub fn mixed(self, other: Self) -> Self {
        if self == other {
            return self;
        }
        Self {
            sliding: (self.sliding * other.sliding).sqrt(),
            sticking: (self.sticking * other.sticking).sqrt(),
        }
    }

    #[inline(always)]
    pub fn against(self, theirs: ColliderFriction) -> Self {
        theirs.get().map_or(self, |theirs| self.mixed(Self { sliding: theirs, sticking: theirs }))
    }
}
