//! Gestures and commands, with no window and a clock that the test winds.

mod camera;
mod devices;
mod editing;
mod framing;
mod grabbing;
mod lifting;
mod placing;

use std::cell::Cell;
use std::rc::Rc;
use std::sync::LazyLock;

use drapery::cloth::{FRAME, Fabric, Solver};
use drapery::glam::{Vec2, Vec3};
use drapery::render::Gpu;
use drapery::viewer::{Button, Input, Key, Modifiers, Pointer, Viewer};
use drapery::{Entity, Geometry, Mesh, Primitive, SheetSpec, SolverChoice, Stage, builtin};

const SIZE: Vec2 = Vec2::new(800.0, 600.0);
const MIDDLE: Vec2 = Vec2::new(400.0, 300.0);
/// A point of the picture with nothing in it.
const CORNER: Vec2 = Vec2::new(10.0, 10.0);
const MOUSE: Pointer = Pointer::Mouse;
const FINGERS: [Pointer; 2] = [Pointer::Touch(7), Pointer::Touch(3)];

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless_blocking().unwrap());

struct User {
    viewer: Viewer,
    time: Rc<Cell<f64>>,
}

impl User {
    fn new(stage: Stage) -> Self {
        let time = Rc::new(Cell::new(0.0));
        let clock = time.clone();
        let mut viewer = Viewer::new(stage, move || clock.get());
        viewer.resize(SIZE);
        Self { viewer, time }
    }

    fn at_table() -> Self {
        let mut stage = Stage::new();
        stage.add_model(&builtin::table());
        Self::new(stage)
    }

    /// A metre of cotton lying on the floor round the origin, seen from 3 m.
    fn at_sheet(solver: Solver) -> Self {
        let mut stage = Stage::new();
        let sheet = SheetSpec::rectangle(1.0, 1.0).with_resolution(12).at(Vec3::Y * 0.02);
        stage.add_sheet(sheet, Fabric::COTTON).unwrap();
        let mut user = Self::new(stage);
        user.wait(40);
        let mut viewpoint = user.viewer.viewpoint();
        (viewpoint.azimuth, viewpoint.polar, viewpoint.distance) = (0.0, 1.0, 3.0);
        viewpoint.target = Vec3::ZERO;
        user.viewer.orbit_mut().jump_to(viewpoint);
        if solver == Solver::Gpu {
            user.viewer.use_device(GPU.device(), GPU.queue(), SolverChoice::Gpu).unwrap();
        }
        user.wait(1);
        assert_eq!(user.viewer.stage().simulation().unwrap().solver(), solver);
        user.viewer.take_events();
        user
    }

    /// Adds a solid quad.
    fn add_quad(&mut self, corners: [Vec3; 4]) -> Entity {
        let quad = Geometry::from_triangles(corners.to_vec(), vec![[0, 1, 2], [0, 2, 3]]);
        let mesh = Mesh::from(Primitive::new(quad).unwrap());
        self.viewer.stage_mut().scene_mut().spawn_mesh(mesh)
    }

    fn frame(&mut self, seconds: f32) {
        self.time.set(self.time.get() + f64::from(seconds));
        self.viewer.advance();
        if self.viewer.stage().solver() == SolverChoice::Gpu {
            pollster::block_on(self.viewer.stage_mut().catch_up()).unwrap();
        }
    }

    fn wait(&mut self, frames: u32) {
        (0..frames).for_each(|_| self.frame(FRAME));
    }

    fn press(&mut self, pointer: Pointer, at: Vec2) -> bool {
        self.viewer.handle(Input::Press(pointer, at, Button::Primary))
    }

    /// Moves a pointer steadily, with a frame after each step.
    fn slide(&mut self, pointer: Pointer, from: Vec2, to: Vec2, frames: u32) {
        for step in 1..=frames {
            self.viewer.handle(Input::Move(pointer, from.lerp(to, step as f32 / frames as f32)));
            self.wait(1);
        }
    }

    fn drag(&mut self, from: Vec2, to: Vec2, frames: u32) {
        self.press(MOUSE, from);
        self.slide(MOUSE, from, to, frames);
    }

    fn click(&mut self, at: Vec2) {
        self.press(MOUSE, at);
        self.viewer.handle(Input::Release(MOUSE));
    }

    fn tap(&mut self, character: char) -> bool {
        let used = self.viewer.handle(Input::KeyDown(Key::Character(character)));
        self.viewer.handle(Input::KeyUp(Key::Character(character)));
        used
    }

    fn tap_with(&mut self, modifiers: Modifiers, character: char) {
        self.viewer.handle(Input::Modifiers(modifiers));
        self.tap(character);
        self.viewer.handle(Input::Modifiers(Modifiers::default()));
    }

    fn undo(&mut self) {
        self.tap_with(Modifiers { command: true, shift: false }, 'z');
    }

    fn cloth(&self) -> Entity {
        self.viewer.stage().cloths().next().unwrap()
    }

    fn folds(&self) -> Vec<Vec3> {
        self.viewer.stage().folds(self.cloth()).unwrap()
    }

    /// Where a point of the world is in the picture.
    fn seen(&self, point: Vec3) -> Vec2 {
        self.viewer.view().project(point, self.viewer.size()).unwrap()
    }
}

#[track_caller]
fn assert_near(found: Vec3, expected: Vec3, tolerance: f32) {
    assert!(
        found.distance(expected) <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}
