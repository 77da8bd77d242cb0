//! How fast and how hard crossed cloth is pulled.
//!
//! A pull starts gently and grows while its particles stay crossed, until it can stretch the cloth
//! over a body that is too large for it. If that does not free them either, the crossing is taken
//! for one that cannot be undone. Within the cloth it is then left alone for a while. In a collider
//! a light, steady pull remains, which takes the cloth out as soon as a pinch opens.

use super::{Pull, Scene};
use crate::solver::contact::response::ESCAPE_SPEED;
use crate::solver::schedule::FRAME;

/// A pull's first and last strength, in m/s². It lifts a particle, but not much that hangs from it.
const LIGHT_PULL: f32 = 60.0;
/// The frames in which its strength doubles.
const DOUBLING_FRAMES: f32 = 4.0;
/// The most that it moves a particle in a substep, in cell widths. Yarns give by a few times this.
const HARDEST_PULL: f32 = 0.02;
/// The frames for which it is kept up.
const PATIENCE: u16 = 180;
/// The frames after which it is tried afresh, if the cloth has not come to rest by then.
const RETRY: u16 = 900;
/// The frames after which a fold that will not zip is unfolded instead, and the other way round.
const TURN_FRAMES: u16 = 30;
/// The frames of effort that are forgotten in each one that a particle spends free. Were all of
/// them, a particle at the rim of a lasting crossing would start afresh for ever.
const FORGETTING: u16 = 1;

/// The speed that frees a particle from this depth. The GPU learns of the result two frames late.
pub(super) fn speed(depth: f32) -> f32 {
    (depth / (2.0 * FRAME)).min(ESCAPE_SPEED)
}

#[derive(Default)]
pub(super) struct Effort {
    /// Per particle, or empty: for how many frames it has been crossed, and whether it is now.
    frames: Vec<(u16, bool)>,
}

impl Effort {
    pub fn is_at_work_on(&self, particle: u32) -> bool {
        self.frames.get(particle as usize).is_some_and(|frames| frames.1)
    }

    pub fn tries_unfolding(&self, particle: u32) -> bool {
        self.frames_of(particle) / TURN_FRAMES % 2 == 1
    }

    /// Whether a crossing has outlasted its patience, going by the longest crossed of its particles.
    pub fn gives_up(&self, mut particles: impl Iterator<Item = u32>) -> bool {
        particles.any(|particle| self.frames_of(particle) >= PATIENCE)
    }

    fn frames_of(&self, particle: u32) -> u16 {
        self.frames.get(particle as usize).map_or(0, |frames| frames.0)
    }

    /// Sets each pull's strength, and counts a frame for the particles that are pulled or `crossed`.
    /// Returns whether any is still growing.
    pub fn apply(
        &mut self,
        scene: Scene,
        pulls: &mut [Pull],
        crossed: impl Iterator<Item = u32>,
    ) -> bool {
        let mut crossed = crossed.chain(pulls.iter().flat_map(|pull| pull.particles)).peekable();
        if crossed.peek().is_none() && self.frames.is_empty() {
            return false;
        }
        self.frames.resize(scene.positions.len(), (0, false));
        self.frames.iter_mut().for_each(|frames| frames.1 = false);
        crossed.for_each(|particle| self.frames[particle as usize].1 = true);
        let hardest = HARDEST_PULL * scene.model.spacing / scene.frame.schedule.substep().powi(2);
        let mut is_growing = false;
        for pull in pulls {
            let frames = self.frames[pull.particles[0] as usize].0;
            let growth = if frames < PATIENCE { f32::from(frames) / DOUBLING_FRAMES } else { 0.0 };
            pull.strength = (LIGHT_PULL * growth.exp2()).min(hardest.max(LIGHT_PULL));
            is_growing |= frames < PATIENCE;
        }
        for (frames, pulled) in &mut self.frames {
            *frames = match pulled {
                true => (*frames + 1) % RETRY,
                false => frames.saturating_sub(FORGETTING),
            };
        }
        is_growing
    }
}
