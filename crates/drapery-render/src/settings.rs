//! All that decides a picture, apart from the scene and the camera.

use drapery_scene::Aabb;
use glam::Vec3;

use crate::{Environment, Overlay};

/// How a scene is lit and shown. Any field may change from one frame to the next.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The surrounding light. Its brightest region casts the shadows.
    pub environment: Environment,
    /// Multiplies the environment's light.
    pub environment_intensity: f32,
    /// Turns the environment about +Y, in radians.
    pub environment_rotation: f32,
    /// What shows where there is no surface.
    pub background: Background,
    /// The linear colour that glass shows where only a transparent background lies behind it.
    pub behind_glass: Vec3,
    /// Multiplies all light before tone mapping.
    pub exposure: f32,
    /// How light becomes display colours.
    pub tone_map: ToneMap,
    /// Whether there are cast shadows, ambient occlusion and a shadow on the ground.
    pub shadows: bool,
    /// Where the ground's shadow lies.
    pub ground: Ground,
    /// The box that shadows are fitted to, where a wide ground or a far speck would blur them.
    /// `None` is the whole scene.
    pub focus: Option<Aabb>,
    /// Trades looks for speed.
    pub quality: Quality,
    /// What is drawn over the scene.
    pub overlay: Overlay,
}

impl Settings {
    /// The default settings, under another environment than the studio.
    pub fn new(environment: Environment) -> Self {
        Self {
            environment,
            environment_intensity: 1.0,
            environment_rotation: 0.0,
            background: Background::default(),
            behind_glass: Vec3::splat(0.8),
            exposure: 1.0,
            tone_map: ToneMap::default(),
            shadows: true,
            ground: Ground::default(),
            focus: None,
            quality: Quality::default(),
            overlay: Overlay::default(),
        }
    }
}

impl Default for Settings {
    /// The studio, with shadows and neutral tone mapping, on a transparent background.
    fn default() -> Self {
        Self::new(Environment::studio())
    }
}

/// What shows where there is no surface.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Background {
    /// Nothing: alpha is zero.
    #[default]
    Transparent,
    /// The environment, tone mapped.
    Environment,
    /// This linear colour exactly.
    Color(Vec3),
}

impl Background {
    /// The colour that CSS writes with these red, green and blue bytes.
    pub fn from_srgb(color: [u8; 3]) -> Self {
        Self::Color(color.map(|byte| linear_from_srgb(f32::from(byte) / 255.0)).into())
    }
}

/// How light becomes display colours. Unlit materials skip it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToneMap {
    /// Khronos PBR Neutral, which keeps a product's colours true.
    #[default]
    Neutral,
    /// The filmic ACES curve, exposed and encoded as the Khronos sample viewer does it.
    Aces,
    /// None: light above 1 clips, unless the target holds floats.
    None,
}

/// Where the ground's shadow lies. The ground itself is never drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Ground {
    /// Level with the scene's lowest point.
    #[default]
    Lowest,
    /// At this world Y.
    At(f32),
    /// Nowhere.
    None,
}

/// Trades looks for speed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quality {
    /// No multisampling, and coarse shadows: for software adapters.
    Fast,
    /// Four samples a pixel, with shadows and occlusion worked out at half resolution.
    #[default]
    Balanced,
    /// Four samples a pixel, with shadows and occlusion at full resolution.
    Best,
}

impl Quality {
    /// The level that should keep `device` interactive.
    pub fn interactive(device: &wgpu::Device) -> Self {
        match device.adapter_info().device_type {
            wgpu::DeviceType::Cpu => Self::Fast,
            wgpu::DeviceType::DiscreteGpu => Self::Best,
            _ => Self::Balanced,
        }
    }
}

pub(crate) fn linear_from_srgb(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

pub(crate) fn srgb_from_linear(value: f32) -> f32 {
    if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }
}
