//! Keeps the parts of a far-off model in their places, though the scene holds only `f32`.
//!
//! A map's coordinates run to thousands of kilometres, where `f32` steps by a quarter of a metre.
//! JSON has more digits. So when the parts each have such a translation, what they have in common
//! moves to a new parent, and they keep only the differences.

use glam::DVec3;
use serde_json::{Value, json};

use super::push;

/// Nearer than this, `f32` holds a translation to a thousandth of a unit.
const FAR: f64 = 1e4;
/// Parts are together if they are within this share of their distance from the origin.
const TOGETHER: f64 = 1e-3;

pub(super) fn gather(json: &mut Value) -> Option<()> {
    let list = first_fork(json)?;
    let members = indices(json.pointer(&list)?)?;
    let (parts, mut others): (Vec<_>, Vec<_>) =
        members.into_iter().partition(|&node| may_draw(&json["nodes"][node]));
    let places = parts.iter().map(|&node| translation(&json["nodes"][node]));
    let places: Vec<DVec3> = places.collect::<Option<_>>()?;
    let common = places.first()?.as_vec3().as_dvec3();
    let is_together = |place: &DVec3| place.distance(common) < TOGETHER * common.length();
    if common.length() < FAR || !places.iter().all(is_together) || is_any_moved(json, &parts) {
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

/// The pointer to the topmost list of nodes that has several which may draw something.
fn first_fork(json: &Value) -> Option<String> {
    json["scenes"].as_array().filter(|scenes| scenes.len() == 1)?;
    let mut list = "/scenes/0/nodes".to_owned();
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

fn is_any_moved(json: &Value, nodes: &[usize]) -> bool {
    let animations = json["animations"].as_array().into_iter().flatten();
    let channels = animations.filter_map(|animation| animation["channels"].as_array()).flatten();
    channels.map(|channel| &channel["target"]).any(|target| {
        let moves = target["path"] == "translation" && nodes.iter().any(|&n| target["node"] == n);
        moves || target["path"] == "pointer"
    })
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
