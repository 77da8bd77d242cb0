//! Keeps the frames that close a loop out of solids.
//!
//! Halfway between two shapes that lie on either side of a leg is inside the leg. So a blend that
//! crosses something is reached in small steps from a simulated shape, and slides along what it touches.

use std::collections::BTreeSet;

use drapery_stage::Result;
use glam::{Vec3, Vec4};

use super::backdrops::Backdrops;
use super::contact::{Soup, corners};
use super::piece::Piece;
use super::skinning::Pose;

const STEPS: usize = 32;
/// A vertex that slides also rises by this share of its move, to get over the edges of facets.
const LIFT: f32 = 0.2;

/// Afterward no pose is a blend, and each crosses nothing that the simulation did not.
pub(crate) fn resolve(piece: &mut Piece, backdrops: &Backdrops) -> Result<()> {
    let triangles = piece.welded_free_triangles();
    let frames: Vec<usize> =
        (0..piece.poses.len()).filter(|&it| piece.poses[it].simulated.is_some()).collect();
    for run in frames.chunk_by(|a, b| a + 1 == *b) {
        let clear =
            |frame, solids: &Soup| clear_positions(piece, &piece.poses[frame], &triangles, solids);
        for (&frame, positions) in run.iter().zip(backdrops.map(run[0]..run[0] + run.len(), clear)?)
        {
            (piece.poses[frame].positions, piece.poses[frame].simulated) = (positions, None);
        }
    }
    Ok(())
}

fn clear_positions(piece: &Piece, pose: &Pose, triangles: &[[u32; 3]], solids: &Soup) -> Vec<Vec3> {
    let simulated = pose.simulated.as_ref().unwrap_or(&pose.positions);
    let [from, to] =
        [simulated, &pose.positions].map(|it| piece.group.skinning.place(&pose.joints, it));
    let crosses = |points: &[Vec3], triangle| solids.count_crossing(corners(points, triangle)) > 0;
    let clear: Vec<[u32; 3]> =
        triangles.iter().copied().filter(|&it| !crosses(&from, it)).collect();
    if !clear.iter().any(|&triangle| crosses(&to, triangle)) {
        return pose.positions.clone();
    }

    let mut points = from.clone();
    for step in 0..STEPS {
        let due =
            |step: usize, vertex: usize| from[vertex].lerp(to[vertex], step as f32 / STEPS as f32);
        // Each vertex lags as its neighbours do, so that one that is held up makes no spike.
        let mut lags = vec![Vec4::ZERO; from.len()];
        for triangle in triangles.iter().map(|it| it.map(|vertex| vertex as usize)) {
            let lag: Vec4 = triangle.iter().map(|&v| (points[v] - due(step, v)).extend(1.0)).sum();
            triangle.iter().for_each(|&vertex| lags[vertex] += lag);
        }
        let goal = |v: usize| due(step + 1, v) + lags[v].truncate() / lags[v].w.max(1.0);
        points = slide(&points, (0..from.len()).map(goal).collect(), &clear, solids);
    }
    let unskinned = |(vertex, &first): (usize, &u32)| {
        let back = piece.group.skinning.matrix(&pose.joints, vertex).matrix3.inverse();
        let lag = back * (points[first as usize] - to[first as usize]);
        pose.positions[vertex] + if lag.is_finite() { lag } else { Vec3::ZERO }
    };
    piece.welded.iter().enumerate().map(unskinned).collect()
}

/// `goals`, but where a triangle would cross a solid its vertices only slide, or else stay.
fn slide(
    points: &[Vec3],
    mut goals: Vec<Vec3>,
    triangles: &[[u32; 3]],
    solids: &Soup,
) -> Vec<Vec3> {
    let (mut suspects, mut has_slid) = (triangles.to_vec(), vec![false; points.len()]);
    while !suspects.is_empty() {
        suspects.retain(|&triangle| solids.count_crossing(corners(&goals, triangle)) > 0);
        let mut is_changed = vec![false; points.len()];
        for vertex in BTreeSet::from_iter(suspects.iter().flatten().map(|&it| it as usize)) {
            let (point, before) = (points[vertex], goals[vertex]);
            let away = solids.offset_of(point, f32::MAX).unwrap_or_default().normalize_or_zero();
            goals[vertex] = match std::mem::replace(&mut has_slid[vertex], true) {
                false => {
                    before - (before - point).dot(away).min(0.0) * away
                        + LIFT * before.distance(point) * away
                }
                true => point,
            };
            is_changed[vertex] = goals[vertex] != before;
        }
        suspects = triangles.to_vec();
        suspects.retain(|triangle| triangle.iter().any(|&vertex| is_changed[vertex as usize]));
    }
    goals
}
