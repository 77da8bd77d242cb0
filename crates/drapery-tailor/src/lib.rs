//! Measures a body, drafts clothes for it, and sews a pattern round it. It knows no scene.
//!
//! [`Body::sew`] closes the seams and leaves the garment hanging loosely in its place, for a cloth
//! solver to settle. Lengths are in metres, and +Y is up.

mod blocks;
mod body;
mod holds;
mod layout;
mod relax;
mod sewing;

pub use crate::blocks::{Block, Style};
pub use crate::body::{Body, Measurements};
pub use crate::sewing::Sewn;
