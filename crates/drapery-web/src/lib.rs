//! The WebAssembly half of `<drapery-viewer>`: a [`drapery::viewer::Viewer`] that draws into a canvas,
//! and the errands that workers run for it.
//!
//! Its only caller is the TypeScript in `web/src`, which owns the DOM, the network and the clock.
//! Entities cross the boundary as their ids, and records as JSON in the shapes of `types.ts`.
#![cfg(target_arch = "wasm32")]

#[cfg(any(feature = "viewer", feature = "codecs"))]
mod decoding;
#[cfg(feature = "viewer")]
mod display;

#[cfg(feature = "viewer")]
mod json;
#[cfg(feature = "viewer")]
mod lighting;
#[cfg(feature = "viewer")]
mod parcel;
#[cfg(feature = "scenes")]
mod scenes;
#[cfg(feature = "viewer")]
mod session;
#[cfg(feature = "solver")]
mod solver;

use wasm_bindgen::prelude::*;

/// A failure, which JavaScript receives as a thrown `Error`.
#[cfg(any(feature = "viewer", feature = "codecs"))]
type Result<T = (), E = JsError> = std::result::Result<T, E>;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"import type * as Api from "../../src/types.js";"#;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = console, js_name = error)]
    fn log_error(message: &str);
}

/// A panic traps without a word, unless it is logged first.
#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| log_error(&panic.to_string())));
}
