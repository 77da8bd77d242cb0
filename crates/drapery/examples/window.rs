//! Draws a stage inside a winit and wgpu loop of your own. Drag the cloth with the mouse.
//!
//! `drapery::viewer` has ready-made gestures, and `drapery::render::Screen` a ready-made surface.

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use drapery::glam::Vec2;
use drapery::render::{Background, Quality, Renderer, Settings, wgpu};
use drapery::{Grab, Orbit, SheetSpec, Stage, builtin, cloth::Fabric};
use winit::application::ApplicationHandler;
use winit::event::{ElementState, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

struct App {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    renderer: Renderer,
    settings: Settings,
    stage: Stage,
    orbit: Orbit,
    cursor: Vec2,
    grab: Option<Grab>,
    last_frame: Instant,
}

impl App {
    async fn open(window: Arc<Window>) -> Result<Self> {
        let descriptor =
            wgpu::InstanceDescriptor::new_with_display_handle(Box::new(window.clone()));
        let instance = wgpu::Instance::new(descriptor);
        let surface = instance.create_surface(window.clone())?;
        let options = wgpu::RequestAdapterOptions {
            compatible_surface: Some(&surface),
            ..Default::default()
        };
        let adapter = instance.request_adapter(&options).await?;
        let (device, queue) = adapter.request_device(&Default::default()).await?;
        let [width, height] = window.inner_size().into();
        let configuration =
            surface.get_default_config(&adapter, width, height).ok_or("no usable surface")?;
        surface.configure(&device, &configuration);

        let mut stage = Stage::new();
        stage.use_device(&device, &queue)?;
        stage.add_model(&builtin::table());
        stage.add_sheet(SheetSpec::fitted().with_resolution(48), Fabric::COTTON)?;
        let mut orbit = Orbit::default();
        orbit.frame_entities(stage.scene(), stage.scene().roots(), width as f32 / height as f32);
        let mut settings = Settings::default();
        settings.quality = Quality::interactive(&device);
        settings.background = Background::from_srgb([240, 238, 234]);

        Ok(Self {
            renderer: Renderer::new(&device, &queue),
            cursor: Vec2::ZERO,
            grab: None,
            last_frame: Instant::now(),
            window,
            surface,
            configuration,
            device,
            queue,
            settings,
            stage,
            orbit,
        })
    }

    fn handle(&mut self, event: WindowEvent) -> Result<()> {
        if let WindowEvent::CursorMoved { position, .. } = event {
            self.cursor = Vec2::new(position.x as f32, position.y as f32);
        }
        let size = Vec2::new(self.configuration.width as f32, self.configuration.height as f32);
        let ray = self.stage.scene().pixel_ray(&self.orbit.view(), self.cursor, size);
        match (event, self.grab) {
            (WindowEvent::MouseInput { state: ElementState::Pressed, .. }, None) => {
                self.grab = self.stage.grab(ray);
            }
            (WindowEvent::CursorMoved { .. }, Some(grab)) => self.stage.drag(grab, ray)?,
            (WindowEvent::MouseInput { .. } | WindowEvent::Focused(false), Some(grab)) => {
                self.stage.release(grab);
                self.grab = None;
            }
            (WindowEvent::Resized(size), _) if size.width > 0 && size.height > 0 => {
                [self.configuration.width, self.configuration.height] = size.into();
                self.surface.configure(&self.device, &self.configuration);
            }
            (WindowEvent::RedrawRequested, _) => self.draw()?,
            _ => {}
        }
        Ok(())
    }

    fn draw(&mut self) -> Result<()> {
        self.window.request_redraw();
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        self.stage.step(elapsed.as_secs_f32())?;
        self.stage.share_vertices(&mut self.renderer)?;

        let wgpu::CurrentSurfaceTexture::Success(frame) = self.surface.get_current_texture() else {
            self.surface.configure(&self.device, &self.configuration);
            return Ok(());
        };
        let target = frame.texture.create_view(&Default::default());
        self.renderer.render(self.stage.scene(), &self.orbit.view(), &self.settings, &target)?;
        self.queue.present(frame);
        Ok(())
    }
}

/// The app once its window is open, or what went wrong.
struct Shell(Option<Result<App>>);

impl ApplicationHandler for Shell {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let open = || {
            let window = event_loop.create_window(Window::default_attributes())?;
            pollster::block_on(App::open(window.into()))
        };
        if self.0.get_or_insert_with(open).is_err() {
            event_loop.exit();
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(Ok(app)) = &mut self.0 else { return };
        if event == WindowEvent::CloseRequested {
            event_loop.exit();
        } else if let Err(error) = app.handle(event) {
            self.0 = Some(Err(error));
            event_loop.exit();
        }
    }
}

fn main() -> Result<()> {
    let mut shell = Shell(None);
    EventLoop::new()?.run_app(&mut shell)?;
    shell.0.transpose().map(drop)
}
