//! What is probably a mistake in how a stage was set.

use super::{Floor, Stage};

/// A loose sheet is absurd for its subject outside these multiples of the subject's length.
const SIZES: [f32; 2] = [0.01, 10.0];
/// So is a floor that is this many of the subject's lengths below it.
const DEEPEST: f32 = 10.0;

impl Stage {
    /// What is allowed, but probably not meant: a sheet or a floor that is absurd for the subject,
    /// as when a unit is forgotten.
    pub fn doubts(&self) -> Vec<String> {
        let Some(subject) = self.subject().bounds().filter(|it| it.diagonal() > 0.0) else {
            return Vec::new();
        };
        let (length, mut doubts) = (subject.size().max_element(), Vec::new());
        let metres = |units: f32| (1e4 * units * self.unit().metres()).round() / 1e4;
        let hint = format!("a bare length is in the model's units, which are {}", self.unit());
        for entity in self.cloths().filter(|&entity| self.pins(entity).next().is_none()) {
            let side = self.sheet(entity).and_then(|spec| Some(spec.size?.max_element()));
            if let Some(side) =
                side.filter(|side| !(SIZES[0]..=SIZES[1]).contains(&(side / length)))
            {
                let name = self.scene().name(entity).unwrap_or("cloth");
                let (side, length) = (metres(side), metres(length));
                doubts.push(format!(
                    "\"{name}\" is {side} m long, for a model of {length} m; {hint}"
                ));
            }
        }
        if let Floor::At(y) = self.floor() {
            let (above, below) = (y - subject.max().y, subject.min().y - y);
            if above > 0.0 {
                doubts.push(format!(
                    "the floor is {} m above the model's top; {hint}",
                    metres(above)
                ));
            } else if below > DEEPEST * length {
                doubts.push(format!("the floor is {} m below the model; {hint}", metres(below)));
            }
        }
        doubts
    }
}
