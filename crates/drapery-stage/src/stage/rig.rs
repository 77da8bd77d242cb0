//! Points that are carried along by an entity or a skeleton.

use std::collections::BTreeMap;

use drapery_geom::{Bvh, invert_affine};
use drapery_scene::{Aabb, Drawable, Entity, Scene, SceneError};
use glam::{Affine3A, Vec3};

use crate::error::Result;

/// Indices into a rig's joints, with weights that sum to one. Empty follows the first joint.
pub(crate) type Weights = Vec<(usize, f32)>;

/// Linear blend skinning of loose points. An entity with no skin is a rig of one joint.
#[derive(Clone, Debug)]
pub(crate) struct Rig {
    /// Each with its inverse bind matrix. The first is the carrier itself.
    joints: Vec<(Entity, Affine3A)>,
    /// In the space that the joints map from.
    points: Vec<(Vec3, Weights)>,
}

impl Rig {
    /// Ties `points`, which are in the scene's space, to `carrier` as it now stands.
    pub fn new(
        scene: &Scene,
        carrier: Entity,
        points: impl IntoIterator<Item = (Vec3, Weights)>,
    ) -> Result<Self> {
        let mut joints = vec![(carrier, Affine3A::IDENTITY)];
        if let Some(skin) = scene.skin(carrier) {
            let inverse_bind = |i| skin.inverse_bind_matrices.get(i).copied().unwrap_or_default();
            joints.extend(skin.joints.iter().enumerate().map(|(i, &e)| (e, inverse_bind(i))));
        }
        Self { joints, points: Vec::new() }.tie(scene, points)
    }

    /// Ties `points` to any entities as they now stand, by a weight on each.
    pub fn across(scene: &Scene, points: Vec<(Vec3, Vec<(Entity, f32)>)>) -> Result<Self> {
        let mut joints: Vec<(Entity, Affine3A)> = Vec::new();
        let mut number = |(entity, weight): (Entity, f32)| {
            let known = joints.iter().position(|joint| joint.0 == entity).unwrap_or(joints.len());
            if known == joints.len() {
                let world = scene.world_matrix(entity).ok_or(SceneError::Despawned(entity))?;
                joints.push((entity, invert_affine(&world).ok_or(SceneError::SingularParent)?));
            }
            Ok((known, weight))
        };
        let points = points
            .into_iter()
            .map(|(at, on)| Ok((at, on.into_iter().map(&mut number).collect::<Result<_>>()?)));
        let points = points.collect::<Result<_>>()?;
        Ok(Self { joints, points })
    }

    /// The entity that it was tied to, or its first joint.
    pub fn carrier(&self) -> Entity {
        self.joints[0].0
    }

    pub fn is_skinned(&self) -> bool {
        self.joints.len() > 1
    }

    /// The entities that move one point, each with its weight.
    pub fn movers(&self, point: usize) -> impl Iterator<Item = (Entity, f32)> {
        let weights = &self.points[point].1;
        let all = weights.iter().copied().chain(weights.is_empty().then_some((0, 1.0)));
        all.map(|(joint, weight)| (self.joints.get(joint).unwrap_or(&self.joints[0]).0, weight))
    }

    /// One point's blend of `matrices`, which has one for each joint.
    pub fn blend(&self, matrices: &[Affine3A], point: usize) -> Affine3A {
        blend(matrices, &self.points[point].1)
    }

    /// Where `matrices` take one point.
    pub fn place(&self, matrices: &[Affine3A], point: usize) -> Vec3 {
        self.blend(matrices, point).transform_point3(self.points[point].0)
    }

    /// A rig for other places, each moving as one of this rig's points does.
    pub fn moving_with(
        &self,
        scene: &Scene,
        points: impl IntoIterator<Item = (Vec3, usize)>,
    ) -> Result<Self> {
        let points = points.into_iter().map(|(point, like)| (point, self.points[like].1.clone()));
        Self { joints: self.joints.clone(), points: Vec::new() }.tie(scene, points)
    }

    /// Forgets one point.
    pub fn remove(&mut self, index: usize) {
        self.points.remove(index);
    }

    /// Where the points now are in the scene; `None` once the carrier is gone.
    pub fn pose(&self, scene: &Scene) -> Option<Vec<Vec3>> {
        let matrices = self.matrices(scene)?;
        let posed = self.points.iter().map(|(p, on)| blend(&matrices, on).transform_point3(*p));
        Some(posed.collect())
    }

