//! How the scene is lit and shown.

use drapery::render::{Background, Environment};
use egui::Ui;

use super::{animation, widgets};
use crate::window::dialog::Purpose;
use crate::window::paths::file_name;
use crate::window::session::{GREY, Session};

const DARK: [u8; 3] = [0x2c, 0x2e, 0x33];

#[derive(PartialEq)]
enum Light {
    Studio,
    File,
    Another,
}

pub fn show(ui: &mut Ui, session: &mut Session) {
    widgets::section(ui, "Look", |ui| {
        variant(ui, session);
        environment(ui, session);
        let settings = session.viewer.settings_mut();
        let turn = settings.environment_rotation.to_degrees();
        if let Some(turn) = widgets::slider(ui, "Turn light", turn, -180.0..=180.0, "°") {
            settings.environment_rotation = turn.to_radians();
        }
        if let Some(stops) =
            widgets::slider(ui, "Exposure", settings.exposure.log2(), -3.0..=3.0, " EV")
        {
            settings.exposure = stops.exp2();
        }
        let backgrounds = [
            ("Grey".to_owned(), Background::from_srgb(GREY)),
            ("White".to_owned(), Background::from_srgb([255; 3])),
            ("Dark".to_owned(), Background::from_srgb(DARK)),
            ("Environment".to_owned(), Background::Environment),
        ];
        let chosen = widgets::row(ui, "Backdrop", |ui| {
            widgets::choice(ui, &settings.background, backgrounds)
        });
        settings.background = chosen.unwrap_or(settings.background);
        ui.horizontal(|ui| {
            ui.checkbox(&mut settings.shadows, "Shadows");
            ui.checkbox(&mut settings.overlay.wireframe, "Wireframe").on_hover_text("X");
        });
    });
}

fn variant(ui: &mut Ui, session: &mut Session) {
    let root = animation::model_with(&session.viewer, |copy| !copy.model().variants.is_empty());
    let Some(copy) = root.and_then(|root| session.viewer.scene().instantiation(root)) else {
        return;
    };
    let names = copy.model().variants.iter().enumerate();
    let names = names.map(|(i, name)| (widgets::name_or(name, || format!("Variant {i}")), Some(i)));
    let names = [("Default".to_owned(), None)].into_iter().chain(names);
    let root = copy.root();
    if let Some(chosen) =
        widgets::row(ui, "Variant", |ui| widgets::choice(ui, &copy.variant(), names))
    {
        session.edit("Change variant", |stage| Ok(stage.scene_mut().set_variant(root, chosen)?));
    }
}

fn environment(ui: &mut Ui, session: &mut Session) {
    let file = session.environment.as_deref().map(|path| (file_name(path), Light::File));
    let current = if file.is_some() { Light::File } else { Light::Studio };
    let lights =
        [Some(("Studio".into(), Light::Studio)), file, Some(("Open .hdr…".into(), Light::Another))];
    match widgets::row(ui, "Light", |ui| {
        widgets::choice(ui, &current, lights.into_iter().flatten())
    }) {
        Some(Light::Studio) => {
            session.viewer.settings_mut().environment = Environment::studio();
            session.environment = None;
        }
        Some(Light::Another) => session.choose_file(Purpose::Environment),
        _ => {}
    }
}
