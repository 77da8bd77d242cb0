//! Cloth against colliders: each particle and triangle keeps a few walls between itself and them.
//!
//! A wall is the plane through the nearest collider point, and stands in for every collider
//! triangle behind it. So a dense collider costs no more per substep than a coarse one, and cloth
//! slides over its inner edges without catching.

use fearless_simd::prelude::*;
use glam::Vec3A;

use super::push::{Body, Touch};
use super::walls::{Search, Wall};
use crate::frame::{
    FENCE_RECOVERY, Frame, LEAST_REACH, MOST_REACH, MOVING_WALL_LIFE, REACH_SUBSTEPS, SOFT_FENCE,
    TRIANGLE_GAP, USABLE_REACH, WALLS,
};
use crate::model::Model;

/// A particle (`N` = 1) or triangle (`N` = 3) and its walls.
#[derive(Debug, Clone, Copy)]
struct Probe<const N: usize> {
    particles: [u32; N],
    gap: f32,
    /// The walls hold while every particle is within `reach` of its anchor, and until `expires`.
    reach: f32,
    born: u64,
    expires: u64,
    anchors: [Vec3A; N],
    count: usize,
    walls: [Wall<N>; WALLS],
}

impl<const N: usize> Probe<N> {
    fn new(model: &Model, particles: [u32; N]) -> Self {
        let gap = particles
            .iter()
            .map(|&p| model.skins[p as usize].collider_gap)
            .fold(f32::MAX, f32::min);
        let gap = if N == 1 { gap } else { TRIANGLE_GAP * gap };
        Self {
            particles,
            gap,
            reach: 0.0,
            born: 0,
            expires: 0,
            anchors: [Vec3A::ZERO; N],
            count: 0,
            walls: [Wall::NONE; WALLS],
        }
    }

    #[inline(always)]
    fn of(&self, vectors: &[Vec3A]) -> [Vec3A; N] {
        self.particles.map(|particle| vectors[particle as usize])
    }

    #[inline(always)]
    fn is_stale(&self, body: &Body, now: u64) -> bool {
        let (points, moves) = (self.of(body.positions), self.of(body.moves));
        let strayed = (0..N)
            .map(|k| (points[k] + moves[k]).distance_squared(self.anchors[k]))
            .fold(0.0, f32::max);
        now >= self.expires || strayed > (USABLE_REACH * self.reach).powi(2)
    }

    /// The walls in force, each with its offset at the start of this substep. Where the cloth
    /// crosses a collider, the collider's inside must not hold it there.
    #[inline(always)]
    fn walls<'a>(
        &'a self,
        escaping: &'a [u64],
        now: u64,
    ) -> impl Iterator<Item = (&'a Wall<N>, f32)> {
        let lets_out = move |wall: &Wall<N>| {
            wall.from_behind && self.particles.iter().any(|&p| escaping[p as usize] > now)
        };
        let walls = self.walls[..self.count].iter().filter(move |wall| !lets_out(wall));
        walls.map(move |wall| (wall, wall.offset + wall.advance * (now - self.born) as f32))
    }
}

/// Every probe of a cloth.
#[derive(Debug)]
pub(super) struct Probes {
    particles: Vec<Probe<1>>,
    triangles: Vec<Probe<3>>,
    shared: Shared,
}

#[derive(Debug)]
struct Shared {
    search: Search,
    /// Per particle, the substep until which it is on its way out of a collider.
    escaping: Vec<u64>,
    /// Substeps since the start.
    now: u64,
}

impl Probes {
    pub fn new(model: &Model) -> Self {
        Self {
            particles: (0..model.spare()).map(|particle| Probe::new(model, [particle])).collect(),
            triangles: model
                .triangles
                .iter()
                .map(|&triangle| Probe::new(model, triangle))
                .collect(),
            shared: Shared {
                search: Search::default(),
                escaping: vec![0; model.rest.len()],
                now: 0,
            },
        }
    }

    pub fn invalidate(&mut self) {
        self.particles.iter_mut().for_each(|probe| probe.expires = 0);
        self.triangles.iter_mut().for_each(|probe| probe.expires = 0);
    }

