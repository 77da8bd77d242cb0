//! Vertex data on the device.

use std::collections::BTreeSet;

use drapery_scene::{Geometry, Primitive, Revision, Topology};
use glam::Vec3;
use wgpu::BufferUsages;

use super::deform;
use crate::Error;
use crate::bindings::Layouts;
use crate::resources::Uploader;

/// A position and a normal.
pub(crate) const VERTEX_STRIDE: u64 = 24;

pub(crate) struct GpuGeometry {
    pub topology: Topology,
    pub vertices: wgpu::Buffer,
    pub has_normals: bool,
    pub indices: wgpu::Buffer,
    /// The triangles' edges, once a wireframe has been asked for.
    pub edges: Option<wgpu::Buffer>,
    pub tangents: Option<wgpu::Buffer>,
    pub colors: Option<wgpu::Buffer>,
    pub uvs: Vec<Option<wgpu::Buffer>>,
    /// Skin weights and morph targets.
    pub shape: Option<wgpu::BindGroup>,
    revision: Revision,
}

impl GpuGeometry {
    pub(super) fn new(
        uploader: &mut Uploader,
        layouts: &Layouts,
        primitive: &Primitive,
    ) -> Result<Self, Error> {
        let geometry = primitive.geometry();
        let colors = geometry.colors.first().map_or(&[][..], Vec::as_slice);
        let vertices = interleaved(geometry);
        Ok(Self {
            topology: geometry.topology,
            vertices: uploader.buffer("a mesh's vertices", BufferUsages::VERTEX, &vertices)?,
            has_normals: !geometry.normals.is_empty(),
            indices: uploader.buffer("a mesh's indices", BufferUsages::INDEX, &geometry.indices)?,
            edges: None,
            tangents: stream(uploader, &geometry.tangents)?,
            colors: stream(uploader, colors)?,
            uvs: geometry.uvs.iter().map(|set| stream(uploader, set)).collect::<Result<_, _>>()?,
            shape: deform::upload_shape(uploader, layouts, geometry)?,
            revision: primitive.vertex_revision(),
        })
    }

    /// Sends positions and normals again if they have been edited.
    pub(super) fn refresh(&mut self, uploader: &mut Uploader, primitive: &Primitive) {
        if self.revision != primitive.vertex_revision() {
            self.revision = primitive.vertex_revision();
            self.has_normals = !primitive.geometry().normals.is_empty();
            // They were made for the old shape; the shader will derive new ones.
            self.tangents = None;
            uploader.write(&self.vertices, &interleaved(primitive.geometry()));
        }
    }

    pub(super) fn add_edges(
        &mut self,
        uploader: &mut Uploader,
        geometry: &Geometry,
    ) -> Result<(), Error> {
        if self.edges.is_none() && self.topology == Topology::Triangles {
            let sides = geometry.triangles().iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
            let edges: BTreeSet<_> = sides.map(|(a, b)| [a.min(b), a.max(b)]).collect();
            let edges = Vec::from_iter(edges);
            self.edges = Some(uploader.buffer("a mesh's edges", BufferUsages::INDEX, &edges)?);
        }
        Ok(())
    }
}

fn interleaved(geometry: &Geometry) -> Vec<[Vec3; 2]> {
    let normal = |index: usize| geometry.normals.get(index).copied().unwrap_or_default();
    geometry.positions.iter().enumerate().map(|(index, &at)| [at, normal(index)]).collect()
}

fn stream<T: bytemuck::Pod>(
    uploader: &mut Uploader,
    data: &[T],
) -> Result<Option<wgpu::Buffer>, Error> {
    (!data.is_empty())
        .then(|| uploader.buffer("a mesh's attribute", BufferUsages::VERTEX, data))
        .transpose()
}
