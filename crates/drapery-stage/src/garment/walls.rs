//! Garments that are modelled with a thickness or a lining. One wall is enough to simulate, and it
//! is the inner one, since that is what meets the body.

use std::collections::{BTreeMap, HashMap};

use drapery_geom::{Ray, TriangleBvh, components, edges};
use drapery_scene::Aabb;
use glam::Vec3;

use super::{Welded, area, area_vector, corners};

/// Walls are at most this share of the garment's size apart.
const THICKEST: f32 = 0.035;
/// A garment is double-walled if this share of its area has another wall behind it.
const MOSTLY: f32 = 0.7;
/// Triangles face opposite ways if their normals have a dot product below this.
const OPPOSED: f32 = -0.5;
/// A patch with less than this share of the largest one's area is part of a rim or a trim.
const SCRAP: f32 = 0.02;

/// The welded triangles to simulate: all of them, unless there are two walls.
pub(crate) fn one_wall(surface: &Welded) -> Vec<[u32; 3]> {
    let Welded { points, triangles, .. } = surface;
    let normals: Vec<Vec3> = triangles.iter().map(|&it| area_vector(points, it)).collect();
    let twins = twins(surface, &normals);
    let backed = normals.iter().zip(&twins).filter(|it| it.1.is_some()).map(|it| it.0.length());
    if backed.sum::<f32>() < MOSTLY * area(points, triangles) {
        return triangles.clone();
    }

    let patch_of = patches(triangles, &normals, &twins);
    let middle = Aabb::from_points(points.iter().copied()).center().unwrap_or_default();
    let mut patches = BTreeMap::<u32, Patch>::new();
    for (triangle, twin) in twins.iter().enumerate().filter_map(|(t, twin)| Some((t, (*twin)?))) {
        let (patch, normal) = (patches.entry(patch_of[triangle]).or_default(), normals[triangle]);
        patch.area += normal.length();
        patch.inward += normal.dot(middle - points[triangles[triangle][0] as usize]);
        *patch.behind.entry(patch_of[twin]).or_default() += normal.length();
    }
    let largest = patches.values().map(|patch| patch.area).fold(0.0, f32::max);
    let mut patches: Vec<_> =
        patches.into_iter().filter(|it| it.1.area >= SCRAP * largest).collect();
    patches.sort_by(|a, b| b.1.inward.total_cmp(&a.1.inward));
    let mut is_kept = vec![false; triangles.len()];
    for (first, Patch { area, behind, .. }) in patches {
        let covered: f32 = behind.iter().filter(|it| is_kept[*it.0 as usize]).map(|it| it.1).sum();
        is_kept[first as usize] = covered < 0.5 * area;
    }
    triangles.iter().zip(patch_of).filter(|it| is_kept[it.1 as usize]).map(|it| *it.0).collect()
}

/// A stretch of one wall.
#[derive(Default)]
struct Patch {
    area: f32,
    /// How much it faces the garment's middle.
    inward: f32,
    /// How much of its area each other patch lies behind.
    behind: BTreeMap<u32, f32>,
}

/// For each triangle, the one that is back to back with it, if any is. A rim has none.
fn twins(Welded { points, triangles, size, .. }: &Welded, normals: &[Vec3]) -> Vec<Option<usize>> {
    let (tree, reach) = (TriangleBvh::new(points, triangles), THICKEST * size);
    let twin = |(&triangle, normal): (&[u32; 3], &Vec3)| {
        let (middle, normal) =
            (corners(points, triangle).iter().sum::<Vec3>() / 3.0, normal.try_normalize()?);
        // From just in front, so that a wall in the very same place is found.
        let hits = tree.all_hits(&Ray::new(middle + 1e-3 * reach * normal, -normal), reach);
        hits.iter()
            .map(|hit| hit.triangle)
            .find(|&t| normals[t].normalize_or_zero().dot(normal) < OPPOSED)
    };
    triangles.iter().zip(normals).map(twin).collect()
}

/// For each triangle, the first of its patch. Rims and knife edges part patches.
fn patches(triangles: &[[u32; 3]], normals: &[Vec3], twins: &[Option<usize>]) -> Vec<u32> {
    let mut sides = HashMap::<[u32; 2], Vec<u32>>::new();
    for (index, triangle) in (0..).zip(triangles).filter(|it| twins[it.0 as usize].is_some()) {
        edges(triangle).into_iter().for_each(|edge| sides.entry(edge).or_default().push(index));
    }
    let normal = |triangle: u32| normals[triangle as usize].normalize_or_zero();
    let across = sides.iter().filter_map(|(&[a, b], ours)| Some((ours, sides.get(&[b, a])?)));
    let links = across.flat_map(|(ours, theirs)| {
        let bend = |a: u32, b: &&u32| normal(a).dot(normal(**b));
        let flattest = move |a: u32| theirs.iter().max_by(|b, c| bend(a, b).total_cmp(&bend(a, c)));
        ours.iter().filter_map(move |&a| Some([a, *flattest(a)?]))
    });
    components(triangles.len(), links.filter(|&[a, b]| normal(a).dot(normal(b)) > OPPOSED))
}
