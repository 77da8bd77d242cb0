/// What was drawn otherwise than asked, each thing said once.
pub(crate) type Warnings = std::collections::BTreeSet<String>;

/// Why something could not be drawn.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No graphics adapter could be opened.
    #[error("no graphics adapter is available. {NO_ADAPTER_ADVICE} ({cause})")]
    NoAdapter {
        /// What wgpu said.
        cause: String,
    },
    /// The device was lost or refused some work. Open a new [`Gpu`](crate::Gpu) and make a new
    /// [`Renderer`](crate::Renderer); the scene holds all that they need.
    #[error("the graphics device failed: {cause}")]
    Device {
        /// What wgpu said.
        cause: String,
    },
    /// A window or canvas cannot be drawn into.
    #[error("cannot draw into the window: {cause}")]
    Surface {
        /// What wgpu said.
        cause: String,
    },
    /// A picture would be empty, or larger than the device allows.
    #[error("cannot draw a {width}x{height} picture: each side must be from 1 to {limit} pixels")]
    PictureSize {
        /// The width that was asked for.
        width: u32,
        /// The height that was asked for.
        height: u32,
        /// The longest side possible.
        limit: u32,
    },
    /// Some data does not fit in one of the device's buffers or textures.
    #[error("{what} would take {bytes} bytes, and this graphics device allows {limit}")]
    TooLarge {
        /// What the data is.
        what: &'static str,
        /// Its size.
        bytes: u64,
        /// The most that fits.
        limit: u64,
    },
    /// A texture or buffer of the caller's does not suit its purpose.
    #[error("{cause}")]
    Unsuitable {
        /// What is wrong with it.
        cause: String,
    },
    /// An environment file cannot be read.
    #[error("not a usable Radiance (.hdr) panorama: {cause}")]
    Environment {
        /// What is wrong with it.
        cause: String,
    },
}

const NO_ADAPTER_ADVICE: &str = if cfg!(target_arch = "wasm32") {
    "Use a browser with WebGPU or WebGL2, and turn on its hardware acceleration"
} else if cfg!(target_os = "linux") {
    "Install your GPU's Vulkan driver, or with no GPU a software one \
     (Debian and Ubuntu: apt install mesa-vulkan-drivers libvulkan1)"
} else {
    "Install or update your GPU's driver"
};
