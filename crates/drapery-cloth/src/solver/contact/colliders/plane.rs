//! A contact plane, as a search finds it and as eight caches store it side by side.

use fearless_simd::prelude::*;
use glam::Vec3A;

use super::UNBOUNDED;
use crate::colliders::Friction;
use crate::solver::cpu::lanes::{Floats, Row, Rows, Vectors};

/// For a particle (`N` = 1) or a triangle (`N` = 3).
#[derive(Debug, Clone, Copy)]
pub(super) struct Plane<const N: usize> {
    pub normal: Vec3A,
    /// Per substep.
    pub surface_move: Vec3A,
    /// Of the collider's surface along the normal.
    pub offset: f32,
    /// The cloth's nearest point.
    pub weights: [f32; N],
    /// The height that no corner may go below. The hidden triangles reach half of it at most.
    pub core: f32,
    /// The cloth's height when the plane was found.
    pub distance: f32,
    /// Between the cloth and that collider.
    pub friction: Friction,
}

impl<const N: usize> Plane<N> {
    /// So far below that nothing touches it.
    pub const NONE: Self = Self {
        normal: Vec3A::ZERO,
        surface_move: Vec3A::ZERO,
        offset: -UNBOUNDED,
        weights: [1.0; N],
        core: 0.0,
        distance: 0.0,
        friction: Friction { sliding: 0.0, sticking: 0.0 },
    };

    /// The plane as it is after `age` substeps.
    #[inline(always)]
    pub fn aged(self, age: f32) -> Self {
        Self { offset: self.offset + self.normal.dot(self.surface_move) * age, ..self }
    }

    /// The same plane, holding up its nearest point but not the corners.
    pub fn pivot(self) -> Self {
        Self { core: -UNBOUNDED, distance: -UNBOUNDED, ..self }
    }

    #[inline(always)]
    pub fn height(&self, point: Vec3A) -> f32 {
        self.normal.dot(point) - self.offset
    }
}

/// A [`Plane`] in each lane.
#[derive(Debug, Clone, Copy)]
pub(super) struct Planes<const N: usize> {
    pub normal: Rows,
    pub surface_move: Rows,
    pub offset: Row,
    pub weights: [Row; N],
    pub core: Row,
    distance: Row,
    /// When sliding and when stuck.
    pub friction: [Row; 2],
}

impl<const N: usize> Planes<N> {
    pub fn none() -> Self {
        let (normal, surface_move, core, distance, friction) = Default::default();
        let (offset, weights) = (Row::splat(Plane::<N>::NONE.offset), [Row::splat(1.0); N]);
        Self { normal, surface_move, offset, weights, core, distance, friction }
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Plane<N> {
        let (sliding, sticking) = (self.friction[0].0[lane], self.friction[1].0[lane]);
        Plane {
            normal: self.normal.get(lane),
            surface_move: self.surface_move.get(lane),
            offset: self.offset.0[lane],
            weights: std::array::from_fn(|k| self.weights[k].0[lane]),
            core: self.core.0[lane],
            distance: self.distance.0[lane],
            friction: Friction { sliding, sticking },
        }
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, plane: &Plane<N>) {
        self.normal.set(lane, plane.normal);
        self.surface_move.set(lane, plane.surface_move);
        self.offset.0[lane] = plane.offset;
        self.weights.iter_mut().zip(plane.weights).for_each(|(row, weight)| row.0[lane] = weight);
        (self.core.0[lane], self.distance.0[lane]) = (plane.core, plane.distance);
        self.friction[0].0[lane] = plane.friction.sliding;
        self.friction[1].0[lane] = plane.friction.sticking;
    }

    /// Of `points`, `age` substeps after the planes were found.
    #[inline(always)]
    pub fn heights<S: Simd>(&self, simd: S, points: Vectors<S>, age: Floats<S>) -> Floats<S> {
        let then = points.minus(self.surface_move.load(simd), age);
        self.normal.load(simd).dot(then) - self.offset.load(simd)
    }
}
