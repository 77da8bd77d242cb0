//! What goes wrong, as the user is told it.

use std::error::Error;
use std::path::Path;

/// Why one input failed. The message need not name the input.
pub type Failure = Box<dyn Error>;

/// The failure, starting with the input's name exactly once.
pub fn describe(input: &Path, failure: &Failure) -> String {
    let (prefix, message) = (format!("{}: ", input.display()), failure.to_string());
    if message.starts_with(&prefix) { message } else { prefix + &message }
}
