//! Checked geometry with what is derived from it: bounds, a BVH, and its morphed and skinned form.

use std::sync::OnceLock;

use drapery_geom::{Aabb, TriangleBvh};
use glam::{Affine3A, Mat3A, Vec3, Vec3A};

use crate::revision::Cache;
use crate::{Geometry, MorphTarget, Revision};

#[derive(Debug)]
pub(crate) struct Shape {
    pub geometry: Geometry,
    pub id: Revision,
    pub revision: Revision,
    /// One more than the highest joint index, whatever its weight.
    pub joint_count: usize,
    /// The vertices that the indices use, unless they use all.
    used: Option<Vec<u32>>,
    extents: OnceLock<Extents>,
    bvh: LazyBvh,
}

/// Boxes from which any pose can be bounded without visiting a vertex.
#[derive(Debug)]
pub(crate) struct Extents {
    pub rest: Aabb,
    /// Round each morph target's offsets.
    offsets: Vec<Aabb>,
    /// Round the vertices that each joint moves.
    joints: Vec<Aabb>,
}

impl Shape {
    pub fn new(geometry: Geometry) -> Self {
        let mut is_used = vec![false; geometry.positions.len()];
        geometry.indices.iter().for_each(|&index| is_used[index as usize] = true);
        let used = is_used.contains(&false).then(|| {
            (0..).zip(&is_used).filter_map(|(vertex, &used)| used.then_some(vertex)).collect()
        });
        let joints = geometry.influences.iter().flat_map(|set| set.joints.as_flattened());
        let joint_count = joints.max().map_or(0, |&joint| usize::from(joint) + 1);
        let (id, revision) = (Revision::fresh(), Revision::fresh());
        let (extents, bvh) = Default::default();
        Self { geometry, id, revision, joint_count, used, extents, bvh }
    }

    pub fn vertices_mut(&mut self) -> (&mut [Vec3], &mut [Vec3]) {
        self.revision = Revision::fresh();
        self.extents.take();
        self.bvh = self.bvh.outdated();
        (&mut self.geometry.positions, &mut self.geometry.normals)
    }

    pub fn used_vertices(&self) -> impl Iterator<Item = usize> + Clone {
        let all = if self.used.is_none() { self.geometry.positions.len() } else { 0 };
        (0..all).chain(self.used.iter().flatten().map(|&vertex| vertex as usize))
    }

    pub fn bvh(&self) -> &TriangleBvh {
        self.bvh.get(&self.geometry.positions, self.geometry.triangles())
    }

    pub fn extents(&self) -> &Extents {
        self.extents.get_or_init(|| {
            let Geometry { positions, morph_targets, .. } = &self.geometry;
            let mut joints = vec![Aabb::EMPTY; self.joint_count];
            for vertex in self.used_vertices().take_while(|_| self.joint_count > 0) {
                for (joint, _) in self.geometry.joints_of(vertex) {
                    joints[joint] = joints[joint].with_point(positions[vertex]);
                }
            }
            let round = |points: &[Vec3]| {
                let point = |vertex: usize| points.get(vertex).copied().unwrap_or_default();
                Aabb::from_points(self.used_vertices().map(point))
            };
            let offsets = morph_targets.iter().map(|target| round(&target.positions)).collect();
            Extents { rest: round(positions), offsets, joints }
        })
    }
}

/// A copy is a new geometry, since it is made in order to be edited.
impl Clone for Shape {
    fn clone(&self) -> Self {
        Self::new(self.geometry.clone())
    }
}

/// Morph weights and joint matrices.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Deformation {
    pub weights: Vec<f32>,
    /// None without a skin; otherwise one for every joint index that the mesh uses.
    pub joints: Vec<Affine3A>,
    /// With a skin, what carries the vertices that have no joints.
    pub unbound: Affine3A,
}

impl Deformation {
    pub fn is_identity(&self) -> bool {
        self.joints.is_empty() && self.weights.iter().all(|&weight| weight == 0.0)
    }

    pub fn positions(&self, geometry: &Geometry) -> Vec<Vec3> {
        let morphed = self.morph(geometry, &geometry.positions, |target| &target.positions);
        self.skin(geometry, morphed, Affine3A::transform_point3)
    }

    pub fn normals(&self, geometry: &Geometry) -> Vec<Vec3> {
        let morphed = self.morph(geometry, &geometry.normals, |target| &target.normals);
        let mut normals = self.skin(geometry, morphed, transform_normal);
        normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
        normals
    }

