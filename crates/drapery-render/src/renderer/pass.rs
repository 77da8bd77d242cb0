//! One render pass, and the draws that it can make.

use std::ops::Range;

use drapery_scene::Topology;
use wgpu::{BindingResource, Face, FrontFace, PrimitiveTopology};

use super::{Fixtures, Stats};
use crate::bindings;
use crate::pipelines::{Attachments, Pipelines, Program, STREAMS, Variant};
use crate::scene_data::{Batch, GpuGeometry, GpuMaterial, SceneData};
use crate::shader::Features;

/// What a pass draws into. All are cleared first.
#[derive(Clone, Copy, Default)]
pub(super) struct Canvas<'a> {
    pub color: Option<&'a wgpu::TextureView>,
    /// The format of `color`, if it is not its texture's.
    pub format: Option<wgpu::TextureFormat>,
    pub resolve: Option<&'a wgpu::TextureView>,
    pub depth: Option<&'a wgpu::TextureView>,
    pub clear: wgpu::Color,
}

impl<'a> Canvas<'a> {
    pub fn color(view: &'a wgpu::TextureView) -> Self {
        Self { color: Some(view), ..Self::default() }
    }

    pub fn depth(view: &'a wgpu::TextureView) -> Self {
        Self { depth: Some(view), ..Self::default() }
    }
}

/// Records a frame's passes.
pub(super) struct Recorder<'a> {
    pub device: &'a wgpu::Device,
    pub fixtures: &'a Fixtures,
    pub data: &'a SceneData,
    pub pipelines: &'a mut Pipelines,
    pub encoder: wgpu::CommandEncoder,
    pub stats: Stats,
}

pub(super) struct Pass<'r, 'a> {
    recorder: &'r mut Recorder<'a>,
    pass: wgpu::RenderPass<'static>,
    attachments: Attachments,
}

impl<'a> Recorder<'a> {
    pub fn pass(&mut self, canvas: Canvas, frame: &wgpu::BindGroup) -> Pass<'_, 'a> {
        let keep = |wanted| if wanted { wgpu::StoreOp::Store } else { wgpu::StoreOp::Discard };
        let color = canvas.color.map(|view| wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: canvas.resolve,
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Clear(canvas.clear),
                store: keep(canvas.resolve.is_none()),
            },
        });
        let depth_ops =
            wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: keep(color.is_none()) };
        let descriptor = wgpu::RenderPassDescriptor {
            color_attachments: if color.is_some() { std::slice::from_ref(&color) } else { &[] },
            depth_stencil_attachment: canvas.depth.map(|view| {
                wgpu::RenderPassDepthStencilAttachment {
                    view,
                    depth_ops: Some(depth_ops),
                    stencil_ops: None,
                }
            }),
            ..Default::default()
        };
        let mut pass = self.encoder.begin_render_pass(&descriptor).forget_lifetime();
        pass.set_bind_group(0, frame, &[]);
        let attachments = Attachments {
            color: canvas.format.or(canvas.color.map(|view| view.texture().format())),
            depth: canvas.depth.is_some(),
            samples: canvas.color.map_or(1, |view| view.texture().sample_count()),
        };
        Pass { recorder: self, pass, attachments }
    }
}

/// How a batch is to be drawn.
#[derive(Clone, Copy)]
pub(super) struct Style {
    pub program: Program,
    /// The frame's own features.
    pub features: Features,
    /// The faces that are left out of a single-sided material, and of a double-sided one.
    pub cull: [Option<Face>; 2],
}

impl Style {
    pub fn new(program: Program, features: Features) -> Self {
        Self { program, features, cull: [Some(Face::Back), None] }
    }

    pub fn both_sides(program: Program) -> Self {
        Self { program, features: Features::NONE, cull: [None; 2] }
    }
}

impl Pass<'_, '_> {
    fn set_pipeline(&mut self, variant: Variant) {
        let Recorder { device, fixtures, pipelines, .. } = &mut *self.recorder;
        self.pass.set_pipeline(pipelines.get(device, &fixtures.layouts, variant, self.attachments));
    }

    /// Runs a program that makes its own vertices, on up to two textures.
    pub fn draw(&mut self, program: Program, features: Features, inputs: &[&wgpu::TextureView]) {
        self.set_pipeline(Variant::plain(program, features));
        let Recorder { device, fixtures, .. } = *self.recorder;
        if let Some(layout) = program.inputs(&fixtures.layouts) {
            let exact = *layout == fixtures.layouts.nearest_inputs;
            let sampler =
                BindingResource::Sampler(if exact { &fixtures.nearest } else { &fixtures.smooth });
            let input =
                |i| BindingResource::TextureView(inputs.get(i).copied().unwrap_or(&fixtures.blank));
            self.pass.set_bind_group(
                1,
                &bindings::bind(device, layout, [input(0), input(1), sampler]),
                &[],
            );
        }
        self.pass.draw(0..if program == Program::Ground { 4 } else { 3 }, 0..1);
    }

