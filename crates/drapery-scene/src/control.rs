//! Camera controllers. They are plain data: tell them of gestures and of time passing, and ask
//! for the [`View`](crate::View). None holds an absolute length, so any size of model feels alike.

mod framing;
mod orbit;
mod viewpoint;
mod walk;

pub use orbit::{Orbit, OrbitDrag};
pub use viewpoint::{Lens, Side, Viewpoint};
pub use walk::{Walk, WalkKey};
