//! A cloth's motion as a skin with added joints: smooth skinning decomposition with rigid bones
//! (Le and Deng 2012).
//!
//! The vertices are split into clusters that move almost rigidly. Then weights and bone motions are
//! solved in turn. The joints that the cloth already has stay in the skin, and each bone is a child
//! of one, so in a clip that was not baked the cloth still follows its wearer.

mod clear;
mod clusters;
mod skeleton;
mod transforms;
mod weights;

use drapery_geom::{edges, invert_affine};
use drapery_scene::Scene;
use drapery_stage::Result;
use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A};
use rayon::prelude::*;

use self::skeleton::Anchors;
use self::transforms::Solver;
use super::backdrops::Backdrops;
use super::basis::evenly_along_path;
use super::guard::Guard;
use super::piece::Piece;
use super::skinning::blend;

/// How many times the weights are solved.
const ITERATIONS: usize = 16;
/// Sweeps over the bones between those, and for each frame at the end.
const SWEEPS: [usize; 2] = [3, 24];
/// The weights are learned from about this many vertices summed over frames, and so many frames.
const SAMPLES: usize = 800_000;
const FRAMES: [usize; 2] = [24, 500];
/// A normal counts as a point this share of the cloth's size away. Skinning only turns normals, so
/// a fit to positions alone would be shaded wrongly.
const NORMAL_LENGTH: f32 = 0.015;
/// A vertex needs no bone if its own skin keeps it within this share of the cloth's size.
const TOLERANCE: f32 = 1e-4;

/// Joints with weights that sum to one: four at most.
type Weights = Vec<(usize, f32)>;

/// A vertex with its normal, which is [`NORMAL_LENGTH`] long.
#[derive(Clone, Copy, Default)]
struct Point {
    position: Vec3A,
    normal: Vec3A,
}

impl Point {
    fn moved(self, by: &Affine3A) -> Self {
        Self {
            position: by.transform_point3a(self.position),
            normal: by.transform_vector3a(self.normal),
        }
    }

    fn plus(self, share: f32, other: Self) -> Self {
        Self {
            position: self.position + share * other.position,
            normal: self.normal + share * other.normal,
        }
    }

    fn dot(self, other: Self) -> f32 {
        (self.position * other.position + self.normal * other.normal).element_sum()
    }
}

/// The positions and normals that are skinned.
struct Shape {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    /// Whether it is the piece's base. If not, the bones rest as the last frame has them.
    is_base: bool,
}

/// What is to be matched at one moment.
struct Frame {
    targets: Vec<Point>,
    /// Each joint's move from the base pose, in the scene's space: the anchors, then the bones.
    joints: Vec<Affine3A>,
}

/// The welded surface in its base pose, in the scene's space.
struct Rest {
    points: Vec<Point>,
    neighbours: Vec<Vec<usize>>,
    /// On the anchors, before there were bones.
    weights: Vec<Weights>,
    size: f32,
}

pub(crate) struct Bones {
    anchors: Anchors,
    /// The anchor that each bone is a child of, and the middle of what it moves.
    bones: Vec<(usize, Vec3)>,
    /// These two are for each of the piece's vertices. The shape is in the scene's space.
    shape: Shape,
    weights: Vec<Weights>,
    /// See [`Frame::joints`].
    frames: Vec<Vec<Affine3A>>,
}

impl Bones {
    /// `scene` is the one that will be written. A cloth that `never_rests` need not keep its base
    /// shape, whose wrinkles would show in every frame.
    pub fn fit(
        piece: &Piece,
        scene: &Scene,
        (most, never_rests): (usize, bool),
        backdrops: &Backdrops,
    ) -> Result<Self> {
        let (anchors, size) = (Anchors::new(piece, scene), piece.size());
        let firsts: Vec<usize> =
            (0..piece.welded.len()).filter(|&v| piece.welded[v] as usize == v).collect();
        let number = |vertex: u32| {
            firsts.partition_point(|&first| first < piece.welded[vertex as usize] as usize)
        };
        let points = |[positions, normals]: [Vec<Vec3>; 2]| {
            let point = |&v: &usize| Point {
                position: positions[v].into(),
                normal: (NORMAL_LENGTH * size * normals[v]).into(),
            };
            Vec::from_iter(firsts.iter().map(point))
        };
        let frame = |index: usize| Frame {
            targets: points(piece.ideal(index)),
            joints: anchors.moves(piece, index),
        };

        let mut neighbours = vec![Vec::new(); firsts.len()];
        for [a, b] in piece.group.triangles.iter().flat_map(edges).map(|edge| edge.map(number)) {
            for (from, to) in [(a, b), (b, a)] {
                if !neighbours[from].contains(&to) {
                    neighbours[from].push(to);
                }
            }
        }
        let weights = firsts.iter().map(|&vertex| anchors.weights(piece, vertex)).collect();
        let mut rest = Rest {
            points: points(piece.group.skinning.in_scene(&piece.base)),
            neighbours,
            weights,
            size,
        };
        let base_normals: Vec<Vec3> =
            rest.points.iter().map(|it| it.normal.normalize_or(Vec3A::Y).into()).collect();
        let count = (SAMPLES / firsts.len()).clamp(FRAMES[0], FRAMES[1]);
        let examples: Vec<usize> = evenly_along_path(&piece.poses, count).collect();
        let (weights, parents) =
            learn(&mut rest, examples.into_par_iter().map(frame).collect(), most, never_rests);

        let solver = Solver::new(&rest, &weights, &parents, anchors.count());
        let weights: Vec<Weights> =
            (0..piece.welded.len() as u32).map(|v| weights[number(v)].clone()).collect();
        let ([_, mut normals], mut positions) =
            (piece.group.skinning.in_scene(&piece.base), piece.placed());
        for vertex in (0..positions.len()).filter(|_| never_rests) {
            let first = piece.welded[vertex];
            let Point { position, normal } = rest.points[number(first)];
            let turn = Quat::from_rotation_arc(
                base_normals[number(first)],
                Vec3::from(normal).normalize_or(base_normals[number(first)]),
            );
            (positions[vertex], normals[vertex]) = (position.into(), turn * normals[vertex]);
        }
        let (guard, shape) =
            (Guard::new(piece), Shape { positions, normals, is_base: !never_rests });
        let frames = backdrops.map(0..piece.poses.len(), |index, solids| {
            let mut frame = frame(index);
            solver.start(&mut frame);
            solver.sweep(&mut frame, SWEEPS[1]);
            let search = |played: &[Vec3]| guard.search(index, played, &guard.triangles, solids);
            clear::keep_clear(&solver, &mut frame.joints, (&shape.positions, &weights), search);
            frame.joints
        })?;
        let bones = parents
            .iter()
            .zip(&solver.bones)
            .map(|(&parent, bone)| (parent, bone.centre.into()))
            .collect();
        Ok(Self { anchors, bones, shape, weights, frames })
    }

