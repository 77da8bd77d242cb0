//! Solving the contacts that the narrow phase has found.

use glam::Vec3A;

use super::narrow_phase::{Found, NarrowPhase};
use super::{
    BARRIER_TOLERANCE, CORE, CORE_RECOVERY, CUSHION, HARDEST_PUSH, ON_RIM, SUSPECT, TIGHT, WILD,
};
use crate::solver::contact::broad_phase::pairs::Candidates;
use crate::solver::contact::closest::cpu::Features;
use crate::solver::contact::marks::{JAMMED, MAY_CROSS_CLOTH, TOUCHES_CLOTH};
use crate::solver::contact::response::ESCAPE_SPEED;
use crate::solver::contact::response::cpu::{Contact, Particles};
use crate::solver::cpu::extremes::ScalarExtremes;

#[derive(Default)]
pub(crate) struct SelfCollision {
    pub narrow_phase: NarrowPhase,
    /// The pairs that the pushes have left near their cores, by their places among those found.
    tight: Vec<usize>,
    /// Those whose particles move very differently, likewise.
    wild: Vec<usize>,
    /// How many of them pushed.
    pub pushes: usize,
}

impl SelfCollision {
    #[inline(always)]
    pub fn push(&mut self, candidates: &mut Candidates, particles: &mut Particles) {
        self.pushes = 0;
        let materials = particles.materials;
        for Found { contact, features, number, enough } in &self.narrow_phase.found {
            if contact.rise(particles.moves) >= *enough {
                continue;
            }
            let friction = || {
                let [first, .., last] = contact.particles;
                materials[first as usize].friction.mixed(materials[last as usize].friction)
            };
            let slip = &mut candidates.of(*features).slips[*number as usize];
            let rounded = Contact { gap: rounded_gap(contact, particles.last_moves), ..*contact };
            let mut slid = (*slip).into();
            if particles.push(&rounded, HARDEST_PUSH * contact.gap, friction, &mut slid) {
                (self.pushes, *slip) = (self.pushes + 1, slid.into());
                particles.mark(contact.particles, TOUCHES_CLOTH);
            }
        }
    }

    /// Finds the pairs that the barrier and the cushion must watch.
    #[inline(always)]
    pub fn find_tight(&mut self, particles: &Particles) {
        self.tight.clear();
        self.wild.clear();
        for (index, Found { contact, .. }) in self.narrow_phase.found.iter().enumerate() {
            if contact.distance + contact.rise(particles.moves).lesser(0.0) < TIGHT * contact.gap {
                self.tight.push(index);
            }
            let [a, b, c, d] = contact.particles.map(|particle| particles.moves[particle as usize]);
            let spread =
                a.distance_squared(b).greater(a.distance_squared(c)).greater(a.distance_squared(d));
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
        for Found { contact, features, .. } in
            self.wild.iter().map(|&index| &self.narrow_phase.found[index])
        {
            let Contact { distance, gap, .. } = *contact;
            let clearance = final_clearance(*features, contact, particles);
            if clearance < (SUSPECT * gap).lesser(CUSHION * distance) {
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
        for Found { contact, .. } in self.tight.iter().map(|&index| &self.narrow_phase.found[index])
        {
            let overlap = CORE * contact.gap - contact.distance;
            let least_rise =
                overlap.lesser(CORE_RECOVERY * overlap).lesser(ESCAPE_SPEED * particles.dt);
            let short = particles.separate(contact, least_rise);
            if short > BARRIER_TOLERANCE * contact.gap {
                acted = true;
                particles.mark(contact.particles, JAMMED);
            }
            if contact.distance + (least_rise - short).lesser(0.0) < SUSPECT * contact.gap {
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
        Features::VertexFace => a - b.greater(c).greater(d),
        Features::EdgeEdge => a.lesser(b) - c.greater(d),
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
    (gap * gap - slide.length_squared()).greater(0.0).sqrt().greater(CORE * gap)
}
