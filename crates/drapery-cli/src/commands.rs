//! One file for each command. `batch`, `bake` and `staged` are what several of them share.

mod bake;
mod batch;
pub mod completions;
pub mod drape;
pub mod inspect;
pub mod pick;
pub mod render;
pub mod sew;
pub mod simulate;
mod staged;
