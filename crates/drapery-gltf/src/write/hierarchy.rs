//! Which node each entity is, and how nodes and scenes hang together.

use std::collections::{HashMap, HashSet};

use drapery_scene::{Entity, Visibility};
use glam::Affine3A;
use serde_json::{Value, json};

use super::Export;
use super::builder::set;
use super::references::{NODES, SCENES};
use crate::Result;
use crate::document::{items_mut, push};

impl Export<'_> {
    pub(super) fn write_entities(&mut self) -> Result<()> {
        let scene = self.scene;
        let entities = scene.roots().flat_map(|root| scene.subtree(root));
        let entities: Vec<_> = entities.filter(|&entity| !self.is_bare_root(entity)).collect();
        for &entity in &entities {
            let index = self.origin(entity).map(|origin| origin.1);
            let index = index.unwrap_or_else(|| self.builder.add(NODES, json!({})));
            self.nodes.insert(entity, index);
        }
        let mut roots = Vec::new();
        let mut children = HashMap::<usize, Vec<usize>>::new();
        for &entity in &entities {
            let top = self.write_node(entity).map_err(|error| error.at(self.describe(entity)))?;
            let mut ancestors = std::iter::successors(scene.parent(entity), |&e| scene.parent(e));
            match ancestors.find_map(|ancestor| self.nodes.get(&ancestor)) {
                Some(&parent) => children.entry(parent).or_default().push(top),
                None => roots.push(top),
            }
        }
        for entity in &entities {
            let index = self.nodes[entity];
            let node = &mut self.builder.document.json["nodes"][index];
            set(node, "children", children.remove(&index).map(Value::from));
        }
        let despawned = self.despawned_nodes();
        despawned.iter().for_each(|&node| self.builder.document.json["nodes"][node] = json!({}));
        self.drop_channels(|node, _| despawned.contains(&node));
        self.write_scenes(roots, despawned);
        Ok(())
    }

    /// Whether this only holds a model's top nodes, and is as it was made. It then gets no node.
    fn is_bare_root(&self, entity: Entity) -> bool {
        let scene = self.scene;
        let Some(&placed) = self.placements.get(&entity) else { return false };
        scene.name(entity).unwrap_or_default() == self.placed[placed].copy.model().name
            && scene.matrix(entity) == Some(Affine3A::IDENTITY)
            && scene.visibility(entity) == Some(Visibility::Visible)
            && scene.mesh(entity).is_none()
            && scene.camera(entity).is_none()
            && scene.light(entity).is_none()
            && scene.extras(entity).is_none()
            && !self.animated.contains(&entity)
    }

    /// The loaded nodes that were spawned, but have no entity now.
    fn despawned_nodes(&self) -> HashSet<usize> {
        let mut despawned = HashSet::new();
        for placed in &self.placed {
            let (Some(offsets), model) = (&placed.offsets, placed.copy.model()) else { continue };
            let mut waiting: Vec<_> = match placed.copy.scene_index() {
                Some(index) => model.scenes[index].roots.clone(),
                None => (0..model.nodes.len()).filter(|&n| model.parent(n).is_none()).collect(),
            };
            waiting.sort_unstable();
            waiting.dedup();
            while let Some(node) = waiting.pop() {
                waiting.extend(&model.nodes[node].children);
                despawned.extend(placed.copy.entity(node).is_none().then(|| offsets[NODES] + node));
            }
        }
        despawned
    }

    /// The scenes that were spawned become one, the default. The models' other scenes stay.
    fn write_scenes(&mut self, roots: Vec<usize>, despawned: HashSet<usize>) {
        let spawned = self.placed.iter().filter_map(|placed| {
            Some(placed.offsets.as_ref()?[SCENES] + placed.copy.scene_index()?)
        });
        let spawned: Vec<_> = spawned.collect();
        let (json, warnings) = (&mut self.builder.document.json, &mut self.builder.warnings);
        let children = items_mut(json, "nodes").iter().filter_map(|n| n["children"].as_array());
        let mut not_roots = despawned;
        not_roots.extend(children.flatten().filter_map(Value::as_u64).map(|node| node as usize));

        let mut scenes = Value::Null;
        let mut default = None;
        for (index, scene) in items_mut(json, "scenes").iter_mut().enumerate() {
            let nodes = items_mut(scene, "nodes").iter().filter_map(Value::as_u64);
            let nodes = nodes.map(|node| node as usize).filter(|node| !not_roots.contains(node));
            let nodes: Vec<_> = nodes.collect();
            set(scene, "nodes", (!nodes.is_empty()).then(|| nodes.into()));
            match spawned.binary_search(&index) {
                Ok(0) => default = Some(push(&mut scenes, scene.take())),
                Ok(_) if scene.get("extras").or(scene.get("extensions")).is_none() => {}
                Ok(_) => {
                    warnings.add("the models' scenes are merged, with only the first's extras")
                }
                Err(_) => drop(push(&mut scenes, scene.take())),
            }
        }
        let default = default.unwrap_or_else(|| push(&mut scenes, json!({})));
        set(&mut scenes[default], "nodes", (!roots.is_empty()).then(|| roots.into()));
        json["scene"] = default.into();
        json["scenes"] = scenes;
    }
}
