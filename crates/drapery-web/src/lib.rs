//! The WebAssembly half of `<drapery-viewer>`: a [`drapery::viewer::Viewer`] that draws into a canvas.
//!
//! Its only caller is the TypeScript in `web/src`, which owns the DOM, the network and the clock.
//! Entities cross the boundary as their ids, and records as JSON in the shapes of `types.ts`.
#![cfg(target_arch = "wasm32")]

mod building;
mod camera;
mod cloth;
mod display;
mod entities;
mod files;
mod input;
mod json;
mod session;

use wasm_bindgen::prelude::*;

/// A failure, which JavaScript receives as a thrown `Error`.
type Result<T = (), E = JsError> = std::result::Result<T, E>;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"import type * as Api from "../../src/types.js";"#;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn milliseconds() -> f64;

    #[wasm_bindgen(js_namespace = console, js_name = error)]
    fn log_error(message: &str);
}

/// A panic traps without a word, unless it is logged first.
#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| log_error(&panic.to_string())));
}
