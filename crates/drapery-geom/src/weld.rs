//! Treating vertices that share a position as one, as those on either side of a seam do.

use std::collections::HashMap;

use glam::Vec3;

/// For each vertex, the first that has the same position.
pub fn weld(positions: &[Vec3]) -> Vec<u32> {
    let mut first = HashMap::new();
    // Adding zero makes -0 and 0 one number.
    let key = |position: Vec3| (position + 0.0).to_array().map(f32::to_bits);
    (0..).zip(positions).map(|(i, &position)| *first.entry(key(position)).or_insert(i)).collect()
}

/// Unit normals that are weighted by angle and take no notice of seams.
pub fn smooth_normals(positions: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Vec3> {
    let (welded, mut sums) = (weld(positions), vec![Vec3::ZERO; positions.len()]);
    for triangle in triangles {
        for corner in 0..3 {
            let [a, b, c] = [0, 1, 2].map(|k| positions[triangle[(corner + k) % 3] as usize]);
            if let Some(normal) = (b - a).cross(c - a).try_normalize() {
                let sum = &mut sums[welded[triangle[corner] as usize] as usize];
                *sum += normal * (b - a).angle_between(c - a);
            }
        }
    }
    welded.iter().map(|&vertex| sums[vertex as usize].normalize_or(Vec3::Y)).collect()
}
