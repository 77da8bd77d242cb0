//! The light round a scene, which a worker prepares.

use drapery::render::Environment;
use wasm_bindgen::prelude::*;

use crate::Result;

/// Prepares the light of a Radiance panorama, or with none of the studio.
///
/// # Errors
/// The file is no such panorama.
#[wasm_bindgen]
pub fn prefilter(file: Option<Vec<u8>>) -> Result<Vec<u8>> {
    Ok(file.map(|file| Environment::from_hdr(&file)).transpose()?.unwrap_or_default().pack())
}

/// What [`prefilter`] made, ready for any number of sessions.
#[wasm_bindgen]
pub struct Lighting(pub(crate) Environment);

#[wasm_bindgen]
impl Lighting {
    /// # Errors
    /// These are other bytes.
    pub fn unpack(bytes: &[u8]) -> Result<Self> {
        Environment::unpack(bytes).map(Self).ok_or_else(|| JsError::new("that is no environment"))
    }
}
