//! Adding cloth, what it is made of, and the simulation that all cloth shares.

use drapery::cloth::Fabric;
use drapery::glam::{Vec2, Vec3, Vec3Swizzles};
use drapery::viewer::Command;
use drapery::{Color, Entity, Outline, SheetSpec, SolverChoice};
use egui::{Button, DragValue, Ui};

use super::{hierarchy, styling, widgets};
use crate::output::terminal;
use crate::window::session::Session;

pub fn show(ui: &mut Ui, session: &mut Session) {
    let mut chosen = None;
    widgets::section(ui, "Cloth", |ui| {
        add(ui, session);
        chosen = choose(ui, session);
        if let Some(cloth) = chosen {
            material(ui, session, cloth);
            styling::print(ui, session, cloth);
            if let Some(sheet) = session.viewer.stage().sheet(cloth) {
                cut(ui, session, cloth, sheet);
            }
            styling::stuffing(ui, session, cloth);
            layer(ui, session, cloth);
            pins(ui, session, cloth);
        }
    });
    if let Some(cloth) = chosen {
        widgets::section(ui, "Finish", |ui| styling::finish(ui, session, cloth));
    }
    if session.viewer.stage().simulation().is_some() {
        widgets::section(ui, "Simulation", |ui| {
            transport(ui, session);
            wind(ui, session);
            solver(ui, session);
        });
    }
}

fn add(ui: &mut Ui, session: &mut Session) {
    if session.gizmo.placing(&session.viewer).is_some() {
        if ui
            .add_sized([ui.available_width(), 28.0], widgets::main_button("Drop"))
            .on_hover_text("Space")
            .clicked()
        {
            session.run(Command::TogglePause);
        }
        return widgets::note(
            ui,
            "Click the model to say where, or drag the cloth or its handles.",
        );
    }
    let is_first = session.viewer.stage().simulation().is_none();
    let button =
        if is_first { widgets::main_button("Add cloth") } else { Button::new("Add cloth") };
    let mesh = session.viewer.selection().filter(|&entity| {
        session.viewer.scene().mesh(entity).is_some() && !session.is_cloth(entity)
    });
    ui.horizontal(|ui| {
        let size = egui::vec2(widgets::share(ui, 2), 28.0);
        if ui.add_sized(size, button).on_hover_text("Hold a sheet over the model (C)").clicked() {
            session.add_cloth();
        }
        let convert = ui
            .add_enabled_ui(mesh.is_some(), |ui| ui.add_sized(size, Button::new("From selection")));
        let convert = convert.inner.on_hover_text("Turn the selected mesh into cloth");
        let convert = convert.on_disabled_hover_text("Click a mesh, to turn it into cloth");
        if let Some(mesh) = mesh.filter(|_| convert.clicked()) {
            session.edit("Make cloth", |stage| stage.make_cloth(mesh, Fabric::default()));
        }
    });
    let is_animated = |mesh: &Entity| {
        let model = session.viewer.scene().instantiation(*mesh).map(|copy| copy.model());
        model.is_some_and(|model| !model.skins.is_empty() || !model.clips.is_empty())
    };
    if let Some(mesh) = mesh.filter(is_animated) {
        let wear = ui.add_sized([ui.available_width(), 28.0], Button::new("Wear selection"));
        if wear.on_hover_text("Turn the selected mesh into a garment that stays on").clicked() {
            session.edit("Wear", |stage| stage.wear(mesh, Default::default(), Fabric::COSTUME));
        }
    }
}

/// The cloth that the rows below are about: the selected one, or else the newest.
fn choose(ui: &mut Ui, session: &mut Session) -> Option<Entity> {
    let cloths: Vec<_> = session.viewer.stage().cloths().collect();
    let selected = session.viewer.selection().filter(|entity| cloths.contains(entity));
    let current = selected.or(cloths.last().copied())?;
    if cloths.len() > 1 {
        let names = cloths.iter().map(|&it| (hierarchy::title(session.viewer.scene(), it), it));
        if let Some(chosen) = widgets::row(ui, "Editing", |ui| widgets::choice(ui, &current, names))
        {
            session.viewer.select(Some(chosen));
        }
    }
    Some(current)
}

