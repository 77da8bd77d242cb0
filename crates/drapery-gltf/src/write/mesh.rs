//! Meshes, and the materials on them.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use drapery_scene::{Entity, Instantiation, Material, Mesh, Node, Primitive, Revision, Skin};
use serde_json::{Value, json};

use super::Export;
use super::builder::{Offsets, numbers, set};
use super::references::{MATERIALS, MESHES, VARIANTS};
use crate::Result;
use crate::error::quote;

const MAPPINGS: &str = "extensions/KHR_materials_variants/mappings";

/// The materials of a mesh's primitives, as indices in the file.
type Materials = Vec<Option<usize>>;

/// What is in the file already, so that what the scene shares stays shared. An `Option<Entity>` is
/// the root of the copy of a model that uses it, as each copy has materials of its own.
#[derive(Default)]
pub(super) struct Written {
    materials: HashMap<(Option<Entity>, *const Material), usize>,
    meshes: HashMap<(Option<Entity>, *const Mesh), Option<usize>>,
    geometry: HashMap<(Revision, Revision, usize), Value>,
    pub skins: HashMap<*const Skin, usize>,
}

impl Export<'_> {
    /// Writes a model's materials as this copy has them now, and returns their indices.
    pub(super) fn write_model_materials(
        &mut self,
        copy: &Instantiation,
        offsets: Option<&Offsets>,
    ) -> Result<Vec<usize>> {
        let mut indices = Vec::new();
        for (number, loaded) in copy.model().materials.iter().enumerate() {
            let current = copy.material(number).unwrap_or(loaded);
            let index = match offsets.map(|offsets| offsets[MATERIALS] + number) {
                Some(index) if current == loaded => index,
                Some(index) => self.edit_material(index, loaded, current)?,
                None => self.add_material(current)?,
            };
            for material in [loaded, current] {
                self.written.materials.insert((Some(copy.root()), Arc::as_ptr(material)), index);
            }
            indices.push(index);
        }
        Ok(indices)
    }

    fn add_material(&mut self, material: &Material) -> Result<usize> {
        let index = self.builder.add(MATERIALS, json!({}));
        self.edit_material(index, &Material::default(), material)
    }

    fn edit_material(&mut self, index: usize, old: &Material, new: &Material) -> Result<usize> {
        let mut json = self.builder.document.json["materials"][index].take();
        self.builder.edit_material(&mut json, old, new)?;
        self.builder.document.json["materials"][index] = json;
        Ok(index)
    }

    /// `None` for the default material, which needs no entry.
    fn material(
        &mut self,
        user: Option<Entity>,
        material: &Arc<Material>,
    ) -> Result<Option<usize>> {
        let key = (user, Arc::as_ptr(material));
        if !self.written.materials.contains_key(&key) && **material != Material::default() {
            let index = self.add_material(material)?;
            self.written.materials.insert(key, index);
        }
        Ok(self.written.materials.get(&key).copied())
    }

    pub(super) fn write_mesh(
        &mut self,
        node: &mut Value,
        entity: Entity,
        old: &Node,
    ) -> Result<()> {
        let Some(drawable) = self.scene.drawable(entity) else {
            set(node, "mesh", None);
            return Ok(());
        };
        let (mesh, copy) = (drawable.mesh(), self.scene.instantiation(entity));
        let user = copy.map(Instantiation::root);
        if !self.written.meshes.contains_key(&(user, Arc::as_ptr(mesh))) {
            let materials =
                (0..mesh.primitives.len()).map(|i| self.material(user, drawable.material(i)));
            let materials = materials.collect::<Result<Materials>>()?;
            let loaded = old.mesh.as_deref().zip(node["mesh"].as_u64().map(|index| index as usize));
            let had = loaded.map(|(_, index)| self.own_attributes(index)).unwrap_or_default();
            let index = self.mesh(mesh, &materials, loaded, copy)?;
            let has = index.map(|index| self.own_attributes(index)).unwrap_or_default();
            for name in had.iter().filter(|name| !has.contains(name)) {
                self.lose(entity, &format!("its attribute {}", quote(name)));
            }
            self.written.meshes.insert((user, Arc::as_ptr(mesh)), index);
        }
        set(node, "mesh", self.written.meshes[&(user, Arc::as_ptr(mesh))].map(Value::from));
        if old
            .mesh
            .as_ref()
            .is_some_and(|old| old.morph_target_count() != mesh.morph_target_count())
        {
            self.reshaped.insert(self.nodes[&entity]);
        }
        let had_targets = old.mesh.as_ref().map_or(0, |old| old.shape_key_count());
        if mesh.morph_target_count() < had_targets {
            self.lose(entity, "its morph targets");
        }
        Ok(())
    }

    /// The attributes of a mesh in the file that only its author's programs know.
    fn own_attributes(&self, mesh: usize) -> Vec<String> {
        let primitives = self.builder.document.json["meshes"][mesh]["primitives"].as_array();
        let attributes =
            primitives.into_iter().flatten().filter_map(|p| p["attributes"].as_object());
        attributes.flat_map(|all| all.keys()).filter(|key| key.starts_with('_')).cloned().collect()
    }

    /// The mesh's index; `None` if it draws nothing. `loaded` is what its node had, and where.
    fn mesh(
        &mut self,
        mesh: &Mesh,
        materials: &Materials,
        loaded: Option<(&Mesh, usize)>,
        copy: Option<&Instantiation>,
    ) -> Result<Option<usize>> {
        let stated = loaded.map(|(_, index)| self.builder.document.json["meshes"][index].clone());
        let mut json = stated.unwrap_or(json!({}));
        let old = loaded.map(|(old, _)| old);
        let targets = mesh.morph_target_count();
        let mut primitives = Vec::new();
        for (index, (primitive, material)) in mesh.primitives.iter().zip(materials).enumerate() {
            if primitive.geometry().indices.is_empty() {
                continue;
            }
            let old = old.and_then(|old| old.primitives.get(index));
            let mut part = old.map_or(json!({}), |_| json["primitives"][index].take());
            self.write_geometry(&mut part, primitive, old, targets)?;
            set(&mut part, "material", material.map(Value::from));
            if old.is_none_or(|old| old.variants != primitive.variants) {
                set(&mut part, MAPPINGS, self.mappings(primitive, copy)?);
            }
            set(&mut part, "extras", primitive.extras.clone());
            primitives.push(part);
        }
        if primitives.is_empty() {
            return Ok(None);
        }
        json["primitives"] = primitives.into();
        set(&mut json, "name", (!mesh.name.is_empty()).then(|| json!(mesh.name)));
        let mut weights = mesh.morph_weights.clone();
        weights.resize(if weights.is_empty() { 0 } else { targets }, 0.0);
        set(&mut json, "weights", (!weights.is_empty()).then(|| numbers(&weights)).transpose()?);
        set(&mut json, "extras", mesh.extras.clone());
        Ok(Some(match loaded {
            // Other nodes may draw the loaded mesh, so only that very mesh takes its place.
            Some((old, index)) if std::ptr::eq(old, mesh) => {
                self.builder.document.json["meshes"][index] = json;
                index
            }
            _ => self.builder.add(MESHES, json),
        }))
    }

    fn write_geometry(
        &mut self,
        json: &mut Value,
        primitive: &Primitive,
        old: Option<&Primitive>,
        targets: usize,
    ) -> Result<()> {
        let key = |p: &Primitive| (p.geometry_id(), p.vertex_revision(), targets);
        match old {
            Some(old)
                if key(old) == key(primitive) && old.geometry().morph_targets.len() == targets => {}
            Some(old) => {
                self.builder.edit_geometry(
                    json,
                    Some(old.geometry()),
                    primitive.geometry(),
                    targets,
                )?;
            }
            None if self.written.geometry.contains_key(&key(primitive)) => {
                json.clone_from(&self.written.geometry[&key(primitive)]);
            }
            None => {
                self.builder.edit_geometry(json, None, primitive.geometry(), targets)?;
                self.written.geometry.insert(key(primitive), json.clone());
            }
        }
        Ok(())
    }

    fn mappings(
        &mut self,
        part: &Primitive,
        copy: Option<&Instantiation>,
    ) -> Result<Option<Value>> {
        let Some(copy) = copy else { return Ok(None) };
        let mut variants = BTreeMap::<usize, Vec<usize>>::new();
        for (&variant, material) in &part.variants {
            let Some(name) = copy.model().variants.get(variant) else { continue };
            let known = self.material(Some(copy.root()), material)?;
            let material = known.unwrap_or_else(|| self.builder.share(MATERIALS, json!({})));
            variants
                .entry(material)
                .or_default()
                .push(self.builder.share(VARIANTS, json!({"name": name})));
        }
        let mappings = variants.iter().map(|(m, list)| json!({"material": m, "variants": list}));
        Ok((!variants.is_empty()).then(|| mappings.collect()))
    }
}
