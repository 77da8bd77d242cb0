//! A window or canvas to draw into.

use wgpu::CurrentSurfaceTexture as Current;

use crate::{Error, Gpu, Target};

/// A surface that follows its window's size, and rebuilds itself when it is outdated or lost.
pub struct Screen {
    instance: wgpu::Instance,
    window: Box<dyn Fn() -> wgpu::SurfaceTarget<'static>>,
    gpu: Gpu,
    /// `None` between losing a surface and making the next.
    surface: Option<wgpu::Surface<'static>>,
    configuration: wgpu::SurfaceConfiguration,
    configured: bool,
}

/// The next picture of a [`Screen`]. Draw into it, then present it.
pub struct ScreenFrame {
    texture: wgpu::SurfaceTexture,
    view: wgpu::TextureView,
    queue: wgpu::Queue,
}

impl Screen {
    /// Opens a device that can draw into the window that `window` returns. It is asked again
    /// whenever the surface has to be rebuilt.
    ///
    /// # Errors
    /// [`Error::Surface`] or [`Error::NoAdapter`].
    pub async fn open(
        instance: wgpu::Instance,
        window: impl Fn() -> wgpu::SurfaceTarget<'static> + 'static,
    ) -> Result<Self, Error> {
        let surface = instance.create_surface(window()).map_err(failed)?;
        let gpu = Gpu::open(&instance, Some(&surface)).await?;
        let configuration = surface.get_default_config(gpu.adapter(), 1, 1);
        let mut configuration =
            configuration.ok_or_else(|| failed("the adapter cannot reach it"))?;
        let offered = surface.get_capabilities(gpu.adapter());
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        let format = offered.formats.iter().find(|format| plain.contains(format));
        configuration.format = format.copied().unwrap_or(configuration.format);
        configuration.present_mode = wgpu::PresentMode::AutoVsync;
        let see_through = wgpu::CompositeAlphaMode::PreMultiplied;
        if cfg!(target_arch = "wasm32") && offered.alpha_modes.contains(&see_through) {
            configuration.alpha_mode = see_through;
        }
        let (window, surface) = (Box::new(window), Some(surface));
        Ok(Self { instance, window, gpu, surface, configuration, configured: false })
    }

    /// The device that draws into it.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The format of its frames.
    pub fn format(&self) -> wgpu::TextureFormat {
        self.configuration.format
    }

    /// The next frame, for a window of `size` pixels, cut down to the device's limit. `None` means
    /// that there is nothing to draw into just now, as when the window is hidden: try again later.
    ///
    /// # Errors
    /// [`Error::Device`] if the device has failed, or [`Error::Surface`].
    pub fn frame(&mut self, size: [u32; 2]) -> Result<Option<ScreenFrame>, Error> {
        self.gpu.check()?;
        if size.contains(&0) {
            return Ok(None);
        }
        let size = size.map(|side| side.min(self.gpu.device().limits().max_texture_dimension_2d));
        self.configured &= size == [self.configuration.width, self.configuration.height];
        [self.configuration.width, self.configuration.height] = size;
        for _ in 0..2 {
            let Some(surface) = self.ready_surface()? else { break };
            let current = surface.get_current_texture();
            self.configured = matches!(current, Current::Success(_) | Current::Occluded);
            match current {
                Current::Success(texture) | Current::Suboptimal(texture) => {
                    let view = texture.texture.create_view(&Default::default());
                    return Ok(Some(ScreenFrame {
                        texture,
                        view,
                        queue: self.gpu.queue().clone(),
                    }));
                }
                Current::Timeout | Current::Occluded => break,
                Current::Outdated => {}
                Current::Lost => self.surface = None,
                Current::Validation => {
                    return self.gpu.check().and(Err(failed("it gave no frame")));
                }
            }
        }
        Ok(None)
    }

    fn ready_surface(&mut self) -> Result<Option<&wgpu::Surface<'static>>, Error> {
        let surface = match self.surface.take() {
            Some(surface) => surface,
            None => self.instance.create_surface((self.window)()).map_err(failed)?,
        };
        let surface = &*self.surface.insert(surface);
        if !self.configured {
            self.configured = configure(surface, self.gpu.device(), &self.configuration)?;
        }
        self.gpu.check().map(|()| self.configured.then_some(surface))
    }
}

/// Returns false if another thread kept the queue busy, as one that loads a model may.
#[cfg(not(target_arch = "wasm32"))]
fn configure(
    surface: &wgpu::Surface,
    device: &wgpu::Device,
    configuration: &wgpu::SurfaceConfiguration,
) -> Result<bool, Error> {
    use wgpu::wgc::present::ConfigureSurfaceError::GpuWaitTimeout;

    let scope = device.push_error_scope(wgpu::ErrorFilter::Validation);
    surface.configure(device, configuration);
    let Some(error) = pollster::block_on(scope.pop()) else { return Ok(true) };
    let mut causes = std::iter::successors(Some(&error as &dyn std::error::Error), |e| e.source());
    match causes.any(|cause| matches!(cause.downcast_ref(), Some(GpuWaitTimeout))) {
        true => Ok(false),
        false => Err(Error::Device { cause: error.to_string() }),
    }
}

#[cfg(target_arch = "wasm32")]
fn configure(
    surface: &wgpu::Surface,
    device: &wgpu::Device,
    configuration: &wgpu::SurfaceConfiguration,
) -> Result<bool, Error> {
    surface.configure(device, configuration);
    Ok(true)
}

impl ScreenFrame {
    /// The texture, for drawing more over the scene.
    pub fn view(&self) -> &wgpu::TextureView {
        &self.view
    }

    /// Shows it.
    pub fn present(self) {
        self.queue.present(self.texture);
    }
}

impl<'a> From<&'a ScreenFrame> for Target<'a> {
    fn from(frame: &'a ScreenFrame) -> Self {
        frame.view().into()
    }
}

fn failed(cause: impl ToString) -> Error {
    Error::Surface { cause: cause.to_string() }
}
