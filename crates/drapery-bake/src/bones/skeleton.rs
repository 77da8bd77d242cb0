//! The joints that bones hang from, and the nodes, skin and tracks that are written.

use std::sync::Arc;

use drapery_geom::invert_affine;
use drapery_scene::{
    Entity, Influences, Keep, NodeProperty, Scene, SceneError, Skin, Target, Transform,
};
use drapery_stage::Result;
use glam::{Affine3A, Quat, Vec3};

use super::{Bones, Weights};
use crate::clip::Series;
use crate::earlier::{HOLDER, PREFIX};
use crate::group::{Group, Member};
use crate::piece::Piece;
use crate::skinning::turn_normal;

/// The joints that a cloth has before it is given bones.
pub(super) struct Anchors {
    /// Each with its number in the piece's skinning.
    joints: Vec<(Entity, usize)>,
    /// The anchor that stands for each of the piece's joints.
    of_joint: Vec<usize>,
}

impl Anchors {
    pub fn new(piece: &Piece, scene: &Scene) -> Self {
        let (all, mut joints, mut of_joint) =
            (&piece.group.skinning.joints, Vec::new(), Vec::new());
        let lineage = |joint: Entity| std::iter::once(joint).chain(scene.ancestors(joint));
        let top =
            |joint: Entity| lineage(joint).filter(|&it| scene.source_node(it).is_some()).last();
        for (index, &(entity, _)) in all.iter().enumerate() {
            // A skin's joints must have a common root.
            let is_apart = index > 0 && (top(entity).is_none() || top(entity) != top(all[0].0));
            let known = joints.iter().position(|&(it, _)| it == entity).or(is_apart.then_some(0));
            of_joint.push(known.unwrap_or(joints.len()));
            joints.extend(known.is_none().then_some((entity, index)));
        }
        Self { joints, of_joint }
    }

    pub fn count(&self) -> usize {
        self.joints.len()
    }

    /// How each has moved from the base pose, in one frame.
    pub fn moves(&self, piece: &Piece, frame: usize) -> Vec<Affine3A> {
        let (now, base) = (&piece.poses[frame].joints, &piece.base.joints);
        self.joints
            .iter()
            .map(|&(_, joint)| now[joint] * invert_affine(&base[joint]).unwrap_or_default())
            .collect()
    }

    pub fn weights(&self, piece: &Piece, vertex: usize) -> Weights {
        let mut four = [Influences::default()];
        let all = piece.group.skinning.weights[vertex].iter();
        Influences::push(&mut four, all.map(|&(joint, weight)| (self.of_joint[joint], weight)));
        let pairs =
            four[0].joints[0].map(usize::from).into_iter().zip(four[0].weights[0].to_array());
        pairs.filter(|it| it.1 > 0.0).collect()
    }
}

