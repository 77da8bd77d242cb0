//! What is probably a mistake in how a stage was set.

use drapery_geom::weld;
use drapery_scene::Aabb;

use super::binding::Binding;
use super::{Floor, Stage};
use crate::Region;

/// Loose cloth is absurd for its subject outside these multiples of the subject's length.
const SIZES: [f32; 2] = [0.02, 10.0];
/// So is cloth that starts this many of the subject's lengths from it, or a floor that far below.
const FARTHEST: f32 = 10.0;

/// A region has all but missed a mesh if it holds fewer points than this, of ten times as many.
const FEWEST_HELD: usize = 3;

impl Stage {
    /// What is allowed, but probably not meant: cloth or a floor that is absurd for the subject,
    /// as when a unit is forgotten, and pins that hold next to nothing.
    pub fn doubts(&self) -> Vec<String> {
        let mut doubts = self.doubts_of_scale();
        for binding in self.set.bindings.iter().filter(|binding| !binding.is_sheet()) {
            doubts.extend(self.doubts_of_pins(binding));
        }
        doubts
    }

    fn doubts_of_pins(&self, binding: &Binding) -> Vec<String> {
        let (name, mut doubts) = (self.scene().name(binding.entity).unwrap_or("cloth"), Vec::new());
        for (number, fastening) in (1..).zip(&binding.fastenings) {
            let most_slack = match fastening.pin.region {
                Region::Edge(_) => f32::MAX,
                // A box round each corner is a way to hang a cloth.
                Region::Box(_) if binding.fastenings.len() == 1 => f32::MAX,
                Region::Painted(_) => fastening.pin.max_distance.unwrap_or(0.0) / 2.0,
                _ => continue,
            };
            let fast = fastening.held.iter().filter(|held| held.1 <= most_slack);
            let points: Vec<_> = fast.map(|held| binding.rest.positions()[held.0]).collect();
            let held = (0..).zip(weld(&points)).filter(|(vertex, first)| vertex == first).count();
            if held < FEWEST_HELD && binding.vertex_count() >= 10 * FEWEST_HELD {
                let count = binding.vertex_count();
                doubts.push(format!(
                    "pin {number} of \"{name}\" holds only {held} of its {count} vertices"
                ));
            }
        }
        doubts
    }

    fn doubts_of_scale(&self) -> Vec<String> {
        let Some(subject) = self.subject().bounds().filter(|it| it.diagonal() > 0.0) else {
            return Vec::new();
        };
        let (length, mut doubts) = (subject.size().max_element(), Vec::new());
        let metres = |units: f32| (1e4 * units * self.unit().metres()).round() / 1e4;
        let hint = format!("a bare length is in the model's units, which are {}", self.unit());
        for binding in self.set.bindings.iter().filter(|it| !it.is_held() && it.host.is_none()) {
            let name = self.scene().name(binding.entity).unwrap_or("cloth");
            let start = Aabb::from_points(binding.start(self.scene()));
            let side = start.size().max_element();
            // One of a dropped model's many meshes may be a button.
            let least = if self.sheet(binding.entity).is_some() { SIZES[0] } else { 0.0 };
            if !(least..=SIZES[1]).contains(&(side / length)) {
                let (side, length) = (metres(side), metres(length));
                doubts.push(format!(
                    "\"{name}\" is {side} m long, for a model of {length} m; {hint}"
                ));
            } else if !start.intersects(&subject.padded(FARTHEST * length)) {
                doubts.push(format!("\"{name}\" starts far from the model; {hint}"));
            }
        }
        if let Floor::At(y) = self.floor() {
            let (above, below) = (y - subject.max().y, subject.min().y - y);
            if above > 0.0 {
                doubts.push(format!(
                    "the floor is {} m above the model's top; {hint}",
                    metres(above)
                ));
            } else if below > FARTHEST * length {
                doubts.push(format!("the floor is {} m below the model; {hint}", metres(below)));
            }
        }
        doubts
    }
}
