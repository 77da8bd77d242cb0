//! Stretch and shear, in one sweep of XPBD.

pub(crate) mod cpu;
pub(crate) mod grid;

/// The cosine of the angle between warp and weft at which yarns jam.
const SHEAR_LIMIT: f32 = 0.6;
/// Between two pins, a yarn's free particle has almost no leverage on it, and would be flung to
/// get some. It counts as having at least this share.
const LEAST_YARN_LEVERAGE: f32 = 0.05;
/// Stands in for the mobility of a constraint whose particles are all pinned, in 1/(kg·m²).
const IMMOBILE: f32 = 1e-6;

#[cfg(feature = "gpu")]
pub(super) fn wgsl() -> String {
    use super::gpu::source::constants;
    use super::holds::LEASH_GIVE;
    constants!(SHEAR_LIMIT, LEAST_YARN_LEVERAGE, IMMOBILE, LEASH_GIVE) + include_str!("sweep.wgsl")
}
