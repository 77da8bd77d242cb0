//! Which cloths the solver takes as one piece, and which of their vertices it moves.
//!
//! Cloths that share a seam are one piece, with their trims. The solver sees only what is cloth:
//! buttons, a second wall and the detail of a dense mesh ride on that.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use drapery_cloth::{ClothMesh, Fabric};
use drapery_geom::{Bvh, components, smooth_normals};
use drapery_scene::{Aabb, Entity};
use glam::{Affine3A, Vec2, Vec3};

use super::binding::Binding;
use crate::Unit;
use crate::error::Result;
use crate::garment::{Embedding, SEAM_TOLERANCE, Welded, without_trims};

/// Cloths share a seam if their hems meet at this many points.
const SEAM_POINTS: usize = 2;

#[derive(Debug)]
pub(super) struct Piece {
    pub members: Vec<Member>,
    /// What is simulated, in the scene's space.
    pub mesh: Arc<ClothMesh>,
    /// `None` if every vertex is simulated.
    proxy: Option<Proxy>,
}

#[derive(Debug)]
pub(super) struct Member {
    pub entity: Entity,
    /// Its share of the piece's vertices, as they are shown.
    pub vertices: Range<usize>,
    /// What the piece was made from.
    rest: Arc<ClothMesh>,
    fabric: Fabric,
}

#[derive(Debug)]
struct Proxy {
    /// The shown vertex that each simulated one is, in rising order.
    simulated: Vec<u32>,
    embedding: Embedding,
}

/// The cloths of each piece, in the order of the first of each.
pub(super) fn group(bindings: &[Binding]) -> Vec<Vec<&Binding>> {
    let numbered = || (0..).zip(bindings);
    let hems: Vec<(u32, Vec3)> =
        numbered().flat_map(|(i, it)| it.hem.iter().map(move |&at| (i, at))).collect();
    let tree = Bvh::new(hems.iter().map(|it| Aabb::new(it.1, it.1)));
    let mut links = Vec::new();
    for (index, binding) in numbered() {
        let tolerance = SEAM_TOLERANCE * Aabb::from_points(binding.hem.iter().copied()).diagonal();
        let mut meetings = vec![0; if binding.hem.is_empty() { 0 } else { index as usize }];
        for region in binding.hem.iter().map(|&at| Aabb::new(at, at).padded(tolerance)) {
            let meet = |point: usize| {
                let count = meetings
                    .get_mut(hems[point].0 as usize)
                    .filter(|_| region.contains(hems[point].1));
                count.into_iter().for_each(|count| *count += 1);
            };
            tree.query(|bounds| bounds.intersects(&region), meet);
        }
        links.extend((0..).zip(meetings).filter(|it| it.1 >= SEAM_POINTS).map(|it| [it.0, index]));
        let host = binding.host.and_then(|host| numbered().find(|it| it.1.entity == host));
        links.extend(host.map(|host| [host.0, index]));
    }
    let mut groups = vec![Vec::new(); bindings.len()];
    for (binding, first) in bindings.iter().zip(components(bindings.len(), links)) {
        groups[first as usize].push(binding);
    }
    groups.retain(|group| !group.is_empty());
    groups
}

