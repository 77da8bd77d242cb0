//! The last steps of writing: what makes a file small, valid and readable everywhere.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Value, json};

use super::Glb;
use super::builder::{Builder, Usage, length, take};
use super::references::{self, ACCESSORS, ANIMATIONS, LISTS, PACKETS, VARIANTS, VIEWS, visit};
use crate::document::accessor::Accessor;
use crate::document::container::{BIN_CHUNK, CHUNK_HEADER_SIZE, HEADER_SIZE, JSON_CHUNK, MAGIC};
use crate::document::{Document, hidden, items_mut, push, remove};
use crate::extensions::{self, DRACO, MESHOPT};
use crate::json::At;
use crate::limits::Budget;
use crate::{Error, ErrorKind, Result};

/// Passed as a function, so that a program which never compresses has no encoder in it.
pub(super) type Compress = fn(&mut Builder) -> Result<()>;

impl Builder {
    pub fn finish(mut self, compress: Option<Compress>) -> Result<Glb> {
        self.settle_accessors();
        compress.into_iter().try_for_each(|compress| compress(&mut self))?;
        self.declare_image_types();
        self.prune();
        list_extensions(&mut self.document.json);
        hidden::withhold(&mut self.document.json);
        Ok(Glb { bytes: to_glb(self.document)?, warnings: self.warnings.into_vec() })
    }

    /// Makes each accessor's `min` and `max` true, and makes it dense unless it is a morph target's.
    /// Those of a face each move a few vertices, and would grow many times over.
    fn settle_accessors(&mut self) {
        let json = &mut self.document.json;
        let attributes = ["meshes/*/primitives/*/attributes", "meshes/*/primitives/*/targets/*"];
        let vertices = indices_at(json, &attributes.map(|object| format!("{object}/*")));
        let targets = indices_at(json, &[format!("{}/*", attributes[1])]);
        let mut bounded = indices_at(json, &attributes.map(|object| format!("{object}/POSITION")));
        bounded.extend(indices_at(json, &["animations/*/samplers/*/input".to_owned()]));

        let budget = Budget::default();
        let size = self.document.views.iter().map(|view| view.len()).sum();
        // What fails here is an accessor that reading had no use for; it stays as it came.
        let _ = budget.receive(size);
        for index in 0..self.len(ACCESSORS) {
            let usage = if vertices.contains(&index) { Usage::Vertices } else { Usage::Other };
            let stated = &self.document.json["accessors"][index];
            if bounded.contains(&index) || stated.get("min").or(stated.get("max")).is_some() {
                let _ = self.measure(index, &budget);
            }
            if !targets.contains(&index) {
                let _ = self.make_dense(index, usage, &budget);
            }
        }
    }

    pub(super) fn measure(&mut self, index: usize, budget: &Budget) -> Result<()> {
        let accessor = self.accessor_at(index)?;
        let (width, numbers) = (accessor.width(), accessor.numbers(budget, |n| n as f32)?);
        for (key, pick) in [("min", f32::min as fn(_, _) -> _), ("max", f32::max)] {
            let extreme = |lane| numbers.iter().copied().skip(lane).step_by(width).reduce(pick);
            let spell =
                |n: f32| if n.fract() == 0.0 && n.abs() < 1e9 { json!(n as i64) } else { json!(n) };
            if let Some(extremes) = (0..width).map(|lane| extreme(lane).map(spell)).collect() {
                self.document.json["accessors"][index][key] = extremes;
            }
        }
        Ok(())
    }

    fn make_dense(&mut self, index: usize, usage: Usage, budget: &Budget) -> Result<()> {
        let accessor = self.accessor_at(index)?;
        if accessor.is_plain() {
            return Ok(());
        }
        let size = accessor.element_size();
        let stride = if usage == Usage::Vertices { size.next_multiple_of(4) } else { size };
        let mut bytes = Vec::new();
        for element in accessor.dense(budget)?.chunks(size) {
            bytes.extend(element.iter().copied().chain(std::iter::repeat(0)).take(stride));
        }
        let view = self.view(bytes, usage);
        if stride != size {
            self.document.json["bufferViews"][view]["byteStride"] = stride.into();
        }
        let accessor = &mut self.document.json["accessors"][index];
        remove(accessor, "sparse");
        remove(accessor, "byteOffset");
        accessor["bufferView"] = view.into();
        Ok(())
    }

    pub(super) fn accessor_at(&self, index: usize) -> Result<Accessor<'_>> {
        Accessor::find(&self.document, &At::root(&index.into()))
    }

    /// Drops what edits and decompression left unused, unless an unknown extension may refer to it.
    fn prune(&mut self) {
        let mut names = BTreeSet::new();
        collect_extensions(&self.document.json, &mut names);
        if !names.iter().all(|name| extensions::is_known(name)) {
            return;
        }
        for list in LISTS.into_iter().filter(|list| ![ANIMATIONS, PACKETS, VARIANTS].contains(list))
        {
            let is_spare = |index| list != VIEWS && self.spare.contains(&(list, index));
            let mut keep: Vec<_> = (0..length(&self.document.json, list)).map(is_spare).collect();
            references::renumber(&mut self.document.json, &mut |of, index| {
                keep.get_mut(index)
                    .filter(|_| of == list)
                    .into_iter()
                    .for_each(|kept| *kept = true);
                index
            });
            if keep.contains(&false) {
                retain(&mut self.document, list, &keep);
            }
        }
    }
}

