//! The tree of entities: click to select, drag to reparent, and an eye to hide.

use drapery::viewer::Command;
use drapery::{Entity, Keep, Scene, Visibility};
use egui::{Align2, Color32, Pos2, Rect, Response, ScrollArea, Sense, Shape, Stroke, StrokeKind};
use egui::{TextEdit, TextStyle, TextWrapMode, Ui, WidgetText, vec2};

use super::outline::{Outline, Row};
use super::{theme, widgets};
use crate::window::session::Session;

const ROW_HEIGHT: f32 = 22.0;
const INDENT: f32 = 10.0;

#[derive(Default)]
pub struct Hierarchy {
    outline: Outline,
    search: String,
    /// The selection that was last in sight, and its parent. Another is opened up and scrolled to.
    revealed: Option<(Entity, Option<Entity>)>,
}

impl Hierarchy {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        ui.label(widgets::strong("Scene").size(13.5));
        let search = TextEdit::singleline(&mut self.search).hint_text("Find by name");
        if ui.add(search.desired_width(f32::INFINITY).margin(vec2(6.0, 4.0))).changed() {
            self.outline.set_filter(&self.search);
        }

        ui.spacing_mut().item_spacing.y = 0.0;
        let (scene, selection) = (session.viewer.scene(), session.viewer.selection());
        let mut list = ScrollArea::vertical().auto_shrink(false);
        let placed = selection.map(|entity| (entity, scene.parent(entity)));
        let fresh = selection.filter(|_| std::mem::replace(&mut self.revealed, placed) != placed);
        if let Some(index) = fresh.and_then(|entity| self.outline.reveal(scene, entity)) {
            let middle = index as f32 * ROW_HEIGHT - ui.available_height() / 2.0;
            list = list.vertical_scroll_offset(middle.max(0.0));
        }
        let count = self.outline.rows(scene).len();
        list.show_rows(ui, ROW_HEIGHT, count, |ui, in_sight| {
            let rows = self.outline.rows(session.viewer.scene())[in_sight].to_vec();
            for row in rows {
                ui.push_id(row.entity, |ui| self.row(ui, session, row));
            }
        });
        if let Some(clicked) = session.viewer.selection().filter(|&it| Some(it) != selection) {
            self.revealed = Some((clicked, session.viewer.scene().parent(clicked)));
        }
    }

    fn row(&mut self, ui: &mut Ui, session: &mut Session, Row { entity, depth }: Row) {
        let size = vec2(ui.available_width(), ROW_HEIGHT);
        let (rect, response) = ui.allocate_exact_size(size, Sense::click_and_drag());
        let square = |x| Rect::from_min_size(Pos2::new(x, rect.top()), vec2(20.0, ROW_HEIGHT));
        let arrow = square(rect.left() + (depth as f32 * INDENT).min(size.x / 2.0));
        let eye = square(rect.right() - 30.0);

        let scene = session.viewer.scene();
        let selected = session.viewer.selection() == Some(entity);
        if selected || response.contains_pointer() {
            let fill = if selected { ui.visuals().selection.bg_fill } else { theme::CONTROL };
            ui.painter().rect_filled(rect, 5.0, fill);
        }
        let visibility = scene.visibility(entity).unwrap_or_default();
        let has_eye = visibility == Visibility::Hidden || selected || response.contains_pointer();
        let end = if has_eye { eye.left() } else { rect.right() };
        paint_title(ui, scene, entity, rect.with_min_x(arrow.right()).with_max_x(end));

        if scene.children(entity).next().is_some() && !self.outline.is_filtered() {
            let turn = if self.outline.is_open(scene, entity) { 90_f32 } else { 0.0 };
            paint_arrow(ui, arrow.center(), turn.to_radians());
            if ui.interact(arrow, response.id.with("arrow"), Sense::click()).clicked() {
                self.outline.toggle(entity);
            }
        }
        if has_eye {
            paint_eye(ui, eye.center(), visibility);
            let eye = ui.interact(eye, response.id.with("eye"), Sense::click());
            if eye.on_hover_text("Hide or show (H)").clicked() {
                session.run(Command::ToggleHidden(entity));
            }
        }
        respond(ui, session, entity, &response);
    }
}

fn respond(ui: &Ui, session: &mut Session, entity: Entity, response: &Response) {
    if response.clicked() || response.drag_started() {
        session.viewer.select(Some(entity));
    }
    if response.double_clicked() {
        session.run(Command::Frame);
    }
    response.dnd_set_drag_payload(entity);
    if response.dnd_hover_payload::<Entity>().is_some_and(|dragged| *dragged != entity) {
        ui.painter().rect_stroke(response.rect, 5.0, (1.0, theme::ACCENT), StrokeKind::Inside);
    }
    if let Some(child) = response.dnd_release_payload::<Entity>().filter(|it| **it != entity) {
        reparent(session, *child, Some(entity));
    }
}

/// Moves `child` in the hierarchy, and leaves it where it is in the world.
pub fn reparent(session: &mut Session, child: Entity, parent: Option<Entity>) {
    session
        .edit("Reparent", |stage| Ok(stage.scene_mut().set_parent(child, parent, Keep::World)?));
}

/// What to call an entity, named or not.
pub fn title(scene: &Scene, entity: Entity) -> String {
    let mesh = scene.mesh(entity);
    let name = scene.name(entity).or(mesh.map(|mesh| mesh.name.as_str()));
    widgets::name_or(name.unwrap_or_default(), || {
        let kind = match (mesh, scene.camera(entity), scene.light(entity)) {
            (Some(_), ..) => "Mesh",
            (_, Some(_), _) => "Camera",
            (.., Some(_)) => "Light",
            _ if scene.instantiation(entity).is_some_and(|copy| copy.root() == entity) => "Model",
            _ => "Node",
        };
        scene.source_node(entity).map_or(kind.to_owned(), |node| format!("{kind} {node}"))
    })
}

fn paint_title(ui: &Ui, scene: &Scene, entity: Entity, room: Rect) {
    let (text, cut) = (WidgetText::from(title(scene, entity)), Some(TextWrapMode::Truncate));
    let galley = text.into_galley(ui, cut, room.width(), TextStyle::Body);
    let corner = Align2::LEFT_CENTER.align_size_within_rect(galley.size(), room).min;
    let color = if scene.is_shown(entity) { theme::TEXT } else { theme::QUIET };
    ui.painter().galley(corner, galley, color);
}

fn paint_arrow(ui: &Ui, center: Pos2, angle: f32) {
    let turn = egui::emath::Rot2::from_angle(angle);
    let points = [vec2(-2.0, -4.0), vec2(2.0, 0.0), vec2(-2.0, 4.0)].map(|it| center + turn * it);
    ui.painter().add(Shape::line(points.into(), (1.3, theme::QUIET)));
}

fn paint_eye(ui: &Ui, center: Pos2, visibility: Visibility) {
    let (painter, stroke) = (ui.painter(), Stroke::new(1.1, theme::QUIET));
    for side in [-1.0, 1.0] {
        let points = [vec2(-7.0, 0.0), vec2(0.0, 8.5 * side), vec2(7.0, 0.0)].map(|it| center + it);
        let lid = egui::epaint::QuadraticBezierShape::from_points_stroke;
        painter.add(lid(points, false, Color32::TRANSPARENT, stroke));
    }
    if visibility == Visibility::Hidden {
        painter.line_segment([center + vec2(-5.5, 5.5), center + vec2(5.5, -5.5)], stroke);
    } else {
        painter.circle_filled(center, 2.0, theme::QUIET);
    }
}