impl Piece {
    pub fn new(group: &[&Binding]) -> Result<Self> {
        let (mut members, mut points, mut triangles) = (Vec::new(), Vec::new(), Vec::new());
        let mut shown = Vec::new();
        for &Binding { entity, rest, fabric, simulated, .. } in group {
            let shift = |triangle: &[u32; 3]| triangle.map(|vertex| vertex + points.len() as u32);
            triangles.extend(simulated.as_deref().unwrap_or(rest.triangles()).iter().map(shift));
            shown.extend(rest.triangles().iter().map(shift));
            let vertices = points.len()..points.len() + rest.positions().len();
            members.push(Member { entity: *entity, vertices, rest: rest.clone(), fabric: *fabric });
            points.extend(rest.positions());
        }
        let as_it_is = |members| Ok(Self { members, mesh: group[0].rest.clone(), proxy: None });
        if group[0].is_generated() && group.len() == 1 {
            return as_it_is(members);
        }
        let surface = Welded::new(&points, &triangles);
        let mut is_cloth = without_trims(&surface).into_iter();
        triangles.retain(|_| is_cloth.next() == Some(true));
        if group.len() == 1 && !group[0].is_worn() && triangles.len() == shown.len() {
            return as_it_is(members);
        }

        let mut is_used = vec![false; points.len()];
        triangles.as_flattened().iter().for_each(|&vertex| is_used[vertex as usize] = true);
        let simulated: Vec<u32> =
            (0..points.len() as u32).filter(|&v| is_used[v as usize]).collect();
        let renumber = |vertex: u32| simulated.partition_point(|&it| it < vertex) as u32;
        triangles.as_flattened_mut().iter_mut().for_each(|vertex| *vertex = renumber(*vertex));

        let sewn: Vec<Vec3> = surface.firsts.iter().map(|&first| points[first as usize]).collect();
        let grain: Vec<Vec2> = group.iter().flat_map(|binding| binding.grain()).collect();
        let mut mesh = ClothMesh::new(pick(&sewn, &simulated), triangles)?
            .with_uvs(pick(&grain, &simulated))?
            .stuffed(group.iter().find_map(|it| it.rest.stuffing()))?;
        for member in members.iter().filter(|member| member.fabric != members[0].fabric) {
            let [start, end] =
                [member.vertices.start, member.vertices.end].map(|v| renumber(v as u32) as usize);
            if start < end {
                mesh = mesh.with_panel(start..end, member.fabric)?;
            }
        }
        let proxy = (simulated.len() < points.len()).then(|| Proxy {
            embedding: Embedding::new(
                (&sewn, &rest_normals(group, &sewn, &shown)),
                &simulated,
                mesh.triangles(),
            ),
            simulated,
        });
        Ok(Self { members, mesh: mesh.into(), proxy })
    }

    /// Whether [`new`](Self::new) would make the same of `group`. A lone cloth's fabric is not
    /// part of its mesh.
    pub fn is_of(&self, group: &[&Binding]) -> bool {
        let is_same = |(member, binding): (&Member, &&Binding)| {
            Arc::ptr_eq(&member.rest, &binding.rest)
                && (group.len() == 1 || member.fabric == binding.fabric)
        };
        self.members.len() == group.len() && self.members.iter().zip(group).all(is_same)
    }

    pub fn mesh_in_metres(&self, unit: Unit) -> Result<ClothMesh> {
        let to_metres = Affine3A::from_scale(Vec3::splat(unit.metres()));
        Ok(ClothMesh::clone(&self.mesh).transformed(to_metres)?)
    }

    /// Whether the solver's vertices are those of one entity's mesh.
    pub fn is_plain(&self) -> bool {
        self.members.len() == 1 && self.proxy.is_none()
    }

    /// The simulated vertex that a shown one is, or else is nearest to.
    pub fn lead(&self, shown: usize) -> usize {
        self.proxy.as_ref().map_or(shown, |proxy| proxy.embedding.leads[shown] as usize)
    }

    /// The shown vertex that a simulated one is.
    pub fn shown(&self, simulated: usize) -> usize {
        self.proxy.as_ref().map_or(simulated, |proxy| proxy.simulated[simulated] as usize)
    }

    /// The member that has a shown vertex, and that vertex's number in its mesh.
    pub fn owner(&self, shown: usize) -> (Entity, usize) {
        let member = &self.members[self.members.partition_point(|it| it.vertices.end <= shown)];
        (member.entity, shown - member.vertices.start)
    }

    /// The simulated vertices' values, among those of the shown ones.
    pub fn gather<T: Copy>(&self, shown: Vec<T>) -> Vec<T> {
        self.proxy.as_ref().map(|proxy| pick(&shown, &proxy.simulated)).unwrap_or(shown)
    }

    /// The shown positions and normals, from simulated ones that are `scale` times the scene's.
    pub fn pose<'a>(
        &self,
        points: &'a [Vec3],
        normals: &'a [Vec3],
        scale: f32,
    ) -> [Cow<'a, [Vec3]>; 2] {
        match &self.proxy {
            Some(proxy) => proxy.embedding.pose(points, normals, scale).map(Cow::Owned),
            None => [points, normals].map(Cow::Borrowed),
        }
    }
}

fn rest_normals(group: &[&Binding], points: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Vec3> {
    let modelled = group.iter().flat_map(|binding| {
        (0..binding.vertex_count())
            .map(|vertex| binding.normals.get(vertex).copied().unwrap_or_default())
    });
    modelled
        .zip(smooth_normals(points, triangles))
        .map(|(own, smooth)| own.normalize_or(smooth))
        .collect()
}

fn pick<T: Copy>(values: &[T], indices: &[u32]) -> Vec<T> {
    indices.iter().map(|&index| values[index as usize]).collect()
}
