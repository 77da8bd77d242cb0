//! Eight triangles against their planes. All are tested at once, and the few that touch are then
//! solved in turn, since they share particles.

use fearless_simd::prelude::*;
use glam::{Mat3A, Vec3A};

use super::cache::{Caches, Corners};
use super::{SOFT_CORE, SOFT_CORE_RECOVERY, UNBOUNDED, USABLE_REACH};
use crate::solver::contact::marks::TOUCHES_COLLIDER;
use crate::solver::contact::response::cpu::{Contact, Particles};
use crate::solver::cpu::extremes::{Extremes, ScalarExtremes};
use crate::solver::cpu::lanes::{Floats, Mask, bits};
use crate::solver::cpu::unroll::unroll;
use crate::tree::set_bits;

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
    /// How far each corner may move before another lane may be touching, and any overshooting.
    pub slack: f32,
    pub room: f32,
}

impl Caches<3> {
    /// See [`Self::strayed`] for the last argument.
    #[inline(always)]
    pub fn standing<S: Simd>(
        &self,
        simd: S,
        now: u32,
        corners: &Corners<S, 3>,
        [start, end]: [Floats<S>; 2],
    ) -> Standing {
        let (gap, reach, age) = (self.gap.load(simd), self.reach.load(simd), self.ages(simd, now));
        let mut overshoots = end.simd_gt(reach * reach);
        let far = Floats::splat(simd, UNBOUNDED);
        let slack = reach * USABLE_REACH - start.sqrt();
        let (mut clearance, mut is_touching) = (far, Mask::splat(simd, false));
        let mut least_room = slack - self.carried.load(simd).length();
        for planes in &self.planes {
            let normal = planes.normal.load(simd);
            let advance = normal.dot(planes.surface_move.load(simd));
            let offset = advance.mul_add(age, planes.offset.load(simd));
            // The heights of the nearest point and of the lowest corner, at the start and at the end.
            let (mut nearest, mut lowest) = ([Floats::splat(simd, 0.0); 2], [far; 2]);
            unroll!(3, |k| {
                let height = normal.dot(corners.points[k]) - offset;
                let rise = normal.dot(corners.moves[k]) - advance;
                let weight = planes.weights[k].load(simd);
                nearest =
                    [weight.mul_add(height, nearest[0]), weight.mul_add(height + rise, nearest[1])];
                lowest = [lowest[0].lesser(height), lowest[1].lesser(height + rise)];
                let room = (height - planes.core.load(simd)).greater(0.0);
                overshoots |= (-rise).simd_gt(gap.mul_add(ROUNDING, room));
                least_room = least_room.lesser(room - advance);
            });
            let start = (nearest[0] - gap).lesser(lowest[0] - gap * SOFT_CORE);
            let end = (nearest[1] - gap).lesser(lowest[1] - gap * SOFT_CORE);
            clearance = clearance.lesser(start);
            is_touching |= start.lesser(end).simd_lt(gap * NEARLY);
        }
        let slack = is_touching.select(slack, slack.lesser(clearance));
        // Planes that expire are planes that move.
        let slack = self.life.load(simd).simd_lt(UNBOUNDED).select(Floats::splat(simd, 0.0), slack);
        let is_exposed = Mask::from_bitmask(simd, self.exposed.into());
        Standing {
            touching: bits(is_touching) & self.exposed,
            overshooting: bits(overshoots) & self.exposed,
            slack: is_exposed.select(slack, far).minimum(),
            room: is_exposed.select(least_room, far).minimum(),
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
        // Times a normal, this gives each corner's component along it.
        let rows = |vectors: &[Vec3A]| {
            let [a, b, c] = triangle;
            Mat3A::from_cols(vectors[a as usize], vectors[b as usize], vectors[c as usize])
                .transpose()
        };
        let (points, mut moves) = (rows(particles.positions), rows(particles.moves));
        let (gap, mut slip) = (self.gap.0[lane], self.slips.get(lane));
        let (mut pushes, mut is_turning) = (0, false);
        for (index, plane) in self.planes_of(now, lane).enumerate() {
            let (heights, weights) =
                (points * plane.normal - plane.offset, Vec3A::from(plane.weights));
            let bases = heights - plane.normal.dot(plane.surface_move);
            let (distance, ends) = (weights.dot(heights), bases + moves * plane.normal);
            let soft_core = (SOFT_CORE * gap).lesser(plane.distance + SOFT_CORE_RECOVERY * gap);
            if distance.lesser(weights.dot(ends)) >= gap && ends.min_element() >= soft_core {
                continue;
            }
            let contact = Contact {
                particles: triangle,
                weights: plane.weights,
                normal: plane.normal,
                distance,
                gap,
                surface_move: plane.surface_move,
            };
            let mut no_slip = Vec3A::ZERO;
            let slip = if index == 0 { &mut slip } else { &mut no_slip };
            if particles.push(&contact, f32::MAX, || plane.friction, slip) {
                pushes += 1;
                particles.mark(triangle, TOUCHES_COLLIDER);
            }
            moves = rows(particles.moves);
            let shorts = soft_core - (bases + moves * plane.normal);
            for corner in set_bits(shorts.cmpgt(Vec3A::ZERO).bitmask() as u16) {
                let (particle, short) = (triangle[corner] as usize, shorts[corner]);
                if particles.inverse_mass[particle] > 0.0 {
                    let step = &mut particles.moves[particle];
                    let slide = (*step - plane.surface_move).reject_from_normalized(plane.normal);
                    let grip = plane.friction.sliding * short;
                    *step += short * plane.normal - slide.clamp_length_max(grip);
                    (moves, is_turning) = (rows(particles.moves), true);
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
                let room = (reach - stray.length()).greater(0.0);
                *step = carried + (*step - carried).clamp_length_max(room);
                shortened = true;
            }
            for plane in self.planes_of(now, lane) {
                let relative = *step - plane.surface_move;
                let room = (plane.height(point) - plane.core).greater(0.0);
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
