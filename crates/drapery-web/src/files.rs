//! Models in and out, and the choices that a model offers.

use std::collections::BTreeMap;

use drapery::gltf::{self, Reader};
use drapery::{Model, Stage, Up, builtin};
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::session::Session;
use crate::{Result, json};

/// A `.glb` or `.gltf` file, gathering the files that it names.
#[wasm_bindgen]
pub struct Parcel {
    file: Vec<u8>,
    others: BTreeMap<String, Vec<u8>>,
}

#[wasm_bindgen]
impl Parcel {
    /// Starts with the model's own file.
    #[wasm_bindgen(constructor)]
    pub fn new(file: Vec<u8>) -> Self {
        Self { file, others: BTreeMap::new() }
    }

    /// The files that the model names. Each is a list of paths to try in turn.
    ///
    /// # Errors
    /// The file is not glTF.
    #[wasm_bindgen(unchecked_return_type = "string[][]")]
    pub fn wanted(&self) -> Result<JsValue> {
        Ok(json::to_js(json!(Reader::new().dependencies(&self.file)?)))
    }

    /// Supplies one of them.
    pub fn add(&mut self, path: String, file: Vec<u8>) {
        self.others.insert(path, file);
    }
}

impl Parcel {
    fn read(mut self) -> Result<Model> {
        Ok(Reader::new().for_drawing().read(self.file, &mut self.others)?)
    }
}

#[wasm_bindgen]
impl Session {
    /// Replaces everything with a model, stood upright and framed.
    ///
    /// # Errors
    /// The model cannot be read, or `up` is not an axis. Nothing changes then.
    pub fn open(&mut self, parcel: Parcel, up: &str) -> Result {
        self.show(Some(&parcel.read()?), up.parse()?)
    }

    /// Adds a model to what is there, and returns its root.
    ///
    /// # Errors
    /// The model cannot be read. Nothing changes then.
    pub fn add_model(&mut self, parcel: Parcel) -> Result<f64> {
        Ok(json::id(self.viewer.stage_mut().add_model(&parcel.read()?)))
    }

    /// Replaces everything with the built-in table.
    ///
    /// # Errors
    /// As for [`clear`](Self::clear).
    pub fn open_table(&mut self) -> Result {
        self.show(Some(&builtin::table()), Up::Y)
    }

    /// Empties the stage.
    ///
    /// # Errors
    /// The stage refuses the device.
    pub fn clear(&mut self) -> Result {
        self.show(None, Up::Y)
    }

    /// What the model offers, and what had to be guessed in reading it.
    #[wasm_bindgen(unchecked_return_type = "Api.Contents")]
    pub fn contents(&self) -> JsValue {
        let model = self.model();
        let clips = model.iter().flat_map(|model| &model.clips);
        let warnings = model.iter().flat_map(|model| &model.warnings).chain(&self.set_aside);
        json::to_js(json!({
            "animations": clips.map(|clip| clip.name.as_str()).collect::<Vec<_>>(),
            "variants": model.map_or(&[][..], |model| &model.variants),
            "warnings": warnings.collect::<Vec<_>>(),
        "unit": self.viewer.stage().unit().to_string(),
        }))
    }

    /// Shows a material variant, or the model's own materials.
    ///
    /// # Errors
    /// The model has no such variant.
    pub fn set_variant(&mut self, name: Option<String>) -> Result {
        let Some((root, model)) = self.root.zip(self.model()) else { return Ok(()) };
        let names = model.variants.iter().map(String::as_str);
        let variant = name.map(|name| json::choose("variant", names, &name)).transpose()?;
        Ok(self.viewer.stage_mut().scene_mut().set_variant(root, variant)?)
    }

    /// Starts the animation of this name, or else the first if there is one. It may stand still.
    ///
    /// # Errors
    /// The model has no such animation.
    pub fn set_animation(&mut self, name: Option<String>, plays: bool) -> Result {
        let Some((root, model)) = self.root.zip(self.model()) else { return Ok(()) };
        let names = model.clips.iter().map(|clip| clip.name.as_str());
        let named = name.map(|name| json::choose("animation", names, &name)).transpose()?;
        let clip = named.or(plays.then_some(0)).and_then(|index| model.clips.get(index)).cloned();
        let player = self.viewer.stage_mut().player_mut(root)?;
        match clip {
            Some(clip) if player.clip().is_some_and(|it| std::sync::Arc::ptr_eq(it, &clip)) => {}
            Some(clip) => player.play(&clip),
            None => player.stop(),
        }
        if plays {
            player.resume();
        } else {
            player.pause();
        }
        Ok(())
    }

    /// The scene as a GLB, or nothing while the GPU has yet to hand back the last frame of cloth.
    ///
    /// # Errors
    /// The scene cannot be written as glTF.
    pub fn export_glb(&mut self) -> Result<Option<Vec<u8>>> {
        let stage = self.viewer.stage_mut();
        stage.step(0.0)?;
        let scene =
            stage.is_current().then(|| stage.put_back(stage.rigged_scene()?)).transpose()?;
        Ok(scene.as_ref().map(gltf::to_glb).transpose()?)
    }
}

impl Session {
    fn model(&self) -> Option<&Model> {
        Some(self.viewer.scene().instantiation(self.root?)?.model())
    }

    fn show(&mut self, model: Option<&Model>, up: Up) -> Result {
        let mut stage = Stage::new();
        let root = model.map(|model| stage.add_model(model));
        root.map(|root| stage.scene_mut().set_rotation(root, up.rotation())).transpose()?;
        stage.recentre()?;
        (self.root, self.set_aside) = (root, stage.subject().warning(stage.scene()));
        self.viewer.set_stage(stage);
        self.share_device()
    }
}
