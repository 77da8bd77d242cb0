//! Animations: those of models made in code, the caller's tracks, and mending loaded ones.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use drapery_scene::{Clip, Curve, Entity, NodeProperty, Projection, Target};
use serde_json::{Value, json};

use super::builder::{Usage, entry, set};
use super::node::LIGHT;
use super::references::{ANIMATIONS, CAMERAS, LIGHTS, MATERIALS, NODES, split_pointer};
use super::{Destination, Export, Track};
use crate::document::accessor::Component;
use crate::document::{hidden, items_mut, push};
use crate::json::key_of;
use crate::materials::Layout;
use crate::pointer::{self, INTERPOLATIONS, ORTHOGRAPHIC, PATHS, PERSPECTIVE, VISIBLE};
use crate::{Error, Result};

const POINTER: &str = "/extensions/KHR_animation_pointer/pointer";

impl Export<'_> {
    pub(super) fn write_animations(
        &mut self,
        additions: &[(Destination, Vec<Track>)],
    ) -> Result<()> {
        let reshaped = std::mem::take(&mut self.reshaped);
        self.drop_channels(|node, path| reshaped.contains(&node) && path.starts_with("weights"));
        self.follow_successors();
        let mut clips = Vec::new();
        for placed in 0..self.placed.len() {
            for (number, clip) in self.placed[placed].copy.model().clips.iter().enumerate() {
                let loaded = self.placed[placed].offsets.as_ref().map(|o| o[ANIMATIONS] + number);
                clips.push((clip, loaded.map_or_else(|| self.write_clip(placed, clip), Ok)?));
            }
        }
        for (destination, tracks) in additions {
            let animation = match destination {
                Destination::New(name) => self.builder.add(ANIMATIONS, json!({"name": name})),
                Destination::Existing(clip) => {
                    let found = clips.iter().find(|known| Arc::ptr_eq(known.0, clip));
                    found.ok_or_else(|| Error::invalid("no model in the scene has that clip"))?.1
                }
            };
            for track in tracks {
                self.write_track(animation, track)
                    .map_err(|e| e.at(self.describe(track.entity)))?;
            }
        }
        // A node that withholds its mesh has no weights to animate.
        let withheld = hidden::withheld_nodes(&self.builder.document.json);
        if self.drop_channels(|node, path| withheld.contains(&node) && path.starts_with("weights"))
        {
            self.builder.warnings.add("the morph animation of a hidden node is dropped");
        }
        let json = &mut self.builder.document.json;
        let mut animations: Vec<_> =
            items_mut(json, "animations").iter_mut().map(Value::take).collect();
        animations.retain(|animation| animation["channels"].get(0).is_some());
        set(json, "animations", (!animations.is_empty()).then(|| animations.into()));
        Ok(())
    }

    /// Removes the channels whose node and path `is_stale` picks, and returns whether there were any.
    pub(super) fn drop_channels(&mut self, is_stale: impl Fn(usize, &str) -> bool) -> bool {
        let mut dropped = false;
        for channels in channel_lists(&mut self.builder.document.json) {
            let before = channels.len();
            channels.retain(|channel| {
                let target = pointer::node_path(&channel["target"]);
                !target.is_some_and(|(node, path)| is_stale(node, path))
            });
            dropped |= channels.len() < before;
        }
        dropped
    }

    /// Has the cameras and lights that edits split off from animated ones animated too.
    fn follow_successors(&mut self) {
        for channels in channel_lists(&mut self.builder.document.json) {
            let mut copies = Vec::new();
            for channel in channels.iter() {
                let pointer = channel["target"].pointer(POINTER).and_then(Value::as_str);
                let Some((list, index, rest)) = pointer.and_then(split_pointer) else { continue };
                for successor in self.successors.get(&(list, index)).into_iter().flatten() {
                    let target = pointer_target(format!("{list}/{successor}/{rest}"));
                    copies.push(json!({"sampler": channel["sampler"], "target": target}));
                }
            }
            channels.extend(copies);
        }
    }

    fn write_clip(&mut self, placed: usize, clip: &Clip) -> Result<usize> {
        let mut json = json!({"name": clip.name});
        set(&mut json, "extras", clip.extras.clone());
        let animation = self.builder.add(ANIMATIONS, json);
        let copy = self.placed[placed].copy;
        for channel in &clip.channels {
            if let Target::Node(node, property) = channel.target {
                let entity = copy.entity(node).filter(|&e| self.fits(e, property, &channel.curve));
                if let Some(entity) = entity {
                    self.write_track(
                        animation,
                        &Track::new(entity, property, channel.curve.clone()),
                    )?;
                }
            }
            for pointer in self.pointers(placed, channel.target) {
                let output = self.output(&channel.curve, channel.curve.width())?;
                self.add_channel(animation, pointer_target(pointer), &channel.curve, output)?;
            }
        }
        Ok(animation)
    }

    /// The pointers to a value of a material, camera or light of a model that was made in code.
    fn pointers(&mut self, placed: usize, target: Target) -> Vec<String> {
        let (copy, json) = (self.placed[placed].copy, &mut self.builder.document.json);
        if let Target::Material(number, factor) = target {
            let Some(material) = copy.material(number) else { return Vec::new() };
            let row = Layout::of(material.shading).factors.iter().find(|row| row.1 == factor);
            let index = self.placed[placed].materials[number];
            let row = row
                .zip(material.factor(factor))
                .filter(|((path, _), _)| has_holder(material, path));
            let Some(((path, _), _)) = row else { return Vec::new() };
            // The object that holds the value must exist, even if it is left at its default.
            if let Some((holder, _)) = path.rsplit_once('/') {
                let holder = entry(&mut json["materials"][index], holder);
                *holder = if holder.is_null() { json!({}) } else { holder.take() };
            }
            return vec![format!("{MATERIALS}/{index}/{path}")];
        }
        let users = copy.model().nodes.iter().enumerate().filter_map(|(index, node)| {
            let entity = copy.entity(index)?;
            let written = &json["nodes"][*self.nodes.get(&entity)?];
            match target {
                Target::Camera(camera, property) if node.camera == Some(camera) => {
                    let table = match self.scene.camera(entity)?.projection {
                        Projection::Perspective { .. } => &PERSPECTIVE,
                        Projection::Orthographic { .. } => &ORTHOGRAPHIC,
                    };
                    Some(format!(
                        "{CAMERAS}/{}/{}",
                        written.get("camera")?,
                        key_of(table, property)?
                    ))
                }
                Target::Light(light, property) if node.light == Some(light) => {
                    let index = written.pointer(&format!("/{LIGHT}"))?;
                    Some(format!("{LIGHTS}/{index}/{}", key_of(&pointer::LIGHT, property)?))
                }
                _ => None,
            }
        });
        users.collect()
    }

    fn fits(&self, entity: Entity, property: NodeProperty, curve: &Curve) -> bool {
        let targets = self.scene.morph_weights(entity).map_or(0, <[f32]>::len);
        let width = match property {
            NodeProperty::Translation | NodeProperty::Scale => 3,
            NodeProperty::Rotation => 4,
            NodeProperty::MorphWeights => targets,
            NodeProperty::MorphWeight(index) => usize::from(index < targets),
            _ => 1,
        };
        self.nodes.contains_key(&entity) && curve.width() == width
    }

    /// Adds a channel, in place of any that the animation has on the same value.
    fn write_track(&mut self, animation: usize, track: &Track) -> Result<()> {
        let Track { entity, property, ref curve } = *track;
        if !self.fits(entity, property, curve) {
            let width = curve.width();
            return Err(Error::invalid(format_args!("it has no {property:?} of {width} numbers")));
        }
        let index = self.nodes[&entity];
        let node = &mut self.builder.document.json["nodes"][index];
        let target = match (property, key_of(&PATHS, property)) {
            (_, Some(path)) => json!({"node": index, "path": path}),
            (NodeProperty::MorphWeight(n), _) => {
                pointer_target(format!("{NODES}/{index}/weights/{n}"))
            }
            _ => pointer_target(format!("{NODES}/{index}/{VISIBLE}")),
        };
        super::transform::unpack(node, self.scene.transform(entity).unwrap_or_default())?;
        let output = match property {
            NodeProperty::Visibility => {
                let visible = entry(node, VISIBLE);
                *visible = (*visible != false).into();
                let flags = curve.values().iter().map(|&value| u8::from(value != 0.0)).collect();
                self.builder.accessor(flags, Component::U8, 1, Usage::Other)
            }
            NodeProperty::MorphWeights => self.output(curve, 1)?,
            NodeProperty::Rotation => match as_shorts(curve.values()) {
                Some(bytes) => {
                    let index = self.builder.accessor(bytes, Component::I16, 4, Usage::Other);
                    self.builder.document.json["accessors"][index]["normalized"] = true.into();
                    index
                }
                None => self.output(curve, 4)?,
            },
            _ => self.output(curve, curve.width())?,
        };
        self.add_channel(animation, target, curve, output)
    }

    fn output(&mut self, curve: &Curve, width: usize) -> Result<usize> {
        self.builder.floats(curve.values(), width, Usage::Other)
    }

    fn add_channel(
        &mut self,
        index: usize,
        target: Value,
        curve: &Curve,
        output: usize,
    ) -> Result<()> {
        let input = match self.times.entry(curve.times()) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(slot) => {
                *slot.insert(self.builder.floats(curve.times(), 1, Usage::Other)?)
            }
        };
        let interpolation = key_of(&INTERPOLATIONS, curve.interpolation());
        let animation = &mut self.builder.document.json["animations"][index];
        let sampler = json!({"input": input, "output": output, "interpolation": interpolation});
        let channel =
            json!({"sampler": push(&mut animation["samplers"], sampler), "target": target});
        match items_mut(animation, "channels").iter_mut().find(|known| known["target"] == target) {
            Some(known) => *known = channel,
            None => drop(push(&mut animation["channels"], channel)),
        }
        Ok(())
    }
}

