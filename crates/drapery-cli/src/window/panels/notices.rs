//! What floats over the picture: progress, notices, the colour maps' legends and the drop target.

use std::time::Duration;

use egui::containers::Sides;
use egui::{Align2, Area, Context, Frame, Id, Label, ProgressBar, Rect, RichText, Ui};

use super::{legends, theme, widgets};
use crate::window::notices::Level;
use crate::window::session::Session;

const MARGIN: f32 = 12.0;

pub fn show(context: &Context, session: &mut Session, picture: Rect) {
    let float = |name: &str, corner: Align2, contents: &mut dyn FnMut(&mut Ui)| {
        let area = Area::new(Id::unique(name)).pivot(corner).constrain_to(picture);
        area.fixed_pos(corner.pos_in_rect(&picture.shrink(MARGIN))).show(context, contents);
    };
    if let Some(loading) = session.loader.loading() {
        float("loading", Align2::CENTER_CENTER, &mut |ui| {
            card(ui, 280.0, |ui| {
                ui.add(Label::new(widgets::strong(format!("Opening {}", loading.name))).truncate());
                let bar = ProgressBar::new(loading.step.progress()).fill(theme::ACCENT);
                ui.add(bar.desired_height(5.0));
                let seconds = loading.since.elapsed().as_secs();
                widgets::note(ui, format!("{}… {seconds} s", loading.step.name()));
            });
        });
        context.request_repaint_after(Duration::from_millis(500));
    } else if context.input(|input| !input.raw.hovered_files.is_empty()) {
        float("drop", Align2::CENTER_CENTER, &mut |ui| {
            card(ui, 280.0, |ui| {
                drop(ui.label("Drop a model, a scene file or an .hdr to open it"))
            });
        });
    }
    if session.viewer.shows_strain() {
        float("strain", Align2::LEFT_TOP, &mut |ui| card(ui, 150.0, legends::strain));
    }
    if let Some(cloth) = session.viewer.stage().simulation()
        && session.viewer.shows_contacts()
    {
        let legend = |ui: &mut Ui| legends::contacts(ui, &cloth.stats());
        float("contacts", Align2::LEFT_TOP, &mut |ui| card(ui, 190.0, legend));
    }
    if !session.notices.shown.is_empty() {
        let width = (picture.width() - 5.0 * MARGIN).clamp(120.0, 460.0);
        float("notices", Align2::CENTER_BOTTOM, &mut |ui| list(ui, session, width));
    }
}

fn card(ui: &mut Ui, width: f32, contents: impl FnOnce(&mut Ui)) {
    Frame::new().fill(theme::PANEL).corner_radius(8).inner_margin(MARGIN).show(ui, |ui| {
        ui.set_width(width);
        contents(ui);
    });
}

/// An error stays until it is dismissed.
fn list(ui: &mut Ui, session: &mut Session, width: f32) {
    session.notices.shown.retain(|notice| {
        let (color, seconds) = match notice.level {
            Level::Done => (theme::TEXT, 4),
            Level::Warning => (theme::ACCENT, 12),
            Level::Error => (theme::ERROR, u32::MAX),
        };
        let left = Duration::from_secs(seconds.into()).saturating_sub(notice.since.elapsed());
        ui.request_repaint_after(left);
        let mut stays = !left.is_zero();
        card(ui, width, |ui| {
            let text = Label::new(RichText::new(&notice.text).color(color)).wrap();
            let close = egui::Button::new("×").frame(false);
            let sides = Sides::new().shrink_left().wrap();
            stays &= !sides.show(ui, |ui| ui.add(text), |ui| ui.add(close)).1.clicked();
        });
        if !stays {
            ui.request_repaint();
        }
        stays
    });
}