    pub fn draw_strokes(&mut self, strokes: wgpu::BufferSlice, count: u32) {
        self.pass.set_vertex_buffer(0, strokes);
        for features in [Features::HIDDEN, Features::NONE] {
            self.set_pipeline(Variant::plain(Program::Overlay, features));
            self.pass.draw(0..4, 0..count);
        }
    }

    pub fn draw_batch(&mut self, batch: &Batch, style: Style, runs: &[Range<u32>]) {
        let data = self.recorder.data;
        let (geometry, material) = (data.geometry(batch), data.material(batch));
        let wire = style.program == Program::Wire;
        let indices = if wire { geometry.edges.as_ref() } else { Some(&geometry.indices) };
        let (Some(indices), Some(instances), [_, ..]) = (indices, data.instances.slice(), runs)
        else {
            return;
        };
        let streams = streams(batch, geometry, material);
        let variant = variant(batch, geometry, material, style, &streams);
        self.set_pipeline(variant);
        if variant.slots.is_some() {
            self.pass.set_bind_group(1, &material.bind_group, &[]);
        }
        if variant.features.has(Features::DEFORMED) {
            self.pass.set_bind_group(2, geometry.shape.as_ref(), &[]);
        }
        self.pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
        let own_vertices =
            batch.key.vertices.as_ref().map(|(buffer, offset)| buffer.slice(offset..));
        self.pass.set_vertex_buffer(0, own_vertices.unwrap_or(geometry.vertices.slice(..)));
        self.pass.set_vertex_buffer(1, instances);
        let used =
            STREAMS.iter().zip(streams).filter(|((feature, _), _)| variant.features.has(*feature));
        for (slot, buffer) in (2..).zip(used.filter_map(|(_, buffer)| buffer)) {
            self.pass.set_vertex_buffer(slot, buffer.slice(..));
        }
        for run in runs {
            self.pass.draw_indexed(0..(indices.size() / 4) as u32, 0, run.clone());
            self.recorder.stats.draw_calls += 1;
            self.recorder.stats.instances += run.len() as u64;
        }
    }
}

/// The buffer for each of [`STREAMS`] that the mesh has and the material reads.
type Streams<'a> = [Option<&'a wgpu::Buffer>; 6];

fn streams<'a>(batch: &Batch, geometry: &'a GpuGeometry, material: &GpuMaterial) -> Streams<'a> {
    let oriented = Features::NORMAL_MAP | Features::CLEARCOAT_NORMAL_MAP | Features::ANISOTROPY;
    let use_tangents =
        material.features.has(oriented) && geometry.has_normals && batch.key.vertices.is_none();
    let uv = |index: usize| geometry.uvs.get(*material.uv_sets.get(index)? as usize)?.as_ref();
    let tangents = geometry.tangents.as_ref().filter(|_| use_tangents);
    [tangents, geometry.colors.as_ref(), uv(0), uv(1), uv(2), uv(3)]
}

fn variant(
    batch: &Batch,
    geometry: &GpuGeometry,
    material: &GpuMaterial,
    style: Style,
    streams: &Streams,
) -> Variant {
    let own_vertices = batch.key.vertices.is_some();
    let has_normals = geometry.has_normals || own_vertices;
    let present =
        STREAMS.iter().zip(streams).map(|((feature, _), buffer)| feature.when(buffer.is_some()));
    let attributes = present.fold(Features::NONE, |all, feature| all | feature);
    let alpha = material.features & (Features::MASK | Features::BLEND);
    let triangles = geometry.topology == Topology::Triangles;
    let surface = match style.program {
        // glTF leaves points and lines with no normals unlit.
        Program::Lit if !triangles && !has_normals => Some(alpha | attributes | Features::UNLIT),
        Program::Lit => Some(material.features | attributes | Features::NORMALS.when(has_normals)),
        Program::Wire => None,
        _ => (alpha != Features::NONE).then_some(alpha | attributes),
    };
    let topology = match geometry.topology {
        Topology::Triangles if style.program != Program::Wire => PrimitiveTopology::TriangleList,
        Topology::Points => PrimitiveTopology::PointList,
        _ => PrimitiveTopology::LineList,
    };
    let deformed = Features::DEFORMED.when(geometry.shape.is_some() && !own_vertices);
    Variant {
        program: style.program,
        features: style.features | deformed | surface.unwrap_or_default(),
        slots: surface.map(|_| material.slots),
        primitive: wgpu::PrimitiveState {
            topology,
            front_face: if batch.key.mirrored { FrontFace::Cw } else { FrontFace::Ccw },
            cull_mode: style.cull[usize::from(material.source.double_sided)],
            ..Default::default()
        },
    }
}
