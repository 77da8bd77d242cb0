//! Where a panel is held before it is sewn.

use glam::Affine3A;

/// Where a panel starts.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Placement {
    /// By a part of the body, whatever its size and pose. The panel's top is at the top of the part,
    /// unless its seams to the panels before it take it farther along.
    On(Part, Facing),
    /// By a map from the panel's plane to the space of a body that stands at the origin and faces
    /// +Z. The part, if known, says what the panel goes round.
    At(Affine3A, Option<Part>),
}

/// A part of a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// From under the jaw downward, for collars.
    Neck,
    /// From the base of the neck downward.
    Torso,
    /// From the armpits downward, for strapless tops.
    Chest,
    /// From the waist downward, round both legs.
    Waist,
    /// From the shoulder to the hand.
    Arm(Side),
    /// From the waist to the foot.
    Leg(Side),
}

/// The wearer's left or right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// +X, for a body that faces +Z.
    Left,
    /// −X.
    Right,
}

/// How a panel lies against its part of the body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Facing {
    /// Flat, in front of it.
    Front,
    /// Flat, behind it.
    Back,
    /// Curled round it, as a sleeve or a waistband is.
    Around,
}

impl Side {
    /// Both, the left first.
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    /// The sign of its X.
    pub fn sign(self) -> f32 {
        if self == Self::Left { 1.0 } else { -1.0 }
    }

    /// The side that has this X.
    pub fn of(x: f32) -> Self {
        if x >= 0.0 { Self::Left } else { Self::Right }
    }

    /// `left_name` or `right_name`.
    pub(crate) fn label(self, name: &str) -> String {
        format!("{}_{name}", if self == Self::Left { "left" } else { "right" })
    }
}

impl Placement {
    /// The part of the body that the panel goes round, if that is known.
    pub fn part(self) -> Option<Part> {
        match self {
            Self::On(part, _) => Some(part),
            Self::At(_, part) => part,
        }
    }
}

impl Part {
    /// The same limb on this side. Any other part stays as it is.
    pub(crate) fn on(self, side: Side) -> Self {
        match self {
            Self::Arm(_) => Self::Arm(side),
            Self::Leg(_) => Self::Leg(side),
            other => other,
        }
    }
}
