//! Every contact cache of a cloth, and which of them need a look in this substep.

use fearless_simd::prelude::*;

use super::TRIANGLE_GAP;
use super::cache::{Caches, Corners, Moment};
use super::search::Search;
use crate::solver::contact::broad_phase::cpu::BroadPhase;
use crate::solver::contact::response::block::BlockContact;
use crate::solver::contact::response::cpu::Particles;
use crate::solver::cpu::gather::Slots;
use crate::solver::cpu::lanes::{Row, Rows, Vectors, WIDTH, bits};
use crate::solver::frame::Frame;
use crate::topology::Model;
use crate::tree::{LANES, set_bits};

/// A batch is pushed in the next substep if its slack is no more than this many of its last moves.
const WAKING_MOVES: f32 = 1.5;
/// So is one that was pushed within this many substeps. A triangle that bears a load hardly moves,
/// yet would drop at once without its push.
const WAKEFUL_SUBSTEPS: u8 = 32;

#[derive(Debug)]
pub(crate) struct ColliderContacts {
    /// Per block of particles, and per batch of triangles.
    particles: Vec<Caches<1>>,
    triangles: Vec<Caches<3>>,
    odometers: Vec<Odometer>,
    /// Per block: the exposed lanes, while they are being collected.
    collected: Vec<u16>,
    /// The blocks and batches that have an exposed lane.
    exposed_blocks: Vec<usize>,
    exposed_batches: Vec<usize>,
    pub search: Search,
    /// Substeps since the frame's start, and since the solver's.
    substep: u32,
    now: u32,
    /// How many planes pushed in this substep.
    pub pushes: usize,
}

/// Lets a batch of triangles be until it may have come near a plane or the end of its reach.
#[derive(Debug, Clone)]
struct Odometer {
    /// The blocks that its corners are in.
    blocks: Box<[u32]>,
    exposed: u16,
    /// How far its corners may move from the start of the substep, and the longest of their moves.
    slack: f32,
    step: f32,
    /// The substeps for which it stays awake regardless.
    wakeful: u8,
}

impl ColliderContacts {
    pub fn new(model: &Model) -> Self {
        let gap = |&particle: &u32| model.materials[particle as usize].collider_gap;
        let triangle_gap = |t: &[u32; 3]| TRIANGLE_GAP * t.iter().map(gap).fold(f32::MAX, f32::min);
        let odometer = |batch: &[[u32; 3]]| {
            let mut blocks: Vec<_> =
                batch.as_flattened().iter().map(|p| p / WIDTH as u32).collect();
            blocks.sort_unstable();
            blocks.dedup();
            Odometer { blocks: blocks.into(), exposed: 0, slack: 0.0, step: 0.0, wakeful: 0 }
        };
        let blocks = model.materials.chunks(WIDTH).map(|it| Row::of(it, 0.0, |m| m.collider_gap));
        let batches = model.triangle_batches().map(|batch| Row::of(batch, 0.0, triangle_gap));
        Self {
            collected: vec![0; blocks.len()],
            exposed_blocks: Vec::with_capacity(blocks.len()),
            exposed_batches: Vec::with_capacity(batches.len()),
            particles: blocks.map(Caches::new).collect(),
            triangles: batches.map(Caches::new).collect(),
            odometers: model.triangle_batches().map(odometer).collect(),
            search: Search::default(),
            substep: 0,
            now: 0,
            pushes: 0,
        }
    }

    /// Moves on to a substep of the frame.
    pub fn advance(&mut self, substep: u32) {
        (self.substep, self.now) = (substep, self.now.wrapping_add(1));
        for &batch in &self.exposed_batches {
            let odometer = &mut self.odometers[batch];
            odometer.slack -= odometer.step;
        }
    }

    pub fn expire_all(&mut self) {
        self.particles.iter_mut().for_each(|caches| caches.life = Row::default());
        self.triangles.iter_mut().for_each(|caches| caches.life = Row::default());
        self.odometers.iter_mut().for_each(|odometer| odometer.slack = 0.0);
    }

    /// Expires the caches that a particle belongs to.
    pub fn expire(&mut self, model: &Model, particle: u32) {
        self.particles[particle as usize / WIDTH].life.0[particle as usize % WIDTH] = 0.0;
        for triangle in model.triangles_at.elements(particle) {
            self.triangles[triangle / WIDTH].life.0[triangle % WIDTH] = 0.0;
            self.odometers[triangle / WIDTH].slack = 0.0;
        }
    }

    #[inline(always)]
    pub fn find_exposed<S: Simd>(&mut self, simd: S, frame: &Frame, broad_phase: &BroadPhase) {
        let Model { triangles, owned_features, .. } = &frame.model;
        self.exposed_batches.clear();
        broad_phase.find_exposed(simd, frame, |leaf, exposed| {
            for triangle in set_bits(exposed).map(|lane| leaf * LANES + lane) {
                for (corner, particle) in triangles[triangle].into_iter().enumerate() {
                    let is_owned = u16::from(owned_features[triangle] >> corner & 1);
                    self.collected[particle as usize / WIDTH] |= is_owned << (particle % 8);
                }
            }
            let batches = (2 * leaf..self.odometers.len()).zip([exposed & 0xff, exposed >> WIDTH]);
            for (batch, exposed) in batches {
                let odometer = &mut self.odometers[batch];
                if exposed & !odometer.exposed != 0 {
                    odometer.slack = 0.0;
                }
                if std::mem::replace(&mut odometer.exposed, exposed) != exposed {
                    self.triangles[batch].exposed = exposed;
                }
                self.exposed_batches.extend((exposed != 0).then_some(batch));
            }
        });
        self.exposed_blocks.clear();
        for (block, exposed) in self.collected.iter_mut().enumerate().filter(|it| *it.1 != 0) {
            self.particles[block].exposed = std::mem::take(exposed);
            self.exposed_blocks.push(block);
        }
    }

