//! Bending forces.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use fearless_simd::prelude::*;
use glam::Vec3A;

use crate::solver::cpu::band::{Field, Layout, Line, parts};
use crate::solver::cpu::extremes::Extremes;
use crate::solver::cpu::gather::{Packed, Slots};
use crate::solver::cpu::lanes::{Floats, Lanes, Row, TINY, Vector3, Vectors, WIDTH};
use crate::solver::frame::Frame;
use crate::topology::{Hinge, Stencil, Tile, hinges};

/// What is known of a hinge, or of one in each lane.
#[derive(Debug, Clone, Copy)]
struct Spring<T> {
    rest_angle: T,
    stiffness: T,
    viscosity: T,
    leverage: T,
    /// At the last update. It runs on past a half turn, so a fold remembers which way it went.
    angle: T,
}

impl Spring<f32> {
    /// Fills a lane that has no hinge.
    const SLACK: Self =
        Self { rest_angle: 0.0, stiffness: 0.0, viscosity: 0.0, leverage: 1.0, angle: 0.0 };

    fn new(frame: &Frame, hinge: &Hinge, positions: &[Vec3A]) -> Self {
        let [stiffness, viscosity] = frame.schedule.hinge_gains(hinge);
        let angle = hinges::angle(hinge.particles.map(|p| positions[p as usize].into()));
        Self { rest_angle: hinge.rest_angle, stiffness, viscosity, leverage: hinge.leverage, angle }
    }
}

impl<T> Spring<T> {
    /// Makes each field from a function that reads it.
    fn from_fields(make: impl Fn(fn(&Spring<f32>) -> f32) -> T) -> Self {
        Self {
            rest_angle: make(|spring| spring.rest_angle),
            stiffness: make(|spring| spring.stiffness),
            viscosity: make(|spring| spring.viscosity),
            leverage: make(|spring| spring.leverage),
            angle: make(|spring| spring.angle),
        }
    }

    #[inline(always)]
    fn map<U>(&self, load: impl Fn(&T) -> U) -> Spring<U> {
        Spring {
            rest_angle: load(&self.rest_angle),
            stiffness: load(&self.stiffness),
            viscosity: load(&self.viscosity),
            leverage: load(&self.leverage),
            angle: load(&self.angle),
        }
    }
}

/// Eight hinges anywhere in the cloth.
#[derive(Debug, Clone)]
pub(crate) struct HingeBatch {
    particles: Slots<4>,
    springs: Spring<Row>,
}

impl HingeBatch {
    /// The hinges on a tile's own particles that are in no grid.
    pub fn all(frame: &Frame, tile: &Tile, positions: &[Vec3A]) -> Vec<Self> {
        let in_tile = |hinge: &&Hinge| {
            !hinge.in_grid && hinge.particles.iter().any(|&p| tile.owned.contains(&(p as usize)))
        };
        let hinges: Vec<&Hinge> = frame.model.hinges.iter().filter(in_tile).collect();
        let batch = |hinges: &[&Hinge]| {
            let springs: Vec<_> = hinges.iter().map(|h| Spring::new(frame, h, positions)).collect();
            Self {
                particles: Slots::of(hinges, frame.model.spare(), |hinge| hinge.particles),
                springs: Spring::from_fields(|get| Row::of(&springs, get(&Spring::SLACK), get)),
            }
        };
        hinges.chunks(WIDTH).map(batch).collect()
    }
}

/// Batches worked on stage by stage, as in a sweep.
const IN_FLIGHT: usize = 8;

/// Adds to `forces` the bending forces on cloth that made `moves` in the last substep.
#[inline(always)]
pub(crate) fn add_forces<S: Simd>(
    simd: S,
    batches: &mut [HingeBatch],
    (positions, moves): (&[Vec3A], &[Vec3A]),
    forces: &mut [Vec3A],
) {
    let (gradients, zero) = ([Vectors::splat(simd, Vec3A::ZERO); 3], Floats::splat(simd, 0.0));
    let mut flight = [(Fold { gradients, sine: zero, cosine: zero }, zero); IN_FLIGHT];
    for batches in batches.chunks_mut(IN_FLIGHT) {
        for (batch, (fold, _)) in batches.iter().zip(&mut flight) {
            let [b, c, d] = batch.particles.spokes(simd, positions);
            *fold = Fold::new([b.unpack(), c.unpack(), d.unpack()]);
        }
        for (HingeBatch { springs, .. }, (fold, _)) in batches.iter_mut().zip(&flight) {
            springs.angle = Row(fold.angle(springs.angle.load(simd)).to_array());
        }
        for (batch, (fold, push)) in batches.iter().zip(&mut flight) {
            let springs = batch.springs.map(
                #[inline(always)]
                |row| row.load(simd),
            );
            let [b, c, d] = batch.particles.spokes(simd, moves);
            *push = fold.push(springs, [b.unpack(), c.unpack(), d.unpack()]);
        }
        for (batch, &(Fold { gradients: [b, c, d], .. }, push)) in batches.iter().zip(&flight) {
            let [b, c, d] = [(b * push).pack(), (c * push).pack(), (d * push).pack()];
            batch.particles.scatter_add([Packed::zero(simd) - b - c - d, b, c, d], forces);
        }
    }
}