    /// Each joint's map to the scene; `None` once the carrier is gone.
    pub fn matrices(&self, scene: &Scene) -> Option<Vec<Affine3A>> {
        let carrier = scene.world_matrix(self.joints[0].0)?;
        let matrix = |&(joint, bind): &(Entity, Affine3A)| {
            scene.world_matrix(joint).map_or(carrier, |world| world * bind)
        };
        Some(self.joints.iter().map(matrix).collect())
    }

    fn tie(
        mut self,
        scene: &Scene,
        points: impl IntoIterator<Item = (Vec3, Weights)>,
    ) -> Result<Self> {
        let matrices = self.matrices(scene).ok_or(SceneError::Despawned(self.joints[0].0))?;
        for (point, weights) in points {
            let inverse = invert_affine(&blend(&matrices, &weights));
            let inverse = inverse.ok_or(SceneError::SingularParent)?;
            self.points.push((inverse.transform_point3(point), weights));
        }
        Ok(self)
    }
}

fn blend(matrices: &[Affine3A], weights: &Weights) -> Affine3A {
    let mut sum = if weights.is_empty() { matrices[0] } else { Affine3A::ZERO };
    for &(joint, weight) in weights {
        let matrix = matrices.get(joint).unwrap_or(&matrices[0]);
        sum.matrix3 += matrix.matrix3 * weight;
        sum.translation += matrix.translation * weight;
    }
    sum
}

/// Each vertex of each primitive in the scene's space, with its skin weights.
pub(crate) fn weighted_vertices(drawable: &Drawable) -> Vec<(Vec3, Weights)> {
    let placement = drawable.placements().first().copied().unwrap_or_default();
    let is_skinned = !drawable.joint_matrices().is_empty();
    let mut vertices = Vec::new();
    for (index, primitive) in drawable.mesh().primitives.iter().enumerate() {
        let sets = if is_skinned { &primitive.geometry().influences[..] } else { &[] };
        for (vertex, &position) in drawable.positions(index).iter().enumerate() {
            let pairs = sets.iter().flat_map(|set| {
                let joints = set.joints[vertex].map(|joint| 1 + usize::from(joint));
                joints.into_iter().zip(set.weights[vertex].to_array())
            });
            let weights = pairs.filter(|&(_, weight)| weight > 0.0).collect();
            vertices.push((placement.transform_point3(position), weights));
        }
    }
    vertices
}

/// Gives each of `points` the skin weights of the `vertices` of a body that are near it.
///
/// Every vertex within twice the distance of the nearest has a say, so the weights vary smoothly
/// from point to point however coarse the body is.
pub(crate) fn borrow_weights(mut vertices: Vec<(Vec3, Weights)>, points: &[Vec3]) -> Vec<Weights> {
    vertices.retain(|(position, weights)| position.is_finite() && !weights.is_empty());
    let tree = Bvh::new(vertices.iter().map(|vertex| Aabb::new(vertex.0, vertex.0)));
    let grain = (1e-4 * tree.bounds().diagonal()).max(f32::MIN_POSITIVE);
    let within = |point: Vec3, radius: f32| {
        let (region, mut near) = (Aabb::new(point, point).padded(radius), Vec::new());
        tree.query(|bounds| bounds.intersects(&region), |vertex| near.push(vertex));
        let near = near.into_iter().map(|vertex| (vertex, vertices[vertex].0.distance(point)));
        near.filter(|&(_, distance)| distance < radius).collect::<Vec<_>>()
    };
    let borrow = |&point: &Vec3| {
        let mut radii = (1..24).map(|doublings| grain * 2_f32.powi(doublings));
        let nearest = radii.find_map(|r| within(point, r).iter().map(|n| n.1).reduce(f32::min));
        let Some(nearest) = nearest else { return Weights::new() };
        let radius = 2.0 * nearest + grain;
        let mut shares = BTreeMap::new();
        for (vertex, distance) in within(point, radius) {
            for &(joint, weight) in &vertices[vertex].1 {
                *shares.entry(joint).or_insert(0.0) += weight * (1.0 - distance / radius).powi(2);
            }
        }
        let total: f32 = shares.values().sum();
        shares.into_iter().map(|(joint, share)| (joint, share / total)).collect()
    };
    points.iter().map(borrow).collect()
}
