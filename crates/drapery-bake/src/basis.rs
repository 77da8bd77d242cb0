//! Motion as a few morph targets: the principal components of the frames, about the last one.
//!
//! The components come from the frames' Gram matrix (Sirovich 1987, the method of snapshots), which
//! is small however many vertices there are. Blender clamps negative weights to zero, so each
//! component becomes up to two targets: one for each way that it goes.

use glam::{Vec3, Vec4};
use nalgebra::{DMatrix, SymmetricEigen};
use rayon::prelude::*;

use super::skinning::Pose;

/// The most frames that the components are found from. All frames are then fitted.
const SNAPSHOTS: usize = 200;
/// Components with less than this share of the first one's energy are rounding error.
const NEGLIGIBLE: f64 = 1e-12;
/// How firmly a target keeps to its component as it is fitted again. With none, targets would lean
/// on each other, and a player that drops the lightest would be far out.
const RIDGE: f64 = 0.01;

/// Frame `f` is the base plus, for each target `k`, `weights[k][f]` times `positions[k]`.
#[derive(Clone, Default)]
pub(crate) struct Basis {
    /// Never negative, and of unit length over the frames.
    pub weights: Vec<Vec<f64>>,
    pub positions: Vec<Vec<Vec3>>,
    /// Each target as a mix of the frames.
    mixes: Vec<Vec<f64>>,
}

/// The frames in which a component's weight has one sign.
struct Half<'a> {
    component: &'a [f64],
    sign: f64,
    /// The length of its weights.
    length: f64,
    /// The squared error that it takes away.
    energy: f64,
}

impl Basis {
    /// The fewest targets, up to `most`, whose root mean square error is within `tolerance`.
    pub fn fit(poses: &[Pose], base: &Pose, most: usize, tolerance: f32) -> Self {
        let offset = |pose: &Pose| difference(&pose.positions, &base.positions);
        let snapshots: Vec<Vec<Vec3>> = evenly_along_path(poses, SNAPSHOTS.max(2 * most))
            .map(|frame| offset(&poses[frame]))
            .collect();
        let components: Vec<Vec<Vec3>> = leading_eigenvectors(gram(&snapshots), most)
            .par_iter()
            .map(|mix| combine(mix, snapshots.iter().map(|s| s.iter().copied())))
            .collect();

        let project = |pose: &Pose| {
            let offset = offset(pose);
            let along: Vec<f64> = components.iter().map(|c| dot(c, &offset)).collect();
            (along, dot(&offset, &offset))
        };
        let (projections, energies): (Vec<_>, Vec<_>) = poses.par_iter().map(project).unzip();
        let columns = (0..components.len()).map(|k| projections.iter().map(|p| p[k]).collect());
        let columns = orthonormalize(columns.collect());
        let targets = fit_targets(&columns, poses, base, |pose| &pose.positions);
        let mut halves = Vec::new();
        for ((component, target), sign) in
            columns.iter().zip(&targets).flat_map(|it| [(it, 1.0), (it, -1.0)])
        {
            let share: f64 = component.iter().map(|weight| (sign * weight).max(0.0).powi(2)).sum();
            halves.push(Half {
                component,
                sign,
                length: share.sqrt(),
                energy: share * dot(target, target),
            });
        }
        halves.sort_by(|a, b| b.energy.total_cmp(&a.energy));

        // Frames that the base already fits earn no allowance, or a long rest would hide a poor fall.
        let each = f64::from(tolerance).powi(2) * base.positions.len() as f64;
        let allowed = each * energies.iter().filter(|&&energy| energy > each).count() as f64;
        let mut unexplained: f64 = energies.iter().sum();
        let needed = halves.iter().take(most).take_while(|half| {
            let is_needed = unexplained > allowed && half.energy > 0.0;
            unexplained -= half.energy;
            is_needed
        });
        let [weights, mixes] = refit(&Vec::from_iter(needed), poses.len());
        Self { positions: fit_targets(&mixes, poses, base, |pose| &pose.positions), weights, mixes }
    }

