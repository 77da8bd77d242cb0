//! The bones' motions in one frame, given the weights. Each bone in turn takes the rigid move that
//! best explains what the others leave unexplained.

use glam::{Affine3A, Mat3A, Vec3A};
use nalgebra::Matrix3;

use super::{Frame, Point, Rest, Weights};
use crate::skinning::blend;

pub(super) struct Solver<'a> {
    rest: &'a Rest,
    weights: &'a [Weights],
    /// The number of joints that come before the bones.
    pub anchors: usize,
    pub bones: Vec<Bone>,
}

#[derive(Clone, Default)]
pub(super) struct Bone {
    parent: usize,
    /// The vertices that it moves, with its weight on each.
    members: Vec<(usize, f32)>,
    /// With each member's squared weight as its mass, these say what moving the bone costs.
    pub mass: f32,
    pub centre: Vec3A,
    pub inverse_inertia: Mat3A,
}

fn outer(a: Vec3A, b: Vec3A) -> Mat3A {
    Mat3A::from_cols(a * b.x, a * b.y, a * b.z)
}

/// The rigid move `m` with the least sum of `|w m(p) - q|²` over some `(w, p, q)`, by Kabsch's method.
pub(super) fn best_move(terms: impl Iterator<Item = (f32, Point, Point)> + Clone) -> Affine3A {
    let (mut mass, mut from, mut to) = (0.0, Vec3A::ZERO, Vec3A::ZERO);
    for (weight, p, q) in terms.clone() {
        (mass, from, to) =
            (mass + weight * weight, from + weight * weight * p.position, to + weight * q.position);
    }
    let (from, to) = (from / mass, to / mass);
    let covariance = terms.map(|(weight, p, q)| {
        outer(q.position - weight * to, weight * (p.position - from))
            + outer(q.normal, weight * p.normal)
    });
    let covariance =
        Matrix3::from_column_slice(&covariance.sum::<Mat3A>().to_cols_array()).cast::<f64>();
    let is_finite = covariance.iter().all(|entry| entry.is_finite());
    let svd = is_finite.then(|| covariance.svd(true, true));
    let Some((mut u, v_t)) = svd.and_then(|svd| svd.u.zip(svd.v_t)) else {
        return Affine3A::IDENTITY;
    };
    if (u * v_t).determinant() < 0.0 {
        u.column_mut(2).neg_mut();
    }
    let matrix3 = Mat3A::from_cols_slice((u * v_t).cast::<f32>().as_slice());
    Affine3A { matrix3, translation: to - matrix3 * from }
}

impl<'a> Solver<'a> {
    pub fn new(rest: &'a Rest, weights: &'a [Weights], parents: &[usize], anchors: usize) -> Self {
        let mut bones: Vec<_> =
            parents.iter().map(|&parent| Bone { parent, ..Bone::default() }).collect();
        for (vertex, weights) in weights.iter().enumerate() {
            for &(joint, weight) in weights.iter().filter(|it| it.0 >= anchors) {
                bones[joint - anchors].members.push((vertex, weight));
            }
        }
        for bone in bones.iter_mut().filter(|bone| !bone.members.is_empty()) {
            let masses = || {
                bone.members.iter().map(|&(vertex, weight)| (weight * weight, rest.points[vertex]))
            };
            bone.mass = masses().map(|it| it.0).sum();
            bone.centre =
                masses().map(|(mass, point)| mass * point.position).sum::<Vec3A>() / bone.mass;
            let inertia = masses().map(|(mass, Point { position, normal })| {
                let arm = position - bone.centre;
                mass * (Mat3A::IDENTITY * (arm.length_squared() + normal.length_squared())
                    - outer(arm, arm))
            });
            bone.inverse_inertia = Some(inertia.sum::<Mat3A>().inverse())
                .filter(Mat3A::is_finite)
                .unwrap_or(Mat3A::ZERO);
        }
        Self { rest, weights, anchors, bones }
    }

    /// Adds the bones to a frame, each placed as if it alone moved its vertices.
    pub fn start(&self, frame: &mut Frame) {
        for bone in &self.bones {
            let share =
                |vertex: usize, weight: f32| Point::default().plus(weight, frame.targets[vertex]);
            frame.joints.push(self.fit(bone, &frame.joints, share));
        }
    }

    pub fn sweep(&self, Frame { targets, joints }: &mut Frame, count: usize) {
        let points = &self.rest.points;
        let missed = |(vertex, target): (usize, &Point)| {
            target.plus(-1.0, points[vertex].moved(&blend(joints, &self.weights[vertex])))
        };
        let mut residuals: Vec<Point> = targets.iter().enumerate().map(missed).collect();
        for (index, bone) in std::iter::repeat_n((self.anchors..).zip(&self.bones), count).flatten()
        {
            let old = joints[index];
            bone.members.iter().for_each(|&(v, weight)| {
                residuals[v] = residuals[v].plus(weight, points[v].moved(&old))
            });
            let new = self.fit(bone, joints, |vertex, _| residuals[vertex]);
            bone.members.iter().for_each(|&(v, weight)| {
                residuals[v] = residuals[v].plus(-weight, points[v].moved(&new))
            });
            joints[index] = new;
        }
    }

    /// A bone is rigid within its parent, which may itself be scaled.
    fn fit(
        &self,
        bone: &Bone,
        joints: &[Affine3A],
        share: impl Fn(usize, f32) -> Point,
    ) -> Affine3A {
        let parent = joints[bone.parent];
        let back = parent.inverse();
        let term = |&(vertex, weight): &(usize, f32)| {
            let back = Affine3A { translation: weight * back.translation, ..back };
            (weight, self.rest.points[vertex], share(vertex, weight).moved(&back))
        };
        parent * best_move(bone.members.iter().map(term))
    }
}
