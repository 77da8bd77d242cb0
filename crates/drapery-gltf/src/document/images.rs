//! Fetches and measures a document's images. A broken one costs a texture, never the model.

use super::{Bytes, Document, remove};
use crate::error::Warnings;
use crate::files::Files;
use crate::json::At;
use crate::limits::Budget;
use crate::{Result, picture};

/// The types that glTF or one of its extensions can hold.
const EMBEDDED: [&str; 6] =
    [picture::PNG, picture::JPEG, picture::WEBP, picture::KTX2, "image/avif", "image/vnd-ms.dds"];

pub(super) fn read(
    document: &mut Document,
    files: &mut Files<'_>,
    budget: &Budget,
    warnings: &mut Warnings,
) -> Result<()> {
    let mut found = Vec::new();
    let mut images = Vec::new();
    for (index, at) in document.root().items("images").enumerate() {
        let bytes = fetch(document, &at, files, warnings);
        let Some(bytes) = warnings.tolerate(bytes, picture::LEFT_OUT)? else {
            images.push(None);
            continue;
        };
        let image = picture::open(&name(&at), &bytes, budget).map_err(|error| error.at(at));
        images.push(warnings.tolerate(image, picture::LEFT_OUT)?);
        // Only what is a picture may be embedded, or a model could carry off any file beside it.
        let media_type = picture::media_type(&bytes).filter(|kind| EMBEDDED.contains(kind));
        found.extend(media_type.map(|media_type| (index, media_type, bytes)));
    }
    document.images = images;
    for (index, media_type, bytes) in found {
        document.json["images"][index]["mimeType"] = media_type.into();
        remove(&mut document.json["images"][index], "uri");
        if document.json["images"][index].get("bufferView").is_none() {
            document.json["images"][index]["bufferView"] = document.add_view(bytes).into();
        }
    }
    Ok(())
}

fn fetch(
    document: &Document,
    image: &At<'_>,
    files: &mut Files<'_>,
    warnings: &mut Warnings,
) -> Result<Bytes> {
    match image.get("bufferView") {
        Some(view) => view.pick(&document.views, "bufferViews").cloned(),
        None => files.fetch(&image.need("uri")?, warnings),
    }
}

/// What a user would know the image by.
fn name(image: &At<'_>) -> String {
    let uri = image.value["uri"].as_str().filter(|uri| !uri.starts_with("data:"));
    match (uri, image.name()) {
        (None, "") => image.to_string(),
        (Some(name), _) | (None, name) => name.to_owned(),
    }
}
