//! Where the camera is, and what lies under a pixel.

use drapery::glam::{Vec2, Vec3};
use drapery::viewer::{Command, Navigation, framing_drape};
use drapery::{Orbit, Viewpoint};
use serde::Deserialize;
use serde_json::json;
use wasm_bindgen::prelude::*;

use super::Session;
use crate::{Result, json};

/// The share of the picture that the model fills at a radius of 100%.
const FILL: f32 = 0.76;

/// `OrbitRequest` in types.ts. What is left out frames the model, or is as a scene file has it.
#[derive(Deserialize)]
struct OrbitRequest {
    theta: Option<f32>,
    phi: Option<f32>,
    radius: Option<f32>,
    share: Option<f32>,
    #[serde(default)]
    target: [Option<f32>; 3],
}

#[wasm_bindgen]
impl Session {
    /// The view, as an orbit describes it.
    #[wasm_bindgen(unchecked_return_type = "Api.CameraOrbit")]
    pub fn orbit(&self) -> JsValue {
        let Viewpoint { azimuth, polar, distance, target, .. } = self.viewer.viewpoint();
        let target = target.to_array();
        json::to_js(json!({ "theta": azimuth, "phi": polar, "radius": distance, "target": target }))
    }

    /// Jumps to an `OrbitRequest`, and makes that the home view.
    ///
    /// # Errors
    /// It is malformed.
    pub fn set_orbit(&mut self, request: &str) -> Result {
        let request: OrbitRequest = json::parse(request)?;
        let mut view = self.home.unwrap_or_default();
        if self.home.is_none() {
            view.vertical_fov = self.viewer.viewpoint().vertical_fov;
        }
        view.azimuth = request.theta.unwrap_or(view.azimuth);
        view.polar = request.phi.unwrap_or(view.polar).clamp(0.0, std::f32::consts::PI);
        let framed = || framing_drape(self.viewer.stage(), view, self.aspect(), FILL);
        let mut view = self.home.is_none().then(framed).flatten().unwrap_or(view);
        view.distance = request.radius.unwrap_or(view.distance * request.share.unwrap_or(1.0));
        view.target =
            std::array::from_fn(|axis| request.target[axis].unwrap_or(view.target[axis])).into();
        let navigation = self.viewer.navigation();
        *self.viewer.orbit_mut() = Orbit::new(view);
        Ok(self.viewer.run(Command::Navigate(navigation))?)
    }

    /// Glides to fit an entity and all below it, or everything.
    ///
    /// # Errors
    /// The entity is gone.
    pub fn focus(&mut self, id: Option<f64>) -> Result {
        self.viewer.select(id.map(|id| self.entity(id)).transpose()?);
        let outcome = self.viewer.run(Command::Frame);
        self.viewer.select(None);
        Ok(outcome?)
    }

    /// Turns an idle orbit about its target.
    pub fn turn(&mut self, radians: f32) {
        if self.viewer.navigation() == Navigation::Orbit && !self.viewer.is_dragging() {
            let orbit = self.viewer.orbit_mut();
            let mut view = orbit.viewpoint();
            view.azimuth = (view.azimuth + radians) % std::f32::consts::TAU;
            if !orbit.is_moving() {
                orbit.jump_to(view);
            }
        }
    }

    /// Walks, or orbits, from the present view.
    ///
    /// # Errors
    /// Those of [`Viewer::run`](drapery::viewer::Viewer::run).
    pub fn set_walking(&mut self, walks: bool) -> Result {
        let navigation = if walks { Navigation::Walk } else { Navigation::Orbit };
        Ok(self.viewer.run(Command::Navigate(navigation))?)
    }

    /// What is seen at a point of the picture.
    #[wasm_bindgen(unchecked_return_type = "Api.RawHit | null")]
    pub fn pick(&self, x: f32, y: f32) -> JsValue {
        json::to_js(json::hit(self.viewer.scene().pick(self.viewer.ray(Vec2::new(x, y)))))
    }

    /// Where in the picture a point of the scene is seen; null if it is behind the eye.
    #[wasm_bindgen(unchecked_return_type = "Api.Vec2 | null")]
    pub fn project(&self, x: f32, y: f32, z: f32) -> JsValue {
        let seen = self.viewer.view().project(Vec3::new(x, y, z), self.viewer.size());
        json::to_js(json!(seen.map(|at| at.to_array())))
    }
}

impl Session {
    fn aspect(&self) -> f32 {
        self.viewer.size().x / self.viewer.size().y
    }
}
