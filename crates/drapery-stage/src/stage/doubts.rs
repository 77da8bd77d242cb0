//! What is probably a mistake in how a stage was set.

use drapery_scene::Aabb;

use super::{Floor, Stage};

/// Loose cloth is absurd for its subject outside these multiples of the subject's length.
const SIZES: [f32; 2] = [0.02, 10.0];
/// So is cloth that starts this many of the subject's lengths from it, or a floor that far below.
const FARTHEST: f32 = 10.0;

impl Stage {
    /// What is allowed, but probably not meant: cloth or a floor that is absurd for the subject,
    /// as when a unit is forgotten.
    pub fn doubts(&self) -> Vec<String> {
        let Some(subject) = self.subject().bounds().filter(|it| it.diagonal() > 0.0) else {
            return Vec::new();
        };
        let (length, mut doubts) = (subject.size().max_element(), Vec::new());
        let metres = |units: f32| (1e4 * units * self.unit().metres()).round() / 1e4;
        let hint = format!("a bare length is in the model's units, which are {}", self.unit());
        for binding in self.set.bindings.iter().filter(|binding| binding.fastenings.is_empty()) {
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
