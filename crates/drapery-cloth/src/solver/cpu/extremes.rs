//! Minima and maxima of lanes that hold no NaN.
//!
//! WebAssembly's usual ones, which `fearless_simd` picks, take eight instructions on x86 for the sake
//! of NaN. `glam` picks those that take one, which saves a quarter of a frame.

use fearless_simd::prelude::*;
use glam::Vec4;

use super::lanes::Lanes;
use super::unroll::unroll;

const IS_WASM: bool = cfg!(target_family = "wasm");

pub(crate) trait Extremes<S: Simd>: Lanes<S> {
    #[inline(always)]
    fn lesser(self, other: impl SimdInto<Self, S>) -> Self {
        if IS_WASM { by_fours(self, other, Vec4::min) } else { self.min(other) }
    }

    #[inline(always)]
    fn greater(self, other: impl SimdInto<Self, S>) -> Self {
        if IS_WASM { by_fours(self, other, Vec4::max) } else { self.max(other) }
    }

    /// Of all the lanes.
    #[inline(always)]
    fn minimum(self) -> f32 {
        if IS_WASM { folded(self, Vec4::min).min_element() } else { self.reduce_min() }
    }

    #[inline(always)]
    fn maximum(self) -> f32 {
        if IS_WASM { folded(self, Vec4::max).max_element() } else { self.reduce_max() }
    }
}

impl<S: Simd, F: Lanes<S>> Extremes<S> for F {}

/// The same for one float. WebAssembly calls a function for [`f32::min`].
pub(crate) trait ScalarExtremes: PartialOrd + Sized {
    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        if self < other { self } else { other }
    }

    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        if self > other { self } else { other }
    }
}

impl ScalarExtremes for f32 {}

#[inline(always)]
fn by_fours<S: Simd, F: Lanes<S>>(
    mut ours: F,
    theirs: impl SimdInto<F, S>,
    pick: impl Fn(Vec4, Vec4) -> Vec4,
) -> F {
    let theirs = theirs.simd_into(ours.token());
    let (fours, theirs) = (ours.as_mut_slice().as_chunks_mut().0, theirs.as_slice().as_chunks().0);
    unroll!(F::LEN / 4, |k| fours[k] = pick(fours[k].into(), theirs[k].into()).into());
    ours
}

#[inline(always)]
fn folded<S: Simd>(lanes: impl Lanes<S>, pick: impl Fn(Vec4, Vec4) -> Vec4) -> Vec4 {
    let fours = lanes.as_slice().as_chunks().0.iter().copied().map(Vec4::from_array);
    fours.reduce(pick).unwrap_or_default()
}
