//! Eight vectors at a time. `fearless_simd` maps them onto whatever registers the CPU has.
//!
//! Everything here must be inlined into a function that enables those registers, closures included.

use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f32x16, mask32x8, mask32x16};
use glam::{Vec3, Vec3A};

use crate::tree::{Bounds, LANES, Node};

/// Lanes per batch. With sixteen, a few vectors fill all of AVX2's registers.
pub(crate) const WIDTH: usize = 8;

pub(crate) type Floats<S> = f32x8<S>;
pub(crate) type Mask<S> = mask32x8<S>;

/// One value per lane, as stored.
#[derive(Debug, Clone, Copy, Default)]
#[repr(C, align(32))]
pub(crate) struct Row(pub [f32; WIDTH]);

impl Row {
    /// One value from each of up to eight items, and `padding` after them.
    pub fn of<I>(items: &[I], padding: f32, value: impl Fn(&I) -> f32) -> Self {
        Self(std::array::from_fn(|lane| items.get(lane).map_or(padding, &value)))
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Floats<S> {
        Floats::load_array_ref(simd, &self.0)
    }
}

/// The first or second half of a leaf's values.
#[inline(always)]
pub(crate) fn load_half<S: Simd>(simd: S, values: &[f32; LANES], half: usize) -> Floats<S> {
    Floats::load_array_ref(simd, &values.as_chunks().0[half])
}

/// Keeps a divisor away from zero.
pub(crate) const TINY: f32 = 1e-30;

#[derive(Clone, Copy)]
pub(crate) struct Vectors<S: Simd> {
    pub x: Floats<S>,
    pub y: Floats<S>,
    pub z: Floats<S>,
}

macro_rules! componentwise {
    ($trait:ident, $method:ident) => {
        impl<S: Simd> $trait for Vectors<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self {
                    x: self.x.$method(other.x),
                    y: self.y.$method(other.y),
                    z: self.z.$method(other.z),
                }
            }
        }
    };
}
componentwise!(Add, add);
componentwise!(Sub, sub);

impl<S: Simd, T: Copy> Mul<T> for Vectors<S>
where
    Floats<S>: Mul<T, Output = Floats<S>>,
{
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: T) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub fn splat(simd: S, vector: impl Into<Vec3>) -> Self {
        let Vec3 { x, y, z } = vector.into();
        Self { x: Floats::splat(simd, x), y: Floats::splat(simd, y), z: Floats::splat(simd, z) }
    }

    #[inline(always)]
    pub fn load_half(simd: S, [x, y, z]: &[[f32; LANES]; 3], half: usize) -> Self {
        Self {
            x: load_half(simd, x, half),
            y: load_half(simd, y, half),
            z: load_half(simd, z, half),
        }
    }

    #[inline(always)]
    pub fn store_half(self, axes: &mut [[f32; LANES]; 3], half: usize) {
        for (axis, values) in axes.iter_mut().zip([self.x, self.y, self.z]) {
            axis.as_chunks_mut().0[half] = values.to_array();
        }
    }

    #[inline(always)]
    pub fn load(simd: S, [x, y, z]: &[Row; 3]) -> Self {
        Self { x: x.load(simd), y: y.load(simd), z: z.load(simd) }
    }

    #[inline(always)]
    pub fn store(self, rows: &mut [Row; 3]) {
        *rows = [Row(self.x.to_array()), Row(self.y.to_array()), Row(self.z.to_array())];
    }

    #[inline(always)]
    pub fn negated_where(self, mask: Mask<S>) -> Self {
        let Self { x, y, z } = self;
        Self { x: mask.select(-x, x), y: mask.select(-y, y), z: mask.select(-z, z) }
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3A {
        Vec3A::new(self.x[lane], self.y[lane], self.z[lane])
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Floats<S> {
        self.x.mul_add(other.x, self.y.mul_add(other.y, self.z * other.z))
    }

    #[inline(always)]
    pub fn length_squared(self) -> Floats<S> {
        self.dot(self)
    }

    #[inline(always)]
    pub fn length(self) -> Floats<S> {
        self.length_squared().sqrt()
    }

    /// Zero stays zero.
    #[inline(always)]
    pub fn normalize(self) -> Self {
        self * (self.length() + TINY).recip()
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y.mul_sub(other.z, self.z * other.y),
            y: self.z.mul_sub(other.x, self.x * other.z),
            z: self.x.mul_sub(other.y, self.y * other.x),
        }
    }

    /// `self + direction * amount`.
    #[inline(always)]
    pub fn plus(self, direction: Self, amount: Floats<S>) -> Self {
        Self {
            x: direction.x.mul_add(amount, self.x),
            y: direction.y.mul_add(amount, self.y),
            z: direction.z.mul_add(amount, self.z),
        }
    }
}

/// One bit per lane.
#[inline(always)]
pub(crate) fn bits<S: Simd>(mask: Mask<S>) -> u16 {
    mask.to_bitmask() as u16
}

/// The lane that holds the least value.
#[inline(always)]
pub(crate) fn least<S: Simd>(values: Floats<S>) -> (usize, f32) {
    let value = values.reduce_min();
    (bits(values.simd_eq(value)).trailing_zeros() as usize % WIDTH, value)
}

/// [`Node::overlapping`], in SIMD.
#[inline(always)]
pub(crate) fn overlapping<S: Simd>(simd: S, node: &Node, bounds: Bounds) -> u16 {
    let mut mask = mask32x16::splat(simd, true);
    for axis in 0..3 {
        mask &= f32x16::load_array_ref(simd, &node.min[axis]).simd_le(bounds.max[axis])
            & f32x16::load_array_ref(simd, &node.max[axis]).simd_ge(bounds.min[axis]);
    }
    mask.to_bitmask() as u16
}

/// [`Node::bounds`], in SIMD.
#[inline(always)]
pub(crate) fn bounds_of<S: Simd>(simd: S, node: &Node) -> Bounds {
    let mut bounds = Bounds::EMPTY;
    for axis in 0..3 {
        bounds.min[axis] = f32x16::load_array_ref(simd, &node.min[axis]).reduce_min();
        bounds.max[axis] = f32x16::load_array_ref(simd, &node.max[axis]).reduce_max();
    }
    bounds
}