impl Bones {
    /// Adds the bones to `scene` and skins `group`, which has the piece's base shape, to them.
    pub fn write(
        &self,
        piece: &Piece,
        group: &mut Group,
        scene: &mut Scene,
    ) -> Result<Vec<Series>> {
        let mut joints = Vec::new();
        for &(anchor, _) in &self.anchors.joints {
            let is_cloth = group.members.iter().any(|member| member.entity == anchor);
            joints.push(if is_cloth { add_holder(scene, anchor)? } else { anchor });
        }
        let mut names = (0..).map(|number| format!("{PREFIX}{number}"));
        let (mut series, mut lasts) = (Vec::new(), Vec::new());
        for (index, &(anchor, centre)) in (joints.len()..).zip(&self.bones) {
            let (parent, bone) = (world(scene, joints[anchor]), scene.spawn_child(joints[anchor])?);
            let back = invert_affine(&parent).ok_or(SceneError::SingularParent)?;
            scene.set_name(
                bone,
                names.find(|name| scene.find(name).is_none()).unwrap_or_default(),
            )?;
            scene.set_position(bone, back.transform_point3(centre))?;
            let at_rest = world(scene, bone);
            let local = |moves: &Vec<Affine3A>| {
                Transform::approximate(
                    back * invert_affine(&moves[anchor]).unwrap_or_default()
                        * moves[index]
                        * at_rest,
                )
            };
            series.extend(tracks(bone, self.frames.iter().map(local)));
            lasts.extend(self.frames.last().map(|moves| (bone, local(moves))));
            joints.push(bone);
        }

        // The base pose becomes the bind pose, so that one skin serves every member. A mesh that is
        // mirrored stays so, as players wind its triangles by that.
        let binds =
            joints.iter().map(|&joint| invert_affine(&world(scene, joint)).unwrap_or_default());
        let skins =
            [Affine3A::IDENTITY, Affine3A::from_scale(Vec3::new(-1.0, 1.0, 1.0))].map(|mirror| {
                (
                    mirror,
                    Arc::new(Skin::new(
                        joints.clone(),
                        Vec::from_iter(binds.clone().map(|it| it * mirror)),
                    )),
                )
            });
        let skin_of = |member: &Member| {
            &skins[usize::from((piece.base.joints[0] * member.to_own).matrix3.determinant() < 0.0)]
        };
        for (bone, transform) in lasts.into_iter().filter(|_| !self.shape.is_base) {
            scene.set_transform(bone, transform)?;
        }
        group.edit(|member, vertices, geometry| {
            geometry.influences = vec![Influences::default()];
            let from_own = invert_affine(&member.to_own).unwrap_or_default();
            let mirror = skin_of(member).0;
            for (own, vertex) in vertices.enumerate() {
                let map =
                    mirror * piece.group.skinning.matrix(&piece.base.joints, vertex) * from_own;
                geometry.positions[own] = mirror.transform_point3(self.shape.positions[vertex]);
                geometry.normals[own] = mirror.transform_vector3(self.shape.normals[vertex]);
                if let Some(tangent) = geometry.tangents.get_mut(own) {
                    *tangent = map
                        .transform_vector3(tangent.truncate())
                        .normalize_or_zero()
                        .extend(tangent.w);
                }
                for target in &mut geometry.morph_targets {
                    target
                        .positions
                        .get_mut(own)
                        .into_iter()
                        .for_each(|it| *it = map.transform_vector3(*it));
                    target
                        .normals
                        .get_mut(own)
                        .into_iter()
                        .for_each(|it| *it = it.length() * turn_normal(&map, *it));
                }
                Influences::push(&mut geometry.influences, self.weights[vertex].iter().copied());
            }
        })?;
        for member in &mut group.members {
            member.skin = Some(skin_of(member).1.clone());
            // A skin ignores its node's transform, but for the winding, and validators warn of one.
            let is_mirrored =
                scene.matrix(member.entity).is_some_and(|it| it.matrix3.determinant() < 0.0);
            if scene.children(member.entity).next().is_none() && !is_mirrored {
                scene.set_transform(member.entity, Transform::IDENTITY)?;
            }
        }
        Ok(series)
    }
}

fn world(scene: &Scene, entity: Entity) -> Affine3A {
    scene.world_matrix(entity).unwrap_or_default()
}

/// A joint that moves as a cloth with no skin does. Importers cope best if it is beside the mesh.
fn add_holder(scene: &mut Scene, cloth: Entity) -> Result<Entity> {
    let clips = scene.instantiation(cloth).into_iter().flat_map(|copy| &copy.model().clips);
    let moves_cloth = |target| match target {
        Target::Node(
            node,
            NodeProperty::Translation | NodeProperty::Rotation | NodeProperty::Scale,
        ) => Some(node) == scene.source_node(cloth),
        _ => false,
    };
    let is_animated =
        clips.flat_map(|clip| &clip.channels).any(|channel| moves_cloth(channel.target));
    let (parent, holder) =
        (if is_animated { Some(cloth) } else { scene.parent(cloth) }, scene.spawn());
    scene.set_parent(holder, parent, Keep::Local)?;
    scene.set_name(holder, HOLDER)?;
    Ok(holder)
}

fn tracks(bone: Entity, frames: impl Iterator<Item = Transform>) -> [Series; 2] {
    let (mut places, mut turns, mut last) = (Vec::new(), Vec::new(), Quat::IDENTITY);
    for Transform { translation, rotation, .. } in frames {
        // Some players blend the long way round between quaternions of opposite sign.
        last = if rotation.dot(last) < 0.0 { -rotation } else { rotation };
        places.push(translation.to_array().to_vec());
        turns.push(last.to_array().to_vec());
    }
    [(NodeProperty::Translation, places), (NodeProperty::Rotation, turns)]
        .map(|(property, frames)| Series { entity: bone, property, frames })
}
