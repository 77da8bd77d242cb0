//! The contact planes of one particle (`N` = 1) or triangle (`N` = 3).

use fearless_simd::prelude::*;
use glam::Vec3A;

use super::search::{Plane, Query, Search};
use super::{
    CROSSED_LIFE, LEAST_REACH, MOST_PLANES, MOST_REACH, REACH_SUBSTEPS, SOFT_CORE,
    SOFT_CORE_RECOVERY, TRIANGLE_GAP, UNBOUNDED, USABLE_REACH,
};
use crate::solver::contact::marks::{MAY_CROSS_COLLIDER, TOUCHES_COLLIDER};
use crate::solver::contact::response::cpu::{Contact, Particles};
use crate::solver::frame::Frame;
use crate::topology::Model;

/// A substep.
#[derive(Clone, Copy)]
pub(super) struct Moment<'a> {
    pub frame: &'a Frame,
    /// Counted from the frame's start, and from the solver's.
    pub substep: u32,
    pub now: u64,
}

#[derive(Debug, Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Cache<const N: usize> {
    pub particles: [u32; N],
    gap: f32,
    /// The planes hold while every particle is within `reach` of its anchor, and until `expires`.
    reach: f32,
    count: u8,
    /// Whether the triangle has turned about its contact since the planes were found.
    turned: bool,
    born: u64,
    pub expires: u64,
    anchors: [Vec3A; N],
    /// How far the anchors travel with the nearest collider in each substep.
    carried: Vec3A,
    /// Of the nearest plane. See [`Particles::push`].
    slip: Vec3A,
    planes: [Plane<N>; MOST_PLANES],
}

impl<const N: usize> Cache<N> {
    pub fn new(model: &Model, particles: [u32; N]) -> Self {
        let gaps = particles.map(|particle| model.materials[particle as usize].collider_gap);
        let gap = gaps.into_iter().fold(f32::MAX, f32::min);
        Self {
            particles,
            gap: if N == 1 { gap } else { TRIANGLE_GAP * gap },
            reach: 0.0,
            count: 0,
            turned: false,
            born: 0,
            expires: 0,
            anchors: [Vec3A::ZERO; N],
            carried: Vec3A::ZERO,
            slip: Vec3A::ZERO,
            planes: [Plane::NONE; MOST_PLANES],
        }
    }

    #[inline(always)]
    fn of(&self, vectors: &[Vec3A]) -> [Vec3A; N] {
        self.particles.map(|particle| vectors[particle as usize])
    }

    /// Each particle's way from its anchor, at the start of the substep.
    #[inline(always)]
    fn strays(&self, now: u64, particles: &Particles) -> [Vec3A; N] {
        let (points, carried) = (self.of(particles.positions), self.carried * self.age(now));
        std::array::from_fn(|k| points[k] - self.anchors[k] - carried)
    }

    #[inline(always)]
    fn age(&self, now: u64) -> f32 {
        (now - self.born) as i64 as f32
    }

    pub fn is_from(&self, now: u64) -> bool {
        self.born == now
    }

    /// Renews the planes unless they hold for the whole of this substep.
    #[inline(always)]
    pub fn refresh<S: Simd>(
        &mut self,
        simd: S,
        search: &mut Search,
        moment: Moment,
        particles: &mut Particles,
    ) {
        let (strays, moves) = (self.strays(moment.now, particles), self.of(particles.moves));
        // A cache that has not been exposed for a while may start outside its reach.
        let strayed = (0..N)
            .map(|k| (strays[k], strays[k] + moves[k] - self.carried))
            .map(|(start, end)| start.length_squared().max(end.length_squared()))
            .fold(0.0, f32::max);
        if moment.now >= self.expires || strayed > (USABLE_REACH * self.reach).powi(2) {
            simd.vectorize(
                #[inline(always)]
                || self.renew(simd, search, moment, particles),
            );
        }
    }

    #[inline(always)]
    fn renew<S: Simd>(
        &mut self,
        simd: S,
        search: &mut Search,
        Moment { frame, substep, now }: Moment,
        particles: &mut Particles,
    ) {
        let has_turned = std::mem::take(&mut self.turned) && self.expires == now;
        let pivot = has_turned.then(|| self.planes[0].pivot(self.age(now)));
        (self.anchors, self.born) = (self.of(particles.positions), now);
        if frame.escapes.passes_through_colliders(self.particles) {
            (self.count, self.reach, self.expires) = (0, UNBOUNDED, u64::MAX);
            return;
        }
        let (spacing, moves) = (frame.model.spacing, self.of(particles.moves));
        let speed =
            |carried| moves.map(|step| step.distance(carried)).into_iter().fold(0.0, f32::max);
        // The reach depends on the speed along the nearest collider, which only the search finds.
        // It guesses that this moves as the last one did, and tries again if that was far off.
        let mut may_retry = true;
        let found = loop {
            let Self { anchors: points, gap, carried, .. } = *self;
            let reach = (REACH_SUBSTEPS * speed(carried))
                .clamp(LEAST_REACH * spacing, MOST_REACH * spacing)
                .max(1.5 * speed(carried));
            let query = Query { points, gap, reach, carried, substep };
            let found = search.run(simd, frame, &query, &mut self.planes);
            self.carried = found.carried;
            if speed(found.carried) < USABLE_REACH * reach || !std::mem::take(&mut may_retry) {
                break found;
            }
        };
        (self.count, self.reach) = (found.planes as u8, found.reach);
        // A triangle that lies along an edge needs both its ends, or it rocks from one to the other.
        if let Some(pivot) = pivot.filter(|_| (1..MOST_PLANES).contains(&found.planes)) {
            self.planes[found.planes] = pivot;
            self.count += 1;
        }
        self.expires = found.life.map_or(u64::MAX, |life| now + u64::from(life));
        if found.crossed {
            (self.reach, self.expires) = (UNBOUNDED, now + u64::from(CROSSED_LIFE));
        }
        if found.crossed || self.count > 0 && self.planes[0].core < 0.0 {
            particles.mark(self.particles, MAY_CROSS_COLLIDER);
        }
    }