    /// The changes of normal that best go with the weights.
    pub fn normals(&self, poses: &[Pose], base: &Pose) -> Vec<Vec<Vec3>> {
        fit_targets(&self.mixes, poses, base, |pose| &pose.normals)
    }

    /// A frame as a player would show it.
    pub fn play(&self, frame: usize, base: &[Vec3]) -> Vec<Vec3> {
        let mut sum = base.to_vec();
        for (target, weights) in self.positions.iter().zip(&self.weights) {
            let weight = weights[frame] as f32;
            sum.iter_mut().zip(target).for_each(|(sum, &offset)| *sum += weight * offset);
        }
        sum
    }
}

/// The numbers of about `count` of the poses, evenly spaced by how far the cloth has moved. Spaced by time, a quick
/// fall before a long rest would get only a few.
pub(crate) fn evenly_along_path(poses: &[Pose], count: usize) -> impl Iterator<Item = usize> {
    let step = |pair: &[Pose]| {
        let moved = difference(&pair[1].positions, &pair[0].positions);
        dot(&moved, &moved).sqrt()
    };
    let steps: Vec<f64> = poses.par_windows(2).map(step).collect();
    let spacing = if poses.len() <= count { 0.0 } else { steps.iter().sum::<f64>() / count as f64 };
    let mut travelled = 0.0;
    let later = (1..).zip(steps).filter_map(move |(frame, step)| {
        travelled += step;
        (travelled > spacing).then(|| {
            travelled = 0.0;
            frame
        })
    });
    (0..poses.len().min(1)).chain(later)
}

/// The weights of some halves, and the mixes of frames that best go with them. The two halves of a
/// component need not be opposite, which wins back much of what splitting it has cost.
fn refit(halves: &[&Half], frames: usize) -> [Vec<Vec<f64>>; 2] {
    let table = |entry: fn(&Half, f64) -> f64| {
        DMatrix::from_fn(halves.len(), frames, |k, f| {
            entry(halves[k], halves[k].sign * halves[k].component[f])
        })
    };
    let weights = table(|half, weight| weight.max(0.0) / half.length);
    let split = table(|half, weight| weight * half.length);
    let gram = &weights * weights.transpose();
    let damped = (&gram + DMatrix::identity(halves.len(), halves.len()) * RIDGE).cholesky();
    let mixes = damped.map(|it| &split + it.solve(&(&weights - &gram * &split))).unwrap_or(split);
    [weights, mixes]
        .map(|table| table.row_iter().map(|row| row.iter().copied().collect()).collect())
}

/// One target for each mix of the frames.
fn fit_targets(
    mixes: &[Vec<f64>],
    poses: &[Pose],
    base: &Pose,
    array: fn(&Pose) -> &Vec<Vec3>,
) -> Vec<Vec<Vec3>> {
    let offsets = || poses.iter().map(|p| array(p).iter().zip(array(base)).map(|(&a, &b)| a - b));
    mixes.par_iter().map(|mix| combine(mix, offsets())).collect()
}

fn combine(
    shares: &[f64],
    shapes: impl Iterator<Item = impl ExactSizeIterator<Item = Vec3>>,
) -> Vec<Vec3> {
    let mut sum = Vec::new();
    for (shape, &share) in shapes.zip(shares) {
        sum.resize(shape.len(), Vec3::ZERO);
        sum.iter_mut().zip(shape).for_each(|(sum, offset)| *sum += share as f32 * offset);
    }
    sum
}

fn difference(a: &[Vec3], b: &[Vec3]) -> Vec<Vec3> {
    a.iter().zip(b).map(|(&a, &b)| a - b).collect()
}

