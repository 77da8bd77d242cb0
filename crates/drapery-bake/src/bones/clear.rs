//! Keeps skinned cloth out of solids. The bones are taken as rigid bodies, and each bound pushes on
//! them as a contact does in position-based dynamics (Müller et al. 2020).

use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A};

use super::transforms::Solver;
use super::{Weights, skin};
use crate::guard::Bound;

const ROUNDS: usize = 12;
const SWEEPS: usize = 24;
/// A vertex that bones move by less than this share of its weight cannot be pushed clear by them.
const LEAST_SAY: f32 = 0.1;

/// `search` finds the bounds that the skinned `points` break.
pub(super) fn keep_clear(
    solver: &Solver,
    joints: &mut [Affine3A],
    (points, weights): (&[Vec3], &[Weights]),
    search: impl Fn(&[Vec3]) -> Vec<(u32, Bound)>,
) {
    let say = |vertex: u32| {
        weights[vertex as usize]
            .iter()
            .filter(|it| it.0 >= solver.anchors)
            .map(|it| it.1)
            .sum::<f32>()
    };
    let mut contacts: Vec<Contact> = Vec::new();
    for _ in 0..ROUNDS {
        let (found, known) = (search(&skin(points, weights, joints)), contacts.len());
        contacts.extend(found.into_iter().filter(|it| say(it.0) >= LEAST_SAY).map(
            |(vertex, bound)| Contact {
                point: points[vertex as usize].into(),
                weights: &weights[vertex as usize],
                bound,
                multiplier: 0.0,
            },
        ));
        if contacts.len() == known {
            return;
        }
        for _ in 0..SWEEPS {
            contacts.iter_mut().for_each(|contact| contact.push(solver, joints));
        }
    }
}

struct Contact<'a> {
    /// In the base pose.
    point: Vec3A,
    weights: &'a Weights,
    bound: Bound,
    /// How hard it has pushed so far, which it takes back once other contacts do the work.
    multiplier: f32,
}

impl Contact<'_> {
    fn push(&mut self, solver: &Solver, joints: &mut [Affine3A]) {
        let (point, normal) = (self.point, Vec3A::from(self.bound.normal));
        let at: Vec3A = self
            .weights
            .iter()
            .map(|&(joint, weight)| weight * joints[joint].transform_point3a(point))
            .sum();
        let depth = self.bound.level - normal.dot(at);
        if depth <= 0.0 && self.multiplier == 0.0 {
            return;
        }
        // How far each bone goes and turns under a unit push.
        let (mut responses, mut mobility) = ([None; 4], 0.0);
        for (response, &(joint, weight)) in responses.iter_mut().zip(self.weights) {
            let Some(bone) = joint.checked_sub(solver.anchors).map(|index| &solver.bones[index])
            else {
                continue;
            };
            let turned = joints[joint].matrix3;
            let torque = weight * (turned * (point - bone.centre)).cross(normal);
            let (shift, spin) = (
                weight * normal / bone.mass,
                turned * (bone.inverse_inertia * (turned.transpose() * torque)),
            );
            mobility += weight * normal.dot(shift) + torque.dot(spin);
            *response = Some((joint, bone.centre, shift, spin));
        }
        let push = (depth / mobility).max(-self.multiplier);
        self.multiplier += push;
        for (joint, centre, shift, spin) in responses.into_iter().flatten() {
            let matrix3 = Mat3A::from_quat(Quat::from_scaled_axis((push * spin).into()))
                * joints[joint].matrix3;
            let translation =
                joints[joint].transform_point3a(centre) + push * shift - matrix3 * centre;
            joints[joint] = Affine3A { matrix3, translation };
        }
    }
}
