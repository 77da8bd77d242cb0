//! Brings the many ways to spell a number, a list or an absent value to the one that glTF asks for.
//!
//! `extras` and unknown extensions are somebody else's data and stay as they are.

use serde_json::{Map, Value};

use crate::json::At;
use crate::{Result, extensions};

/// What a property holds, as far as its spelling goes.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Text,
    /// Text in which case carries no meaning, and which glTF spells in capitals.
    Keyword,
    Flag,
    /// An index, which C programs set to -1 for none.
    Index,
    /// A number for which zero means none.
    Positive,
    Objects,
    List,
    Texts,
    Other,
}

fn shape(parent: &str, key: &str) -> Shape {
    match (parent, key) {
        ("accessors", "type") | (_, "alphaMode" | "interpolation") => Shape::Keyword,
        ("mappings", "variants") | ("scenes", "nodes") => Shape::List,
        (_, "children" | "joints" | "weights") => Shape::List,
        (_, "extensionsRequired" | "extensionsUsed") => Shape::Texts,
        (_, "copyright" | "generator" | "mimeType" | "minVersion" | "name" | "uri" | "version") => {
            Shape::Text
        }
        (_, "doubleSided" | "normalized" | "visible") => Shape::Flag,
        (_, "bufferView" | "camera" | "index" | "indices" | "inverseBindMatrices" | "light")
        | (_, "material" | "mesh" | "mode" | "node" | "sampler" | "scene" | "skeleton" | "skin")
        | (_, "magFilter" | "minFilter" | "source" | "wrapS" | "wrapT")
        | ("attributes" | "targets", _) => Shape::Index,
        (_, "aspectRatio" | "byteStride" | "range") | ("bufferViews", "target") => Shape::Positive,
        (_, "accessors" | "animations" | "buffers" | "bufferViews" | "cameras" | "channels")
        | (_, "images" | "lights" | "mappings" | "materials" | "meshes" | "nodes" | "primitives")
        | (_, "samplers" | "scenes" | "skins" | "targets" | "textures" | "variants") => {
            Shape::Objects
        }
        _ => Shape::Other,
    }
}

/// Tidies the members of `object`, which is (an element of) the property `parent`.
pub(super) fn tidy(object: &mut Map<String, Value>, parent: &str) {
    object.retain(|key, value| match key.as_str() {
        "extras" => !value.is_null(),
        "extensions" => tidy_extensions(value),
        _ => tidy_member(parent, key, value),
    });
}

/// Returns whether anything is left.
fn tidy_extensions(value: &mut Value) -> bool {
    let Value::Object(object) = value else { return false };
    object.retain(|_, content| !content.is_null());
    for (name, content) in object.iter_mut().filter(|(name, _)| extensions::is_supported(name)) {
        tidy_object(content, name);
    }
    !object.is_empty()
}

/// PHP and Lua cannot tell an empty object from an empty list.
fn tidy_object(value: &mut Value, key: &str) {
    match value {
        Value::Object(object) => tidy(object, key),
        _ if is_empty(value) => *value = Value::Object(Map::new()),
        _ => {}
    }
}

/// Returns whether the member says anything.
fn tidy_member(parent: &str, key: &str, value: &mut Value) -> bool {
    if is_empty(value) {
        return false;
    }
    let shape = shape(parent, key);
    // MATLAB, R and PowerShell write a list of one as its element.
    if matches!(shape, Shape::Objects | Shape::List | Shape::Texts) && !value.is_array() {
        *value = Value::Array(vec![value.take()]);
    }
    match (shape, &mut *value) {
        (Shape::Objects, Value::Array(items)) => items.iter_mut().for_each(|v| tidy_object(v, key)),
        (Shape::Text, Value::Number(number)) => *value = number.to_string().into(),
        (Shape::Text | Shape::Texts, _) => {}
        (Shape::Keyword, Value::String(text)) => *text = text.trim().to_ascii_uppercase(),
        (Shape::Flag, _) => tidy_flag(value),
        (_, Value::Array(items)) => items.iter_mut().for_each(tidy_number),
        (_, Value::Object(object)) => tidy(object, key),
        _ => tidy_number(value),
    }
    match shape {
        Shape::Index => *value != -1,
        Shape::Positive => *value != 0,
        _ => !key.ends_with("Texture") || value.get("index").is_some(),
    }
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.is_empty(),
        _ => false,
    }
}

/// Unquotes a number, and drops a fraction of zero so that `3.0` can be an index.
fn tidy_number(value: &mut Value) {
    const EXACT: f64 = (1_u64 << 53) as f64;
    let number = match value {
        Value::String(text) => text.trim().parse().ok(),
        Value::Number(number) if number.is_f64() => number.as_f64(),
        _ => None,
    };
    match number {
        Some(whole) if whole.fract() == 0.0 && whole.abs() < EXACT => {
            *value = (whole as i64).into()
        }
        Some(number) if number.is_finite() => *value = number.into(),
        _ => {}
    }
}

fn tidy_flag(value: &mut Value) {
    tidy_number(value);
    match value.to_string().to_ascii_lowercase().trim_matches('"') {
        "1" | "true" => *value = true.into(),
        "0" | "false" => *value = false.into(),
        _ => {}
    }
}

/// Checks that objects stand wherever glTF has them, so that no later step skips or trips on one.
pub(super) fn check_objects(at: &At<'_>, parent: &str) -> Result<()> {
    if !at.value.is_object() {
        return Err(at.expected("an object"));
    }
    at.members().try_for_each(|(key, member)| match key {
        "extensions" => member
            .members()
            .filter(|(name, _)| extensions::is_supported(name))
            .try_for_each(|(name, content)| check_objects(&content, name)),
        "asset" | "attributes" | "pbrMetallicRoughness" => check_objects(&member, key),
        _ if shape(parent, key) == Shape::Objects => {
            member.elements().try_for_each(|element| check_objects(&element, key))
        }
        _ => Ok(()),
    })
}