/// A layer means nothing until there is another cloth to lie over or under.
fn layer(ui: &mut Ui, session: &mut Session, cloth: Entity) {
    let stage = session.viewer.stage();
    let Some(mut layer) = stage.layer(cloth).filter(|_| stage.cloths().count() > 1) else { return };
    let field = widgets::row(ui, "Layer", |ui| ui.add(DragValue::new(&mut layer).speed(0.05)));
    if field.on_hover_text("Where two cloths cross, the higher layer goes outside").changed() {
        session.adjust("Change layer", |stage| stage.set_layer(cloth, layer));
    }
}

fn material(ui: &mut Ui, session: &mut Session, cloth: Entity) {
    let stage = session.viewer.stage();
    let fabric = stage.fabric(cloth).unwrap_or_default();
    let Color(mut dye) = stage.color(cloth).unwrap_or(Color([255; 3]));
    let mut look = stage.look(cloth).cloned().unwrap_or_default();
    let presets =
        Fabric::PRESETS.iter().map(|&(name, it)| (name[..1].to_uppercase() + &name[1..], it));
    if let Some(fabric) = widgets::row(ui, "Fabric", |ui| widgets::choice(ui, &fabric, presets)) {
        session.edit("Change fabric", |stage| stage.set_fabric(cloth, fabric));
    }
    let is_dyed = widgets::row(ui, "Colour", |ui| {
        ui.spacing_mut().interact_size.x = ui.available_width();
        ui.color_edit_button_srgb(&mut dye).changed()
    });
    if is_dyed {
        look.color = Some(Color(dye));
        session.adjust("Change colour", |stage| stage.set_look(cloth, look));
    }
}

fn cut(ui: &mut Ui, session: &mut Session, cloth: Entity, before: SheetSpec) {
    let (mut sheet, unit) = (before, session.viewer.stage().unit());
    let outlines = [
        ("Rectangle", Outline::Rectangle),
        ("Disc", Outline::Disc),
        ("Cushion", Outline::Cushion),
        ("Pillow", Outline::Pillow),
        ("Duvet", Outline::Duvet),
    ];
    let outlines = outlines.map(|(name, it)| (name.to_owned(), it));
    let outline = widgets::row(ui, "Shape", |ui| widgets::choice(ui, &sheet.outline, outlines));
    sheet.outline = outline.unwrap_or(sheet.outline);
    widgets::row(ui, "Size", |ui| {
        let (size, least) = (sheet.size.get_or_insert(Vec2::ONE), 0.01 / unit.metres());
        let (width, step) = ((ui.available_width() - 44.0) / 2.0, size.max_element() / 300.0);
        for side in size.as_mut() {
            let number = DragValue::new(side).range(least..=least * 1e4).speed(step);
            let number = number.clamp_existing_to_range(false).suffix(format!(" {unit}"));
            widgets::number_box(ui, width, number);
        }
        if ui.button("Fit").on_hover_text("Size and place it to cover the model").clicked() {
            (sheet.size, sheet.over, sheet.height) = Default::default();
        }
    });
    let cells = widgets::slider(ui, "Resolution", sheet.resolution.unwrap_or(1), 8..=200, "");
    sheet.resolution = cells.or(sheet.resolution);
    styling::start(ui, &mut sheet);
    if outline.is_some_and(|it| it.is_stuffed() || before.outline.is_stuffed()) {
        (sheet.size, sheet.resolution, sheet.height) = Default::default();
    }
    if sheet != before {
        session.adjust("Cut cloth", |stage| stage.set_sheet(cloth, sheet));
    }
}

