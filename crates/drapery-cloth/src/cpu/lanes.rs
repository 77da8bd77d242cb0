//! Sixteen vectors at a time. `fearless_simd` maps them onto whatever registers the CPU has.
//!
//! Everything here must be inlined into a function that enables those registers, closures included.

use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, f32x16, mask32x16, u32x16};
use glam::{Vec3, Vec3A};

use crate::tree::{Bounds, LANES, Node};

pub(super) type Floats<S> = f32x16<S>;
pub(super) type Mask<S> = mask32x16<S>;

/// One value per lane, as stored.
#[derive(Debug, Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct Row<T = f32>(pub [T; LANES]);

impl<T: Copy> Row<T> {
    /// One value from each of up to sixteen items, and `padding` after them.
    pub fn of<I>(items: &[I], padding: T, value: impl Fn(&I) -> T) -> Self {
        Self(std::array::from_fn(|lane| items.get(lane).map_or(padding, &value)))
    }
}

impl Row {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Floats<S> {
        Floats::load_array_ref(simd, &self.0)
    }
}

/// Keeps a divisor away from zero.
pub(super) const TINY: f32 = 1e-30;

#[derive(Clone, Copy)]
pub(super) struct Vectors<S: Simd> {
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

        impl<S: Simd> $trait for Packed<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, Self([e, f, g, h]): Self) -> Self {
                let [a, b, c, d] = self.0;
                Self([a.$method(e), b.$method(f), c.$method(g), d.$method(h)])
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
    pub fn load(simd: S, [x, y, z]: &[[f32; LANES]; 3]) -> Self {
        Self {
            x: Floats::load_array_ref(simd, x),
            y: Floats::load_array_ref(simd, y),
            z: Floats::load_array_ref(simd, z),
        }
    }

    #[inline(always)]
    pub fn gather(simd: S, vectors: &[Vec3A], indices: &Row<u32>) -> Self {
        Packed::gather(simd, vectors, indices).unpack()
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

    #[inline(always)]
    pub fn pack(self) -> Packed<S> {
        let (xz_low, xz_high) = self.x.interleave(self.z);
        let (yw_low, yw_high) = self.y.interleave(0.0);
        let ((a, b), (c, d)) = (xz_low.interleave(yw_low), xz_high.interleave(yw_high));
        Packed([a, b, c, d])
    }
}

/// Sixteen vectors laid out as in memory. Adding them this way saves transposing each.
#[derive(Clone, Copy)]
pub(super) struct Packed<S: Simd>([Floats<S>; 4]);

/// Checks sixteen indices at once. One by one, the checks were half of a sweep's instructions.
#[inline(always)]
fn check_bounds<S: Simd>(simd: S, indices: &Row<u32>, length: usize) {
    let length = u32::try_from(length).unwrap_or(u32::MAX);
    // Hidden from the optimiser, which would pick the indices out of this register one by one.
    let indices = std::hint::black_box(&indices.0);
    assert!(u32x16::load_array_ref(simd, indices).simd_lt(length).all_true());
}

#[expect(unsafe_code, reason = "see check_bounds")]
impl<S: Simd> Packed<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self([Floats::splat(simd, 0.0); 4])
    }

    #[inline(always)]
    pub fn gather(simd: S, vectors: &[Vec3A], indices: &Row<u32>) -> Self {
        check_bounds(simd, indices, vectors.len());
        let Self(mut quarters) = Self::zero(simd);
        for (quarter, indices) in quarters.iter_mut().zip(indices.0.as_chunks::<4>().0) {
            let mut singles = [f32x4::splat(simd, 0.0); 4];
            for (single, &index) in singles.iter_mut().zip(indices) {
                // SAFETY: checked above.
                let vector = unsafe { vectors.get_unchecked(index as usize) };
                *single = f32x4::load_array_ref(simd, bytemuck::cast_ref(vector));
            }
            *quarter = singles[0].combine(singles[1]).combine(singles[2].combine(singles[3]));
        }
        Self(quarters)
    }

    #[inline(always)]
    fn split(self) -> [Vec3A; LANES] {
        let mut vectors = [Vec3A::ZERO; LANES];
        for (quarter, vectors) in self.0.into_iter().zip(vectors.as_chunks_mut::<4>().0) {
            let (low, high): (f32x8<S>, _) = quarter.split();
            let ((a, b), (c, d)) = (low.split(), high.split());
            *vectors = bytemuck::cast([a.to_array(), b.to_array(), c.to_array(), d.to_array()]);
        }
        vectors
    }

    /// Adds each of `terms` at its indices. Sums run lane by lane, so they do not depend on where
    /// one batch ends and the next begins.
    #[inline(always)]
    pub fn scatter_add<const N: usize>(
        terms: [Self; N],
        vectors: &mut [Vec3A],
        indices: &[Row<u32>; N],
    ) {
        let mut split = [[Vec3A::ZERO; LANES]; N];
        for ((split, term), indices) in split.iter_mut().zip(terms).zip(indices) {
            check_bounds(term.0[0].simd, indices, vectors.len());
            *split = term.split();
        }
        for lane in 0..LANES {
            for (terms, indices) in split.iter().zip(indices) {
                // SAFETY: checked above.
                *unsafe { vectors.get_unchecked_mut(indices.0[lane] as usize) } += terms[lane];
            }
        }
    }

    #[inline(always)]
    pub fn unpack(self) -> Vectors<S> {
        let [a, b, c, d] = self.0;
        let ((xz_low, yw_low), (xz_high, yw_high)) = (a.deinterleave(b), c.deinterleave(d));
        let (x, z) = xz_low.deinterleave(xz_high);
        Vectors { x, y: yw_low.unzip_low(yw_high), z }
    }
}

/// For each of sixteen sets of four particles, the other three's vectors less the first's.
#[inline(always)]
pub(super) fn spokes<S: Simd>(
    simd: S,
    vectors: &[Vec3A],
    [a, b, c, d]: &[Row<u32>; 4],
) -> [Packed<S>; 3] {
    let hub = Packed::gather(simd, vectors, a);
    [
        Packed::gather(simd, vectors, b) - hub,
        Packed::gather(simd, vectors, c) - hub,
        Packed::gather(simd, vectors, d) - hub,
    ]
}

/// One bit per lane.
#[inline(always)]
pub(super) fn bits<S: Simd>(mask: Mask<S>) -> u16 {
    mask.to_bitmask() as u16
}

/// The lane that holds the least value.
#[inline(always)]
pub(super) fn least<S: Simd>(values: Floats<S>) -> (usize, f32) {
    let value = values.reduce_min();
    (bits(values.simd_eq(value)).trailing_zeros() as usize % LANES, value)
}

/// [`Node::overlapping`], in SIMD.
#[inline(always)]
pub(super) fn overlapping<S: Simd>(simd: S, node: &Node, bounds: Bounds) -> u16 {
    let (min, max) = (Vectors::load(simd, &node.min), Vectors::load(simd, &node.max));
    let below =
        min.x.simd_le(bounds.max.x) & min.y.simd_le(bounds.max.y) & min.z.simd_le(bounds.max.z);
    let above =
        max.x.simd_ge(bounds.min.x) & max.y.simd_ge(bounds.min.y) & max.z.simd_ge(bounds.min.z);
    bits(below & above)
}
