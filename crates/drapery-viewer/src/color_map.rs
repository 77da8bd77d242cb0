//! Colouring cloth by its strain, or by what it touches.

use std::sync::Arc;

use drapery_cloth::Touch;
use drapery_scene::{Entity, Material, Mesh, Primitive, Scene};
use drapery_stage::{Color, Stage};
use glam::Vec3;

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

/// The colour that stands for what a vertex touches. They differ in lightness as well as hue.
pub fn touch_color(touch: Touch) -> Color {
    match touch {
        Touch::Collider => Color([0x1c, 0x6c, 0xc8]),
        Touch::Cloth => Color([0xf2, 0xb0, 0x1b]),
        Touch::Crossed => Color([0xb0, 0x10, 0x30]),
        _ => Color([0xdc, 0xdc, 0xdc]),
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ColorMap {
    Strain,
    Contacts,
}

impl ColorMap {
    pub fn colors(self, stage: &Stage, cloth: Entity) -> Option<Vec<Vec3>> {
        Some(match self {
            Self::Strain => {
                let strains = stage.tightness(cloth).or_else(|| stage.strains(cloth))?;
                strains.into_iter().map(strain_color).collect()
            }
            Self::Contacts => {
                stage.touches(cloth)?.into_iter().map(|it| touch_color(it).linear()).collect()
            }
        })
    }
}

/// A copy of the scene with each sewn garment coloured by the [`strain_color`] of its
/// [tightness](Stage::tightness).
pub fn fit_map(stage: &Stage) -> Scene {
    paint(stage, |cloth| Some(stage.tightness(cloth)?.into_iter().map(strain_color).collect()))
}

/// A copy of the scene with its cloth in a map's colours, so that nothing saved ever has them.
pub(crate) fn paint(stage: &Stage, colors: impl Fn(Entity) -> Option<Vec<Vec3>>) -> Scene {
    let mut scene = stage.scene().clone();
    let mut matte = Material::dielectric(Vec3::ONE, 1.0);
    matte.double_sided = true;
    let matte = Arc::new(matte);
    for entity in stage.cloths() {
        if let Some(mesh) =
            colors(entity).and_then(|colors| painted_mesh(stage, entity, colors, &matte))
        {
            scene.set_mesh(entity, mesh).expect("a stage's cloth is in its scene");
        }
    }
    scene
}

fn painted_mesh(
    stage: &Stage,
    entity: Entity,
    colors: Vec<Vec3>,
    material: &Arc<Material>,
) -> Option<Mesh> {
    let mut colors = colors.into_iter();
    let primitives = stage.scene().mesh(entity)?.primitives.iter().map(|primitive| {
        let mut geometry = primitive.geometry().clone();
        let own = colors.by_ref().take(geometry.positions.len());
        geometry.colors = vec![own.map(|color| color.extend(1.0)).collect()];
        Some(Primitive::new(geometry).ok()?.with_material(material.clone()))
    });
    Some(Mesh::new(primitives.collect::<Option<Vec<_>>>()?))
}
