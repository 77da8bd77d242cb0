//! Samples clips, blends them, and writes the result into a scene.

use std::collections::BTreeMap;
use std::slice;

use glam::{Quat, Vec3};

use super::{CameraProperty, Channel, Clip, LightProperty, NodeProperty, Target};
use crate::local::Local;
use crate::{Camera, Entity, Light, LightKind, Model, Projection, Scene, SceneError, Visibility};

impl Scene {
    /// Poses the copy of a model that `member` belongs to as `clip` has it at `time` seconds.
    /// Past its end a clip holds its last pose. What it does not animate stays as it is.
    ///
    /// # Errors
    /// [`SceneError::NoModel`] if `member` did not come from a model.
    pub fn apply_clip(&mut self, member: Entity, clip: &Clip, time: f32) -> Result<(), SceneError> {
        SceneError::check_finite(time.is_finite())?;
        self.apply_blend(member, [(clip, time, 1.0)])
    }

    /// Applies clips, each with its time and weight. Where the weights on a target fall short of
    /// one, the model's own value makes up the rest.
    pub(super) fn apply_blend<'a>(
        &mut self,
        member: Entity,
        layers: impl IntoIterator<Item = (&'a Clip, f32, f32)>,
    ) -> Result<(), SceneError> {
        let Some(copy) = self.instantiation(member) else {
            let gone = !self.contains(member);
            return Err(if gone {
                SceneError::Despawned(member)
            } else {
                SceneError::NoModel(member)
            });
        };
        let model = copy.model().clone();
        let mut blends = BTreeMap::<Target, Blend>::new();
        for (clip, time, weight) in layers {
            for channel in &clip.channels {
                let sample = sample(channel, time);
                blends.entry(channel.target).or_default().add(channel.target, &sample, weight);
            }
        }
        for (target, mut blend) in blends {
            if blend.weight < 1.0 - 1e-6
                && let Some(rest) = rest_value(&model, target)
            {
                blend.add(target, &rest, 1.0 - blend.weight);
            }
            blend.sum.iter_mut().for_each(|number| *number /= blend.weight);
            if blend.sum.iter().all(|number| number.is_finite()) {
                self.write(member, &model, target, &blend.sum);
            }
        }
        Ok(())
    }

    /// `None` if the value has nowhere to go, which is no fault: its entity may be despawned.
    fn write(
        &mut self,
        member: Entity,
        model: &Model,
        target: Target,
        value: &[f32],
    ) -> Option<()> {
        let copy = self.instantiation(member)?;
        let users = |uses: &dyn Fn(&crate::Node) -> bool| -> Vec<Entity> {
            let nodes = model.nodes.iter().enumerate().filter(|(_, node)| uses(node));
            nodes.filter_map(|(index, _)| copy.entity(index)).collect()
        };
        match target {
            Target::Node(node, property) => self.write_node(copy.entity(node)?, property, value),
            Target::Material(index, factor) => self
                .edit_model_material(member, index, |material| {
                    overwrite(material.factor_mut(factor), value);
                })
                .ok(),
            Target::Camera(index, property) => {
                for entity in users(&|node| node.camera == Some(index)) {
                    let Some(mut camera) = self.camera(entity).copied() else { continue };
                    overwrite(camera_value(&mut camera, property, Some(*value.first()?)), value)?;
                    self.set_camera(entity, camera).ok()?;
                }
                Some(())
            }
            Target::Light(index, property) => {
                for entity in users(&|node| node.light == Some(index)) {
                    let Some(mut light) = self.light(entity).copied() else { continue };
                    overwrite(light_value(&mut light, property, Some(*value.first()?)), value)?;
                    self.set_light(entity, light).ok()?;
                }
                Some(())
            }
        }
    }

    fn write_node(&mut self, entity: Entity, property: NodeProperty, value: &[f32]) -> Option<()> {
        match (property, value) {
            (NodeProperty::Translation, &[x, y, z]) => {
                self.set_position(entity, Vec3::new(x, y, z))
            }
            (NodeProperty::Rotation, &[x, y, z, w]) => {
                self.set_rotation(entity, Quat::from_xyzw(x, y, z, w))
            }
            (NodeProperty::Scale, &[x, y, z]) => self.set_scale(entity, Vec3::new(x, y, z)),
            (NodeProperty::MorphWeights, weights) => self.set_morph_weights(entity, weights),
            (NodeProperty::MorphWeight(index), &[weight]) => {
                let mut weights = self.morph_weights(entity)?.to_vec();
                *weights.get_mut(index)? = weight;
                self.set_morph_weights(entity, &weights)
            }
            (NodeProperty::Visibility, &[shown]) => {
                let to = if shown >= 0.5 { Visibility::Visible } else { Visibility::Hidden };
                self.set_visibility(entity, to)
            }
            _ => return None,
        }
        .ok()
    }
}

