//! What the program writes: to files, and to the terminal.

pub mod destination;
pub mod interrupt;
pub mod photographer;
pub mod plan;
pub mod progress;
pub mod terminal;
