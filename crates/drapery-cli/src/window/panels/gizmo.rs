//! The gizmo's handles, over the picture.

use drapery::viewer::Action;
use egui::{Color32, Rect, Shape, Stroke, Ui, Vec2, vec2};

use crate::window::session::Session;

const AXES: [Color32; 3] = [
    Color32::from_rgb(235, 70, 80),
    Color32::from_rgb(110, 200, 50),
    Color32::from_rgb(60, 130, 245),
];
const LIT: Color32 = Color32::from_rgb(255, 215, 60);

pub fn show(ui: &Ui, session: &Session, picture: Rect) {
    let painter = ui.painter_at(picture);
    for handle in session.gizmo.handles(&session.viewer) {
        let points = Vec::from_iter(handle.points.iter().map(|at| picture.min + vec2(at.x, at.y)));
        let color = match handle.action {
            _ if handle.is_lit => LIT,
            Action::Move(axis) | Action::Turn(axis) => AXES[axis],
            _ => Color32::WHITE,
        };
        match (handle.action, &points[..]) {
            (Action::Move(_), &[from, to]) => {
                let along = 7.0 * (to - from).normalized();
                let head = vec![
                    to + along,
                    to - along + 0.8 * along.rot90(),
                    to - along - 0.8 * along.rot90(),
                ];
                painter.line_segment([from, to], Stroke::new(3.0, color));
                painter.add(Shape::convex_polygon(head, color, Stroke::NONE));
            }
            (Action::Size, &[_, at]) => {
                let square = Rect::from_center_size(at, Vec2::splat(13.0));
                painter.rect(
                    square,
                    2.0,
                    color,
                    Stroke::new(1.0, Color32::DARK_GRAY),
                    egui::StrokeKind::Outside,
                );
            }
            _ => _ = painter.line(points, Stroke::new(2.0, color)),
        }
    }
}
