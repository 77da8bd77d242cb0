//! The groups of flags that several commands share, each with what it does to a stage or a view.

pub mod camera;
pub mod clips;
pub mod cloth;
pub mod garment;
pub mod look;
pub mod model;
pub mod staging;
pub mod values;
pub mod wear;
