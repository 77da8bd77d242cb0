//! What can go wrong on a stage.

use std::fmt::Display;

use crate::{DataError, Entity, SceneError, cloth, gltf};

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A request that was refused, or a file that could not be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The scene refused a write.
    #[error(transparent)]
    Scene(#[from] SceneError),
    /// Geometry or a curve is not valid.
    #[error(transparent)]
    Data(#[from] DataError),
    /// The cloth refused a parameter or a mesh.
    #[error(transparent)]
    Cloth(#[from] cloth::Error),
    /// A model could not be read or written.
    #[error(transparent)]
    Gltf(#[from] gltf::Error),
    /// There is no GPU, or the renderer refused its work.
    #[cfg(feature = "render")]
    #[error(transparent)]
    Render(#[from] crate::render::Error),
    /// A scene file could not be read or staged.
    #[error("{}{}: {cause}", .file.display(), .line.map(|n| format!(": line {n}")).unwrap_or_default())]
    #[non_exhaustive]
    SceneFile {
        /// The scene file.
        file: std::path::PathBuf,
        /// The line at fault, counted from 1, if one is.
        line: Option<usize>,
        /// What is wrong.
        cause: String,
    },
    /// The entity is not cloth on this stage.
    #[error("entity {} is not cloth", .0.id())]
    NotCloth(Entity),
    /// A value makes no sense. The message says which, and why.
    #[error("{0}")]
    Invalid(String),
}

impl Error {
    pub(crate) fn invalid(cause: impl Display) -> Self {
        Self::Invalid(cause.to_string())
    }
}

/// Refuses with `cause` unless `holds`.
pub(crate) fn ensure(holds: bool, cause: impl Display) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::invalid(cause)) }
}