    /// Pushes the particles off the planes, and returns how many planes pushed.
    #[inline(always)]
    pub fn push(&mut self, now: u64, particles: &mut Particles) -> usize {
        let (points, age) = (self.of(particles.positions), self.age(now));
        let material = particles.materials[self.particles[0] as usize];
        let mut pushes = 0;
        for (index, plane) in self.planes[..self.count.into()].iter().enumerate() {
            let heights = points.map(|point| plane.height(point, age));
            let contact = Contact {
                particles: self.particles,
                weights: plane.weights,
                normal: plane.normal,
                distance: (0..N).map(|k| plane.weights[k] * heights[k]).sum(),
                gap: self.gap,
                surface_move: plane.surface_move,
            };
            let mut no_slip = Vec3A::ZERO;
            let slip = if index == 0 { &mut self.slip } else { &mut no_slip };
            if particles.push(
                &contact,
                f32::MAX,
                || material.friction.against(plane.friction),
                slip,
            ) {
                pushes += 1;
                particles.mark(self.particles, TOUCHES_COLLIDER);
            }
            if N == 1 {
                continue;
            }
            let soft_core = (SOFT_CORE * self.gap)
                .min(plane.core + plane.spare + SOFT_CORE_RECOVERY * self.gap);
            for (particle, height) in self.particles.into_iter().zip(heights) {
                let step = &mut particles.moves[particle as usize];
                let short = soft_core - height - plane.normal.dot(*step - plane.surface_move);
                if short > 0.0 && particles.inverse_mass[particle as usize] > 0.0 {
                    let slide = (*step - plane.surface_move).reject_from_normalized(plane.normal);
                    let grip = material.friction.against(plane.friction).sliding * short;
                    *step += short * plane.normal - slide.clamp_length_max(grip);
                    // The triangle is turning about its contact, so its planes should turn with it.
                    (self.expires, self.turned) = (now + 1, true);
                }
            }
        }
        pushes
    }
}

impl Cache<3> {
    /// How far each corner may move before anything about the cache needs a look.
    #[inline(always)]
    pub fn slack(&self, now: u64, particles: &Particles) -> f32 {
        if self.expires != u64::MAX {
            return 0.0;
        }
        let points = self.of(particles.positions);
        let strayed = self.strays(now, particles).map(Vec3A::length_squared);
        self.planes[..self.count.into()].iter().fold(
            USABLE_REACH * self.reach - Vec3A::from(strayed).max_element().sqrt(),
            |slack, plane| {
                let heights = Vec3A::from(points.map(|point| plane.height(point, 0.0)));
                slack
                    .min(heights.dot(plane.weights.into()) - self.gap)
                    .min(heights.min_element() - SOFT_CORE * self.gap)
            },
        )
    }

    /// Step truncation: shortens each corner's move, as the collider sees it, to end in front of the
    /// planes and within their reach. Returns whether any was shortened.
    ///
    /// A shorter move breaks no other plane of the same rigid collider, so one pass satisfies them
    /// all, and the triangle cannot cross it.
    #[inline(always)]
    pub fn truncate(&self, now: u64, particles: &mut Particles) -> bool {
        let (points, strays) = (self.of(particles.positions), self.strays(now, particles));
        let mut shortened = false;
        for (k, particle) in self.particles.into_iter().enumerate() {
            if particles.inverse_mass[particle as usize] == 0.0 {
                continue;
            }
            let step = &mut particles.moves[particle as usize];
            let relative = *step - self.carried;
            if (strays[k] + relative).length_squared() > self.reach * self.reach {
                let room = (self.reach - strays[k].length()).max(0.0);
                *step = self.carried + relative.clamp_length_max(room);
                shortened = true;
            }
            for plane in &self.planes[..self.count.into()] {
                let relative = *step - plane.surface_move;
                let room = (plane.height(points[k], self.age(now)) - plane.core).max(0.0);
                let approach = -plane.normal.dot(relative);
                if approach > room + 1e-4 * self.gap {
                    *step = plane.surface_move + relative * (room / approach);
                    shortened = true;
                }
            }
        }
        shortened
    }
}
