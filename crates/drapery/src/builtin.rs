//! Models that are made in code, so that there is always something to drape.

pub(crate) mod shapes;
mod table;

pub use table::table;

use crate::{Color, Material, Model, ModelData};

/// A plain material that is not a metal.
pub(crate) fn finish(name: &str, color: Color, roughness: f32) -> Material {
    let mut material = Material::dielectric(color.linear(), roughness);
    material.name = name.to_owned();
    material
}

fn model_of(data: ModelData) -> Model {
    Model::new(data).expect("built-in models are well formed")
}
