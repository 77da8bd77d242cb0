//! Colours, type and spacing.

use std::sync::Arc;

use egui::{Color32, Context, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, Margin};
use egui::{Stroke, Style, TextStyle, Theme, vec2};

pub const ACCENT: Color32 = Color32::from_rgb(0xf0, 0x9a, 0x4a);
pub const ON_ACCENT: Color32 = Color32::from_rgb(0x24, 0x16, 0x08);
pub const PANEL: Color32 = Color32::from_rgb(0x20, 0x22, 0x26);
pub const BAR: Color32 = Color32::from_rgb(0x18, 0x19, 0x1c);
pub const LINE: Color32 = Color32::from_rgb(0x32, 0x35, 0x3b);
pub const CONTROL: Color32 = Color32::from_rgb(0x31, 0x34, 0x3a);
pub const TEXT: Color32 = Color32::from_rgb(0xe4, 0xe5, 0xe8);
pub const QUIET: Color32 = Color32::from_rgb(0x9c, 0xa1, 0xaa);
pub const ERROR: Color32 = Color32::from_rgb(0xff, 0x7d, 0x73);

pub fn install(context: &Context) {
    let mut fonts = FontDefinitions::empty();
    let inter = FontData::from_static(damascene_fonts_inter::INTER_VARIABLE);
    fonts.font_data.insert("Inter".into(), Arc::new(inter));
    for family in [FontFamily::Proportional, FontFamily::Monospace] {
        fonts.families.insert(family, vec!["Inter".into()]);
    }
    context.set_fonts(fonts);
    context.set_theme(Theme::Dark);
    context.global_style_mut(|style| {
        measure(style);
        paint(style);
    });
}

fn measure(style: &mut Style) {
    let sizes = [
        (TextStyle::Heading, 17.0),
        (TextStyle::Body, 12.5),
        (TextStyle::Button, 12.5),
        (TextStyle::Monospace, 12.5),
        (TextStyle::Small, 11.0),
    ];
    style.text_styles = sizes.map(|(role, size)| (role, FontId::proportional(size))).into();
    style.interaction.selectable_labels = false;
    // Fades would cost a slow machine whole frames.
    style.animation_time = 0.0;
    let spacing = &mut style.spacing;
    spacing.item_spacing = vec2(6.0, 6.0);
    spacing.button_padding = vec2(8.0, 3.0);
    spacing.interact_size = vec2(40.0, 22.0);
    spacing.slider_rail_height = 4.0;
    spacing.combo_height = 320.0;
    spacing.window_margin = Margin::same(20);
}

fn paint(style: &mut Style) {
    let visuals = &mut style.visuals;
    (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, BAR);
    visuals.window_stroke = Stroke::new(1.0, LINE);
    visuals.window_corner_radius = CornerRadius::same(10);
    let color = Color32::from_black_alpha(60);
    let shadow = egui::Shadow { offset: [0, 4], blur: 16, spread: 0, color };
    (visuals.window_shadow, visuals.popup_shadow) = (shadow, shadow);
    visuals.weak_text_color = Some(QUIET);
    visuals.selection.bg_fill = Color32::from_rgb(0x6b, 0x47, 0x26);
    visuals.selection.stroke = Stroke::new(1.0, Color32::from_rgb(0xff, 0xd9, 0xb3));
    visuals.slider_trailing_fill = true;
    visuals.handle_shape = egui::style::HandleShape::Circle;
    visuals.text_cursor.blink = false;
    let widgets = &mut visuals.widgets;
    widgets.noninteractive.bg_stroke = Stroke::new(1.0, LINE);
    let fills = [
        (&mut widgets.noninteractive, PANEL),
        (&mut widgets.inactive, CONTROL),
        (&mut widgets.hovered, Color32::from_rgb(0x40, 0x44, 0x4c)),
        (&mut widgets.active, Color32::from_rgb(0x4c, 0x51, 0x5a)),
        (&mut widgets.open, CONTROL),
    ];
    for (widget, fill) in fills {
        (widget.bg_fill, widget.weak_bg_fill) = (fill, fill);
        widget.fg_stroke.color = TEXT;
        (widget.corner_radius, widget.expansion) = (CornerRadius::same(5), 0.0);
    }
    for widget in [&mut widgets.hovered, &mut widgets.active, &mut widgets.open] {
        widget.bg_stroke = Stroke::NONE;
    }
}
