//! Fewer triangles, on some of the simulated vertices.
//!
//! Edges collapse by quadric error (Garland and Heckbert 1997), which keeps hems and silhouettes.
//! A large triangle cuts the corner of whatever the cloth lies on, so it is then lifted clear.

use std::collections::{HashMap, HashSet};

use drapery_geom::{TriangleBvh, boundary, components, edges};
use drapery_scene::Topology;
use drapery_stage::{Error, Result, ensure};
use glam::Vec3;
use meshoptimizer_rs::{
    Attributes, Positions, SimplifyOptions, SimplifySettings, Workspace, simplify_with_attributes,
};

use super::backdrops::Backdrops;
use super::basis::evenly_along_path;
use super::contact::{Soup, corners};
use super::finish::{Finishing, Origin};
use super::group::Group;
use super::normal_map;
use super::piece::Piece;
use super::skinning::Pose;

/// How many frames of a motion have a say in which vertices stay, besides the base shape.
const FRAMES: usize = 8;
/// The gap kept from solids, as a share of the cloth's size.
const CLEARANCE: f32 = 8e-4;
/// Each round lifts a triangle that is still too near by a clearance, times this to its number.
const GROWTH: f32 = 1.08;
const ROUNDS: i32 = 32;

/// The piece with at most `most` triangles once it is finished. Doubts are added to `warnings`.
pub(crate) fn reduce(
    mut fine: Piece,
    finishing: Finishing,
    most: usize,
    backdrops: &Backdrops,
    warnings: &mut Vec<String>,
) -> Result<Piece> {
    if finished_count(&fine, finishing, &fine.group.triangles) <= most {
        return Ok(fine);
    }
    let solids = backdrops.last()?;
    untuck(&mut fine, &solids);
    let (mut wanted, mut triangles) = (most.min(fine.group.triangles.len()), Vec::new());
    let indices = merged_triangles(&mut fine)?;
    // A rim's share of the budget is not known until the hem has been reduced.
    while wanted > 0 {
        triangles = simplify(&fine, &indices, wanted)?;
        match finished_count(&fine, finishing, &triangles) {
            count if count <= most => break,
            count => wanted = (wanted - 1).min(wanted * most / count),
        }
    }
    let cause = format_args!("the cloth's hems and seams need more than {most} triangles");
    ensure(wanted > 0 && !triangles.is_empty(), cause)?;

    let mut is_kept = vec![false; fine.welded.len()];
    triangles.as_flattened().iter().for_each(|&vertex| is_kept[vertex as usize] = true);
    fine.group.edit(|_, vertices, geometry| {
        if geometry.topology != Topology::Triangles {
            is_kept[vertices].fill(true);
        }
    })?;
    let mut origins = Origin::unfinished(is_kept.len());
    origins.retain(|origin| is_kept[origin.first() as usize]);
    let kept: Vec<u32> = origins.iter().map(|origin| origin.first()).collect();
    let renumbered: Vec<_> =
        triangles.iter().map(|it| it.map(|v| kept.partition_point(|&k| k < v) as u32)).collect();
    let (mut group, _) = fine.group.resampled(&origins, &renumbered)?;

    let lift = Lift::new(&fine, &triangles, &kept);
    let base = lift.pose(&fine.base, &solids);
    let poses = backdrops
        .map(0..fine.poses.len(), |frame, solids| lift.pose(&fine.poses[frame], solids))?;
    group.shape(&base)?;
    fine.group.shape(&fine.base)?;
    for (coarse, fine) in group.members.iter_mut().zip(&fine.group.members) {
        warnings.extend(normal_map::add(&mut coarse.mesh, &fine.mesh)?);
    }
    Ok(Piece::new(group, base, poses))
}

/// Frees each held patch that is nowhere in the body. Its triangles will grow, and must keep clear.
fn untuck(piece: &mut Piece, solids: &Soup) {
    let (placed, Group { triangles, is_tucked, .. }) = (piece.placed(), &mut piece.group);
    let first = |vertex: u32| piece.welded[vertex as usize];
    let links =
        triangles.iter().flat_map(edges).filter(|ends| ends.iter().all(|&v| is_tucked[v as usize]));
    let patch_of = components(placed.len(), links.map(|ends| ends.map(first)));
    let crossing = triangles.iter().filter(|&&it| solids.count_crossing(corners(&placed, it)) > 0);
    let sunk: HashSet<u32> =
        crossing.flatten().map(|&vertex| patch_of[first(vertex) as usize]).collect();
    (0..)
        .zip(is_tucked)
        .for_each(|(v, is_tucked)| *is_tucked &= sunk.contains(&patch_of[first(v) as usize]));
}

fn finished_count(piece: &Piece, finishing: Finishing, triangles: &[[u32; 3]]) -> usize {
    let split = if finishing.smooth { 2 } else { 1 };
    let face = split * split * triangles.len();
    let welded = || Vec::from_iter(triangles.iter().map(|it| it.map(|v| piece.welded[v as usize])));
    finishing.thickness.map_or(face, |_| 2 * face + 2 * split * boundary(&welded()).len())
}

/// The triangles, on one of each primitive's vertices that differ in nothing. A split between them
/// would be kept as a seam.
fn merged_triangles(piece: &mut Piece) -> Result<Vec<[u32; 3]>> {
    let mut firsts = Vec::new();
    piece.group.edit(|_, vertices, geometry| {
        let mut seen = HashMap::new();
        for (own, vertex) in vertices.enumerate() {
            let uvs = geometry.uvs.iter().flat_map(|set| set[own].to_array());
            let colors = geometry.colors.iter().flat_map(|set| set[own].to_array());
            let key = (piece.welded[vertex], Vec::from_iter(uvs.chain(colors).map(f32::to_bits)));
            firsts.push(*seen.entry(key).or_insert(vertex as u32));
        }
    })?;
    Ok(piece.group.triangles.iter().map(|it| it.map(|vertex| firsts[vertex as usize])).collect())
}

