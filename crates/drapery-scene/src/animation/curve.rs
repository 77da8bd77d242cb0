use std::sync::Arc;

use glam::{Quat, Vec4};

use crate::DataError;

/// How a value gets from one key to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Interpolation {
    /// It holds, then jumps.
    Step,
    /// At a steady rate; a rotation takes the shorter arc.
    #[default]
    Linear,
    /// Along a Hermite spline. Each key has three values: the rate per second on arriving, the
    /// value itself, and the rate on leaving.
    CubicSpline,
}

/// A run of numbers over time. Before the first key and after the last, it holds still.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    interpolation: Interpolation,
    times: Arc<[f32]>,
    values: Arc<[f32]>,
    width: usize,
}

impl Curve {
    /// Keys at `times`, in seconds, with the numbers of each in turn in `values`.
    ///
    /// # Errors
    /// If there are no keys, time runs backward, a number is not finite, or the values do not
    /// divide among the keys.
    pub fn new(
        interpolation: Interpolation,
        times: impl Into<Arc<[f32]>>,
        values: impl Into<Arc<[f32]>>,
    ) -> Result<Self, DataError> {
        let (times, values): (Arc<[f32]>, Arc<[f32]>) = (times.into(), values.into());
        DataError::check_finite("times", &times, f32::is_finite)?;
        DataError::check_finite("values", &values, f32::is_finite)?;
        if let Some(key) = times.windows(2).position(|pair| pair[1] < pair[0]) {
            return Err(DataError::new(
                format!("times[{}]", key + 1),
                "is before the previous key",
            ));
        }
        let runs = times.len() * if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        if values.is_empty() || !values.len().is_multiple_of(runs) {
            let cause = format!("{} numbers do not fit {} keys", values.len(), times.len());
            return Err(DataError::new("values", cause));
        }
        Ok(Self { interpolation, width: values.len() / runs, times, values })
    }

    /// How it gets from key to key.
    pub fn interpolation(&self) -> Interpolation {
        self.interpolation
    }

    /// When the keys are, in seconds.
    pub fn times(&self) -> &[f32] {
        &self.times
    }

    /// The numbers of each key in turn.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// How many numbers a sample has.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The numbers at `time`.
    pub fn sample(&self, time: f32) -> impl Iterator<Item = f32> {
        let (from, to, t) = self.locate(time);
        let span = self.times[to] - self.times[from];
        (0..self.width).map(move |i| {
            let (a, b) = (self.value(from)[i], self.value(to)[i]);
            match self.interpolation {
                Interpolation::Step => a,
                Interpolation::Linear => a + (b - a) * t,
                Interpolation::CubicSpline => {
                    let (leaving, arriving) = (self.run(3 * from + 2)[i], self.run(3 * to)[i]);
                    let bend = span * t * (1.0 - t) * (leaving * (1.0 - t) - arriving * t);
                    a + (b - a) * t * t * (3.0 - 2.0 * t) + bend
                }
            }
        })
    }

    /// The unit quaternion at `time`; `None` unless the curve is four wide and has a direction there.
    pub fn sample_rotation(&self, time: f32) -> Option<Quat> {
        let unit = |numbers: &[f32]| {
            Vec4::from_array(numbers.try_into().ok()?).try_normalize().map(Quat::from_vec4)
        };
        let (from, to, t) = self.locate(time);
        let start = unit(self.value(from))?;
        if self.interpolation == Interpolation::Linear {
            return Some(start.slerp(unit(self.value(to))?, t).normalize());
        }
        let mut numbers = [0.0; 4];
        numbers.iter_mut().zip(self.sample(time)).for_each(|(number, sample)| *number = sample);
        unit(&numbers).or(Some(start))
    }

    /// The keys on either side of `time`, and how far it is from one to the other.
    fn locate(&self, time: f32) -> (usize, usize, f32) {
        match self.times.partition_point(|&key| key <= time) {
            0 => (0, 0, 0.0),
            to if to == self.times.len() => (to - 1, to - 1, 0.0),
            to => (to - 1, to, (time - self.times[to - 1]) / (self.times[to] - self.times[to - 1])),
        }
    }

    fn value(&self, key: usize) -> &[f32] {
        self.run(if self.interpolation == Interpolation::CubicSpline { 3 * key + 1 } else { key })
    }

    fn run(&self, index: usize) -> &[f32] {
        &self.values[index * self.width..][..self.width]
    }
}
