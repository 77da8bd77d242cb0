//! Keyframes.

use drapery_scene::{Curve, Interpolation};
use glam::Vec3;

use crate::error::{Result, ensure};

/// A vector that changes with the [stage's time](crate::Stage::time).
///
/// It eases away from the first key and into the last, and never overshoots one. Outside them it
/// holds still.
#[derive(Clone, Debug, PartialEq)]
pub struct Keys(Curve);

impl Keys {
    /// Each key is a time in seconds, and the value then.
    ///
    /// # Errors
    /// There are none, a number is not finite, or the times do not rise within an hour from zero.
    pub fn new(keys: &[(f32, Vec3)]) -> Result<Self> {
        let times = Vec::from_iter(keys.iter().map(|key| key.0));
        ensure(!keys.is_empty(), "there must be at least one key")?;
        let rise =
            times.is_sorted_by(|a, b| a < b) && times.iter().all(|it| (0.0..=3600.0).contains(it));
        ensure(rise, "each key must come later than the one before, between 0 and 3600 s")?;
        let slope = |from: usize| {
            keys.get(from)
                .zip(keys.get(from.wrapping_add(1)))
                .map_or(Vec3::ZERO, |(a, b)| (b.1 - a.1) / (b.0 - a.0))
        };
        // The harmonic mean keeps the spline monotonic (Fritsch and Butland 1984).
        let spline = keys.iter().enumerate().flat_map(|(index, key)| {
            let (before, after) = (slope(index.wrapping_sub(1)), slope(index));
            let rate = Vec3::select(
                (before * after).cmpgt(Vec3::ZERO),
                2.0 * before * after / (before + after),
                Vec3::ZERO,
            );
            [rate, key.1, rate].map(|it| it.to_array()).concat()
        });
        Ok(Self(Curve::new(Interpolation::CubicSpline, times, Vec::from_iter(spline))?))
    }

    /// The keys that it was made from.
    pub fn iter(&self) -> impl Iterator<Item = (f32, Vec3)> {
        let values = self.0.values().chunks(9).map(|key| Vec3::from_slice(&key[3..]));
        self.0.times().iter().copied().zip(values)
    }

    /// The value at a time in seconds.
    pub fn at(&self, time: f32) -> Vec3 {
        let mut numbers = self.0.sample(time);
        std::array::from_fn(|_| numbers.next().unwrap_or_default()).into()
    }

    /// The time of the last key.
    pub fn end(&self) -> f32 {
        self.0.times().last().copied().unwrap_or_default()
    }
}
