//! All that lives and dies with a graphics device.

use drapery::render::{Readback, Renderer, Screen};
use wasm_bindgen::{Clamped, prelude::*};
use web_sys::{HtmlCanvasElement, ImageData};

use crate::Result;

/// A browser's graphics API.
#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum Backend {
    /// WebGPU.
    WebGpu = "webgpu",
    /// WebGL2.
    WebGl2 = "webgl2",
}

/// A device and its one canvas, which all of an engine's sessions draw into by turns.
#[wasm_bindgen]
pub struct Display {
    pub(crate) screen: Screen,
    /// It draws nothing. Each session has a sibling of it.
    pub(crate) renderer: Renderer,
}

#[wasm_bindgen]
impl Display {
    /// Opens a device. A canvas can try only one back end.
    ///
    /// # Errors
    /// The browser lacks that back end, or has no adapter for it.
    pub async fn open(canvas: HtmlCanvasElement, backend: Backend) -> Result<Display> {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        descriptor.backends = match backend {
            Backend::WebGpu => wgpu::Backends::BROWSER_WEBGPU,
            _ => wgpu::Backends::GL,
        };
        let target = move || wgpu::SurfaceTarget::Canvas(canvas.clone());
        let screen = Screen::open(wgpu::Instance::new(descriptor), target).await?;
        let renderer = Renderer::new(screen.gpu().device(), screen.gpu().queue());
        Ok(Self { screen, renderer })
    }

    /// Whether the device was lost or refused some work.
    pub fn has_failed(&self) -> bool {
        self.screen.gpu().check().is_err()
    }

    /// Gives back all that was made on the device.
    pub fn close(self) {
        self.screen.gpu().device().destroy();
    }
}

/// A picture on its way from the device.
#[wasm_bindgen]
pub struct Photograph(pub(crate) Readback);

#[wasm_bindgen]
impl Photograph {
    /// The picture, once it has arrived.
    ///
    /// # Errors
    /// The device failed first.
    pub fn poll(&self) -> Result<Option<ImageData>, JsValue> {
        let pixels = self.0.poll().map_err(JsError::from)?;
        let image = pixels.map(|pixels| {
            ImageData::new_with_u8_clamped_array(Clamped(pixels.rgba()), pixels.width())
        });
        image.transpose()
    }
}
