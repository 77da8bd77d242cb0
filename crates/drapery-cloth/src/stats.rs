//! Where a frame's work went.

use std::time::Duration;
#[cfg(not(target_family = "wasm"))]
use std::time::Instant;

/// A step of the solver.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step {
    /// Gravity, air and bending.
    Forces,
    /// Stretch and shear, with pins, leashes and grabs.
    Stretch,
    /// Listing what may touch.
    BroadPhase,
    /// Cloth against cloth.
    SelfCollision,
    /// Cloth against colliders.
    Colliders,
    /// Finding crossings, and the way out of them.
    Untangling,
}

impl Step {
    /// Every step, with its name in lower case.
    pub const ALL: &[(&str, Self)] = &[
        ("forces", Self::Forces),
        ("stretch", Self::Stretch),
        ("broad phase", Self::BroadPhase),
        ("self-collision", Self::SelfCollision),
        ("colliders", Self::Colliders),
        ("untangling", Self::Untangling),
    ];
}

/// The work of the last frame simulated. See [`Cloth::stats`](crate::Cloth::stats).
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// The substeps that it was cut into.
    pub substeps: u32,
    /// How many of them repeated the broad phase.
    pub broad_phases: usize,
    /// The vertex-face and edge-edge pairs that the last broad phase listed.
    pub pairs: usize,
    /// Those that it had no room for, which may have crossed. The CPU solver always has room.
    pub dropped_pairs: usize,
    /// The pairs that pushed in the last substep.
    pub self_contacts: usize,
    /// The contacts with spheres, capsules and meshes that pushed in the last substep.
    pub collider_contacts: usize,
    /// How many times a vertex or triangle looked for the colliders near it.
    pub collider_searches: usize,
    /// The pairs of triangles that were found crossed, and are being untangled.
    pub crossings: usize,
    pub(crate) times: [Option<Duration>; Step::ALL.len()],
}

impl Stats {
    /// The time that a step took. It is `None` for a step that did not run or ran on the GPU, and
    /// in WebAssembly, which has no clock.
    pub fn time(&self, step: Step) -> Option<Duration> {
        self.times[step as usize]
    }
}

/// Shares time out among the steps.
pub(crate) struct Stopwatch {
    pub stats: Stats,
    #[cfg(not(target_family = "wasm"))]
    since: Instant,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self {
            stats: Stats::default(),
            #[cfg(not(target_family = "wasm"))]
            since: Instant::now(),
        }
    }

    /// Gives the time since the last lap to a step.
    pub fn lap(&mut self, _step: Step) {
        #[cfg(not(target_family = "wasm"))]
        {
            let then = std::mem::replace(&mut self.since, Instant::now());
            *self.stats.times[_step as usize].get_or_insert_default() += self.since - then;
        }
    }
}