    /// Keeps the exposed particles and triangles off the colliders, `phase` of the way into the frame.
    #[inline(always)]
    pub fn solve<S: Simd>(
        &mut self,
        simd: S,
        frame: &Frame,
        phase: f32,
        (particles, triangles): (&[u32], &[u32]),
        body: &mut Body,
    ) {
        self.shared.now += 1;
        for &particle in particles {
            self.shared.solve(simd, frame, phase, &mut self.particles[particle as usize], body);
        }
        for &triangle in triangles {
            self.shared.solve(simd, frame, phase, &mut self.triangles[triangle as usize], body);
        }
    }

    /// Lowers `allowed`, the share of its move that each particle may make, so that every triangle
    /// stays in front of its walls and within their reach. It then cannot cross a still collider.
    #[inline(always)]
    pub fn guard(&self, triangles: &[u32], body: &Body, allowed: &mut [f32]) {
        for probe in triangles.iter().map(|&triangle| &self.triangles[triangle as usize]) {
            let (points, moves) = (probe.of(body.positions), probe.of(body.moves));
            let mut limit = |k: usize, share: f32| {
                let allowed = &mut allowed[probe.particles[k] as usize];
                *allowed = allowed.min(share.max(0.0));
            };
            for k in 0..3 {
                let strayed = points[k] - probe.anchors[k];
                if (strayed + moves[k]).length_squared() > probe.reach * probe.reach {
                    limit(k, (probe.reach - strayed.length()) / moves[k].length().max(1e-30));
                }
            }
            for (wall, offset) in probe.walls(&self.shared.escaping, self.shared.now) {
                for k in 0..3 {
                    let (room, approach) = (
                        wall.normal.dot(points[k]) - offset - wall.advance - wall.fence,
                        -wall.normal.dot(moves[k]),
                    );
                    // A pin that rides on a moving collider must keep up with it.
                    if approach > room.max(0.0)
                        && (wall.advance == 0.0
                            || body.inverse_mass[probe.particles[k] as usize] > 0.0)
                    {
                        limit(k, room / approach);
                    }
                }
            }
        }
    }
}

impl Shared {
    #[inline(always)]
    fn solve<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        frame: &Frame,
        phase: f32,
        probe: &mut Probe<N>,
        body: &mut Body,
    ) {
        if probe.is_stale(body, self.now) {
            simd.vectorize(
                #[inline(always)]
                || self.renew(simd, frame, phase, probe, body),
            );
        }
        let points = probe.of(body.positions);
        let mut fenced = false;
        for (wall, offset) in probe.walls(&self.escaping, self.now) {
            let heights = points.map(|point| wall.normal.dot(point) - offset);
            body.push(&Touch {
                particles: probe.particles,
                weights: wall.weights,
                normal: wall.normal,
                distance: (0..N).map(|k| wall.weights[k] * heights[k]).sum(),
                gap: probe.gap,
                surface_move: wall.surface_move,
            });
            if N == 1 {
                continue;
            }
            let soft_fence = (SOFT_FENCE * probe.gap)
                .min(wall.fence + wall.spare + FENCE_RECOVERY * probe.gap)
                + wall.advance;
            for (particle, height) in probe.particles.into_iter().zip(heights) {
                let step = &mut body.moves[particle as usize];
                let short = soft_fence - height - wall.normal.dot(*step);
                if short > 0.0 && body.inverse_mass[particle as usize] > 0.0 {
                    *step += short * wall.normal;
                    fenced = true;
                }
            }
        }
        // The triangle is turning about its contact, so its walls should turn with it.
        if fenced {
            probe.expires = self.now + 1;
        }
    }

    #[inline(always)]
    fn renew<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        frame: &Frame,
        phase: f32,
        probe: &mut Probe<N>,
        body: &Body,
    ) {
        let spacing = frame.model.spacing;
        let speed = probe.of(body.moves).map(Vec3A::length).into_iter().fold(0.0, f32::max);
        let reach = (REACH_SUBSTEPS * speed)
            .clamp(LEAST_REACH * spacing, MOST_REACH * spacing)
            .max(1.5 * speed);
        probe.anchors = probe.of(body.positions);
        let found = self.search.run(
            simd,
            frame,
            phase,
            probe.anchors,
            (probe.gap, reach),
            &mut probe.walls,
        );
        (probe.count, probe.reach, probe.born) = (found.walls, found.reach, self.now);
        probe.expires = if found.moving || found.crossing {
            self.now + u64::from(MOVING_WALL_LIFE)
        } else {
            u64::MAX
        };
        if found.crossing {
            probe.particles.iter().for_each(|&p| self.escaping[p as usize] = probe.expires + 1);
        }
    }
}
