//! The file being written: JSON and buffer views that only ever grow, so indices stay valid.

use std::collections::{HashMap, HashSet};

use drapery_scene::ImageId;
use serde_json::{Value, json};

use super::references::{self, ACCESSORS, IMAGES, LISTS, SCENES, VARIANTS};
use crate::document::accessor::{Component, pack_indices, vector_type};
use crate::document::{Document, push};
use crate::error::{Warnings, quote};
use crate::{Error, Result};

/// What a buffer view is bound as, if anything.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Usage {
    Vertices,
    Indices,
    Other,
}

pub(super) struct Builder {
    pub document: Document,
    pub images: HashMap<ImageId, usize>,
    /// What the loaded files held without using it. It is kept, unlike what edits leave unused.
    pub spare: HashSet<(&'static str, usize)>,
    /// What of the models could not be written as it was.
    pub warnings: Warnings,
    /// Items added by [`Builder::share`], by list and JSON.
    shared: HashMap<(&'static str, String), usize>,
}

/// Where each list of an appended document starts.
pub(super) type Offsets = HashMap<&'static str, usize>;

impl Builder {
    pub fn new() -> Self {
        let generator = concat!("Drapery ", env!("CARGO_PKG_VERSION"));
        let json = json!({"asset": {"version": "2.0", "generator": generator}});
        let document = Document { json, views: Vec::new(), images: Vec::new() };
        let (images, spare, warnings, shared) = Default::default();
        Self { document, images, spare, warnings, shared }
    }

    /// One of [`LISTS`], or any other value by its JSON pointer; made if it is absent.
    pub fn at(&mut self, pointer: &str) -> &mut Value {
        entry(&mut self.document.json, &pointer[1..])
    }

    pub fn len(&self, list: &str) -> usize {
        length(&self.document.json, list)
    }

    pub fn add(&mut self, list: &str, item: Value) -> usize {
        push(self.at(list), item)
    }

    /// Adds an item, unless an equal one was added in this way before.
    pub fn share(&mut self, list: &'static str, item: Value) -> usize {
        let key = (list, item.to_string());
        let index = self.shared.get(&key).copied().unwrap_or_else(|| self.add(list, item));
        self.shared.insert(key, index);
        index
    }

    /// Copies in the `json` and the bytes of the model `name`, after what is there.
    pub fn append(&mut self, name: &str, mut json: Value, source: &Document) -> Offsets {
        let offsets: Offsets =
            LISTS.into_iter().chain([SCENES]).map(|list| (list, self.len(list))).collect();
        // Variants are known by name, so models that have the same ones switch together.
        let variants: Vec<_> =
            take_list(&mut json, VARIANTS).into_iter().map(|v| self.share(VARIANTS, v)).collect();
        let lengths = HashMap::from(LISTS.map(|list| (list, length(&json, list))));
        let mut used = HashSet::new();
        references::renumber(&mut json, &mut |list, index| {
            let index = match list {
                VARIANTS => variants.get(index).copied().unwrap_or(index),
                // One that led nowhere must not come to mean something added later.
                _ if index >= lengths[list] => i32::MAX as usize,
                _ => index + offsets[list],
            };
            used.insert((list, index));
            index
        });
        for list in LISTS.into_iter().chain([SCENES, "/extensionsUsed", "/extensionsRequired"]) {
            for item in take_list(&mut json, list) {
                let key = (list, self.add(list, item));
                if !used.contains(&key) {
                    self.spare.insert(key);
                }
            }
        }
        take(&mut json, "scene");
        ["generator", "version"].iter().for_each(|key| _ = take(&mut json["asset"], key));
        merge(&mut self.document.json, json, "", &mut |path| {
            let (name, path) = (quote(name), quote(&path[1..]));
            self.warnings
                .add(format_args!("{path} of {name} is dropped: another model has its own"));
        });
        self.document.views.extend(source.views.iter().cloned());
        for (index, image) in source.images.iter().enumerate() {
            self.images.extend(image.iter().map(|image| (image.id(), offsets[IMAGES] + index)));
        }
        offsets
    }

    /// An accessor of `width` floats to an element.
    pub fn floats(&mut self, numbers: &[f32], width: usize, usage: Usage) -> Result<usize> {
        if !numbers.iter().all(|number| number.is_finite()) {
            return Err(Error::invalid("it holds a number that is not finite"));
        }
        let bytes = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
        Ok(self.accessor(bytes, Component::F32, width, usage))
    }

    pub fn indices(&mut self, indices: &[u32]) -> usize {
        let (component, bytes) = pack_indices(indices);
        self.accessor(bytes, component, 1, Usage::Indices)
    }

    pub fn accessor(&mut self, bytes: Vec<u8>, of: Component, width: usize, usage: Usage) -> usize {
        let count = bytes.len() / (of.size() * width);
        let view = self.view(bytes, usage);
        let shape = vector_type(width);
        self.add(
            ACCESSORS,
            json!({"bufferView": view, "componentType": of.code(), "count": count, "type": shape}),
        )
    }

    pub fn view(&mut self, bytes: Vec<u8>, usage: Usage) -> usize {
        let index = self.document.add_view(bytes.into());
        let view = &mut self.document.json["bufferViews"][index];
        match usage {
            Usage::Vertices => view["target"] = 34962.into(),
            Usage::Indices => view["target"] = 34963.into(),
            Usage::Other => {}
        }
        index
    }
}

pub(super) fn length(json: &Value, list: &str) -> usize {
    json.pointer(list).and_then(Value::as_array).map_or(0, Vec::len)
}

/// The value at the end of keys separated by `/`. Objects are made on the way where needed.
pub(crate) fn entry<'a>(value: &'a mut Value, path: &str) -> &'a mut Value {
    path.split('/').fold(value, |value, key| {
        if !value.is_object() {
            *value = json!({});
        }
        &mut value[key]
    })
}

