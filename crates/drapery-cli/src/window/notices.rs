//! What the user has yet to be told.

use std::fmt::Display;
use std::time::Instant;

use crate::output::terminal;

/// The most notices that are shown at once.
const MOST_NOTICES: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Level {
    Done,
    Warning,
    Error,
}

pub struct Notice {
    pub level: Level,
    pub text: String,
    pub since: Instant,
}

#[derive(Default)]
pub struct Notices {
    /// Oldest first.
    pub shown: Vec<Notice>,
}

impl Notices {
    pub fn add(&mut self, level: Level, text: impl Display) {
        let text = terminal::safe(text);
        self.shown.retain(|notice| notice.text != text);
        self.shown.drain(..self.shown.len().saturating_sub(MOST_NOTICES - 1));
        self.shown.push(Notice { level, text, since: Instant::now() });
    }

    /// Shows the error, if there was one.
    pub fn report<T>(&mut self, outcome: Result<T, impl Display>) -> Option<T> {
        outcome.map_err(|error| self.add(Level::Error, error)).ok()
    }

    /// Shows the first of a file's warnings, and prints them all.
    pub fn warn_of(&mut self, file: &str, warnings: &[String]) {
        warnings.iter().for_each(|warning| terminal::warn(format_args!("{file}: {warning}")));
        match warnings {
            [] => {}
            [only] => self.add(Level::Warning, only),
            [first, rest @ ..] => {
                let more = terminal::count(rest.len(), "more warning", "more warnings");
                self.add(Level::Warning, format_args!("{first} ({more} in the terminal)"));
            }
        }
    }
}
