//! One element's viewer, and its frames.

use drapery::glam::Vec2;
use drapery::render::{Environment, Quality};
use drapery::viewer::{Command, Event, Viewer};
use drapery::{Entity, SolverChoice, Stage};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use crate::display::{Display, Photograph};
use crate::{Result, json, milliseconds};

/// A viewer, which outlives any number of displays.
#[wasm_bindgen]
pub struct Session {
    pub(crate) viewer: Viewer,
    /// The root of the model that was opened.
    pub(crate) root: Option<Entity>,
    /// What of that model was set aside in framing it, as a warning.
    pub(crate) set_aside: Option<String>,
    display: Option<Display>,
    solver: SolverChoice,
}

#[wasm_bindgen]
impl Session {
    /// An empty stage, with nowhere to draw it yet.
    pub fn create() -> Self {
        let viewer = Viewer::new(Stage::new(), || milliseconds() / 1000.0);
        Self { viewer, root: None, set_aside: None, display: None, solver: SolverChoice::Auto }
    }

    /// Draws and simulates on this display from now on.
    ///
    /// # Errors
    /// The cloth is to run on the GPU, and does not fit there.
    pub fn attach(&mut self, display: Display) -> Result {
        self.viewer.settings_mut().quality = Quality::interactive(display.gpu().device());
        self.display = Some(display);
        self.share_device()
    }

    /// Frees the display. The cloth carries on from the last state that the device gave back.
    ///
    /// # Errors
    /// None in practice: the CPU takes any cloth.
    pub fn detach(&mut self) -> Result {
        self.viewer.stage_mut().set_solver(SolverChoice::Cpu)?;
        self.display.take().inspect(|display| display.gpu().device().destroy());
        Ok(())
    }

    /// Prefers a solver: `auto`, `cpu` or `gpu`. Without compute shaders, each means the CPU.
    ///
    /// # Errors
    /// It is none of these, or the cloth does not fit on the GPU.
    pub fn set_solver(&mut self, choice: &str) -> Result {
        self.solver = choice.parse()?;
        self.share_device()
    }

    /// Sets the picture's size in CSS pixels.
    pub fn resize(&mut self, width: f32, height: f32) {
        self.viewer.resize(Vec2::new(width, height));
    }

    /// Brings everything up to the present, and draws it on so many device pixels if it has
    /// changed. Returns whether another frame is needed.
    ///
    /// # Errors
    /// The device has failed, or cannot draw the scene.
    pub fn frame(&mut self, width: u32, height: u32) -> Result<bool> {
        let Some(display) = &mut self.display else { return Ok(false) };
        display.gpu().check()?;
        self.viewer.advance();
        let size = [width, height];
        if self.viewer.needs_drawing() || display.drawn != Some(size) {
            let Some(frame) = display.screen.frame(size)? else { return Ok(true) };
            display.drawn = Some(size);
            self.viewer.draw(&mut display.renderer, frame.view())?;
            frame.present();
        }
        Ok(self.viewer.needs_frame())
    }

    /// Whether the display's device was lost or refused some work.
    pub fn has_failed(&self) -> bool {
        self.display.as_ref().is_some_and(|display| display.gpu().check().is_err())
    }

    /// What has happened since the last call, oldest first.
    #[wasm_bindgen(unchecked_return_type = "Api.Happening[]")]
    pub fn take_events(&mut self) -> JsValue {
        let warnings = self.display.iter_mut().flat_map(|it| it.renderer.take_warnings());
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

    /// Lights the scene with a Radiance panorama, or with none by the studio.
    ///
    /// # Errors
    /// The file is no such panorama.
    pub fn set_environment(&mut self, file: Option<Vec<u8>>) -> Result {
        let environment = file.map(|file| Environment::from_hdr(&file)).transpose()?;
        self.viewer.settings_mut().environment = environment.unwrap_or_default();
        Ok(())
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
        let display = self.display.as_mut().ok_or_else(|| JsError::new("the device was lost"))?;
        let usual = std::mem::replace(&mut self.viewer.settings_mut().quality, Quality::Best);
        let readback = self.viewer.capture(&mut display.renderer, [width, height]);
        self.viewer.settings_mut().quality = usual;
        Ok(Photograph(readback?))
    }
}

impl Session {
    /// Puts the stage on the display's device, and its cloth on the best solver that is allowed.
    pub(crate) fn share_device(&mut self) -> Result {
        #[cfg(feature = "compute")]
        if let Some(gpu) = self.display.as_ref().and_then(Display::for_compute) {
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
