//! The library as its users see it.

mod bake;
mod editing;
mod props;
mod scene_file;
mod stage;
#[cfg(feature = "gpu")]
mod viewer;
