//! The images that materials name. One that is missing or broken costs a texture, never the model.

use std::collections::HashMap;
use std::fmt::Display;
use std::io::Cursor;
use std::path::Path;

use drapery_gltf::{Error, Import, Result};
use drapery_scene::{Image, Pixels};
use image::{ImageFormat, ImageReader};

/// By their names in the model, so that each is read once.
#[derive(Default)]
pub(super) struct Images(HashMap<String, Option<Image>>);

impl Images {
    /// `embedded` is the file, if the model has it inside. `user` says what names it.
    pub fn get(
        &mut self,
        (name, embedded): (&str, &[u8]),
        user: &dyn Display,
        import: &mut Import<'_>,
    ) -> Result<Option<Image>> {
        if let Some(known) = self.0.get(name) {
            return Ok(known.clone());
        }
        let image = match embedded {
            [] => import.file(name, user).and_then(|file| open(name, &file, import)),
            file => open(name, file, import),
        };
        let image = import.tolerate(image, "the model is shown without it")?;
        Ok(self.0.entry(name.to_owned()).or_insert(image).clone())
    }
}

/// Older tools favour BMP and TGA. glTF holds neither, so they become pixels at once.
fn open(path: &str, file: &[u8], import: &Import<'_>) -> Result<Image> {
    // The folders are the author's business, and would be saved with the image.
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    // TGA has no signature.
    let format = image::guess_format(file).or_else(|_| ImageFormat::from_path(Path::new(name)));
    let Ok(format @ (ImageFormat::Bmp | ImageFormat::Tga)) = format else {
        return import.image(name, file);
    };
    let broken =
        |cause: &dyn Display| Error::damaged("", format_args!("\"{name}\" is broken: {cause}"));
    let reader = || ImageReader::with_format(Cursor::new(file), format);
    let (width, height) = reader().into_dimensions().map_err(|it| broken(&it))?;
    import.spend_image(width, height)?;
    let rgba = reader().decode().map_err(|it| broken(&it))?.into_rgba8().into_raw();
    Ok(Image::from_pixels(name, Pixels::new(width, height, rgba).map_err(|it| broken(&it))?))
}
