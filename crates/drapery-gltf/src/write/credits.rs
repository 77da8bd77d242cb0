//! Each model keeps its own licence and author when several share a file.
//!
//! A file's `asset` speaks for all of it, so it cannot be the first model's alone.

use serde_json::{Value, json};

use super::builder::{entry, take};
use super::references::{PACKET, visit};
use crate::document::push;

/// What `KHR_xmp_json_ld` lets have a packet, less the scenes, which are merged.
const HOLDERS: [&str; 5] = ["nodes/*", "meshes/*", "materials/*", "images/*", "animations/*"];

/// Hands the packet that covers a whole model down to each of its parts that has none. The rest of
/// what its `asset` says is listed in `file`'s, under the model's `name`.
pub(super) fn separate(model: &mut Value, name: &str, file: &mut Value) {
    let shown = model.get("scene").and_then(Value::as_u64).unwrap_or(0);
    let of_scene = model.pointer_mut(&format!("/scenes/{shown}")).and_then(|it| take(it, PACKET));
    let of_asset = take(model, &format!("asset/{PACKET}"));
    if let Some(packet) = of_scene.or(of_asset) {
        let mut cover = |holder: &mut Value| {
            if holder.pointer(&format!("/{PACKET}")).is_none() {
                *entry(holder, PACKET) = packet.clone();
            }
        };
        HOLDERS.iter().for_each(|holders| visit(model, holders, &mut cover));
    }
    // Sketchfab, for one, puts the author and the licence here.
    if let Some(extras) = take(model, "asset/extras") {
        push(entry(file, "asset/extras/models"), json!({"name": name, "extras": extras}));
    }
}
