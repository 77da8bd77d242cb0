//! How a finished vertex derives from the simulated ones.

use std::ops::{Add, Mul};

#[derive(Clone, Copy)]
pub(crate) struct Origin {
    /// It takes its attributes and its motion from these corners of a triangle, by these weights.
    pub between: [(u32, f32); 3],
    /// How far it stands off along their normal, in scene units.
    pub lift: f32,
    /// How much of their normal it has: 1 on the face and -1 on the back.
    pub facing: f32,
}

impl Origin {
    /// Those of the simulated vertices themselves.
    pub fn unfinished(count: usize) -> Vec<Self> {
        let own = |v| Self { between: [(v, 1.0), (v, 0.0), (v, 0.0)], lift: 0.0, facing: 1.0 };
        (0..count as u32).map(own).collect()
    }

    /// A blend of origins that all lie on one simulated triangle.
    pub fn mix(parts: impl Iterator<Item = (Self, f32)>) -> Self {
        let mut corners: Vec<(u32, f32)> = Vec::new();
        for (vertex, weight) in
            parts.flat_map(|(it, share)| it.between.map(|(v, weight)| (v, share * weight)))
        {
            match corners.iter_mut().find(|known| known.0 == vertex) {
                Some(known) => known.1 += weight,
                None => corners.push((vertex, weight)),
            }
        }
        let between = [0, 1, 2].map(|k| corners.get(k).copied().unwrap_or((corners[0].0, 0.0)));
        Self { between, lift: 0.0, facing: 1.0 }
    }

    /// One of the simulated vertices that it derives from.
    pub fn first(&self) -> u32 {
        self.between[0].0
    }

    /// This vertex's value of something that each simulated vertex has.
    pub fn blend<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(&self, values: &[T]) -> T {
        let [a, b, c] = self.between.map(|(vertex, weight)| values[vertex as usize] * weight);
        a + b + c
    }
}
