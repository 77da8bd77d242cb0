//! A cloth's print, the shape that it starts in, its stuffing and its finish.

use std::path::Path;

use drapery::glam::Vec2;
use drapery::{Entity, Look, Outline, SheetSpec};
use egui::{Button, Ui};

use super::widgets;
use crate::window::dialog::Purpose;
use crate::window::paths::file_name;
use crate::window::session::Session;

pub fn print(ui: &mut Ui, session: &mut Session, cloth: Entity) {
    let before = session.viewer.stage().look(cloth).cloned().unwrap_or_default();
    let mut look: Look = before.clone();
    widgets::row(ui, "Print", |ui| {
        let name = look.texture.as_ref().map(|image| file_name(Path::new(image.name())));
        let button =
            Button::new(widgets::name_or(&name.unwrap_or_default(), || "Choose…".to_owned()));
        if ui
            .add_sized(
                [ui.available_width() - 56.0, ui.spacing().interact_size.y],
                button.truncate(),
            )
            .clicked()
        {
            session.choose_file(Purpose::Print(cloth));
        }
        if ui.add_enabled(look.texture.is_some(), Button::new("Clear")).clicked() {
            look.texture = None;
        }
    });
    if before.images().next().is_some() {
        let width = look.repeat.map_or(0.0, |size| 100.0 * size.x);
        let shape = look.repeat.or_else(|| {
            let pixels = before.images().next()?.pixels().ok()?;
            Some(Vec2::new(pixels.width() as f32, pixels.height() as f32))
        });
        if let Some(width) = widgets::slider(ui, "Repeat", width, 0.0..=100.0, " cm") {
            look.repeat =
                shape.filter(|_| width > 0.0).map(|shape| shape * width / 100.0 / shape.x);
        }
    }
    if look != before {
        session.adjust("Change print", |stage| stage.set_look(cloth, look));
    }
}

pub fn start(ui: &mut Ui, sheet: &mut SheetSpec) {
    if sheet.outline.is_stuffed() {
        (sheet.gather, sheet.fold) = (1.0, [1, 1]);
        return;
    }
    let (most, pleats) =
        (sheet.resolution.unwrap_or(0) / 4, if sheet.gather < 1.0 { sheet.pleats } else { 0 });
    match widgets::slider(ui, "Pleats", pleats, 0..=most, "") {
        Some(0) => sheet.gather = 1.0,
        Some(count) => {
            (sheet.pleats, sheet.gather, sheet.fold) = (count, sheet.gather.min(0.6), [1, 1])
        }
        None => {}
    }
    let toss = widgets::slider(ui, "Toss", sheet.toss.unwrap_or(0), 0..=20, "");
    sheet.toss = toss.map_or(sheet.toss, |seed| (seed > 0).then_some(seed));
}

pub fn stuffing(ui: &mut Ui, session: &mut Session, cloth: Entity) {
    let stage = session.viewer.stage();
    let Some(mut stuffing) = stage.stuffing(cloth) else {
        // Of a model's own meshes, the stage knows which are closed.
        if stage.sheet(cloth).is_none()
            && stage.worn(cloth).is_none()
            && stage.garment(cloth).is_none()
            && widgets::row(ui, "Stuffing", |ui| ui.button("Inflate")).clicked()
        {
            session.edit("Inflate", |stage| {
                stage.set_stuffing(cloth, Some(drapery::cloth::Stuffing::gas(100.0)))
            });
        }
        return;
    };
    let firmness = widgets::slider(ui, "Stuffing", stuffing.pressure, 0.0..=1000.0, " Pa");
    let loft =
        stuffing.loft.and_then(|loft| widgets::slider(ui, "Loft", 100.0 * loft, 1.0..=50.0, " cm"));
    if firmness.or(loft).is_some() {
        stuffing.pressure = firmness.unwrap_or(stuffing.pressure);
        stuffing.loft = loft.map(|centimetres| centimetres / 100.0).or(stuffing.loft);
        session.adjust("Change stuffing", |stage| stage.set_stuffing(cloth, Some(stuffing)));
    }
}

pub fn finish(ui: &mut Ui, session: &mut Session, cloth: Entity) {
    let stage = session.viewer.stage();
    let (before, metres) = (stage.finish(cloth).unwrap_or_default(), stage.unit().metres());
    let mut finish = before;
    let mut row = |label, length: &mut Option<f32>, most: f32, (scale, unit): (f32, &str)| {
        let slid =
            widgets::slider(ui, label, length.unwrap_or(0.0) * metres * scale, 0.0..=most, unit);
        *length = slid.map_or(*length, |it| (it > 0.0).then(|| it / scale / metres));
    };
    if stage.stuffing(cloth).is_none() {
        row("Thickness", &mut finish.thickness, 10.0, (1000.0, " mm"));
        row("Hem", &mut finish.hem, 8.0, (100.0, " cm"));
    }
    if stage.sheet(cloth).is_some_and(|sheet| sheet.outline == Outline::Rectangle) {
        row("Fringe", &mut finish.fringe, 15.0, (100.0, " cm"));
        finish.fringe.take_if(|length| *length * metres < 0.01);
    }
    ui.checkbox(&mut finish.smooth, "Smooth");
    widgets::note(ui, "The finish is added when you save.");
    if finish != before {
        session.adjust("Change finish", |stage| stage.set_finish(cloth, finish));
    }
}
