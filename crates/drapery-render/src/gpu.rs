//! Opens a device, for programs that have none of their own.

use std::sync::{Arc, OnceLock};

use crate::Error;

/// A wgpu device that records its failures, where wgpu by default would panic.
///
/// It has all of its adapter's limits, so compute shaders run on it if the adapter has them.
#[derive(Clone, Debug)]
pub struct Gpu {
    adapter: wgpu::Adapter,
    device: wgpu::Device,
    queue: wgpu::Queue,
    failure: Arc<OnceLock<String>>,
}

impl Gpu {
    /// Opens the fastest adapter, with no window. `WGPU_BACKEND` and `WGPU_POWER_PREF` steer the choice.
    ///
    /// # Errors
    /// [`Error::NoAdapter`], which says what to install.
    pub async fn headless() -> Result<Self, Error> {
        let open = async |backends| {
            let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
            descriptor.backends = backends;
            Self::open(&wgpu::Instance::new(descriptor.with_env()), None).await
        };
        // Merely starting OpenGL is slow, so it waits until nothing better is found.
        match open(wgpu::Backends::PRIMARY).await {
            Ok(gpu) => Ok(gpu),
            Err(error) => open(wgpu::Backends::SECONDARY).await.map_err(|_| error),
        }
    }

    /// [`headless`](Self::headless), for code that is not async.
    ///
    /// # Errors
    /// The same.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn headless_blocking() -> Result<Self, Error> {
        pollster::block_on(Self::headless())
    }

    pub(crate) async fn open(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface<'_>>,
    ) -> Result<Self, Error> {
        let fastest = wgpu::PowerPreference::HighPerformance;
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env().unwrap_or(fastest),
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = instance.request_adapter(&options).await.map_err(no_adapter)?;
        Self::with_limits(&adapter, adapter.limits()).await
    }

    /// Opens a device on `adapter` that keeps within `limits`.
    ///
    /// # Errors
    /// [`Error::NoAdapter`] if the adapter refuses.
    pub async fn with_limits(adapter: &wgpu::Adapter, limits: wgpu::Limits) -> Result<Self, Error> {
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("drapery"),
            required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits: limits,
            ..Default::default()
        };
        let (device, queue) = adapter.request_device(&descriptor).await.map_err(no_adapter)?;
        let failure = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (failure.clone(), failure.clone());
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            on_error.get_or_init(|| error.to_string());
        }));
        device.set_device_lost_callback(move |reason, message| {
            on_loss.get_or_init(|| format!("it was lost ({reason:?}) {message}"));
        });
        Ok(Self { adapter: adapter.clone(), device, queue, failure })
    }

    /// The adapter that was chosen.
    pub fn adapter(&self) -> &wgpu::Adapter {
        &self.adapter
    }

    /// The device.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// The device's queue.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// Whether all has gone well so far.
    ///
    /// # Errors
    /// [`Error::Device`] with the first failure: a lost device, exhausted memory or invalid use.
    pub fn check(&self) -> Result<(), Error> {
        self.failure.get().map_or(Ok(()), |cause| Err(Error::Device { cause: cause.clone() }))
    }
}

fn no_adapter(cause: impl ToString) -> Error {
    Error::NoAdapter { cause: cause.to_string() }
}
