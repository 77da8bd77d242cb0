//! Cloth against colliders: each particle and triangle keeps a few walls between itself and them.
//!
//! A wall is the plane through the nearest collider point, and stands in for every collider
//! triangle behind it. So a dense collider costs no more per substep than a coarse one, and cloth
//! slides over its inner edges without catching.

use fearless_simd::prelude::*;
use glam::Vec3A;

use super::lanes::TINY;
use super::push::{Body, Touch};
use super::walls::{Search, Wall};
use crate::frame::{
    FENCE_RECOVERY, Frame, LEAST_REACH, MOST_REACH, MOVING_WALL_LIFE, REACH_SUBSTEPS, SOFT_FENCE,
    TRIANGLE_GAP, USABLE_REACH, WALLS,
};
use crate::model::Model;
use crate::tree::set_bits;

/// A particle (`N` = 1) or triangle (`N` = 3) and its walls.
#[derive(Debug, Clone, Copy)]
#[repr(C, align(64))]
struct Probe<const N: usize> {
    particles: [u32; N],
    gap: f32,
    /// The walls hold while every particle is within `reach` of its anchor, and until `expires`.
    reach: f32,
    count: u8,
    born: u64,
    expires: u64,
    anchors: [Vec3A; N],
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
        // A probe that has not been exposed for a while may start outside its reach.
        let strayed = (0..N)
            .map(|k| (points[k] - self.anchors[k], moves[k]))
            .map(|(start, step)| start.length_squared().max((start + step).length_squared()))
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
        let walls = self.walls[..self.count.into()].iter().filter(move |wall| !lets_out(wall));
        walls.map(move |wall| (wall, wall.offset + wall.advance * (now - self.born) as f32))
    }
}

impl Probe<3> {
    /// How far each corner may move from `points` before anything about the probe needs a look.
    #[inline(always)]
    fn slack(&self, points: [Vec3A; 3]) -> f32 {
        if self.expires != u64::MAX {
            return 0.0;
        }
        let strayed =
            (0..3).map(|k| points[k].distance_squared(self.anchors[k])).fold(0.0, f32::max);
        self.walls[..self.count.into()].iter().fold(
            USABLE_REACH * self.reach - strayed.sqrt(),
            |slack, wall| {
                let heights = Vec3A::from(points.map(|point| wall.normal.dot(point) - wall.offset));
                slack
                    .min(heights.dot(wall.weights.into()) - self.gap)
                    .min(heights.min_element() - SOFT_FENCE * self.gap)
            },
        )
    }

    /// Lowers `allowed`, the share of its move that each particle may make, so that the triangle
    /// stays in front of its walls and within their reach. It then cannot cross a still collider.
    #[inline(always)]
    fn guard(&self, shared: &Shared, body: &Body, allowed: &mut [f32]) {
        let (points, moves) = (self.of(body.positions), self.of(body.moves));
        let mut limit = |k: usize, share: f32| {
            let allowed = &mut allowed[self.particles[k] as usize];
            *allowed = allowed.min(share.max(0.0));
        };
        for k in 0..3 {
            let strayed = points[k] - self.anchors[k];
            if (strayed + moves[k]).length_squared() > self.reach * self.reach {
                limit(k, (self.reach - strayed.length()) / moves[k].length().max(TINY));
            }
        }
        for (wall, offset) in self.walls(&shared.escaping, shared.now) {
            for k in 0..3 {
                let room = wall.normal.dot(points[k]) - offset - wall.advance - wall.fence;
                let approach = -wall.normal.dot(moves[k]);
                // A pin that rides on a moving collider must keep up with it.
                let rides_along =
                    || wall.advance != 0.0 && body.inverse_mass[self.particles[k] as usize] == 0.0;
                if approach > room.max(0.0) && !rides_along() {
                    limit(k, room / approach);
                }
            }
        }
    }
}

/// Every probe of a cloth.
#[derive(Debug)]
pub(super) struct Probes {
    particles: Vec<Probe<1>>,
    triangles: Vec<Probe<3>>,
    /// Those that may meet a collider before the next survey.
    exposed_particles: Vec<u32>,
    exposed_triangles: Vec<Exposed>,
    /// Per particle, the length of its path since that survey, and with this substep's move added.
    travelled: Vec<f32>,
    travelling: Vec<f32>,
    shared: Shared,
}

