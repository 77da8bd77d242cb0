//! The text form of glTF, in one file.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use super::Glb;
use crate::document::container::split;
use crate::error::Warnings;
use crate::{Error, Result};

impl Glb {
    /// The same as a `.gltf` file, with its buffer in a data URI so that it needs no other.
    ///
    /// # Errors
    /// Its bytes were changed, and are no longer a GLB.
    pub fn to_gltf(&self) -> Result<Vec<u8>> {
        let parts = split(&self.bytes, &mut Warnings::default())?;
        let mut json: Value =
            serde_json::from_slice(&self.bytes[parts.json]).map_err(Error::invalid)?;
        if let (Some(bin), Some(Value::Object(buffer))) =
            (parts.bin, json.pointer_mut("/buffers/0"))
        {
            let data = STANDARD.encode(&self.bytes[bin]);
            buffer.insert(
                "uri".into(),
                format!("data:application/octet-stream;base64,{data}").into(),
            );
        }
        serde_json::to_vec_pretty(&json).map_err(Error::invalid)
    }
}
