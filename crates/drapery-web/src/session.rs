//! One element's viewer, and its frames.

mod building;
mod camera;
mod cloth;
mod colliders;
mod entities;
mod files;
mod input;

use drapery::cloth::{Remote, Solver};
use drapery::glam::Vec2;
use drapery::render::{Gpu, Quality, Renderer, Settings};
use drapery::viewer::{Command, Event, Viewer};
use drapery::{Entity, SolverChoice, Stage, Viewpoint};
use js_sys::Uint8Array;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use crate::display::{Display, Photograph};
use crate::lighting::Lighting;
use crate::{Result, json};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn milliseconds() -> f64;
}

/// See [`Session::draw`].
const REST: u8 = 4;

/// A viewer, which outlives any number of displays and replicas.
#[wasm_bindgen]
pub struct Session {
    viewer: Viewer,
    /// The root of the model that was opened.
    root: Option<Entity>,
    /// What was set aside in framing the stage, or left out of it.
    doubts: Vec<String>,
    /// The view that a scene file asked for.
    home: Option<Viewpoint>,
    graphics: Option<(Gpu, Renderer)>,
    remote: Remote,
    solver: SolverChoice,
    /// The frames for which drawing rests.
    rest: u8,
}

#[wasm_bindgen]
impl Session {
    /// An empty stage, with nowhere to draw it yet.
    pub fn create(lighting: &Lighting) -> Self {
        let settings = Settings::new(lighting.0.clone());
        let viewer = Viewer::with_settings(Stage::new(), settings, || milliseconds() / 1000.0);
        let (root, doubts, home, graphics, remote, solver, rest) = Default::default();
        Self { viewer, root, doubts, home, graphics, remote, solver, rest }
    }

    /// Draws and simulates on this display's device from now on.
    ///
    /// # Errors
    /// The cloth is to run on the GPU, and does not fit there.
    pub fn attach(&mut self, display: &Display) -> Result {
        let gpu = display.screen.gpu().clone();
        self.viewer.settings_mut().quality = Quality::interactive(gpu.device());
        self.graphics = Some((gpu, display.renderer.sibling()));
        self.viewer.redraw();
        self.share_device()
    }

    /// Frees all that it has on the device. The cloth carries on from the last state read.
    ///
    /// # Errors
    /// None in practice: the CPU takes any cloth.
    pub fn detach(&mut self) -> Result {
        self.graphics = None;
        Ok(self.viewer.stage_mut().set_solver(SolverChoice::Cpu)?)
    }

    /// Prefers a solver: `auto`, `cpu` or `gpu`. Without compute shaders, each means the CPU.
    ///
    /// # Errors
    /// It is none of these, or the cloth does not fit on the GPU.
    pub fn set_solver(&mut self, choice: &str) -> Result {
        self.solver = choice.parse()?;
        self.share_device()
    }

    /// Addresses all later orders to a new replica, and waits for no more from the old one.
    pub fn change_replica(&self) {
        self.remote.change_replica();
    }

    /// Whether there is cloth for a replica to simulate.
    pub fn needs_replica(&self) -> bool {
        self.viewer.stage().simulation().is_some_and(|cloth| cloth.solver() == Solver::Cpu)
    }

    /// What the replica is to do next.
    pub fn take_orders(&self) -> Vec<Uint8Array> {
        self.remote.take_orders().iter().map(|order| Uint8Array::from(&order[..])).collect()
    }

    /// Hands in the replica's answer.
    pub fn deliver(&self, reply: Vec<u8>) {
        self.remote.deliver(reply);
    }

    /// Sets the picture's size in CSS pixels.
    pub fn resize(&mut self, width: f32, height: f32) {
        self.viewer.resize(Vec2::new(width, height));
    }

    /// Brings everything up to the present.
    pub fn advance(&mut self) {
        // Cloth that the GPU has given up comes to the replica too.
        self.viewer.stage_mut().use_remote(Some(&self.remote));
        self.viewer.advance();
        self.rest = self.rest.saturating_sub(1);
    }

