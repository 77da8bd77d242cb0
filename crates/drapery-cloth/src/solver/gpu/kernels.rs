//! The compute pipelines, and the device that they run on.

use std::sync::{Arc, OnceLock};

use wgpu::util::DeviceExt;
use wgpu::{BufferBindingType, BufferUsages};

use super::faults::Scopes;
use super::source::source;
use crate::error::Error;

#[derive(Debug, Clone, Copy)]
pub(super) enum Kernel {
    Bend,
    Gather,
    Sweep,
    PushSurfaces,
    PushParticles,
    Barrier,
    WriteMirror,
    WriteVertices,
}

/// In the order of [`Kernel`].
const ENTRY_POINTS: [&str; 8] = [
    "bend",
    "gather",
    "sweep",
    "push_surfaces",
    "push_particles",
    "barrier",
    "write_mirror",
    "write_vertices",
];

/// The binding that selects the substep by its offset.
pub(super) const SUBSTEP_BINDING: usize = 2;

/// See [`Cloth::observe_dispatches`](crate::Cloth::observe_dispatches).
type Observer = dyn Fn(&mut wgpu::ComputePass, Option<&'static str>) + Send + Sync;

/// The GPU solver's shaders, compiled for one device. Clones share them, so any number of cloths
/// can [use them](crate::Cloth::use_kernels) with no further compiling.
#[derive(Clone)]
pub struct Kernels {
    pub(crate) observer: Arc<Observer>,
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    pub(super) solver_layout: wgpu::BindGroupLayout,
    pub(super) piece_layout: wgpu::BindGroupLayout,
    pipelines: Arc<[wgpu::ComputePipeline]>,
    /// The first thing that went wrong. The kernels are not trusted after it.
    failure: Arc<OnceLock<String>>,
}

impl std::fmt::Debug for Kernels {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Kernels").field("failure", &self.failure.get()).finish_non_exhaustive()
    }
}

