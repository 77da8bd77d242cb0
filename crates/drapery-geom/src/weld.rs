//! Treating vertices that share a position as one, as those on either side of a seam do.

use std::collections::HashMap;

use glam::Vec3;

use crate::{Aabb, Bvh, components};

/// For each vertex, the first that has the same position.
pub fn weld(positions: &[Vec3]) -> Vec<u32> {
    let mut first = HashMap::new();
    // Adding zero makes -0 and 0 one number.
    let key = |position: Vec3| (position + 0.0).to_array().map(f32::to_bits);
    (0..).zip(positions).map(|(i, &position)| *first.entry(key(position)).or_insert(i)).collect()
}

/// The same, for vertices that are within `tolerance` of each other on every axis.
pub fn weld_within(positions: &[Vec3], tolerance: f32) -> Vec<u32> {
    let exact = weld(positions);
    let mut links: Vec<[u32; 2]> =
        (0..).zip(&exact).map(|(vertex, &first)| [vertex, first]).collect();
    let firsts: Vec<u32> = links.iter().filter(|[a, b]| a == b).map(|link| link[0]).collect();
    let point = |vertex: u32| Aabb::from_points([positions[vertex as usize]]);
    let tree = Bvh::new(firsts.iter().copied().map(point));
    for &vertex in &firsts {
        let region = point(vertex).padded(tolerance);
        tree.query(
            |bounds| bounds.intersects(&region),
            |i| links.extend(region.intersects(&point(firsts[i])).then_some([vertex, firsts[i]])),
        );
    }
    components(positions.len(), links)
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
