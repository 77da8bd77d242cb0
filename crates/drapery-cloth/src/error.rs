//! What can go wrong, and the range check that every parameter goes through.

use std::ops::RangeInclusive;

use glam::Vec3;

/// A request that was refused. The cloth is left as it was.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A parameter is outside its range, or is not a number.
    #[error("{name} is {value}, but must be between {min} and {max}")]
    OutOfRange {
        /// The parameter's name.
        name: &'static str,
        /// The value given.
        value: f32,
        /// The least value allowed.
        min: f32,
        /// The greatest value allowed.
        max: f32,
    },
    /// An index points past the end of what it indexes.
    #[error("there is no {what} {index}: there are only {count}")]
    NoSuch {
        /// What was indexed, such as "vertex".
        what: &'static str,
        /// The index given.
        index: usize,
        /// How many there are.
        count: usize,
    },
    /// A per-vertex array has the wrong length.
    #[error("{found} {what} were given for {expected} vertices")]
    WrongCount {
        /// What the array holds.
        what: &'static str,
        /// The array's length.
        found: usize,
        /// The number of vertices.
        expected: usize,
    },
    /// The mesh has no triangle with any area.
    #[error("the mesh has no triangle with any area, so there is no cloth to simulate")]
    NoArea,
    /// The collider was removed, or belongs to another set.
    #[error("the collider is not in this set")]
    UnknownCollider,
    /// The GPU cannot run this cloth. The CPU solver can.
    #[error("the GPU solver cannot run, though the CPU solver can: {0}")]
    Gpu(String),
    /// A cloth was to be left with no pieces.
    #[error("a cloth must keep at least one piece")]
    NoPieces,
    /// Stuffing was given to a cloth that has an opening.
    #[error("only a closed cloth can be stuffed, and this one is open along {0} edges")]
    NotClosed(usize),
    /// A [`Replica`](crate::Replica) has failed, or was sent something that it cannot follow.
    #[error("the cloth cannot be simulated on another thread: {0}")]
    Remote(String),
}

/// No coordinate may be larger, in metres: f32 could not resolve a contact there.
const FARTHEST: f32 = 1e6;

pub(crate) fn check(
    name: &'static str,
    value: f32,
    range: RangeInclusive<f32>,
) -> Result<(), Error> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(Error::OutOfRange { name, value, min: *range.start(), max: *range.end() })
}

pub(crate) fn check_point(name: &'static str, point: Vec3) -> Result<(), Error> {
    point.to_array().into_iter().try_for_each(|value| check(name, value, -FARTHEST..=FARTHEST))
}

pub(crate) fn check_index(what: &'static str, index: usize, count: usize) -> Result<(), Error> {
    if index < count { Ok(()) } else { Err(Error::NoSuch { what, index, count }) }
}

pub(crate) fn check_count(what: &'static str, found: usize, expected: usize) -> Result<(), Error> {
    if found == expected { Ok(()) } else { Err(Error::WrongCount { what, found, expected }) }
}

pub(crate) fn check_mesh(positions: &[Vec3], triangles: &[[u32; 3]]) -> Result<(), Error> {
    positions.iter().try_for_each(|&position| check_point("a vertex coordinate", position))?;
    let mut indices = triangles.as_flattened().iter();
    indices.try_for_each(|&index| check_index("vertex", index as usize, positions.len()))
}
