//! Moving vectors between memory, where each is whole, and lanes, where each axis has a register.
//!
//! As in `lanes.rs`, everything must be inlined.

use std::ops::{Add, Sub};

use bytemuck::Pod;
use fearless_simd::f32x4;
use fearless_simd::prelude::*;
use glam::{Vec3A, Vec4};

use crate::solver::cpu::extremes::Extremes;
use crate::solver::cpu::lanes::{Floats, Vectors, WIDTH};
use crate::solver::cpu::unroll::unroll;

/// Eight vectors, still whole: register `k` holds those of lanes `k` and `k + 4`. Adding them this
/// way saves transposing each.
#[derive(Clone, Copy)]
pub(crate) struct Packed<S: Simd>([Floats<S>; 4]);

impl<S: Simd> Packed<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self([Floats::splat(simd, 0.0); 4])
    }

    #[inline(always)]
    pub fn load(simd: S, vectors: &[Vec3A; WIDTH]) -> Self {
        Self::from_fn(simd, |lane| vectors[lane])
    }

    #[inline(always)]
    pub fn from_fn<V: Pod>(simd: S, vector: impl Fn(usize) -> V) -> Self {
        let Self(mut pairs) = Self::zero(simd);
        unroll!(4, |k| {
            let low = f32x4::load_array(simd, bytemuck::cast(vector(k)));
            pairs[k] = low.combine(f32x4::load_array(simd, bytemuck::cast(vector(k + 4))));
        });
        Self(pairs)
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3A {
        let (low, high) = self.0[lane % 4].split();
        bytemuck::cast(if lane < 4 { low } else { high }.to_array())
    }

    #[inline(always)]
    pub fn store(self, vectors: &mut [Vec3A; WIDTH]) {
        unroll!(4, |k| (vectors[k], vectors[k + 4]) = (self.lane(k), self.lane(k + 4)));
    }

    /// With their fourth components.
    #[inline(always)]
    pub fn store_extended(self, vectors: &mut [Vec4; WIDTH]) {
        self.store(bytemuck::cast_mut(vectors));
    }

    /// The least of the eight along each axis.
    #[inline(always)]
    pub fn least(self) -> Vec3A {
        let [a, b, c, d] = self.0;
        let (low, high) = a.lesser(b).lesser(c.lesser(d)).split();
        bytemuck::cast(low.lesser(high).to_array())
    }

    #[inline(always)]
    pub fn most(self) -> Vec3A {
        let [a, b, c, d] = self.0;
        let (low, high) = a.greater(b).greater(c.greater(d)).split();
        bytemuck::cast(low.greater(high).to_array())
    }

    #[inline(always)]
    pub fn unpack(self) -> Vectors<S> {
        self.unpack_with_extra().0
    }

    /// And their fourth components.
    #[inline(always)]
    pub fn unpack_with_extra(self) -> (Vectors<S>, Floats<S>) {
        let [x, y, z, w] = transpose(self.0);
        (Vectors { x, y, z }, w)
    }
}

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub fn pack(self) -> Packed<S> {
        self.pack_with(Floats::splat(self.x.simd, 0.0))
    }

    /// With a fourth component.
    #[inline(always)]
    pub fn pack_with(self, extra: Floats<S>) -> Packed<S> {
        Packed(transpose([self.x, self.y, self.z, extra]))
    }

    /// The vectors of a block: eight particles in a row.
    #[inline(always)]
    pub fn of_block(simd: S, vectors: &[Vec3A], block: usize) -> Self {
        Packed::load(simd, &vectors.as_chunks().0[block]).unpack()
    }

    #[inline(always)]
    pub fn store_block(self, vectors: &mut [Vec3A], block: usize) {
        self.pack().store(&mut vectors.as_chunks_mut().0[block]);
    }
}

impl<S: Simd> Add for Packed<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, Self([e, f, g, h]): Self) -> Self {
        let [a, b, c, d] = self.0;
        Self([a + e, b + f, c + g, d + h])
    }
}

impl<S: Simd> Sub for Packed<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, Self([e, f, g, h]): Self) -> Self {
        let [a, b, c, d] = self.0;
        Self([a - e, b - f, c - g, d - h])
    }
}

/// Transposes each half as a 4×4 matrix.
#[inline(always)]
fn transpose<S: Simd>([a, b, c, d]: [Floats<S>; 4]) -> [Floats<S>; 4] {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = a.simd.level().as_avx2() {
        let simd = a.simd;
        let [a, b, c, d] = avx2::transpose(avx2, bytemuck::cast([*a, *b, *c, *d]));
        return [a.simd_into(simd), b.simd_into(simd), c.simd_into(simd), d.simd_into(simd)];
    }
    let (a, b, c, d) = (a.split(), b.split(), c.split(), d.split());
    let (low, high) = (transpose_half([a.0, b.0, c.0, d.0]), transpose_half([a.1, b.1, c.1, d.1]));
    [
        low[0].combine(high[0]),
        low[1].combine(high[1]),
        low[2].combine(high[2]),
        low[3].combine(high[3]),
    ]
}

#[inline(always)]
fn transpose_half<S: Simd>([a, b, c, d]: [f32x4<S>; 4]) -> [f32x4<S>; 4] {
    let ((ac_low, ac_high), (bd_low, bd_high)) = (a.interleave(c), b.interleave(d));
    let ((x, y), (z, w)) = (ac_low.interleave(bd_low), ac_high.interleave(bd_high));
    [x, y, z, w]
}

