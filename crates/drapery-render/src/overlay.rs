//! Marks that a tool draws over a scene.

use bytemuck::{Pod, Zeroable};
use drapery_scene::{Aabb, Entity};
use glam::{Vec3, Vec4};

/// Marks drawn over a scene. Lines and dots show faintly where a surface hides them.
///
/// Points are in world space, colours are linear with alpha, and widths are in the target's pixels.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overlay {
    /// These entities and their descendants get an outline.
    pub selection: Vec<Entity>,
    /// Whether every triangle's edges are drawn.
    pub wireframe: bool,
    pub(crate) strokes: Vec<Stroke>,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub(crate) struct Stroke {
    pub ends: [Vec3; 2],
    color: [f32; 4],
    width: f32,
}

impl Overlay {
    /// Adds a straight line, unless an end is not finite.
    pub fn line(&mut self, from: Vec3, to: Vec3, color: Vec4, width: f32) {
        if from.is_finite() && to.is_finite() {
            self.strokes.push(Stroke { ends: [from, to], color: color.into(), width });
        }
    }

    /// Adds a round dot.
    pub fn dot(&mut self, at: Vec3, color: Vec4, width: f32) {
        self.line(at, at, color, width);
    }

    /// Adds the twelve edges of a box.
    pub fn bounds(&mut self, bounds: Aabb, color: Vec4, width: f32) {
        for corner in bounds.corners() {
            for axis in (0..3).filter(|&axis| corner[axis] < bounds.max()[axis]) {
                let mut end = corner;
                end[axis] = bounds.max()[axis];
                self.line(corner, end, color, width);
            }
        }
    }

    /// Removes every line and dot.
    pub fn clear_marks(&mut self) {
        self.strokes.clear();
    }
}
