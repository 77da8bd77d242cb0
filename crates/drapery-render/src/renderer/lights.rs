//! Punctual lights, and the choice of the one light that casts shadows.

use bytemuck::{Pod, Zeroable};
use drapery_scene::{Light, LightKind, Scene};
use glam::{Affine3A, Quat, Vec3, Vec4};

use crate::Settings;
use crate::shader::MAX_LIGHTS;

/// `Light` in frame.wgsl.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct GpuLight {
    place: Vec4,
    intensity: Vec3,
    inverse_range_squared: f32,
    cone: Vec4,
}

impl GpuLight {
    fn new(light: &Light, world: Affine3A, origin: Vec3) -> Self {
        let back = Vec3::from(world.z_axis).normalize_or(Vec3::Z);
        let range =
            light.range.filter(|&range| range > 0.0 && light.kind != LightKind::Directional);
        let place = match light.kind {
            LightKind::Directional => back.extend(0.0),
            _ => (Vec3::from(world.translation) - origin).extend(1.0),
        };
        let cone = match light.kind {
            LightKind::Spot { inner_angle, outer_angle } => {
                back.extend(-outer_angle.cos()) / (inner_angle.cos() - outer_angle.cos()).max(1e-3)
            }
            _ => Vec4::W,
        };
        let intensity = (light.color * light.intensity).max(Vec3::ZERO);
        let inverse_range_squared = range.map_or(0.0, |range| range.powi(-2));
        Self { place, intensity, inverse_range_squared, cone }
    }

    /// What a white, matte surface facing it reflects, if it is directional.
    fn sunlight(&self) -> f32 {
        (1.0 - self.place.w) * self.intensity.element_sum() / std::f32::consts::PI
    }
}

/// The scene's lights, relative to `origin`; the brightest if there are too many.
pub(super) fn punctual(scene: &Scene, origin: Vec3) -> Vec<GpuLight> {
    let all = scene.lights().map(|(_, light, world)| GpuLight::new(light, world, origin));
    let mut lights: Vec<_> = all.filter(|light| light.intensity != Vec3::ZERO).collect();
    if lights.len() > MAX_LIGHTS {
        lights.sort_by(|a, b| b.intensity.element_sum().total_cmp(&a.intensity.element_sum()));
        lights.truncate(MAX_LIGHTS);
    }
    lights
}

/// The environment's key light, or a directional light that outshines it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Caster {
    /// Towards the light.
    pub direction: Vec3,
    /// The width of a penumbra for each unit of distance.
    pub softness: f32,
    /// Its part of the environment's diffuse light; none for a punctual light.
    pub environment_light: Vec3,
    /// Its index among the punctual lights.
    pub punctual: Option<usize>,
    /// Its share of the light on open ground.
    pub ground_share: f32,
}

impl Caster {
    pub fn new(settings: &Settings, lights: &[GpuLight]) -> Self {
        let key = settings.environment.key_light();
        let environment_light = key.light * settings.environment_intensity;
        let overhead = key.overhead.element_sum() * settings.environment_intensity;
        let share = |part: f32, rest: f32| (part / (part + rest).max(1e-9)).clamp(0.0, 1.0);
        let suns = lights.iter().enumerate();
        match suns.max_by(|a, b| a.1.sunlight().total_cmp(&b.1.sunlight())) {
            Some((index, sun)) if sun.sunlight() > environment_light.element_sum() => Self {
                direction: sun.place.truncate(),
                softness: 0.03,
                environment_light: Vec3::ZERO,
                punctual: Some(index),
                ground_share: share(sun.sunlight() * sun.place.y.max(0.0), overhead),
            },
            _ => {
                let on_ground = environment_light.element_sum() * key.direction.y;
                Self {
                    direction: Quat::from_rotation_y(settings.environment_rotation) * key.direction,
                    softness: key.angular_radius.clamp(0.03, 0.3),
                    environment_light,
                    punctual: None,
                    ground_share: share(on_ground, overhead - on_ground),
                }
            }
        }
    }
}
