//! Experiments on cloth, which `validate` runs in full and the tests run briefly.

pub mod experiments;
pub mod rig;
