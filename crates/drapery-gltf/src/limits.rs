//! How much a file may ask for.

use std::cell::Cell;

use crate::{Error, ErrorKind, Result};

const MIB: u64 = 1 << 20;

/// Ceilings on what a file may claim, each checked before the memory is allocated.
///
/// ```
/// let mut limits = drapery_gltf::Limits::default();
/// limits.image_side = 4096;
/// let reader = drapery_gltf::Reader::new().limits(limits);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Bytes of everything but pixels, once read and decoded. Default 16 GiB.
    pub decoded_bytes: u64,
    /// Bytes of all images together, as RGBA. Default 32 GiB.
    pub image_bytes: u64,
    /// How much a file may grow on decoding, which is what stops a small file that claims
    /// gigabytes. It may have 256 MiB plus this many times its size of decoded bytes, and 512 MiB
    /// plus ten times as many of pixels. Default 100.
    pub expansion: u64,
    /// The width or height of one image, in pixels. Default 32,768.
    pub image_side: u32,
    /// Nodes in the file; the hierarchy may be that deep. Default 4 million.
    pub nodes: u64,
    /// Primitives drawn, counting each node and each GPU instance. Default 16 million.
    pub instances: u64,
    /// Vertices drawn, counted likewise and once more for each morph target. Default 10 billion.
    pub drawn_vertices: u64,
    /// The depth of JSON arrays and objects, at most 127. Default 100.
    pub nesting: u8,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            decoded_bytes: 16 << 30,
            image_bytes: 32 << 30,
            expansion: 100,
            image_side: 1 << 15,
            nodes: 4_000_000,
            instances: 16_000_000,
            drawn_vertices: 10_000_000_000,
            nesting: 100,
        }
    }
}

/// Refuses `amount` of `what` if it is over `limit`, which users know as `name`.
pub(crate) fn check(amount: u64, what: &str, limit: u64, name: &str) -> Result<()> {
    if amount <= limit {
        return Ok(());
    }
    let cause = format!("{amount} {what} would exceed the limit of {limit} ({name})");
    Err(Error::new(ErrorKind::Limit, cause))
}

/// The running totals of one file against its [`Limits`].
#[derive(Debug, Default)]
pub(crate) struct Budget {
    pub limits: Limits,
    input: Cell<u64>,
    decoded: Cell<u64>,
    pixels: Cell<u64>,
}

impl Budget {
    pub fn new(limits: Limits) -> Self {
        Self { limits, ..Self::default() }
    }

    /// Counts bytes that really exist, which earn the file room to expand.
    pub fn receive(&self, bytes: usize) -> Result<()> {
        add(&self.input, bytes as u64);
        self.spend(bytes, 1)
    }

    /// Counts `count` items of `size` bytes that are about to be allocated.
    pub fn spend(&self, count: usize, size: usize) -> Result<()> {
        let total = add(&self.decoded, (count as u64).saturating_mul(size as u64));
        let (limit, name) = self.decoded_limit();
        check(total, "decoded bytes", limit, name)
    }

    /// Counts an image that may be decoded later.
    pub fn spend_image(&self, width: u32, height: u32) -> Result<()> {
        let side = width.max(height).into();
        check(side, "pixels along one side", self.limits.image_side.into(), "image-side")?;
        let total = add(&self.pixels, (u64::from(width) * u64::from(height)).saturating_mul(4));
        let earned = self.earned().saturating_mul(10).saturating_add(512 * MIB);
        let (limit, name) = (self.limits.image_bytes, "image-bytes").min((earned, "expansion"));
        check(total, "bytes of pixels", limit, name)
    }

    /// The bytes that decoding may still allocate.
    #[cfg(any(feature = "draco", not(target_family = "wasm")))]
    pub fn remaining(&self) -> u64 {
        self.decoded_limit().0.saturating_sub(self.decoded.get())
    }

    /// The size of the largest file that may still be read.
    pub fn largest_input(&self) -> u64 {
        self.limits.decoded_bytes.saturating_sub(self.decoded.get())
    }

    fn decoded_limit(&self) -> (u64, &'static str) {
        let stated = self.limits.decoded_bytes.min(isize::MAX as u64);
        (stated, "decoded-bytes").min((self.earned().saturating_add(256 * MIB), "expansion"))
    }

    fn earned(&self) -> u64 {
        self.input.get().saturating_mul(self.limits.expansion)
    }
}

fn add(total: &Cell<u64>, amount: u64) -> u64 {
    total.update(|total| total.saturating_add(amount));
    total.get()
}
