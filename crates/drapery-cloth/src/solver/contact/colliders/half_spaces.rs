//! Endless planes, such as the floor. They need no broad phase and no cache.

use fearless_simd::prelude::*;

use super::HARD_CORE;
use crate::colliders::Plane;
use crate::solver::contact::response::block::BlockContact;
use crate::solver::contact::response::cpu::Particles;
use crate::solver::cpu::extremes::{Extremes, ScalarExtremes};
use crate::solver::cpu::lanes::{Floats, Mask, Rows, Vectors};
use crate::solver::frame::Frame;

/// For one thread's share of the particles.
#[repr(align(128))] // Threads must not share a cache line.
pub(crate) struct HalfSpaces {
    /// Per block. See [`Particles::push`].
    slips: Vec<Rows>,
    /// Per block: the first substep of the frame in which it could reach a plane.
    due: Vec<u32>,
    /// The blocks that this substep has found near one.
    near: Vec<usize>,
}

impl HalfSpaces {
    pub fn new(blocks: usize) -> Self {
        Self {
            slips: vec![Rows::default(); blocks],
            due: vec![0; blocks],
            near: Vec::with_capacity(blocks),
        }
    }

    /// Keeps every particle in front of the planes.
    #[inline(always)]
    pub fn push<S: Simd>(
        &mut self,
        simd: S,
        frame: &Frame,
        substep: u32,
        particles: &mut Particles,
    ) {
        let (blocks, planes) = (particles.blocks, &frame.obstacles.planes);
        self.near.clear();
        if planes.is_empty() {
            return;
        }
        let due = (0..self.due.len()).filter(|&index| substep == 0 || self.due[index] <= substep);
        self.near.extend(due);
        let (substeps, farthest) = (frame.schedule.substeps as f32, frame.farthest_move());
        for &index in &self.near {
            let block = &blocks[index];
            let points = Vectors::of_block(simd, particles.positions, index);
            let (mut moves, mut wait) = (Vectors::of_block(simd, particles.moves, index), substeps);
            // Nothing limits the speed of cloth that has only planes to touch.
            let fastest = moves.length_squared().maximum().sqrt().greater(farthest);
            for plane in planes {
                let (distance, advance) = heights(simd, frame, plane, substep, points);
                let room = (distance - block.collider_gap.load(simd)).minimum();
                wait = wait.lesser(room / (fastest + advance.abs()));
                let [sliding, sticking] = &block.friction;
                let mut friction = [sliding.load(simd), sticking.load(simd)];
                if let Some(theirs) = plane.friction.get() {
                    friction = [(friction[0] * theirs).sqrt(), (friction[1] * theirs).sqrt()];
                }
                let contact = BlockContact {
                    lanes: block.present,
                    normal: Vectors::splat(simd, plane.normal),
                    distance,
                    surface_move: Vectors::splat(simd, plane.motion / substeps),
                    friction,
                };
                if particles.push_block(simd, index, contact, &mut moves, &mut self.slips[index])
                    != 0
                {
                    moves.store_block(particles.moves, index);
                }
            }
            self.due[index] = substep + wait as u32;
        }
    }

    /// Stops any particle that the barrier has sent toward a plane, short of the plane's core.
    #[inline(always)]
    pub fn stop<S: Simd>(&self, simd: S, frame: &Frame, substep: u32, particles: &mut Particles) {
        for &index in &self.near {
            let block = &particles.blocks[index];
            let points = Vectors::of_block(simd, particles.positions, index);
            let mut moves = Vectors::of_block(simd, particles.moves, index);
            let is_free = Mask::from_bitmask(simd, block.free.into());
            for plane in &frame.obstacles.planes {
                let (distance, advance) = heights(simd, frame, plane, substep, points);
                let room = (distance - block.collider_gap.load(simd) * HARD_CORE).greater(0.0);
                let normal = Vectors::splat(simd, plane.normal);
                let excess = -normal.dot(moves) - room + advance;
                moves = moves.plus(normal, excess.greater(0.0)).where_or(is_free, moves);
            }
            moves.store_block(particles.moves, index);
        }
    }
}

/// Of the points at the start of a substep, and how far the plane rises in it.
#[inline(always)]
fn heights<S: Simd>(
    simd: S,
    frame: &Frame,
    plane: &Plane,
    substep: u32,
    points: Vectors<S>,
) -> (Floats<S>, f32) {
    let advance = plane.normal.dot(plane.motion) / frame.schedule.substeps as f32;
    let offset = plane.offset + advance * substep as f32;
    (Vectors::splat(simd, plane.normal).dot(points) - offset, advance)
}
