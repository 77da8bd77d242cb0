//! An entity's mesh, posed.

use std::sync::Arc;

use drapery_geom::{Aabb, TriangleBvh};
use glam::{Affine3A, Vec3};

use crate::pose::{Pose, PoseKey};
use crate::revision::Cache;
use crate::shape::{Deformation, mirrors};
use crate::{Entity, Material, Mesh, Revision, Scene, Skin};

/// An entity's mesh and what poses it.
#[derive(Clone, Debug, Default)]
pub(crate) struct MeshState {
    pub mesh: Arc<Mesh>,
    /// One for each morph target.
    pub weights: Vec<f32>,
    pub skin: Option<Arc<Skin>>,
    pub instances: Option<Arc<[Affine3A]>>,
    /// The last pose, and the scene's revision when it was last checked.
    pose: Cache<Option<(Revision, Arc<Pose>)>>,
}

impl MeshState {
    /// Pads or cuts `weights` to the number of morph targets.
    pub fn set_weights(&mut self, weights: &[f32]) {
        self.weights.clear();
        self.weights.extend(weights.iter().map(|&w| if w.is_finite() { w } else { 0.0 }));
        self.weights.resize(self.mesh.morph_target_count(), 0.0);
    }

    fn pose(&self, scene: &Scene, entity: Entity) -> Arc<Pose> {
        let mut cached = self.pose.lock();
        let pose = match cached.take() {
            Some((checked, pose)) if checked == scene.revision() => pose,
            old => Pose::follow(old.map(|(_, pose)| pose), self.key(scene, entity), &self.mesh),
        };
        *cached = Some((scene.revision(), pose.clone()));
        pose
    }

    fn key(&self, scene: &Scene, entity: Entity) -> PoseKey {
        let world = scene.world_matrix(entity).unwrap_or_default();
        let shapes = self.mesh.primitives.iter().map(|primitive| &primitive.shape);
        let mut deformation = Deformation { weights: self.weights.clone(), ..Default::default() };
        let joint_count = shapes.clone().map(|shape| shape.joint_count).max().unwrap_or(0);
        let placements = match (&self.skin, &self.instances) {
            (Some(skin), _) if joint_count > 0 => {
                let joint = |i: usize| {
                    let inverse_bind = skin.inverse_bind_matrices.get(i).copied();
                    Some(
                        scene.world_matrix(*skin.joints.get(i)?)?
                            * inverse_bind.unwrap_or_default(),
                    )
                };
                deformation.joints = (0..joint_count).map(|i| joint(i).unwrap_or(world)).collect();
                deformation.unbound = world;
                vec![Affine3A::IDENTITY]
            }
            (_, Some(instances)) => instances.iter().map(|&instance| world * instance).collect(),
            _ => vec![world],
        };
        let shapes = shapes.map(|shape| (shape.id, shape.revision)).collect();
        PoseKey { shapes, deformation, placements }
    }
}

/// An entity's mesh as it now stands: morphed, then skinned, then put at each placement.
///
/// Vertices are worked out on first use and kept until the pose changes. Methods that take a
/// primitive's index panic if the mesh has no such primitive.
#[derive(Clone)]
pub struct Drawable<'a> {
    scene: &'a Scene,
    entity: Entity,
    state: &'a MeshState,
    pose: Arc<Pose>,
}

/// Triangles in world space, counter-clockwise seen from the front.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WorldTriangles {
    /// The vertices, in world space.
    pub positions: Vec<Vec3>,
    /// Indices into `positions`.
    pub triangles: Vec<[u32; 3]>,
}

impl<'a> Drawable<'a> {
    pub(crate) fn new(scene: &'a Scene, entity: Entity, state: &'a MeshState) -> Self {
        Self { scene, entity, state, pose: state.pose(scene, entity) }
    }

