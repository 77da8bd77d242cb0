//! The window's surface, and the panels and picture that are painted on it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use drapery::render::{Error, Gpu, Screen, ScreenFrame};
use egui::emath::GuiRounding;
use egui::{ClippedPrimitive, Context, Rect, TexturesDelta, ViewportId};
use egui_wgpu::{RendererOptions, ScreenDescriptor};
use winit::event::WindowEvent;
use winit::window::Window;

use super::blit::Blit;
use super::panels::{self, Panels};
use super::picture::Picture;
use super::session::Session;

/// How long to wait before trying again to draw into a window that is hidden.
const HIDDEN_WAIT: Duration = Duration::from_millis(250);

/// All that lives and dies with a graphics device.
pub struct Display {
    screen: Screen,
    window: Arc<Window>,
    input: egui_winit::State,
    painter: egui_wgpu::Renderer,
    picture: Picture,
    blit: Blit,
    opened: Instant,
}

impl Display {
    pub fn open(window: &Arc<Window>) -> Result<Self, Error> {
        let open = |backends| {
            let mut descriptor =
                wgpu::InstanceDescriptor::new_with_display_handle(Box::new(window.clone()));
            descriptor.backends = backends;
            let (instance, window) = (wgpu::Instance::new(descriptor.with_env()), window.clone());
            pollster::block_on(Screen::open(instance, move || window.clone().into()))
        };
        let screen = open(wgpu::Backends::PRIMARY).or_else(|_| open(wgpu::Backends::SECONDARY));
        let screen = screen.map_err(|error| match error {
            // With no driver at all, wgpu fails as early as the surface.
            Error::Surface { cause } => Error::NoAdapter { cause },
            error => error,
        })?;

        let (context, device) = (Context::default(), screen.gpu().device());
        panels::install_theme(&context);
        let (scale, side) = (window.scale_factor(), device.limits().max_texture_dimension_2d);
        let (scale, side) = (Some(scale as f32), Some(side as usize));
        let input = egui_winit::State::new(context, ViewportId::ROOT, window, scale, None, side);
        let options = RendererOptions { dithering: false, ..RendererOptions::default() };
        let painter = egui_wgpu::Renderer::new(device, screen.format(), options);
        let (picture, blit) = (Picture::new(device), Blit::new(device, screen.format()));
        Ok(Self {
            screen,
            window: window.clone(),
            input,
            painter,
            picture,
            blit,
            opened: Instant::now(),
        })
    }

    pub fn gpu(&self) -> &Gpu {
        self.screen.gpu()
    }

    pub fn context(&self) -> &Context {
        self.input.egui_ctx()
    }

    /// Physical pixels to a logical one.
    pub fn scale(&self) -> f32 {
        egui_winit::pixels_per_point(self.context(), &self.window)
    }

    pub fn age(&self) -> Duration {
        self.opened.elapsed()
    }

    /// Tells the panels of an event, and returns whether it calls for a frame.
    pub fn on_event(&mut self, event: &WindowEvent) -> bool {
        self.input.on_window_event(&self.window, event).repaint
    }

    /// Lays out the panels and paints the window. Returns how long the next frame can wait.
    pub fn frame(&mut self, session: &mut Session, panels: &mut Panels) -> Result<Duration, Error> {
        let Some(frame) = self.screen.frame(self.window.inner_size().into())? else {
            return Ok(HIDDEN_WAIT);
        };
        let (context, input) = (self.context().clone(), self.input.take_egui_input(&self.window));
        let output = context.run_ui(input, |ui| panels.show(ui, session, &self.picture));
        self.input.handle_platform_output(&self.window, output.platform_output);
        let scale = output.pixels_per_point;
        session.graphics.scale = scale;

        let (gpu, pixels) = (self.screen.gpu(), (panels.picture() * scale).round_to_pixels(1.0));
        let picture_wait = self.picture.refresh(gpu.device(), session, pixels.size());
        let shapes = context.tessellate(output.shapes, scale);
        self.paint(&frame, &shapes, output.textures_delta, pixels, scale);
        self.window.pre_present_notify();
        frame.present();

        let panel_waits = output.viewport_output.values().map(|viewport| viewport.repaint_delay);
        Ok(panel_waits.fold(picture_wait, Duration::min))
    }

    fn paint(
        &mut self,
        frame: &ScreenFrame,
        shapes: &[ClippedPrimitive],
        mut textures: TexturesDelta,
        picture: Rect,
        pixels_per_point: f32,
    ) {
        let (device, queue) = (self.screen.gpu().device(), self.screen.gpu().queue());
        for (id, deltas) in textures.set.drain() {
            deltas.iter().for_each(|delta| self.painter.update_texture(device, queue, id, delta));
        }
        let size_in_pixels = [frame.view().texture().width(), frame.view().texture().height()];
        let screen = ScreenDescriptor { size_in_pixels, pixels_per_point };
        let mut encoder = device.create_command_encoder(&Default::default());
        let uploads = self.painter.update_buffers(device, queue, &mut encoder, shapes, &screen);
        let [r, g, b, a] = panels::BACKGROUND.to_normalized_gamma_f32().map(f64::from);
        let attachment = wgpu::RenderPassColorAttachment {
            view: frame.view(),
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }),
                ..Default::default()
            },
        };
        let pass = wgpu::RenderPassDescriptor {
            label: Some("panels"),
            color_attachments: &[Some(attachment)],
            ..Default::default()
        };
        let mut pass = encoder.begin_render_pass(&pass).forget_lifetime();
        self.blit.draw(&mut pass, self.picture.view(), picture);
        self.painter.render(&mut pass, shapes, &screen);
        drop(pass);
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
        textures.free.drain().for_each(|id| self.painter.free_texture(&id));
    }
}
