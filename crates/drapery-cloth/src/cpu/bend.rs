//! Bending forces.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use fearless_simd::prelude::*;
use glam::Vec3A;

use super::lanes::{Floats, Packed, Row, TINY, spokes};
use crate::model::{Hinge, Model, Tile, hinges};
use crate::schedule::Schedule;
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
    /// The hinges on a tile's own particles.
    pub fn all(model: &Model, tile: &Tile, positions: &[Vec3A], schedule: Schedule) -> Vec<Self> {
        let in_tile =
            |hinge: &&Hinge| hinge.particles.iter().any(|&p| tile.owned.contains(&(p as usize)));
        let hinges: Vec<&Hinge> = model.hinges.iter().filter(in_tile).collect();
        let batch = |hinges: &[&Hinge]| Self {
            particles: [0, 1, 2, 3]
                .map(|k| Row::of(hinges, model.spare(), |hinge| hinge.particles[k])),
            rest_angle: Row::of(hinges, 0.0, |hinge| hinge.rest_angle),
            stiffness: Row::of(hinges, 0.0, |hinge| schedule.hinge_gains(hinge)[0]),
            viscosity: Row::of(hinges, 0.0, |hinge| schedule.hinge_gains(hinge)[1]),
            leverage: Row::of(hinges, 1.0, |hinge| hinge.leverage),
            angle: Row::of(hinges, 0.0, |h| {
                hinges::angle(h.particles.map(|p| positions[p as usize].into()))
            }),
        };
        hinges.chunks(LANES).map(batch).collect()
    }
}

/// Adds to `forces` the bending forces on cloth that made `moves` in the last substep.
#[inline(always)]
pub(super) fn add_forces<S: Simd>(
    simd: S,
    batches: &mut [HingeBatch],
    (positions, moves): (&[Vec3A], &[Vec3A]),
    forces: &mut [Vec3A],
) {
    for batch in batches {
        let [b, c, d] = spokes(simd, positions, &batch.particles);
        let (edge, wing_c, wing_d) = (b.unpack(), c.unpack(), d.unpack());
        let (normal_c, normal_d) = (edge.cross(wing_c), wing_d.cross(edge));
        let length_squared = edge.length_squared() + TINY;
        let length = length_squared.sqrt();

        let before = batch.angle.load(simd);
        let turn = atan2(length * normal_c.dot(wing_d), normal_c.dot(normal_d)) - before;
        let turn = (turn * (1.0 / TAU)).round_ties_even().mul_add(-TAU, turn);
        let angle = (before + turn).max(-1.5 * PI).min(1.5 * PI);
        batch.angle = Row(angle.to_array());

        // The angle's gradient at each particle.
        let at_c = normal_c * (length / (normal_c.length_squared() + TINY));
        let at_d = normal_d * (length / (normal_d.length_squared() + TINY));
        let at_b = (at_c * wing_c.dot(edge)).plus(at_d, wing_d.dot(edge)) * -length_squared.recip();

        let [b, c, d] = spokes(simd, moves, &batch.particles);
        let turning = at_b.dot(b.unpack()) + at_c.dot(c.unpack()) + at_d.dot(d.unpack());
        let bend = angle - batch.rest_angle.load(simd);
        let moment = batch.stiffness.load(simd).mul_add(bend, batch.viscosity.load(simd) * turning);
        // A crushed triangle must not make its hinge stiffer than the time step allows.
        let leverage = batch.leverage.load(simd);
        let push =
            -moment * leverage / (at_c.length_squared() + at_d.length_squared()).max(leverage);

        let [on_b, on_c, on_d] = [(at_b * push).pack(), (at_c * push).pack(), (at_d * push).pack()];
        let on_a = Packed::zero(simd) - on_b - on_c - on_d;
        Packed::scatter_add([on_a, on_b, on_c, on_d], forces, &batch.particles);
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