/// A weighted sum of samples.
#[derive(Default)]
struct Blend {
    sum: Vec<f32>,
    weight: f32,
}

impl Blend {
    fn add(&mut self, target: Target, sample: &[f32], weight: f32) {
        // q and -q are one rotation; take whichever is nearer, so that they do not cancel.
        let opposed = matches!(target, Target::Node(_, NodeProperty::Rotation))
            && self.sum.iter().zip(sample).map(|(a, b)| a * b).sum::<f32>() < 0.0;
        let signed = if opposed { -weight } else { weight };
        self.sum.resize(self.sum.len().max(sample.len()), 0.0);
        self.sum.iter_mut().zip(sample).for_each(|(sum, number)| *sum += number * signed);
        self.weight += weight;
    }
}

fn sample(Channel { target, curve }: &Channel, time: f32) -> Vec<f32> {
    match target {
        Target::Node(_, NodeProperty::Rotation) => {
            curve.sample_rotation(time).map(|q| q.to_array().to_vec()).unwrap_or_default()
        }
        _ => curve.sample(time).collect(),
    }
}

/// What `target` is in the model itself.
fn rest_value(model: &Model, target: Target) -> Option<Vec<f32>> {
    Some(match target {
        Target::Node(index, property) => {
            let node = model.nodes.get(index)?;
            let parts = Local::new(node.transform).ok()?.parts;
            let weights = node.morph_weights.as_ref();
            let weights = weights.or(node.mesh.as_ref().map(|mesh| &mesh.morph_weights));
            match property {
                NodeProperty::Translation => parts.translation.to_array().into(),
                NodeProperty::Rotation => parts.rotation.to_array().into(),
                NodeProperty::Scale => parts.scale.to_array().into(),
                NodeProperty::MorphWeights => weights?.clone(),
                NodeProperty::MorphWeight(i) => vec![weights?.get(i).copied().unwrap_or(0.0)],
                NodeProperty::Visibility => vec![(node.visibility == Visibility::Visible).into()],
            }
        }
        Target::Material(index, factor) => model.materials.get(index)?.factor(factor)?.into(),
        Target::Camera(index, property) => {
            camera_value(&mut model.cameras.get(index).copied()?, property, None)?.into()
        }
        Target::Light(index, property) => {
            light_value(&mut model.lights.get(index).copied()?, property, None)?.into()
        }
    })
}

fn overwrite(numbers: Option<&mut [f32]>, value: &[f32]) -> Option<()> {
    numbers.filter(|numbers| numbers.len() == value.len())?.copy_from_slice(value);
    Some(())
}

/// The number in `field`, which takes `default` if it has none.
fn filled(field: &mut Option<f32>, default: Option<f32>) -> Option<&mut f32> {
    *field = field.or(default);
    field.as_mut()
}

fn camera_value(
    camera: &mut Camera,
    property: CameraProperty,
    default: Option<f32>,
) -> Option<&mut [f32]> {
    use {CameraProperty::*, Projection::*};
    Some(slice::from_mut(match (property, &mut camera.projection) {
        (VerticalFov, Perspective { vertical_fov, .. }) => vertical_fov,
        (Aspect, Perspective { aspect, .. }) => filled(aspect, default)?,
        (HalfHeight, Orthographic { half_height, .. }) => half_height,
        (HalfWidth, Orthographic { half_width, .. }) => filled(half_width, default)?,
        (Near, _) => filled(&mut camera.near, default)?,
        (Far, _) => filled(&mut camera.far, default)?,
        _ => return None,
    }))
}

fn light_value(
    light: &mut Light,
    property: LightProperty,
    default: Option<f32>,
) -> Option<&mut [f32]> {
    Some(slice::from_mut(match (property, &mut light.kind) {
        (LightProperty::Color, _) => return Some(light.color.as_mut()),
        (LightProperty::Intensity, _) => &mut light.intensity,
        (LightProperty::Range, _) => filled(&mut light.range, default)?,
        (LightProperty::InnerAngle, LightKind::Spot { inner_angle, .. }) => inner_angle,
        (LightProperty::OuterAngle, LightKind::Spot { outer_angle, .. }) => outer_angle,
        _ => return None,
    }))
}
