//! Turns a scene and a camera into a picture.

mod frame;
mod lights;
mod pass;
mod stage;
mod target;
mod targets;

use std::sync::{Arc, Mutex, PoisonError};

use drapery_scene::{Aabb, Entity, Revision, Scene, View};
use glam::{Mat4, Vec4};

use self::frame::Frame;
use self::lights::Caster;
use self::pass::Recorder;
use self::stage::{FrameUniform, Stage};
pub use self::target::Target;
use self::targets::Targets;
use crate::bindings::Layouts;
use crate::error::Warnings;
use crate::overlay::Stroke;
use crate::pipelines::Pipelines;
use crate::resources::{self, MirroredBuffer, Uploader};
use crate::scene_data::SceneData;
use crate::{Environment, Error, Quality, Readback, Settings, brdf_table};

/// The scene, the light, the ground, the focus and the quality.
type ShadowInputs = (Revision, Caster, Option<Vec4>, Option<Aabb>, Quality);

/// Draws scenes on one device.
///
/// It keeps a copy of the last scene drawn, sends only what has changed since, and frees what is no
/// longer drawn. After losing a device, make another: nothing is kept here alone.
pub struct Renderer {
    uploader: Uploader,
    fixtures: Arc<Fixtures>,
    common: Arc<Mutex<Common>>,
    targets: Targets,
    data: SceneData,
    strokes: MirroredBuffer<Stroke>,
    environment: Option<(Environment, wgpu::TextureView)>,
    /// All that the shadow maps depended on when they were last drawn.
    shadows: Option<ShadowInputs>,
    /// The entities of the last call to [`Self::replace_overrides`].
    replaceable: Vec<Entity>,
    warnings: Warnings,
}

/// What one frame cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Calls that drew meshes, over all passes.
    pub draw_calls: u32,
    /// Copies of primitives drawn, over all passes.
    pub instances: u64,
    /// Bytes of meshes, instances, poses, materials, images and overlay sent to the device.
    pub uploaded_bytes: u64,
}

/// The viewpoints of a frame's passes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Camera {
    Main,
    /// The main camera, seeing what lies behind glass.
    Backdrop,
    Light,
    Ground,
}

/// What never changes.
struct Fixtures {
    layouts: Layouts,
    frame: wgpu::Buffer,
    /// `View` in frame.wgsl, for each [`Camera`].
    cameras: [wgpu::Buffer; 4],
    brdf_table: wgpu::TextureView,
    /// Fills the bindings that a pass does not read.
    blank: wgpu::TextureView,
    smooth: wgpu::Sampler,
    nearest: wgpu::Sampler,
}

/// What [siblings](Renderer::sibling) share. Holding it is also the right to write the fixtures' buffers.
#[derive(Default)]
struct Common {
    pipelines: Pipelines,
    /// The last to be uploaded.
    environment: Option<(Environment, wgpu::TextureView)>,
}

impl Fixtures {
    fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let uniform = |size: usize| {
            device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("frame uniform"),
                size: size as u64,
                usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            })
        };
        let blank = resources::sampled_texture("blank", [1, 1], wgpu::TextureFormat::Rgba8Unorm);
        Self {
            layouts: Layouts::new(device),
            frame: uniform(size_of::<FrameUniform>()),
            cameras: std::array::from_fn(|_| uniform(size_of::<[Vec4; 5]>())),
            brdf_table: brdf_table::upload(device, queue),
            blank: resources::filled_texture(device, queue, &blank, &[255; 4]),
            smooth: device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                mipmap_filter: wgpu::MipmapFilterMode::Linear,
                ..Default::default()
            }),
            nearest: device.create_sampler(&Default::default()),
        }
    }

    fn aim(&self, queue: &wgpu::Queue, camera: Camera, matrix: Mat4) {
        let backdrop = Vec4::splat(f32::from(camera == Camera::Backdrop));
        let uniform = [matrix.x_axis, matrix.y_axis, matrix.z_axis, matrix.w_axis, backdrop];
        queue.write_buffer(&self.cameras[camera as usize], 0, bytemuck::cast_slice(&uniform));
    }
}

