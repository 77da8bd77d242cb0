//! A file reduced to plain glTF: tidy JSON, and the bytes of each buffer view.
//!
//! Containers, URIs and compression end here. Reading turns a [`Document`] into a model, and
//! writing copies it, which is how a file's unknown parts survive.

pub(crate) mod accessor;
mod compatibility;
pub(crate) mod container;
#[cfg(feature = "draco")]
mod draco;
mod far;
pub(crate) mod hidden;
mod images;
#[cfg(feature = "meshopt")]
mod meshopt;
mod syntax;
mod tidy;
mod views;

use std::ops::{Deref, Range};
use std::sync::Arc;

use drapery_scene::Image;
use serde_json::{Value, json};

use crate::Result;
use crate::error::Warnings;
use crate::files::Files;
use crate::json::At;
use crate::limits::{self, Budget};

/// A shared slice of a file.
#[derive(Clone, Default)]
pub(crate) struct Bytes {
    whole: Arc<Vec<u8>>,
    range: Range<usize>,
}

impl Bytes {
    /// `range` must lie within these bytes.
    pub fn slice(&self, range: Range<usize>) -> Self {
        let start = self.range.start;
        Self { whole: self.whole.clone(), range: start + range.start..start + range.end }
    }
}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self { range: 0..bytes.len(), whole: Arc::new(bytes) }
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.whole[self.range.clone()]
    }
}

pub(crate) struct Document {
    /// An object. Its `bufferViews` no longer say where their bytes are: `views` holds them.
    pub json: Value,
    pub views: Vec<Bytes>,
    /// `None` for one that is missing or cannot be decoded.
    pub images: Vec<Option<Image>>,
}

impl Document {
    pub fn open(
        file: Vec<u8>,
        files: &mut Files<'_>,
        budget: &Budget,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let file = Bytes::from(file);
        let (json, bin) = parse(&file, budget, warnings)?;
        let bin = bin.map(|range| file.slice(range));
        let views = views::read(At::root(&json), bin, files, budget, warnings)?;
        let mut document = Self { json, views, images: Vec::new() };
        views::forget_buffers(&mut document.json);
        #[cfg(feature = "draco")]
        draco::decompress(&mut document, budget)?;
        images::read(&mut document, files, budget, warnings)?;
        Ok(document)
    }

    pub fn root(&self) -> At<'_> {
        At::root(&self.json)
    }

    /// Returns the new view's index.
    pub fn add_view(&mut self, bytes: Bytes) -> usize {
        self.views.push(bytes);
        push(&mut self.json["bufferViews"], json!({}))
    }
}

/// A file's tidied and checked JSON, and where its binary chunk is.
pub(crate) fn parse(
    file: &[u8],
    budget: &Budget,
    warnings: &mut Warnings,
) -> Result<(Value, Option<Range<usize>>)> {
    budget.receive(file.len())?;
    let parts = container::split(file, warnings)?;
    let mut json = syntax::parse(&file[parts.json], budget, warnings)?;
    hidden::restore(&mut json);
    if let Value::Object(root) = &mut json {
        tidy::tidy(root, "");
    }
    let root = At::root(&json);
    compatibility::check(&root, warnings)?;
    limits::check(root.items("nodes").len() as u64, "nodes", budget.limits.nodes, "nodes")?;
    tidy::check_objects(&root, "")?;
    far::gather(&mut json);
    Ok((json, parts.bin))
}

/// Appends to a list, which is made if `list` is not one yet, and returns the index.
pub(crate) fn push(list: &mut Value, item: Value) -> usize {
    match list {
        Value::Array(items) => {
            items.push(item);
            items.len() - 1
        }
        _ => {
            *list = Value::Array(vec![item]);
            0
        }
    }
}

/// The elements of the list `key`; none if it is absent.
pub(crate) fn items_mut<'a>(object: &'a mut Value, key: &str) -> &'a mut [Value] {
    object.get_mut(key).and_then(Value::as_array_mut).map_or(&mut [], Vec::as_mut_slice)
}

/// Removes a member, keeping the order of the others.
pub(crate) fn remove(object: &mut Value, key: &str) -> Option<Value> {
    object.as_object_mut()?.shift_remove(key)
}

/// Removes an object's extension, and its `extensions` if that was the last.
pub(crate) fn remove_extension(object: &mut Value, name: &str) {
    let Some(Value::Object(extensions)) = object.get_mut("extensions") else { return };
    extensions.shift_remove(name);
    if extensions.is_empty() {
        remove(object, "extensions");
    }
}
