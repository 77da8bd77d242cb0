//! What a shell tells the viewer, and what it hears back.

use drapery_scene::{Entity, Hit};
use glam::{Vec2, Vec3};

/// Pixels that one line, or one notch of a wheel, counts for.
const LINE_PIXELS: f32 = 40.0;

/// Something that the user did.
///
/// Positions count from the picture's top left corner, in logical pixels: CSS pixels in a browser,
/// and physical pixels over the scale factor in a window. They may lie outside the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Input {
    /// A button went down, or a finger landed.
    Press(Pointer, Vec2, Button),
    /// A pointer moved, pressed or not.
    Move(Pointer, Vec2),
    /// The button came up, or the finger lifted, wherever that was.
    Release(Pointer),
    /// The pointer was cancelled, or its capture lost.
    Cancel(Pointer),
    /// The mouse is no longer over the picture. A drag carries on.
    Leave,
    /// A wheel or trackpad scrolled, with the mouse at this position.
    Scroll(Vec2, Scroll),
    /// A trackpad's pinch grew by this ratio, with the mouse at this position.
    Magnify(Vec2, f32),
    /// A key went down.
    KeyDown(Key),
    /// A key that is held down repeated. Keys that switch something on and off ignore this.
    KeyRepeat(Key),
    /// A key came up.
    KeyUp(Key),
    /// These modifiers are down from now on.
    Modifiers(Modifiers),
    /// Focus was lost, so no release will be heard of. Ends every drag and lets go of every key.
    Blur,
}

/// Tells pointers apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pointer {
    /// The mouse, or a pen.
    Mouse,
    /// A finger, by any number that is its own while it is down.
    Touch(u64),
}

/// A mouse button. A finger is [`Button::Primary`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Button {
    /// Grabs, turns the view and selects.
    Primary,
    /// Pans.
    Secondary,
    /// Pans.
    Middle,
}

/// An amount scrolled. Positive is away from the user, which zooms in.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Scroll {
    /// In lines, or notches of a wheel.
    Lines(f32),
    /// In logical pixels. Forty make a line.
    Pixels(f32),
}

impl Scroll {
    pub(crate) fn lines(self) -> f32 {
        match self {
            Self::Lines(lines) => lines,
            Self::Pixels(pixels) => pixels / LINE_PIXELS,
        }
    }
}

/// A key that the viewer may have a use for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Key {
    /// The key that types this, in either case.
    Character(char),
    /// The left arrow.
    Left,
    /// The right arrow.
    Right,
    /// The up arrow.
    Up,
    /// The down arrow.
    Down,
    /// Home.
    Home,
    /// Delete or Backspace.
    Delete,
    /// Escape.
    Escape,
}

impl Key {
    pub(crate) fn lowercase(self) -> Self {
        match self {
            Self::Character(character) => Self::Character(character.to_ascii_lowercase()),
            named => named,
        }
    }
}

/// The modifier keys that are down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modifiers {
    /// Shift.
    pub shift: bool,
    /// Control, or Command on a Mac.
    pub command: bool,
}

/// What the user may do by pointer and key. Commands and edits in code are always allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Controls {
    /// Move the camera.
    pub camera: bool,
    /// Grab and pin cloth.
    pub grab: bool,
    /// Select by clicking, and use the keys that edit, pause, undo or change how things are drawn.
    pub edit: bool,
    /// See pins, and move them or pull them out. It needs `grab` too.
    pub pins: bool,
}

impl Default for Controls {
    /// Everything.
    fn default() -> Self {
        Self { camera: true, grab: true, edit: true, pins: true }
    }
}

/// How the mouse should look over the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cursor {
    /// An arrow.
    #[default]
    Default,
    /// An open hand: a press would take hold of cloth.
    Grab,
    /// A closed hand: cloth is held.
    Grabbing,
    /// A pointing hand: a click would pull out a pin, and a drag would move it.
    Pin,
    /// Four arrows: the view is being dragged.
    Move,
}

/// Something that happened. See [`Viewer::take_events`](super::Viewer::take_events).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// A click or tap landed on this, or on nothing.
    Picked(Option<Hit>),
    /// A pointer took hold of a cloth at this point.
    Grabbed(Entity, Vec3),
    /// A pointer let go of a cloth.
    Released(Entity),
    /// The view changed.
    CameraMoved,
    /// The cloth came to rest.
    Settled,
    /// A key asked for something that could not be done, for this reason.
    Refused(String),
}
