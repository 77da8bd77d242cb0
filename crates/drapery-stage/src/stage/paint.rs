//! Pin paint is a mask, and must not tint the cloth.

use drapery_scene::{Geometry, Mesh, Scene};
use glam::Vec4;

use super::binding::Binding;
use crate::error::Result;
use crate::{Paint, Region};

impl Binding {
    /// Gives the entity the colours that it was modelled with, less any that its pins read.
    ///
    /// Only the first set is drawn. Paint that is in it moves to a new last set, where it is found
    /// again when the saved file is opened.
    pub(super) fn hide_paint(&self, scene: &mut Scene) -> Result<()> {
        let mut white = Vec4::ZERO;
        for pin in self.fastenings.iter().map(|fastening| &fastening.pin) {
            if let Region::Painted(channel) = pin.region
                && pin.paint_set(&self.modelled, channel) == 0
            {
                white =
                    white.max(if channel == Paint::Alpha { Vec4::W } else { Vec4::ONE - Vec4::W });
            }
        }
        let Some(shown) = scene.mesh(self.entity) else { return Ok(()) };
        let (mut mesh, mut has_changed) = (Mesh::clone(shown), false);
        for (primitive, modelled) in mesh.primitives.iter_mut().zip(&self.modelled.primitives) {
            let mut colors = modelled.geometry().colors.clone();
            if let Some(drawn) = colors.first().filter(|_| white != Vec4::ZERO) {
                colors.push(drawn.clone());
                colors[0].iter_mut().for_each(|color| *color = color.max(white));
            }
            if colors != primitive.geometry().colors {
                let mut geometry = Geometry::clone(primitive.geometry());
                geometry.colors = colors;
                (*primitive, has_changed) = (primitive.with_geometry(geometry)?, true);
            }
        }
        if has_changed { Ok(scene.set_mesh(self.entity, mesh)?) } else { Ok(()) }
    }
}