impl Renderer {
    /// A renderer on any device that meets WebGL2's limits. It needs no optional feature.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self::with(device, queue, Fixtures::new(device, queue).into(), Arc::default())
    }

    /// A renderer for another scene on the same device. The two compile each shader only once.
    #[must_use]
    pub fn sibling(&self) -> Self {
        let Uploader { device, queue, .. } = &self.uploader;
        Self::with(device, queue, self.fixtures.clone(), self.common.clone())
    }

    fn with(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        fixtures: Arc<Fixtures>,
        common: Arc<Mutex<Common>>,
    ) -> Self {
        Self {
            uploader: Uploader::new(device, queue),
            data: SceneData::new(&fixtures.blank),
            fixtures,
            common,
            targets: Targets::default(),
            strokes: MirroredBuffer::EMPTY,
            environment: None,
            shadows: None,
            replaceable: Vec::new(),
            warnings: Warnings::new(),
        }
    }

    /// Draws `scene` as `view` sees it over the whole of `target`, and submits the work.
    ///
    /// # Errors
    /// [`Error::Unsuitable`] for a target that cannot be drawn into or a vertex buffer that is too
    /// short, and [`Error::TooLarge`] for a mesh beyond the device's limits. Nothing is drawn then.
    pub fn render<'a>(
        &mut self,
        scene: &Scene,
        view: &View,
        settings: &Settings,
        target: impl Into<Target<'a>>,
    ) -> Result<Stats, Error> {
        let target = target.into();
        target.check()?;
        self.uploader.bytes = 0;
        let Self { uploader, fixtures, data, warnings, .. } = self;
        data.follow(uploader, &fixtures.layouts, scene, settings.overlay.wireframe, warnings)?;
        self.strokes.set(uploader, "the overlay", settings.overlay.strokes.clone())?;
        let Uploader { device, queue, bytes, .. } = &*uploader;

        let mut common = self.common.lock().unwrap_or_else(PoisonError::into_inner);
        let Common { pipelines, environment: latest } = &mut *common;
        let [width, height] = target.size();
        let stage = Stage::new(scene, data, view, settings, width as f32 / height as f32);
        let uniform = stage.uniform(view, settings, target.size());
        queue.write_buffer(&fixtures.frame, 0, bytemuck::bytes_of(&uniform));
        fixtures.aim(queue, Camera::Main, stage.camera);
        fixtures.aim(queue, Camera::Backdrop, stage.camera);
        fixtures.aim(queue, Camera::Light, stage.shadow_camera());
        fixtures.aim(
            queue,
            Camera::Ground,
            stage.ground.map_or(Mat4::IDENTITY, Stage::ground_camera),
        );

        let is_stale = |(old, _): &mut (Environment, _)| *old != settings.environment;
        self.environment.take_if(is_stale);
        let (_, environment) = self.environment.get_or_insert_with(|| {
            latest.take_if(is_stale);
            let upload =
                || (settings.environment.clone(), settings.environment.upload(device, queue));
            latest.get_or_insert_with(upload).clone()
        });
        let shadows = (settings.shadows && !data.has_overrides()).then(|| {
            (scene.revision(), stage.caster, stage.ground, settings.focus, settings.quality)
        });
        let shadows_hold = shadows.is_some() && self.shadows == shadows;
        self.shadows = shadows;

        let encoder = device.create_command_encoder(&Default::default());
        let stats = Stats { uploaded_bytes: *bytes, ..Stats::default() };
        let recorder = Recorder { device, fixtures, data, pipelines, encoder, stats };
        let (targets, strokes, stage) = (&mut self.targets, self.strokes.slice(), &stage);
        let mut frame =
            Frame { recorder, targets, environment, strokes, scene, view, settings, stage, target };
        frame.record(shadows_hold);
        queue.submit([frame.recorder.encoder.finish()]);
        Ok(frame.recorder.stats)
    }

    /// Draws a picture of `[width, height]` pixels, and starts bringing it to main memory.
    ///
    /// # Errors
    /// [`Error::PictureSize`] or [`Error::TooLarge`], which state the limit, and those of
    /// [`render`](Self::render).
    pub fn capture(
        &mut self,
        scene: &Scene,
        view: &View,
        settings: &Settings,
        size: [u32; 2],
    ) -> Result<Readback, Error> {
        let limits = &self.uploader.limits;
        let limit = limits.max_texture_dimension_2d;
        if size.iter().any(|side| !(1..=limit).contains(side)) {
            return Err(Error::PictureSize { width: size[0], height: size[1], limit });
        }
        // The multisampled copy is the largest, and drivers bound textures much as they do buffers.
        let samples = u64::from(targets::Detail::from(settings.quality).samples);
        resources::check_size(
            "a picture of this size",
            Readback::bytes(size) * samples,
            limits.max_buffer_size,
        )?;
        let texture = self.uploader.device.create_texture(&wgpu::TextureDescriptor {
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            ..resources::sampled_texture("capture", size, wgpu::TextureFormat::Rgba8Unorm)
        });
        self.render(scene, view, settings, &texture.create_view(&Default::default()))?;
        Ok(Readback::start(&self.uploader.device, &self.uploader.queue, &texture))
    }

    /// Draws `entity` from the caller's own buffer, in place of its mesh's positions and normals
    /// and of any skin or morph, until it is despawned or [restored](Self::restore_vertices).
    ///
    /// The buffer holds six `f32` for each vertex of each primitive in turn: a position and a
    /// normal, in the entity's space. It is read anew each frame. Keep the scene's mesh within a
    /// tenth of the scene's size of it, since clip planes and shadows follow the scene's bounds.
    ///
    /// # Errors
    /// [`Error::Unsuitable`] if the buffer lacks `VERTEX` usage.
    pub fn override_vertices(
        &mut self,
        entity: Entity,
        vertices: &wgpu::Buffer,
    ) -> Result<(), Error> {
        if !vertices.usage().contains(wgpu::BufferUsages::VERTEX) {
            return Err(Error::Unsuitable { cause: "the buffer lacks VERTEX usage".to_owned() });
        }
        self.data.set_override(entity, Some(vertices.clone()));
        Ok(())
    }

    /// [Overrides](Self::override_vertices) these entities, and restores any others that the last
    /// call named. A solver that calls this before each frame leaves nothing stale behind, even when
    /// another solver with another scene takes its place.
    ///
    /// # Errors
    /// As for `override_vertices`.
    pub fn replace_overrides(&mut self, buffers: &[(Entity, &wgpu::Buffer)]) -> Result<(), Error> {
        let named = buffers.iter().map(|&(entity, _)| entity).collect();
        for entity in std::mem::replace(&mut self.replaceable, named) {
            if !self.replaceable.contains(&entity) {
                self.restore_vertices(entity);
            }
        }
        buffers.iter().try_for_each(|&(entity, buffer)| self.override_vertices(entity, buffer))
    }

    /// Draws `entity` from its mesh again.
    pub fn restore_vertices(&mut self, entity: Entity) {
        self.data.set_override(entity, None);
    }

    /// What could not be drawn as asked, such as an image that was scaled down, since the last
    /// call.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings).into_iter().collect()
    }
}
