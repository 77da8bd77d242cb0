//! Cloth as it is saved: with its skin and shape keys again, so that it follows every clip.

use std::sync::Arc;

use drapery_geom::invert_affine;
use drapery_scene::{
    Entity, Geometry, Influences, Mesh, MorphTarget, Scene, SceneError, Skin, Target,
};
use glam::{Affine3A, Vec3};

use super::binding::{Binding, Source};
use super::rig::Rig;
use super::{Stage, piece};
use crate::error::Result;

impl Stage {
    /// The scene, to be saved. Each cloth lies as it does now, and has the skin and the shape keys
    /// that it came with. One that is pinned to an animated model gets a skin from that.
    ///
    /// # Errors
    /// A vertex is not finite.
    pub fn rigged_scene(&self) -> Result<Scene> {
        let mut scene = self.scene().clone();
        for group in piece::group(&self.set.bindings) {
            for binding in group.iter().filter(|binding| binding.is_intact(self.scene())) {
                binding.rig(&mut scene, &self.set.wearer(binding, &group))?;
            }
        }
        Ok(scene)
    }

    /// The entities that move as one piece with a cloth, itself among them: those that it is sewn
    /// to, and their trims.
    pub fn sewn_to(&self, cloth: Entity) -> Vec<Entity> {
        let seat = self.simulation.as_ref().and_then(|simulation| simulation.seat(cloth));
        seat.iter().flat_map(|seat| &seat.piece.members).map(|member| member.entity).collect()
    }

    /// A cloth's mesh as it would be if it were not cloth, but with the vertices that it has now.
    pub fn modelled_mesh(&self, cloth: Entity) -> Option<&Arc<Mesh>> {
        Some(&self.set.binding(cloth)?.modelled)
    }
}

impl Binding {
    fn rig(&self, scene: &mut Scene, wearer: &Rig) -> Result<()> {
        let (own_skin, keys) = match &self.source {
            Source::Mesh { skin, weights, .. } => (skin.clone(), &weights[..]),
            Source::Sheet(_) | Source::Sewn(_) => (None, &[][..]),
        };
        let is_own = wearer.carrier() == self.entity && std::ptr::eq(wearer, &*self.home);
        let borrowed = (!is_own).then(|| borrowed_skin(scene, self, wearer)).flatten();
        let skin = borrowed
            .as_ref()
            .map(|it| it.0.clone())
            .or(own_skin.filter(|_| self.home.is_skinned()));
        if skin.is_none() && keys.is_empty() {
            return Ok(());
        }

        let world = scene.world_matrix(self.entity).unwrap_or_default();
        let matrices = self.home.matrices(scene).filter(|_| borrowed.is_none() && skin.is_some());
        let mut mesh = Mesh::clone(scene.mesh(self.entity).ok_or(SceneError::NoMesh(self.entity))?);
        let mut first = 0;
        for (primitive, modelled) in mesh.primitives.iter_mut().zip(&self.modelled.primitives) {
            let mut geometry = Geometry::clone(primitive.geometry());
            let vertices = first..first + geometry.positions.len();
            first = vertices.end;
            geometry.morph_targets.clone_from(&modelled.geometry().morph_targets);
            geometry.morph_targets.iter_mut().for_each(|target| target.tangents.clear());
            geometry.influences = match &borrowed {
                Some((_, all)) => {
                    turn_keys(&mut geometry.morph_targets, world);
                    let (joints, weights) =
                        (all.joints[vertices.clone()].into(), all.weights[vertices.clone()].into());
                    vec![Influences { joints, weights }]
                }
                None => modelled.geometry().influences.clone(),
            };
            // From the entity's space to the one that the skin maps from.
            unpose(&mut geometry, keys, |vertex| match &matrices {
                Some(matrices) => {
                    invert_affine(&self.home.blend(matrices, vertices.start + vertex))
                        .unwrap_or_default()
                        * world
                }
                None if borrowed.is_some() => world,
                None => Affine3A::IDENTITY,
            });
            *primitive = primitive.with_geometry(geometry)?;
        }
        mesh.morph_weights.clone_from(&self.modelled.morph_weights);
        mesh.extras.clone_from(&self.modelled.extras);
        scene.set_mesh(self.entity, mesh)?;
        scene.set_morph_weights(self.entity, keys)?;
        Ok(scene.set_skin(self.entity, skin)?)
    }
}

/// Maps each vertex, then takes off what the shape keys add to it at these `weights`.
fn unpose(geometry: &mut Geometry, weights: &[f32], map: impl Fn(usize) -> Affine3A) {
    let Geometry { positions, normals, morph_targets, .. } = geometry;
    for (vertex, (position, normal)) in positions.iter_mut().zip(normals).enumerate() {
        let offsets = morph_targets
            .iter()
            .map(|target| target.positions.get(vertex).copied().unwrap_or_default());
        let keyed: Vec3 = offsets.zip(weights).map(|(offset, &weight)| weight * offset).sum();
        let map = map(vertex);
        *position = map.transform_point3(*position) - keyed;
        *normal = (map.matrix3.inverse().transpose() * *normal).normalize_or(*normal);
    }
}

fn turn_keys(targets: &mut [MorphTarget], by: Affine3A) {
    for target in targets {
        target.positions.iter_mut().for_each(|offset| *offset = by.transform_vector3(*offset));
        let turn = by.to_scale_rotation_translation().1;
        target.normals.iter_mut().for_each(|offset| *offset = turn * *offset);
    }
}

/// A skin on what moves `wearer`, bound as the scene now stands. `None` if no clip could move it,
/// or if glTF cannot hold it, as when its joints have no common root.
fn borrowed_skin(scene: &Scene, cloth: &Binding, wearer: &Rig) -> Option<(Arc<Skin>, Influences)> {
    let (mut joints, mut influences) = (Vec::new(), [Influences::default()]);
    for vertex in 0..cloth.vertex_count() {
        let numbered = wearer.movers(vertex).map(|(entity, weight)| {
            let known = joints.iter().position(|&joint| joint == entity).unwrap_or(joints.len());
            joints.extend((known == joints.len()).then_some(entity));
            (known, weight)
        });
        Influences::push(&mut influences, numbered);
    }
    let lineage = |joint: Entity| std::iter::once(joint).chain(scene.ancestors(joint));
    let top = |&joint: &Entity| lineage(joint).filter(|&it| scene.source_node(it).is_some()).last();
    let has_root = joints.iter().all(|joint| top(joint).is_some() && top(joint) == top(&joints[0]));
    let moves = joints.iter().flat_map(|&joint| lineage(joint)).any(|it| can_be_posed(scene, it));
    if !has_root || !moves || joints.contains(&cloth.entity) {
        return None;
    }
    let binds = joints.iter().map(|&joint| invert_affine(&scene.world_matrix(joint)?));
    let (binds, [influences]) = (binds.collect::<Option<Vec<_>>>()?, influences);
    Some((Skin::new(joints, binds).into(), influences))
}

/// Whether the entity is a joint of its model, or one of that model's clips moves it.
fn can_be_posed(scene: &Scene, entity: Entity) -> bool {
    let Some((copy, node)) = scene.instantiation(entity).zip(scene.source_node(entity)) else {
        return false;
    };
    let mut channels = copy.model().clips.iter().flat_map(|clip| &clip.channels);
    copy.model().skins.iter().any(|skin| skin.joints.contains(&node))
        || channels.any(|channel| matches!(channel.target, Target::Node(index, _) if index == node))
}
