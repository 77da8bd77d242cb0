//! Meshes and skins.

use std::collections::HashMap;
use std::sync::Arc;

use drapery_scene::{Material, Mesh, Primitive, Skin, TextureSlot};
use glam::{Affine3A, Mat4};

use super::{Context, DEFAULTED, extras, tangents};
use crate::document::accessor::Accessor;
use crate::extensions::VARIANTS;
use crate::json::At;
use crate::{Error, Result};

/// Primitives with no material yet, by all that decides their geometry.
type Shapes = HashMap<String, Primitive>;

impl Context<'_> {
    pub(super) fn meshes(&mut self) -> Result<Vec<Arc<Mesh>>> {
        let mut shapes = Shapes::new();
        self.each(self.document.root().items("meshes"), |this, at| {
            let primitives = at.items("primitives");
            let mut mesh = Mesh::new(this.each(primitives, |t, at| t.primitive(at, &mut shapes))?);
            mesh.name = at.name().to_owned();
            mesh.morph_weights = at.or("weights", Vec::new())?;
            mesh.extras = extras(at);
            Ok(Arc::new(mesh))
        })
    }

    fn primitive(&mut self, at: &At<'_>, shapes: &mut Shapes) -> Result<Primitive> {
        let material = self.material_at(at)?;
        let tangent_uvs =
            material.as_deref().filter(|_| self.tangents.is_some()).and_then(tangent_uvs);
        let parts =
            ["attributes", "indices", "mode", "targets"].map(|key| at.value[key].to_string());
        let key = format!("{}/{tangent_uvs:?}", parts.join("/"));
        let mut primitive = match shapes.get(&key) {
            Some(known) => known.clone(),
            None => {
                let mut geometry = self.geometry(at)?;
                if let Some((set, tangents_of)) = tangent_uvs.zip(self.tangents.as_mut()) {
                    let by_corner = tangents_of(&geometry, set, self.budget)?;
                    tangents::apply(&mut geometry, by_corner, self.budget)?;
                }
                let primitive = Primitive::new(geometry).map_err(Error::invalid)?;
                shapes.entry(key).or_insert(primitive).clone()
            }
        };
        primitive.material = material.unwrap_or(primitive.material);
        primitive.extras = extras(at);
        for mapping in at.extension(VARIANTS).iter().flat_map(|at| at.items("mappings")) {
            let Some(material) = self.material_at(&mapping)? else { continue };
            for variant in mapping.items("variants") {
                let variant = variant.index(self.model.variants.len(), "variants");
                let variant = self.warnings.tolerate(variant, "it is ignored")?;
                primitive.variants.extend(variant.map(|variant| (variant, material.clone())));
            }
        }
        Ok(primitive)
    }

    fn material_at(&mut self, user: &At<'_>) -> Result<Option<Arc<Material>>> {
        let Some(reference) = user.get("material") else { return Ok(None) };
        self.warnings
            .tolerate(reference.pick(&self.model.materials, "materials").cloned(), DEFAULTED)
    }

    pub(super) fn skin(&mut self, at: &At<'_>) -> Result<Skin<usize>> {
        let nodes = self.document.root().items("nodes").len();
        let joints = at.items("joints").map(|joint| joint.index(nodes, "nodes"));
        let mut matrices = Vec::new();
        if let Some(reference) = at.get("inverseBindMatrices") {
            let accessor = Accessor::find(self.document, &reference)?.of_width(16)?;
            let numbers = accessor.finite(accessor.floats(self.budget)?)?;
            let columns = numbers.as_chunks().0.iter().map(Mat4::from_cols_array);
            matrices = columns.map(Affine3A::from_mat4).collect();
        }
        let mut skin = Skin::new(joints.collect::<Result<_>>()?, matrices);
        skin.name = at.name().to_owned();
        Ok(skin)
    }
}

/// The set of texture coordinates that tangents must follow, if the material needs tangents.
fn tangent_uvs(material: &Material) -> Option<usize> {
    let slots = [TextureSlot::Normal, TextureSlot::ClearcoatNormal, TextureSlot::Anisotropy];
    let set = slots.iter().find_map(|slot| Some(material.textures.get(slot)?.uv_set as usize));
    set.or((material.anisotropy != 0.0).then_some(0))
}
