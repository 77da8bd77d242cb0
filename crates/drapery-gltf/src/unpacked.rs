//! Reading in two halves, so that the slow one can be done by a thread that shares no memory.

use std::sync::{Mutex, PoisonError};

use drapery_scene::{Geometry, Image, ImageError, Model, Pixels};
use glam::Vec4;
use serde_json::{Value, json};

use crate::document::{Bytes, Document};
use crate::error::Warnings;
use crate::files::Files;
use crate::json::At;
use crate::limits::Budget;
use crate::read::tangents;
use crate::reader::Source;
use crate::{Error, Reader, Resolver, Result, picture};

impl Reader {
    /// Does all that is slow in reading a model [for drawing](Self::for_drawing): decompression,
    /// images and tangents. The parts that it returns are for [`read_unpacked`](Self::read_unpacked)
    /// of the same release, which needs no decoder. They are not a format to store.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn unpack(&self, file: Vec<u8>, resolver: &mut dyn Resolver) -> Result<Vec<Vec<u8>>> {
        let (budget, mut warnings) = (Budget::new(self.limits), Warnings::default());
        let mut files = Files::new(resolver, self.reach, &budget);
        let mut document = Document::open(file, &mut files, &budget, &mut warnings)?;
        picture::decode_all(&mut document.images, &mut warnings);
        let mut made = Vec::new();
        let mut record = |geometry: &Geometry, set, budget: &Budget| {
            tangents::of_corners(geometry, set, budget)
                .inspect(|by_corner| made.push(bytemuck::cast_slice(by_corner).to_vec()))
        };
        let (data, Source { document, .. }) =
            Source::read(document, Some(&mut record), (&budget, warnings))?;
        let warnings = Model::new(data).map_err(Error::from_data)?.warnings.clone();

        let Document { json, views, images } = document;
        let (mut parts, mut notes) = (vec![Vec::new(), Vec::new()], Vec::new());
        views.iter().for_each(|view| parts[1].extend_from_slice(view));
        // Each is dropped as it is copied, since pixels are most of the memory.
        for image in images {
            let decoded =
                image.as_ref().and_then(|it| Some((it, it.encoded()?, it.pixels().ok()?)));
            notes.push(json!(decoded.map(|(image, file, pixels)| {
                parts.push(pixels.rgba().to_vec());
                json!({ "name": image.name(), "type": file.mime_type, "width": pixels.width() })
            })));
        }
        let lengths = Vec::from_iter(views.iter().map(|view| view.len()));
        let mut contents = json!({ "views": lengths, "images": notes, "warnings": warnings });
        contents["document"] = json;
        parts[0] = contents.to_string().into_bytes();
        parts.extend(made);
        Ok(parts)
    }

    /// Finishes what [`unpack`](Self::unpack) began.
    ///
    /// # Errors
    /// These are not such parts.
    pub fn read_unpacked(&self, parts: Vec<Vec<u8>>) -> Result<Model> {
        let budget = Budget::new(self.limits);
        let mut parts = parts.into_iter();
        let mut contents: Value = serde_json::from_slice(&next(&mut parts)?).map_err(garbled)?;
        let (json, all) = (contents["document"].take(), Bytes::from(next(&mut parts)?));
        budget.receive(all.len())?;

        let (contents, mut end) = (At::root(&contents), 0_usize);
        let mut document = Document { json, views: Vec::new(), images: Vec::new() };
        for length in contents.items("views") {
            let start = end;
            end = start.saturating_add(length.parse()?);
            let view = (end <= all.len()).then(|| all.slice(start..end));
            document.views.push(view.ok_or_else(|| garbled("a view is cut short"))?);
        }
        let images = contents.items("images").zip(document.root().items("images"));
        let images = images.map(|(note, image)| {
            let restore = || {
                let file = image.need("bufferView")?.pick(&document.views, "bufferViews")?;
                decoded(&note, file, next(&mut parts)?)
            };
            (!note.value.is_null()).then(restore).transpose()
        });
        document.images = images.collect::<Result<_>>()?;

        let mut replay = |_: &Geometry, _, _: &Budget| {
            next(&mut parts).map(|bytes| bytemuck::pod_collect_to_vec::<u8, Vec4>(&bytes))
        };
        let (mut data, source) =
            Source::read(document, Some(&mut replay), (&budget, Warnings::default()))?;
        let warnings = contents.items("warnings").filter_map(|it| it.value.as_str());
        data.warnings = warnings.map(str::to_owned).collect();
        source.attach(data)
    }
}

/// An image that keeps its file, to be written out as it came.
fn decoded(note: &At<'_>, file: &[u8], rgba: Vec<u8>) -> Result<Image> {
    let width: u32 = note.required("width")?;
    let height = (rgba.len() / 4).checked_div(width as usize).unwrap_or(0) as u32;
    let pixels = Mutex::new(Some(Pixels::new(width, height, rgba).map_err(garbled)?));
    // An image asks its decoder only once.
    let hand_over = move |_: &[u8]| {
        let pixels = pixels.lock().unwrap_or_else(PoisonError::into_inner).take();
        pixels.ok_or_else(|| ImageError::Decode("its pixels were taken".to_owned()))
    };
    Ok(Image::from_encoded(note.name(), file, note.required::<&str>("type")?, hand_over))
}

fn next(parts: &mut impl Iterator<Item = Vec<u8>>) -> Result<Vec<u8>> {
    parts.next().ok_or_else(|| garbled("a part is missing"))
}

fn garbled(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format_args!("this is not a model as it was unpacked: {cause}"))
}
