//! Everything in the window round and over the picture.

mod animation;
mod cloth;
mod gizmo;
mod help;
mod hierarchy;
mod inspector;
mod legends;
mod look;
mod menu;
mod notices;
mod outline;
mod prompts;
mod status;
mod styling;
mod theme;
mod widgets;

use drapery::glam::Vec2;
use drapery::viewer::Cursor;
use egui::emath::GuiRounding;
use egui::{CentralPanel, Context, CursorIcon, Frame, Margin, Order, Panel, Pos2, Rect};
use egui::{ScrollArea, Sense, Ui};

use self::hierarchy::Hierarchy;
pub use self::theme::{PANEL as BACKGROUND, install as install_theme};
use super::picture::Picture;
use super::session::Session;

/// A narrower window starts without the scene panel.
const ROOM_FOR_BOTH: f32 = 1000.0;

pub struct Panels {
    shown: Shown,
    hierarchy: Hierarchy,
    space: inspector::Space,
    /// Where the picture is, in logical pixels.
    picture: Rect,
    /// Whether a menu or a dialog was up in the last frame.
    is_covered: bool,
    /// The viewer's cursor as last shown; `None` if the mouse was not the picture's.
    cursor: Option<Cursor>,
}

/// The parts that can be put away.
struct Shown {
    scene: bool,
    cloth: bool,
    help: bool,
}

impl Panels {
    pub fn new(window_width: f32) -> Self {
        Self {
            shown: Shown { scene: window_width >= ROOM_FOR_BOTH, cloth: true, help: false },
            hierarchy: Hierarchy::default(),
            space: inspector::Space::default(),
            picture: Rect::ZERO,
            is_covered: false,
            cursor: None,
        }
    }

    pub fn picture(&self) -> Rect {
        self.picture
    }

    pub fn cursor(&self) -> Option<Cursor> {
        self.cursor
    }

    /// Whether the picture is what a pointer would touch at this point of the window.
    pub fn is_picture_at(&self, context: &Context, point: Vec2) -> bool {
        let point = Pos2::new(point.x, point.y);
        let on_top = context.layer_id_at(point).is_none_or(|it| it.order == Order::Background);
        let handle = context.global_style().interaction.resize_grab_radius_side;
        on_top && !self.is_covered && self.picture.shrink2([handle, 0.0].into()).contains(point)
    }

    pub fn have_keyboard(&self, context: &Context) -> bool {
        self.is_covered || context.egui_wants_keyboard_input()
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, picture: &Picture) {
        if !self.have_keyboard(ui) {
            menu::obey_shortcuts(ui, session, &mut self.shown);
        }
        let bar = Frame::new().fill(theme::BAR).inner_margin(Margin::symmetric(10, 5));
        let side = Frame::new().inner_margin(12);
        Panel::top("menu").frame(bar).show(ui, |ui| menu::show(ui, session, &mut self.shown));
        Panel::bottom("status").frame(bar).show(ui, |ui| status::show(ui, session, picture));
        if self.shown.scene {
            let panel =
                Panel::left("scene").frame(side).default_size(260.0).size_range(230.0..=480.0);
            panel.show(ui, |ui| self.scene_panel(ui, session));
        }
        if self.shown.cloth {
            let panel = Panel::right("cloth").frame(side.inner_margin(0)).resizable(false);
            panel.exact_size(268.0).show(ui, |ui| cloth_panel(ui, session, side));
        }
        if let Some(model) = animation::animated_model(&session.viewer) {
            let panel = Panel::bottom("animation").frame(side.inner_margin(8));
            panel.show(ui, |ui| animation::show(ui, session, model));
        }
        CentralPanel::no_frame().show(ui, |ui| self.picture_panel(ui, session));

        notices::show(ui, session, self.picture);
        self.shown.help = self.shown.help && help::show(ui);
        prompts::show(ui, session);
        self.is_covered =
            self.shown.help || session.dialogs.prompt.is_some() || ui.any_popup_open();
    }

    fn scene_panel(&mut self, ui: &mut Ui, session: &mut Session) {
        if let Some(entity) = session.viewer.selection() {
            let frame = Frame::new().inner_margin(Margin { top: 10, ..Margin::ZERO });
            let panel = Panel::bottom("inspector").frame(frame);
            panel.show(ui, |ui| inspector::show(ui, session, entity, &mut self.space));
        }
        self.hierarchy.show(ui, session);
    }

    fn picture_panel(&mut self, ui: &mut Ui, session: &mut Session) {
        self.picture = ui.max_rect().round_to_pixels(ui.pixels_per_point());
        session.viewer.resize(Vec2::new(self.picture.width(), self.picture.height()));
        // Claiming drags keeps the panels from lighting up under one that strays over them.
        let response = ui.allocate_rect(self.picture, Sense::CLICK | Sense::DRAG);
        gizmo::show(ui, session, self.picture);
        let has_mouse = response.hovered() || session.viewer.is_dragging();
        self.cursor = has_mouse.then(|| session.viewer.cursor());
        if let Some(cursor) = self.cursor {
            ui.set_cursor_icon(match cursor {
                _ if session.pins_next => CursorIcon::Crosshair,
                Cursor::Grab => CursorIcon::Grab,
                Cursor::Grabbing => CursorIcon::Grabbing,
                Cursor::Pin => CursorIcon::PointingHand,
                Cursor::Move => CursorIcon::Move,
                _ => CursorIcon::Default,
            });
        }
    }
}

fn cloth_panel(ui: &mut Ui, session: &mut Session, frame: Frame) {
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        frame.show(ui, |ui| {
            cloth::show(ui, session);
            look::show(ui, session);
        });
    });
}

fn dialog_frame(context: &Context) -> Frame {
    Frame::window(&context.global_style())
}
