//! The cloth's inner forces: on its grids band by band, and elsewhere tile by tile.

use fearless_simd::{Level, dispatch};
use glam::Vec3A;

use crate::order::{pair_key, sort_by_key};
use crate::solver::cpu::band::{Field, Layout};
use crate::solver::cpu::lanes::WIDTH;
use crate::solver::cpu::threads::each;
use crate::solver::forces::bend::{self, GridHinges, HingeBatch};
use crate::solver::forces::drag::{self, GridPanels, PanelBatch};
use crate::solver::forces::stuffing;
use crate::solver::frame::Frame;
use crate::solver::particles::cpu::Integrator;
use crate::solver::stretch::cpu::{self as stretch, QuadBatch};
use crate::solver::stretch::grid::GridSweep;
use crate::topology::{Model, Quad, Tile};

/// The particles whose quads are solved in every colour before the sweep moves on. They fit the
/// first-level cache.
const BLOCK: u32 = 512;
/// With fewer quads outside grids, tiles would spend longer copying than solving.
const FEWEST_SHARED_QUADS: usize = 2000;

pub(super) struct Elastic {
    level: Level,
    bands: Vec<Band>,
    workers: Vec<Worker>,
    /// The particles that each worker owns.
    share: usize,
    /// Per particle: the forces so far, which are zero between updates.
    forces: Vec<Vec3A>,
    /// With several workers, the moves that they have swept.
    scratch: Vec<Vec3A>,
}

struct Band {
    grid: usize,
    layout: Layout,
    sweep: GridSweep,
    hinges: Vec<GridHinges>,
    panels: GridPanels,
    positions: Field,
    moves: Field,
    forces: Field,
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
        let mut bands = Vec::new();
        for (index, grid) in model.grids.iter().enumerate() {
            let (rows, sites) = (grid.size.y / 2, grid.size.element_product() as f32);
            let count = ((sites / particles.share as f32).round() as u32).clamp(1, rows);
            for band in 0..count {
                let owned = band * rows / count..(band + 1) * rows / count;
                let layout = Layout::new(grid, owned, model.spare());
                let hinges = |stencil| GridHinges::new(frame, stencil, &layout, positions);
                bands.push(Band {
                    grid: index,
                    sweep: GridSweep::default(),
                    hinges: grid.stencils.iter().map(hinges).collect(),
                    panels: GridPanels::new(grid, &layout),
                    positions: layout.field(),
                    moves: layout.field(),
                    forces: layout.field(),
                    layout,
                });
            }
        }

