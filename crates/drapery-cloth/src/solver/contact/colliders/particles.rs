//! One thread's particles against the colliders. Each is pushed on its own, eight at a time.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::cache::{Caches, Corners, Moment};
use super::search::Search;
use crate::solver::contact::broad_phase::cpu::BroadPhase;
use crate::solver::contact::marks::MAY_CROSS_COLLIDER;
use crate::solver::contact::response::block::BlockContact;
use crate::solver::contact::response::cpu::Particles;
use crate::solver::cpu::lanes::{Row, Rows, Vectors, WIDTH};
use crate::topology::Model;
use crate::tree::set_bits;

#[derive(Debug)]
#[repr(align(128))] // Threads must not share a cache line.
pub(super) struct ParticleContacts {
    /// Per block.
    caches: Vec<Caches<1>>,
    /// Per particle: a triangle whose box holds its path.
    triangles: Vec<u32>,
    /// The blocks that have an exposed lane.
    exposed: Vec<usize>,
    pub search: Search,
    /// How many planes pushed in this substep.
    pub pushes: usize,
}

impl ParticleContacts {
    pub fn new(model: &Model, particles: Range<usize>) -> Self {
        let blocks = model.materials[particles.clone()].chunks(WIDTH);
        let triangle = |particle| model.triangles_at.elements(particle as u32).next().unwrap_or(0);
        Self {
            exposed: Vec::with_capacity(blocks.len()),
            caches: blocks.map(|it| Caches::new(Row::of(it, 0.0, |m| m.collider_gap))).collect(),
            triangles: particles.map(|particle| triangle(particle) as u32).collect(),
            search: Search::default(),
            pushes: 0,
        }
    }

    pub fn expire_all(&mut self) {
        self.caches.iter_mut().for_each(|caches| caches.life = Row::default());
    }

    pub fn expire(&mut self, particle: usize) {
        self.caches[particle / WIDTH].life.0[particle % WIDTH] = 0.0;
    }

    pub fn expose(&mut self, broad_phase: &BroadPhase) {
        self.exposed.clear();
        for (block, triangles) in self.triangles.chunks(WIDTH).enumerate() {
            let bit = |triangle: u32| u16::from(broad_phase.is_exposed(triangle as usize));
            let exposed = triangles.iter().rfold(0, |mask, &triangle| mask << 1 | bit(triangle));
            if exposed != 0 {
                self.caches[block].exposed = exposed;
                self.exposed.push(block);
            }
        }
    }

    /// `particles` are this thread's share.
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, simd: S, moment: Moment, particles: &mut Particles) {
        self.pushes = 0;
        for &block in &self.exposed {
            let caches = &mut self.caches[block];
            let points = Vectors::of_block(simd, particles.positions, block);
            let mut moves = Vectors::of_block(simd, particles.moves, block);
            let corners = Corners { points: [points], moves: [moves] };
            let strayed = caches.strayed(simd, moment.now, &corners);
            for lane in set_bits(caches.stale(simd, moment.now, strayed)) {
                let particle = [(block * WIDTH + lane) as u32];
                if caches.renew(simd, (lane, particle), &mut self.search, moment, particles) {
                    particles.mark(particle, MAY_CROSS_COLLIDER);
                }
            }
            let (ages, before) = (caches.ages(simd, moment.now), self.pushes);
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
}
