//! Bending forces.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use fearless_simd::prelude::*;
use glam::Vec3A;

use crate::solver::cpu::gather::{Packed, Slots};
use crate::solver::cpu::lanes::{Floats, Row, TINY, Vectors, WIDTH};
use crate::solver::schedule::Schedule;
use crate::topology::{Hinge, Model, Tile, hinges};

#[derive(Debug, Clone)]
pub(crate) struct HingeBatch {
    particles: Slots<4>,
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
            particles: Slots::of(hinges, model.spare(), |hinge| hinge.particles),
            rest_angle: Row::of(hinges, 0.0, |hinge| hinge.rest_angle),
            stiffness: Row::of(hinges, 0.0, |hinge| schedule.hinge_gains(hinge)[0]),
            viscosity: Row::of(hinges, 0.0, |hinge| schedule.hinge_gains(hinge)[1]),
            leverage: Row::of(hinges, 1.0, |hinge| hinge.leverage),
            angle: Row::of(hinges, 0.0, |h| {
                hinges::angle(h.particles.map(|p| positions[p as usize].into()))
            }),
        };
        hinges.chunks(WIDTH).map(batch).collect()
    }
}

/// Batches worked on stage by stage, as in a sweep.
const IN_FLIGHT: usize = 8;

/// A batch between stages.
#[derive(Clone, Copy)]
struct Progress<S: Simd> {
    /// From particle 0 to the others, and then the angle's gradient at those.
    vectors: [Vectors<S>; 3],
    /// In proportion.
    sine: Floats<S>,
    cosine: Floats<S>,
    /// The force on each particle per unit of its gradient.
    push: Floats<S>,
}

/// Adds to `forces` the bending forces on cloth that made `moves` in the last substep.
#[inline(always)]
pub(crate) fn add_forces<S: Simd>(
    simd: S,
    batches: &mut [HingeBatch],
    (positions, moves): (&[Vec3A], &[Vec3A]),
    forces: &mut [Vec3A],
) {
    let (vectors, zero) = ([Vectors::splat(simd, Vec3A::ZERO); 3], Floats::splat(simd, 0.0));
    let mut flight = [Progress { vectors, sine: zero, cosine: zero, push: zero }; IN_FLIGHT];
    for batches in batches.chunks_mut(IN_FLIGHT) {
        for (batch, progress) in batches.iter().zip(&mut flight) {
            let [b, c, d] = batch.particles.spokes(simd, positions);
            progress.vectors = [b.unpack(), c.unpack(), d.unpack()];
        }
        for progress in &mut flight[..batches.len()] {
            progress.find_gradients();
        }
        for (batch, progress) in batches.iter_mut().zip(&flight) {
            batch.turn_to(simd, atan2(progress.sine, progress.cosine));
        }
        for (batch, progress) in batches.iter().zip(&mut flight) {
            progress.push = batch.push(simd, progress.vectors, moves);
        }
        for (batch, &Progress { vectors: [b, c, d], push, .. }) in batches.iter().zip(&flight) {
            let [b, c, d] = [(b * push).pack(), (c * push).pack(), (d * push).pack()];
            batch.particles.scatter_add([Packed::zero(simd) - b - c - d, b, c, d], forces);
        }
    }
}

impl<S: Simd> Progress<S> {
    #[inline(always)]
    fn find_gradients(&mut self) {
        let [edge, wing_c, wing_d] = self.vectors;
        let (normal_c, normal_d) = (edge.cross(wing_c), wing_d.cross(edge));
        let length_squared = edge.length_squared() + TINY;
        let length = length_squared.sqrt();
        (self.sine, self.cosine) = (length * normal_c.dot(wing_d), normal_c.dot(normal_d));

        let at_c = normal_c * (length / (normal_c.length_squared() + TINY));
        let at_d = normal_d * (length / (normal_d.length_squared() + TINY));
        let back = -length_squared.recip();
        let at_b = (at_c * (wing_c.dot(edge) * back)).plus(at_d, wing_d.dot(edge) * back);
        self.vectors = [at_b, at_c, at_d];
    }
}

impl HingeBatch {
    #[inline(always)]
    fn turn_to<S: Simd>(&mut self, simd: S, angle: Floats<S>) {
        let turns = ((angle - self.angle.load(simd)) * (1.0 / TAU)).round_ties_even();
        self.angle = Row(turns.mul_add(-TAU, angle).max(-1.5 * PI).min(1.5 * PI).to_array());
    }

    #[inline(always)]
    fn push<S: Simd>(&self, simd: S, gradients: [Vectors<S>; 3], moves: &[Vec3A]) -> Floats<S> {
        let ([at_b, at_c, at_d], [b, c, d]) = (gradients, self.particles.spokes(simd, moves));
        let turning = at_b.dot(b.unpack()) + at_c.dot(c.unpack()) + at_d.dot(d.unpack());
        let bend = self.angle.load(simd) - self.rest_angle.load(simd);
        let moment = self.stiffness.load(simd).mul_add(bend, self.viscosity.load(simd) * turning);
        // A crushed triangle must not make its hinge stiffer than the time step allows.
        let leverage = self.leverage.load(simd);
        -moment * leverage / (at_c.length_squared() + at_d.length_squared()).max(leverage)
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
