//! What a simpler format leaves out, gathered into one warning.

use std::collections::BTreeSet;

use drapery_scene::{Material, Shading, Topology};
use glam::Vec3;

use super::Opened;

#[derive(Default)]
pub(super) struct Losses(BTreeSet<&'static str>);

impl Losses {
    /// Those that OBJ and USDZ have in common.
    pub fn of(Opened { scene, model }: &Opened) -> Self {
        let mut losses = Self::default();
        losses.add_if(!model.variants.is_empty(), "material variants");
        losses.add_if(scene.cameras().next().is_some(), "cameras");
        losses.add_if(scene.lights().next().is_some(), "lights");
        let mut primitives = scene.drawables().flat_map(|it| &it.mesh().primitives);
        losses.add_if(
            primitives.any(|it| it.geometry().topology != Topology::Triangles),
            "points and lines",
        );
        losses
    }

    pub fn add_if(&mut self, is_lost: bool, what: &'static str) {
        self.0.extend(is_lost.then_some(what));
    }

    pub fn add_layers(&mut self, material: &Material) {
        self.add_if(material.sheen_color != Vec3::ZERO, "sheen");
        self.add_if(material.clearcoat > 0.0, "clear coats");
        self.add_if(material.transmission > 0.0, "refraction");
        self.add_if(material.iridescence > 0.0, "iridescence");
        self.add_if(material.anisotropy > 0.0, "anisotropy");
        self.add_if(material.shading == Shading::Unlit, "unlit shading");
    }

    pub fn warning(&self, format: &str) -> Option<String> {
        let all = Vec::from_iter(self.0.iter().copied()).join(", ");
        (!all.is_empty()).then(|| format!("{format} is written without: {all}"))
    }
}
