//! The overlay that lists every gesture and key.

use egui::{Context, Grid, Id, Label, Modal, RichText, ScrollArea, Ui};

use super::{theme, widgets};

type Group = (&'static str, &'static [(&'static str, &'static str)]);

const COLUMNS: [&[Group]; 2] = [
    &[
        (
            "Cloth",
            &[
                ("C", "Add a cloth; click to say where"),
                ("Drag it", "Pull; let go to fling"),
                ("Wheel", "Move the held point in depth"),
                ("P", "Pin the held or pointed-at spot"),
                ("Click a pin", "Pull it out; drag to move it"),
                ("Space  .  R", "Pause, step, drop again"),
                ("M", "Strain map"),
                ("K", "Contact map"),
                ("Delete", "Remove the selected cloth"),
            ],
        ),
        (
            "Scene",
            &[
                ("Click", "Select; Esc selects nothing"),
                ("Drag a handle", "Move, turn or size it"),
                ("H  X", "Hide, wireframe"),
                ("Ctrl+Z", "Undo; with Shift, redo"),
                ("Ctrl+O", "Open, or drop a file here"),
                ("Ctrl+S", "Save; with Shift, save as"),
                ("F12", "Screenshot"),
            ],
        ),
    ],
    &[
        (
            "Orbit",
            &[
                ("Drag", "Turn, as do the arrow keys"),
                ("Right drag", "Pan; also middle, or Shift"),
                ("Wheel", "Zoom toward the pointer"),
                ("Two fingers", "Pan and zoom, or hold two points"),
                ("Double-click", "Turn round this point"),
                ("F  Home", "Frame, go back to the start"),
                ("1 to 6", "Front, back, sides, top, bottom"),
                ("O", "Orthographic"),
            ],
        ),
        (
            "Walk",
            &[
                ("V", "Walk, or go back to orbit"),
                ("W A S D", "Move, as do the arrow keys"),
                ("Q  E", "Down, up"),
                ("Drag", "Look round"),
                ("Shift", "Hurry"),
            ],
        ),
    ],
];

/// Returns whether it is still open.
pub fn show(context: &Context) -> bool {
    let modal = Modal::new(Id::unique("help")).frame(super::dialog_frame(context));
    let modal = modal.show(context, |ui| {
        let room = context.content_rect().size() - egui::vec2(80.0, 120.0);
        ui.set_max_width(room.x.min(640.0));
        ui.label(widgets::strong("Gestures and keys").heading());
        ScrollArea::both().max_height(room.y).min_scrolled_height(room.y).show(ui, |ui| {
            ui.horizontal_top(|ui| COLUMNS.iter().for_each(|groups| column(ui, groups)));
        });
    });
    !modal.should_close()
}

fn column(ui: &mut Ui, groups: &[Group]) {
    ui.vertical(|ui| {
        ui.set_min_width(300.0);
        for (title, lines) in groups {
            ui.add_space(10.0);
            ui.label(widgets::strong(*title).color(theme::ACCENT));
            Grid::new(title).min_col_width(86.0).min_row_height(16.0).show(ui, |ui| {
                for (keys, effect) in *lines {
                    ui.label(*keys);
                    ui.add(Label::new(RichText::new(*effect).weak()).extend());
                    ui.end_row();
                }
            });
        }
    });
}
