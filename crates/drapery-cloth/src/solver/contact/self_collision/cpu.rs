//! The narrow phase, eight pairs at a time, and the contacts that it finds.

use fearless_simd::prelude::*;
use glam::Vec3A;

use super::{
    BARRIER_TOLERANCE, CORE, CORE_RECOVERY, CUSHION, HARDEST_PUSH, HELPS_ESCAPE, NEAR, ON_RIM,
    SUSPECT, TIGHT, WILD,
};
use crate::solver::contact::broad_phase::pairs::{Candidates, along, clearance};
use crate::solver::contact::closest::cpu::{Features, closest};
use crate::solver::contact::marks::{JAMMED, MAY_CROSS_CLOTH, TOUCHES_CLOTH};
use crate::solver::contact::response::ESCAPE_SPEED;
use crate::solver::contact::response::cpu::{Contact, Particles};
use crate::solver::cpu::extremes::Extremes;
use crate::solver::cpu::gather::Packed;
use crate::solver::cpu::lanes::{Floats, WIDTH, bits};
use crate::topology::untangle::Escapes;
use crate::tree::set_bits;

/// The pairs that can come within their gap in this substep.
#[derive(Default)]
pub(crate) struct SelfCollision {
    contacts: Vec<Found>,
    /// Where the candidates' particles are going.
    ends: Vec<Vec3A>,
    /// Those that the pushes have left near their cores, by their places in `contacts`.
    tight: Vec<usize>,
    /// Those whose particles move very differently, likewise.
    wild: Vec<usize>,
    /// How many of them pushed.
    pub pushes: usize,
}

struct Found {
    contact: Contact<4>,
    features: Features,
    /// Among the candidates of its kind.
    index: usize,
}

impl SelfCollision {
    #[inline(always)]
    pub fn narrow_phase<S: Simd>(
        &mut self,
        simd: S,
        candidates: &mut Candidates,
        escapes: &Escapes,
        particles: &Particles,
    ) {
        self.contacts.clear();
        self.ends.resize(particles.positions.len(), Vec3A::ZERO);
        for block in candidates.blocks() {
            let [starts, moves] =
                [particles.positions, particles.moves].map(|all| &all.as_chunks().0[block]);
            let ends = Packed::load(simd, starts) + Packed::load(simd, moves);
            self.ends.as_chunks_mut().0[block] = ends.to_array();
        }
        for features in Features::ALL {
            for (number, (batch, filled)) in candidates.of(features).iter_mut().enumerate() {
                // Most pairs are still parted by the plane that parted them when last measured.
                let (before, gap) = (batch.normal.load(simd), batch.gap.load(simd));
                let [b, c, d] = batch.particles.spokes(simd, &self.ends);
                let zero = Floats::splat(simd, 0.0);
                let heights =
                    [zero, before.dot(b.unpack()), before.dot(c.unpack()), before.dot(d.unpack())];
                if filled & bits(clearance(features, heights, [zero; 4]).simd_lt(gap * NEAR)) == 0 {
                    continue;
                }

                let points = batch.particles.corners(simd, particles.positions);
                let closest = closest(simd, features, points);
                let (distance, normal) = (closest.offset.length(), closest.offset.normalize());

                // A pair that faces the other way than a substep ago has passed through.
                let [a, b, c, d] = closest.weights;
                let inside =
                    a.abs().lesser(b.abs()).lesser(c.abs()).lesser(d.abs()).simd_gt(ON_RIM);
                let passed = inside & normal.dot(before).simd_lt(-0.5) & distance.simd_lt(gap);
                let (distance, normal) =
                    (passed.select(-distance, distance), (normal * -1.0).where_or(passed, normal));
                batch.normal.store(normal);

                let [to_b, to_c, to_d] = batch.particles.spokes(simd, particles.moves);
                let (to_b, to_c, to_d) = (to_b.unpack(), to_c.unpack(), to_d.unpack());
                let relative = (to_b * b).plus(to_c, c).plus(to_d, d);
                let ends = [points[0], points[1] + to_b, points[2] + to_c, points[3] + to_d];
                let clearance = clearance(features, along(normal, ends), [zero; 4]);
                let near = (distance + normal.dot(relative).lesser(0.0)).simd_lt(gap * NEAR)
                    | clearance.simd_lt(gap * TIGHT);
                let near = near & distance.abs().simd_gt(gap * 1e-4);
                for lane in set_bits(filled & bits(near)) {
                    let contact = Contact {
                        particles: batch.particles.get(lane),
                        weights: closest.weights.each_ref().map(|weight| weight[lane]),
                        normal: normal.lane(lane),
                        distance: distance[lane],
                        gap: gap[lane],
                        surface_move: Vec3A::ZERO,
                    };
                    if escapes.passages.is_empty() || !is_waived(features, &contact, escapes) {
                        let index = number * WIDTH + lane;
                        self.contacts.push(Found { contact, features, index });
                    } else {
                        batch.normal.set(lane, Vec3A::ZERO);
                    }
                }
            }
        }
    }

