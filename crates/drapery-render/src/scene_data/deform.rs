//! Skins and morph targets, laid out in float textures for vertex.wgsl.

use drapery_scene::{Drawable, Geometry, MorphTarget};
use glam::{Affine3A, Mat4, Vec3, Vec4};

use crate::Error;
use crate::bindings::{self, Layouts};
use crate::resources::{self, Uploader};

/// A primitive's rest data: a header, then for each vertex its (joint, weight) pairs, two to a
/// texel, and each target's offsets to position, normal and tangent.
pub(super) fn upload_shape(
    uploader: &mut Uploader,
    layouts: &Layouts,
    geometry: &Geometry,
) -> Result<Option<wgpu::BindGroup>, Error> {
    let targets = &geometry.morph_targets;
    let needed = |target| offsets(target).iter().rposition(|offsets| !offsets.is_empty());
    let per_target = targets.iter().filter_map(needed).max().map_or(0, |last| last + 1);
    let target_count = if per_target == 0 { 0 } else { targets.len() };
    let header = [2 * geometry.influences.len(), target_count, per_target, 0];
    let per_vertex = header[0] + target_count * per_target;
    if per_vertex == 0 {
        return Ok(None);
    }
    // The shader may read, and ignore, two texels past the last.
    let length = 1 + per_vertex as u64 * geometry.positions.len() as u64 + 2;
    let view = array_texture(uploader, "a mesh's skin and morph targets", length)?;

    let mut texels = vec![Vec4::from(header.map(|count| count as f32))];
    for vertex in 0..geometry.positions.len() {
        for set in &geometry.influences {
            let (joints, weights) = (set.joints[vertex].map(f32::from), set.weights[vertex]);
            texels.extend(
                [0, 2].map(|i| Vec4::new(joints[i], weights[i], joints[i + 1], weights[i + 1])),
            );
        }
        let all = targets.iter().flat_map(|target| offsets(target).into_iter().take(per_target));
        texels.extend(all.map(|offsets| offsets.get(vertex).unwrap_or(&Vec3::ZERO).extend(0.0)));
    }
    fill(uploader, &view, texels);
    let resource = wgpu::BindingResource::TextureView(&view);
    Ok(Some(bindings::bind(&uploader.device, &layouts.shape, [resource])))
}

fn offsets(target: &MorphTarget) -> [&[Vec3]; 3] {
    [&target.positions, &target.normals, &target.tangents]
}

/// Every entity's joints, three rows each, and the (target, weight) of each morph that is in use.
pub(super) struct Poses(Vec<Vec4>);

impl Poses {
    pub fn new() -> Self {
        // No joint starts at 0, which stands for no skin.
        Self(vec![Vec4::ZERO])
    }

    /// Returns where the joints start, where the morphs start, and how many morphs there are.
    pub fn add(&mut self, drawable: &Drawable) -> [u32; 3] {
        let joints = if drawable.joint_matrices().is_empty() { 0 } else { self.0.len() };
        self.0.extend(drawable.joint_matrices().iter().flat_map(rows));
        let morphs = self.0.len();
        let active =
            drawable.morph_weights().iter().enumerate().filter(|(_, weight)| **weight != 0.0);
        self.0.extend(active.map(|(target, &weight)| Vec4::new(target as f32, weight, 0.0, 0.0)));
        let count = self.0.len() - morphs;
        [joints, if count == 0 { 0 } else { morphs }, count].map(|index| index as u32)
    }

    pub fn upload(
        self,
        uploader: &mut Uploader,
        view: &mut wgpu::TextureView,
    ) -> Result<(), Error> {
        if self.0.len() > 1 {
            if !(self.0.len()..4 * self.0.len()).contains(&capacity(view)) {
                *view =
                    array_texture(uploader, "the joints and morph weights", self.0.len() as u64)?;
            }
            fill(uploader, view, self.0);
        }
        Ok(())
    }
}

pub(super) fn rows(matrix: &Affine3A) -> [Vec4; 3] {
    [0, 1, 2].map(|row| Mat4::from(*matrix).row(row))
}

fn array_texture(
    uploader: &Uploader,
    what: &'static str,
    length: u64,
) -> Result<wgpu::TextureView, Error> {
    let side = u64::from(uploader.limits.max_texture_dimension_2d);
    resources::check_size(
        what,
        16 * length,
        (16 * side * side).min(uploader.limits.max_buffer_size),
    )?;
    let size = [length.min(side) as u32, length.div_ceil(side) as u32];
    let descriptor = resources::sampled_texture(what, size, wgpu::TextureFormat::Rgba32Float);
    Ok(uploader.device.create_texture(&descriptor).create_view(&Default::default()))
}

fn capacity(view: &wgpu::TextureView) -> usize {
    view.texture().width() as usize * view.texture().height() as usize
}

fn fill(uploader: &mut Uploader, view: &wgpu::TextureView, mut texels: Vec<Vec4>) {
    texels.resize(capacity(view), Vec4::ZERO);
    uploader.write_level(view.texture(), 0, bytemuck::cast_slice(&texels));
}
