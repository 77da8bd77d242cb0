//! Everything that an interactive viewer does, short of owning a window.
//!
//! A shell, such as a desktop window or a browser element, passes [`Input`] to a [`Viewer`] and
//! asks for frames while it [needs them](Viewer::needs_frame):
//!
//! ```
//! use drapery::viewer::{Button, Input, Pointer, Viewer};
//! use drapery::{Stage, builtin, glam::Vec2};
//!
//! let mut stage = Stage::new();
//! stage.add_model(&builtin::table());
//! let start = std::time::Instant::now();
//! let mut viewer = Viewer::new(stage, move || start.elapsed().as_secs_f64());
//! viewer.resize(Vec2::new(800.0, 600.0));
//!
//! let before = viewer.view();
//! viewer.handle(Input::Press(Pointer::Mouse, Vec2::new(10.0, 10.0), Button::Primary));
//! viewer.handle(Input::Move(Pointer::Mouse, Vec2::new(90.0, 10.0)));
//! assert!(viewer.needs_frame() && viewer.view() != before);
//! viewer.advance();
//! // if viewer.needs_drawing() { viewer.draw(&mut renderer, &texture)?; }
//! ```

mod color_map;
mod command;
mod detour;
#[cfg(feature = "gpu")]
mod device;
mod framing;
mod gesture;
mod gizmo;
mod hand;
mod history;
mod input;
mod keys;
mod navigation;
mod pace;
mod picture;
mod replay;

use std::collections::VecDeque;

use drapery_cloth::FRAME;
use drapery_render::Settings;
use drapery_scene::{Entity, Orbit, Ray, Scene, View, Viewpoint};
use drapery_stage::{Result, Stage};
use glam::Vec2;

pub use self::color_map::{STRAIN_RANGE, fit_map, strain_color, touch_color};
pub use self::command::Command;
pub use self::framing::framing_drape;
use self::gesture::Pointers;
pub use self::gizmo::{Action, Gizmo, Handle};
use self::hand::Hands;
use self::history::History;
pub use self::history::Version;
pub use self::input::{Button, Controls, Cursor, Event, Input, Key, Modifiers, Pointer, Scroll};
pub use self::navigation::Navigation;
use self::navigation::Rig;
use self::pace::Pace;
use self::picture::Picture;

/// The share of the picture that a scene fills at first, which leaves room for cloth round it.
const OPENING_FILL: f32 = 0.72;
/// Events beyond this many push out the oldest, so a shell need not take them.
const MOST_EVENTS: usize = 256;

/// A [`Stage`] with a camera, pointers, a selection and undo. It never blocks.
pub struct Viewer {
    stage: Stage,
    size: Vec2,
    rig: Rig,
    /// The view that was chosen for the user, who has not moved from it if it is still current.
    opening: Option<Viewpoint>,
    controls: Controls,
    modifiers: Modifiers,
    pointers: Pointers,
    hands: Hands,
    selection: Option<Entity>,
    history: History,
    pace: Pace,
    paused: bool,
    picture: Picture,
    events: VecDeque<Event>,
    /// The view as of the last [`Event::CameraMoved`].
    announced: Option<View>,
}

impl Viewer {
    /// Shows `stage`, framed. `clock` gives the time in seconds since any fixed moment.
    pub fn new(stage: Stage, clock: impl Fn() -> f64 + 'static) -> Self {
        Self::with_settings(stage, Settings::default(), clock)
    }

    /// [`new`](Self::new), for a shell that brings its own light. The studio's is then never made.
    pub fn with_settings(
        stage: Stage,
        settings: Settings,
        clock: impl Fn() -> f64 + 'static,
    ) -> Self {
        let mut viewer = Self {
            stage,
            size: Vec2::ONE,
            rig: Rig::default(),
            opening: None,
            controls: Controls::default(),
            modifiers: Modifiers::default(),
            pointers: Pointers::default(),
            hands: Hands::default(),
            selection: None,
            history: History::default(),
            pace: Pace::new(clock),
            paused: false,
            picture: Picture::new(settings),
            events: VecDeque::new(),
            announced: None,
        };
        viewer.frame_opening();
        viewer
    }

