//! Records on their way to and from JavaScript.

use drapery::{Aabb, Entity, Hit};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use crate::Result;

pub fn to_js(value: Value) -> JsValue {
    js_sys::JSON::parse(&value.to_string()).expect("serde_json writes JSON")
}

/// Going through a `Value` keeps out of the message a line and column that the caller never saw.
pub fn parse<T: serde::de::DeserializeOwned>(text: &str) -> Result<T> {
    Ok(serde_json::from_value(serde_json::from_str(text)?)?)
}

pub fn id(entity: Entity) -> f64 {
    entity.id() as f64
}

pub fn bounds(bounds: Option<Aabb>) -> Value {
    json!(bounds.map(|it| json!({ "min": it.min().to_array(), "max": it.max().to_array() })))
}

pub fn hit(hit: Option<Hit>) -> Value {
    let Some(hit) = hit else { return Value::Null };
    json!({
        "entity": id(hit.entity),
        "distance": hit.distance,
        "point": hit.point.to_array(),
        "normal": hit.normal.to_array(),
        "primitive": hit.primitive,
        "triangle": hit.triangle,
        "uv": hit.uv.map(|uv| uv.to_array()),
    })
}

/// The place of `wanted` among `names`, or an error that lists them.
pub fn choose<'a>(what: &str, names: impl Iterator<Item = &'a str>, wanted: &str) -> Result<usize> {
    let names: Vec<_> = names.collect();
    names.iter().position(|&name| name == wanted).ok_or_else(|| {
        JsError::new(&format!("there is no {what} {wanted:?}; the choices are {names:?}"))
    })
}
