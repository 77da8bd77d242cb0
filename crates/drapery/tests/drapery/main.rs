//! The library as its users see it.

mod bake;
mod crowds;
mod doubts;
mod editing;
mod far;
mod props;
mod scene_file;
mod stage;
mod subject;
#[cfg(feature = "gpu")]
mod viewer;
