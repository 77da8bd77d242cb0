//! Cloth against colliders: each particle and triangle caches a few contact planes.
//!
//! A plane passes through the nearest collider point, moves with it, and stands in for every
//! collider triangle behind it. So a dense collider costs no more per substep than a coarse one,
//! and cloth slides over its inner edges without catching.

mod cache;
pub(super) mod cpu;
pub(super) mod half_spaces;
mod nearest;
mod particles;
mod plane;
mod search;
mod triangles;
mod watch;

/// The most planes that a cache holds. Where more are needed, its reach shrinks.
pub(crate) const MOST_PLANES: usize = 4;

/// Shares of the collider gap. A triangle keeps a smaller gap than its corners, so that over flat
/// ground the corners carry it.
const TRIANGLE_GAP: f32 = 0.85;
/// A triangle's corners are pushed off its planes at `SOFT_CORE`, and stopped at `HARD_CORE`.
const SOFT_CORE: f32 = 0.5;
const HARD_CORE: f32 = 0.3;
/// The most that a corner is pushed beyond where its plane found it. More would be a kick.
const SOFT_CORE_RECOVERY: f32 = 0.02;
/// The least reach of a cache that is short of planes. With none, its particles could never leave.
const CROWDED_REACH: f32 = 0.05;

/// How far a cache's particles may move along the collider before it is renewed: the least and the
/// most in cell widths, and in between, as many substeps at their present speed.
const LEAST_REACH: f32 = 0.15;
const MOST_REACH: f32 = 0.6;
const REACH_SUBSTEPS: f32 = 6.0;
/// The reach of a cache that holds nothing back. Its square is finite.
const UNBOUNDED: f32 = 1e15;
/// The share of its reach that a cache uses. The rest leaves contacts room to push.
const USABLE_REACH: f32 = 0.8;
/// A cache expires once colliders that turn or deform may have moved by this share of its reach.
const DEFORMATION_REACH: f32 = 0.5;
/// The substeps after which a triangle that crosses a collider looks again.
const CROSSED_LIFE: u32 = 8;

/// A triangle with a smaller squared sine between its edges, such as a capsule's, has a normal that
/// is mostly rounding.
const THIN: f32 = 1e-4;

#[cfg(feature = "gpu")]
pub(super) fn wgsl() -> String {
    use crate::solver::gpu::source::constants;
    constants!(MOST_PLANES, TRIANGLE_GAP, SOFT_CORE, HARD_CORE, SOFT_CORE_RECOVERY, CROWDED_REACH)
        + &constants!(LEAST_REACH, MOST_REACH, REACH_SUBSTEPS, USABLE_REACH)
        + &constants!(DEFORMATION_REACH, CROSSED_LIFE, UNBOUNDED, THIN)
        + include_str!("search.wgsl")
        + include_str!("colliders.wgsl")
}
