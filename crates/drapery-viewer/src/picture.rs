//! Draws the stage with its marks, and knows when that need not be done again.

use std::cell::Cell;

use drapery_cloth::{Cloth, Solver};
use drapery_render::{Error, Ground, Readback, Renderer, Settings, Stats, wgpu};
use drapery_scene::{Aabb, Entity, Projection, Revision, Scene, View};
use drapery_stage::PinnedVertex;
use glam::{Vec2, Vec3, Vec4};

use super::Viewer;
use super::color_map::{ColorMap, paint};
use super::replay::Replay;

const OWN_BOX: Vec4 = Vec4::new(0.95, 0.36, 0.05, 1.0);
const SUBTREE_BOX: Vec4 = Vec4::new(0.1, 0.35, 0.9, 0.9);
const PIN: Vec4 = Vec4::new(0.03, 0.25, 0.95, 1.0);

pub(crate) struct Picture {
    settings: Settings,
    color_map: Option<ColorMap>,
    pub replay: Option<Replay>,
    pub drawn: Option<Inputs>,
    /// Whether the stage opened with something set aside, such as a wide ground.
    pub needs_focus: bool,
    /// The bounds of an entity's subtree, which can be costly.
    bounds: Cell<Option<(Revision, Entity, Option<Aabb>)>>,
}

impl Picture {
    pub fn new(settings: Settings) -> Self {
        let (color_map, replay, drawn, needs_focus, bounds) = Default::default();
        Self { settings, color_map, replay, drawn, needs_focus, bounds }
    }

    /// Shows this map in place of any other, or stops showing it.
    pub fn toggle(&mut self, map: ColorMap) {
        self.color_map = (self.color_map != Some(map)).then_some(map);
    }
}

/// All that a picture depends on.
#[derive(PartialEq)]
pub(crate) struct Inputs {
    scene: Revision,
    /// On the GPU, cloth moves before the scene hears of it.
    cloth_seconds: Option<f64>,
    /// While it does, solids are drawn in step with cloth that is late.
    time_runs: bool,
    view: View,
    size: Vec2,
    settings: Settings,
    color_map: Option<ColorMap>,
    replayed_seconds: Option<f32>,
    selection: Option<Entity>,
    pins: Vec<PinnedVertex>,
}

impl Viewer {
    /// How the stage is lit and shown.
    pub fn settings(&self) -> &Settings {
        &self.picture.settings
    }

    /// The same, to change. The selection, its boxes and the pins are added to the overlay.
    pub fn settings_mut(&mut self) -> &mut Settings {
        &mut self.picture.settings
    }

    /// Whether cloth is coloured by [`strain_color`](super::strain_color).
    pub fn shows_strain(&self) -> bool {
        self.picture.color_map == Some(ColorMap::Strain)
    }

    /// Whether cloth is coloured by [`touch_color`](super::touch_color).
    pub fn shows_contacts(&self) -> bool {
        self.picture.color_map == Some(ColorMap::Contacts)
    }

    /// The world box round the selection and all below it.
    pub fn selection_bounds(&self) -> Option<Aabb> {
        let (revision, entity) = (self.scene().revision(), self.selection()?);
        let known = self.picture.bounds.get().filter(|it| (it.0, it.1) == (revision, entity));
        let bounds = known.map_or_else(|| self.scene().subtree_bounds(entity), |known| known.2);
        self.picture.bounds.set(Some((revision, entity, bounds)));
        bounds
    }

    /// Whether the picture would differ from the last one [drawn](Self::draw).
    pub fn needs_drawing(&self) -> bool {
        self.picture.drawn.as_ref() != Some(&self.inputs())
    }

    /// Says that the last picture has been lost.
    pub fn redraw(&mut self) {
        self.picture.drawn = None;
    }

    /// Draws over the whole of `target`, which may have any number of pixels to a logical one.
    /// `renderer` must be on the stage's device, if the stage was given one.
    ///
    /// # Errors
    /// Those of [`Renderer::render`]. The picture counts as drawn, so a shell does not try for ever.
    pub fn draw(
        &mut self,
        renderer: &mut Renderer,
        target: &wgpu::TextureView,
    ) -> Result<Stats, Error> {
        self.picture.drawn = Some(self.inputs());
        let mut settings = self.plain_settings();
        self.mark(&mut settings, target.texture().height() as f32 / self.size.y);
        self.share_vertices(renderer)?;
        let in_step = || self.time_runs().then(|| self.stage.scene_in_step())?;
        let painted = self.stand_in().or_else(in_step);
        renderer.render(painted.as_ref().unwrap_or(self.scene()), &self.view(), &settings, target)
    }

