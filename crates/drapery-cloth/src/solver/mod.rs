//! The two solvers. Each step of a substep has a folder with its constants, its CPU code and its
//! WGSL; `cpu` and `gpu` hold what runs them.

pub(crate) mod contact;
pub(crate) mod cpu;
pub(crate) mod forces;
pub(crate) mod frame;
#[cfg(feature = "gpu")]
pub(crate) mod gpu;
pub(crate) mod holds;
mod particles;
pub(crate) mod schedule;
pub(crate) mod state;
mod stretch;
