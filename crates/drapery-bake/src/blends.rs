//! Keeps the frames that close a loop out of solids.
//!
//! Halfway between two shapes that lie on either side of a leg is inside the leg. So a blend that
//! crosses something is reached in small steps from a simulated shape, and stops where it touches.

use drapery_geom::edges;
use drapery_stage::Result;
use glam::Vec3;

use super::backdrops::Backdrops;
use super::contact::{Soup, corners};
use super::piece::Piece;
use super::skinning::Pose;

const STEPS: usize = 24;
/// A vertex goes at most this share of an edge farther than a neighbour that has stopped.
const SHEAR: f32 = 0.2;

/// Afterward no pose is a blend, and each crosses nothing that the simulation did not.
pub(crate) fn resolve(piece: &mut Piece, backdrops: &Backdrops) -> Result<()> {
    let free = piece.group.free_triangles().into_iter();
    let triangles: Vec<_> = free.map(|it| it.map(|vertex| piece.welded[vertex as usize])).collect();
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

    let mut shares = vec![0.0_f32; from.len()];
    for _ in 0..STEPS {
        let mut next: Vec<f32> =
            shares.iter().map(|share| (share + 1.0 / STEPS as f32).min(1.0)).collect();
        for [a, b] in triangles
            .iter()
            .flat_map(edges)
            .flat_map(|[a, b]| [[a, b], [b, a]])
            .map(|it| it.map(|v| v as usize))
        {
            let lead = SHEAR * from[a].distance(from[b]) / from[a].distance(to[a]);
            next[a] = next[a].min(shares[b] + lead.max(1.0 / STEPS as f32));
        }
        let mut suspects = clear.clone();
        while !suspects.is_empty() {
            let points: Vec<Vec3> = (0..from.len()).map(|v| from[v].lerp(to[v], next[v])).collect();
            let mut is_stopped = vec![false; from.len()];
            for vertex in
                suspects.iter().filter(|&&it| crosses(&points, it)).flatten().map(|&v| v as usize)
            {
                is_stopped[vertex] |=
                    std::mem::replace(&mut next[vertex], shares[vertex]) != shares[vertex];
            }
            suspects = clear
                .iter()
                .copied()
                .filter(|it| it.iter().any(|&v| is_stopped[v as usize]))
                .collect();
        }
        shares = next;
    }
    let share = |vertex: usize| shares[piece.welded[vertex] as usize];
    (0..from.len())
        .map(|vertex| simulated[vertex].lerp(pose.positions[vertex], share(vertex)))
        .collect()
}