    /// Takes a picture of `[width, height]` pixels, with no selection or pins in it.
    ///
    /// # Errors
    /// Those of [`Renderer::capture`].
    pub fn capture(&mut self, renderer: &mut Renderer, size: [u32; 2]) -> Result<Readback, Error> {
        self.share_vertices(renderer)?;
        let painted = self.stand_in();
        let scene = painted.as_ref().unwrap_or(self.scene());
        renderer.capture(scene, &self.view(), &self.plain_settings(), size)
    }

    /// The pins that the user can see and touch.
    pub(crate) fn shown_pins(&self) -> Vec<PinnedVertex> {
        let mut pins = self.stage.pinned_vertices();
        pins.retain(|pin| {
            self.controls.grab && self.controls.pins && self.scene().is_shown(pin.entity)
        });
        pins
    }

    /// What is drawn in place of the stage's scene, if anything is.
    fn stand_in(&self) -> Option<Scene> {
        let replayed =
            self.picture.replay.map(|replay| (replay.scene)(&self.stage, replay.seconds));
        replayed.or_else(|| {
            self.picture
                .color_map
                .map(|map| paint(&self.stage, |cloth| map.colors(&self.stage, cloth)))
        })
    }

    fn share_vertices(&mut self, _renderer: &mut Renderer) -> Result<(), Error> {
        #[cfg(feature = "gpu")]
        if self.is_replaying() {
            return _renderer.replace_overrides(&[]);
        }
        #[cfg(feature = "gpu")]
        if let Err(cause) = self.stage.share_vertices(_renderer) {
            return Err(Error::Unsuitable { cause: cause.to_string() });
        }
        Ok(())
    }

    fn inputs(&self) -> Inputs {
        let on_gpu = self.stage.simulation().filter(|cloth| cloth.solver() == Solver::Gpu);
        Inputs {
            scene: self.scene().revision(),
            cloth_seconds: on_gpu.map(Cloth::simulated_seconds),
            time_runs: self.time_runs(),
            view: self.view(),
            size: self.size,
            settings: self.picture.settings.clone(),
            color_map: self.picture.color_map,
            replayed_seconds: self.picture.replay.map(|replay| replay.seconds),
            selection: self.selection(),
            pins: self.shown_pins(),
        }
    }

    fn plain_settings(&self) -> Settings {
        let mut settings = self.picture.settings.clone();
        if let (Ground::Lowest, Some(floor)) = (settings.ground, self.stage.floor_level()) {
            settings.ground = Ground::At(floor);
        }
        if self.picture.needs_focus {
            let subject = self.stage.subject();
            if let (Ground::Lowest, Some(floor)) = (settings.ground, subject.floor()) {
                settings.ground = Ground::At(floor);
            }
            let draped = subject.with(self.scene(), self.stage.cloths());
            settings.focus = settings.focus.or(draped.bounds());
        }
        settings
    }

    /// `scale` is the target's pixels to a logical one.
    fn mark(&self, settings: &mut Settings, scale: f32) {
        let overlay = &mut settings.overlay;
        overlay.selection.extend(self.selection());
        let own = self.selection().and_then(|entity| self.scene().world_bounds(entity));
        let subtree = self.selection_bounds().filter(|&bounds| Some(bounds) != own);
        for (bounds, color) in [(subtree, SUBTREE_BOX), (own, OWN_BOX)] {
            bounds.into_iter().for_each(|bounds| overlay.bounds(bounds, color, 1.25 * scale));
        }
        let view = self.view();
        for pin in self.shown_pins() {
            // Half of a dot that lay in the cloth would be hidden by it.
            let at = pin.position + lift(&view, pin.position);
            overlay.dot(at, Vec4::ONE, 13.0 * scale);
            overlay.dot(at, PIN, 9.0 * scale);
        }
    }
}

/// A short step from `point` toward the eye.
fn lift(view: &View, point: Vec3) -> Vec3 {
    let away = match view.camera.projection {
        Projection::Perspective { .. } => (point - view.position).normalize_or_zero(),
        Projection::Orthographic { .. } => view.forward(),
    };
    away * -0.15 * view.half_height_at(point.distance(view.position))
}
