//! New vertices from old ones, for subdividing and reducing.

use std::ops::{Add, Mul};

use glam::{Vec3, Vec4};

use super::{Geometry, Influences, MorphTarget};

impl Geometry {
    /// Geometry whose vertices are each halfway between two of these, in every attribute. Naming
    /// one vertex twice copies it. `indices` count the new vertices.
    ///
    /// # Panics
    /// If there is no such vertex.
    #[must_use]
    pub fn resampled(&self, between: &[[u32; 2]], indices: Vec<u32>) -> Self {
        let halves = between.iter().map(|&[a, b]| [(a, 0.5), (b, 0.5), (a, 0.0)]);
        self.blended(&Vec::from_iter(halves), indices)
    }

    /// The same for vertices that are each a blend of three, whose weights sum to one.
    ///
    /// # Panics
    /// If there is no such vertex.
    #[must_use]
    pub fn blended(&self, between: &[[(u32, f32); 3]], indices: Vec<u32>) -> Self {
        let target = |target: &MorphTarget| MorphTarget {
            positions: blend(&target.positions, between),
            normals: blend(&target.normals, between),
            tangents: blend(&target.tangents, between),
            uvs: target.uvs.iter().map(|set| blend(set, between)).collect(),
            colors: target.colors.iter().map(|set| blend(set, between)).collect(),
        };
        let mut resampled = Self {
            topology: self.topology,
            indices,
            positions: blend(&self.positions, between),
            normals: blend(&self.normals, between),
            tangents: blend(&self.tangents, between),
            uvs: self.uvs.iter().map(|set| blend(set, between)).collect(),
            colors: self.colors.iter().map(|set| blend(set, between)).collect(),
            influences: vec![Influences::default(); self.influences.len()],
            morph_targets: self.morph_targets.iter().map(target).collect(),
        };
        resampled.normals.iter_mut().for_each(|normal| *normal = normal.normalize_or(Vec3::Y));
        for tangent in &mut resampled.tangents {
            *tangent = tangent.truncate().normalize_or(Vec3::X).extend(tangent.w.signum());
        }
        for ends in between {
            let joints = ends.iter().flat_map(|&(end, share)| {
                self.joints_of(end as usize).map(move |(joint, weight)| (joint, share * weight))
            });
            Influences::push(&mut resampled.influences, joints);
        }
        resampled
    }
}

impl Influences {
    /// Adds a vertex to each of `sets`, with the heaviest of these joints. A joint may come more
    /// than once, and the weights need not sum to one.
    pub fn push(sets: &mut [Self], joints: impl IntoIterator<Item = (usize, f32)>) {
        let mut summed: Vec<(usize, f32)> = Vec::new();
        for (joint, weight) in joints {
            match summed.iter_mut().find(|known| known.0 == joint) {
                Some(known) => known.1 += weight,
                None => summed.push((joint, weight)),
            }
        }
        let mut total = 0.0;
        for set in sets.iter_mut() {
            let (mut joints, mut weights) = ([0; 4], Vec4::ZERO);
            for lane in 0..4 {
                let heaviest = summed.iter_mut().max_by(|a, b| a.1.total_cmp(&b.1));
                if let Some((joint, weight)) = heaviest.filter(|it| it.1 > 0.0) {
                    (joints[lane], weights[lane]) = (*joint as u16, std::mem::take(weight));
                }
            }
            total += weights.element_sum();
            set.joints.push(joints);
            set.weights.push(weights);
        }
        for weights in sets.iter_mut().filter_map(|set| set.weights.last_mut()) {
            *weights /= total.max(f32::MIN_POSITIVE);
        }
    }
}

fn blend<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(
    values: &[T],
    between: &[[(u32, f32); 3]],
) -> Vec<T> {
    let present = between.iter().filter(|_| !values.is_empty());
    let term = |(vertex, weight): (u32, f32)| values[vertex as usize] * weight;
    present.map(|&[a, b, c]| term(a) + term(b) + term(c)).collect()
}
