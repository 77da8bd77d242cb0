//! Eight triangles against their planes. All are tested at once, and the few that touch are then
//! solved in turn, since they share particles.

use fearless_simd::prelude::*;
use glam::Vec3A;

use super::cache::{Caches, Corners};
use super::{SOFT_CORE, SOFT_CORE_RECOVERY, UNBOUNDED, USABLE_REACH};
use crate::solver::contact::marks::TOUCHES_COLLIDER;
use crate::solver::contact::response::cpu::{Contact, Particles};
use crate::solver::cpu::extremes::Extremes;
use crate::solver::cpu::lanes::{Floats, Mask, bits};

/// A triangle that comes within this share of its gap of needing a push may need one by the time
/// that its neighbours have had theirs. Nor is it left unwatched, as it may be bearing a load.
const NEARLY: f32 = 0.03;
/// A corner may pass its core by this share of the gap, which is rounding.
const ROUNDING: f32 = 1e-4;

/// How eight triangles stand to their planes in a substep.
pub(super) struct Standing {
    /// The lanes to push, and those to truncate.
    pub touching: u16,
    pub overshooting: u16,
    /// How far each corner may move before any of them needs another look.
    pub slack: f32,
}

impl Caches<3> {
    #[inline(always)]
    pub fn standing<S: Simd>(&self, simd: S, now: u32, corners: &Corners<S, 3>) -> Standing {
        let (gap, reach, age) = (self.gap.load(simd), self.reach.load(simd), self.ages(simd, now));
        let [start, end] = self.strayed(simd, now, corners);
        let (mut touching, mut overshooting) = (0, bits(end.simd_gt(reach * reach)));
        let mut slack = reach * USABLE_REACH - start.sqrt();
        for planes in &self.planes {
            let (normal, surface_move) = (planes.normal.load(simd), planes.surface_move.load(simd));
            // The room of the nearest point and of the lowest corner, at the start and at the end.
            let (mut nearest, mut lowest) = ([-gap; 2], [Floats::splat(simd, UNBOUNDED); 2]);
            for k in 0..3 {
                let height = planes.heights(simd, corners.points[k], age);
                let rise = normal.dot(corners.moves[k] - surface_move);
                for (when, height) in [height, height + rise].into_iter().enumerate() {
                    nearest[when] = planes.weights[k].load(simd).mul_add(height, nearest[when]);
                    lowest[when] = lowest[when].lesser(height - gap * SOFT_CORE);
                }
                let room = (height - planes.core.load(simd)).greater(0.0);
                overshooting |= bits((-rise).simd_gt(gap.mul_add(ROUNDING, room)));
            }
            let [start, end] = [nearest[0].lesser(lowest[0]), nearest[1].lesser(lowest[1])];
            slack = slack.lesser(start - gap * NEARLY);
            touching |= bits(start.lesser(end).simd_lt(gap * NEARLY));
        }
        // Planes that expire are planes that move.
        let slack = self.life.load(simd).simd_lt(UNBOUNDED).select(Floats::splat(simd, 0.0), slack);
        let is_exposed = Mask::from_bitmask(simd, self.exposed.into());
        Standing {
            touching: touching & self.exposed,
            overshooting: overshooting & self.exposed,
            slack: is_exposed.select(slack, Floats::splat(simd, UNBOUNDED)).minimum(),
        }
    }

    /// Pushes a lane's triangle off its planes, and returns how many planes pushed.
    #[inline(always)]
    pub fn push(
        &mut self,
        now: u32,
        (lane, triangle): (usize, [u32; 3]),
        particles: &mut Particles,
    ) -> usize {
        let points = triangle.map(|particle| particles.positions[particle as usize]);
        let (gap, mut slip) = (self.gap.0[lane], self.slips.get(lane));
        let (mut pushes, mut is_turning) = (0, false);
        for (index, plane) in self.planes_of(now, lane).enumerate() {
            let heights = points.map(|point| plane.height(point));
            let contact = Contact {
                particles: triangle,
                weights: plane.weights,
                normal: plane.normal,
                distance: (0..3).map(|k| plane.weights[k] * heights[k]).sum(),
                gap,
                surface_move: plane.surface_move,
            };
            let mut no_slip = Vec3A::ZERO;
            let slip = if index == 0 { &mut slip } else { &mut no_slip };
            if particles.push(&contact, f32::MAX, || plane.friction, slip) {
                pushes += 1;
                particles.mark(triangle, TOUCHES_COLLIDER);
            }
            let soft_core = (SOFT_CORE * gap).min(plane.distance + SOFT_CORE_RECOVERY * gap);
            for (particle, height) in triangle.into_iter().zip(heights) {
                let step = &mut particles.moves[particle as usize];
                let short = soft_core - height - plane.normal.dot(*step - plane.surface_move);
                if short > 0.0 && particles.inverse_mass[particle as usize] > 0.0 {
                    let slide = (*step - plane.surface_move).reject_from_normalized(plane.normal);
                    let grip = plane.friction.sliding * short;
                    *step += short * plane.normal - slide.clamp_length_max(grip);
                    is_turning = true;
                }
            }
        }
        self.slips.set(lane, slip);
        if is_turning {
            self.turn(now, lane);
        }
        pushes
    }

    /// Step truncation: shortens each corner's move, as the collider sees it, to end in front of the
    /// planes and within their reach. Returns whether any was shortened.
    ///
    /// A shorter move breaks no other plane of the same rigid collider, so one pass satisfies them
    /// all, and the triangle cannot cross it. A move that `slides` is turned along the planes
    /// instead, which promises nothing.
    #[inline(always)]
    pub fn truncate(
        &self,
        now: u32,
        (lane, triangle): (usize, [u32; 3]),
        slides: bool,
        particles: &mut Particles,
    ) -> bool {
        let (carried, reach) = (self.carried.get(lane), self.reach.0[lane]);
        let mut shortened = false;
        for (anchors, particle) in self.anchors.iter().zip(triangle.map(|p| p as usize)) {
            if particles.inverse_mass[particle] == 0.0 {
                continue;
            }
            let (point, step) = (particles.positions[particle], &mut particles.moves[particle]);
            let stray = point - anchors.get(lane) - carried * self.age(now, lane);
            if (stray + *step - carried).length_squared() > reach * reach {
                let room = (reach - stray.length()).max(0.0);
                *step = carried + (*step - carried).clamp_length_max(room);
                shortened = true;
            }
            for plane in self.planes_of(now, lane) {
                let relative = *step - plane.surface_move;
                let room = (plane.height(point) - plane.core).max(0.0);
                let approach = -plane.normal.dot(relative);
                if approach > room + ROUNDING * self.gap.0[lane] {
                    *step = if slides {
                        *step + (approach - room) * plane.normal
                    } else {
                        plane.surface_move + relative * (room / approach)
                    };
                    shortened = true;
                }
            }
        }
        shortened
    }
}
