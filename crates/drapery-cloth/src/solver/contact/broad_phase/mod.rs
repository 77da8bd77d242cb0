//! The broad phase: what might touch what, for as long as each particle keeps to a planned path.
//!
//! A path is straight, has a margin round it, and is measured in a frame that drifts with the cloth.

pub(super) mod cpu;
pub(super) mod pairs;
pub(super) mod paths;
mod sieve;
mod smooth;

/// A path's margin: this many cell widths, and this share of its length. Wider ones list more
/// pairs, and narrower ones are left sooner.
const LEAST_MARGIN: f32 = 0.1;
const PATH_MARGIN: f32 = 0.3;
/// The length of the fastest particle's path, in cell widths.
const LONGEST_PATH: f32 = 1.0;

/// A particle's flatness is the length of the mean of its triangles' unit normals. Above `SMOOTH`,
/// a crease of 74°, triangles cannot meet within two rings. The CPU has a finer test.
#[cfg(feature = "gpu")]
const SMOOTH: f32 = 0.8;
/// Triangles that are squashed flat can overlap without turning. Below this share of its area at
/// rest, a triangle's normal counts for less.
const SOUND_AREA: f32 = 0.6;
/// A wide enough margin lets any cloth fold. Beyond `SAFE_MARGIN` cell widths, each further one
/// takes this off the flatness.
const MARGIN_PENALTY: f32 = 0.25;
const SAFE_MARGIN: f32 = 0.4;

/// The GPU's pairs come a substep after it asks for them, so paths must hold for this many.
#[cfg(feature = "gpu")]
const LOOKAHEAD: f32 = 2.0;

#[cfg(feature = "gpu")]
pub(super) fn wgsl() -> String {
    use crate::solver::gpu::source::constants;
    constants!(LEAST_MARGIN, PATH_MARGIN, LONGEST_PATH, SMOOTH, SOUND_AREA)
        + &constants!(MARGIN_PENALTY, SAFE_MARGIN, LOOKAHEAD)
        + include_str!("broad_phase.wgsl")
        + include_str!("pairs.wgsl")
}