/// Removes the value at the end of keys separated by `/`, and each object that this empties.
pub(crate) fn take(value: &mut Value, path: &str) -> Option<Value> {
    let object = value.as_object_mut()?;
    let Some((key, rest)) = path.split_once('/') else { return object.shift_remove(path) };
    let taken = take(object.get_mut(key)?, rest)?;
    if object[key].as_object().is_some_and(|inner| inner.is_empty()) {
        object.shift_remove(key);
    }
    Some(taken)
}

/// Puts a value at the end of keys separated by `/`, or for `None` removes what is there.
pub(crate) fn set(json: &mut Value, path: &str, value: Option<Value>) {
    match value {
        Some(value) => *entry(json, path) = value,
        None => drop(take(json, path)),
    }
}

fn take_list(json: &mut Value, list: &str) -> Vec<Value> {
    match take(json, &list[1..]) {
        Some(Value::Array(items)) => items,
        _ => Vec::new(),
    }
}

/// Adds to `kept`, which is at `path`, the members that only `other` has. `lose` is told the path
/// of each that they disagree on. Every copyright notice stays.
fn merge(kept: &mut Value, other: Value, path: &str, lose: &mut dyn FnMut(&str)) {
    let (kept, other) = match (kept, other) {
        (Value::Object(kept), Value::Object(other)) => (kept, other),
        (kept, other) if *kept == other || other.is_null() => return,
        _ => return lose(path),
    };
    for (key, value) in other {
        match (kept.get_mut(&key), value) {
            (None, value) => drop(kept.insert(key, value)),
            (Some(Value::String(ours)), Value::String(theirs)) if key == "copyright" => {
                if !ours.contains(&theirs) {
                    *ours = format!("{ours}; {theirs}");
                }
            }
            (Some(ours), value) => merge(ours, value, &format!("{path}/{key}"), lose),
        }
    }
}

/// A number in the fewest digits that read back as the same `f32`. A large one is exact, since a
/// player that reads it as `f64` would otherwise put a far-off node centimetres out.
pub(super) fn number(value: f32) -> Result<Value> {
    let short = value.to_string().parse().ok().filter(|short: &f64| short.is_finite());
    let short =
        short.ok_or_else(|| Error::invalid(format_args!("{value} is not a finite number")))?;
    Ok(if short as f32 == value && value.abs() < 1e4 { short } else { value.into() }.into())
}

pub(super) fn numbers(values: &[f32]) -> Result<Value> {
    values.iter().copied().map(number).collect()
}
