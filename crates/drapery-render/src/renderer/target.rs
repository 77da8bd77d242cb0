//! The caller's texture.

use wgpu::TextureFormat;

use crate::Error;

/// A texture view to draw into, made with `.into()`. It must show all of a 2D texture's first level.
///
/// Colours are written with premultiplied alpha. An 8-bit or 10-bit target holds the same sRGB
/// values whether or not its format says sRGB; a float target holds linear ones.
#[derive(Clone, Copy, Debug)]
pub struct Target<'a> {
    pub(super) view: &'a wgpu::TextureView,
    pub(super) format: TextureFormat,
}

impl<'a> From<&'a wgpu::TextureView> for Target<'a> {
    fn from(view: &'a wgpu::TextureView) -> Self {
        Self { view, format: view.texture().format() }
    }
}

impl Target<'_> {
    /// Names the view's format, where that differs from its texture's.
    #[must_use]
    pub fn with_format(self, format: TextureFormat) -> Self {
        Self { format, ..self }
    }

    pub(super) fn size(&self) -> [u32; 2] {
        [self.view.texture().width(), self.view.texture().height()]
    }

    fn holds_floats(&self) -> bool {
        use TextureFormat::{Rg11b10Ufloat, Rgba16Float, Rgba32Float};
        matches!(self.format, Rgba16Float | Rgba32Float | Rg11b10Ufloat)
    }

    /// Whether a shader must write linear values to it.
    pub(super) fn is_linear(&self) -> bool {
        self.format.is_srgb() || self.holds_floats()
    }

    /// The format in which the picture is put together.
    pub(super) fn working_format(&self) -> TextureFormat {
        if self.holds_floats() { TextureFormat::Rgba16Float } else { TextureFormat::Rgba8Unorm }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let texture = self.view.texture();
        let sample_type = self.format.sample_type(None, None);
        let fault = if !texture.usage().contains(wgpu::TextureUsages::RENDER_ATTACHMENT) {
            "lacks RENDER_ATTACHMENT usage"
        } else if texture.sample_count() > 1 {
            "is multisampled; the renderer does its own multisampling"
        } else if !matches!(sample_type, Some(wgpu::TextureSampleType::Float { .. })) {
            "does not hold colours"
        } else {
            return Ok(());
        };
        Err(Error::Unsuitable { cause: format!("the target texture {fault}") })
    }
}
