//! The first guess at the bones: patches that move almost rigidly, found by splitting the least
//! rigid ones in two until there are enough (Linde, Buzo and Gray 1980).

use glam::Affine3A;
use rayon::prelude::*;

use super::transforms::best_move;
use super::{Frame, Rest, TOLERANCE};

/// How many of the frames are looked at.
const FRAMES: usize = 24;
/// Each round splits one cluster in this many.
const SPLIT_ONE_IN: usize = 4;
/// How many rows of vertices may then change sides.
const SHIFTS: usize = 4;
const SMALLEST: usize = 4;

/// At most `most` clusters, which have all the `free` vertices.
pub(super) fn find(rest: &Rest, frames: &[Frame], free: &[usize], most: usize) -> Vec<Vec<usize>> {
    let frames: Vec<&Frame> = frames.iter().step_by(frames.len().div_ceil(FRAMES)).collect();
    let fit = |cluster: &Vec<usize>| {
        let best = |frame: &&Frame| {
            best_move(cluster.iter().map(|&v| (1.0, rest.points[v], frame.targets[v])))
        };
        Vec::from_iter(frames.iter().map(best))
    };
    let error = |moves: &[Affine3A], vertex: usize| {
        let misses = moves
            .iter()
            .zip(&frames)
            .map(|(by, frame)| rest.points[vertex].moved(by).plus(-1.0, frame.targets[vertex]));
        misses.map(|miss| miss.dot(miss)).sum::<f32>()
    };
    let allowed = (TOLERANCE * rest.size).powi(2) * frames.len() as f32;

    let mut clusters = Vec::from_iter((!free.is_empty()).then(|| free.to_vec()));
    // A round can lose a cluster to its neighbours, so the rounds are counted too.
    for _ in 0..2 * most {
        let total = |cluster: &Vec<usize>| {
            let moves = fit(cluster);
            cluster.iter().map(|&vertex| error(&moves, vertex)).sum::<f32>()
        };
        let mut worst: Vec<(usize, f32)> = clusters.par_iter().map(total).enumerate().collect();
        worst.retain(|&(index, total)| {
            clusters[index].len() >= 2 * SMALLEST && total > allowed * clusters[index].len() as f32
        });
        worst.sort_by(|a, b| b.1.total_cmp(&a.1));
        worst.truncate(clusters.len().div_ceil(SPLIT_ONE_IN).min(most - clusters.len()));
        if worst.is_empty() {
            break;
        }
        for (index, _) in worst {
            let half = halve(rest, &frames, &mut clusters[index]);
            clusters.push(half);
        }
        for _ in 0..SHIFTS {
            let moves: Vec<_> = clusters.par_iter().map(fit).collect();
            let mut labels = vec![None; rest.points.len()];
            for (label, cluster) in clusters.iter_mut().enumerate() {
                cluster.drain(..).for_each(|vertex| labels[vertex] = Some(label));
            }
            let choose = |&vertex: &usize| {
                let mut options: Vec<usize> = rest.neighbours[vertex]
                    .iter()
                    .chain([&vertex])
                    .filter_map(|&v| labels[v])
                    .collect();
                options.sort_unstable();
                options.dedup();
                let cost = |label: &usize| error(&moves[*label], vertex);
                options.into_iter().min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or(0)
            };
            let chosen: Vec<usize> = free.par_iter().map(choose).collect();
            free.iter().zip(chosen).for_each(|(&vertex, label)| clusters[label].push(vertex));
            clusters.retain(|cluster| !cluster.is_empty());
        }
    }
    clusters
}

/// Splits off the half that is nearer to one of the cluster's two ends, over all the frames.
fn halve(rest: &Rest, frames: &[&Frame], cluster: &mut Vec<usize>) -> Vec<usize> {
    let gap = |a: usize, b: usize| {
        let shapes = frames.iter().map(|frame| &frame.targets).chain([&rest.points]);
        shapes.map(|shape| shape[a].position.distance_squared(shape[b].position)).sum::<f32>()
    };
    let farthest = |from: usize| {
        cluster
            .iter()
            .copied()
            .max_by(|&a, &b| gap(from, a).total_cmp(&gap(from, b)))
            .unwrap_or(from)
    };
    let one_end = farthest(cluster[0]);
    let other_end = farthest(one_end);
    let mut keyed: Vec<_> =
        cluster.iter().map(|&v| (gap(v, one_end) - gap(v, other_end), v)).collect();
    keyed.sort_by(|a, b| a.0.total_cmp(&b.0));
    *cluster = keyed.into_iter().map(|it| it.1).collect();
    cluster.split_off(cluster.len() / 2)
}
