//! Render pipelines, each compiled when it is first needed.

use std::collections::HashMap;

use wgpu::{BlendState, CompareFunction, PrimitiveTopology, VertexAttribute, VertexStepMode};

use crate::bindings::Layouts;
use crate::overlay::Stroke;
use crate::scene_data::{Instance, VERTEX_STRIDE};
use crate::shader::{self, Features, SlotSources};

pub(crate) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// What a pipeline draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Program {
    /// A mesh, lit.
    Lit,
    /// A mesh's depth alone.
    Depth,
    /// A mesh's height over the ground.
    Height,
    /// The pixels that a mesh covers.
    Silhouette,
    /// A mesh's edges.
    Wire,
    Sky,
    ScreenShade,
    GroundShade,
    Blur,
    Ground,
    Overlay,
    Halve,
    Present,
}

/// What a pass draws into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Attachments {
    pub color: Option<wgpu::TextureFormat>,
    pub depth: bool,
    pub samples: u32,
}

/// All that tells one pipeline from another, apart from its attachments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    pub program: Program,
    pub features: Features,
    /// `None` if no material is bound.
    pub slots: Option<SlotSources>,
    pub primitive: wgpu::PrimitiveState,
}

impl Variant {
    /// For the programs that draw a strip of their own making.
    pub fn plain(program: Program, features: Features) -> Self {
        let primitive = wgpu::PrimitiveState {
            topology: PrimitiveTopology::TriangleStrip,
            front_face: wgpu::FrontFace::Ccw,
            cull_mode: (program == Program::Ground).then_some(wgpu::Face::Back),
            ..Default::default()
        };
        Self { program, features, slots: None, primitive }
    }
}

#[derive(Default)]
pub(crate) struct Pipelines(HashMap<(Variant, Attachments), wgpu::RenderPipeline>);

impl Pipelines {
    pub fn get(
        &mut self,
        device: &wgpu::Device,
        layouts: &Layouts,
        variant: Variant,
        attachments: Attachments,
    ) -> &wgpu::RenderPipeline {
        let entry = self.0.entry((variant, attachments));
        entry.or_insert_with(|| compile(device, layouts, &variant, attachments))
    }
}

macro_rules! wgsl {
    ($($name:literal),*) => { &[$(include_str!(concat!("shaders/", $name, ".wgsl"))),*] };
}

impl Program {
    /// The sources, and the vertex and fragment entry points.
    fn shader(self) -> (&'static [&'static str], &'static str, &'static str) {
        let lit = wgsl!["vertex", "material", "environment", "brdf", "surface", "lighting"];
        let coverage = wgsl!["vertex", "material", "coverage"];
        match self {
            Self::Lit => (lit, "vertex", "fragment"),
            Self::Depth => (coverage, "vertex", "depth"),
            Self::Height => (coverage, "vertex", "height"),
            Self::Silhouette => (coverage, "vertex", "silhouette"),
            Self::Wire => (coverage, "vertex", "wire"),
            Self::Sky => (wgsl!["environment", "sky"], "whole_screen", "sky"),
            Self::ScreenShade => (wgsl!["shade"], "whole_screen", "screen"),
            Self::GroundShade => (wgsl!["shade"], "whole_screen", "ground"),
            Self::Blur => (wgsl!["shade"], "whole_screen", "blur"),
            Self::Ground => (wgsl!["ground"], "ground_corner", "ground_shadow"),
            Self::Overlay => (wgsl!["overlay"], "stroke_corner", "ink"),
            Self::Halve => (wgsl!["copy"], "whole_screen", "halve"),
            Self::Present => (wgsl!["copy"], "whole_screen", "present"),
        }
    }

    fn draws_meshes(self) -> bool {
        matches!(self, Self::Lit | Self::Depth | Self::Height | Self::Silhouette | Self::Wire)
    }

    /// The layout of the two textures that it reads, if it reads any.
    pub fn inputs(self, layouts: &Layouts) -> Option<&wgpu::BindGroupLayout> {
        match self {
            Self::ScreenShade | Self::GroundShade | Self::Blur => Some(&layouts.nearest_inputs),
            Self::Ground | Self::Halve | Self::Present => Some(&layouts.smooth_inputs),
            _ => None,
        }
    }
}

