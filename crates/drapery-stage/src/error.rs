//! What can go wrong on a stage.

use std::fmt::Display;
use std::path::PathBuf;

use drapery_cloth as cloth;
use drapery_gltf as gltf;
use drapery_scene::{DataError, Entity, SceneError};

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
    /// A pattern makes no sense, or a body cannot be dressed.
    #[error(transparent)]
    Pattern(#[from] drapery_pattern::Error),
    /// A model could not be read or written.
    #[error(transparent)]
    Gltf(#[from] gltf::Error),
    /// There is no GPU, or the renderer refused its work.
    #[cfg(feature = "render")]
    #[error(transparent)]
    Render(#[from] drapery_render::Error),
    /// A scene file could not be read or staged.
    #[error("{}{}: {cause}", .file.display(), .line.map(|n| format!(": line {n}")).unwrap_or_default())]
    #[non_exhaustive]
    SceneFile {
        /// The scene file.
        file: PathBuf,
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
    /// An [`Error::Invalid`].
    pub fn invalid(cause: impl Display) -> Self {
        Self::Invalid(cause.to_string())
    }

    /// An [`Error::SceneFile`].
    pub fn scene_file(file: impl Into<PathBuf>, line: Option<usize>, cause: impl Display) -> Self {
        Self::SceneFile { file: file.into(), line, cause: cause.to_string() }
    }
}

/// Refuses with `cause` unless `holds`.
///
/// # Errors
/// [`Error::Invalid`].
pub fn ensure(holds: bool, cause: impl Display) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::invalid(cause)) }
}
