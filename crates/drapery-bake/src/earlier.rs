//! Motion that an earlier bake left in a garment.
//!
//! Its morph targets or bones fit the earlier base shape alone. So they are played back into
//! frames, taken off the garment, and fitted again along with the new frames.

use std::sync::Arc;

use drapery_cloth::FRAME;
use drapery_scene::{Channel, Clip, Entity, Influences, Mesh, NodeProperty, Scene, Skin, Target};
use drapery_stage::{Result, Stage};
use glam::{Affine3A, Vec3};

use super::backdrops::Poser;
use super::group::{Group, Member};
use super::recording::{Cue, Moment, Recording};
use super::skinning::Pose;
use super::timeline::frames;

pub(crate) const PREFIX: &str = Mesh::BAKED;
/// The joint that a cloth with no skin hangs its bones from.
pub(crate) const HOLDER: &str = "drapery_root";

fn is_bone(scene: &Scene, joint: Entity) -> bool {
    scene.name(joint).is_some_and(|name| name.starts_with(PREFIX) && name != HOLDER)
}

/// The member with no baked targets, and with each baked bone's weights on that bone's parent.
pub(crate) fn without_motion(scene: &Scene, mut member: Member) -> Result<Member> {
    let (keys, mut names) = (member.mesh.shape_key_count(), member.mesh.target_names());
    let skin = member.skin.clone().filter(|skin| skin.joints.iter().any(|&it| is_bone(scene, it)));
    if keys == names.len() && skin.is_none() {
        return Ok(member);
    }
    let kept =
        skin.iter().flat_map(|skin| &skin.joints).take_while(|&&it| !is_bone(scene, it)).count();
    let heir = |joint: usize| {
        let joints = &skin.as_ref()?.joints;
        let parent = scene.parent(*joints.get(joint).filter(|_| joint >= kept)?);
        Some(joints[..kept].iter().position(|&it| Some(it) == parent).unwrap_or(0))
    };
    for primitive in &mut member.mesh.primitives {
        let mut geometry = primitive.geometry().clone();
        geometry.morph_targets.truncate(keys);
        geometry.influences.fill(Influences::default());
        for vertex in 0..geometry.positions.len() {
            let joints = primitive.geometry().joints_of(vertex);
            Influences::push(
                &mut geometry.influences,
                joints.map(|(it, weight)| (heir(it).unwrap_or(it), weight)),
            );
        }
        *primitive = primitive.with_geometry(geometry)?;
    }
    member.was_baked = true;
    names.truncate(keys);
    member.mesh.set_target_names(names);
    member.keys.truncate(keys);
    if let Some(skin) = skin {
        let binds = &skin.inverse_bind_matrices[..kept.min(skin.inverse_bind_matrices.len())];
        member.skin = Some(Skin::new(skin.joints[..kept].to_vec(), binds).into());
    }
    Ok(member)
}

/// Despawns the baked bones that `rigged` gave to cloth, and that no skin in `scene` now has.
pub(crate) fn remove_bones(stage: &Stage, rigged: &Scene, scene: &mut Scene) -> Result<()> {
    let skins = stage.cloths().filter_map(|cloth| rigged.skin(cloth));
    for &bone in skins.flat_map(|skin| &skin.joints).filter(|&&it| is_bone(rigged, it)) {
        let is_used = scene
            .entities()
            .filter_map(|it| scene.skin(it))
            .any(|skin| skin.joints.contains(&bone));
        if scene.contains(bone) && !is_used {
            scene.despawn(bone)?;
        }
    }
    Ok(())
}

