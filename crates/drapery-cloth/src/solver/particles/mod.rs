//! Moving the particles on from one substep to the next.

pub(crate) mod cpu;

/// The farthest that a particle moves in a substep besides the cloth's drift, in cell widths. Any
/// farther, and its contacts could not be found in time.
pub(crate) const FARTHEST_MOVE: f32 = 1.0;
/// The same for a pin, grab or collider. The rest leaves room for the cloth that it swings.
pub(crate) const FARTHEST_LEAD: f32 = 0.4;
