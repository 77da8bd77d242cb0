//! Hiding a node from players that ignore `KHR_node_visibility`, as three.js and Blender do.
//!
//! What such a node and those below it would draw is *withheld*: moved into the extension's
//! `extras`, where no player looks. Reading moves it back, so nothing is lost.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::items_mut;
use crate::extensions::{INSTANCING, LIGHTS, VISIBILITY};
use crate::pointer;
use crate::write::{entry, set, take};

/// Where a node keeps what is withheld. An empty object there asks for [`withhold`] to fill it.
pub(crate) const WITHHELD: &str = "extensions/KHR_node_visibility/extras/withheld";

fn drawn_paths() -> [String; 5] {
    let [instances, light] = [INSTANCING, LIGHTS].map(|name| format!("extensions/{name}"));
    ["mesh".into(), "skin".into(), "weights".into(), instances, light]
}

/// The nodes that ask to be withheld, and all below them. One that an animation shows is left be.
pub(crate) fn withheld_nodes(json: &Value) -> HashSet<usize> {
    let (pointer, nodes) = (format!("/{WITHHELD}"), json["nodes"].as_array().into_iter().flatten());
    let asking = nodes.enumerate().filter(|(_, node)| node.pointer(&pointer).is_some());
    let mut waiting: Vec<usize> = asking.map(|(index, _)| index).collect();
    let shown = animated_visibilities(json);
    waiting.retain(|node| !shown.contains(node));
    let mut found = HashSet::new();
    while let Some(node) = waiting.pop() {
        if found.insert(node) {
            let children = json["nodes"][node]["children"].as_array().into_iter().flatten();
            waiting.extend(children.filter_map(Value::as_u64).map(|child| child as usize));
        }
    }
    found
}

fn animated_visibilities(json: &Value) -> HashSet<usize> {
    let animated = pointer::targets(json).filter_map(pointer::pointed_node_path);
    animated.filter_map(|(node, path)| (path == pointer::VISIBLE).then_some(node)).collect()
}

/// Withholds what the nodes that ask for it would draw. Nothing may be renumbered afterwards.
pub(crate) fn withhold(json: &mut Value) {
    let (withheld, paths) = (withheld_nodes(json), drawn_paths());
    for (index, node) in items_mut(json, "nodes").iter_mut().enumerate() {
        for path in paths.iter().filter(|_| withheld.contains(&index)) {
            if let Some(value) = take(node, path) {
                *entry(entry(node, WITHHELD), path) = value;
            }
        }
    }
}

/// Undoes [`withhold`], unless another program has since saved the file and so may have
/// renumbered its meshes.
pub(super) fn restore(json: &mut Value) {
    let generator = json.pointer("/asset/generator").and_then(Value::as_str);
    let is_ours = generator.is_some_and(|name| name.starts_with("Drapery"));
    let paths = drawn_paths();
    for node in items_mut(json, "nodes").iter_mut().filter(|_| is_ours) {
        let Some(mut withheld) = take(node, WITHHELD) else { continue };
        for path in &paths {
            take(&mut withheld, path).into_iter().for_each(|value| set(node, path, Some(value)));
        }
        if node.pointer(&format!("/extensions/{VISIBILITY}/visible")) == Some(&json!(false)) {
            set(node, WITHHELD, Some(json!({})));
        }
    }
}