    /// A frame as a player would show it, in the scene's space.
    pub fn play(&self, frame: usize) -> Vec<Vec3> {
        skin(&self.shape.positions, &self.weights, &self.frames[frame])
    }

    pub fn count(&self) -> usize {
        self.bones.len()
    }
}

fn skin(points: &[Vec3], weights: &[Weights], joints: &[Affine3A]) -> Vec<Vec3> {
    points
        .iter()
        .zip(weights)
        .map(|(&at, weights)| blend(joints, weights).transform_point3(at))
        .collect()
}

/// The point that `weights` skin to a vertex's targets with the least error.
fn best_point(frames: &[Frame], vertex: usize, weights: &Weights) -> Option<Point> {
    let (mut gram, mut sum) = (Mat3A::ZERO, Point::default());
    for Frame { targets, joints } in frames {
        let Affine3A { matrix3, translation } = blend(joints, weights);
        let back = Affine3A {
            matrix3: matrix3.transpose(),
            translation: -(matrix3.transpose() * translation),
        };
        (gram, sum) = (gram + back.matrix3 * matrix3, sum.plus(1.0, targets[vertex].moved(&back)));
    }
    Some(sum.moved(&invert_affine(&Affine3A { matrix3: gram, translation: Vec3A::ZERO })?))
}

/// Each vertex's weights, and each bone's anchor. It moves the rest shape too, if it `may_reshape`.
fn learn(
    rest: &mut Rest,
    mut frames: Vec<Frame>,
    most: usize,
    may_reshape: bool,
) -> (Vec<Weights>, Vec<usize>) {
    let anchors = frames[0].joints.len();
    let strays = |&vertex: &usize| {
        frames.iter().any(|Frame { targets, joints }| {
            let skinned = blend(joints, &rest.weights[vertex])
                .transform_point3a(rest.points[vertex].position);
            skinned.distance(targets[vertex].position) > TOLERANCE * rest.size
        })
    };
    let free: Vec<usize> = (0..rest.points.len()).filter(strays).collect();
    let clusters = clusters::find(rest, &frames, &free, most);

    let (mut weights, mut parents) = (rest.weights.clone(), Vec::new());
    for (bone, cluster) in (anchors..).zip(&clusters) {
        let mut shares = vec![0.0; anchors];
        cluster
            .iter()
            .flat_map(|&v| &rest.weights[v])
            .for_each(|&(anchor, weight)| shares[anchor] += weight);
        parents.push(
            (0..anchors).max_by(|&a, &b| f32::total_cmp(&shares[a], &shares[b])).unwrap_or(0),
        );
        cluster.iter().for_each(|&vertex| weights[vertex] = vec![(bone, 1.0)]);
    }
    let solver = Solver::new(rest, &weights, &parents, anchors);
    frames.par_iter_mut().for_each(|frame| solver.start(frame));
    let near: Vec<_> = free
        .par_iter()
        .map(|&vertex| weights::candidates(rest, &frames, &solver, vertex))
        .collect();
    for _ in 0..ITERATIONS {
        let problem =
            weights::Problem { rest, frames: &frames, weights: &weights, parents: &parents };
        let solved: Vec<_> =
            free.par_iter().zip(&near).map(|(&vertex, near)| problem.solve(vertex, near)).collect();
        free.iter().zip(solved).for_each(|(&vertex, solved)| weights[vertex] = solved);
        for &vertex in free.iter().filter(|_| may_reshape) {
            rest.points[vertex] =
                best_point(&frames, vertex, &weights[vertex]).unwrap_or(rest.points[vertex]);
        }
        let solver = Solver::new(rest, &weights, &parents, anchors);
        frames.par_iter_mut().for_each(|frame| solver.sweep(frame, SWEEPS[0]));
    }
    weights.iter_mut().for_each(weights::round);
    (weights, parents)
}