fn simplify(piece: &Piece, triangles: &[[u32; 3]], wanted: usize) -> Result<Vec<[u32; 3]>> {
    let positions: Vec<[f32; 3]> = piece.placed().iter().map(Vec3::to_array).collect();
    let frames = evenly_along_path(&piece.poses, FRAMES).take(FRAMES);
    let shapes: Vec<_> = frames
        .map(|f| piece.group.skinning.place(&piece.base.joints, &piece.poses[f].positions))
        .collect();
    let extent = piece.bounds().size().max_element();
    let moves = (0..positions.len())
        .flat_map(|v| shapes.iter().flat_map(move |shape| (shape[v] / extent).to_array()));
    let (moves, width): (Vec<f32>, _) = (moves.collect(), 3 * shapes.len());
    let weights = vec![(shapes.len() as f32).sqrt().recip(); width];
    let run = |options| {
        let settings =
            SimplifySettings { target_index_count: 3 * wanted, target_error: 1.0, options };
        let attributes = Attributes::from_interleaved(&moves, positions.len(), width, width, 0)?;
        let (points, workspace) = (Positions::from_packed(&positions), &mut Workspace::default());
        simplify_with_attributes(
            triangles.as_flattened(),
            points,
            attributes,
            &weights,
            None,
            settings,
            workspace,
        )
    };
    let reduced = run(SimplifyOptions::REGULARIZE_LIGHT);
    let reduced = reduced
        .map_err(|cause| Error::invalid(format_args!("the cloth cannot be reduced: {cause}")))?;
    Ok(reduced.indices.as_chunks().0.to_vec())
}

/// Takes a reduced surface out of solids, toward the side that the fine one is on.
struct Lift<'a> {
    fine: &'a Piece,
    kept: &'a [u32],
    /// Welded, each with a fine vertex near its middle.
    triangles: Vec<([u32; 3], u32)>,
    size: f32,
}

impl<'a> Lift<'a> {
    fn new(fine: &'a Piece, triangles: &[[u32; 3]], kept: &'a [u32]) -> Self {
        let placed = fine.placed();
        let tree = TriangleBvh::new(&placed, &fine.group.triangles);
        let with_witness = |triangle: &[u32; 3]| {
            let middle = triangle.iter().map(|&vertex| placed[vertex as usize]).sum::<Vec3>() / 3.0;
            let hit = tree.nearest_point(middle, f32::MAX)?;
            let witness = fine.group.triangles[hit.triangle][hit.barycentric.max_position()];
            Some((triangle.map(|vertex| fine.welded[vertex as usize]), witness))
        };
        let free =
            triangles.iter().filter(|it| !it.iter().any(|&v| fine.group.is_tucked[v as usize]));
        Self { triangles: free.filter_map(with_witness).collect(), size: fine.size(), fine, kept }
    }

    fn pose(&self, pose: &Pose, solids: &Soup) -> Pose {
        let positions = self.lifted(pose, solids);
        let normals = self.kept.iter().map(|&vertex| pose.normals[vertex as usize]).collect();
        Pose { positions, normals, simulated: None, joints: pose.joints.clone() }
    }

    /// The positions of the vertices that are kept.
    fn lifted(&self, Pose { positions, joints, .. }: &Pose, solids: &Soup) -> Vec<Vec3> {
        let (skinning, clearance) = (&self.fine.group.skinning, CLEARANCE * self.size);
        let simulated = skinning.place(joints, positions);
        let (mut lifted, mut suspects) = (simulated.clone(), self.triangles.clone());
        for round in 0..ROUNDS {
            let mut ways = HashMap::<u32, Vec3>::new();
            for &(triangle, witness) in &suspects {
                let at @ [a, b, c] = corners(&lifted, triangle);
                if solids.touches(at, clearance / 2.0) {
                    let offsets = triangle
                        .into_iter()
                        .chain([witness])
                        .filter_map(|v| solids.offset_of(simulated[v as usize], self.size));
                    let away: Vec3 = offsets
                        .map(|offset| offset / (offset.length_squared() + clearance * clearance))
                        .sum();
                    let normal = Vec3::from((b - a).cross(c - a)).normalize_or_zero();
                    let way = (normal * normal.dot(away) + 0.25 * away).normalize_or_zero();
                    triangle.iter().for_each(|&vertex| *ways.entry(vertex).or_default() += way);
                }
            }
            for (&vertex, way) in &ways {
                lifted[vertex as usize] +=
                    way.normalize_or_zero() * clearance * GROWTH.powi(round) / 2.0;
            }
            suspects.clone_from(&self.triangles);
            suspects.retain(|it| it.0.iter().any(|vertex| ways.contains_key(vertex)));
        }
        let unskinned = |&vertex: &u32| {
            let (vertex, first) = (vertex as usize, self.fine.welded[vertex as usize] as usize);
            let lift = skinning.matrix(joints, vertex).matrix3.inverse()
                * (lifted[first] - simulated[first]);
            positions[vertex] + if lift.is_finite() { lift } else { Vec3::ZERO }
        };
        self.kept.iter().map(unskinned).collect()
    }
}
