//! Where the camera, the shadow's light and the ground stand in one frame.

use bytemuck::{Pod, Zeroable};
use drapery_scene::{Aabb, Frustum, Projection, Scene, View};
use glam::camera::rh::proj::directx;
use glam::{Mat4, Quat, Vec2, Vec3, Vec4};

use super::lights::{self, Caster, GpuLight};
use crate::scene_data::SceneData;
use crate::shader::MAX_LIGHTS;
use crate::{Background, Ground, Settings};

/// The margin round a focus, as a share of its size, in which its shadow falls on other things.
const SHADOW_ROOM: f32 = 0.5;

/// `Frame` in frame.wgsl.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct FrameUniform {
    clip_from_world: Mat4,
    world_from_clip: Mat4,
    shadow_from_world: Mat4,
    origin: Vec3,
    radius: f32,
    eye: Vec4,
    depth_plane: Vec4,
    key_direction: Vec3,
    shadow_softness: f32,
    key_light: Vec3,
    exposure: f32,
    background: Vec4,
    ground: Vec4,
    viewport: Vec2,
    environment_rotation: Vec2,
    environment_intensity: f32,
    ground_key_share: f32,
    light_count: u32,
    shadowed_light: u32,
    lights: [GpuLight; MAX_LIGHTS],
}

/// Matrices here take positions relative to `origin`, and reverse depth.
pub(super) struct Stage {
    pub camera: Mat4,
    /// In world space.
    pub frustum: Frustum,
    pub caster: Caster,
    /// The ground's middle and half its side.
    pub ground: Option<Vec4>,
    pub lights: Vec<GpuLight>,
    origin: Vec3,
    radius: f32,
}

impl Stage {
    pub fn new(
        scene: &Scene,
        data: &SceneData,
        view: &View,
        settings: &Settings,
        aspect: f32,
    ) -> Self {
        // Vertices from the caller's buffers may have run ahead of the scene's bounds.
        let slack = if data.has_overrides() { 0.1 } else { 0.005 };
        let bounds = data.bounds.padded(slack * data.bounds.diagonal());
        let focus = settings.focus.filter(|focus| focus.diagonal().is_normal());
        let shaded = focus.map_or(bounds, |it| it.padded(SHADOW_ROOM * it.size().max_element()));
        let origin = shaded.center().unwrap_or_default();
        let radius =
            Some(shaded.diagonal() / 2.0).filter(|radius| radius.is_normal()).unwrap_or(1.0);
        let ground = ground(scene, focus.unwrap_or(data.bounds), settings);

        let corners = ground.iter().flat_map(|ground| {
            [-1.0, 1.0].map(|side| ground.truncate() + Vec3::new(side, 0.0, side) * ground.w)
        });
        let marks = settings.overlay.strokes.iter().flat_map(|stroke| stroke.ends);
        let seen = bounds.merge(Aabb::from_points(corners.chain(marks))).non_empty();
        let (mut view, (mut near, far)) = (*view, view.clip_range(seen));
        // The near plane keeps a share of the far one's distance, which a far speck makes too much.
        if focus.is_some() {
            near = near.min(view.clip_range(Some(shaded)).0);
            view.camera.near = Some(near);
        }
        let projection = match view.camera.projection {
            Projection::Perspective { vertical_fov, .. } => {
                directx::perspective(vertical_fov, aspect, far, near)
            }
            Projection::Orthographic { half_height: y, .. } => {
                directx::orthographic(-y * aspect, y * aspect, -y, y, far, near)
            }
        };
        let lights = lights::punctual(scene, origin);
        Self {
            camera: projection * View { position: view.position - origin, ..view }.view_matrix(),
            frustum: view.frustum(aspect, seen),
            caster: Caster::new(settings, &lights),
            ground: ground.map(|ground| ground - origin.extend(0.0)),
            lights,
            origin,
            radius,
        }
    }

    /// Fits the scene's bounding sphere, seen from the light.
    pub fn shadow_camera(&self) -> Mat4 {
        let facing = Quat::from_rotation_arc(self.caster.direction, Vec3::Z);
        Mat4::from_translation(Vec3::Z / 2.0)
            * Mat4::from_scale(Vec3::new(1.0, 1.0, 0.5) / self.radius)
            * Mat4::from_quat(facing)
    }

    /// Flattens the scene onto the ground's texture, with u along X and v along Z.
    pub fn ground_camera(ground: Vec4) -> Mat4 {
        let flatten =
            Mat4::from_cols(Vec4::X, Vec4::ZERO, Vec4::NEG_Y, Vec4::new(0.0, 0.0, 0.5, 1.0));
        flatten
            * Mat4::from_scale(Vec3::splat(1.0 / ground.w))
            * Mat4::from_translation(-ground.truncate())
    }

    pub fn uniform(&self, view: &View, settings: &Settings, size: [u32; 2]) -> FrameUniform {
        let texture_from_clip = Mat4::from_translation(Vec3::new(0.5, 0.5, 0.0))
            * Mat4::from_scale(Vec3::new(0.5, -0.5, 1.0));
        let eye = view.position - self.origin;
        let mut lights = [GpuLight::zeroed(); MAX_LIGHTS];
        lights[..self.lights.len()].copy_from_slice(&self.lights);
        FrameUniform {
            clip_from_world: self.camera,
            world_from_clip: self.camera.as_dmat4().inverse().as_mat4(),
            shadow_from_world: texture_from_clip * self.shadow_camera(),
            origin: self.origin,
            radius: self.radius,
            eye: match view.camera.projection {
                Projection::Perspective { .. } => eye.extend(1.0),
                Projection::Orthographic { .. } => (-view.forward()).extend(0.0),
            },
            depth_plane: (view.forward() / (2.0 * self.radius)).extend(0.5),
            key_direction: self.caster.direction,
            shadow_softness: self.caster.softness,
            key_light: self.caster.environment_light,
            exposure: settings.exposure.max(1e-9),
            background: match settings.background {
                Background::Color(color) => color.extend(1.0),
                Background::Transparent => settings.behind_glass.extend(1.0),
                Background::Environment => Vec4::ZERO,
            },
            ground: self.ground.unwrap_or(Vec4::W),
            viewport: size.map(|side| side as f32).into(),
            environment_rotation: Vec2::from_angle(settings.environment_rotation),
            environment_intensity: settings.environment_intensity,
            ground_key_share: self.caster.ground_share,
            light_count: self.lights.len() as u32,
            shadowed_light: self.caster.punctual.unwrap_or(MAX_LIGHTS) as u32,
            lights,
        }
    }
}

/// The middle of the ground in world space, and half its side.
fn ground(scene: &Scene, bounds: Aabb, settings: &Settings) -> Option<Vec4> {
    let centre = bounds.center().filter(|_| settings.shadows && bounds.diagonal().is_normal())?;
    let level = match settings.ground {
        Ground::Lowest => scene.bounds()?.min().y,
        Ground::At(level) => level,
        Ground::None => return None,
    };
    let footprint = bounds.size().with_y(0.0).length() / 2.0;
    let half_side = 1.25 * footprint + 0.7 * (bounds.max().y - level).max(0.0);
    // Just under what rests on it, so that the two do not fight for the same depth.
    let middle = centre.with_y(level - 5e-4 * bounds.diagonal());
    Some(middle.extend(half_side)).filter(|ground| ground.is_finite() && half_side > 0.0)
}
