//! Several vectors at a time. `fearless_simd` maps them onto whatever registers the CPU has.
//!
//! Everything here must be inlined into a function that enables those registers, closures included.

use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f32x16, mask32x8, mask32x16};
use glam::{Vec3, Vec3A};

use crate::solver::cpu::extremes::Extremes;
use crate::solver::cpu::unroll::unroll;
use crate::tree::{Bounds, LANES, Node};

/// Lanes per batch. With sixteen, a few vectors fill all of AVX2's registers.
pub(crate) const WIDTH: usize = 8;

pub(crate) type Floats<S> = f32x8<S>;
pub(crate) type Mask<S> = mask32x8<S>;
pub(crate) type Vectors<S> = Vector3<Floats<S>>;

/// Floats of any width: a batch's eight, or as many as fill a register.
pub(crate) trait Lanes<S: Simd>: SimdFloat<S, Element = f32> {}
impl<S: Simd, F: SimdFloat<S, Element = f32>> Lanes<S> for F {}

/// One value per lane, as stored.
#[derive(Debug, Clone, Copy, Default)]
#[repr(C, align(32))]
pub(crate) struct Row(pub [f32; WIDTH]);

impl Row {
    pub const fn splat(value: f32) -> Self {
        Self([value; WIDTH])
    }