    /// Shows another stage, framed and running, and forgets the selection and all undo.
    pub fn set_stage(&mut self, stage: Stage) {
        self.let_go();
        (self.stage, self.history) = (stage, History::default());
        (self.selection, self.paused, self.picture.replay) = (None, false, None);
        self.pace.nudge();
        self.frame_opening();
    }

    /// The stage.
    pub fn stage(&self) -> &Stage {
        &self.stage
    }

    /// The stage, for changes that are not to be undone. See [`edit`](Self::edit).
    pub fn stage_mut(&mut self) -> &mut Stage {
        self.pace.nudge();
        &mut self.stage
    }

    /// The stage's scene.
    pub fn scene(&self) -> &Scene {
        self.stage.scene()
    }

    /// The picture's size, in the logical pixels of [`Input`].
    pub fn size(&self) -> Vec2 {
        self.size
    }

    /// Sets the picture's size, unless it has no area. An untouched view is framed again.
    pub fn resize(&mut self, size: Vec2) {
        if size.is_finite() && size.min_element() > 0.0 && size != self.size {
            self.size = size;
            if self.navigation() == Navigation::Orbit && self.opening == Some(self.viewpoint()) {
                self.frame_opening();
            }
        }
    }

    /// What the camera sees.
    pub fn view(&self) -> View {
        self.rig.view(self.scene())
    }

    /// The view as an orbit describes it.
    pub fn viewpoint(&self) -> Viewpoint {
        self.rig.viewpoint(self.scene())
    }

    /// What steers the camera. [`Command::Navigate`] changes it.
    pub fn navigation(&self) -> Navigation {
        self.rig.navigation()
    }

    /// The orbit controller, which takes over the camera.
    pub fn orbit_mut(&mut self) -> &mut Orbit {
        self.rig.orbit(self.stage.scene())
    }

    /// The ray to pick with at a point of the picture.
    pub fn ray(&self, position: Vec2) -> Ray {
        self.scene().pixel_ray(&self.view(), position, self.size)
    }

    /// What the user may do.
    pub fn controls(&self) -> Controls {
        self.controls
    }

    /// Sets what the user may do, and ends any gesture if that is a change.
    pub fn set_controls(&mut self, controls: Controls) {
        if std::mem::replace(&mut self.controls, controls) != controls {
            self.let_go();
        }
    }

    /// The selected entity.
    pub fn selection(&self) -> Option<Entity> {
        self.selection.filter(|&entity| self.scene().contains(entity))
    }

    /// Selects an entity, or nothing.
    pub fn select(&mut self, entity: Option<Entity>) {
        self.selection = entity;
    }

    /// Whether time stands still. It still runs while cloth is held, so that it can be arranged.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Acts on an input, and returns whether it had a use for it. In a browser, that is when to
    /// prevent the default and, after a press, to capture the pointer.
    pub fn handle(&mut self, input: Input) -> bool {
        match input {
            Input::Press(pointer, at, button) => at.is_finite() && self.press(pointer, at, button),
            Input::Move(pointer, at) => at.is_finite() && self.move_pointer(pointer, at),
            Input::Release(pointer) => self.release(pointer),
            Input::Cancel(pointer) => self.cancel(pointer),
            Input::Leave => self.pointers.leave(),
            Input::Scroll(at, amount) => self.scroll(at, amount.lines()),
            Input::Magnify(at, ratio) => self.magnify(at, ratio),
            Input::KeyDown(key) => self.key_down(key.lowercase()),
            Input::KeyRepeat(key) => self.key_repeat(key.lowercase()),
            Input::KeyUp(key) => self.key_up(key.lowercase()),
            Input::Modifiers(modifiers) => {
                self.modifiers = modifiers;
                self.rig.hurry(modifiers);
                false
            }
            Input::Blur => {
                self.modifiers = Modifiers::default();
                self.let_go();
                false
            }
        }
    }

    /// Whether the shell should [`advance`](Self::advance) and perhaps [`draw`](Self::draw) at the
    /// display's next refresh. Ask after every input, edit and frame; otherwise, sleep.
    pub fn needs_frame(&self) -> bool {
        self.is_moving() || self.pace.is_nudged() || self.needs_drawing()
    }

