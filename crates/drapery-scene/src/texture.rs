//! Images, and how a material samples them.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use glam::{Affine2, Vec2};

/// Why an image has no pixels.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ImageError {
    /// A side is zero, or the bytes are not four for each pixel.
    #[error("{bytes} bytes are not a {width}x{height} RGBA image")]
    Size {
        /// The stated width, in pixels.
        width: u32,
        /// The stated height, in pixels.
        height: u32,
        /// How many bytes were given.
        bytes: usize,
    },
    /// The encoded bytes could not be decoded, for the reason given.
    #[error("{0}")]
    Decode(String),
}

/// 8-bit RGBA pixels with straight alpha, top row first.
///
/// Whether they are sRGB or linear depends on the [`TextureSlot`](crate::TextureSlot) they fill.
#[derive(Clone, PartialEq, Eq)]
pub struct Pixels {
    width: u32,
    height: u32,
    rgba: Vec<u8>,
}

impl Pixels {
    /// Wraps `width * height * 4` bytes.
    ///
    /// # Errors
    /// [`ImageError::Size`] if a side is zero or the length is any other.
    pub fn new(width: u32, height: u32, rgba: Vec<u8>) -> Result<Self, ImageError> {
        let expected = u128::from(width) * u128::from(height) * 4;
        if expected == 0 || expected != rgba.len() as u128 {
            return Err(ImageError::Size { width, height, bytes: rgba.len() });
        }
        Ok(Self { width, height, rgba })
    }

    /// The width in pixels; never zero.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The height in pixels; never zero.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Four bytes for each pixel, row by row.
    pub fn rgba(&self) -> &[u8] {
        &self.rgba
    }
}

impl fmt::Debug for Pixels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Pixels({}x{})", self.width, self.height)
    }
}

/// An image file's own bytes, kept so that it can be written out again unchanged.
#[derive(Clone)]
#[non_exhaustive]
pub struct EncodedImage {
    /// The whole file.
    pub bytes: Arc<[u8]>,
    /// Its media type, such as `image/png`.
    pub mime_type: String,
}

/// Tells one [`Image`] and its clones from every other image of this process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ImageId(u64);

/// An immutable picture, decoded the first time that its pixels are asked for.
///
/// Clones share their data and compare equal; separately made images never do.
#[derive(Clone)]
pub struct Image(Arc<Shared>);

struct Shared {
    id: ImageId,
    name: String,
    source: Source,
}

type Decoder = dyn Fn(&[u8]) -> Result<Pixels, ImageError> + Send + Sync;

enum Source {
    Pixels(Pixels),
    Encoded {
        file: EncodedImage,
        decode: Box<Decoder>,
        decoded: OnceLock<Result<Pixels, ImageError>>,
    },
}

impl Image {
    /// An image of ready pixels. Messages about it use `name`.
    pub fn from_pixels(name: impl Into<String>, pixels: Pixels) -> Self {
        Self::new(name.into(), Source::Pixels(pixels))
    }

    /// An image file, which `decode` turns into pixels if they are ever needed.
    pub fn from_encoded(
        name: impl Into<String>,
        bytes: impl Into<Arc<[u8]>>,
        mime_type: impl Into<String>,
        decode: impl Fn(&[u8]) -> Result<Pixels, ImageError> + Send + Sync + 'static,
    ) -> Self {
        let file = EncodedImage { bytes: bytes.into(), mime_type: mime_type.into() };
        let source = Source::Encoded { file, decode: Box::new(decode), decoded: OnceLock::new() };
        Self::new(name.into(), source)
    }

    fn new(name: String, source: Source) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = ImageId(NEXT_ID.fetch_add(1, Ordering::Relaxed));
        Self(Arc::new(Shared { id, name, source }))
    }

    /// The identity shared by this image's clones.
    pub fn id(&self) -> ImageId {
        self.0.id
    }

    /// What messages call this image.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The file that this image came from, if it came from one.
    pub fn encoded(&self) -> Option<&EncodedImage> {
        match &self.0.source {
            Source::Pixels(_) => None,
            Source::Encoded { file, .. } => Some(file),
        }
    }

    /// The pixels, decoded on the first call. Several threads may decode different images at once.
    ///
    /// # Errors
    /// The decoder's error, on this and every later call.
    pub fn pixels(&self) -> Result<&Pixels, ImageError> {
        match &self.0.source {
            Source::Pixels(pixels) => Ok(pixels),
            Source::Encoded { file, decode, decoded } => {
                decoded.get_or_init(|| decode(&file.bytes)).as_ref().map_err(Clone::clone)
            }
        }
    }
}

impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl Eq for Image {}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Image").field(&self.0.id.0).field(&self.0.name).finish()
    }
}

/// What a texture shows outside 0..1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The image tiles.
    #[default]
    Repeat,
    /// The image tiles, every other copy flipped.
    MirroredRepeat,
    /// The edge pixels carry on.
    ClampToEdge,
}

/// How neighbouring texels, or mipmap levels, are combined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Filter {
    /// The closest one.
    Nearest,
    /// A weighted blend.
    #[default]
    Linear,
}

/// How an image is filtered and tiled. The default is trilinear and repeating.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Sampler {
    /// The filter when texels are larger than pixels.
    pub magnify: Filter,
    /// The filter when texels are smaller than pixels.
    pub minify: Filter,
    /// The filter between mipmap levels; `None` uses the full-size image alone.
    pub mipmap: Option<Filter>,
    /// Tiling along u.
    pub wrap_u: Wrap,
    /// Tiling along v.
    pub wrap_v: Wrap,
}

impl Default for Sampler {
    fn default() -> Self {
        Self {
            magnify: Filter::Linear,
            minify: Filter::Linear,
            mipmap: Some(Filter::Linear),
            wrap_u: Wrap::Repeat,
            wrap_v: Wrap::Repeat,
        }
    }
}

/// Scales, then rotates, then offsets texture coordinates, as `KHR_texture_transform` does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UvTransform {
    /// The shift, in whole images.
    pub offset: Vec2,
    /// Radians, counter-clockwise as seen on the image, whose v axis points down.
    pub rotation: f32,
    /// How many times the image fits into one unit of each coordinate.
    pub scale: Vec2,
}

impl UvTransform {
    /// Leaves coordinates as they are.
    pub const IDENTITY: Self = Self { offset: Vec2::ZERO, rotation: 0.0, scale: Vec2::ONE };

    /// The map from a mesh's coordinates to the image's.
    pub fn to_affine(self) -> Affine2 {
        Affine2::from_scale_angle_translation(self.scale, -self.rotation, self.offset)
    }
}

impl Default for UvTransform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// An image, and how it is laid on a mesh.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Texture {
    /// The picture.
    pub image: Image,
    /// Filtering and tiling.
    pub sampler: Sampler,
    /// Which of the mesh's sets of texture coordinates is used.
    pub uv_set: u32,
    /// Applied to those coordinates.
    pub transform: UvTransform,
}

impl Texture {
    /// `image` on the first set of coordinates, untransformed, with the default sampler.
    pub fn new(image: Image) -> Self {
        Self { image, sampler: Sampler::default(), uv_set: 0, transform: UvTransform::IDENTITY }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_image_is_decoded_once_and_only_on_demand() {
        let calls = Arc::new(AtomicU64::new(0));
        let counter = calls.clone();
        let image = Image::from_encoded("dot", vec![1, 2, 3, 4], "image/x-raw", move |bytes| {
            counter.fetch_add(1, Ordering::Relaxed);
            Pixels::new(1, 1, bytes.to_vec())
        });
        assert_eq!(calls.load(Ordering::Relaxed), 0);
        assert_eq!(image.pixels().unwrap().rgba(), [1, 2, 3, 4]);
        assert!(image.clone().pixels().is_ok());
        assert_eq!(calls.load(Ordering::Relaxed), 1);
    }

    #[test]
    fn pixels_must_match_their_size() {
        assert!(Pixels::new(0, 0, vec![]).is_err());
        assert!(Pixels::new(2, 1, vec![0; 4]).is_err());
        assert!(Pixels::new(u32::MAX, u32::MAX, vec![0; 4]).is_err());
    }

    #[test]
    fn a_quarter_turn_takes_u_up_the_image() {
        let turn = UvTransform { rotation: std::f32::consts::FRAC_PI_2, ..UvTransform::IDENTITY };
        assert!(turn.to_affine().transform_point2(Vec2::X).abs_diff_eq(Vec2::NEG_Y, 1e-6));
    }
}
