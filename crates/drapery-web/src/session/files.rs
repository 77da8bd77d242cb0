//! Models in and out, and the choices that a model offers.

use drapery::{Finish, Model, gltf};
use js_sys::Uint8Array;
use serde_json::json;
use wasm_bindgen::prelude::*;

use super::Session;
use crate::parcel::{self, Parcel, Staged};
use crate::{Result, json};

const UNFINISHED: &str =
    "`smooth`, `thickness`, `hem` and `fringe` are neither shown nor exported here";

#[wasm_bindgen]
impl Session {
    /// Replaces everything, and frames it. Returns the garment that the plan asked for.
    ///
    /// # Errors
    /// The parcel cannot be staged. Nothing changes then.
    pub fn open(&mut self, parcel: Parcel) -> Result<Option<f64>> {
        let Staged { mut stage, root, garment, view } = parcel.stage()?;
        stage.use_remote(Some(&self.remote));
        (self.root, self.home) = (root, view);
        self.doubts = stage.subject().warning(stage.scene()).into_iter().collect();
        if stage.cloths().any(|cloth| stage.finish(cloth) != Some(Finish::default())) {
            self.doubts.push(UNFINISHED.to_owned());
        }
        self.viewer.set_stage(stage);
        // Cloth that does not fit on the GPU stays on the CPU, as the `solver` attribute will say.
        _ = self.share_device();
        Ok(garment.map(json::id))
    }

    /// Adds a model, as it was unpacked, to what is there. Returns its root.
    ///
    /// # Errors
    /// These are other bytes. Nothing changes then.
    pub fn add_model(&mut self, parts: Vec<Uint8Array>) -> Result<f64> {
        Ok(json::id(self.viewer.stage_mut().add_model(&parcel::read(&parts)?)))
    }

    /// What the model offers, and what had to be guessed in reading it.
    #[wasm_bindgen(unchecked_return_type = "Api.Contents")]
    pub fn contents(&self) -> JsValue {
        let model = self.model();
        let clips = model.iter().flat_map(|model| &model.clips);
        let warnings = model.iter().flat_map(|model| &model.warnings).chain(&self.doubts);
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

    /// Starts the animation of this name, or else the first if there is one, in the model that an
    /// entity is part of or else in the one that was opened. It may stand still.
    ///
    /// # Errors
    /// There is no such model or animation.
    pub fn set_animation(&mut self, id: Option<f64>, name: Option<String>, plays: bool) -> Result {
        let member = id.map(|id| self.entity(id)).transpose()?.or(self.root);
        let Some(copy) = member.and_then(|it| self.viewer.scene().instantiation(it)) else {
            return id.map_or(Ok(()), |_| Err(JsError::new("that entity is not part of a model")));
        };
        let (root, model) = (copy.root(), copy.model());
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
}
