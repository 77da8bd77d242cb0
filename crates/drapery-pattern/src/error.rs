//! What can be wrong with a pattern.

use std::fmt::Display;

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A mistake in a pattern. The message names the panel and the edge, where there are any.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    /// An error with this message.
    pub fn new(cause: impl Display) -> Self {
        Self(cause.to_string())
    }

    pub(crate) fn in_panel(panel: &str, cause: impl Display) -> Self {
        Self(format!("panel `{panel}`: {cause}"))
    }

    pub(crate) fn on_edge(panel: &str, edge: &str, cause: impl Display) -> Self {
        Self(format!("panel `{panel}`, edge `{edge}`: {cause}"))
    }
}

/// Names for a message, as many as a person would read.
pub(crate) fn list<'a>(names: impl Iterator<Item = &'a str>) -> String {
    const MOST: usize = 24;
    let names: Vec<&str> = names.take(MOST + 1).collect();
    match names.len() {
        0 => "none".to_owned(),
        1..=MOST => names.join(", "),
        _ => names[..MOST].join(", ") + ", ...",
    }
}
