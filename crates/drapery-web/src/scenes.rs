//! Scene files and garments, which only the largest build has.

use std::path::{Path, PathBuf};

use drapery::cloth::Fabric;
use drapery::gltf::{Reader, decode_text};
use drapery::{Block, Design, Garment, SceneFile, SewSpec, builtin};
use js_sys::Float32Array;
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::parcel::{Parcel, Staged};
use crate::{Result, json};

/// The cells in a wearer's height, unless the page says. One core of a laptop then keeps up.
const CELLS: f32 = 64.0;

/// The files that a scene file names, by their paths from where it is.
///
/// # Errors
/// It is no scene file.
#[wasm_bindgen(unchecked_return_type = "Api.Needs")]
pub fn needs(name: &str, file: &[u8]) -> Result<JsValue> {
    let scene = parse(name, file)?;
    let text = |path: &PathBuf| path.to_string_lossy().into_owned();
    let files = Vec::from_iter(scene.files().iter().map(text));
    Ok(json::to_js(json!({ "files": files, "environment": scene.environment.as_ref().map(text) })))
}

#[wasm_bindgen]
impl Parcel {
    /// Stages it only to sew its garments, and returns what to [add](Self::add_sewn) to its twin.
    ///
    /// # Errors
    /// It cannot be staged.
    pub fn sew(self) -> Result<Vec<Float32Array>> {
        let stage = self.stage()?.stage;
        let shapes = stage.cloths().filter_map(|cloth| stage.sewing_history(cloth)?.last());
        let flat = shapes.map(|shape| Vec::from_iter(shape.iter().flat_map(|at| at.to_array())));
        Ok(flat.map(|numbers| Float32Array::from(&numbers[..])).collect())
    }
}

impl Parcel {
    pub(crate) fn stage_scene(&self) -> Result<Staged> {
        let mut staged = match &self.plan.scene {
            Some(name) => {
                let file = parse(name, self.file(name).unwrap_or_default())?;
                let stage = file.stage_from(&self.supplies, &Reader::new())?;
                let is_model = |&root: &_| stage.scene().instantiation(root).is_some();
                let root = stage.scene().roots().find(is_model);
                Staged { stage, root, garment: None, view: file.view }
            }
            None => self.stage_model(Some(builtin::mannequin))?,
        };
        if let Some(name) = &self.plan.garment {
            let wearer = staged.root.ok_or_else(|| JsError::new("a garment needs a body"))?;
            let stage = &mut staged.stage;
            let earlier = stage.cloths().filter(|&it| stage.garment(it).is_some()).count();
            let height = stage.scene().subtree_bounds(wearer).unwrap_or_default().size().y;
            let mut spec = SewSpec::default();
            spec.spacing = height * stage.unit().metres() / self.plan.resolution.unwrap_or(CELLS);
            spec.sewn = self.supplies.sewn.get(earlier).cloned().unwrap_or_default();
            staged.garment =
                Some(stage.sew(wearer, self.design(name)?, spec, Fabric::default())?);
        }
        Ok(staged)
    }

    /// A pattern that was fetched, or else a built-in garment.
    fn design(&self, name: &str) -> Result<Design> {
        if let Some(file) = self.file(name) {
            let pattern = Garment::from_garment_code("garment", &decode_text(file).text);
            return Ok(pattern.map_err(|cause| JsError::new(&format!("{name}: {cause}")))?.into());
        }
        let names = Block::ALL.iter().map(|block| block.0);
        Ok(Block::ALL[json::choose("garment", names, &name.trim().to_lowercase())?].1.into())
    }

    fn file(&self, path: &str) -> Option<&[u8]> {
        self.supplies.files.get(Path::new(path)).map(Vec::as_slice)
    }
}

fn parse(name: &str, file: &[u8]) -> Result<SceneFile> {
    Ok(SceneFile::parse(&decode_text(file).text, name)?)
}
