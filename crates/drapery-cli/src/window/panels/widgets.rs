//! The few kinds of row that all panels are made of.

use std::ops::RangeInclusive;

use drapery::glam::Vec3;
use egui::emath::Numeric;
use egui::{
    Align, Button, ComboBox, DragValue, Label, Layout, Response, RichText, Slider, Ui, vec2,
};

use super::theme;

const LABEL_WIDTH: f32 = 70.0;
const VALUE_WIDTH: f32 = 58.0;

/// Text in a heavier weight.
pub fn strong(text: impl Into<String>) -> RichText {
    RichText::new(text).variation(b"wght", 620.0)
}

/// A titled group of rows, ruled off from any above it.
pub fn section(ui: &mut Ui, title: &str, rows: impl FnOnce(&mut Ui)) {
    if ui.min_rect().height() > 0.0 {
        ui.add(egui::Separator::default().spacing(14.0));
    }
    ui.push_id(title, |ui| {
        ui.label(strong(title).size(13.5));
        rows(ui);
    });
}

/// A label, and controls in the rest of the width.
pub fn row<R>(ui: &mut Ui, label: &str, controls: impl FnOnce(&mut Ui) -> R) -> R {
    let row = ui.horizontal(|ui| {
        let size = vec2(LABEL_WIDTH, ui.spacing().interact_size.y);
        ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(size);
            ui.add(Label::new(RichText::new(label).weak()).truncate());
        });
        controls(ui)
    });
    row.inner
}

/// A remark in small type.
pub fn note(ui: &mut Ui, text: impl Into<String>) {
    ui.add(Label::new(RichText::new(text).small().weak()).wrap());
}

/// The button that the user most likely wants.
pub fn main_button(text: &str) -> Button<'static> {
    Button::new(strong(text).color(theme::ON_ACCENT)).fill(theme::ACCENT)
}

/// The width of each of `count` controls that share the rest of a row.
pub fn share(ui: &Ui, count: usize) -> f32 {
    let gaps = ui.spacing().item_spacing.x * (count - 1) as f32;
    ((ui.available_width() - gaps) / count as f32).floor()
}

/// A row of equal buttons. Returns the value of the one that was clicked.
pub fn buttons<'a, T>(
    ui: &mut Ui,
    choices: impl IntoIterator<Item = (Button<'a>, T), IntoIter: ExactSizeIterator>,
) -> Option<T> {
    let choices = choices.into_iter();
    let row = ui.horizontal(|ui| {
        let size = vec2(share(ui, choices.len()), ui.spacing().interact_size.y);
        choices.fold(None, |clicked, (button, value)| {
            if ui.add_sized(size, button.truncate()).clicked() { Some(value) } else { clicked }
        })
    });
    row.inner
}

/// A row of buttons of which one is down. Returns a new choice.
pub fn segments<T: PartialEq + Copy>(ui: &mut Ui, current: T, choices: &[(&str, T)]) -> Option<T> {
    let choices = choices.iter().map(|&(name, it)| (Button::new(name).selected(it == current), it));
    buttons(ui, choices).filter(|&chosen| chosen != current)
}

/// A drop-down list as wide as the rest of the row. Returns a new choice.
pub fn choice<T: PartialEq>(
    ui: &mut Ui,
    current: &T,
    choices: impl IntoIterator<Item = (String, T)>,
) -> Option<T> {
    let choices: Vec<_> = choices.into_iter().collect();
    let shown = choices.iter().find(|(_, it)| it == current).map_or("Custom", |(name, _)| name);
    let list = ComboBox::from_id_salt(ui.next_auto_id()).selected_text(shown);
    let list = list.width(ui.available_width()).height(420.0).truncate().show_ui(ui, |ui| {
        choices.into_iter().fold(None, |chosen, (name, it)| {
            if ui.selectable_label(it == *current, name).clicked() { Some(it) } else { chosen }
        })
    });
    list.inner.flatten().filter(|chosen| chosen != current)
}

/// A labelled slider with its number. Returns a new value.
pub fn slider<N: Numeric>(
    ui: &mut Ui,
    label: &str,
    mut value: N,
    range: RangeInclusive<N>,
    unit: &str,
) -> Option<N> {
    let span = range.end().to_f64() - range.start().to_f64();
    let changed = row(ui, label, |ui| {
        ui.spacing_mut().slider_width =
            ui.available_width() - VALUE_WIDTH - ui.spacing().item_spacing.x;
        let slid = rail(ui, Slider::new(&mut value, range.clone())).changed();
        let number = DragValue::new(&mut value).range(range).clamp_existing_to_range(false);
        slid | number_box(ui, VALUE_WIDTH, number.speed(span / 200.0).suffix(unit)).changed()
    });
    changed.then_some(value)
}

/// A slider without its number.
pub fn rail(ui: &mut Ui, slider: Slider<'_>) -> Response {
    let scope = ui.scope(|ui| {
        // The handle is sized by the row.
        ui.spacing_mut().interact_size.y = 15.0;
        ui.visuals_mut().selection.bg_fill = theme::ACCENT;
        ui.add(slider.show_value(false).clamping(egui::SliderClamping::Edits))
    });
    scope.inner
}

/// A labelled X, Y and Z, each changing by `step` for a pixel dragged. Returns a new value.
pub fn vector(ui: &mut Ui, label: &str, mut value: Vec3, step: f32) -> Option<Vec3> {
    let changed = row(ui, label, |ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        let width = share(ui, 3);
        let axes = value.as_mut().iter_mut();
        axes.fold(false, |changed, axis| {
            changed | number_box(ui, width, DragValue::new(axis).speed(step)).changed()
        })
    });
    changed.then_some(value)
}

/// A number that keeps to `width`, and changes when it is dragged or typing is finished.
pub fn number_box(ui: &mut Ui, width: f32, number: DragValue<'_>) -> Response {
    let number = number.custom_formatter(|value, _| short(value)).update_while_editing(false);
    let scope = ui.scope(|ui| {
        ui.spacing_mut().button_padding.x = 2.0;
        ui.add_sized([width, ui.spacing().interact_size.y], number.clip_text(true))
    });
    scope.inner
}

/// About four digits, with rounding error shown as the zero that it stands for.
fn short(value: f64) -> String {
    if value.abs() < 1e-6 {
        "0".into()
    } else {
        crate::output::terminal::numbers(&[value as f32], "")
    }
}

/// A name from a file, fit to show.
pub fn name_or(name: &str, fallback: impl FnOnce() -> String) -> String {
    let name: String = name.trim().chars().take(200).collect();
    if name.is_empty() { fallback() } else { crate::output::terminal::safe(name) }
}
