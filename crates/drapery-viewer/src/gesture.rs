//! Decides what each pointer is doing: holding cloth, moving the camera, or clicking.

use drapery_scene::OrbitDrag;
use drapery_stage::PinnedVertex;
use glam::Vec2;

use super::{Button, Command, Cursor, Event, Pointer, Viewer};

/// The most seconds between the clicks of a double click.
const DOUBLE_CLICK: f64 = 0.4;
/// How much larger things look for each line scrolled.
const ZOOM_PER_LINE: f32 = 1.12;

#[derive(Default)]
pub(crate) struct Pointers {
    down: Vec<Contact>,
    /// Where the mouse is, if it is over the picture.
    hover: Option<Vec2>,
    /// When and where the last click was, if another would make it a double.
    click: Option<(f64, Vec2)>,
}

/// A pointer that is down.
#[derive(Clone, Copy)]
struct Contact {
    pointer: Pointer,
    role: Role,
    start: Vec2,
    at: Vec2,
    /// Whether letting go now would be a click.
    clicks: bool,
    has_strayed: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Hand,
    /// Pulls the pin out if it is a click, and becomes a hand if it is a drag.
    Pin(PinnedVertex),
    Camera(OrbitDrag),
    /// Can only click.
    Idle,
}

impl Pointer {
    /// How far it may wander and still click, in logical pixels. It hits a pin from twice as far.
    fn slop(self) -> f32 {
        if self == Self::Mouse { 4.0 } else { 10.0 }
    }
}

impl Pointers {
    pub fn hover(&self) -> Option<Vec2> {
        self.hover
    }

    /// Returns whether the mouse was over the picture.
    pub fn leave(&mut self) -> bool {
        self.hover.take().is_some()
    }

    pub fn clear(&mut self) {
        self.down.clear();
    }

    fn take(&mut self, pointer: Pointer) -> Option<Contact> {
        let index = self.down.iter().position(|contact| contact.pointer == pointer)?;
        Some(self.down.remove(index))
    }

    fn on_camera(&self) -> impl Iterator<Item = &Contact> {
        self.down.iter().filter(|contact| matches!(contact.role, Role::Camera(_)))
    }
}

impl Viewer {
    /// How the mouse should look. It takes a pick, so ask once after each move or frame.
    pub fn cursor(&self) -> Cursor {
        let over_cloth = |at| self.stage.pick_cloth(self.ray(at)).is_some();
        match self.pointers.hover.filter(|_| self.controls.grab) {
            _ if self.hands.are_holding() => Cursor::Grabbing,
            _ if self.pointers.on_camera().any(|contact| contact.has_strayed) => Cursor::Move,
            Some(at) if self.pin_near(Pointer::Mouse, at).is_some() => Cursor::Pin,
            Some(at) if over_cloth(at) => Cursor::Grab,
            _ => Cursor::Default,
        }
    }

    /// Whether a pointer is holding cloth.
    pub fn is_holding(&self) -> bool {
        self.hands.are_holding()
    }

    /// Whether a pointer is down, and so should be heard from wherever it goes.
    pub fn is_dragging(&self) -> bool {
        !self.pointers.down.is_empty()
    }

    pub(crate) fn press(&mut self, pointer: Pointer, at: Vec2, button: Button) -> bool {
        self.cancel(pointer);
        self.note_hover(pointer, at);
        let alone = self.pointers.down.is_empty();
        self.pointers.down.iter_mut().for_each(|other| other.clicks = false);
        let role = self.assign(pointer, at, button);
        if role != Role::Idle {
            self.rig.stop();
        }
        let clicks = alone && button == Button::Primary;
        self.pointers.down.push(Contact {
            pointer,
            role,
            start: at,
            at,
            clicks,
            has_strayed: false,
        });
        role != Role::Idle
    }

    /// A pointer that joins a camera gesture is part of it. One that joins a grab grabs or waits.
    fn assign(&mut self, pointer: Pointer, at: Vec2, button: Button) -> Role {
        let pans = button != Button::Primary || self.modifiers.shift;
        let on_camera = self.pointers.on_camera().count();
        if self.controls.grab && !pans && on_camera == 0 {
            if let Some(pin) = self.pin_near(pointer, at) {
                return Role::Pin(pin);
            }
            if self.take_hold(pointer, at) {
                return Role::Hand;
            }
        }
        match self.may_move_camera() && on_camera < 2 {
            true => Role::Camera(if pans { OrbitDrag::Pan } else { OrbitDrag::Rotate }),
            false => Role::Idle,
        }
    }

    pub(crate) fn may_move_camera(&self) -> bool {
        let on_pin = self.pointers.down.iter().any(|contact| matches!(contact.role, Role::Pin(_)));
        self.controls.camera && !self.hands.are_holding() && !on_pin
    }

