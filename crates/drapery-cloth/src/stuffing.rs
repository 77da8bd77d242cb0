//! What a closed cloth holds.

use crate::error::{Error, check};

/// The gas or the filling inside a closed cloth. See [`ClothMesh::stuffed`](crate::ClothMesh::stuffed).
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Stuffing {
    /// The push on the cover, in pascals. A filling pushes this hard when it is pressed flat, and
    /// less as it rises. 0 to 100,000.
    pub pressure: f32,
    /// How thick a filling would rise with no cover, in metres; `None` for a gas, which pushes the
    /// same in any shape. 0.001 to 100.
    pub loft: Option<f32>,
    /// The mass that it adds to the cover, in kg/m². 0 to 100.
    pub weight: f32,
}

impl Stuffing {
    /// A weightless gas at this pressure, in pascals.
    pub const fn gas(pressure: f32) -> Self {
        Self { pressure, loft: None, weight: 0.0 }
    }

    /// Loose fibre, as in a cushion, that would rise to `loft` metres.
    pub const fn filling(loft: f32) -> Self {
        Self { pressure: 250.0, loft: Some(loft), weight: 4.0 * loft }
    }

    /// Checks every field against its range.
    ///
    /// # Errors
    /// [`Error::OutOfRange`], naming the first field that is outside its range.
    pub fn validate(&self) -> Result<(), Error> {
        check("pressure", self.pressure, 0.0..=1e5)?;
        self.loft.map_or(Ok(()), |loft| check("loft", loft, 0.001..=100.0))?;
        check("the stuffing's weight", self.weight, 0.0..=100.0)
    }
}
