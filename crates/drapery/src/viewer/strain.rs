//! The strain colour map.

use std::sync::Arc;

use crate::glam::Vec3;

use crate::{Color, Entity, Material, Mesh, Primitive, Scene, Stage};

/// The strain at the hot end of [`strain_color`]'s scale.
pub const STRAIN_RANGE: f32 = 0.05;

/// Evenly spaced, and ever lighter, so that the scale reads without its hues.
const SCALE: [Color; 5] = [
    Color([0x2a, 0x3d, 0x8f]),
    Color([0x1c, 0x8c, 0xa8]),
    Color([0x4f, 0xbf, 0x74]),
    Color([0xf2, 0xd0, 0x3b]),
    Color([0xff, 0xf6, 0xe0]),
];

/// The linear colour that stands for a yarn's strain, from zero to [`STRAIN_RANGE`].
pub fn strain_color(strain: f32) -> Vec3 {
    let place = (strain / STRAIN_RANGE).clamp(0.0, 1.0) * (SCALE.len() - 1) as f32;
    let stop = (place as usize).min(SCALE.len() - 2);
    SCALE[stop].linear().lerp(SCALE[stop + 1].linear(), place - stop as f32)
}

/// A copy of the scene with its cloth in those colours, so that nothing saved ever has them.
pub(super) fn paint(stage: &Stage) -> Scene {
    let mut scene = stage.scene().clone();
    let mut matte = Material::dielectric(Vec3::ONE, 1.0);
    matte.double_sided = true;
    let matte = Arc::new(matte);
    for entity in stage.cloths() {
        if let Some(mesh) = painted_mesh(stage, entity, &matte) {
            scene.set_mesh(entity, mesh).expect("a stage's cloth is in its scene");
        }
    }
    scene
}

fn painted_mesh(stage: &Stage, entity: Entity, material: &Arc<Material>) -> Option<Mesh> {
    let mut strains = stage.strains(entity)?.into_iter();
    let primitives = stage.scene().mesh(entity)?.primitives.iter().map(|primitive| {
        let mut geometry = primitive.geometry().clone();
        let own = strains.by_ref().take(geometry.positions.len());
        geometry.colors = vec![own.map(|strain| strain_color(strain).extend(1.0)).collect()];
        Some(Primitive::new(geometry).ok()?.with_material(material.clone()))
    });
    Some(Mesh::new(primitives.collect::<Option<Vec<_>>>()?))
}
