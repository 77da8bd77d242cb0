use std::sync::LazyLock;

use drapery_render::{Environment, Gpu, Renderer, Settings, Stats, ToneMap, wgpu};
use drapery_scene::{Camera, Entity, Geometry, Material, Pixels, Scene, View};
use glam::{Quat, UVec2, Vec3};

use crate::shapes::mesh;

pub const SIZE: u32 = 64;
pub const CLEAR: [u8; 4] = [0; 4];
pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];

/// A new device with no more than WebGL2 promises.
pub fn webgl2_gpu() -> Gpu {
    // OpenGL devices on one adapter share their state, so each test opens its own.
    let any = Gpu::headless_blocking().unwrap();
    let limits = wgpu::Limits::downlevel_webgl2_defaults();
    pollster::block_on(Gpu::with_limits(any.adapter(), limits)).unwrap()
}

/// A scene seen from +Z, four units across, in a uniform environment of 0.5 with no tone mapping.
pub struct Rig {
    pub gpu: Gpu,
    pub renderer: Renderer,
    pub scene: Scene,
    pub view: View,
    pub settings: Settings,
    pub size: u32,
}

impl Rig {
    pub fn new() -> Self {
        static GREY: LazyLock<Environment> =
            LazyLock::new(|| Environment::from_fn(|_| Vec3::splat(0.5)));
        let gpu = webgl2_gpu();
        let mut settings = Settings::new(GREY.clone());
        (settings.tone_map, settings.shadows) = (ToneMap::None, false);
        let view = View::new(Camera::orthographic(2.0), Vec3::Z * 10.0, Quat::IDENTITY);
        let renderer = Renderer::new(gpu.device(), gpu.queue());
        Self { gpu, renderer, scene: Scene::new(), view, settings, size: SIZE }
    }

    pub fn add(&mut self, geometry: Geometry, material: Material, position: Vec3) -> Entity {
        let entity = self.scene.spawn_mesh(mesh(geometry, material));
        self.scene.set_position(entity, position).unwrap();
        entity
    }

    pub fn picture(&mut self) -> Picture {
        let readback =
            self.renderer.capture(&self.scene, &self.view, &self.settings, [self.size; 2]);
        self.gpu.check().unwrap_or_else(|error| panic!("{error}"));
        let picture = Picture { pixels: readback.unwrap().wait().unwrap(), view: self.view };
        if let Some(folder) = std::env::var_os("DRAPERY_PICTURES") {
            let name = format!("{}.png", std::thread::current().name().unwrap().replace("::", "-"));
            let (path, rgba) = (std::path::Path::new(&folder).join(name), picture.pixels.rgba());
            image::save_buffer(path, rgba, self.size, self.size, image::ColorType::Rgba8).unwrap();
        }
        picture
    }

    pub fn texture(
        &self,
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> wgpu::TextureView {
        let texture = self.gpu.device().create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: SIZE, height: SIZE, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        });
        texture.create_view(&Default::default())
    }

    pub fn stats(&mut self) -> Stats {
        let target =
            self.texture(wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureUsages::RENDER_ATTACHMENT);
        let stats = self.renderer.render(&self.scene, &self.view, &self.settings, &target).unwrap();
        self.gpu.check().unwrap();
        stats
    }
}

pub struct Picture {
    pub pixels: Pixels,
    view: View,
}

impl Picture {
    /// The pixel at which a point of the world appears.
    pub fn at(&self, point: impl Into<Vec3>) -> [u8; 4] {
        let size = UVec2::new(self.pixels.width(), self.pixels.height());
        let pixel = self.view.project(point.into(), size.as_vec2()).unwrap().as_uvec2();
        self.all()[(pixel.y * size.x + pixel.x) as usize]
    }

    /// The red light that a point of the world sends, if there is no tone mapping.
    pub fn light_at(&self, point: impl Into<Vec3>) -> f32 {
        linear(self.at(point)[0])
    }

    pub fn all(&self) -> &[[u8; 4]] {
        self.pixels.rgba().as_chunks().0
    }

    /// The mean difference between two pictures' bytes.
    pub fn difference(&self, other: &Self) -> f32 {
        let pairs = self.pixels.rgba().iter().zip(other.pixels.rgba());
        pairs.map(|(a, b)| f32::from(a.abs_diff(*b))).sum::<f32>() / self.pixels.rgba().len() as f32
    }
}

pub fn linear(byte: u8) -> f32 {
    let value = f32::from(byte) / 255.0;
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

#[track_caller]
pub fn assert_near(found: f32, expected: f32, tolerance: f32) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}