/// Short runs are summed in f32 for speed, and their totals in f64 for accuracy.
fn dot(a: &[Vec3], b: &[Vec3]) -> f64 {
    let (a, b): (&[f32], &[f32]) = (bytemuck::cast_slice(a), bytemuck::cast_slice(b));
    let ((runs_a, rest_a), (runs_b, rest_b)) = (a.as_chunks::<64>(), b.as_chunks::<64>());
    let run = |(a, b): (&[f32; 64], &[f32; 64])| {
        let fours = a.as_chunks().0.iter().zip(b.as_chunks().0);
        let sum: Vec4 = fours.map(|(&a, &b)| Vec4::from_array(a) * Vec4::from_array(b)).sum();
        f64::from(sum.element_sum())
    };
    let rest = rest_a.iter().zip(rest_b).map(|(a, b)| f64::from(a * b));
    runs_a.iter().zip(runs_b).map(run).chain(rest).sum()
}

fn gram(shapes: &[Vec<Vec3>]) -> DMatrix<f64> {
    let row = |i: usize| shapes[..=i].iter().map(|other| dot(&shapes[i], other)).collect();
    let lower: Vec<Vec<f64>> = (0..shapes.len()).into_par_iter().map(row).collect();
    DMatrix::from_fn(shapes.len(), shapes.len(), |i, j| lower[i.max(j)][i.min(j)])
}

fn inner(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Up to `count` of them, by falling eigenvalue.
fn leading_eigenvectors(matrix: DMatrix<f64>, count: usize) -> Vec<Vec<f64>> {
    // The solver never converges on numbers that have overflowed.
    if !matrix.iter().all(|entry| entry.is_finite()) {
        return Vec::new();
    }
    let SymmetricEigen { eigenvalues, eigenvectors } = matrix.symmetric_eigen();
    let mut order: Vec<usize> = (0..eigenvalues.len()).collect();
    order.retain(|&k| eigenvalues[k] > NEGLIGIBLE * eigenvalues.max());
    order.sort_by(|&a, &b| eigenvalues[b].total_cmp(&eigenvalues[a]));
    order.iter().take(count).map(|&k| eigenvectors.column(k).iter().copied().collect()).collect()
}

/// Gram-Schmidt, twice over. Vectors that add nothing to those before them are dropped.
fn orthonormalize(vectors: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    let mut kept: Vec<Vec<f64>> = Vec::new();
    for mut vector in vectors {
        let before = inner(&vector, &vector).sqrt();
        for other in kept.iter().chain(&kept) {
            let along = inner(&vector, other);
            vector.iter_mut().zip(other).for_each(|(value, other)| *value -= along * other);
        }
        let length = inner(&vector, &vector).sqrt();
        if length > 1e-12 * before {
            kept.push(vector.into_iter().map(|value| value / length).collect());
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each vertex moves in a frame of its own, and each a little farther than the last. Such close
    /// eigenvalues are the ones that an iteration finds last.
    #[test]
    fn the_error_is_the_least_that_so_many_targets_can_have() {
        let (count, kept) = (40, 5);
        let reach = |vertex: usize| 1.0 + 0.002 * vertex as f32;
        let base = Pose { positions: vec![Vec3::ZERO; count], ..Pose::default() };
        let mut poses = vec![base.clone(); count];
        (0..count).for_each(|frame| poses[frame].positions[frame].x = reach(frame));

        let basis = Basis::fit(&poses, &base, kept, 0.0);
        for (frame, pose) in poses.iter().enumerate() {
            let missed = difference(&basis.play(frame, &base.positions), &pose.positions);
            // Eckart and Young: the best fit keeps the largest motions whole, and none of the rest.
            let least = if frame < count - kept { reach(frame) } else { 0.0 };
            assert!((dot(&missed, &missed).sqrt() - f64::from(least)).abs() < 1e-5, "{frame}");
        }
    }

    #[test]
    fn cloth_that_does_not_move_needs_no_targets() {
        let still = Pose { positions: vec![Vec3::X; 3], ..Pose::default() };
        assert!(Basis::fit(&vec![still.clone(); 4], &still, 30, 0.0).positions.is_empty());
    }
}
