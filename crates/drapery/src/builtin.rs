//! Models that are made in code, so that there is always something to drape.

mod figure;
pub(crate) mod shapes;
mod table;

use std::sync::Arc;

pub use figure::figure;
pub use table::table;

use crate::{Color, Material, Model, ModelData};

/// A plain material that is not a metal.
pub(crate) fn finish(name: &str, color: Color, roughness: f32) -> Material {
    let mut material = Material::dielectric(color.linear(), roughness);
    material.name = name.to_owned();
    material
}

/// Marks a model as the built-in one of this name.
#[cfg_attr(target_family = "wasm", expect(dead_code, reason = "only scene files read it"))]
pub(crate) struct Builtin(pub &'static str);

fn model_of(name: &'static str, mut data: ModelData) -> Model {
    data.source = Some(Arc::new(Builtin(name)));
    Model::new(data).expect("built-in models are well formed")
}
