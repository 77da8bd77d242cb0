//! The explicit forces: bending, air, stuffing and gravity.

pub(crate) mod air;
pub(crate) mod bend;
pub(crate) mod drag;
pub(crate) mod stuffing;

/// A force that is held between updates lags, and pumps energy into cloth that rings at their
/// pace. One given as a single kick keeps cloth trembling at rest. So the force's running mean is
/// held, and the rest is a kick. This is the weight of each update in that mean.
pub(crate) const FORCE_SMOOTHING: f32 = 0.1;

#[cfg(feature = "gpu")]
pub(super) fn wgsl() -> String {
    use self::air::{GRIP_STIFFNESS, STILLING, STILLING_GROWTH, STILLING_SPEED};
    use super::gpu::source::constants;
    constants!(FORCE_SMOOTHING, GRIP_STIFFNESS, STILLING, STILLING_GROWTH, STILLING_SPEED)
        + include_str!("forces.wgsl")
}
