//! The cloth's inner forces, tile by tile, on as many threads as there are tiles.

use fearless_simd::{Level, dispatch};
use glam::Vec3A;
use rayon::prelude::*;

use super::bend::{self, HingeBatch};
use super::drag;
use super::particles::Particles;
use super::stretch::{self, QuadBatch};
use crate::frame::Frame;
use crate::model::{Model, Tile};
use crate::schedule::Schedule;

pub(super) struct Elastic {
    level: Level,
    workers: Vec<Worker>,
    /// Particles per tile.
    share: usize,
    /// Per particle: where the tiles put their results.
    scratch: Vec<Vec3A>,
}

struct Worker {
    tile: Tile,
    quads: Vec<Vec<QuadBatch>>,
    hinges: Vec<HingeBatch>,
    /// Per particle, though only the tile's own and its halo are used.
    scratch: Vec<Vec3A>,
}

/// Runs `work` on each item, in parallel if there are several.
fn each<T: Send, U: Send>(
    items: &mut [T],
    outputs: &mut [U],
    share: usize,
    work: impl Fn(&mut T, &mut [U]) + Sync,
) {
    match items {
        [only] => work(only, outputs),
        _ => items
            .par_iter_mut()
            .zip(outputs.par_chunks_mut(share))
            .for_each(|(item, output)| work(item, output)),
    }
}

impl Elastic {
    pub fn new(
        level: Level,
        model: &Model,
        schedule: Schedule,
        positions: &[Vec3A],
        tiles: usize,
    ) -> Self {
        let count = model.rest.len();
        let share = count.div_ceil(tiles);
        let worker = |first: usize| {
            let tile = Tile::new(model, first..count.min(first + share));
            Worker {
                quads: QuadBatch::all(model, &tile.quads),
                hinges: HingeBatch::all(model, &tile, positions, schedule),
                scratch: vec![Vec3A::ZERO; count + 1],
                tile,
            }
        };
        Self {
            level,
            workers: (0..count).step_by(share).map(worker).collect(),
            share,
            scratch: vec![Vec3A::ZERO; count + 1],
        }
    }

    pub fn weigh(&mut self, inverse_mass: &[f32]) {
        self.workers
            .iter_mut()
            .flat_map(|worker| &mut worker.quads)
            .flatten()
            .for_each(|batch| batch.weigh(inverse_mass));
    }

    /// Works out the push of gravity, air and bending, for this substep and those up to the next update.
    pub fn update_forces(&mut self, frame: &Frame, particles: &mut Particles) {
        let (level, dt) = (self.level, frame.schedule.substep());
        let state = (&particles.positions[..], &particles.last_moves[..]);
        let gravity = Vec3A::from(frame.settings.gravity);
        each(
            &mut self.workers,
            &mut self.scratch[..frame.model.rest.len()],
            self.share,
            |worker, pushes| {
                let Worker { tile, quads, hinges, scratch: forces } = worker;
                for particle in tile.owned.clone() {
                    forces[particle] = frame.model.mass[particle] * gravity;
                }
                dispatch!(level, simd => bend::add_forces(simd, hinges, state, forces));
                if frame.air.pressure > 0.0 {
                    dispatch!(level, simd => drag::add_forces(simd, quads, (&frame.air, frame.schedule), state, forces));
                }
                for (push, particle) in pushes.iter_mut().zip(tile.owned.clone()) {
                    *push = forces[particle] * (frame.holds.inverse_mass[particle] * dt * dt);
                }
            },
        );
        dispatch!(level, _ => particles.apply_pushes(frame, &self.scratch));
    }

    /// Corrects the particles' moves for stretch and shear.
    pub fn sweep(&mut self, particles: &mut Particles, dt: f32) {
        let (level, positions, moves) = (self.level, &particles.positions, &mut particles.moves);
        if let [only] = &self.workers[..] {
            return dispatch!(level, simd => stretch::sweep(simd, &only.quads, positions, moves, dt));
        }
        each(
            &mut self.workers,
            &mut self.scratch[..positions.len() - 1],
            self.share,
            |worker, swept| {
                let Worker { tile, quads, scratch, .. } = worker;
                scratch[tile.owned.clone()].copy_from_slice(&moves[tile.owned.clone()]);
                tile.halo
                    .iter()
                    .for_each(|&particle| scratch[particle as usize] = moves[particle as usize]);
                dispatch!(level, simd => stretch::sweep(simd, quads, positions, scratch, dt));
                swept.copy_from_slice(&scratch[tile.owned.clone()]);
            },
        );
        std::mem::swap(moves, &mut self.scratch);
    }
}
