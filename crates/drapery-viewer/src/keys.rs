//! What each key does.

use drapery_scene::{Lens, OrbitDrag, Side, WalkKey};
use glam::Vec2;

use super::{Command, Key, Navigation, Viewer};

/// An arrow key counts as a drag by this share of the picture's height.
const ARROW_DRAG: f32 = 1.0 / 24.0;
/// How much larger things look for each press of plus.
const KEY_ZOOM: f32 = 1.2;

impl Viewer {
    pub(crate) fn key_down(&mut self, key: Key) -> bool {
        if key == Key::Escape && self.is_dragging() {
            self.let_go();
            return true;
        }
        if key == Key::Escape {
            return self.controls.edit && self.selection.take().is_some();
        }
        let steers = self.may_move_camera() && !self.modifiers.command;
        if steers && self.steer_by_key(key) {
            return true;
        }
        let command = self.view_command(key).filter(|_| steers);
        command.or_else(|| self.stage_command(key)).map(|command| self.obey(command)).is_some()
    }

    pub(crate) fn key_repeat(&mut self, key: Key) -> bool {
        let repeats = matches!(key, Key::Character('+' | '=' | '-' | '.' | 'y' | 'z'));
        (repeats || walk_key(key).is_some()) && self.key_down(key)
    }

    pub(crate) fn key_up(&mut self, key: Key) -> bool {
        self.rig.walk().zip(walk_key(key)).map(|(walk, key)| walk.release(key)).is_some()
    }

    fn steer_by_key(&mut self, key: Key) -> bool {
        if let Some((walk, key)) = self.rig.walk().zip(walk_key(key)) {
            walk.press(key);
            self.rig.hurry(self.modifiers);
            return true;
        }
        let heading = match key {
            Key::Character('+' | '=') => return self.magnify(self.size / 2.0, KEY_ZOOM),
            Key::Character('-') => return self.magnify(self.size / 2.0, KEY_ZOOM.recip()),
            Key::Left => Vec2::X,
            Key::Right => Vec2::NEG_X,
            Key::Up => Vec2::Y,
            Key::Down => Vec2::NEG_Y,
            _ => return false,
        };
        let kind = if self.modifiers.shift { OrbitDrag::Pan } else { OrbitDrag::Rotate };
        self.rig.drag(self.stage.scene(), kind, heading * ARROW_DRAG * self.size.y, self.size);
        self.rig.stop();
        true
    }

    fn view_command(&self, key: Key) -> Option<Command> {
        const SIDES: [Side; 6] =
            [Side::Front, Side::Back, Side::Left, Side::Right, Side::Top, Side::Bottom];
        let walking = self.navigation() == Navigation::Walk;
        Some(match key {
            Key::Character('f') => Command::Frame,
            Key::Home => Command::ResetView,
            Key::Character(digit @ '1'..='6') => {
                Command::LookFrom(SIDES[digit as usize - '1' as usize])
            }
            Key::Character('o') => Command::SetLens(match self.viewpoint().lens {
                Lens::Perspective => Lens::Orthographic,
                Lens::Orthographic => Lens::Perspective,
            }),
            Key::Character('v') if walking => Command::Navigate(Navigation::Orbit),
            Key::Character('v') => Command::Navigate(Navigation::Walk),
            _ => return None,
        })
    }

    fn stage_command(&self, key: Key) -> Option<Command> {
        let (selection, modifiers) = (self.selection(), self.modifiers);
        Some(match key {
            Key::Character('p') if self.controls.grab && !modifiers.command => Command::Pin,
            _ if !self.controls.edit => return None,
            Key::Character('z') if modifiers.command && !modifiers.shift => Command::Undo,
            Key::Character('y' | 'z') if modifiers.command => Command::Redo,
            _ if modifiers.command => return None,
            Key::Character(' ') => Command::TogglePause,
            Key::Character('.') => Command::Step,
            Key::Character('r') if self.stage.simulation().is_some() => Command::ResetCloth,
            Key::Character('m') => Command::ToggleStrain,
            Key::Character('k') => Command::ToggleContacts,
            Key::Character('x') => Command::ToggleWireframe,
            Key::Character('h') => Command::ToggleHidden(selection?),
            Key::Delete => Command::RemoveCloth(selection.filter(|&it| self.stage.is_cloth(it))?),
            _ => return None,
        })
    }
}

fn walk_key(key: Key) -> Option<WalkKey> {
    Some(match key {
        Key::Character('w') | Key::Up => WalkKey::Forward,
        Key::Character('s') | Key::Down => WalkKey::Back,
        Key::Character('a') | Key::Left => WalkKey::Left,
        Key::Character('d') | Key::Right => WalkKey::Right,
        Key::Character('q') => WalkKey::Down,
        Key::Character('e') => WalkKey::Up,
        _ => return None,
    })
}
