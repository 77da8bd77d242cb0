//! The cloth's inner forces, tile by tile, on as many threads as there are tiles.

use fearless_simd::{Level, dispatch};
use glam::Vec3A;

use crate::solver::cpu::lanes::WIDTH;
use crate::solver::cpu::threads::each;
use crate::solver::forces::bend::{self, HingeBatch};
use crate::solver::forces::drag::{self, PanelBatch};
use crate::solver::frame::Frame;
use crate::solver::particles::cpu::Integrator;
use crate::solver::stretch::cpu::{self as stretch, QuadBatch};
use crate::topology::{Model, Quad, Tile};

/// The particles whose quads are solved in every colour before the sweep moves on. They fit the
/// first-level cache.
const BLOCK: u32 = 512;

pub(super) struct Elastic {
    level: Level,
    workers: Vec<Worker>,
    /// Per particle: where the tiles put their results.
    scratch: Vec<Vec3A>,
}

struct Worker {
    tile: Tile,
    rounds: Vec<Vec<QuadBatch>>,
    hinges: Vec<HingeBatch>,
    panels: Vec<PanelBatch>,
    /// Per particle, though only the tile's own and its halo are used.
    scratch: Vec<Vec3A>,
}

impl Elastic {
    pub fn new(level: Level, frame: &Frame, particles: &Integrator) -> Self {
        let (model, positions) = (&frame.model, &particles.positions);
        let worker = |first: usize| {
            let tile = Tile::new(model, first..model.rest.len().min(first + particles.share));
            Worker {
                rounds: Vec::new(),
                hinges: HingeBatch::all(model, &tile, positions, frame.schedule),
                panels: PanelBatch::all(model, &tile),
                scratch: vec![Vec3A::ZERO; positions.len()],
                tile,
            }
        };
        Self {
            level,
            workers: (0..model.rest.len()).step_by(particles.share).map(worker).collect(),
            scratch: vec![Vec3A::ZERO; positions.len()],
        }
    }

    /// Takes in the masses that the holds now give the particles.
    pub fn weigh(&mut self, frame: &Frame) {
        let (inverse_mass, dt) = (&frame.holds.inverse_mass, frame.schedule.substep());
        let batches = |round: &Vec<&Quad>| {
            round.chunks(WIDTH).map(|quads| QuadBatch::new(quads, inverse_mass, dt)).collect()
        };
        each(self.workers.iter_mut(), &|worker: &mut Worker| {
            worker.rounds = rounds(&frame.model, &worker.tile).iter().map(batches).collect();
        });
    }

    /// Works out the push of gravity, air and bending, for this substep and those up to the next update.
    pub fn update_forces(&mut self, frame: &Frame, particles: &mut Integrator) {
        let (level, dt) = (self.level, frame.schedule.substep());
        let state = (&particles.positions[..], &particles.last_moves[..]);
        let gravity = Vec3A::from(frame.settings.gravity);
        let tiles = self.workers.iter_mut().zip(self.scratch.chunks_mut(particles.share));
        each(tiles, &|(worker, pushes): (&mut Worker, &mut [Vec3A])| {
            let Worker { tile, hinges, panels, scratch: forces, .. } = worker;
            for particle in tile.owned.clone() {
                forces[particle] = frame.model.mass[particle] * gravity;
            }
            dispatch!(level, simd => bend::add_forces(simd, hinges, state, forces));
            if frame.air.pressure > 0.0 {
                dispatch!(level, simd => drag::add_forces(simd, panels, frame, state, forces));
            }
            for (push, particle) in pushes.iter_mut().zip(tile.owned.clone()) {
                *push = forces[particle] * (frame.holds.inverse_mass[particle] * dt * dt);
            }
        });
        particles.apply_pushes(level, frame, &self.scratch);
    }

    /// Corrects the particles' moves for stretch and shear.
    pub fn sweep(&mut self, particles: &mut Integrator) {
        let (level, positions, moves) = (self.level, &particles.positions, &mut particles.moves);
        let sweep = |worker: &[Vec<QuadBatch>], moves: &mut [Vec3A]| {
            dispatch!(level, simd => stretch::sweep(simd, worker, positions, moves));
        };
        if let [only] = &self.workers[..] {
            return sweep(&only.rounds, moves);
        }
        let tiles = self.workers.iter_mut().zip(self.scratch.chunks_mut(particles.share));
        each(tiles, &|(worker, swept): (&mut Worker, &mut [Vec3A])| {
            let Worker { tile, rounds, scratch, .. } = worker;
            scratch[tile.owned.clone()].copy_from_slice(&moves[tile.owned.clone()]);
            for &particle in &tile.halo {
                scratch[particle as usize] = moves[particle as usize];
            }
            sweep(rounds, scratch);
            swept[..tile.owned.len()].copy_from_slice(&scratch[tile.owned.clone()]);
        });
        std::mem::swap(moves, &mut self.scratch);
    }
}

/// A tile's quads, block by block and in each block colour by colour. A quad waits for the blocks
/// of its neighbours of lower colour, so the result is that of sweeping one whole colour at a time.
fn rounds<'a>(model: &'a Model, tile: &Tile) -> Vec<Vec<&'a Quad>> {
    let mut blocks: Vec<u32> = (0..model.spare()).map(|particle| particle / BLOCK).collect();
    let place = |&index: &usize| {
        let quad = &model.quads[index];
        let corners = quad.corners().iter().map(|&particle| particle as usize);
        let block = corners.clone().map(|particle| blocks[particle]).fold(0, u32::max);
        corners.for_each(|particle| blocks[particle] = block);
        ((block, quad.color), quad)
    };
    let mut placed: Vec<_> = tile.quads.iter().map(place).collect();
    placed.sort_by_key(|(round, _)| *round);
    let rounds = placed.chunk_by(|a, b| a.0 == b.0);
    rounds.map(|round| round.iter().map(|&(_, quad)| quad).collect()).collect()
}
