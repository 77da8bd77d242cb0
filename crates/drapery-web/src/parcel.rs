//! All that a load has fetched and a worker has prepared, on its way to a stage.

use std::path::Path;

use drapery::glam::Vec3;
use drapery::gltf::Reader;
use drapery::{Entity, Model, Stage, Supplies, Up, Viewpoint, builtin};
use js_sys::Uint8Array;
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use crate::{Result, json};

/// `Plan` in types.ts.
#[derive(Deserialize)]
#[cfg_attr(not(feature = "scenes"), expect(dead_code))]
pub(crate) struct Plan {
    pub model: Option<String>,
    pub scene: Option<String>,
    pub up: String,
    pub drapes: bool,
    pub garment: Option<String>,
    pub resolution: Option<f32>,
}

/// A stage that is ready to be shown.
pub(crate) struct Staged {
    pub stage: Stage,
    /// Of its first model.
    pub root: Option<Entity>,
    pub garment: Option<Entity>,
    pub view: Option<Viewpoint>,
}

/// A plan, and the files that it needs.
#[wasm_bindgen]
pub struct Parcel {
    pub(crate) plan: Plan,
    pub(crate) supplies: Supplies,
}

#[wasm_bindgen]
impl Parcel {
    /// Starts with a `Plan`.
    ///
    /// # Errors
    /// It is malformed.
    pub fn create(plan: &str) -> Result<Self> {
        Ok(Self { plan: json::parse(plan)?, supplies: Supplies::default() })
    }

    /// Supplies a model, as it was unpacked.
    ///
    /// # Errors
    /// These are other bytes.
    pub fn add_model(&mut self, path: String, parts: Vec<Uint8Array>) -> Result {
        self.supplies.models.insert(path.into(), read(&parts)?);
        Ok(())
    }

    /// Supplies a scene file, a pattern or a print.
    pub fn add_file(&mut self, path: String, file: Vec<u8>) {
        self.supplies.files.insert(path.into(), file);
    }

    /// Supplies the next garment's shape, as a worker has sewn it.
    pub fn add_sewn(&mut self, positions: &[f32]) {
        self.supplies.sewn.push(positions.as_chunks().0.iter().copied().map(Vec3::from).collect());
    }
}

impl Parcel {
    pub(crate) fn stage(&self) -> Result<Staged> {
        #[cfg(feature = "scenes")]
        if self.plan.scene.is_some() || self.plan.garment.is_some() {
            return self.stage_scene();
        }
        // Cloth is never left with nothing to land on.
        self.stage_model(self.plan.drapes.then_some(builtin::table))
    }

    /// The plan's model, stood upright, or else `stand_in`.
    pub(crate) fn stage_model(&self, stand_in: Option<fn() -> Model>) -> Result<Staged> {
        let own =
            self.plan.model.as_ref().and_then(|path| self.supplies.models.get(Path::new(path)));
        let up = if own.is_some() { self.plan.up.parse()? } else { Up::Y };
        let mut stage = Stage::new();
        let root = own.cloned().or_else(|| Some(stand_in?())).map(|model| stage.add_model(&model));
        root.map(|root| stage.scene_mut().set_rotation(root, up.rotation())).transpose()?;
        stage.recentre()?;
        Ok(Staged { stage, root, garment: None, view: None })
    }
}

pub(crate) fn read(parts: &[Uint8Array]) -> Result<Model> {
    Ok(Reader::new().read_unpacked(parts.iter().map(Uint8Array::to_vec).collect())?)
}
