//! The bottom line: what to try next, and what a frame costs.

use drapery::cloth::Solver;
use drapery::viewer::{Navigation, Viewer};
use egui::containers::Sides;
use egui::{RichText, Ui};

use crate::output::terminal;
use crate::window::picture::Picture;
use crate::window::session::Session;

pub fn show(ui: &mut Ui, session: &Session, picture: &Picture) {
    let viewer = &session.viewer;
    Sides::new().height(16.0).shrink_left().truncate().show(
        ui,
        |ui| ui.label(RichText::new(hint(session)).size(12.0)),
        |ui| ui.label(RichText::new(times(viewer, picture)).size(12.0).weak()),
    );
}

fn hint(Session { viewer, gizmo, pins_next, .. }: &Session) -> &'static str {
    match (viewer.is_holding(), viewer.navigation(), viewer.stage().simulation()) {
        (true, ..) => "Scroll to move it nearer or farther.  P pins it there.",
        _ if *pins_next => "Click the cloth, to pin it there.",
        _ if gizmo.placing(viewer).is_some() => {
            "Click where the cloth goes, or drag it.  Space drops it."
        }
        (_, Navigation::Walk, _) => {
            "W A S D move, Q and E sink and rise, Shift hurries.  Drag to look."
        }
        (.., None) => "Press C to add a cloth.  Drag to turn, right-drag to pan, scroll to zoom.",
        _ => "Drag the cloth to pull it, or anywhere else to turn.  F1 shows every key.",
    }
}

fn times(viewer: &Viewer, picture: &Picture) -> String {
    let mut parts = Vec::new();
    if let Some(cloth) = viewer.stage().simulation() {
        parts.extend(match (viewer.is_paused(), viewer.stage().is_at_rest()) {
            (true, _) => Some("Paused".to_owned()),
            (_, true) => Some("At rest".to_owned()),
            _ => None,
        });
        parts.push(terminal::count(cloth.positions().len(), "vertex", "vertices"));
        let solver = if cloth.solver() == Solver::Gpu { "GPU" } else { "CPU" };
        parts.push(format!("{solver} solver {:.1} ms", viewer.solver_seconds() * 1e3));
    }
    parts.extend(picture.frame_seconds().map(|seconds| format!("Frame {:.1} ms", seconds * 1e3)));
    parts.join("   ·   ")
}