    /// One value from each of up to eight items, and `padding` after them.
    pub fn of<I>(items: &[I], padding: f32, value: impl Fn(&I) -> f32) -> Self {
        Self(std::array::from_fn(|lane| items.get(lane).map_or(padding, &value)))
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Floats<S> {
        Floats::load_array_ref(simd, &self.0)
    }
}

/// One vector per lane, as stored.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Rows([Row; 3]);

impl Rows {
    pub const ZERO: Self = Self([Row::splat(0.0); 3]);

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Vectors<S> {
        let [x, y, z] = &self.0;
        Vector3 { x: x.load(simd), y: y.load(simd), z: z.load(simd) }
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, Vector3 { x, y, z }: Vectors<S>) {
        self.0 = [Row(x.to_array()), Row(y.to_array()), Row(z.to_array())];
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Vec3A {
        let [x, y, z] = &self.0;
        Vec3A::new(x.0[lane], y.0[lane], z.0[lane])
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, vector: Vec3A) {
        let [x, y, z] = &mut self.0;
        [x.0[lane], y.0[lane], z.0[lane]] = vector.to_array();
    }
}

/// The first or second half of a leaf's values.
#[inline(always)]
pub(crate) fn load_half<S: Simd>(simd: S, values: &[f32; LANES], half: usize) -> Floats<S> {
    Floats::load_array_ref(simd, &values.as_chunks().0[half])
}

/// Keeps a divisor away from zero.
pub(crate) const TINY: f32 = 1e-30;

/// Rounds a move to a tenth of a picometre. Friction shrinks moves without end, and arithmetic on
/// subnormal numbers is a hundred times slower on some processors.
#[inline(always)]
pub(crate) fn flushed<S: Simd, F: Lanes<S>>(step: F) -> F {
    const BIAS: f32 = 1.5 / (1 << 20) as f32;
    (step + BIAS) - BIAS
}

/// A vector in each lane.
#[derive(Clone, Copy)]
pub(crate) struct Vector3<F> {
    pub x: F,
    pub y: F,
    pub z: F,
}

macro_rules! componentwise {
    ($trait:ident, $method:ident) => {
        impl<F: $trait<Output = F>> $trait for Vector3<F> {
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

impl<F: Mul<T, Output = F>, T: Copy> Mul<T> for Vector3<F> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: T) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}

impl<F> Vector3<F> {
    #[inline(always)]
    pub fn splat<S: Simd>(simd: S, vector: impl Into<Vec3>) -> Self
    where
        F: Lanes<S>,
    {
        let Vec3 { x, y, z } = vector.into();
        Self { x: F::splat(simd, x), y: F::splat(simd, y), z: F::splat(simd, z) }
    }

    #[inline(always)]
    pub fn dot<S: Simd>(self, other: Self) -> F
    where
        F: Lanes<S>,
    {
        self.x.mul_add(other.x, self.y.mul_add(other.y, self.z * other.z))
    }

    #[inline(always)]
    pub fn length_squared<S: Simd>(self) -> F
    where
        F: Lanes<S>,
    {
        self.dot(self)
    }

    #[inline(always)]
    pub fn length<S: Simd>(self) -> F
    where
        F: Lanes<S>,
    {
        self.length_squared().sqrt()
    }

    #[inline(always)]
    pub fn cross<S: Simd>(self, other: Self) -> Self
    where
        F: Lanes<S>,
    {
        Self {
            x: self.y.mul_sub(other.z, self.z * other.y),
            y: self.z.mul_sub(other.x, self.x * other.z),
            z: self.x.mul_sub(other.y, self.y * other.x),
        }
    }

    /// `self + direction * amount`.
    #[inline(always)]
    pub fn plus<S: Simd>(self, direction: Self, amount: F) -> Self
    where
        F: Lanes<S>,
    {
        Self {
            x: direction.x.mul_add(amount, self.x),
            y: direction.y.mul_add(amount, self.y),
            z: direction.z.mul_add(amount, self.z),
        }
    }

    /// `self - direction * amount`.
    #[inline(always)]
    pub fn minus<S: Simd>(self, Self { x, y, z }: Self, amount: F) -> Self
    where
        F: Lanes<S>,
    {
        // Each sign then folds into its product, with or without fused instructions.
        self.plus(Self { x: -x, y: -y, z: -z }, amount)
    }
}

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub fn load_half(simd: S, [x, y, z]: &[[f32; LANES]; 3], half: usize) -> Self {
        Self {
            x: load_half(simd, x, half),
            y: load_half(simd, y, half),
            z: load_half(simd, z, half),
        }
    }

    #[inline(always)]
    pub fn store_half(self, [x, y, z]: &mut [[f32; LANES]; 3], half: usize) {
        x.as_chunks_mut().0[half] = self.x.to_array();
        y.as_chunks_mut().0[half] = self.y.to_array();
        z.as_chunks_mut().0[half] = self.z.to_array();
    }

    #[inline(always)]
    pub fn min(self, Self { x, y, z }: Self) -> Self {
        Self { x: self.x.lesser(x), y: self.y.lesser(y), z: self.z.lesser(z) }
    }

    #[inline(always)]
    pub fn max(self, Self { x, y, z }: Self) -> Self {
        Self { x: self.x.greater(x), y: self.y.greater(y), z: self.z.greater(z) }
    }

    /// This where the mask is set, and `other` elsewhere.
    #[inline(always)]
    pub fn where_or(self, mask: Mask<S>, other: Self) -> Self {
        let Self { x, y, z } = self;
        Self { x: mask.select(x, other.x), y: mask.select(y, other.y), z: mask.select(z, other.z) }
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3A {
        Vec3A::new(self.x[lane], self.y[lane], self.z[lane])
    }

    /// Zero stays zero.
    #[inline(always)]
    pub fn normalize(self) -> Self {
        self * (self.length() + TINY).recip()
    }

    /// The part that is across a unit `normal`.
    #[inline(always)]
    pub fn tangential(self, normal: Self) -> Self {
        self.minus(normal, self.dot(normal))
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
    let value = values.minimum();
    (bits(values.simd_eq(value)).trailing_zeros() as usize % WIDTH, value)
}

/// [`Node::overlapping`], in SIMD.
#[inline(always)]
pub(crate) fn overlapping<S: Simd>(simd: S, node: &Node, bounds: Bounds) -> u16 {
    let mut mask = mask32x16::splat(simd, true);
    unroll!(3, |axis| {
        mask &= f32x16::load_array_ref(simd, &node.min[axis]).simd_le(bounds.max[axis])
            & f32x16::load_array_ref(simd, &node.max[axis]).simd_ge(bounds.min[axis]);
    });
    mask.to_bitmask() as u16
}

/// [`Node::bounds`], in SIMD.
#[inline(always)]
pub(crate) fn bounds_of<S: Simd>(simd: S, node: &Node) -> Bounds {
    let mut bounds = Bounds::EMPTY;
    unroll!(3, |axis| {
        bounds.min[axis] = f32x16::load_array_ref(simd, &node.min[axis]).minimum();
        bounds.max[axis] = f32x16::load_array_ref(simd, &node.max[axis]).maximum();
    });
    bounds
}
