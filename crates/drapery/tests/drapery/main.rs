//! The library as its users see it.

mod bake;
mod budgets;
mod character;
mod clips;
mod clothes;
mod crowds;
mod doubts;
mod editing;
mod far;
mod formats;
mod furnishings;
mod keyframes;
mod props;
mod replicas;
mod scene_file;
mod sewing;
mod stage;
mod subject;
#[cfg(feature = "gpu")]
mod viewer;