    pub(crate) fn move_pointer(&mut self, pointer: Pointer, to: Vec2) -> bool {
        self.note_hover(pointer, to);
        let Some(mut contact) = self.pointers.take(pointer) else { return false };
        let from = if contact.has_strayed { contact.at } else { contact.start };
        contact.at = to;
        contact.has_strayed |= to.distance(contact.start) > pointer.slop();
        contact.clicks &= !contact.has_strayed;
        if let (Role::Pin(pin), true) = (contact.role, contact.has_strayed) {
            self.lift_pin(pointer, pin, contact.start);
            contact.role = Role::Hand;
        }
        match contact.role {
            Role::Hand if self.hands.holders().any(|(holder, _)| holder == pointer) => {
                self.hands.lead(pointer, to);
                if contact.has_strayed {
                    self.record_hands("Grab");
                }
            }
            Role::Camera(kind) if contact.has_strayed => self.steer(kind, from, to),
            _ => {}
        }
        self.pointers.down.push(contact);
        contact.role != Role::Idle
    }

    /// Follows a pointer that is out of the list for now: alone, or in a pinch with one that is in.
    fn steer(&mut self, kind: OrbitDrag, from: Vec2, to: Vec2) {
        let (scene, size) = (self.stage.scene(), self.size);
        let Some(other) = self.pointers.on_camera().next() else {
            return self.rig.drag(scene, kind, to - from, size);
        };
        let other = if other.has_strayed { other.at } else { other.start };
        let ratio = other.distance(to).max(1.0) / other.distance(from).max(1.0);
        self.rig.drag(scene, OrbitDrag::Pan, (to - from) / 2.0, size);
        self.rig.zoom(scene, ratio, other.midpoint(to), size);
        self.rig.stop();
    }

    pub(crate) fn release(&mut self, pointer: Pointer) -> bool {
        let Some(contact) = self.pointers.take(pointer) else { return false };
        match contact.role {
            Role::Hand => self.fling(pointer),
            Role::Camera(_) => self.rig.release(),
            Role::Pin(pin) => self.obey(Command::Unpin(pin.entity, pin.vertex)),
            Role::Idle => {}
        }
        if contact.clicks && !matches!(contact.role, Role::Pin(_)) {
            self.click(pointer, contact.start);
        }
        true
    }

    pub(crate) fn cancel(&mut self, pointer: Pointer) -> bool {
        let Some(contact) = self.pointers.take(pointer) else { return false };
        match contact.role {
            Role::Hand => self.drop_cloth(pointer),
            Role::Camera(_) => self.rig.stop(),
            Role::Pin(_) | Role::Idle => {}
        }
        true
    }

    fn click(&mut self, pointer: Pointer, at: Vec2) {
        let (hit, now) = (self.scene().pick(self.ray(at)), self.pace.now());
        self.emit(Event::Picked(hit));
        if self.controls.edit {
            self.select(hit.map(|hit| hit.entity));
        }
        let is_double = self.pointers.click.take().is_some_and(|(then, there)| {
            now - then <= DOUBLE_CLICK && at.distance(there) <= 2.0 * pointer.slop()
        });
        match hit {
            Some(hit) if is_double && self.controls.camera => {
                // A hand that is still letting go would be carried along with the view.
                self.let_cloth_go();
                self.orbit_mut().set_pivot(hit.point);
            }
            _ => self.pointers.click = Some((now, at)),
        }
    }

    pub(crate) fn scroll(&mut self, at: Vec2, lines: f32) -> bool {
        if self.hands.are_holding() && lines.is_finite() {
            self.push_hands(lines);
            return true;
        }
        self.magnify(at, ZOOM_PER_LINE.powf(lines))
    }

    pub(crate) fn magnify(&mut self, at: Vec2, ratio: f32) -> bool {
        let zooms = self.may_move_camera() && at.is_finite() && ratio.is_normal() && ratio > 0.0;
        if zooms {
            self.rig.zoom(self.stage.scene(), ratio, at, self.size);
        }
        zooms
    }

    /// The pin that `pointer` would hit at `at`.
    pub(crate) fn pin_near(&self, pointer: Pointer, at: Vec2) -> Option<PinnedVertex> {
        let view = self.view();
        let pins = self.shown_pins().into_iter();
        let pins =
            pins.filter_map(|pin| Some((view.project(pin.position, self.size)?.distance(at), pin)));
        let near = pins.filter(|&(distance, _)| distance <= 2.0 * pointer.slop());
        near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, pin)| pin)
    }

    fn note_hover(&mut self, pointer: Pointer, at: Vec2) {
        if pointer == Pointer::Mouse {
            let inside = at.cmpge(Vec2::ZERO).all() && at.cmple(self.size).all();
            self.pointers.hover = inside.then_some(at);
        }
    }
}
