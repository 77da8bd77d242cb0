//! What one entity holds.

use std::sync::Arc;

use drapery_scene::{Entity, Node, Skin, Transform, Visibility};
use glam::{Affine3A, Mat4};
use serde_json::{Value, json};

use super::builder::{Usage, numbers, set};
use super::references::{CAMERAS, LIGHTS, NODES, SKINS};
use super::{Export, optics, transform};
use crate::document::hidden::WITHHELD;
use crate::extensions::INSTANCING;
use crate::pointer::VISIBLE;
use crate::{Error, Result};

pub(super) const LIGHT: &str = "extensions/KHR_lights_punctual/light";

impl Export<'_> {
    /// Edits the entity's node to match it, children aside. Returns the node that its parent holds.
    pub(super) fn write_node(&mut self, entity: Entity) -> Result<usize> {
        let (scene, index, blank) = (self.scene, self.nodes[&entity], Node::default());
        let old = self.origin(entity).map_or(&blank, |origin| origin.0);
        let mut json = self.builder.document.json["nodes"][index].take();
        set(&mut json, "name", scene.name(entity).map(Value::from));
        let parent =
            transform::write(&mut json, scene.local_transform(entity).unwrap_or_default())?;
        if let Some(visibility) = scene.visibility(entity).filter(|&now| now != old.visibility) {
            let is_shown = visibility == Visibility::Visible;
            set(&mut json, VISIBLE, Some(is_shown.into()));
            set(&mut json, WITHHELD, (!is_shown).then(|| json!({})));
        }
        self.write_mesh(&mut json, entity, old)?;
        self.write_pose(&mut json, entity, old)?;
        self.write_optics(&mut json, entity, old)?;
        set(&mut json, "extras", scene.extras(entity).cloned());
        self.builder.document.json["nodes"][index] = json;
        let Some(mut parent) = parent else { return Ok(index) };
        parent["children"] = json!([index]);
        Ok(self.builder.add(NODES, parent))
    }

    /// Morph weights, instances and skin.
    fn write_pose(&mut self, json: &mut Value, entity: Entity, old: &Node) -> Result<()> {
        let (scene, mesh) = (self.scene, self.scene.mesh(entity));
        let weights = scene.morph_weights(entity).filter(|weights| {
            let defaults =
                mesh.iter().flat_map(|mesh| &mesh.morph_weights).chain([0.0].iter().cycle());
            weights.iter().zip(defaults).any(|(weight, default)| weight != default)
        });
        set(json, "weights", weights.map(numbers).transpose()?);

        let instances = scene.instances(entity);
        if instances.is_some_and(|instances| instances.is_empty()) {
            ["mesh", "weights"].into_iter().for_each(|key| set(json, key, None));
        }
        if instances != old.instances.as_ref() {
            let instances = instances.filter(|instances| !instances.is_empty());
            let extension = instances.map(|instances| self.instancing(instances)).transpose()?;
            set(json, &format!("extensions/{INSTANCING}"), extension);
        }

        let parts = || mesh.iter().flat_map(|mesh| &mesh.primitives);
        let is_bound = parts().any(|primitive| !primitive.geometry().influences.is_empty());
        let skin = scene.skin(entity).filter(|s| is_bound && !s.joints.is_empty());
        match skin.filter(|_| json.get("mesh").is_some()) {
            Some(skin) if self.is_loaded_skin(entity, old, skin) => {}
            Some(skin) => json["skin"] = self.skin(skin)?.into(),
            None => set(json, "skin", None),
        }
        if old.skin.is_some() && mesh.is_some() && scene.skin(entity).is_none() {
            self.lose(entity, "its skin, so it no longer follows the model's joints");
        }
        Ok(())
    }

    fn instancing(&mut self, instances: &[Affine3A]) -> Result<Value> {
        let parts = instances.iter().map(|&matrix| Transform::from_matrix(matrix));
        let parts: Vec<_> = parts.collect::<Result<_, _>>().map_err(|cause| {
            Error::invalid(format_args!("an instance cannot be saved: {cause}"))
        })?;
        let mut column = |width, numbers: fn(&Transform) -> &[f32]| {
            let numbers: Vec<_> = parts.iter().flat_map(numbers).copied().collect();
            self.builder.floats(&numbers, width, Usage::Other)
        };
        Ok(json!({"attributes": {
            "TRANSLATION": column(3, |parts| parts.translation.as_ref())?,
            "ROTATION": column(4, |parts| parts.rotation.as_ref())?,
            "SCALE": column(3, |parts| parts.scale.as_ref())?,
        }}))
    }

    fn is_loaded_skin(&self, entity: Entity, old: &Node, skin: &Skin) -> bool {
        self.placement(entity).zip(old.skin).is_some_and(|(placed, index)| {
            let loaded = &placed.copy.model().skins[index];
            let joints = loaded.joints.iter().map(|&joint| placed.copy.entity(joint));
            loaded.inverse_bind_matrices == skin.inverse_bind_matrices
                && loaded.name == skin.name
                && joints.eq(skin.joints.iter().copied().map(Some))
        })
    }

    fn skin(&mut self, skin: &Arc<Skin>) -> Result<usize> {
        if let Some(&index) = self.written.skins.get(&Arc::as_ptr(skin)) {
            return Ok(index);
        }
        let joints = skin.joints.iter().map(|joint| self.nodes.get(joint).copied());
        let joints: Vec<_> = joints
            .collect::<Option<_>>()
            .ok_or_else(|| Error::invalid("a joint of its skin is no longer in the scene"))?;
        let matrices = skin.inverse_bind_matrices.iter().chain([Affine3A::IDENTITY].iter().cycle());
        let matrices = matrices.take(joints.len()).flat_map(|&m| Mat4::from(m).to_cols_array());
        let matrices = self.builder.floats(&matrices.collect::<Vec<_>>(), 16, Usage::Other)?;
        let mut json = json!({"joints": joints, "inverseBindMatrices": matrices});
        set(&mut json, "name", (!skin.name.is_empty()).then(|| json!(skin.name)));
        let index = self.builder.add(SKINS, json);
        self.written.skins.insert(Arc::as_ptr(skin), index);
        Ok(index)
    }

    fn write_optics(&mut self, json: &mut Value, entity: Entity, old: &Node) -> Result<()> {
        let model = self.placement(entity).map(|placed| placed.copy.model());
        let (camera, light) = (self.scene.camera(entity), self.scene.light(entity));
        let old_camera = model.zip(old.camera).map(|(model, index)| &model.cameras[index]);
        if camera != old_camera {
            let size = || self.scene.loose_bounds().map(|bounds| bounds.diagonal());
            let camera = camera.map(|camera| optics::camera(camera, size)).transpose()?;
            self.attach(json, "camera", CAMERAS, camera);
        }
        if light != model.zip(old.light).map(|(model, index)| &model.lights[index]) {
            self.attach(json, LIGHT, LIGHTS, light.map(optics::light).transpose()?);
        }
        Ok(())
    }

    /// Points `path` in the node at a new item of `list`, which takes over the old one's name and
    /// extras, and any animation of it.
    fn attach(&mut self, node: &mut Value, path: &str, list: &'static str, item: Option<Value>) {
        let Some(mut item) = item else { return set(node, path, None) };
        let old = node.pointer(&format!("/{path}")).and_then(Value::as_u64);
        let old_item =
            old.and_then(|old| self.builder.document.json.pointer(&format!("{list}/{old}")));
        for key in ["name", "extensions", "extras"] {
            set(&mut item, key, old_item.and_then(|old| old.get(key)).cloned());
        }
        let new = self.builder.add(list, item);
        if let Some(old) = old {
            self.successors.entry((list, old as usize)).or_default().push(new);
        }
        set(node, path, Some(new.into()));
    }
}
