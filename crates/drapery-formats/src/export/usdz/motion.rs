//! One clip, sampled in world space: a matrix for what is rigid, and `UsdSkel` for what has a skin.

use std::collections::HashMap;

use drapery_scene::{Drawable, Entity, Geometry, NodeProperty, Scene, Skin, Target};
use glam::Affine3A;

use super::text::{Layer, list, matrix, tuple};
use crate::export::Opened;

/// Frames in a second.
pub(super) const RATE: f32 = 30.0;
const LONGEST_SECONDS: f32 = 600.0;

/// The world matrix of each mesh and joint in every frame. With no clip there are none.
#[derive(Default)]
pub(super) struct Motion {
    tracks: HashMap<Entity, Vec<Affine3A>>,
}

impl Motion {
    /// Leaves the scene posed at the clip's start.
    pub fn record(Opened { scene, model }: &mut Opened, warnings: &mut Vec<String>) -> Self {
        // USD has one timeline. The clip that cloth was baked into has more channels than the rest.
        let clip = model.clips.iter().rev().max_by_key(|clip| clip.channels.len());
        let root = scene.instantiations().next().map(|copy| copy.root());
        let (Some(clip), Some(root)) = (clip, root) else { return Self::default() };
        if model.clips.len() > 1 {
            warnings.push(format!("USDZ holds one animation, and has only \"{}\"", clip.name));
        }
        let is_morph = |target| {
            matches!(
                target,
                Target::Node(_, NodeProperty::MorphWeights | NodeProperty::MorphWeight(_))
            )
        };
        if clip.channels.iter().any(|channel| is_morph(channel.target)) {
            warnings.push("USDZ is written without the motion of morph targets; cloth that is baked to bones moves".to_owned());
        }
        if clip.duration() > LONGEST_SECONDS {
            warnings.push(format!("USDZ has only the first {LONGEST_SECONDS} s of the motion"));
        }
        let meshes = scene.drawables().map(|drawable| drawable.entity());
        let joints =
            meshes.clone().filter_map(|mesh| scene.skin(mesh)).flat_map(|it| it.joints.clone());
        let mut tracks =
            HashMap::from_iter(meshes.chain(joints).map(|entity| (entity, Vec::new())));
        let last = (clip.duration().min(LONGEST_SECONDS) * RATE).round() as u32;
        for frame in (0..=last).rev() {
            // The root is this scene's own, so it is there.
            let _ = scene.apply_clip(root, clip, frame as f32 / RATE);
            for (&entity, track) in &mut tracks {
                track.push(scene.world_matrix(entity).unwrap_or_default());
            }
        }
        tracks.values_mut().for_each(|track: &mut Vec<_>| track.reverse());
        Self { tracks }
    }

    pub fn last_frame(&self) -> Option<usize> {
        Some(self.tracks.values().next()?.len() - 1)
    }

    /// Opens the prim that moves one copy of a mesh. Gives its skeleton's path, if it has one.
    pub fn open_group(
        &self,
        layer: &mut Layer,
        name: &str,
        scene: &Scene,
        drawable: &Drawable<'_>,
        copy: usize,
    ) -> Option<String> {
        let (entity, track) = (drawable.entity(), self.tracks.get(&drawable.entity()));
        let skin = scene.skin(entity).filter(|_| !drawable.joint_matrices().is_empty());
        if let Some((skin, track)) = skin.zip(track) {
            layer.open("SkelRoot", name, "");
            let path = format!("/Scene/{name}/Skeleton");
            self.write_skeleton(layer, &path, skin, track);
            return Some(path);
        }
        layer.open("Xform", name, "");
        let instance = scene.instances(entity).map_or(Affine3A::IDENTITY, |all| all[copy]);
        let frames = track.map_or(vec![drawable.placements()[copy]], |track| {
            track.iter().map(|&it| it * instance).collect()
        });
        layer.samples("matrix4d xformOp:transform", frames.into_iter().map(matrix));
        layer.line("uniform token[] xformOpOrder = [\"xformOp:transform\"]");
        None
    }

    /// All joints hang from one that stands still, so world matrices are their local ones too. The
    /// second is the mesh's own node, for any primitive that has no weights.
    fn write_skeleton(&self, layer: &mut Layer, path: &str, skin: &Skin, own: &[Affine3A]) {
        let still = vec![Affine3A::IDENTITY; own.len()];
        let tracks = Vec::from_iter(
            [&still, own].into_iter().chain(skin.joints.iter().map(|it| &*self.tracks[it])),
        );
        let bind = |joint: usize| {
            let inverse =
                joint.checked_sub(FIRST_JOINT).and_then(|it| skin.inverse_bind_matrices.get(it));
            inverse.map(Affine3A::inverse).filter(Affine3A::is_finite).unwrap_or_default()
        };
        let binds = list((0..tracks.len()).map(bind).map(matrix));
        let joints = (1..tracks.len()).map(|joint| format!("\"root/joint{joint}\""));
        let joints = format!(
            "uniform token[] joints = {}",
            list(["\"root\"".to_owned()].into_iter().chain(joints))
        );
        layer.open("Skeleton", "Skeleton", "prepend apiSchemas = [\"SkelBindingAPI\"]");
        layer.line(&joints);
        layer.line(format_args!("uniform matrix4d[] bindTransforms = {binds}"));
        layer.line(format_args!("uniform matrix4d[] restTransforms = {binds}"));
        layer.line(format_args!("rel skel:animationSource = <{path}/Motion>"));
        layer.open("SkelAnimation", "Motion", "");
        layer.line(&joints);
        let parts = |frame: usize| tracks.iter().map(move |track| decompose(track[frame]));
        let frames = || 0..own.len();
        layer.samples(
            "float3[] translations",
            frames().map(|it| list(parts(it).map(|it| tuple(it.2.to_array())))),
        );
        layer.samples(
            "quatf[] rotations",
            frames().map(|it| list(parts(it).map(|(_, q, _)| tuple([q.w, q.x, q.y, q.z])))),
        );
        layer.samples(
            "half3[] scales",
            frames().map(|it| list(parts(it).map(|it| tuple(it.0.to_array())))),
        );
        layer.close();
        layer.close();
    }
}

/// Where the skin's own joints begin in a skeleton.
const FIRST_JOINT: usize = 2;

/// A joint that is scaled to nothing has no rotation.
fn decompose(matrix: Affine3A) -> (glam::Vec3, glam::Quat, glam::Vec3) {
    let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
    (
        scale,
        if rotation.is_finite() { rotation.normalize() } else { glam::Quat::IDENTITY },
        translation,
    )
}

pub(super) fn write_influences(layer: &mut Layer, geometry: &Geometry) {
    let each = (4 * geometry.influences.len()).max(1);
    let of = |vertex: usize| {
        let own = geometry.influences.is_empty().then_some((FIRST_JOINT - 1, 1.0));
        let stated =
            geometry.joints_of(vertex).map(|(joint, weight)| (joint + FIRST_JOINT, weight));
        stated.chain(own).chain(std::iter::repeat((0, 0.0))).take(each)
    };
    let (joints, weights): (Vec<_>, Vec<_>) = (0..geometry.positions.len()).flat_map(of).unzip();
    let layout = format!("(elementSize = {each}; interpolation = \"vertex\")");
    layer.line(format_args!("int[] primvars:skel:jointIndices = {} {layout}", list(joints)));
    layer.line(format_args!("float[] primvars:skel:jointWeights = {} {layout}", list(weights)));
}
