//! The library as its users see it.

#[cfg(feature = "gpu")]
mod viewer;