    /// Pushes the exposed particles off the colliders.
    #[inline(always)]
    pub fn push_particles<S: Simd>(&mut self, simd: S, frame: &Frame, particles: &mut Particles) {
        let moment = Moment { frame, substep: self.substep, now: self.now };
        self.pushes = 0;
        for &block in &self.exposed_blocks {
            let caches = &mut self.particles[block];
            let points = Vectors::of_block(simd, particles.positions, block);
            let mut moves = Vectors::of_block(simd, particles.moves, block);
            let corners = Corners { points: [points], moves: [moves] };
            for lane in set_bits(caches.stale(simd, self.now, &corners)) {
                let member = (lane, [(block * WIDTH + lane) as u32]);
                caches.renew(simd, member, &mut self.search, moment, particles);
            }
            let (ages, before) = (caches.ages(simd, self.now), self.pushes);
            for (index, planes) in caches.planes.iter().enumerate() {
                let contact = BlockContact {
                    lanes: caches.exposed,
                    normal: planes.normal.load(simd),
                    distance: planes.heights(simd, points, ages),
                    surface_move: planes.surface_move.load(simd),
                    friction: [planes.friction[0].load(simd), planes.friction[1].load(simd)],
                };
                let slips = if index == 0 { &mut caches.slips } else { &mut Rows::default() };
                let pushed = particles.push_block(simd, block, contact, &mut moves, slips);
                self.pushes += pushed.count_ones() as usize;
            }
            if self.pushes > before {
                moves.store_block(particles.moves, block);
            }
        }
    }

    /// Pushes off the colliders those triangles that the last substep left near them.
    #[inline(always)]
    pub fn push_triangles<S: Simd>(
        &mut self,
        simd: S,
        frame: &Frame,
        broad_phase: &BroadPhase,
        particles: &mut Particles,
    ) {
        let moment = Moment { frame, substep: self.substep, now: self.now };
        for &batch in &self.exposed_batches {
            let Odometer { slack, step, wakeful, .. } = &mut self.odometers[batch];
            if *wakeful == 0 && *slack > WAKING_MOVES * *step {
                continue;
            }
            *wakeful = wakeful.saturating_sub(1);
            let (caches, slots) = (&mut self.triangles[batch], &broad_phase.corners[batch]);
            let corners = corners(simd, slots, particles);
            for lane in set_bits(caches.stale(simd, self.now, &corners)) {
                caches.renew(simd, (lane, slots.get(lane)), &mut self.search, moment, particles);
            }
            for lane in set_bits(caches.standing(simd, self.now, &corners).touching) {
                *wakeful = WAKEFUL_SUBSTEPS;
                self.pushes += caches.push(self.now, (lane, slots.get(lane)), particles);
            }
        }
    }

    /// See [`Caches::truncate`]. No move may have grown since the paths were last watched.
    #[inline(always)]
    pub fn truncate<S: Simd>(
        &mut self,
        simd: S,
        frame: &Frame,
        broad_phase: &BroadPhase,
        slides: bool,
        particles: &mut Particles,
    ) -> bool {
        let moment = Moment { frame, substep: self.substep, now: self.now };
        let (longest_moves, mut shortened) = (&broad_phase.paths.longest_moves, false);
        for &batch in &self.exposed_batches {
            let odometer = &mut self.odometers[batch];
            let steps = odometer.blocks.iter().map(|&block| longest_moves[block as usize]);
            odometer.step =
                steps.fold(0.0, |longest, step| if step > longest { step } else { longest });
            if odometer.slack > odometer.step {
                continue;
            }
            let (caches, slots) = (&mut self.triangles[batch], &broad_phase.corners[batch]);
            let corners = corners(simd, slots, particles);
            let older = bits(caches.ages(simd, self.now).simd_gt(0.0));
            for lane in set_bits(caches.stale(simd, self.now, &corners) & older) {
                caches.renew(simd, (lane, slots.get(lane)), &mut self.search, moment, particles);
            }
            let standing = caches.standing(simd, self.now, &corners);
            for lane in set_bits(standing.overshooting) {
                shortened |= caches.truncate(self.now, (lane, slots.get(lane)), slides, particles);
            }
            odometer.slack = standing.slack;
        }
        shortened
    }
}

#[inline(always)]
fn corners<S: Simd>(simd: S, slots: &Slots<3>, particles: &Particles) -> Corners<S, 3> {
    let points = slots.corners(simd, particles.positions);
    Corners { points, moves: slots.corners(simd, particles.moves) }
}
