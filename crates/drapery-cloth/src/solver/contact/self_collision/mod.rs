//! Cloth against cloth: vertex-face and edge-edge pairs, measured afresh in every substep.
//!
//! A push keeps the gap, and gives way under load. Inside the gap lies a core, which a barrier
//! defends in as many rounds as it takes, up to a limit. A cushion slows pairs that move too wildly
//! for the barrier.

pub(super) mod cpu;
mod narrow_phase;

/// A closest point with a weight this small is on the rim of its feature.
const ON_RIM: f32 = 1e-3;
/// The longest push, as a share of the gap. Beyond it the gap gives way, and the barrier takes over.
const HARDEST_PUSH: f32 = 0.1;
/// Pairs that would end the substep within `NEAR` gaps are pushed, and within `TIGHT` gaps watched by
/// the barrier. Each leaves room for what neighbouring contacts do to them meanwhile.
const NEAR: f32 = 1.05;
const TIGHT: f32 = 0.6;
/// The core's share of the gap.
const CORE: f32 = 0.15;
/// The share of an overlap of cores that the barrier undoes in a substep.
const CORE_RECOVERY: f32 = 0.3;
/// A barrier that falls short by less than this share of the gap is done.
const BARRIER_TOLERANCE: f32 = 0.02;
/// A pair that ends a substep nearer than this share of the gap is looked at for a crossing.
const SUSPECT: f32 = 0.1;
/// A pair whose moves differ by this share of the gap is wild: its closest points may change so much
/// within the substep that the barrier, which watches those alone, lets it cross.
const WILD: f32 = 0.25;
/// The share of its distance that a wild pair may close once it has been slowed.
const CUSHION: f32 = 0.5;
/// Between the sheets of a contour, a contact is kept only if its normal has this much of their way
/// out. Any other would hook them together.
const HELPS_ESCAPE: f32 = 0.25;

#[cfg(feature = "gpu")]
pub(super) fn wgsl() -> String {
    use crate::solver::gpu::source::constants;
    const KNOT: u32 = crate::topology::untangle::Passage::KNOT.sheet;
    constants!(KNOT, ON_RIM, HARDEST_PUSH, TIGHT, CORE, CORE_RECOVERY, BARRIER_TOLERANCE)
        + &constants!(SUSPECT, WILD, CUSHION, HELPS_ESCAPE)
        + include_str!("self_collision.wgsl")
}
