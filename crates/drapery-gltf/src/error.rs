//! What can go wrong, and what is only worth a warning.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

/// The result of reading or writing glTF.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The sort of an [`Error`], for callers that treat them differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file could not be found, read or written.
    Io,
    /// The data is not glTF, or is damaged beyond a safe guess.
    Invalid,
    /// The file needs a version or an extension that this build lacks.
    Unsupported,
    /// The file exceeds one of the [`Limits`](crate::Limits).
    Limit,
    /// The file asked for something outside the places that it may read.
    Forbidden,
}

/// A failure, displayed as `file: place: cause`.
///
/// It may quote text from the file, so escape it before showing it in a terminal or a page.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    file: Option<PathBuf>,
    place: String,
    cause: String,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, cause: impl Display) -> Self {
        Self { kind, file: None, place: String::new(), cause: cause.to_string() }
    }

    pub(crate) fn invalid(cause: impl Display) -> Self {
        Self::new(ErrorKind::Invalid, cause)
    }

    /// An [`ErrorKind::Invalid`] at `place`, which may be empty, for readers of other formats.
    #[doc(hidden)]
    pub fn damaged(place: impl Display, cause: impl Display) -> Self {
        Self::invalid(cause).at(place)
    }

    pub(crate) fn from_data(error: drapery_scene::DataError) -> Self {
        Self::invalid(error.cause).at(error.place)
    }

    /// Sets the place, unless a more exact one is already known.
    pub(crate) fn at(mut self, place: impl Display) -> Self {
        if self.place.is_empty() {
            self.place = place.to_string();
        }
        self
    }

    #[cfg(not(target_family = "wasm"))]
    #[doc(hidden)]
    #[must_use]
    pub fn in_file(self, file: &Path) -> Self {
        Self { file: Some(file.to_owned()), ..self }
    }

    /// The sort of failure.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The file being read or written, if it was given by path.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// Where the fault is, such as `meshes[0].primitives[2].indices` or `line 7`, if that is known.
    pub fn place(&self) -> Option<&str> {
        (!self.place.is_empty()).then_some(&self.place)
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{}: ", file.display())?;
        }
        if let Some(place) = self.place() {
            write!(f, "{place}: ")?;
        }
        f.write_str(&self.cause)
    }
}

impl std::error::Error for Error {}

/// The guesses made while reading. Only the first few are kept, so that no file floods a terminal.
#[derive(Debug, Default)]
pub(crate) struct Warnings {
    kept: Vec<String>,
    dropped: usize,
}

impl Warnings {
    const MOST: usize = 100;

    pub fn add(&mut self, warning: impl Display) {
        if self.kept.len() == Self::MOST {
            self.dropped += 1;
            return;
        }
        let warning = warning.to_string();
        if !self.kept.contains(&warning) {
            self.kept.push(warning);
        }
    }

    /// Turns a failure that the model can live with into a warning that ends with `outcome`.
    /// An exceeded limit stays an error.
    pub fn tolerate<T>(&mut self, result: Result<T>, outcome: &str) -> Result<Option<T>> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(error) if error.kind == ErrorKind::Limit => Err(error),
            Err(error) => {
                self.add(format_args!("{error}; {outcome}"));
                Ok(None)
            }
        }
    }

    pub fn into_vec(mut self) -> Vec<String> {
        if self.dropped > 0 {
            self.kept.push(format!("and {} more warnings", self.dropped));
        }
        self.kept
    }
}

/// Quotes text from a file for a message, cut to a length that a person would read.
pub(crate) fn quote(text: &str) -> String {
    match text.char_indices().nth(200) {
        Some((end, _)) => format!("\"{}…\"", &text[..end]),
        None => format!("\"{text}\""),
    }
}
