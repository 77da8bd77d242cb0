//! Turns a document into a model.
//!
//! A fault in geometry or in the hierarchy is an error, as any guess would show the wrong shape.
//! A fault in a material, a camera, a light or an animation is a warning.

mod animation;
pub(crate) mod geometry;
mod material;
mod mesh;
pub(crate) mod node;
mod optics;
pub(crate) mod tangents;

use std::sync::Arc;

use drapery_scene::{Extras, Geometry, ModelData};
use glam::Vec4;

use crate::Result;
use crate::document::Document;
use crate::error::Warnings;
use crate::extensions::{LIGHTS, VARIANTS};
use crate::json::At;
use crate::limits::Budget;

const DEFAULTED: &str = "the default is used";

/// A source of [`tangents::of_corners`].
pub(crate) type Tangents<'a> = &'a mut dyn FnMut(&Geometry, usize, &Budget) -> Result<Vec<Vec4>>;

pub(crate) struct Context<'a> {
    document: &'a Document,
    budget: &'a Budget,
    warnings: &'a mut Warnings,
    /// The parts read so far, to which later ones refer.
    model: ModelData,
    pub tangents: Option<Tangents<'a>>,
}

impl<'a> Context<'a> {
    pub fn new(document: &'a Document, budget: &'a Budget, warnings: &'a mut Warnings) -> Self {
        Self { document, budget, warnings, model: ModelData::default(), tangents: None }
    }

    pub fn model(mut self) -> Result<ModelData> {
        let root = self.document.root();
        let listed = |name, key| root.extension(name).into_iter().flat_map(move |at| at.items(key));
        self.model.extras = extras(&root);
        self.model.variants = listed(VARIANTS, "variants").map(|at| at.name().into()).collect();
        self.model.materials =
            self.each(root.items("materials"), |this, at| this.material(at).map(Arc::new))?;
        self.model.cameras = self.each(root.items("cameras"), Self::camera)?;
        self.model.lights = self.each(listed(LIGHTS, "lights"), Self::light)?;
        self.model.skins = self.each(root.items("skins"), Self::skin)?;
        let meshes = self.meshes()?;
        self.model.nodes = self.nodes(&meshes)?;
        self.scenes()?;
        self.model.clips = self.clips()?;
        Ok(self.model)
    }

    fn each<T>(
        &mut self,
        items: impl Iterator<Item = At<'a>>,
        mut read: impl FnMut(&mut Self, &At<'a>) -> Result<T>,
    ) -> Result<Vec<T>> {
        items.map(|at| read(self, &at).map_err(|error| error.at(at))).collect()
    }

    fn warn(&mut self, at: &At<'_>, guess: impl std::fmt::Display) {
        self.warnings.add(format_args!("{at}: {guess}"));
    }
}

fn extras(at: &At<'_>) -> Option<Extras> {
    at.value.get("extras").cloned()
}
