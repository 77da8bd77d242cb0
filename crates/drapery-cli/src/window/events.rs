//! Turns winit's events into the viewer's.

use drapery::glam::Vec2;
use drapery::viewer::{Button, Input, Key, Modifiers, Pointer, Scroll};
use winit::dpi::PhysicalPosition;
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, TouchPhase, WindowEvent};
use winit::keyboard::{self, KeyCode, NamedKey, PhysicalKey};

/// Where the picture lies in the window, and where the mouse last was.
#[derive(Clone, Copy, Debug)]
pub struct Translator {
    /// The picture's top left corner, in logical pixels.
    pub origin: Vec2,
    /// Physical pixels to a logical one.
    pub scale: f32,
    mouse: PhysicalPosition<f64>,
}

impl Default for Translator {
    fn default() -> Self {
        Self { origin: Vec2::ZERO, scale: 1.0, mouse: PhysicalPosition::new(-1.0, -1.0) }
    }
}

impl Translator {
    pub fn translate(&mut self, event: &WindowEvent) -> Option<Input> {
        if let WindowEvent::CursorMoved { position, .. } = event {
            self.mouse = *position;
        }
        let mouse = self.place(self.mouse);
        Some(match event {
            WindowEvent::CursorMoved { .. } => Input::Move(Pointer::Mouse, mouse),
            WindowEvent::CursorLeft { .. } => Input::Leave,
            WindowEvent::MouseInput { state, button: which, .. } => match button(*which)? {
                button if state.is_pressed() => Input::Press(Pointer::Mouse, mouse, button),
                _ => Input::Release(Pointer::Mouse),
            },
            WindowEvent::MouseWheel { delta, .. } => Input::Scroll(mouse, self.scroll(*delta)),
            WindowEvent::PinchGesture { delta, .. } => Input::Magnify(mouse, 1.0 + *delta as f32),
            WindowEvent::Touch(touch) => {
                let (finger, at) = (Pointer::Touch(touch.id), self.place(touch.location));
                match touch.phase {
                    TouchPhase::Started => Input::Press(finger, at, Button::Primary),
                    TouchPhase::Moved => Input::Move(finger, at),
                    TouchPhase::Ended => Input::Release(finger),
                    TouchPhase::Cancelled => Input::Cancel(finger),
                }
            }
            // A key that was already down when focus came was meant for another window.
            WindowEvent::KeyboardInput { event, is_synthetic, .. } => match key(event)? {
                key if !event.state.is_pressed() => Input::KeyUp(key),
                _ if *is_synthetic => return None,
                key if event.repeat => Input::KeyRepeat(key),
                key => Input::KeyDown(key),
            },
            WindowEvent::ModifiersChanged(modifiers) => {
                let state = modifiers.state();
                let command = state.control_key() || state.super_key();
                Input::Modifiers(Modifiers { shift: state.shift_key(), command })
            }
            WindowEvent::Focused(false) => Input::Blur,
            _ => return None,
        })
    }

    fn place(&self, position: PhysicalPosition<f64>) -> Vec2 {
        Vec2::new(position.x as f32, position.y as f32) / self.scale - self.origin
    }

    fn scroll(&self, delta: MouseScrollDelta) -> Scroll {
        match delta {
            MouseScrollDelta::LineDelta(_, lines) => Scroll::Lines(lines),
            MouseScrollDelta::PixelDelta(pixels) => Scroll::Pixels(pixels.y as f32 / self.scale),
        }
    }
}

fn button(button: MouseButton) -> Option<Button> {
    match button {
        MouseButton::Left => Some(Button::Primary),
        MouseButton::Right => Some(Button::Secondary),
        MouseButton::Middle => Some(Button::Middle),
        _ => None,
    }
}

fn key(event: &KeyEvent) -> Option<Key> {
    Some(match &event.logical_key {
        keyboard::Key::Character(text) => Key::Character(
            text.chars().next().filter(char::is_ascii).or(latin(event.physical_key))?,
        ),
        keyboard::Key::Named(NamedKey::Space) => Key::Character(' '),
        keyboard::Key::Named(NamedKey::ArrowLeft) => Key::Left,
        keyboard::Key::Named(NamedKey::ArrowRight) => Key::Right,
        keyboard::Key::Named(NamedKey::ArrowUp) => Key::Up,
        keyboard::Key::Named(NamedKey::ArrowDown) => Key::Down,
        keyboard::Key::Named(NamedKey::Home) => Key::Home,
        keyboard::Key::Named(NamedKey::Delete | NamedKey::Backspace) => Key::Delete,
        keyboard::Key::Named(NamedKey::Escape) => Key::Escape,
        _ => return None,
    })
}

/// The letter in this place on a US keyboard, for layouts in other scripts.
fn latin(key: PhysicalKey) -> Option<char> {
    use KeyCode::*;
    let letters = [
        KeyA, KeyB, KeyC, KeyD, KeyE, KeyF, KeyG, KeyH, KeyI, KeyJ, KeyK, KeyL, KeyM, KeyN, KeyO,
        KeyP, KeyQ, KeyR, KeyS, KeyT, KeyU, KeyV, KeyW, KeyX, KeyY, KeyZ,
    ];
    letters.into_iter().zip('a'..).find(|&(code, _)| key == code).map(|(_, letter)| letter)
}

#[cfg(test)]
mod tests {
    use winit::event::{DeviceId, ElementState};

    use super::*;

    #[test]
    fn a_point_and_a_scroll_mean_the_same_at_any_scale_and_offset() {
        let device_id = DeviceId::dummy();
        for (scale, origin) in [(1.0, [0.0, 0.0]), (1.25, [240.0, 32.0]), (2.0, [8.0, 100.0])] {
            let (origin, point) = (Vec2::from(origin), Vec2::new(120.0, 64.0));
            let mut translator = Translator { origin, scale, ..Translator::default() };
            let physical = |at: Vec2| PhysicalPosition::from((at * scale).as_dvec2().to_array());

            let position = physical(origin + point);
            translator.translate(&WindowEvent::CursorMoved { device_id, position });
            let (state, button) = (ElementState::Pressed, MouseButton::Left);
            let press = translator.translate(&WindowEvent::MouseInput { device_id, state, button });
            assert_eq!(press, Some(Input::Press(Pointer::Mouse, point, Button::Primary)));

            let delta = MouseScrollDelta::PixelDelta(physical(Vec2::new(0.0, 40.0)));
            let wheel = WindowEvent::MouseWheel { device_id, delta, phase: TouchPhase::Moved };
            let scroll = Input::Scroll(point, Scroll::Pixels(40.0));
            assert_eq!(translator.translate(&wheel), Some(scroll));
        }
    }

    #[test]
    fn other_scripts_fall_back_on_the_place_of_the_key() {
        assert_eq!(latin(KeyCode::KeyW.into()), Some('w'));
        assert_eq!(latin(KeyCode::KeyZ.into()), Some('z'));
        assert_eq!(latin(KeyCode::Quote.into()), None);
    }
}
