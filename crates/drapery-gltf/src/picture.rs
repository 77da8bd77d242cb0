//! Image files: told by their content, measured at once, and decoded only when asked.

use std::fmt::Display;
use std::io::Cursor;

use drapery_scene::{Image, ImageError, Pixels};
use image::ExtendedColorType::{self, L8, Rgba8};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ImageEncoder, ImageReader};

use crate::error::{Warnings, quote};
use crate::limits::Budget;
use crate::{Error, ErrorKind, Result};

pub(crate) const PNG: &str = "image/png";
pub(crate) const JPEG: &str = "image/jpeg";
pub(crate) const WEBP: &str = "image/webp";
pub(crate) const KTX2: &str = "image/ktx2";

pub(crate) const LEFT_OUT: &str = "the model is shown without it";

const KTX2_MAGIC: &[u8] = b"\xabKTX 20\xbb\r\n\x1a\n";

/// The media type of any common image file, decodable here or not.
pub(crate) fn media_type(bytes: &[u8]) -> Option<&'static str> {
    match bytes.starts_with(KTX2_MAGIC) {
        true => Some(KTX2),
        false => image::guess_format(bytes).ok().map(|format| format.to_mime_type()),
    }
}

/// Checks an image's header against the budget, and wraps it for decoding later.
pub(crate) fn open(name: &str, bytes: &[u8], budget: &Budget) -> Result<Image> {
    let broken = |cause| Error::invalid(format_args!("{} is broken: {cause}", quote(name)));
    let media_type = media_type(bytes).ok_or_else(|| broken("it is not an image".to_owned()))?;
    let (size, decode): (_, fn(&[u8]) -> _) = match media_type {
        #[cfg(feature = "ktx2")]
        KTX2 => (ktx2::size(bytes), ktx2::decode),
        #[cfg(feature = "webp")]
        WEBP => (size(bytes), decode),
        PNG | JPEG => (size(bytes), decode),
        other => {
            let cause = format!("{} is {other}, which is not supported", quote(name));
            return Err(Error::new(ErrorKind::Unsupported, cause));
        }
    };
    let (width, height) = size.map_err(|error| broken(error.to_string()))?;
    budget.spend_image(width, height)?;
    budget.spend(bytes.len(), 1)?;
    Ok(Image::from_encoded(name, bytes, media_type, decode))
}

/// Decodes every image, in parallel where there are threads, and drops those that are broken.
pub(crate) fn decode_all(images: &mut [Option<Image>], warnings: &mut Warnings) {
    #[cfg(not(target_family = "wasm"))]
    {
        use rayon::prelude::*;
        images.par_iter().with_max_len(1).flatten().for_each(|image| drop(image.pixels()));
    }
    for (index, slot) in images.iter_mut().enumerate() {
        if let Some((image, Err(cause))) = slot.as_ref().map(|image| (image, image.pixels())) {
            let name = quote(image.name());
            warnings.add(format_args!("images[{index}]: {name} is broken: {cause}; {LEFT_OUT}"));
            *slot = None;
        }
    }
}

/// A picture as the bytes of a PNG file.
///
/// # Errors
/// It is too large for that format.
pub fn to_png(pixels: &Pixels) -> Result<Vec<u8>> {
    encode_png(pixels, pixels.rgba(), Rgba8, CompressionType::Fast)
}

/// The same for a texture, which is worth packing harder, and in one channel if it is opaque and grey.
pub(crate) fn to_texture_png(pixels: &Pixels) -> Result<Vec<u8>> {
    let texels = pixels.rgba().as_chunks::<4>().0;
    match texels.iter().all(|&[r, g, b, a]| [g, b, a] == [r, r, u8::MAX]) {
        true => encode_png(
            pixels,
            &Vec::from_iter(texels.iter().map(|it| it[0])),
            L8,
            CompressionType::Default,
        ),
        false => encode_png(pixels, pixels.rgba(), Rgba8, CompressionType::Default),
    }
}

fn encode_png(
    pixels: &Pixels,
    bytes: &[u8],
    color: ExtendedColorType,
    effort: CompressionType,
) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    let encoder = PngEncoder::new_with_quality(&mut file, effort, FilterType::Adaptive);
    encoder.write_image(bytes, pixels.width(), pixels.height(), color).map_err(Error::invalid)?;
    Ok(file)
}

/// Writes a picture as a PNG file, [in one step](crate::write_atomically).
///
/// # Errors
/// The path cannot be written.
#[cfg(not(target_family = "wasm"))]
pub fn save_png(picture: &Pixels, path: impl AsRef<std::path::Path>) -> Result<()> {
    crate::write_atomically(path.as_ref(), &to_png(picture)?)
}

fn reader(bytes: &[u8]) -> Result<ImageReader<Cursor<&[u8]>>, ImageError> {
    ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(failure)
}

fn size(bytes: &[u8]) -> Result<(u32, u32), ImageError> {
    reader(bytes)?.into_dimensions().map_err(failure)
}

fn decode(bytes: &[u8]) -> Result<Pixels, ImageError> {
    // The size has been allowed already. Room for it at 16 bits a channel, twice, and for metadata.
    let (width, height) = size(bytes)?;
    let mut limits = image::Limits::no_limits();
    limits.max_alloc = Some(u64::from(width) * u64::from(height) * 16 + (64 << 20));
    let mut reader = reader(bytes)?;
    reader.limits(limits);
    let picture = reader.decode().map_err(failure)?.into_rgba8();
    Pixels::new(picture.width(), picture.height(), picture.into_raw())
}

fn failure(cause: impl Display) -> ImageError {
    ImageError::Decode(cause.to_string())
}

#[cfg(feature = "ktx2")]
mod ktx2 {
    use basisu::{DecodeFlags, TargetFormat, Transcoder};
    use drapery_scene::{ImageError, Pixels};

    use super::failure;

    const WIDTH: usize = 20;
    const HEIGHT: usize = 24;
    /// Where the first level's size after inflating is.
    const INFLATED_SIZE: usize = 96;

    pub fn size(bytes: &[u8]) -> Result<(u32, u32), ImageError> {
        let (width, height) = (field(bytes, WIDTH)?, field(bytes, HEIGHT)?);
        let (width, height) = (u32::from_le_bytes(width), u32::from_le_bytes(height));
        // The transcoder allocates this much unasked; no codec has over 16 bytes to a 4x4 block.
        let blocks = u64::from(width.div_ceil(4)) * u64::from(height.div_ceil(4));
        if u64::from_le_bytes(field(bytes, INFLATED_SIZE)?) / 16 > blocks {
            return Err(failure("its first level is larger than a 2D texture of its size"));
        }
        Ok((width, height))
    }

    pub fn decode(bytes: &[u8]) -> Result<Pixels, ImageError> {
        let describe = |error| failure(format_args!("not a sound Basis texture ({error:?})"));
        let texture = Transcoder::new(bytes).map_err(describe)?;
        let rgba =
            texture.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(describe)?;
        let (width, height) = texture.base_dimensions();
        Pixels::new(width, height, rgba)
    }

    fn field<const N: usize>(bytes: &[u8], offset: usize) -> Result<[u8; N], ImageError> {
        let field = bytes.get(offset..).and_then(<[u8]>::first_chunk);
        field.copied().ok_or_else(|| failure("its header is truncated"))
    }
}
