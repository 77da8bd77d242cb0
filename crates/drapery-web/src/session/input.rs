//! The DOM's events, as the viewer's input.

use drapery::viewer::{Button, Controls, Cursor, Input, Key, Modifiers, Pointer, Scroll};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use super::Session;
use crate::{Result, json};

/// `UserInput` in types.ts. A pointer is a finger's id, or none for a mouse or pen.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum UserInput {
    Press(Option<u32>, [f32; 2], u8),
    Move(Option<u32>, [f32; 2]),
    Release(Option<u32>),
    Cancel(Option<u32>),
    Leave,
    ScrollLines([f32; 2], f32),
    ScrollPixels([f32; 2], f32),
    Magnify([f32; 2], f32),
    KeyDown(String),
    KeyRepeat(String),
    KeyUp(String),
    Modifiers { shift: bool, command: bool },
    Blur,
}

impl UserInput {
    fn translate(self) -> Option<Input> {
        let pointer = |id: Option<u32>| id.map_or(Pointer::Mouse, |id| Pointer::Touch(id.into()));
        Some(match self {
            Self::Press(id, at, number) => Input::Press(pointer(id), at.into(), button(number)?),
            Self::Move(id, at) => Input::Move(pointer(id), at.into()),
            Self::Release(id) => Input::Release(pointer(id)),
            Self::Cancel(id) => Input::Cancel(pointer(id)),
            Self::Leave => Input::Leave,
            Self::ScrollLines(at, lines) => Input::Scroll(at.into(), Scroll::Lines(lines)),
            Self::ScrollPixels(at, pixels) => Input::Scroll(at.into(), Scroll::Pixels(pixels)),
            Self::Magnify(at, ratio) => Input::Magnify(at.into(), ratio),
            Self::KeyDown(name) => Input::KeyDown(key(&name)?),
            Self::KeyRepeat(name) => Input::KeyRepeat(key(&name)?),
            Self::KeyUp(name) => Input::KeyUp(key(&name)?),
            Self::Modifiers { shift, command } => Input::Modifiers(Modifiers { shift, command }),
            Self::Blur => Input::Blur,
        })
    }
}

fn button(number: u8) -> Option<Button> {
    [Button::Primary, Button::Middle, Button::Secondary].get(usize::from(number)).copied()
}

fn key(name: &str) -> Option<Key> {
    Some(match name {
        "ArrowLeft" => Key::Left,
        "ArrowRight" => Key::Right,
        "ArrowUp" => Key::Up,
        "ArrowDown" => Key::Down,
        "Home" => Key::Home,
        "Escape" => Key::Escape,
        _ => Key::Character(name.parse().ok()?),
    })
}

#[wasm_bindgen]
impl Session {
    /// Acts on a `UserInput`, and returns whether the viewer had a use for it.
    ///
    /// # Errors
    /// It is no such thing.
    pub fn handle(&mut self, input: &str) -> Result<bool> {
        let input = json::parse::<UserInput>(input)?.translate();
        Ok(input.is_some_and(|input| self.viewer.handle(input)))
    }

    /// Sets whether the user may move the camera, and whether they may hold cloth.
    pub fn set_controls(&mut self, camera: bool, grab: bool, pins: bool) {
        let mut controls = Controls::default();
        (controls.camera, controls.grab, controls.edit) = (camera, grab, false);
        controls.pins = pins;
        self.viewer.set_controls(controls);
    }

    /// Whether a pointer is holding cloth.
    pub fn is_holding(&self) -> bool {
        self.viewer.is_holding()
    }

    /// The CSS cursor for the picture.
    pub fn cursor(&self) -> String {
        match self.viewer.cursor() {
            Cursor::Grab => "grab",
            Cursor::Grabbing => "grabbing",
            Cursor::Pin => "pointer",
            Cursor::Move => "move",
            _ => "",
        }
        .to_owned()
    }
}
