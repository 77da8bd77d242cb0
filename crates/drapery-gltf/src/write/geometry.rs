//! A primitive's indices and attributes.

use std::borrow::Cow;

use bytemuck::{Pod, cast_slice};
use drapery_scene::{Geometry, MorphTarget, Topology};
use glam::{Vec2, Vec3, Vec4};
use serde_json::{Value, json};

use super::builder::{Builder, Usage, set};
use crate::document::accessor::{Accessor, Component};
use crate::json::At;
use crate::read::geometry::{unit, unit_tangent};
use crate::{Error, ErrorKind, Result};

/// Filament aborts on a mesh with more.
const MOST_TARGETS: usize = 256;

/// A named array of floats, so many to a vertex. It may be empty.
type Column<'a> = (String, usize, Cow<'a, [f32]>);

impl Builder {
    /// Brings a primitive's JSON from `old` to `new`, with `targets` morph targets.
    ///
    /// While the vertices are still the file's, so are the accessors of all that is unchanged,
    /// and those of attributes that the engine does not know.
    pub fn edit_geometry(
        &mut self,
        json: &mut Value,
        old: Option<&Geometry>,
        new: &Geometry,
        targets: usize,
    ) -> Result<()> {
        let old_targets = old.map_or(0, |old| old.morph_targets.len());
        let stated = At::root(json).descend("attributes/POSITION");
        let stated = stated.and_then(|at| Some(Accessor::find(&self.document, &at).ok()?.count));
        let counts = |geometry: &Geometry| stated == Some(geometry.positions.len());
        let old = old.filter(|old| counts(old) && counts(new));
        let old = old.filter(|old| (old.topology, &old.indices) == (new.topology, &new.indices));
        if old.is_none() {
            json["attributes"] = json!({});
            json["indices"] = self.indices(&new.indices).into();
            let mode = match new.topology {
                Topology::Points => Some(0),
                Topology::Lines => Some(1),
                Topology::Triangles => None,
            };
            set(json, "mode", mode.map(Value::from));
        }
        let attributes = &mut json["attributes"];
        self.edit_columns(attributes, old.map(columns).unwrap_or_default(), columns(new))?;
        // Tangents that were left behind by a change of shape would light it wrongly.
        if old.is_some_and(|old| old.normals != new.normals && old.tangents == new.tangents) {
            set(attributes, "TANGENT", None);
        }
        if old.is_none_or(|old| old.influences != new.influences) {
            self.write_influences(attributes, new)?;
        }
        let is_kept = |old: &Geometry| old.morph_targets == new.morph_targets;
        if !old.is_some_and(is_kept) || new.morph_targets.len() != targets {
            // A file that came with more is no worse for keeping them.
            if targets > old_targets.max(MOST_TARGETS) {
                let cause = format!("{targets} morph targets; viewers take {MOST_TARGETS} at most");
                return Err(Error::new(ErrorKind::Limit, cause));
            }
            let list = (0..targets).map(|index| self.morph_target(new, index));
            let list = list.collect::<Result<Value>>()?;
            set(json, "targets", (targets > 0).then_some(list));
        }
        // A target may move only what the primitive has.
        let Value::Object(primitive) = json else { return Ok(()) };
        let attributes = primitive["attributes"].clone();
        let targets = primitive.get_mut("targets").and_then(Value::as_array_mut);
        for target in targets.into_iter().flatten().filter_map(Value::as_object_mut) {
            target.retain(|name, _| attributes.get(name).is_some());
        }
        Ok(())
    }

    fn edit_columns(&mut self, json: &mut Value, old: Vec<Column>, new: Vec<Column>) -> Result<()> {
        for (name, ..) in old.iter().filter(|column| !new.contains(column)) {
            set(json, name, None);
        }
        for (name, width, numbers) in new.iter().filter(|c| !c.2.is_empty() && !old.contains(c)) {
            json[name] = self.floats(numbers, *width, Usage::Vertices)?.into();
        }
        Ok(())
    }

    fn write_influences(&mut self, attributes: &mut Value, geometry: &Geometry) -> Result<()> {
        if let Value::Object(members) = attributes {
            members.retain(|name, _| !name.starts_with("JOINTS_") && !name.starts_with("WEIGHTS_"));
        }
        for (index, set) in geometry.influences.iter().enumerate() {
            let joints = set.joints.iter().flatten();
            let (bytes, component) =
                match joints.clone().map(|&joint| u8::try_from(joint)).collect() {
                    Ok(bytes) => (bytes, Component::U8),
                    Err(_) => {
                        (joints.flat_map(|joint| joint.to_le_bytes()).collect(), Component::U16)
                    }
                };
            let joints = self.accessor(bytes, component, 4, Usage::Vertices);
            attributes[format!("JOINTS_{index}")] = joints.into();
            let weights = self.skin_weights(cast_slice(&set.weights))?;
            attributes[format!("WEIGHTS_{index}")] = weights.into();
        }
        Ok(())
    }

    /// A byte each, where that loses nothing.
    fn skin_weights(&mut self, weights: &[f32]) -> Result<usize> {
        let byte = |weight: &f32| (weight * 255.0).round() as u8;
        if weights.iter().any(|weight| (f32::from(byte(weight)) / 255.0 - weight).abs() > 1e-6) {
            return self.floats(weights, 4, Usage::Vertices);
        }
        let index =
            self.accessor(weights.iter().map(byte).collect(), Component::U8, 4, Usage::Vertices);
        self.document.json["accessors"][index]["normalized"] = true.into();
        Ok(index)
    }

    /// Every primitive of a mesh must have every target, and none may be empty.
    fn morph_target(&mut self, geometry: &Geometry, index: usize) -> Result<Value> {
        let blank = MorphTarget::default();
        let target = geometry.morph_targets.get(index).unwrap_or(&blank);
        let mut columns = vec![
            column("POSITION", &target.positions),
            column("NORMAL", &target.normals),
            column("TANGENT", &target.tangents),
        ];
        columns.extend(sets(&target.uvs, &target.colors));
        if target.positions.is_empty() {
            columns[0].2 = vec![0.0; 3 * geometry.positions.len()].into();
        }
        let mut json = json!({});
        self.edit_columns(&mut json, Vec::new(), columns).map(|()| json)
    }
}

fn columns(geometry: &Geometry) -> Vec<Column<'_>> {
    let normals = geometry.normals.iter().flat_map(|&normal: &Vec3| unit(normal).to_array());
    let tangents = geometry.tangents.iter().flat_map(|&tangent| unit_tangent(tangent).to_array());
    let mut columns = vec![
        column("POSITION", &geometry.positions),
        ("NORMAL".to_owned(), 3, normals.collect()),
        ("TANGENT".to_owned(), 4, tangents.collect()),
    ];
    columns.extend(sets(&geometry.uvs, &geometry.colors));
    columns
}

fn sets<'a>(uvs: &'a [Vec<Vec2>], colors: &'a [Vec<Vec4>]) -> impl Iterator<Item = Column<'a>> {
    let uvs = uvs.iter().enumerate().map(|(i, set)| column(&format!("TEXCOORD_{i}"), set));
    uvs.chain(colors.iter().enumerate().map(|(i, set)| column(&format!("COLOR_{i}"), set)))
}

fn column<'a, T: Pod>(name: &str, values: &'a [T]) -> Column<'a> {
    (name.to_owned(), size_of::<T>() / size_of::<f32>(), cast_slice(values).into())
}