    /// Whether there is more to simulate or to draw.
    pub fn needs_frame(&self) -> bool {
        self.viewer.needs_frame()
    }

    /// Whether the picture would differ from the last.
    pub fn needs_drawing(&self) -> bool {
        self.rest == 0 && self.viewer.needs_drawing()
    }

    /// Draws on so many device pixels. Returns whether the canvas would take a picture.
    ///
    /// # Errors
    /// The device has failed, or cannot draw the scene.
    pub fn draw(&mut self, display: &mut Display, width: u32, height: u32) -> Result<bool> {
        let Some((_, renderer)) = &mut self.graphics else { return Ok(false) };
        let Some(frame) = display.screen.frame([width, height])? else { return Ok(false) };
        self.viewer.draw(renderer, frame.view())?;
        frame.present();
        // A software adapter takes its cores from the solver, and must leave it enough of them.
        let is_software = self.viewer.settings().quality == Quality::Fast;
        self.rest = if is_software && self.viewer.is_behind() { REST } else { 0 };
        Ok(true)
    }

    /// What has happened since the last call, oldest first.
    #[wasm_bindgen(unchecked_return_type = "Api.Happening[]")]
    pub fn take_events(&mut self) -> JsValue {
        let warnings = self.graphics.iter_mut().flat_map(|it| it.1.take_warnings());
        let warnings = warnings.map(|message| json!({ "type": "warning", "message": message }));
        let events = self.viewer.take_events().into_iter().filter_map(describe);
        json::to_js(events.chain(warnings).collect())
    }

    /// Whether time stands still.
    pub fn is_paused(&self) -> bool {
        self.viewer.is_paused()
    }

    /// Stops or restarts time.
    ///
    /// # Errors
    /// Those of [`Viewer::run`].
    pub fn toggle_pause(&mut self) -> Result {
        Ok(self.viewer.run(Command::TogglePause)?)
    }

    /// Lights the scene.
    pub fn set_lighting(&mut self, lighting: &Lighting) {
        self.viewer.settings_mut().environment = lighting.0.clone();
    }

    /// Multiplies all light.
    pub fn set_exposure(&mut self, exposure: f32) {
        self.viewer.settings_mut().exposure = exposure;
    }

    /// Takes a picture at the best quality, with no pins in it.
    ///
    /// # Errors
    /// There is no display, or it cannot draw a picture of that size.
    pub fn photograph(&mut self, width: u32, height: u32) -> Result<Photograph> {
        let (_, own) = self.graphics.as_ref().ok_or_else(|| JsError::new("the device was lost"))?;
        // The best quality's large textures go with this renderer.
        let mut renderer = own.sibling();
        let usual = std::mem::replace(&mut self.viewer.settings_mut().quality, Quality::Best);
        let readback = self.viewer.capture(&mut renderer, [width, height]);
        self.viewer.settings_mut().quality = usual;
        Ok(Photograph(readback?))
    }
}

impl Session {
    /// Puts the stage on the display's device, and its cloth on the best solver that is allowed.
    fn share_device(&mut self) -> Result {
        #[cfg(feature = "webgpu")]
        if let Some((gpu, _)) = &self.graphics
            && gpu.adapter().get_info().backend == wgpu::Backend::BrowserWebGpu
        {
            self.viewer.use_device(gpu.device(), gpu.queue(), self.solver)?;
        }
        Ok(())
    }
}

fn describe(event: Event) -> Option<Value> {
    Some(match event {
        Event::Picked(hit) => json!({ "type": "pick", "hit": json::hit(hit) }),
        Event::Grabbed(cloth, point) => {
            json!({ "type": "grab", "cloth": json::id(cloth), "point": point.to_array() })
        }
        Event::Released(cloth) => json!({ "type": "release", "cloth": json::id(cloth) }),
        Event::CameraMoved => json!({ "type": "camera-change" }),
        Event::Settled => json!({ "type": "settled" }),
        Event::Refused(message) => json!({ "type": "refused", "message": message }),
        _ => return None,
    })
}