    /// Brings camera, animation and cloth up to the present.
    ///
    /// Cloth gets a share of each frame's time. When that is too little it moves in slow motion,
    /// and the camera keeps up with the user.
    pub fn advance(&mut self) {
        let (seconds, was_at_rest) = (self.pace.tick(), self.stage.is_at_rest());
        self.rig.advance(seconds);
        if let Err(error) = self.simulate(seconds) {
            self.let_go();
            self.paused = true;
            self.emit(Event::Refused(error.to_string()));
        }
        if !was_at_rest && self.stage.is_at_rest() && self.stage.simulation().is_some() {
            self.emit(Event::Settled);
        }
        let view = self.view();
        if self.announced.replace(view).is_some_and(|before| before != view) {
            self.emit(Event::CameraMoved);
        }
        if !self.is_moving() {
            self.pace.sleep();
        }
    }

    /// The seconds that a frame of cloth has lately cost this thread; zero before the first.
    pub fn solver_seconds(&self) -> f32 {
        self.pace.solver_seconds()
    }

    /// Whether a solver on another thread or the GPU has lately failed to keep up with the clock.
    pub fn is_behind(&self) -> bool {
        self.pace.is_behind()
    }

    /// What has happened since the last call, oldest first.
    pub fn take_events(&mut self) -> Vec<Event> {
        self.events.drain(..).collect()
    }

    fn is_moving(&self) -> bool {
        let runs = self.time_runs() && (!self.stage.is_at_rest() || self.is_replaying());
        runs || self.rig.is_moving() || self.hands.are_moving() || !self.stage.is_current()
    }

    fn time_runs(&self) -> bool {
        !self.paused || !self.hands.is_empty()
    }

    fn simulate(&mut self, seconds: f32) -> Result<()> {
        if let Some(replay) = self.picture.replay.take().filter(|_| self.hands.is_empty()) {
            self.picture.replay = replay.after(if self.paused { 0.0 } else { seconds });
            return Ok(());
        }
        if self.stage.simulation().is_none() {
            self.let_cloth_go();
            return self.stage.step(if self.paused { 0.0 } else { seconds }).map(drop);
        }
        self.stage.step(0.0)?;
        self.forget_lapsed_hands();
        self.hands.sample(self.pace.now());
        // A hand would lag by any frames that are owed.
        if !self.hands.is_empty() {
            self.pace.forgive();
        }
        // What there is no time for is forgotten.
        let due = self.stage.frames_due(pace::without_jitter(seconds));
        let due = due + self.pace.catch_up(due);
        for frames_left in (1..=due.min(self.pace.frames_affordable(seconds))).rev() {
            if !self.time_runs() {
                break;
            } else if self.stage.is_busy() {
                self.pace.put_off(frames_left);
                break;
            }
            self.pull_hands(frames_left)?;
            let (start, was_at_rest) = (self.pace.now(), self.stage.is_at_rest());
            self.stage.step(FRAME)?;
            if !was_at_rest {
                self.pace.charge(start);
            }
        }
        Ok(())
    }

    /// Ends every gesture, and forgets every key that is down.
    fn let_go(&mut self) {
        self.pointers.clear();
        self.let_cloth_go();
        self.rig.stop();
        if let Some(walk) = self.rig.walk() {
            walk.stop();
        }
    }

    /// A loose sheet is left out, since it starts far wider than it will hang.
    fn frame_opening(&mut self) {
        let (stage, aspect) = (&self.stage, self.size.x / self.size.y);
        let scene = stage.scene();
        let falls = |entity| stage.sheet(entity).is_some() && stage.pins(entity).next().is_none();
        let mut start = Viewpoint::default();
        start.vertical_fov = 35_f32.to_radians();
        let steady = stage.subject().with(scene, stage.cloths().filter(|&cloth| !falls(cloth)));
        let framed = steady.framed(scene, start, aspect, OPENING_FILL);
        let framed = framed.or_else(|| start.framing_entities(scene, scene.roots(), aspect, 0.5));
        self.picture.needs_focus = !steady.aside().is_empty();
        self.opening = Some(framed.unwrap_or(start));
        *self.orbit_mut() = Orbit::new(framed.unwrap_or(start));
    }

    fn emit(&mut self, event: Event) {
        if self.events.len() == MOST_EVENTS {
            self.events.pop_front();
        }
        self.events.push_back(event);
    }
}

impl std::fmt::Debug for Viewer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("Viewer");
        fields.field("size", &self.size).field("view", &self.view()).finish_non_exhaustive()
    }
}