fn pins(ui: &mut Ui, session: &mut Session, cloth: Entity) {
    let has_pins = session.viewer.stage().pins(cloth).next().is_some();
    let count =
        session.viewer.stage().pinned_vertices().iter().filter(|it| it.entity == cloth).count();
    ui.horizontal(|ui| {
        let size = egui::vec2(widgets::share(ui, 2), 22.0);
        let pin = ui.add_sized(size, Button::new("Pin").selected(session.pins_next));
        session.pins_next ^=
            pin.on_hover_text("Then click the cloth, to pin it there (P)").clicked();
        let label = match count {
            0 => "Clear pins".to_owned(),
            _ => format!("Clear {}", terminal::count(count, "pin", "pins")),
        };
        let clear = ui.add_enabled_ui(has_pins, |ui| ui.add_sized(size, Button::new(label))).inner;
        if clear.on_disabled_hover_text("Press P while you hold the cloth, to pin it").clicked() {
            session.edit("Clear pins", |stage| stage.clear_pins(cloth));
        }
    });
    ui.horizontal(|ui| {
        let size = egui::vec2(widgets::share(ui, 2), 22.0);
        let is_sheet = session.viewer.stage().sheet(cloth).is_some();
        if ui
            .add_enabled_ui(is_sheet, |ui| ui.add_sized(size, Button::new("Place again")))
            .inner
            .clicked()
        {
            session.edit("Place again", |_| Ok(()));
            session.place(cloth);
        }
        if ui.add_sized(size, Button::new("Remove")).clicked() {
            session.run(Command::RemoveCloth(cloth));
        }
    });
}

fn transport(ui: &mut Ui, session: &mut Session) {
    let paused = session.viewer.is_paused();
    let buttons = [
        (
            Button::new(if paused { "Resume" } else { "Pause" }).selected(paused),
            Command::TogglePause,
        ),
        (Button::new("Step"), Command::Step),
        (Button::new("Reset"), Command::ResetCloth),
    ];
    widgets::buttons(ui, buttons).into_iter().for_each(|command| session.run(command));
}

fn wind(ui: &mut Ui, session: &mut Session) {
    let wind = session.viewer.stage().settings().wind;
    // Still air has no heading, so the slider remembers its own.
    let memory = ui.make_persistent_id("heading");
    let heading = wind.xz().try_normalize().map(|level| level.to_angle().to_degrees());
    let heading = heading.or(ui.data(|data| data.get_temp(memory))).unwrap_or(0.0);
    let speed = widgets::slider(ui, "Wind", wind.xz().length(), 0.0..=15.0, " m/s");
    let turned = widgets::slider(ui, "Heading", heading, -180.0..=180.0, "°");
    ui.data_mut(|data| data.insert_temp(memory, turned.unwrap_or(heading)));
    let level = Vec2::from_angle(turned.unwrap_or(heading).to_radians());
    let level = level * speed.unwrap_or(wind.xz().length());
    let asked = Vec3::new(level.x, wind.y, level.y);
    if speed.or(turned).is_some() && asked != wind {
        session.adjust("Change wind", |stage| stage.configure(|settings| settings.wind = asked));
    }
}

fn solver(ui: &mut Ui, session: &mut Session) {
    let choices =
        [("Auto", SolverChoice::Auto), ("CPU", SolverChoice::Cpu), ("GPU", SolverChoice::Gpu)];
    let current = session.viewer.stage().solver();
    if let Some(choice) = widgets::row(ui, "Solver", |ui| widgets::segments(ui, current, &choices))
    {
        let outcome = session.viewer.stage_mut().set_solver(choice);
        session.notices.report(outcome);
    }
    if ui.checkbox(&mut session.viewer.shows_strain(), "Strain map").on_hover_text("M").changed() {
        session.run(Command::ToggleStrain);
    }
    let contacts = ui.checkbox(&mut session.viewer.shows_contacts(), "Contact map");
    if contacts.on_hover_text("K").changed() {
        session.run(Command::ToggleContacts);
    }
}
