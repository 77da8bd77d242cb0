//! What the program writes: to files, and to the terminal.

pub mod paths;
pub mod photographer;
pub mod progress;
pub mod terminal;