        let is_loose = |quad: &Quad| !quad.in_grid;
        let loose = model.quads.iter().filter(|quad| is_loose(quad)).count();
        let share = if loose < FEWEST_SHARED_QUADS { positions.len() } else { particles.share };
        let zeros = vec![Vec3A::ZERO; positions.len()];
        let scratch = if share < model.rest.len() { zeros.clone() } else { Vec::new() };
        let worker = |first: usize| {
            let tile = Tile::new(model, first..model.rest.len().min(first + share), is_loose);
            Worker {
                rounds: Vec::new(),
                hinges: HingeBatch::all(frame, &tile, positions),
                panels: PanelBatch::all(model, &tile),
                scratch: scratch.clone(),
                tile,
            }
        };
        let workers = (0..model.rest.len()).step_by(share).map(worker).collect();
        Self { level, bands, workers, share, forces: zeros, scratch }
    }

    /// Takes in the masses that the holds now give the particles.
    pub fn weigh(&mut self, frame: &Frame) {
        let (inverse_mass, dt) = (&frame.holds.inverse_mass, frame.schedule.substep());
        each(&mut self.bands, &|band: &mut Band| {
            let grid = &frame.model.grids[band.grid];
            band.sweep = GridSweep::new(grid, &band.layout, inverse_mass, dt);
        });
        let batches = |round: &Vec<&Quad>| {
            round.chunks(WIDTH).map(|quads| QuadBatch::new(quads, inverse_mass, dt)).collect()
        };
        each(&mut self.workers, &|worker: &mut Worker| {
            worker.rounds = rounds(&frame.model, &worker.tile).iter().map(batches).collect();
        });
    }

    /// Works out the push of gravity, air, bending and stuffing, for this substep and those up to the next update.
    pub fn update_forces(&mut self, frame: &Frame, particles: &mut Integrator) {
        let (level, has_air) = (self.level, frame.air.pressure > 0.0);
        let state = (&particles.positions[..], &particles.last_moves[..]);
        each(&mut self.bands, &|band: &mut Band| {
            let Band { layout, hinges, panels, positions, moves, forces, .. } = band;
            forces.clear();
            dispatch!(level, simd => layout.gather(simd, state.0, positions));
            dispatch!(level, simd => layout.gather(simd, state.1, moves));
            let state = [&*positions, &*moves];
            for hinges in hinges {
                dispatch!(level, simd => hinges.add_forces(simd, state, forces));
            }
            if has_air {
                dispatch!(level, simd => panels.add_forces(simd, frame, layout, state, forces));
            }
        });

        let add = |worker: &mut [HingeBatch], panels: &[PanelBatch], forces: &mut [Vec3A]| {
            dispatch!(level, simd => bend::add_forces(simd, worker, state, forces));
            if has_air {
                dispatch!(level, simd => drag::add_forces(simd, panels, frame, state, forces));
            }
        };
        if let [only] = &mut self.workers[..] {
            add(&mut only.hinges, &only.panels, &mut self.forces);
        } else {
            let tiles = self.workers.iter_mut().zip(self.forces.chunks_mut(self.share));
            each(tiles, &|(worker, sums): (&mut Worker, &mut [Vec3A])| {
                let Worker { tile, hinges, panels, scratch, .. } = worker;
                scratch[tile.owned.clone()].fill(Vec3A::ZERO);
                add(hinges, panels, scratch);
                sums[..tile.owned.len()].copy_from_slice(&scratch[tile.owned.clone()]);
            });
        }
        each(shares(&mut self.forces, particles.share), &|(first, sums): (usize, &mut [Vec3A])| {
            dispatch!(level, simd => for Band { layout, forces, .. } in &self.bands {
                layout.scatter(simd, forces, (first, sums), |sum, force| *sum += force);
            });
        });
        stuffing::add_forces(frame, state, &mut self.forces);
        self.forces[frame.model.spare() as usize] = Vec3A::ZERO;
        particles.apply_forces(level, frame, &mut self.forces);
    }

    /// Corrects the particles' moves for stretch and shear.
    pub fn sweep(&mut self, particles: &mut Integrator) {
        let (level, positions, moves) = (self.level, &particles.positions, &mut particles.moves);
        each(&mut self.bands, &|band: &mut Band| {
            dispatch!(level, simd => band.layout.gather(simd, positions, &mut band.positions));
            dispatch!(level, simd => band.layout.gather(simd, moves, &mut band.moves));
            let Band { sweep, layout, positions, moves, .. } = band;
            dispatch!(level, simd => sweep.run(simd, layout, positions, moves));
        });
        each(shares(moves, particles.share), &|(first, share): (usize, &mut [Vec3A])| {
            dispatch!(level, simd => for Band { layout, moves, .. } in &self.bands {
                layout.scatter(simd, moves, (first, share), |step, swept| *step = swept);
            });
        });

        let sweep = |worker: &[Vec<QuadBatch>], moves: &mut [Vec3A]| {
            dispatch!(level, simd => stretch::sweep(simd, worker, positions, moves));
        };
        if let [only] = &self.workers[..] {
            return sweep(&only.rounds, moves);
        }
        let tiles = self.workers.iter_mut().zip(self.scratch.chunks_mut(self.share));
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

/// Each thread's vectors, with the number of the first.
fn shares(
    vectors: &mut [Vec3A],
    share: usize,
) -> impl ExactSizeIterator<Item = (usize, &mut [Vec3A])> + Send {
    (0..vectors.len()).step_by(share).zip(vectors.chunks_mut(share))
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
    sort_by_key(&mut placed, |&((block, color), _)| pair_key(block, color));
    let rounds = placed.chunk_by(|a, b| a.0 == b.0);
    rounds.map(|round| round.iter().map(|&(_, quad)| quad).collect()).collect()
}
