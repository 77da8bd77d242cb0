//! Questions that must be answered before going on.

use std::path::{Path, PathBuf};

use egui::text::{CCursor, CCursorRange};
use egui::{Align, Button, Context, Id, Key, Layout, Modal, TextEdit, Ui, vec2};

use super::widgets;
use crate::window::dialog::{Departure, Prompt, Purpose};
use crate::window::paths::file_name;
use crate::window::session::Session;

#[derive(Clone, Copy, PartialEq)]
enum Reply {
    Yes,
    No,
    Cancel,
}

pub fn show(context: &Context, session: &mut Session) {
    let Some(mut prompt) = session.dialogs.prompt.take() else { return };
    let modal = Modal::new(Id::unique("prompt")).frame(super::dialog_frame(context));
    let modal = modal.show(context, |ui| {
        ui.set_width(400.0);
        match &mut prompt {
            Prompt::Unsaved(departure) => unsaved(ui, &session.loader.name(), departure),
            Prompt::Path(purpose, text) => path(ui, *purpose, text),
            Prompt::Overwrite(path) => overwrite(ui, path),
        }
    });
    let Some(reply) = modal.inner.or(modal.should_close().then_some(Reply::Cancel)) else {
        session.dialogs.prompt = Some(prompt);
        return;
    };
    match (reply, prompt) {
        (Reply::Yes, Prompt::Unsaved(departure)) => session.save_and(departure),
        (Reply::No, Prompt::Unsaved(departure)) => session.depart(departure),
        (Reply::Yes, Prompt::Path(purpose, text)) => session.use_path(purpose, typed_path(&text)),
        (Reply::Yes, Prompt::Overwrite(path)) => session.save_to(path),
        _ => session.dismiss_prompt(),
    }
    context.request_repaint();
}

fn unsaved(ui: &mut Ui, name: &str, departure: &Departure) -> Option<Reply> {
    ui.label(widgets::strong("Save your changes?").heading());
    ui.weak(match departure {
        Departure::Quit => format!("Your work on {name} will be lost if you quit without saving."),
        Departure::Open(next) => format!("Opening {} will replace your work.", file_name(next)),
        Departure::Reload => {
            format!("{name} has changed on disk. Reloading will replace your work.")
        }
    });
    replies(ui, "Save", Some("Discard"))
}

fn overwrite(ui: &mut Ui, path: &Path) -> Option<Reply> {
    ui.label(widgets::strong("Replace the file?").heading());
    ui.weak(format!("There is already a file called {}.", file_name(path)));
    replies(ui, "Replace", None)
}

fn path(ui: &mut Ui, purpose: Purpose, text: &mut String) -> Option<Reply> {
    ui.label(widgets::strong(purpose.title()).heading());
    let field = TextEdit::singleline(text).desired_width(f32::INFINITY).margin(vec2(6.0, 5.0));
    let mut field = field.return_key(None).show(ui);
    if ui.memory(|memory| memory.focused().is_none()) {
        field.response.request_focus();
        let end = CCursorRange::one(CCursor::new(text.chars().count()));
        field.state.cursor.set_char_range(Some(end));
        field.state.store(ui, field.response.id);
    }
    widgets::note(ui, "Type a path. For a file dialog, install xdg-desktop-portal or zenity.");
    replies(ui, if purpose.writes() { "Save" } else { "Open" }, None)
}

/// Enter says yes, unless another button has the focus.
fn replies(ui: &mut Ui, yes: &str, no: Option<&str>) -> Option<Reply> {
    ui.add_space(10.0);
    let buttons = [(widgets::main_button(yes), Reply::Yes), (Button::new("Cancel"), Reply::Cancel)];
    let buttons = buttons.into_iter().chain(no.map(|no| (Button::new(no), Reply::No)));
    let (row, layout) = (vec2(ui.available_width(), 28.0), Layout::right_to_left(Align::Center));
    let clicked = ui.allocate_ui_with_layout(row, layout, |ui| {
        buttons.fold(None, |clicked, (button, reply)| {
            if ui.add_sized([84.0, 28.0], button).clicked() { Some(reply) } else { clicked }
        })
    });
    clicked.inner.or(ui.input(|input| input.key_pressed(Key::Enter)).then_some(Reply::Yes))
}

/// A path as people type or paste it.
fn typed_path(text: &str) -> PathBuf {
    let text = text.trim().trim_matches(['"', '\'']);
    let in_home = text.strip_prefix("~/").zip(std::env::home_dir());
    in_home.map_or_else(|| text.into(), |(rest, home)| home.join(rest))
}
