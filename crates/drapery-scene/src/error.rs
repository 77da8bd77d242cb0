use crate::Entity;

/// Why a scene refused a write. A refused write changes nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SceneError {
    /// The handle outlived its entity.
    #[error("entity {} is no longer in the scene", .0.id())]
    Despawned(Entity),
    /// The new parent is the entity itself or lies below it.
    #[error("an entity cannot be a child of itself or of its own descendant")]
    Cycle,
    /// No local transform gives the world pose that was asked for.
    #[error("the parent has zero scale on an axis, so a world pose cannot be set under it")]
    SingularParent,
    /// A value is NaN or infinite, or a rotation has zero length.
    #[error("the value is not finite, or is a rotation of zero length")]
    NotFinite,
    /// The write concerns a mesh, and the entity has none.
    #[error("entity {} has no mesh", .0.id())]
    NoMesh(Entity),
    /// The write concerns a model, and the entity did not come from one.
    #[error("entity {} is not part of a model", .0.id())]
    NoModel(Entity),
    /// An index is past the end of a list.
    #[error("there is no {what} {index}: there are {count}, numbered from 0")]
    OutOfRange {
        /// What the list holds.
        what: &'static str,
        /// The index given.
        index: usize,
        /// The length of the list.
        count: usize,
    },
}

impl SceneError {
    pub(crate) fn check_index(what: &'static str, index: usize, count: usize) -> Result<(), Self> {
        if index < count { Ok(()) } else { Err(Self::OutOfRange { what, index, count }) }
    }

    #[inline]
    pub(crate) fn check_finite(finite: bool) -> Result<(), Self> {
        if finite { Ok(()) } else { Err(Self::NotFinite) }
    }
}

/// Why geometry, a curve or a model is not valid.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {cause}")]
#[non_exhaustive]
pub struct DataError {
    /// The field at fault, such as `normals[3]`.
    pub place: String,
    /// What is wrong with it.
    pub cause: String,
}

impl DataError {
    pub(crate) fn new(place: impl ToString, cause: impl ToString) -> Self {
        Self { place: place.to_string(), cause: cause.to_string() }
    }

    pub(crate) fn check_finite<T: Copy>(
        place: impl std::fmt::Display,
        values: &[T],
        is_finite: impl Fn(T) -> bool,
    ) -> Result<(), Self> {
        match values.iter().position(|&value| !is_finite(value)) {
            Some(index) => Err(Self::new(format_args!("{place}[{index}]"), "is not finite")),
            None => Ok(()),
        }
    }
}
