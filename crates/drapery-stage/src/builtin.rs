//! Models that are made in code, so that there is always something to drape.

mod figure;
mod furniture;
mod mannequin;
mod shapes;
mod skeleton;
mod table;

use std::sync::Arc;

use drapery_scene::{Geometry, Material, Model, ModelData};
use glam::Vec3;

pub use self::figure::figure;
pub use self::furniture::{armchair, bed};
pub use self::mannequin::mannequin;
pub(crate) use self::shapes::Shapes;
pub use self::table::table;
use crate::Color;

/// Each built-in model's name, and the function that makes it.
pub const ALL: [(&str, Make); 5] = [
    ("table", table),
    ("figure", figure),
    ("mannequin", mannequin),
    ("armchair", armchair),
    ("bed", bed),
];

type Make = fn() -> Model;

/// Marks a model as the built-in one of this name.
struct Builtin(&'static str);

/// The name that `model` has in [`ALL`], if it is built in.
pub fn name_of(model: &Model) -> Option<&'static str> {
    Some(model.source.as_ref()?.downcast_ref::<Builtin>()?.0)
}

/// A smooth capsule between two points, or a sphere if they are the same.
pub fn capsule(from: Vec3, to: Vec3, radius: f32) -> Geometry {
    let mut shapes = Shapes::default();
    shapes.limb((from, radius), (to, radius), 32);
    shapes.geometry()
}

/// A plain material that is not a metal.
pub fn finish(name: &str, color: Color, roughness: f32) -> Material {
    let mut material = Material::dielectric(color.linear(), roughness);
    material.name = name.to_owned();
    material
}

fn model_of(name: &'static str, mut data: ModelData) -> Model {
    data.source = Some(Arc::new(Builtin(name)));
    Model::new(data).expect("built-in models are well formed")
}
