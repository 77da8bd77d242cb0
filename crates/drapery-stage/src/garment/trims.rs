//! Buttons, pockets and piping: the loose parts of a mesh that are too small to be cloth themselves.

use std::collections::BTreeMap;

use drapery_geom::{TriangleBvh, boundary, components, edges};

use super::{Welded, area};

/// A trim has less than this share of the area of the largest part.
const SMALL: f32 = 0.12;
/// It lies within this share of the garment's size from the larger parts. A closed one, such as a
/// brooch, need only come that near.
const NEAR: f32 = 0.03;

/// For each triangle, whether it is cloth and not a trim.
pub(crate) fn without_trims(surface: &Welded) -> Vec<bool> {
    let Welded { points, triangles, size, .. } = surface;
    let part_of = components(points.len(), triangles.iter().flat_map(edges));
    let mut parts = BTreeMap::<u32, Vec<[u32; 3]>>::new();
    triangles.iter().for_each(|&it| parts.entry(part_of[it[0] as usize]).or_default().push(it));
    let largest = parts.values().map(|part| area(points, part)).fold(0.0, f32::max);
    let (small, large): (Vec<_>, Vec<_>) =
        parts.into_values().partition(|part| area(points, part) < SMALL * largest);

    let mut is_cloth = vec![true; points.len()];
    if !small.is_empty() {
        let tree = TriangleBvh::new(points, &large.concat());
        let is_near =
            |&vertex: &u32| tree.nearest_point(points[vertex as usize], NEAR * size).is_some();
        for part in small {
            let mut vertices = part.as_flattened().iter();
            let is_trim = if boundary(&part).is_empty() {
                vertices.any(is_near)
            } else {
                vertices.all(is_near)
            };
            is_cloth[part_of[part[0][0] as usize] as usize] = !is_trim;
        }
    }
    triangles.iter().map(|triangle| is_cloth[part_of[triangle[0] as usize] as usize]).collect()
}