fn compile(
    device: &wgpu::Device,
    layouts: &Layouts,
    variant: &Variant,
    attachments: Attachments,
) -> wgpu::RenderPipeline {
    let Variant { program, features, slots, primitive } = *variant;
    let (sources, vertex, fragment) = program.shader();
    let mut source = shader::assemble(sources, features);
    if program.draws_meshes() {
        source += &slots.unwrap_or_default().wgsl(features);
    }
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: Some(fragment),
        source: wgpu::ShaderSource::Wgsl(source.into()),
    });
    let material = slots.map(|slots| &layouts.materials[slots.texture_count()]);
    let shape = features.has(Features::DEFORMED).then_some(&layouts.shape);
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: None,
        bind_group_layouts: &[Some(&layouts.frame), material.or(program.inputs(layouts)), shape],
        immediate_size: 0,
    });
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(fragment),
        layout: Some(&layout),
        vertex: wgpu::VertexState {
            module: &module,
            entry_point: Some(vertex),
            compilation_options: Default::default(),
            buffers: &vertex_buffers(variant),
        },
        primitive,
        depth_stencil: attachments.depth.then(|| depth_state(variant)),
        multisample: wgpu::MultisampleState { count: attachments.samples, ..Default::default() },
        fragment: Some(wgpu::FragmentState {
            module: &module,
            entry_point: Some(fragment),
            compilation_options: Default::default(),
            targets: attachments.color.map(|format| Some(color_state(variant, format))).as_slice(),
        }),
        multiview_mask: None,
        cache: None,
    })
}

fn depth_state(&Variant { program, features, .. }: &Variant) -> wgpu::DepthStencilState {
    let solid = program == Program::Lit && !features.has(Features::BLEND);
    let hidden = features.has(Features::HIDDEN);
    wgpu::DepthStencilState {
        format: DEPTH_FORMAT,
        depth_write_enabled: Some(solid || program == Program::Depth),
        depth_compare: Some(if hidden {
            CompareFunction::Less
        } else {
            CompareFunction::GreaterEqual
        }),
        stencil: Default::default(),
        bias: Default::default(),
    }
}

fn color_state(variant: &Variant, format: wgpu::TextureFormat) -> wgpu::ColorTargetState {
    let over = Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    let greatest = wgpu::BlendComponent {
        src_factor: wgpu::BlendFactor::One,
        dst_factor: wgpu::BlendFactor::One,
        operation: wgpu::BlendOperation::Max,
    };
    let blend = match variant.program {
        Program::Lit if variant.features.has(Features::BLEND) => over,
        Program::Wire | Program::Ground | Program::Overlay => over,
        Program::Height => Some(BlendState { color: greatest, alpha: greatest }),
        _ => None,
    };
    let colorless = variant.program == Program::Depth;
    let write_mask = if colorless { wgpu::ColorWrites::empty() } else { wgpu::ColorWrites::ALL };
    wgpu::ColorTargetState { format, blend, write_mask }
}

/// The optional vertex streams, in the order that they are bound after vertices and instances.
pub(crate) static STREAMS: [(Features, [VertexAttribute; 1]); 6] = [
    (Features::TANGENTS, wgpu::vertex_attr_array![6 => Float32x4]),
    (Features::COLORS, wgpu::vertex_attr_array![7 => Float32x4]),
    (Features::UV0, wgpu::vertex_attr_array![8 => Float32x2]),
    (Features::UV1, wgpu::vertex_attr_array![9 => Float32x2]),
    (Features::UV2, wgpu::vertex_attr_array![10 => Float32x2]),
    (Features::UV3, wgpu::vertex_attr_array![11 => Float32x2]),
];

fn vertex_buffers(variant: &Variant) -> Vec<Option<wgpu::VertexBufferLayout<'static>>> {
    const VERTEX: &[VertexAttribute] = &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3];
    const INSTANCE: &[VertexAttribute] =
        &wgpu::vertex_attr_array![2 => Float32x4, 3 => Float32x4, 4 => Float32x4, 5 => Uint32x3];
    const STROKE: &[VertexAttribute] =
        &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x4, 3 => Float32];
    let layout = |array_stride, step_mode, attributes| {
        Some(wgpu::VertexBufferLayout { array_stride, step_mode, attributes })
    };
    let mut buffers = Vec::new();
    if variant.program == Program::Overlay {
        buffers.push(layout(size_of::<Stroke>() as u64, VertexStepMode::Instance, STROKE));
    } else if variant.program.draws_meshes() {
        buffers.push(layout(VERTEX_STRIDE, VertexStepMode::Vertex, VERTEX));
        buffers.push(layout(size_of::<Instance>() as u64, VertexStepMode::Instance, INSTANCE));
        let used = STREAMS.iter().filter(|(feature, _)| variant.features.has(*feature));
        buffers
            .extend(used.map(|(_, one)| layout(one[0].format.size(), VertexStepMode::Vertex, one)));
    }
    buffers
}