/// The hinges of one stencil in a band.
#[derive(Debug)]
pub(crate) struct GridHinges {
    runs: [usize; 4],
    lines: Vec<Spring<Line>>,
}

impl GridHinges {
    pub fn new(frame: &Frame, stencil: &Stencil, layout: &Layout, positions: &[Vec3A]) -> Self {
        let spring =
            |block| Some(Spring::new(frame, &frame.model.hinges[stencil.hinge(block)?], positions));
        let line = |springs: &[Option<Spring<f32>>]| {
            Spring::from_fields(|get| Line::of(springs, |it| get(&it.unwrap_or(Spring::SLACK))))
        };
        Self { runs: stencil.offsets.map(|at| layout.run(at)), lines: layout.lines(spring, line) }
    }

    /// See [`add_forces`].
    #[inline(always)]
    pub fn add_forces<S: Simd>(&mut self, simd: S, state: [&Field; 2], forces: &mut Field) {
        let (positions, moves, mut forces) = (state[0].axes(), state[1].axes(), forces.axes_mut());
        for (line, stored) in self.lines.iter_mut().enumerate() {
            for part in parts::<S>(line) {
                let [a, b, c, d] = positions.corners(simd, self.runs, part);
                let fold = Fold::new([b - a, c - a, d - a]);
                let mut springs = stored.map(
                    #[inline(always)]
                    |line| line.load(simd, part),
                );
                springs.angle = fold.angle(springs.angle);
                stored.angle.store::<S>(part, springs.angle);
                let [a, b, c, d] = moves.corners(simd, self.runs, part);
                let (push, [b, c, d]) = (fold.push(springs, [b - a, c - a, d - a]), fold.gradients);
                // The later wing first, so that each particle hears from its hinges in their order
                // wherever a register happens to begin.
                forces.add(simd, self.runs[3] + part.block, d * push);
                forces.add(simd, self.runs[2] + part.block, c * push);
                forces.add(simd, self.runs[1] + part.block, b * push);
                forces.add(simd, self.runs[0] + part.block, (b + c + d) * -push);
            }
        }
    }
}

/// The shape of a hinge in each lane.
#[derive(Clone, Copy)]
struct Fold<F> {
    /// Of the angle, at particles 1 to 3.
    gradients: [Vector3<F>; 3],
    /// In proportion.
    sine: F,
    cosine: F,
}

impl<F> Fold<F> {
    /// The spokes run from particle 0 to the others.
    #[inline(always)]
    fn new<S: Simd>([edge, wing_c, wing_d]: [Vector3<F>; 3]) -> Self
    where
        F: Lanes<S>,
    {
        let (normal_c, normal_d) = (edge.cross(wing_c), wing_d.cross(edge));
        let length_squared = edge.length_squared() + TINY;
        let length = length_squared.sqrt();
        let at_c = normal_c * (length / (normal_c.length_squared() + TINY));
        let at_d = normal_d * (length / (normal_d.length_squared() + TINY));
        let back = -length_squared.recip();
        let at_b = (at_c * (wing_c.dot(edge) * back)).plus(at_d, wing_d.dot(edge) * back);
        let (sine, cosine) = (length * normal_c.dot(wing_d), normal_c.dot(normal_d));
        Self { gradients: [at_b, at_c, at_d], sine, cosine }
    }

    /// Of the angles that it could have, the nearest to the `last`.
    #[inline(always)]
    fn angle<S: Simd>(&self, last: F) -> F
    where
        F: Lanes<S>,
    {
        let angle = atan2(self.sine, self.cosine);
        let turns = ((angle - last) * (1.0 / TAU)).round_ties_even();
        turns.mul_add(-TAU, angle).greater(-1.5 * PI).lesser(1.5 * PI)
    }

    /// The force on each particle per unit of its gradient, given how the spokes last moved.
    #[inline(always)]
    fn push<S: Simd>(&self, spring: Spring<F>, [b, c, d]: [Vector3<F>; 3]) -> F
    where
        F: Lanes<S>,
    {
        let [at_b, at_c, at_d] = self.gradients;
        let turning = at_b.dot(b) + at_c.dot(c) + at_d.dot(d);
        let Spring { rest_angle, stiffness, viscosity, leverage, angle } = spring;
        let moment = stiffness.mul_add(angle - rest_angle, viscosity * turning);
        // A crushed triangle must not make its hinge stiffer than the time step allows.
        -moment * leverage / (at_c.length_squared() + at_d.length_squared()).greater(leverage)
    }
}

/// Within 2e-5 radians (Abramowitz and Stegun 4.4.47).
#[inline(always)]
fn atan2<S: Simd, F: Lanes<S>>(y: F, x: F) -> F {
    let (rise, run) = (y.abs(), x.abs());
    let slope = rise.lesser(run) / (rise.greater(run) + TINY);
    let square = slope * slope;
    let series = square.mul_add(0.020_835_1, -0.085_133).mul_add(square, 0.180_141);
    let octant = slope * series.mul_add(square, -0.330_299_5).mul_add(square, 0.999_866);
    let quadrant = rise.simd_gt(run).select(-octant + FRAC_PI_2, octant);
    x.simd_lt(0.0).select(-quadrant + PI, quadrant).copysign(y)
}
