//! The camera, whichever controller has it.

use drapery_scene::{Entity, Lens, Orbit, OrbitDrag, Scene, View, Viewpoint, Walk, WalkKey};
use glam::{Vec2, Vec3};

/// The seconds of walking that a doubling of the zoom stands for.
const STRIDE_SECONDS: f32 = 0.5;

/// What steers the camera.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Navigation {
    /// An [`Orbit`].
    #[default]
    Orbit,
    /// A [`Walk`].
    Walk,
    /// This entity's camera, until a gesture carries on from there in orbit.
    Camera(Entity),
}

#[derive(Debug, Default)]
pub(crate) struct Rig {
    /// Kept in every mode, since it knows the way home.
    orbit: Orbit,
    mode: Mode,
}

#[derive(Debug, Default)]
enum Mode {
    #[default]
    Orbit,
    Walk(Walk),
    Camera(Entity),
}

impl Rig {
    pub fn navigation(&self) -> Navigation {
        match self.mode {
            Mode::Orbit => Navigation::Orbit,
            Mode::Walk(_) => Navigation::Walk,
            Mode::Camera(entity) => Navigation::Camera(entity),
        }
    }

    pub fn view(&self, scene: &Scene) -> View {
        self.borrowed_view(scene).unwrap_or_else(|| self.viewpoint(scene).view())
    }

    pub fn viewpoint(&self, scene: &Scene) -> Viewpoint {
        match (&self.mode, self.borrowed_view(scene)) {
            (Mode::Walk(walk), _) => walk.viewpoint(),
            (_, Some(view)) => Viewpoint::from_view(&view, depth_of_interest(scene, &view)),
            (_, None) => self.orbit.viewpoint(),
        }
    }

    fn borrowed_view(&self, scene: &Scene) -> Option<View> {
        if let Mode::Camera(entity) = self.mode { scene.view(entity) } else { None }
    }

    /// Hands the view to another controller.
    pub fn switch(&mut self, to: Navigation, scene: &Scene) {
        if to == self.navigation() {
            return;
        }
        let mut viewpoint = self.viewpoint(scene);
        self.orbit.jump_to(viewpoint);
        self.mode = match to {
            Navigation::Orbit => Mode::Orbit,
            Navigation::Walk => {
                // Without perspective, walking forward would change nothing.
                viewpoint.lens = Lens::Perspective;
                Mode::Walk(Walk::new(viewpoint, scene.loose_bounds()))
            }
            Navigation::Camera(entity) => Mode::Camera(entity),
        };
    }

    /// The orbit, put in charge.
    pub fn orbit(&mut self, scene: &Scene) -> &mut Orbit {
        self.switch(Navigation::Orbit, scene);
        &mut self.orbit
    }

    pub fn walk(&mut self) -> Option<&mut Walk> {
        if let Mode::Walk(walk) = &mut self.mode { Some(walk) } else { None }
    }

    pub fn drag(&mut self, scene: &Scene, kind: OrbitDrag, pixels: Vec2, size: Vec2) {
        match (self.walk(), kind) {
            (Some(walk), OrbitDrag::Rotate) => walk.look(pixels, size),
            (Some(walk), OrbitDrag::Pan) => {
                let (viewpoint, view) = (walk.viewpoint(), walk.view());
                let scale = 2.0 * view.half_height_at(viewpoint.distance) / size.y;
                walk.shift(view.rotation * Vec3::new(-pixels.x, pixels.y, 0.0) * scale);
            }
            (None, _) => self.orbit(scene).drag(kind, pixels, size),
        }
    }

    /// Makes what is at `pixel` look `factor` times larger; a walker strides toward it.
    pub fn zoom(&mut self, scene: &Scene, factor: f32, pixel: Vec2, size: Vec2) {
        match self.walk() {
            Some(walk) => {
                let heading = walk.view().ray(pixel, size).direction;
                walk.shift(heading * walk.speed * STRIDE_SECONDS * factor.log2());
            }
            None => self.orbit(scene).zoom_at(factor, pixel, size),
        }
    }

    /// Ends a drag, and lets the view coast.
    pub fn release(&mut self) {
        self.orbit.release();
    }

    /// Ends a drag, coast or glide.
    pub fn stop(&mut self) {
        self.orbit.stop();
    }

    pub fn hurry(&mut self, modifiers: super::Modifiers) {
        match self.walk() {
            Some(walk) if modifiers.shift => walk.press(WalkKey::Hurry),
            Some(walk) => walk.release(WalkKey::Hurry),
            None => {}
        }
    }

    pub fn is_moving(&self) -> bool {
        match &self.mode {
            Mode::Walk(walk) => walk.is_moving(),
            _ => self.orbit.is_moving(),
        }
    }

    pub fn advance(&mut self, seconds: f32) {
        match &mut self.mode {
            Mode::Walk(walk) => walk.advance(seconds),
            _ => self.orbit.advance(seconds),
        };
    }
}

/// How far ahead of `view` an orbit should turn: at what it looks at, or else at the scene's middle.
fn depth_of_interest(scene: &Scene, view: &View) -> f32 {
    let ahead = scene.pick(view.ray(Vec2::splat(0.5), Vec2::ONE)).map(|hit| hit.distance);
    let middle = || Some(scene.loose_bounds()?.center()?.distance(view.position));
    ahead.or_else(middle).filter(|&depth| depth > 0.0).unwrap_or(1.0)
}
