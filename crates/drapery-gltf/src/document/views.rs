//! Cuts buffers into views, going by the bytes that are there and not by what is claimed.

use serde_json::Value;

use super::{Bytes, items_mut, remove, remove_extension};
use crate::error::Warnings;
use crate::files::Files;
use crate::json::At;
use crate::limits::Budget;
use crate::{Result, extensions};

pub(super) fn read(
    root: At<'_>,
    bin: Option<Bytes>,
    files: &mut Files<'_>,
    budget: &Budget,
    warnings: &mut Warnings,
) -> Result<Vec<Bytes>> {
    // Buffers are fetched on first use, so that a fallback for a codec may be absent.
    let mut buffers = vec![None; root.items("buffers").len()];
    let mut cut = |view: &At<'_>| {
        let reference = view.need("buffer")?;
        let buffer = root.follow("buffers", &reference)?;
        let bytes = match &mut buffers[reference.parse::<usize>()?] {
            Some(bytes) => bytes,
            unread => unread.insert(match (buffer.get("uri"), &bin) {
                (Some(uri), _) => files.fetch(&uri, warnings)?,
                (None, Some(bin)) => bin.clone(),
                (None, None) => {
                    return Err(buffer.error("it has no uri, nor the file a BIN chunk: truncated?"));
                }
            }),
        };
        slice(view, &buffer, bytes)
    };
    let views = root.items("bufferViews").map(|view| {
        #[cfg(feature = "meshopt")]
        if let Some(packed) = extensions::MESHOPT.iter().find_map(|name| view.extension(name)) {
            return super::meshopt::decompress(&packed, &cut(&packed)?, budget);
        }
        let bytes = cut(&view)?;
        // Views may overlap, and each is a copy once written.
        budget.spend(bytes.len(), 1).map_err(|error| error.at(view))?;
        Ok(bytes)
    });
    views.collect()
}

fn slice(view: &At<'_>, buffer: &At<'_>, bytes: &Bytes) -> Result<Bytes> {
    let (start, size) = (view.or("byteOffset", 0_usize)?, bytes.len());
    let end = start.saturating_add(view.or("byteLength", size.saturating_sub(start))?);
    // A last view may count padding that was never written.
    if start <= size && end <= size.next_multiple_of(4) {
        return Ok(bytes.slice(start..end.min(size)));
    }
    let is_cut_short = buffer.or("byteLength", 0).is_ok_and(|stated| stated > size);
    let state = if is_cut_short { "is truncated to" } else { "has only" };
    let uri = buffer.get("uri").and_then(|uri| uri.value.as_str()).filter(|uri| uri.len() < 200);
    let name = uri.map(|uri| format!(" (\"{uri}\")")).unwrap_or_default();
    Err(view.error(format_args!("it ends at byte {end}, but {buffer}{name} {state} {size} bytes")))
}

/// Drops what described the buffers, once the views hold their own bytes.
pub(super) fn forget_buffers(json: &mut Value) {
    remove(json, "buffers");
    for view in items_mut(json, "bufferViews") {
        for name in extensions::MESHOPT {
            remove_extension(view, name);
        }
    }
}