fn retain(document: &mut Document, list: &'static str, keep: &[bool]) {
    let kept = (0..keep.len()).filter(|&index| keep[index]);
    let moved: HashMap<usize, usize> = kept.zip(0..).collect();
    references::renumber(&mut document.json, &mut |of, index| {
        moved.get(&index).filter(|_| of == list).copied().unwrap_or(index)
    });
    let mut flags = keep.iter().cycle();
    if let Some(Value::Array(items)) = document.json.pointer_mut(list) {
        items.retain(|_| flags.next() == Some(&true));
    }
    if list == VIEWS {
        document.views.retain(|_| flags.next() == Some(&true));
    }
    if moved.is_empty() {
        take(&mut document.json, &list[1..]);
    }
}

fn indices_at(json: &mut Value, patterns: &[String]) -> BTreeSet<usize> {
    let mut indices = BTreeSet::new();
    for pattern in patterns {
        visit(json, pattern, &mut |value| indices.extend(value.as_u64().map(|n| n as usize)));
    }
    indices
}

fn collect_extensions(value: &Value, names: &mut BTreeSet<String>) {
    for item in value.as_array().into_iter().flatten() {
        collect_extensions(item, names);
    }
    for (key, member) in value.as_object().into_iter().flatten().filter(|(key, _)| *key != "extras")
    {
        if let ("extensions", Value::Object(extensions)) = (key.as_str(), member) {
            names.extend(extensions.keys().cloned());
        }
        collect_extensions(member, names);
    }
}

/// Lists each extension once: those in use, and those stated that need no object of their own.
fn list_extensions(json: &mut Value) {
    let mut present = BTreeSet::new();
    collect_extensions(json, &mut present);
    let mut stated = |key| -> BTreeSet<String> {
        let names = items_mut(json, key).iter().filter_map(Value::as_str);
        let is_undone =
            |name: &&str| (*name == DRACO || MESHOPT.contains(name)) && !present.contains(*name);
        names.filter(|name| !is_undone(name)).map(str::to_owned).collect()
    };
    let required = stated("extensionsRequired");
    let used = &(&stated("extensionsUsed") | &required) | &present;
    for (key, names) in [("extensionsUsed", used), ("extensionsRequired", required)] {
        remove(json, key);
        if !names.is_empty() {
            json[key] = Value::from_iter(names);
        }
    }
}

fn to_glb(Document { mut json, views, .. }: Document) -> Result<Vec<u8>> {
    let mut bin = Vec::new();
    // A model placed twice, or a texture that two models share, is stored once.
    let mut stored = HashMap::<&[u8], usize>::new();
    // The size of the buffer that compressed views stand in, which is not stored.
    let mut unpacked = 0;
    for (mut view, bytes) in items_mut(&mut json, "bufferViews").iter_mut().zip(&views) {
        let offset = stored.entry(bytes).or_insert_with(|| {
            let offset = bin.len();
            bin.extend_from_slice(bytes);
            bin.resize(bin.len().next_multiple_of(4), 0);
            offset
        });
        if view["extensions"].get(MESHOPT[1]).is_some() {
            (view["buffer"], view["byteOffset"]) = (1.into(), unpacked.into());
            unpacked += view["byteLength"].as_u64().unwrap_or(0).next_multiple_of(4);
            view = &mut view["extensions"][MESHOPT[1]];
        }
        view["buffer"] = 0.into();
        view["byteOffset"] = (*offset).into();
        view["byteLength"] = bytes.len().into();
    }
    if !views.is_empty() {
        json["buffers"] = json!([{"byteLength": bin.len()}]);
    }
    if unpacked > 0 {
        let fallback =
            json!({"byteLength": unpacked, "extensions": {MESHOPT[1]: {"fallback": true}}});
        push(&mut json["buffers"], fallback);
    }
    let mut text = json.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');

    let chunks = [(JSON_CHUNK, text), (BIN_CHUNK, bin)];
    let chunks = &chunks[..if views.is_empty() { 1 } else { 2 }];
    let size = HEADER_SIZE + chunks.iter().map(|c| CHUNK_HEADER_SIZE + c.1.len()).sum::<usize>();
    let stated_size = u32::try_from(size).map_err(|_| {
        Error::new(ErrorKind::Limit, format_args!("{size} bytes exceed a GLB's limit of 4 GiB"))
    })?;
    let mut file = Vec::with_capacity(size);
    file.extend([*MAGIC, 2_u32.to_le_bytes(), stated_size.to_le_bytes()].as_flattened());
    for (kind, content) in chunks {
        file.extend([(content.len() as u32).to_le_bytes(), **kind].as_flattened());
        file.extend(content);
    }
    Ok(file)
}
