//! Bending forces.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use fearless_simd::prelude::*;
use glam::Vec3A;

use super::lanes::{Floats, Packed, Row, TINY};
use crate::model::{Hinge, Model, Tile, hinges};
use crate::schedule::{STIFFNESS_BUDGET, VISCOSITY_BUDGET};
use crate::tree::LANES;

#[derive(Debug, Clone)]
pub(super) struct HingeBatch {
    particles: [Row<u32>; 4],
    rest_angle: Row,
    stiffness: Row,
    viscosity: Row,
    leverage: Row,
    /// At the last update. It runs on past a half turn, so a fold remembers which way it went.
    angle: Row,
}

impl HingeBatch {
    /// The hinges on a tile's own particles, for updates `dt` seconds apart.
    pub fn all(model: &Model, tile: &Tile, positions: &[Vec3A], dt: f32) -> Vec<Self> {
        let in_tile =
            |hinge: &&Hinge| hinge.particles.iter().any(|&p| tile.owned.contains(&(p as usize)));
        let hinges: Vec<&Hinge> = model.hinges.iter().filter(in_tile).collect();
        let batch = |hinges: &[&Hinge]| Self {
            particles: [0, 1, 2, 3]
                .map(|k| Row::of(hinges, model.spare(), |hinge| hinge.particles[k])),
            rest_angle: Row::of(hinges, 0.0, |hinge| hinge.rest_angle),
            stiffness: Row::of(hinges, 0.0, |h| {
                h.stiffness.min(STIFFNESS_BUDGET / (h.mobility * dt * dt))
            }),
            viscosity: Row::of(hinges, 0.0, |h| {
                h.viscosity.min(VISCOSITY_BUDGET / (h.mobility * dt)) / dt
            }),
            leverage: Row::of(hinges, 1.0, |hinge| hinge.leverage),
            angle: Row::of(hinges, 0.0, |h| {
                hinges::angle(h.particles.map(|p| positions[p as usize].into()))
            }),
        };
        hinges.chunks(LANES).map(batch).collect()
    }
}

/// Adds to `forces` the bending forces with the cloth at `positions + offsets`.
#[inline(always)]
pub(super) fn add_forces<S: Simd>(
    simd: S,
    batches: &mut [HingeBatch],
    positions: &[Vec3A],
    offsets: &[Vec3A],
    forces: &mut [Vec3A],
) {
    let (offsets, forces) = (&offsets[..positions.len()], &mut forces[..positions.len()]);
    for batch in batches {
        let first = &batch.particles[0];
        let (origin, offset) =
            (Packed::gather(simd, positions, first), Packed::gather(simd, offsets, first));
        let mut spokes = [origin.unpack(); 3];
        for (spoke, particles) in spokes.iter_mut().zip(&batch.particles[1..]) {
            let moved = Packed::gather(simd, offsets, particles) - offset;
            *spoke = (Packed::gather(simd, positions, particles) - origin + moved).unpack();
        }
        let [edge, wing_c, wing_d] = spokes;
        let (normal_c, normal_d) = (edge.cross(wing_c), wing_d.cross(edge));
        let length_squared = edge.length_squared() + TINY;
        let length = length_squared.sqrt();

        let before = batch.angle.load(simd);
        let turn = atan2(length * normal_c.dot(wing_d), normal_c.dot(normal_d)) - before;
        let turn = (turn * (1.0 / TAU)).round_ties_even().mul_add(-TAU, turn);
        let angle = (before + turn).max(-1.5 * PI).min(1.5 * PI);
        batch.angle = Row(angle.to_array());
        let bend = angle - batch.rest_angle.load(simd);
        let moment = batch.stiffness.load(simd).mul_add(bend, batch.viscosity.load(simd) * turn);

        let (over_c, over_d) = (
            (normal_c.length_squared() + TINY).recip(),
            (normal_d.length_squared() + TINY).recip(),
        );
        // A crushed triangle must not make its hinge stiffer than the time step allows.
        let leverage = batch.leverage.load(simd);
        let push =
            -moment * length * (leverage / (length_squared * (over_c + over_d)).max(leverage));
        let (on_c, on_d) = (normal_c * (push * over_c), normal_d * (push * over_d));
        let on_b = (on_c * wing_c.dot(edge)).plus(on_d, wing_d.dot(edge)) * -length_squared.recip();
        let on_a = (on_b + on_c + on_d) * -1.0;
        Packed::scatter_add(
            [on_a.pack(), on_b.pack(), on_c.pack(), on_d.pack()],
            forces,
            &batch.particles,
        );
    }
}

/// Within 2e-5 radians (Abramowitz and Stegun 4.4.47).
#[inline(always)]
fn atan2<S: Simd>(y: Floats<S>, x: Floats<S>) -> Floats<S> {
    let (rise, run) = (y.abs(), x.abs());
    let slope = rise.min(run) / (rise.max(run) + TINY);
    let square = slope * slope;
    let series = square.mul_add(0.020_835_1, -0.085_133).mul_add(square, 0.180_141);
    let octant = slope * series.mul_add(square, -0.330_299_5).mul_add(square, 0.999_866);
    let quadrant = rise.simd_gt(run).select(-octant + FRAC_PI_2, octant);
    x.simd_lt(0.0).select(-quadrant + PI, quadrant).copysign(y)
}
