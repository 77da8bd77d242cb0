//! How an animation names its target: a node's `path`, or a `KHR_animation_pointer`.

use drapery_scene::{CameraProperty, Interpolation, LightProperty, NodeProperty, Shading, Target};
use serde_json::Value;

use crate::extensions::ANIMATION_POINTER;
use crate::materials::Layout;

pub(crate) const INTERPOLATIONS: [(&str, Interpolation); 3] = [
    ("STEP", Interpolation::Step),
    ("LINEAR", Interpolation::Linear),
    ("CUBICSPLINE", Interpolation::CubicSpline),
];

/// What needs no pointer.
pub(crate) const PATHS: [(&str, NodeProperty); 4] = [
    ("translation", NodeProperty::Translation),
    ("rotation", NodeProperty::Rotation),
    ("scale", NodeProperty::Scale),
    ("weights", NodeProperty::MorphWeights),
];

pub(crate) const VISIBLE: &str = "extensions/KHR_node_visibility/visible";

pub(crate) const PERSPECTIVE: [(&str, CameraProperty); 4] = [
    ("perspective/yfov", CameraProperty::VerticalFov),
    ("perspective/aspectRatio", CameraProperty::Aspect),
    ("perspective/znear", CameraProperty::Near),
    ("perspective/zfar", CameraProperty::Far),
];

pub(crate) const ORTHOGRAPHIC: [(&str, CameraProperty); 4] = [
    ("orthographic/xmag", CameraProperty::HalfWidth),
    ("orthographic/ymag", CameraProperty::HalfHeight),
    ("orthographic/znear", CameraProperty::Near),
    ("orthographic/zfar", CameraProperty::Far),
];

pub(crate) const LIGHT: [(&str, LightProperty); 5] = [
    ("color", LightProperty::Color),
    ("intensity", LightProperty::Intensity),
    ("range", LightProperty::Range),
    ("spot/innerConeAngle", LightProperty::InnerAngle),
    ("spot/outerConeAngle", LightProperty::OuterAngle),
];

/// What `pointer` names, if that can be animated. `shading` tells the kind of a material.
pub(crate) fn parse(pointer: &str, shading: impl Fn(usize) -> Option<Shading>) -> Option<Target> {
    if let Some((node, path)) = split(pointer, "/nodes") {
        let property = match path.strip_prefix("weights/") {
            Some(index) => NodeProperty::MorphWeight(index.parse().ok()?),
            None if path == VISIBLE => NodeProperty::Visibility,
            None => find(&PATHS, path)?,
        };
        Some(Target::Node(node, property))
    } else if let Some((material, path)) = split(pointer, "/materials") {
        Some(Target::Material(material, find(&Layout::of(shading(material)?).factors, path)?))
    } else if let Some((camera, path)) = split(pointer, "/cameras") {
        Some(Target::Camera(camera, find(&PERSPECTIVE, path).or(find(&ORTHOGRAPHIC, path))?))
    } else {
        let (light, path) = split(pointer, "/extensions/KHR_lights_punctual/lights")?;
        Some(Target::Light(light, find(&LIGHT, path)?))
    }
}

/// The target of every channel in a document.
pub(crate) fn targets(json: &Value) -> impl Iterator<Item = &Value> {
    let animations = json["animations"].as_array().into_iter().flatten();
    let channels = animations.filter_map(|animation| animation["channels"].as_array()).flatten();
    channels.map(|channel| &channel["target"])
}

/// The node that a channel's target names in either way, and the path within it.
pub(crate) fn node_path(target: &Value) -> Option<(usize, &str)> {
    let direct = target["node"].as_u64().map(|node| node as usize).zip(target["path"].as_str());
    direct.or_else(|| pointed_node_path(target))
}

/// The same, for what only a pointer can name.
pub(crate) fn pointed_node_path(target: &Value) -> Option<(usize, &str)> {
    split(target["extensions"][ANIMATION_POINTER]["pointer"].as_str()?, "/nodes")
}

/// The index into `list` with which `pointer` starts, and the rest.
pub(crate) fn split<'a>(pointer: &'a str, list: &str) -> Option<(usize, &'a str)> {
    let (index, rest) = pointer.strip_prefix(list)?.strip_prefix('/')?.split_once('/')?;
    Some((index.parse().ok()?, rest))
}

fn find<T: Copy>(table: &[(impl AsRef<str>, T)], path: &str) -> Option<T> {
    table.iter().find(|row| row.0.as_ref() == path).map(|row| row.1)
}