    /// Whose mesh this is.
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// The mesh, unposed.
    pub fn mesh(&self) -> &'a Arc<Mesh> {
        &self.state.mesh
    }

    /// A primitive's material, with the model's variant and animation applied.
    pub fn material(&self, primitive: usize) -> &'a Arc<Material> {
        let primitive = &self.state.mesh.primitives[primitive];
        match self.scene.instantiation(self.entity) {
            Some(instantiation) => instantiation.material_of(primitive),
            None => &primitive.material,
        }
    }

    /// Changes when any vertex moves in the world, for whatever reason, and stays as it is through
    /// writes that have no bearing on this entity.
    pub fn revision(&self) -> Revision {
        self.pose.revision
    }

    /// One weight for each morph target.
    pub fn morph_weights(&self) -> &'a [f32] {
        &self.state.weights
    }

    /// For every joint index that the mesh uses, the map from the mesh's space to the world. Empty
    /// unless the mesh is skinned.
    pub fn joint_matrices(&self) -> &[Affine3A] {
        &self.pose.key.deformation.joints
    }

    /// What takes a primitive with no joints to the world when others of its mesh are skinned:
    /// the entity's world matrix. The identity if the mesh is not skinned.
    pub fn unbound_matrix(&self) -> Affine3A {
        self.pose.key.deformation.unbound
    }

    /// The maps from [`positions`](Self::positions) to the world, one for each copy drawn: the
    /// world matrix, or that times each instance, or for a skinned mesh the identity. Where one
    /// mirrors, front faces wind clockwise.
    pub fn placements(&self) -> &[Affine3A] {
        &self.pose.key.placements
    }

    /// A primitive's positions, morphed and skinned but not yet placed.
    pub fn positions(&self, primitive: usize) -> &[Vec3] {
        let geometry = self.mesh().primitives[primitive].geometry();
        self.pose.deformed.get(primitive).map_or(&geometry.positions, |deformed| {
            deformed.positions.get_or_init(|| self.pose.key.deformation.positions(geometry))
        })
    }

    /// The normals that go with [`positions`](Self::positions); empty if the primitive has none.
    pub fn normals(&self, primitive: usize) -> &[Vec3] {
        let geometry = self.mesh().primitives[primitive].geometry();
        self.pose.deformed.get(primitive).map_or(&geometry.normals, |deformed| {
            deformed.normals.get_or_init(|| self.pose.key.deformation.normals(geometry))
        })
    }

    /// A world box sure to hold the mesh, found without visiting its vertices.
    pub fn loose_bounds(&self) -> Aabb {
        self.pose.loose_bounds
    }

    /// The smallest world box round the mesh.
    pub fn bounds(&self) -> Aabb {
        self.primitive_bounds().iter().copied().collect()
    }

    /// The smallest world box round each primitive, in all its instances.
    pub fn primitive_bounds(&self) -> &[Aabb] {
        let bounds = |primitive: usize| {
            let placed = |placement: &Affine3A| {
                if self.pose.deformed.is_empty() && keeps_boxes(placement) {
                    return self.mesh().primitives[primitive].bounds().transformed(placement);
                }
                let points = self.used_positions(primitive);
                Aabb::from_points(points.map(|point| placement.transform_point3(point)))
            };
            self.placements().iter().map(placed).collect()
        };
        let primitives = 0..self.mesh().primitives.len();
        self.pose.tight_bounds.get_or_init(|| primitives.map(bounds).collect())
    }

    /// Visits the world position of every vertex that is drawn.
    pub fn for_each_point(&self, mut visit: impl FnMut(Vec3)) {
        for placement in self.placements() {
            let points = (0..self.mesh().primitives.len()).flat_map(|i| self.used_positions(i));
            points.for_each(|point| visit(placement.transform_point3(point)));
        }
    }

    /// The same for one primitive.
    pub fn for_each_point_of(&self, primitive: usize, mut visit: impl FnMut(Vec3)) {
        for placement in self.placements() {
            let points = self.used_positions(primitive);
            points.for_each(|point| visit(placement.transform_point3(point)));
        }
    }

    /// A primitive's triangles at one of the [`placements`](Self::placements), in world space and
    /// counter-clockwise seen from the front.
    pub fn placed_triangles(
        &self,
        primitive: usize,
        placement: &Affine3A,
    ) -> impl ExactSizeIterator<Item = [Vec3; 3]> {
        let (positions, mirrored) = (self.positions(primitive), mirrors(placement));
        self.mesh().primitives[primitive].geometry().triangles().iter().map(move |&[a, b, c]| {
            let corners = if mirrored { [a, c, b] } else { [a, b, c] };
            corners.map(|vertex| placement.transform_point3(positions[vertex as usize]))
        })
    }

    /// The number of triangles drawn, counting each instance.
    pub fn triangle_count(&self) -> usize {
        self.mesh().triangle_count().saturating_mul(self.placements().len())
    }

    /// The triangles of every instance and primitive, in that order. Points and lines are left out.
    pub fn world_triangles(&self) -> WorldTriangles {
        let mut world = WorldTriangles::default();
        for placement in self.placements() {
            for primitive in 0..self.mesh().primitives.len() {
                self.add_world_triangles(primitive, placement, &mut world);
            }
        }
        world
    }

    /// Adds to `world` a primitive's triangles at one of the [`placements`](Self::placements).
    pub fn add_world_triangles(
        &self,
        primitive: usize,
        placement: &Affine3A,
        world: &mut WorldTriangles,
    ) {
        let triangles = self.mesh().primitives[primitive].geometry().triangles();
        if triangles.is_empty() {
            return;
        }
        let (first, mirrored) = (world.positions.len() as u32, mirrors(placement));
        let positions = self.positions(primitive).iter();
        world.positions.extend(positions.map(|&point| placement.transform_point3(point)));
        world.triangles.extend(triangles.iter().map(|&[a, b, c]| {
            if mirrored { [a, c, b] } else { [a, b, c] }.map(|index| index + first)
        }));
    }

    pub(crate) fn unplaced_bounds(&self) -> Aabb {
        self.pose.unplaced_bounds
    }

    pub(crate) fn bvh(&self, primitive: usize) -> &TriangleBvh {
        let shape = &self.mesh().primitives[primitive].shape;
        match self.pose.deformed.get(primitive) {
            Some(deformed) => {
                deformed.bvh.get(self.positions(primitive), shape.geometry.triangles())
            }
            None => shape.bvh(),
        }
    }

    fn used_positions(&self, primitive: usize) -> impl Iterator<Item = Vec3> {
        let positions = self.positions(primitive);
        self.mesh().primitives[primitive].shape.used_vertices().map(|vertex| positions[vertex])
    }
}

/// Whether each world coordinate depends on one local one, so that a tight box stays tight.
fn keeps_boxes(matrix: &Affine3A) -> bool {
    (0..3).all(|row| matrix.matrix3.row(row).cmpne(glam::Vec3A::ZERO).bitmask().count_ones() <= 1)
}
