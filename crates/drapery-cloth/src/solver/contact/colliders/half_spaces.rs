//! Endless planes, such as the floor. They need no broad phase and no cache.

use glam::Vec3A;

use super::HARD_CORE;
use crate::solver::contact::marks::TOUCHES_COLLIDER;
use crate::solver::contact::response::cpu::{Contact, Particles};
use crate::solver::frame::Frame;

/// Keeps every particle in front of the planes, `phase` into the frame. `slips` is per particle.
#[inline(always)]
pub(crate) fn push(frame: &Frame, phase: f32, slips: &mut [Vec3A], particles: &mut Particles) {
    for plane in &frame.obstacles.planes {
        let offset = plane.offset + phase * plane.normal.dot(plane.motion);
        let surface_move = plane.motion / frame.schedule.substeps as f32;
        for (particle, material) in frame.model.materials.iter().enumerate() {
            let distance = plane.normal.dot(particles.positions[particle]) - offset;
            let gap = material.collider_gap;
            if distance + plane.normal.dot(particles.moves[particle] - surface_move) < gap {
                let contact = Contact {
                    particles: [particle as u32],
                    weights: [1.0],
                    normal: plane.normal,
                    distance,
                    gap,
                    surface_move,
                };
                let friction = || material.friction.against(plane.friction);
                particles.push(&contact, f32::MAX, friction, &mut slips[particle]);
                particles.mark(contact.particles, TOUCHES_COLLIDER);
            }
        }
    }
}

/// Stops any particle that the barrier has sent toward a plane, short of the plane's core.
#[inline(always)]
pub(crate) fn stop(frame: &Frame, phase: f32, particles: &mut Particles) {
    for plane in &frame.obstacles.planes {
        let offset = plane.offset + phase * plane.normal.dot(plane.motion);
        let advance = plane.normal.dot(plane.motion) / frame.schedule.substeps as f32;
        for (particle, material) in frame.model.materials.iter().enumerate() {
            let distance = plane.normal.dot(particles.positions[particle]) - offset;
            let room = (distance - HARD_CORE * material.collider_gap).max(0.0);
            let excess = advance - plane.normal.dot(particles.moves[particle]) - room;
            if excess > 0.0 && particles.inverse_mass[particle] > 0.0 {
                particles.moves[particle] += excess * plane.normal;
            }
        }
    }
}
