use std::cell::Cell;
use std::ops::ControlFlow;

use glam::{Mat3, Vec3, Vec4};

use super::{Bvh, VACANT, WIDTH};
use crate::ray::ShearedRay;
use crate::{Aabb, Ray, nearest};

/// A hierarchy over a triangle mesh. It keeps its own copy of the corners.
///
/// Ray tests are watertight and two-sided. A triangle with an index out of range or a corner that
/// is not finite is never hit.
#[derive(Clone, Debug, Default)]
pub struct TriangleBvh {
    tree: Bvh,
    /// One for each leaf of the tree.
    packs: Vec<Pack>,
}

/// Where a ray meets a mesh, or where the mesh is nearest to a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MeshHit {
    /// The triangle's index.
    pub triangle: usize,
    /// How far along the ray, or from the point.
    pub distance: f32,
    /// The weights of the triangle's corners. They sum to one.
    pub barycentric: Vec3,
}

/// Four triangles as `[corner][axis]`, a lane each.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
struct Pack {
    corners: [[Vec4; 3]; 3],
    triangles: [u32; WIDTH],
}

impl Pack {
    #[inline]
    fn triangle(&self, lane: usize) -> [Vec3; 3] {
        let corner = |[x, y, z]: &[Vec4; 3]| Vec3::new(x[lane], y[lane], z[lane]);
        [corner(&self.corners[0]), corner(&self.corners[1]), corner(&self.corners[2])]
    }
}

impl TriangleBvh {
    /// Builds the hierarchy of `triangles`, which index `positions`.
    pub fn new(positions: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        let bounds = |index| Aabb::from_points(corners(positions, triangles, index));
        let mut bvh = Self { tree: Bvh::new((0..triangles.len()).map(bounds)), packs: Vec::new() };
        bvh.fill_packs(positions, triangles);
        bvh
    }

    /// Follows vertices that moved, in linear time and with no allocation. `triangles` are those
    /// that the hierarchy was built from.
    pub fn refit(&mut self, positions: &[Vec3], triangles: &[[u32; 3]]) {
        self.tree.refit(|index| Aabb::from_points(corners(positions, triangles, index)));
        self.fill_packs(positions, triangles);
    }

    /// See [`Bvh::is_worn`].
    pub fn is_worn(&self) -> bool {
        self.tree.is_worn()
    }

    /// The box round all triangles.
    pub fn bounds(&self) -> Aabb {
        self.tree.bounds()
    }

    /// The first hit within `reach`.
    pub fn nearest_hit(&self, ray: &Ray, reach: f32) -> Option<MeshHit> {
        let mut nearest = None;
        self.cast(ray, reach, |hit, reach| {
            (nearest, *reach) = (Some(hit), hit.distance);
            ControlFlow::Continue(())
        });
        nearest
    }

    /// Some hit within `reach`, which is quicker to find than the first.
    pub fn any_hit(&self, ray: &Ray, reach: f32) -> Option<MeshHit> {
        let mut found = None;
        self.cast(ray, reach, |hit, _| {
            found = Some(hit);
            ControlFlow::Break(())
        });
        found
    }

    /// Every hit within `reach`, nearest first. A ray through an edge hits both its triangles.
    pub fn all_hits(&self, ray: &Ray, reach: f32) -> Vec<MeshHit> {
        let mut hits = Vec::new();
        self.cast(ray, reach, |hit, _| {
            hits.push(hit);
            ControlFlow::Continue(())
        });
        hits.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        hits
    }

    /// Visits the hits within `reach`, roughly nearest first. `visit` may shorten the reach, or
    /// break to end the search.
    #[inline]
    pub fn cast(
        &self,
        ray: &Ray,
        reach: f32,
        mut visit: impl FnMut(MeshHit, &mut f32) -> ControlFlow<()>,
    ) {
        let Some(sheared) = ShearedRay::new(ray) else { return };
        self.tree.cast_leaves(ray, reach, &self.packs, |leaf, reach| {
            let pack = &self.packs[leaf];
            let mut lanes = sheared.candidates(&pack.corners);
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize % WIDTH;
                lanes &= lanes - 1;
                if pack.triangles[lane] != VACANT
                    && let Some(hit) = sheared.intersect(pack.triangle(lane))
                    && hit.distance <= *reach
                {
                    let (distance, barycentric) = (hit.distance, hit.barycentric);
                    let triangle = pack.triangles[lane] as usize;
                    visit(MeshHit { triangle, distance, barycentric }, reach)?;
                }
            }
            ControlFlow::Continue(())
        });
    }

    /// Visits each triangle whose own box touches `region`.
    pub fn query_box(&self, region: &Aabb, mut visit: impl FnMut(usize)) {
        let overlaps = |bounds: &Aabb| region.intersects(bounds);
        self.tree.query_leaves(overlaps, |leaf| {
            for (lane, triangle) in self.tree.items(leaf).enumerate() {
                if overlaps(&Aabb::from_points(self.packs[leaf].triangle(lane))) {
                    visit(triangle);
                }
            }
        });
    }

    /// The point of the mesh that is nearest to `point`, if one is within `reach`.
    pub fn nearest_point(&self, point: Vec3, reach: f32) -> Option<MeshHit> {
        let gap = |bounds: &Aabb| point.distance(point.max(bounds.min()).min(bounds.max()));
        // The search is in no order, so it starts narrow to keep from visiting everything.
        let mut radius = (gap(&self.bounds()) + 0.01 * self.bounds().diagonal()).min(reach);
        loop {
            let (within, mut nearest) = (Cell::new(radius), None);
            self.tree.query_leaves(
                |bounds| gap(bounds) <= within.get(),
                |leaf| {
                    for (lane, triangle) in self.tree.items(leaf).enumerate() {
                        let corners @ [a, b, c] = self.packs[leaf].triangle(lane);
                        let barycentric = nearest::on_triangle(point, corners);
                        let distance = point.distance(Mat3::from_cols(a, b, c) * barycentric);
                        if distance <= within.get() {
                            within.set(distance);
                            nearest = Some(MeshHit { triangle, distance, barycentric });
                        }
                    }
                },
            );
            if nearest.is_some() || !(radius > 0.0 && radius < reach) {
                return nearest;
            }
            radius = (4.0 * radius).min(reach);
        }
    }

    fn fill_packs(&mut self, positions: &[Vec3], triangles: &[[u32; 3]]) {
        self.packs.clear();
        self.packs.extend(self.tree.leaves.iter().map(|&members| {
            // Vacant lanes repeat the first, so that they are as quick to reject.
            let lanes = members
                .map(|index| if index == VACANT { members[0] } else { index })
                .map(|index| corners(positions, triangles, index as usize));
            let gather = |corner: usize, axis| Vec4::from(lanes.map(|lane| lane[corner][axis]));
            let corners = [0, 1, 2].map(|corner| [0, 1, 2].map(|axis| gather(corner, axis)));
            Pack { corners, triangles: members }
        }));
    }
}

fn corners(positions: &[Vec3], triangles: &[[u32; 3]], index: usize) -> [Vec3; 3] {
    let position = |vertex: u32| positions.get(vertex as usize).copied().unwrap_or(Vec3::NAN);
    triangles.get(index).map_or([Vec3::NAN; 3], |triangle| triangle.map(position))
}
