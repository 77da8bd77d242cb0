//! What is done to a cloth when it is written, and never simulated.

use crate::Unit;
use crate::error::{Result, ensure};

/// The finish of one cloth. Lengths are in scene units.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Finish {
    /// Whether it is subdivided once and smoothed.
    pub smooth: bool,
    /// Makes it a solid this thick, with rounded edges. At most 10 cm.
    pub thickness: Option<f32>,
    /// Turns up a hem this wide along its edges, which also makes it a solid. At most 1 m.
    pub hem: Option<f32>,
    /// Leaves this much of a rectangle's two ends as tassels, unless that end is pinned. 1 cm to 1 m.
    pub fringe: Option<f32>,
}

impl Finish {
    pub(crate) fn validate(&self, unit: Unit) -> Result<()> {
        ensure(
            self.fringe.is_none_or(|it| it * unit.metres() > 0.00999),
            "the fringe must be at least 1 cm",
        )?;
        let lengths = [
            ("thickness", self.thickness, 10),
            ("hem", self.hem, 100),
            ("fringe", self.fringe, 100),
        ];
        lengths.into_iter().try_for_each(|(name, length, most)| {
            let fits =
                length.is_none_or(|it| it > 0.0 && 100.0 * it * unit.metres() <= most as f32);
            ensure(fits, format_args!("the {name} must be more than 0 and at most {most} cm"))
        })
    }
}