    #[inline(always)]
    pub fn push(&mut self, candidates: &mut Candidates, particles: &mut Particles) {
        self.pushes = 0;
        let materials = particles.materials;
        for Found { contact, features, index } in &self.contacts {
            let friction = || {
                let [first, .., last] = contact.particles;
                materials[first as usize].friction.mixed(materials[last as usize].friction)
            };
            let slip = &mut candidates.of(*features).slips[*index];
            let gap = rounded_gap(contact, particles.last_moves);
            if particles.push(
                &Contact { gap, ..*contact },
                HARDEST_PUSH * contact.gap,
                friction,
                slip,
            ) {
                self.pushes += 1;
                particles.mark(contact.particles, TOUCHES_CLOTH);
            }
        }
    }

    /// Finds the pairs that the barrier and the cushion must watch.
    #[inline(always)]
    pub fn find_tight(&mut self, particles: &Particles) {
        self.tight.clear();
        self.wild.clear();
        for (index, Found { contact, .. }) in self.contacts.iter().enumerate() {
            if contact.distance + contact.rise(particles.moves).min(0.0) < TIGHT * contact.gap {
                self.tight.push(index);
            }
            let [a, b, c, d] = contact.particles.map(|particle| particles.moves[particle as usize]);
            let spread =
                a.distance_squared(b).max(a.distance_squared(c)).max(a.distance_squared(d));
            if spread > (WILD * contact.gap).powi(2) && contact.distance > 0.0 {
                self.wild.push(index);
            }
        }
    }

    pub fn is_tight(&self) -> bool {
        !(self.tight.is_empty() && self.wild.is_empty())
    }

    /// One round of slowing the wild pairs that their plane no longer parts. Returns whether there
    /// were any.
    #[inline(always)]
    pub fn cushion(&self, particles: &mut Particles) -> bool {
        let mut acted = false;
        for Found { contact, features, .. } in self.wild.iter().map(|&index| &self.contacts[index])
        {
            let Contact { distance, gap, .. } = *contact;
            let clearance = final_clearance(*features, contact, particles);
            if clearance < (SUSPECT * gap).min(CUSHION * distance) {
                acted = true;
                particles.slow(contact.particles, CUSHION * distance / (distance - clearance));
                particles.mark(contact.particles, MAY_CROSS_CLOTH);
            }
        }
        acted
    }

    /// One round of keeping the cores apart. Returns whether any had to be.
    #[inline(always)]
    pub fn barrier(&self, particles: &mut Particles) -> bool {
        let mut acted = false;
        for Found { contact, .. } in self.tight.iter().map(|&index| &self.contacts[index]) {
            let overlap = CORE * contact.gap - contact.distance;
            let least_rise = overlap.min(CORE_RECOVERY * overlap).min(ESCAPE_SPEED * particles.dt);
            let short = particles.separate(contact, least_rise);
            if short > BARRIER_TOLERANCE * contact.gap {
                acted = true;
                particles.mark(contact.particles, JAMMED);
            }
            if contact.distance + (least_rise - short).min(0.0) < SUSPECT * contact.gap {
                particles.mark(contact.particles, MAY_CROSS_CLOTH);
            }
        }
        acted
    }
}

/// How far all of the first feature ends above all of the second, along the contact's normal.
#[inline(always)]
fn final_clearance(features: Features, contact: &Contact<4>, particles: &Particles) -> f32 {
    let origin = particles.positions[contact.particles[0] as usize];
    let [a, b, c, d] = contact.particles.map(|particle| particle as usize).map(|particle| {
        contact.normal.dot(particles.positions[particle] - origin + particles.moves[particle])
    });
    match features {
        Features::VertexFace => a - b.max(c).max(d),
        Features::EdgeEdge => a.min(b) - c.max(d),
    }
}

/// Round a vertex or an edge the gap curves away from the contact's plane, so a pair that slides past
/// has more room than the plane says. Without that room, every edge under sliding cloth is a bump.
#[inline(always)]
fn rounded_gap(contact: &Contact<4>, last_moves: &[Vec3A]) -> f32 {
    let Contact { gap, weights, normal, .. } = *contact;
    if weights.iter().all(|weight| weight.abs() > ON_RIM) {
        return gap;
    }
    let slide = contact.relative(last_moves).reject_from_normalized(normal);
    (gap * gap - slide.length_squared()).max(0.0).sqrt().max(CORE * gap)
}

/// Whether the features belong to the two sheets of a contour, and the contact would keep them crossed.
fn is_waived(features: Features, contact: &Contact<4>, escapes: &Escapes) -> bool {
    let (first, second) = contact.particles.split_at(features.split());
    let passages = |&particle: &u32| escapes.passages[particle as usize];
    first.iter().flat_map(passages).any(|ours| {
        ours.sheet != 0
            && contact.normal.dot(ours.direction.into()) < HELPS_ESCAPE
            && second.iter().flat_map(passages).any(|theirs| theirs.sheet == ours.other_sheet())
    })
}