/// The nearest number from -1 to 1 that 16 bits can hold. A channel of such rotations is written so.
pub fn round_to_short(value: f32) -> f32 {
    f32::from(to_short(value)) / f32::from(i16::MAX)
}

fn to_short(value: f32) -> i16 {
    (value.clamp(-1.0, 1.0) * f32::from(i16::MAX)).round() as i16
}

/// The numbers in half the room, if that loses nothing and saves more than it takes to say so.
fn as_shorts(values: &[f32]) -> Option<Vec<u8>> {
    let short =
        |&value: &f32| (round_to_short(value) == value).then(|| to_short(value).to_le_bytes());
    let shorts: Option<Vec<_>> = values.iter().map(short).collect();
    shorts.filter(|it| it.len() > 16).map(Vec::into_flattened)
}

/// Whether the texture that `path` leads through, if any, is on the material.
fn has_holder(material: &drapery_scene::Material, path: &str) -> bool {
    let mut textures = Layout::of(material.shading).textures.iter();
    textures.all(|(prefix, slot)| !path.starts_with(prefix) || material.textures.contains_key(slot))
}

fn pointer_target(pointer: String) -> Value {
    let mut target = json!({"path": "pointer"});
    set(&mut target, &POINTER[1..], Some(pointer.into()));
    target
}

fn channel_lists(json: &mut Value) -> impl Iterator<Item = &mut Vec<Value>> {
    let animations = items_mut(json, "animations").iter_mut();
    animations.filter_map(|animation| animation.get_mut("channels")?.as_array_mut())
}