/// A recording of each clip that has baked motion for any cloth and that `is_replaced` passes
/// over. A group that had no part in one keeps the shape of its `bases`.
pub(crate) fn recordings(
    stage: &Stage,
    rigged: &Scene,
    (groups, bases): (&[Group], &[Pose]),
    is_replaced: impl Fn(&Arc<Clip>) -> bool,
) -> Result<Vec<Recording>> {
    let mut clips = Vec::new();
    for copy in rigged.instantiations() {
        for clip in copy.model().clips.iter().filter(|clip| !is_replaced(clip)) {
            let is_ours = |it: &&Member| {
                rigged.instantiation(it.entity).is_some_and(|own| own.root() == copy.root())
            };
            let has_part = |group: &Group| {
                group.members.iter().filter(is_ours).any(|it| is_baked(rigged, it.entity, clip))
            };
            let parts: Vec<bool> = groups.iter().map(has_part).collect();
            clips.extend(parts.contains(&true).then_some((copy.root(), clip, parts)));
        }
    }
    if clips.is_empty() {
        return Ok(Vec::new());
    }
    Recording::check_room(stage, clips.iter().map(|it| frames(it.1.duration().min(1e6))).sum())?;

    let mut poser = Poser::new(stage, rigged.clone());
    for (cloth, mesh) in stage.cloths().filter_map(|it| Some((it, stage.modelled_mesh(it)?))) {
        poser.scene.set_mesh(cloth, mesh.clone())?;
    }
    let record = |(root, clip, parts): (Entity, &Arc<Clip>, Vec<bool>)| {
        let (mut recording, last) =
            (Recording::new(groups, false), (clip.duration() / FRAME).round());
        for frame in 0..=last as usize {
            let time = clip.duration() * frame as f32 / last.max(1.0);
            let moment = Moment { frame, cues: vec![Cue { root, clip: clip.clone(), time }] };
            poser.pose(&moment)?;
            for (index, group) in groups.iter().enumerate() {
                recording.poses[index].push(match parts[index] {
                    true => as_played(group, &mut poser.scene)?,
                    false => Pose {
                        joints: group.skinning.matrices(&poser.scene),
                        ..bases[index].clone()
                    },
                });
            }
            recording.moments.push(moment);
        }
        Ok(recording)
    };
    clips.into_iter().map(record).collect()
}

/// Whether `clip` moves a cloth's baked targets or bones.
fn is_baked(scene: &Scene, cloth: Entity, clip: &Clip) -> bool {
    let keys = scene.mesh(cloth).map_or(0, |mesh| mesh.shape_key_count());
    let is_our_bone = |joint| {
        is_bone(scene, joint) && scene.skin(cloth).is_some_and(|it| it.joints.contains(&joint))
    };
    clip.channels.iter().any(|Channel { target, curve }| {
        let &Target::Node(node, property) = target else { return false };
        let entity = scene.instantiation(cloth).and_then(|copy| copy.entity(node));
        let mut baked = curve.values().chunks(curve.width()).flat_map(|key| key.iter().skip(keys));
        match property {
            NodeProperty::MorphWeights => {
                entity == Some(cloth) && baked.any(|&weight| weight != 0.0)
            }
            _ => entity.is_some_and(is_our_bone),
        }
    })
}

/// The group as a player would draw it, but with its shape keys where the cloth has them.
fn as_played(group: &Group, scene: &mut Scene) -> Result<Pose> {
    let mut pose = Pose { joints: group.skinning.matrices(scene), ..Pose::default() };
    for Member { entity, keys, .. } in &group.members {
        let baked = scene.morph_weights(*entity).unwrap_or_default().iter().skip(keys.len());
        scene.set_morph_weights(*entity, &Vec::from_iter(keys.iter().chain(baked).copied()))?;
        let Some(drawable) = scene.drawable(*entity) else { continue };
        let world = drawable.placements().first().copied().unwrap_or(Affine3A::IDENTITY);
        for part in 0..drawable.mesh().primitives.len() {
            let (positions, mut normals) =
                (drawable.positions(part), drawable.normals(part).to_vec());
            normals.resize(positions.len(), Vec3::Y);
            group.skinning.unplace(&mut pose, world, positions, &normals);
        }
    }
    Ok(pose)
}
