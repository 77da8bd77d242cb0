//! The light that surrounds a scene.

mod cube;
mod panorama;
mod prefilter;
mod studio;

use std::fmt;
use std::sync::{Arc, OnceLock};

use glam::{Vec3, Vec3A};
use half::f16;
use half::slice::HalfFloatSliceExt;
use wgpu::util::DeviceExt;

use self::cube::Cube;
use self::panorama::Panorama;
use self::prefilter::Patches;
use crate::Error;

const FACE_SIZE: usize = 256;
/// The mip level for roughness 1. The shaders know it as `DIFFUSE_LEVEL`.
const DIFFUSE_LEVEL: usize = 4;

/// The light arriving from every direction, prefiltered for each roughness.
///
/// Making one takes some tens of milliseconds and no GPU. Clones share their data.
#[derive(Clone)]
pub struct Environment(Arc<Prefiltered>);

struct Prefiltered {
    /// RGBA, largest level first.
    texels: Vec<f16>,
    key: KeyLight,
}

/// The part of an environment that casts shadows.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct KeyLight {
    /// Towards the light.
    pub direction: Vec3,
    /// What a white, matte surface that faces this light reflects of it.
    pub light: Vec3,
    pub angular_radius: f32,
    /// What a white, matte floor reflects of the whole environment.
    pub overhead: Vec3,
}

impl Environment {
    /// A colourless photographic studio, with its main light above and to the left of +Z.
    pub fn studio() -> Self {
        static STUDIO: OnceLock<Environment> = OnceLock::new();
        STUDIO.get_or_init(|| Self::from_fn(studio::radiance())).clone()
    }

    /// Reads an equirectangular Radiance (.hdr) file, whose middle lies along +X and top along +Y.
    ///
    /// # Errors
    /// [`Error::Environment`] if it is no such file, is cut short, or is over 16384x8192.
    pub fn from_hdr(bytes: &[u8]) -> Result<Self, Error> {
        let panorama = Panorama::decode(bytes)?;
        Ok(Self::from_fn(|direction| panorama.radiance(direction)))
    }

    /// Samples `radiance`, a linear colour for each unit direction. Values are clamped to
    /// 0..=65504, and NaN counts as 0.
    pub fn from_fn(radiance: impl Fn(Vec3) -> Vec3 + Sync) -> Self {
        let sharp = Cube::from_fn(FACE_SIZE, |face, point| {
            let color = Vec3A::from(radiance(cube::direction(face, point).into()));
            Vec3A::select(color.cmpgt(Vec3A::ZERO), color, Vec3A::ZERO).min(Vec3A::splat(65504.0))
        });
        let patches = Patches::new(&sharp);
        let mut texels = Vec::with_capacity(sharp.texels.len() * 6);
        append(&mut texels, &sharp);
        for level in 1..=DIFFUSE_LEVEL {
            let roughness = level as f32 / DIFFUSE_LEVEL as f32;
            append(&mut texels, &patches.ggx(roughness, FACE_SIZE >> level));
        }
        append(&mut texels, &patches.sheen(FACE_SIZE >> (DIFFUSE_LEVEL + 1)));
        Self(Arc::new(Prefiltered { texels, key: patches.key_light() }))
    }

    /// Bytes for [`unpack`](Self::unpack) of the same release, so that a thread which shares no memory
    /// can do the prefiltering. They are not a format to store.
    pub fn pack(&self) -> Vec<u8> {
        [bytemuck::bytes_of(&self.0.key), bytemuck::cast_slice(&self.0.texels)].concat()
    }

    /// `None` if the bytes are not those of [`pack`](Self::pack).
    pub fn unpack(bytes: &[u8]) -> Option<Self> {
        let (key, texels) = bytes.split_at_checked(size_of::<KeyLight>())?;
        let count: usize =
            (0..=DIFFUSE_LEVEL + 1).map(|level| 6 * (FACE_SIZE >> level).pow(2)).sum();
        (texels.len() == count * size_of::<[f16; 4]>()).then(|| {
            let texels = bytemuck::pod_collect_to_vec(texels);
            Self(Arc::new(Prefiltered { texels, key: bytemuck::pod_read_unaligned(key) }))
        })
    }

    pub(crate) fn key_light(&self) -> KeyLight {
        self.0.key
    }

    pub(crate) fn upload(&self, device: &wgpu::Device, queue: &wgpu::Queue) -> wgpu::TextureView {
        let size = [FACE_SIZE as u32; 2];
        let mut descriptor = crate::resources::sampled_texture(
            "environment",
            size,
            wgpu::TextureFormat::Rgba16Float,
        );
        descriptor.size.depth_or_array_layers = 6;
        descriptor.mip_level_count = DIFFUSE_LEVEL as u32 + 2;
        let order = wgpu::util::TextureDataOrder::MipMajor;
        let bytes = bytemuck::cast_slice(&self.0.texels);
        device.create_texture_with_data(queue, &descriptor, order, bytes).create_view(
            &wgpu::TextureViewDescriptor {
                dimension: Some(wgpu::TextureViewDimension::Cube),
                ..Default::default()
            },
        )
    }
}

fn append(texels: &mut Vec<f16>, cube: &Cube) {
    let start = texels.len();
    texels.resize(start + 4 * cube.texels.len(), f16::ZERO);
    texels[start..].convert_from_f32_slice(bytemuck::cast_slice(&cube.texels));
}

impl Default for Environment {
    fn default() -> Self {
        Self::studio()
    }
}

/// Clones are equal; environments made separately never are.
impl PartialEq for Environment {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Environment").finish_non_exhaustive()
    }
}
