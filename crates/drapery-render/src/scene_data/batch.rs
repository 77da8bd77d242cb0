//! Groups the copies of a primitive so that one call draws them all.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use drapery_scene::{Aabb, Drawable, Entity, Frustum, Material, Primitive, Revision, Scene};
use glam::{Affine3A, Vec3};

use super::deform::{self, Poses};
use super::geometry::VERTEX_STRIDE;
use crate::Error;

/// Instances are culled this many at a time.
const CLUSTER: usize = 64;
/// Culling splits a batch into at most this many calls.
const MAX_RUNS: u32 = 4;

#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub(crate) struct Instance {
    rows: [[f32; 4]; 3],
    pose: [u32; 3],
}

/// One copy of a primitive.
#[derive(Clone, Copy)]
pub(crate) struct Member {
    pub entity: Entity,
    pub bounds: Aabb,
    pub(super) instance: Instance,
}

impl Member {
    pub fn centre(&self) -> Vec3 {
        self.bounds.center().unwrap_or_default()
    }
}

/// What the copies in a batch share.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct BatchKey {
    pub(super) geometry: Revision,
    /// The material's address.
    pub(super) material: usize,
    pub mirrored: bool,
    /// The caller's own vertices, and the offset of this primitive's.
    pub vertices: Option<(wgpu::Buffer, u64)>,
}

/// A batch while it is being collected.
pub(super) struct Group<'a> {
    pub key: BatchKey,
    pub primitive: &'a Primitive,
    pub material: &'a Arc<Material>,
    pub members: Vec<Member>,
}

/// Every primitive that `scene` draws, grouped in order of first appearance.
pub(super) fn collect<'a>(
    scene: &'a Scene,
    overrides: &HashMap<Entity, wgpu::Buffer>,
    poses: &mut Poses,
) -> Result<Vec<Group<'a>>, Error> {
    let (mut groups, mut indices) = (Vec::<Group>::new(), HashMap::new());
    for drawable in scene.drawables() {
        let (entity, pose) = (drawable.entity(), poses.add(&drawable));
        let own_vertices = overrides.get(&entity);
        let rigid = pose == [0; 3];
        let posed_bounds = (!rigid).then(|| drawable.loose_bounds());
        let mut offset = 0;
        for (index, primitive) in drawable.mesh().primitives.iter().enumerate() {
            let vertices = own_vertices.map(|buffer| (buffer.clone(), offset));
            offset += primitive.geometry().positions.len() as u64 * VERTEX_STRIDE;
            if primitive.geometry().indices.is_empty() {
                continue;
            }
            let material = drawable.material(index);
            let skinned = vertices.is_none() && !primitive.geometry().influences.is_empty();
            for (placement, mirrored) in placements(&drawable, skinned) {
                let key = BatchKey {
                    geometry: primitive.geometry_id(),
                    material: Arc::as_ptr(material).addr(),
                    mirrored,
                    vertices: vertices.clone(),
                };
                let group = *indices.entry(key).or_insert_with_key(|key| {
                    groups.push(Group {
                        key: key.clone(),
                        primitive,
                        material,
                        members: Vec::new(),
                    });
                    groups.len() - 1
                });
                let bounds =
                    posed_bounds.unwrap_or_else(|| primitive.bounds().transformed(&placement));
                let instance = Instance { rows: deform::rows(&placement).map(Into::into), pose };
                groups[group].members.push(Member { entity, bounds, instance });
            }
        }
        if let Some(size) = own_vertices.map(wgpu::Buffer::size).filter(|&size| size < offset) {
            let cause =
                format!("{entity:?} needs {offset} bytes of vertices, and its buffer has {size}");
            return Err(Error::Unsuitable { cause });
        }
    }
    Ok(groups)
}

/// Where each copy of a primitive goes, and whether that turns it inside out.
fn placements<'a>(
    drawable: &'a Drawable,
    skinned: bool,
) -> impl Iterator<Item = (Affine3A, bool)> + 'a {
    let mirrors = |matrix: &Affine3A| matrix.matrix3.determinant() < 0.0;
    let root = drawable.joint_matrices().first();
    drawable.placements().iter().map(move |&placement| match root {
        Some(root) if skinned => (placement, mirrors(root)),
        Some(_) => (drawable.unbound_matrix(), mirrors(&drawable.unbound_matrix())),
        None => (placement, mirrors(&placement)),
    })
}

/// The copies of one primitive with one material.
pub(crate) struct Batch {
    pub key: BatchKey,
    /// Its part of the instance buffer.
    pub instances: Range<u32>,
    /// The bounds of each [`CLUSTER`] instances in turn.
    clusters: Vec<Aabb>,
}

impl Batch {
    /// Appends the group's members to `all`, neighbours together.
    pub(super) fn new(mut group: Group, all: &mut Vec<Member>) -> Self {
        cluster(&mut group.members);
        let bounds = |members: &[Member]| members.iter().map(|member| member.bounds).collect();
        let clusters = group.members.chunks(CLUSTER).map(bounds).collect();
        let start = all.len() as u32;
        all.append(&mut group.members);
        Self { key: group.key, instances: start..all.len() as u32, clusters }
    }

    /// The runs of instances that may be in view. Short gaps are drawn too, to save calls.
    pub fn visible(&self, frustum: &Frustum) -> Vec<Range<u32>> {
        // Bounds say little about vertices that the scene cannot see.
        let unbounded = self.key.vertices.is_some();
        let short_gap = self.instances.len() as u32 / MAX_RUNS;
        let mut runs: Vec<Range<u32>> = Vec::new();
        for (start, bounds) in self.instances.clone().step_by(CLUSTER).zip(&self.clusters) {
            if unbounded || frustum.intersects(bounds) {
                let end = self.instances.end.min(start + CLUSTER as u32);
                match runs.last_mut() {
                    Some(run) if start - run.end <= short_gap => run.end = end,
                    _ => runs.push(start..end),
                }
            }
        }
        runs
    }
}

/// Orders members as the leaves of a k-d tree, split at whole clusters.
fn cluster(members: &mut [Member]) {
    if members.len() > CLUSTER {
        let axis = Aabb::from_points(members.iter().map(Member::centre)).size().max_position();
        let middle = (members.len() / 2).next_multiple_of(CLUSTER);
        members
            .select_nth_unstable_by(middle, |a, b| a.centre()[axis].total_cmp(&b.centre()[axis]));
        let (low, high) = members.split_at_mut(middle);
        cluster(low);
        cluster(high);
    }
}
