//! The selected entity's place and size.

use drapery::glam::Vec3;
use drapery::{Entity, Scene, SceneError};
use egui::{Button, Label, Ui};

use super::{hierarchy, widgets};
use crate::output::terminal;
use crate::window::session::Session;

/// Whose axes a transform is shown in.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Space {
    #[default]
    Local,
    World,
}

type Getter = fn(&Scene, Entity) -> Option<Vec3>;
type Setter = fn(&mut Scene, Entity, Vec3) -> Result<(), SceneError>;

impl Space {
    /// Position, rotation and scale.
    fn accessors(self) -> [(Getter, Setter); 3] {
        match self {
            Self::Local => [
                (Scene::position, Scene::set_position),
                (Scene::euler, Scene::set_euler),
                (Scene::scale, Scene::set_scale),
            ],
            Self::World => [
                (Scene::world_position, Scene::set_world_position),
                (Scene::world_euler, Scene::set_world_euler),
                (Scene::world_scale, Scene::set_world_scale),
            ],
        }
    }
}

pub fn show(ui: &mut Ui, session: &mut Session, entity: Entity, space: &mut Space) {
    let scene = session.viewer.scene();
    ui.add(Label::new(widgets::strong(hierarchy::title(scene, entity)).size(13.5)).truncate());
    if let Some(bounds) = session.viewer.selection_bounds() {
        widgets::note(ui, format!("Size {}", terminal::numbers(&bounds.size().to_array(), " × ")));
    }
    if session.is_cloth(entity) {
        return widgets::note(ui, "This is cloth. Drag it in the picture to move it.");
    }
    let spaces = [("Local", Space::Local), ("World", Space::World)];
    *space = widgets::segments(ui, *space, &spaces).unwrap_or(*space);
    transform(ui, session, entity, *space);
    parent(ui, session, entity);
}

fn transform(ui: &mut Ui, session: &mut Session, entity: Entity, space: Space) {
    let scene = session.viewer.scene();
    let parent = scene.parent(entity).filter(|_| space == Space::Local);
    let unit = parent.and_then(|it| scene.world_scale(it)).unwrap_or(Vec3::ONE).abs().max_element();
    let extent = scene.loose_bounds().map_or(1.0, |bounds| bounds.diagonal());
    let scale = space.accessors()[2].0(scene, entity).unwrap_or(Vec3::ONE).abs().max_element();
    // Label, what undo calls it, shown units to a stored one, and the change for a pixel dragged.
    let rows = [
        ("Position", "Move", 1.0, extent / unit.max(1e-12) / 500.0),
        ("Rotation", "Rotate", 1_f32.to_degrees(), 0.5),
        ("Scale", "Scale", 1.0, scale.max(1e-6) / 200.0),
    ];
    for ((label, action, shown, step), (get, set)) in rows.into_iter().zip(space.accessors()) {
        let Some(value) = get(session.viewer.scene(), entity) else { continue };
        if let Some(value) = widgets::vector(ui, label, value * shown, step) {
            session.adjust(action, |stage| Ok(set(stage.scene_mut(), entity, value / shown)?));
        }
    }
}

fn parent(ui: &mut Ui, session: &mut Session, entity: Entity) {
    let scene = session.viewer.scene();
    let name = scene.parent(entity).map(|parent| hierarchy::title(scene, parent));
    let detach = widgets::row(ui, "Parent", |ui| {
        let button = egui::containers::Sides::new().shrink_left().truncate().show(
            ui,
            |ui| ui.label(name.as_deref().unwrap_or("None")),
            |ui| ui.add_enabled(name.is_some(), Button::new("Detach")),
        );
        button.0.on_hover_text("Drag one row of the scene onto another to reparent it");
        button.1.clicked()
    });
    if detach {
        hierarchy::reparent(session, entity, None);
    }
}
