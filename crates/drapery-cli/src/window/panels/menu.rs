//! The menus, and the shortcuts that are the window's own rather than the viewer's.

use drapery::viewer::{Command, Navigation};
use drapery::{Lens, Side};
use egui::{Align, Button, Key, Layout, MenuBar, Modifiers, Ui};

use super::{Shown, hierarchy};
use crate::window::dialog::{Departure, Purpose};
use crate::window::session::Session;

const SIDES: [(&str, Side); 6] = [
    ("Front", Side::Front),
    ("Back", Side::Back),
    ("Left", Side::Left),
    ("Right", Side::Right),
    ("Top", Side::Top),
    ("Bottom", Side::Bottom),
];
/// A file with more cameras than this lists only the first.
const MOST_CAMERAS: usize = 24;

/// A label, its shortcut, and what it does.
type FileItem = (&'static str, Option<(Modifiers, Key)>, fn(&mut Session));

const SHIFT_COMMAND: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);
const FILE_ITEMS: [FileItem; 7] = [
    ("Open…", Some((Modifiers::COMMAND, Key::O)), |it| it.choose_file(Purpose::Open)),
    ("Open environment…", None, |it| it.choose_file(Purpose::Environment)),
    ("Save", Some((Modifiers::COMMAND, Key::S)), Session::save),
    ("Save as GLB…", Some((SHIFT_COMMAND, Key::S)), |it| it.choose_file(Purpose::SaveModel)),
    ("Save as scene file…", None, |it| it.choose_file(Purpose::SaveScene)),
    ("Screenshot…", Some((Modifiers::NONE, Key::F12)), |it| it.choose_file(Purpose::Screenshot)),
    ("Quit", Some((Modifiers::COMMAND, Key::Q)), |it| it.leave(Departure::Quit)),
];

pub fn obey_shortcuts(ui: &Ui, session: &mut Session, shown: &mut Shown) {
    let pressed = |modifiers: Modifiers, wanted: Key| {
        let is_it = |event: &egui::Event| match *event {
            egui::Event::Key { key, pressed: true, repeat: false, modifiers: down, .. } => {
                key == wanted && down.matches_exact(modifiers)
            }
            _ => false,
        };
        ui.input(|input| input.events.iter().any(is_it))
    };

    for (_, shortcut, act) in FILE_ITEMS {
        if shortcut.is_some_and(|(modifiers, key)| pressed(modifiers, key)) {
            act(session);
        }
    }
    shown.help |= ui.input(|it| it.key_pressed(Key::F1) || it.key_pressed(Key::Questionmark));
}

pub fn show(ui: &mut Ui, session: &mut Session, shown: &mut Shown) {
    MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 8.0;
        ui.menu_button("File", |ui| file(ui, session));
        ui.menu_button("Edit", |ui| edit(ui, session));
        ui.menu_button("View", |ui| view(ui, session, shown));
        shown.help |= ui.button("Help").clicked();
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.reset_style();
            if ui.button("Save").on_hover_text("Save the GLB as it is on screen").clicked() {
                session.save();
            }
            if ui.button("Open").on_hover_text("Or drop a file on the window").clicked() {
                session.choose_file(Purpose::Open);
            }
            ui.add_space(12.0);
            for (name, mode) in [("Walk", Navigation::Walk), ("Orbit", Navigation::Orbit)] {
                if ui.add(Button::new(name).selected(session.viewer.navigation() == mode)).clicked()
                {
                    session.run(Command::Navigate(mode));
                }
            }
        });
    });
}

fn file(ui: &mut Ui, session: &mut Session) {
    ui.set_min_width(220.0);
    for (label, shortcut, act) in FILE_ITEMS {
        if matches!(label, "Save" | "Quit") {
            ui.separator();
        }
        let shortcut = shortcut.map(|(down, key)| egui::KeyboardShortcut::new(down, key));
        let keys = shortcut.map_or_else(String::new, |it| ui.format_shortcut(&it));
        if ui.add(Button::new(label).shortcut_text(keys)).clicked() {
            act(session);
        }
    }
}

/// An item that runs a command, and is greyed out with none.
fn item(ui: &mut Ui, session: &mut Session, button: Button, keys: &str, command: Option<Command>) {
    let response = ui.add_enabled(command.is_some(), button.shortcut_text(keys));
    command.filter(|_| response.clicked()).into_iter().for_each(|command| session.run(command));
}

fn edit(ui: &mut Ui, session: &mut Session) {
    ui.set_min_width(220.0);
    let (undo, redo) = (session.viewer.undo_label(), session.viewer.redo_label());
    let steps =
        [("Undo", undo, "Ctrl+Z", Command::Undo), ("Redo", redo, "Ctrl+Shift+Z", Command::Redo)];
    for (verb, label, keys, command) in steps {
        let text = format!("{verb} {}", label.unwrap_or_default().to_lowercase());
        item(ui, session, Button::new(text), keys, label.map(|_| command));
    }
    ui.separator();
    if ui.add(Button::new("Add cloth").shortcut_text("C")).clicked() {
        session.add_cloth();
    }
    let selection = session.viewer.selection();
    let cloth = selection.filter(|&entity| session.is_cloth(entity));
    item(ui, session, Button::new("Remove cloth"), "Delete", cloth.map(Command::RemoveCloth));
    item(ui, session, Button::new("Hide or show"), "H", selection.map(Command::ToggleHidden));
}

fn view(ui: &mut Ui, session: &mut Session, shown: &mut Shown) {
    ui.set_min_width(220.0);
    item(ui, session, Button::new("Frame"), "F", Some(Command::Frame));
    item(ui, session, Button::new("Opening view"), "Home", Some(Command::ResetView));
    ui.menu_button("Look from", |ui| {
        for ((name, side), key) in SIDES.into_iter().zip(1..) {
            item(ui, session, Button::new(name), &key.to_string(), Some(Command::LookFrom(side)));
        }
    });
    let has_cameras = session.viewer.scene().cameras().next().is_some();
    ui.add_enabled_ui(has_cameras, |ui| ui.menu_button("Cameras", |ui| cameras(ui, session)));
    let is_flat = session.viewer.viewpoint().lens == Lens::Orthographic;
    let other = Command::SetLens(if is_flat { Lens::Perspective } else { Lens::Orthographic });
    item(ui, session, Button::new("Orthographic").selected(is_flat), "O", Some(other));
    ui.separator();
    ui.checkbox(&mut shown.scene, "Scene panel");
    ui.checkbox(&mut shown.cloth, "Cloth panel");
}

fn cameras(ui: &mut Ui, session: &mut Session) {
    let scene = session.viewer.scene();
    let cameras = scene.cameras().take(MOST_CAMERAS);
    let cameras = cameras.map(|(it, _)| (hierarchy::title(scene, it), Navigation::Camera(it)));
    for (name, camera) in cameras.collect::<Vec<_>>() {
        let button = Button::new(name).selected(session.viewer.navigation() == camera);
        item(ui, session, button, "", Some(Command::Navigate(camera)));
    }
}
