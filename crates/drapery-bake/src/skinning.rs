//! What takes a cloth's vertices from the space that they are written in to the scene.

use drapery_geom::invert_affine;
use drapery_scene::{Entity, Scene};
use glam::{Affine3A, Vec3};

/// Linear blend skinning. A mesh with no skin has one joint, its own entity.
#[derive(Clone)]
pub(crate) struct Skinning {
    /// Each with its inverse bind matrix.
    pub joints: Vec<(Entity, Affine3A)>,
    /// For each vertex, indices into those with their weights.
    pub weights: Vec<Vec<(usize, f32)>>,
}

/// A cloth at one moment, before it is skinned.
#[derive(Clone, Default)]
pub(crate) struct Pose {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    /// Where `positions` are blended or smoothed, the nearest that were simulated, and so cross nothing.
    pub simulated: Option<Vec<Vec3>>,
    /// Each joint's map to the scene.
    pub joints: Vec<Affine3A>,
}

pub(crate) fn blend(matrices: &[Affine3A], weights: &[(usize, f32)]) -> Affine3A {
    if let &[(only, _)] = weights {
        return matrices[only];
    }
    let mut sum = Affine3A::ZERO;
    for &(joint, weight) in weights {
        sum.matrix3 += matrices[joint].matrix3 * weight;
        sum.translation += matrices[joint].translation * weight;
    }
    sum
}

pub(crate) fn turn_normal(by: &Affine3A, normal: Vec3) -> Vec3 {
    (by.matrix3.inverse().transpose() * normal).normalize_or(normal)
}

impl Skinning {
    pub fn matrices(&self, scene: &Scene) -> Vec<Affine3A> {
        let matrix = |&(joint, bind): &(Entity, Affine3A)| {
            scene.world_matrix(joint).unwrap_or_default() * bind
        };
        self.joints.iter().map(matrix).collect()
    }

    pub fn matrix(&self, joints: &[Affine3A], vertex: usize) -> Affine3A {
        blend(joints, &self.weights[vertex])
    }

    /// Takes `positions` to the scene.
    pub fn place(&self, joints: &[Affine3A], positions: &[Vec3]) -> Vec<Vec3> {
        let placed =
            |(vertex, &at): (usize, &Vec3)| self.matrix(joints, vertex).transform_point3(at);
        positions.iter().enumerate().map(placed).collect()
    }

    /// A pose's positions and normals in the scene.
    pub fn in_scene(&self, pose: &Pose) -> [Vec<Vec3>; 2] {
        let turned = |(vertex, &normal): (usize, &Vec3)| {
            turn_normal(&self.matrix(&pose.joints, vertex), normal)
        };
        [
            self.place(&pose.joints, &pose.positions),
            pose.normals.iter().enumerate().map(turned).collect(),
        ]
    }

    /// Adds to `pose` the vertices that `world` takes to the same place in the scene.
    pub fn unplace(&self, pose: &mut Pose, world: Affine3A, positions: &[Vec3], normals: &[Vec3]) {
        for (&position, &normal) in positions.iter().zip(normals) {
            let skin = self.matrix(&pose.joints, pose.positions.len());
            let carry =
                (skin != world).then(|| invert_affine(&skin)).flatten().map(|back| back * world);
            pose.positions.push(carry.map_or(position, |carry| carry.transform_point3(position)));
            pose.normals.push(carry.map_or(normal, |carry| turn_normal(&carry, normal)));
        }
    }

    /// The pose that has these positions and normals in the scene.
    pub fn pose(&self, joints: Vec<Affine3A>, positions: &[Vec3], normals: &[Vec3]) -> Pose {
        let mut pose = Pose { joints, ..Pose::default() };
        self.unplace(&mut pose, Affine3A::IDENTITY, positions, normals);
        pose
    }
}