/// AVX2 shuffles both halves at once, which no portable operation says.
#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::{__m256, _mm256_shuffle_ps, _mm256_unpackhi_ps, _mm256_unpacklo_ps};

    fearless_simd::kernel!(
        #[inline(always)]
        pub fn transpose(avx2: Avx2, rows: [__m256; 4]) -> [[f32; 8]; 4] {
            let [a, b, c, d] = rows;
            let (ab_low, ab_high) = (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
            let (cd_low, cd_high) = (_mm256_unpacklo_ps(c, d), _mm256_unpackhi_ps(c, d));
            bytemuck::cast([
                _mm256_shuffle_ps::<0b0100_0100>(ab_low, cd_low),
                _mm256_shuffle_ps::<0b1110_1110>(ab_low, cd_low),
                _mm256_shuffle_ps::<0b0100_0100>(ab_high, cd_high),
                _mm256_shuffle_ps::<0b1110_1110>(ab_high, cd_high),
            ])
        }
    );
}

const STRIDE: u32 = size_of::<Vec3A>() as u32;

/// For each lane, the indices of `N` vectors.
///
/// Checking and scaling each index as it is used would be half of a sweep's instructions, so both
/// are done when it is set.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Slots<const N: usize> {
    /// In bytes. Each is a multiple of `STRIDE`, and at most `STRIDE * highest`.
    offsets: [[u32; N]; WIDTH],
    highest: u32,
}

impl<const N: usize> Slots<N> {
    /// Every index is zero.
    pub const FIRST: Self = Self { offsets: [[0; N]; WIDTH], highest: 0 };

    /// The indices of each of up to eight items, and `spare` after them.
    #[inline(always)]
    pub fn of<I>(items: &[I], spare: u32, indices: impl Fn(&I) -> [u32; N]) -> Self {
        let mut slots = Self::FIRST;
        for lane in 0..WIDTH {
            slots.set(lane, items.get(lane).map_or([spare; N], &indices));
        }
        slots
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, indices: [u32; N]) {
        self.highest = indices.into_iter().fold(self.highest, u32::max);
        self.offsets[lane] = indices.map(|index| index * STRIDE);
    }

    /// Sets a lane to `other`'s lane `from`.
    #[inline(always)]
    pub fn copy(&mut self, lane: usize, other: &Self, from: usize) {
        (self.offsets[lane], self.highest) = (other.offsets[from], self.highest.max(other.highest));
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> [u32; N] {
        let mut indices = self.offsets[lane];
        unroll!(N, |k| indices[k] /= STRIDE);
        indices
    }

    /// Each lane's `k`th vector.
    #[inline(always)]
    #[expect(unsafe_code, reason = "see the type")]
    pub fn gather<S: Simd>(&self, simd: S, vectors: &[Vec3A], k: usize) -> Packed<S> {
        assert!((self.highest as usize) < vectors.len());
        // SAFETY: each offset is that of an element no later than `highest`.
        let at =
            |lane: usize| unsafe { *vectors.as_ptr().byte_add(self.offsets[lane][k] as usize) };
        Packed::from_fn(simd, at)
    }

    /// Adds each of `terms` at its indices. Sums run lane by lane, so they do not depend on where
    /// one batch ends and the next begins.
    #[inline(always)]
    #[expect(unsafe_code, reason = "see the type")]
    pub fn scatter_add<S: Simd>(&self, terms: [Packed<S>; N], vectors: &mut [Vec3A]) {
        assert!((self.highest as usize) < vectors.len());
        unroll!(2, |half| unroll!(4, |quarter| unroll!(N, |k| {
            let lane = 4 * half + quarter;
            let (offset, term) = (self.offsets[lane][k] as usize, terms[k].lane(lane));
            // SAFETY: as in `gather`.
            unsafe { *vectors.as_mut_ptr().byte_add(offset) += term };
        })));
    }
}

impl<const N: usize> Slots<N> {
    #[inline(always)]
    pub fn corners<S: Simd>(&self, simd: S, vectors: &[Vec3A]) -> [Vectors<S>; N] {
        let mut corners = [Vectors::splat(simd, Vec3A::ZERO); N];
        unroll!(N, |k| corners[k] = self.gather(simd, vectors, k).unpack());
        corners
    }

    /// The same for vectors with a fourth component, which comes apart.
    #[inline(always)]
    pub fn corners_with_extra<S: Simd>(
        &self,
        simd: S,
        vectors: &[Vec4],
    ) -> ([Vectors<S>; N], [Floats<S>; N]) {
        let mut corners = [Vectors::splat(simd, Vec3A::ZERO); N];
        let mut extra = [Floats::splat(simd, 0.0); N];
        let vectors = bytemuck::cast_slice(vectors);
        unroll!(N, |k| (corners[k], extra[k]) = self.gather(simd, vectors, k).unpack_with_extra());
        (corners, extra)
    }
}

impl Slots<4> {
    /// Each lane's other three vectors less its first.
    #[inline(always)]
    pub fn spokes<S: Simd>(&self, simd: S, vectors: &[Vec3A]) -> [Packed<S>; 3] {
        let hub = self.gather(simd, vectors, 0);
        [
            self.gather(simd, vectors, 1) - hub,
            self.gather(simd, vectors, 2) - hub,
            self.gather(simd, vectors, 3) - hub,
        ]
    }
}