impl Kernels {
    /// Compiles every kernel. If one fails, now or later, cloths fall back to the CPU with a warning.
    ///
    /// # Errors
    /// [`Error::Gpu`] if the device has less than WebGPU's default limits.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self, Error> {
        let limits = device.limits();
        if limits.max_storage_buffers_per_shader_stage < 8
            || limits.max_compute_workgroup_storage_size < 16384
        {
            return Err(Error::Gpu(
                "the device lacks compute shaders with WebGPU's default limits".into(),
            ));
        }
        Ok(Self::compile(device, queue, &source()))
    }

    /// Whether `adapter` is worth trying. A software adapter is not; nor OpenGL, which may have no
    /// compute shaders; nor DirectX 12, whose built-in compiler refuses the kernels.
    pub fn suit(adapter: &wgpu::AdapterInfo) -> bool {
        // Browsers do not give the device's type.
        let software = ["swiftshader", "llvmpipe", "basic render"]
            .iter()
            .any(|name| adapter.name.to_lowercase().contains(name));
        !software
            && adapter.device_type != wgpu::DeviceType::Cpu
            && !matches!(adapter.backend, wgpu::Backend::Gl | wgpu::Backend::Dx12)
    }

    pub(super) fn compile(device: &wgpu::Device, queue: &wgpu::Queue, source: &str) -> Self {
        let scopes = Scopes::open(device);
        let uniform = BufferBindingType::Uniform;
        let [read, write] = [true, false].map(|read_only| BufferBindingType::Storage { read_only });
        let solver_layout = layout(
            device,
            &[uniform, uniform, uniform, read, read, read, write, write, write, write],
        );
        let piece_layout = layout(device, &[uniform, write]);
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some("cloth"),
            source: wgpu::ShaderSource::Wgsl(source.into()),
        });
        let pipeline = |(index, entry_point): (usize, &'static str)| {
            let groups = [Some(&solver_layout), Some(&piece_layout)];
            let count = if index == Kernel::WriteVertices as usize { 2 } else { 1 };
            let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts: &groups[..count],
                ..Default::default()
            });
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry_point),
                layout: Some(&layout),
                module: &module,
                entry_point: Some(entry_point),
                // Clearing a tile that is about to be filled would cost as much as filling it.
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            })
        };
        Self {
            observer: Arc::new(|_, _| ()),
            pipelines: ENTRY_POINTS.into_iter().enumerate().map(pipeline).collect(),
            solver_layout,
            piece_layout,
            device: device.clone(),
            queue: queue.clone(),
            failure: Arc::new(scopes.close().map(OnceLock::from).unwrap_or_default()),
        }
    }

    /// Whether all has gone well so far.
    pub(crate) fn check(&self) -> Result<(), Error> {
        self.failure.get().map_or(Ok(()), |cause| Err(Error::Gpu(cause.clone())))
    }

    /// Records a failure, unless there has been one.
    pub(super) fn fail(&self, cause: impl ToString) -> Error {
        Error::Gpu(self.failure.get_or_init(|| cause.to_string()).clone())
    }

    /// Runs `work` on the device. Errors that it raises there become the kernels' failure, and do
    /// not reach the device's own handler, which by default panics.
    pub(super) fn guarded<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        self.check()?;
        let scopes = Scopes::open(&self.device);
        let result = work();
        scopes.close().map_or(result, |cause| Err(self.fail(cause)))
    }

    pub(super) fn dispatch(&self, pass: &mut wgpu::ComputePass, kernel: Kernel, workgroups: u32) {
        (self.observer)(pass, Some(ENTRY_POINTS[kernel as usize]));
        pass.set_pipeline(&self.pipelines[kernel as usize]);
        pass.dispatch_workgroups(workgroups, 1, 1);
    }

    /// The most bytes in one storage buffer.
    pub(super) fn largest_buffer(&self) -> u64 {
        let limits = self.device.limits();
        limits.max_buffer_size.min(limits.max_storage_buffer_binding_size)
    }

    /// A storage buffer of at least `bytes` zeros.
    pub(super) fn storage(
        &self,
        what: &str,
        bytes: u64,
        usage: BufferUsages,
    ) -> Result<wgpu::Buffer, Error> {
        if bytes > self.largest_buffer() {
            let [needed, allowed] = [bytes, self.largest_buffer()].map(|bytes| bytes >> 20);
            return Err(Error::Gpu(format!(
                "the {what} need {needed} MiB and the device allows {allowed}"
            )));
        }
        Ok(self.buffer(what, bytes, usage | BufferUsages::STORAGE | BufferUsages::COPY_DST))
    }

    pub(super) fn uniform<T>(&self) -> wgpu::Buffer {
        self.buffer(
            "cloth parameters",
            size_of::<T>() as u64,
            BufferUsages::UNIFORM | BufferUsages::COPY_DST,
        )
    }

    pub(super) fn buffer(&self, label: &str, bytes: u64, usage: BufferUsages) -> wgpu::Buffer {
        let size = bytes.max(1).next_multiple_of(16);
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// Each substep up to `last`, one to a dynamic offset, and the offsets' stride.
    pub(super) fn moments(&self, last: u32) -> (wgpu::Buffer, u32) {
        let stride = self.device.limits().min_uniform_buffer_offset_alignment;
        let words: Vec<u32> = (0..=last)
            .flat_map(|substep| std::iter::repeat_n(substep, stride as usize / 4))
            .collect();
        let contents = bytemuck::cast_slice(&words);
        let descriptor = wgpu::util::BufferInitDescriptor {
            label: Some("substeps"),
            contents,
            usage: BufferUsages::UNIFORM,
        };
        (self.device.create_buffer_init(&descriptor), stride)
    }

    pub(super) fn bind(
        &self,
        layout: &wgpu::BindGroupLayout,
        buffers: &[&wgpu::Buffer],
    ) -> wgpu::BindGroup {
        let entry = |(binding, &buffer)| {
            let size = wgpu::BufferSize::new(16).filter(|_| binding == SUBSTEP_BINDING);
            let resource =
                wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: 0, size });
            wgpu::BindGroupEntry { binding: binding as u32, resource }
        };
        let entries: Vec<_> = buffers.iter().enumerate().map(entry).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("cloth"),
            layout,
            entries: &entries,
        })
    }
}

fn layout(device: &wgpu::Device, buffers: &[BufferBindingType]) -> wgpu::BindGroupLayout {
    let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry {
        binding: binding as u32,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer {
            ty,
            has_dynamic_offset: binding == SUBSTEP_BINDING,
            min_binding_size: None,
        },
        count: None,
    };
    let entries: Vec<_> = buffers.iter().enumerate().map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: Some("cloth"),
        entries: &entries,
    })
}