    /// A box sure to hold the deformed shape. A skinned vertex is a weighted mean of where each of
    /// its joints would take it, so it lies within the box round those places.
    pub fn bounds(&self, shape: &Shape) -> Aabb {
        let extents = shape.extents();
        if self.is_identity() {
            return extents.rest;
        }
        let (mut low, mut high) = (Vec3::ZERO, Vec3::ZERO);
        for (offsets, &weight) in extents.offsets.iter().zip(&self.weights) {
            let (a, b) = (offsets.min() * weight, offsets.max() * weight);
            (low, high) = (low + a.min(b), high + a.max(b));
        }
        let morphed = |rest: &Aabb| Aabb::new(rest.min() + low, rest.max() + high);
        let bounds = if self.joints.is_empty() || extents.joints.is_empty() {
            morphed(&extents.rest).transformed(&self.unbound)
        } else {
            let moved = extents.joints.iter().zip(&self.joints);
            moved.map(|(rest, joint)| morphed(rest).transformed(joint)).collect()
        };
        let rounding =
            16.0 * f32::EPSILON * bounds.min().abs().max(bounds.max().abs()).max_element();
        bounds.padded(rounding)
    }

    fn morph(
        &self,
        geometry: &Geometry,
        rest: &[Vec3],
        offsets: impl Fn(&MorphTarget) -> &Vec<Vec3>,
    ) -> Vec<Vec3> {
        let mut values = rest.to_vec();
        let targets = geometry.morph_targets.iter().zip(&self.weights);
        for (target, &weight) in targets.filter(|&(_, &weight)| weight != 0.0) {
            values.iter_mut().zip(offsets(target)).for_each(|(value, by)| *value += by * weight);
        }
        values
    }

    fn skin(
        &self,
        geometry: &Geometry,
        mut values: Vec<Vec3>,
        apply: impl Fn(&Affine3A, Vec3) -> Vec3,
    ) -> Vec<Vec3> {
        if !self.joints.is_empty() {
            for (vertex, value) in values.iter_mut().enumerate() {
                *value = apply(&self.blend(geometry, vertex), *value);
            }
        }
        values
    }

    fn blend(&self, geometry: &Geometry, vertex: usize) -> Affine3A {
        if geometry.influences.is_empty() {
            return self.unbound;
        }
        geometry.joints_of(vertex).fold(Affine3A::ZERO, |sum, (joint, weight)| Affine3A {
            matrix3: sum.matrix3 + self.joints[joint].matrix3 * weight,
            translation: sum.translation + self.joints[joint].translation * weight,
        })
    }
}

/// A normal after `matrix`, at unit length. Cofactors need no inverse, so flattening is fine.
pub(crate) fn transform_normal(matrix: &Affine3A, normal: Vec3) -> Vec3 {
    let Mat3A { x_axis: x, y_axis: y, z_axis: z } = at_unit_scale(matrix);
    let turned = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y)) * normal;
    if mirrors(matrix) { -turned } else { turned }.normalize_or_zero()
}

pub(crate) fn mirrors(matrix: &Affine3A) -> bool {
    at_unit_scale(matrix).determinant() < 0.0
}

/// The linear part, scaled so that products of its elements neither overflow nor vanish.
fn at_unit_scale(matrix: &Affine3A) -> Mat3A {
    let Mat3A { x_axis, y_axis, z_axis } = matrix.matrix3.abs();
    let largest = Vec3A::max(x_axis, y_axis).max(z_axis).max_element();
    matrix.matrix3 / largest.max(f32::MIN_POSITIVE)
}

/// A BVH that is built when first needed, and after that refitted when needed.
#[derive(Debug, Default)]
pub(crate) struct LazyBvh {
    current: OnceLock<TriangleBvh>,
    previous: Cache<Option<TriangleBvh>>,
}

impl LazyBvh {
    pub fn get(&self, positions: &[Vec3], triangles: &[[u32; 3]]) -> &TriangleBvh {
        self.current.get_or_init(|| {
            let mut previous = self.previous.lock().take();
            previous.iter_mut().for_each(|bvh| bvh.refit(positions, triangles));
            let refitted = previous.filter(|bvh| !bvh.is_worn());
            refitted.unwrap_or_else(|| TriangleBvh::new(positions, triangles))
        })
    }

    /// Hands what was built to a successor over the same triangles with other positions.
    pub fn outdated(&mut self) -> Self {
        let mut successor = Self::default();
        *successor.previous.get_mut() = self.current.take().or(self.previous.get_mut().take());
        successor
    }
}