#[derive(Debug, Clone, Copy)]
struct Exposed {
    triangle: u32,
    particles: [u32; 3],
    /// The probe is left alone until its particles have together travelled this far.
    quiet_until: f32,
}

impl Exposed {
    #[inline(always)]
    fn total(&self, lengths: &[f32]) -> f32 {
        let [a, b, c] = self.particles.map(|particle| lengths[particle as usize]);
        a + b + c
    }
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
        let count = model.rest.len();
        Self {
            particles: (0..model.spare()).map(|particle| Probe::new(model, [particle])).collect(),
            triangles: model
                .triangles
                .iter()
                .map(|&triangle| Probe::new(model, triangle))
                .collect(),
            exposed_particles: Vec::with_capacity(count),
            exposed_triangles: Vec::with_capacity(model.triangles.len()),
            travelled: vec![0.0; count],
            travelling: vec![0.0; count],
            shared: Shared { search: Search::default(), escaping: vec![0; count], now: 0 },
        }
    }

    pub fn invalidate(&mut self) {
        self.particles.iter_mut().for_each(|probe| probe.expires = 0);
        self.triangles.iter_mut().for_each(|probe| probe.expires = 0);
    }

    pub fn clear_exposed(&mut self) {
        self.exposed_particles.clear();
        self.exposed_triangles.clear();
        self.travelled.fill(0.0);
    }

    pub fn expose(&mut self, model: &Model, triangle: usize) {
        let particles = model.triangles[triangle];
        self.exposed_triangles.push(Exposed {
            triangle: triangle as u32,
            particles,
            quiet_until: 0.0,
        });
        let owned = set_bits(u16::from(model.owned_features[triangle] & 7));
        self.exposed_particles.extend(owned.map(|corner| particles[corner]));
    }

    #[inline(always)]
    fn measure_travel(&mut self, body: &Body) {
        for ((travelling, travelled), step) in
            self.travelling.iter_mut().zip(&self.travelled).zip(&*body.moves)
        {
            *travelling = travelled + (step.x.abs() + step.y.abs() + step.z.abs());
        }
    }

    /// Pushes what is exposed off the colliders, `phase` of the way into the frame.
    #[inline(always)]
    pub fn solve<S: Simd>(&mut self, simd: S, frame: &Frame, phase: f32, body: &mut Body) {
        self.shared.now += 1;
        for &particle in &self.exposed_particles {
            self.shared.solve(simd, frame, phase, &mut self.particles[particle as usize], body);
        }
        self.measure_travel(body);
        for exposed in self
            .exposed_triangles
            .iter()
            .filter(|exposed| exposed.total(&self.travelling) >= exposed.quiet_until)
        {
            self.shared.solve(
                simd,
                frame,
                phase,
                &mut self.triangles[exposed.triangle as usize],
                body,
            );
        }
    }

    /// See [`Probe::guard`].
    #[inline(always)]
    pub fn guard<S: Simd>(
        &mut self,
        simd: S,
        frame: &Frame,
        phase: f32,
        body: &Body,
        allowed: &mut [f32],
    ) {
        self.measure_travel(body);
        for exposed in self
            .exposed_triangles
            .iter_mut()
            .filter(|exposed| exposed.total(&self.travelling) >= exposed.quiet_until)
        {
            let probe = &mut self.triangles[exposed.triangle as usize];
            if probe.born != self.shared.now {
                self.shared.refresh(simd, frame, phase, probe, body);
            }
            probe.guard(&self.shared, body, allowed);
            exposed.quiet_until =
                exposed.total(&self.travelled) + probe.slack(probe.of(body.positions));
        }
        std::mem::swap(&mut self.travelled, &mut self.travelling);
    }
}

impl Shared {
    #[inline(always)]
    fn refresh<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        frame: &Frame,
        phase: f32,
        probe: &mut Probe<N>,
        body: &Body,
    ) {
        if probe.is_stale(body, self.now) {
            simd.vectorize(
                #[inline(always)]
                || self.renew(simd, frame, phase, probe, body),
            );
        }
    }

    #[inline(always)]
    fn solve<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        frame: &Frame,
        phase: f32,
        probe: &mut Probe<N>,
        body: &mut Body,
    ) {
        self.refresh(simd, frame, phase, probe, body);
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
        (probe.count, probe.reach, probe.born) = (found.walls as u8, found.reach, self.now);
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
