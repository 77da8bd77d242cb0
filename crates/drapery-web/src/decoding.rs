//! The slow half of reading a model, which a worker does.

use drapery::gltf::Reader;
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;

use crate::Result;

/// The files that a model names. Each is a list of paths to try in turn.
///
/// # Errors
/// The file is not glTF.
#[wasm_bindgen(unchecked_return_type = "string[][]")]
pub fn dependencies(file: &[u8]) -> Result<Array> {
    let wanted = Reader::new().dependencies(file)?;
    Ok(wanted
        .into_iter()
        .map(|paths| Array::from_iter(paths.into_iter().map(JsValue::from)))
        .collect())
}

/// See [`Reader::unpack`]. `others` are the files at `paths`.
///
/// # Errors
/// The model cannot be read.
#[wasm_bindgen]
pub fn unpack(
    file: Vec<u8>,
    paths: Vec<String>,
    others: Vec<Uint8Array>,
) -> Result<Vec<Uint8Array>> {
    let others = paths.into_iter().zip(others.iter().map(Uint8Array::to_vec));
    let parts = Reader::new().unpack(file, &mut std::collections::BTreeMap::from_iter(others))?;
    Ok(parts.into_iter().map(|part| Uint8Array::from(&part[..])).collect())
}
