//! Keeps the parts of a far-off model in their places, though the scene holds only `f32`.
//!
//! A map's coordinates run to thousands of kilometres, where `f32` steps by a quarter of a metre.
//! JSON has more digits. So when the parts each have such a translation, what they have in common
//! moves to a new parent, and they keep only the differences.

use std::collections::HashSet;

use glam::DVec3;
use serde_json::{Value, json};

use super::push;
use crate::pointer;

/// Nearer than this, `f32` holds a translation to a thousandth of a unit.
const FAR: f64 = 1e4;
/// Parts are together if they are within this share of their distance from the origin.
const TOGETHER: f64 = 1e-3;

pub(super) fn gather(json: &mut Value) -> Option<()> {
    let list = first_fork(json)?;
    let members = indices(json.pointer(&list)?)?;
    let place = |node: usize| translation(&json["nodes"][node]).filter(|it| it.length() >= FAR);
    let (parts, mut others): (Vec<_>, Vec<_>) = members
        .into_iter()
        .partition(|&node| may_draw(&json["nodes"][node]) && place(node).is_some());
    let places: Vec<DVec3> = parts.iter().filter_map(|&node| place(node)).collect();
    let common = places.get(1)?.as_vec3().as_dvec3();
    let is_together = |place: &DVec3| place.distance(common) < TOGETHER * common.length();
    let fixed = spoken_for(json, &list);
    if !places.iter().all(is_together) || parts.iter().any(|node| fixed.contains(node)) {
        return None;
    }
    for (&node, place) in parts.iter().zip(places) {
        set_translation(&mut json["nodes"][node], place - common);
    }
    let parent = json!({"translation": common.to_array(), "children": parts});
    others.push(push(&mut json["nodes"], parent));
    *json.pointer_mut(&list)? = others.into();
    Some(())
}

/// The pointer to the topmost list of nodes, in the default scene, that has several which may draw something.
fn first_fork(json: &Value) -> Option<String> {
    let mut list = format!("/scenes/{}/nodes", json["scene"].as_u64().unwrap_or(0));
    // The bound is for a hierarchy with a cycle, which is refused later.
    for _ in json["nodes"].as_array()? {
        let mut parts = indices(json.pointer(&list)?)?;
        parts.retain(|&node| may_draw(&json["nodes"][node]));
        match parts[..] {
            [only] => list = format!("/nodes/{only}/children"),
            _ => return Some(list),
        }
    }
    None
}

fn indices(list: &Value) -> Option<Vec<usize>> {
    list.as_array()?.iter().map(|index| index.as_u64()?.try_into().ok()).collect()
}

fn may_draw(node: &Value) -> bool {
    node.get("mesh").or(node.get("children")).is_some()
}

/// The nodes whose translations an animation sets, or that a scene lists elsewhere than in `list`.
fn spoken_for(json: &Value, list: &str) -> HashSet<usize> {
    let animated = pointer::targets(json).filter_map(pointer::node_path);
    let moved = animated.filter_map(|(node, path)| (path == "translation").then_some(node));
    let scenes = json["scenes"].as_array().into_iter().flatten().enumerate();
    let others = scenes.filter(|(index, _)| format!("/scenes/{index}/nodes") != list);
    moved.chain(others.filter_map(|(_, scene)| indices(&scene["nodes"])).flatten()).collect()
}

/// The key that holds a node's translation, and where in its list that starts.
fn place_of_translation(node: &Value) -> (&'static str, usize) {
    if node.get("matrix").is_some() { ("matrix", 12) } else { ("translation", 0) }
}

fn translation(node: &Value) -> Option<DVec3> {
    let (key, first) = place_of_translation(node);
    let [x, y, z] = [0, 1, 2].map(|axis| node[key][first + axis].as_f64());
    Some(DVec3::new(x?, y?, z?))
}

fn set_translation(node: &mut Value, to: DVec3) {
    let (key, first) = place_of_translation(node);
    (0..3).for_each(|axis| node[key][first + axis] = to[axis].into());
}
