//! One vertex's weights, given the bones' motions: least squares on the simplex.

use super::transforms::Solver;
use super::{Frame, Point, Rest, Weights};

const MOST_WEIGHTS: usize = 4;
/// How many bones are tried besides those of the vertex's neighbours, and in how many frames they
/// are chosen.
const CANDIDATES: usize = 6;
const CHOOSING_FRAMES: usize = 12;
/// What it costs to differ by a whole weight from the neighbours, as an error in every frame of this
/// share of the cloth's size. Without it, the surface has steps where one bone gives way to another.
const SMOOTHNESS: f32 = 0.01;
/// The same for differing from the vertex's own skin, once each bone stands for its parent. That
/// is how it moves in clips that were not baked.
const LOYALTY: f32 = 0.01;
const STEPS: usize = 200;

/// The joints that may move a vertex: its own anchors, and the near bones that follow it best.
pub(super) fn candidates(
    rest: &Rest,
    frames: &[Frame],
    solver: &Solver,
    vertex: usize,
) -> Vec<usize> {
    let (point, frames) =
        (rest.points[vertex], frames.iter().step_by(frames.len().div_ceil(CHOOSING_FRAMES)));
    let cost = |(joint, bone): (usize, &super::transforms::Bone)| {
        let misses =
            frames.clone().map(|it| point.moved(&it.joints[joint]).plus(-1.0, it.targets[vertex]));
        let error = misses.map(|miss| miss.dot(miss)).sum::<f32>() / frames.len() as f32;
        (error + 0.1 * bone.centre.distance_squared(point.position), joint)
    };
    let mut costs: Vec<_> = (solver.anchors..).zip(&solver.bones).map(cost).collect();
    costs.sort_by(|a, b| a.0.total_cmp(&b.0));
    costs
        .iter()
        .take(CANDIDATES)
        .map(|it| it.1)
        .chain(rest.weights[vertex].iter().map(|it| it.0))
        .collect()
}

pub(super) struct Problem<'a> {
    pub rest: &'a Rest,
    pub frames: &'a [Frame],
    /// As they were last solved.
    pub weights: &'a [Weights],
    pub parents: &'a [usize],
}

impl Problem<'_> {
    pub fn solve(&self, vertex: usize, candidates: &[usize]) -> Weights {
        let around = || self.rest.neighbours[vertex].iter().flat_map(|&other| &self.weights[other]);
        let known = around().chain(&self.weights[vertex]).map(|it| it.0);
        let mut joints: Vec<usize> = known.chain(candidates.iter().copied()).collect();
        joints.sort_unstable();
        joints.dedup();

        // The weights sum to one, so the error is their blend of each joint's own error.
        let (count, mut misses) = (joints.len(), Vec::<Point>::new());
        let mut gram = vec![0.0; count * count];
        for Frame { targets, joints: moves } in self.frames {
            misses.clear();
            misses.extend(
                joints.iter().map(|&it| {
                    self.rest.points[vertex].moved(&moves[it]).plus(-1.0, targets[vertex])
                }),
            );
            for (a, row) in gram.chunks_exact_mut(count).enumerate() {
                row[..=a].iter_mut().zip(&misses).for_each(|(sum, &b)| *sum += misses[a].dot(b));
            }
        }
        let anchors = self.frames[0].joints.len() - self.parents.len();
        let anchor =
            |joint: usize| joint.checked_sub(anchors).map_or(joint, |bone| self.parents[bone]);
        let scale = self.frames.len() as f32 * self.rest.size.powi(2);
        let [smoothness, loyalty] = [SMOOTHNESS, LOYALTY].map(|share| share * share);
        let entry = |index: usize| {
            let (a, b) = (index / count, index % count);
            let priors = smoothness * f32::from(a == b)
                + loyalty * f32::from(anchor(joints[a]) == anchor(joints[b]));
            f64::from(gram[a.max(b) * count + a.min(b)] / scale + priors)
        };
        let share = |weights: &mut dyn Iterator<Item = &(usize, f32)>, joint| {
            weights.filter(|it| it.0 == joint).map(|it| it.1).sum::<f32>()
        };
        let pull = |&joint: &usize| {
            let mean =
                share(&mut around(), joint) / self.rest.neighbours[vertex].len().max(1) as f32;
            f64::from(
                smoothness * mean
                    + loyalty * share(&mut self.rest.weights[vertex].iter(), anchor(joint)),
            )
        };
        let start =
            joints.iter().map(|&joint| f64::from(share(&mut self.weights[vertex].iter(), joint)));
        let (quadratic, linear) = (
            Vec::from_iter((0..count * count).map(entry)),
            Vec::from_iter(joints.iter().map(pull)),
        );
        let solved = sparse_minimum(&quadratic, &linear, start.collect());
        joints
            .into_iter()
            .zip(solved)
            .map(|(joint, weight)| (joint, weight as f32))
            .filter(|it| it.1 > 0.0)
            .collect()
    }
}

/// The weights with the least `w·Qw - 2 l·w`, but for the lightest being dropped until few are left.
fn sparse_minimum(quadratic: &[f64], linear: &[f64], mut weights: Vec<f64>) -> Vec<f64> {
    let mut allowed: Vec<usize> = (0..weights.len()).collect();
    loop {
        descend(quadratic, linear, &allowed, &mut weights);
        allowed.retain(|&index| weights[index] > 0.0);
        allowed.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
        match allowed[..] {
            [heaviest, .., lightest]
                if allowed.len() > MOST_WEIGHTS || weights[lightest] < 1e-3 =>
            {
                weights[heaviest] += std::mem::take(&mut weights[lightest]);
                allowed.pop();
            }
            _ => return weights,
        }
    }
}

/// Moves weight between the pair whose slopes differ most, over and over (Platt 1998).
fn descend(quadratic: &[f64], linear: &[f64], allowed: &[usize], weights: &mut [f64]) {
    let row = |index: usize| &quadratic[index * linear.len()..][..linear.len()];
    let slope = |index: usize| {
        row(index).iter().zip(&*weights).map(|(q, w)| q * w).sum::<f64>() - linear[index]
    };
    let mut slopes: Vec<f64> = (0..linear.len()).map(slope).collect();
    for _ in 0..STEPS {
        let by_slope = |a: &&usize, b: &&usize| slopes[**a].total_cmp(&slopes[**b]);
        let givers = allowed.iter().filter(|&&index| weights[index] > 0.0);
        let Some((&from, &to)) = givers.max_by(by_slope).zip(allowed.iter().min_by(by_slope))
        else {
            return;
        };
        let step =
            (slopes[from] - slopes[to]) / (row(from)[from] + row(to)[to] - 2.0 * row(from)[to]);
        if step.is_nan() || step < 1e-4 {
            return;
        }
        let step = step.min(weights[from]);
        (weights[from], weights[to]) = (weights[from] - step, weights[to] + step);
        for (slope, (gained, lost)) in slopes.iter_mut().zip(row(to).iter().zip(row(from))) {
            *slope += step * (gained - lost);
        }
    }
}

/// To whole 255ths, which a file holds in a byte each. The heaviest takes up the difference.
pub(super) fn round(weights: &mut Weights) {
    weights.sort_by(|a, b| b.1.total_cmp(&a.1));
    let Some(((_, heaviest), others)) = weights.split_first_mut() else { return };
    let mut left = 255.0;
    for (_, weight) in others {
        let steps = (*weight * 255.0).round();
        (*weight, left) = (steps / 255.0, left - steps);
    }
    *heaviest = left / 255.0;
    weights.retain(|it| it.1 > 0.0);
}
