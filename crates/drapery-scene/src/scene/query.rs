//! Ray, box and frustum queries, through a BVH over entities and one over each primitive.

use std::ops::ControlFlow;
use std::sync::Arc;

use drapery_geom::{Aabb, Bvh, Frustum, MeshHit, Ray, invert_affine};
use glam::{Affine3A, Vec2, Vec3};

use crate::shape::{mirrors, transform_normal};
use crate::{Drawable, Entity, Revision, Scene, View};

/// Where a ray meets a triangle of the scene. Points and directions are in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// Whose mesh was hit.
    pub entity: Entity,
    /// Which of its instances; 0 if it has none.
    pub instance: usize,
    /// Which of the mesh's primitives.
    pub primitive: usize,
    /// Which of that primitive's triangles.
    pub triangle: usize,
    /// How far along the ray.
    pub distance: f32,
    /// Where.
    pub point: Vec3,
    /// The unit normal of the triangle's front, whichever side was hit.
    pub normal: Vec3,
    /// The vertices' normals, interpolated; `normal` if they have none.
    pub shading_normal: Vec3,
    /// The weights of the triangle's corners. They sum to one.
    pub barycentric: Vec3,
    /// The first set of texture coordinates, if there is one.
    pub uv: Option<Vec2>,
}

/// A ray query being set up. See [`Scene::raycast`].
#[must_use]
pub struct Raycast<'a> {
    scene: &'a Scene,
    ray: Ray,
    reach: f32,
    front_only: bool,
    filters: Vec<Box<dyn Fn(Entity) -> bool + 'a>>,
}

impl Scene {
    /// The nearest triangle that is shown along `ray`, from either side.
    pub fn pick(&self, ray: Ray) -> Option<Hit> {
        self.raycast(ray).nearest()
    }

    /// The ray to pick with at `pixel` of a picture of `size`: [`View::ray`], but starting far
    /// enough back to meet what an orthographic view shows behind its eye.
    pub fn pixel_ray(&self, view: &View, pixel: Vec2, size: Vec2) -> Ray {
        let (ray, (near, _)) = (view.ray(pixel, size), view.clip_range(self.loose_bounds()));
        Ray { origin: ray.at(near.min(0.0)), ..ray }
    }

    /// Starts a ray query against the triangles that are shown. Points and lines are never hit.
    pub fn raycast(&self, ray: Ray) -> Raycast<'_> {
        Raycast { scene: self, ray, reach: f32::INFINITY, front_only: false, filters: Vec::new() }
    }

    /// The shown entities of which some instance's loose bounds touch `region`.
    pub fn entities_in_box(&self, region: &Aabb) -> Vec<Entity> {
        self.index().overlapping(|bounds| region.intersects(bounds))
    }

    /// The shown entities that may be visible in `frustum`. None that is visible is left out.
    pub fn entities_in_frustum(&self, frustum: &Frustum) -> Vec<Entity> {
        self.index().overlapping(|bounds| frustum.intersects(bounds))
    }

    fn index(&self) -> Arc<Index> {
        let mut cached = self.index.lock();
        let index = match cached.take() {
            Some(index) if index.revision == self.revision() => index,
            old => Arc::new(Index::new(self, old.and_then(Arc::into_inner))),
        };
        cached.insert(index).clone()
    }
}

impl<'a> Raycast<'a> {
    /// Ignores what is farther along the ray than `distance`.
    pub fn within(self, distance: f32) -> Self {
        Self { reach: distance, ..self }
    }

    /// Ignores the entities that `keep` refuses. With several filters, all must agree.
    pub fn filter(mut self, keep: impl Fn(Entity) -> bool + 'a) -> Self {
        self.filters.push(Box::new(keep));
        self
    }

    /// Ignores the backs of triangles unless their material is double-sided, as drawing does.
    pub fn cull_back_faces(self) -> Self {
        Self { front_only: true, ..self }
    }

    /// The first hit.
    pub fn nearest(&self) -> Option<Hit> {
        let mut nearest = None;
        self.cast(|hit, reach| {
            (nearest, *reach) = (Some(hit), hit.distance);
            ControlFlow::Continue(())
        });
        nearest
    }

    /// Some hit, which is quicker to find than the first.
    pub fn any(&self) -> Option<Hit> {
        let mut found = None;
        self.cast(|hit, _| {
            found = Some(hit);
            ControlFlow::Break(())
        });
        found
    }

    /// Every hit, nearest first. A ray through an edge hits both its triangles.
    pub fn all(&self) -> Vec<Hit> {
        let mut hits = Vec::new();
        self.cast(|hit, _| {
            hits.push(hit);
            ControlFlow::Continue(())
        });
        hits.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        hits
    }

    fn cast(&self, mut visit: impl FnMut(Hit, &mut f32) -> ControlFlow<()>) {
        let index = self.scene.index();
        index.bvh.cast(&self.ray, self.reach, |item, reach| {
            let Item { entity, instance, .. } = index.items[item];
            let wanted = self.filters.iter().all(|keep| keep(entity));
            let Some(drawable) = wanted.then(|| self.scene.drawable(entity)).flatten() else {
                return ControlFlow::Continue(());
            };
            let placement = drawable.placements()[instance];
            let inverse = invert_affine(&placement);
            (0..drawable.mesh().primitives.len()).try_for_each(|primitive| {
                let part = Part { drawable: &drawable, instance, primitive, placement };
                let culls = self.front_only && !drawable.material(primitive).double_sided;
                part.cast(&self.ray, inverse, reach, |hit, reach| {
                    if culls && hit.normal.dot(self.ray.direction) > 0.0 {
                        return ControlFlow::Continue(());
                    }
                    visit(hit, reach)
                })
            })
        });
    }
}

/// One primitive at one placement.
struct Part<'a> {
    drawable: &'a Drawable<'a>,
    instance: usize,
    primitive: usize,
    placement: Affine3A,
}

impl Part<'_> {
    fn cast(
        &self,
        ray: &Ray,
        inverse: Option<Affine3A>,
        reach: &mut f32,
        mut visit: impl FnMut(Hit, &mut f32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Some(inverse) = inverse else {
            // A flattened mesh is still drawn, but no ray can be taken into its space.
            return (0..self.triangles().len()).try_for_each(|triangle| {
                let corners = self.corners(triangle).map(|p| self.placement.transform_point3(p));
                let Some(hit) =
                    ray.intersect_triangle(corners).filter(|hit| hit.distance <= *reach)
                else {
                    return ControlFlow::Continue(());
                };
                let (distance, barycentric) = (hit.distance, hit.barycentric);
                visit(self.describe(MeshHit { triangle, distance, barycentric }), reach)
            });
        };
        let local = Ray {
            origin: inverse.transform_vector3(ray.origin - Vec3::from(self.placement.translation)),
            direction: inverse.transform_vector3(ray.direction),
        };
        let mut flow = ControlFlow::Continue(());
        self.drawable.bvh(self.primitive).cast(&local, *reach, |hit, local_reach| {
            flow = visit(self.describe(hit), reach);
            *local_reach = *reach;
            flow
        });
        flow
    }

    fn describe(&self, MeshHit { triangle, distance, barycentric }: MeshHit) -> Hit {
        let [a, b, c] = self.corners(triangle);
        let edge = |to: Vec3| self.placement.transform_vector3(to - a).as_dvec3();
        let wound = edge(b).cross(edge(c)).normalize_or_zero().as_vec3();
        let normal = if mirrors(&self.placement) { -wound } else { wound };
        let weighted = self.triangles()[triangle].into_iter().zip(barycentric.to_array());
        let normals = self.drawable.normals(self.primitive);
        let smooth: Option<Vec3> =
            weighted.clone().map(|(i, weight)| Some(normals.get(i as usize)? * weight)).sum();
        let uvs = self.drawable.mesh().primitives[self.primitive].geometry().uvs.first();
        Hit {
            entity: self.drawable.entity(),
            instance: self.instance,
            primitive: self.primitive,
            triangle,
            distance,
            point: self.placement.transform_point3(glam::Mat3::from_cols(a, b, c) * barycentric),
            normal,
            shading_normal: smooth
                .map_or(normal, |smooth| transform_normal(&self.placement, smooth))
                .normalize_or(normal),
            barycentric,
            uv: weighted.map(|(i, weight)| Some(uvs?.get(i as usize)? * weight)).sum(),
        }
    }

    fn triangles(&self) -> &[[u32; 3]] {
        self.drawable.mesh().primitives[self.primitive].geometry().triangles()
    }

    fn corners(&self, triangle: usize) -> [Vec3; 3] {
        let positions = self.drawable.positions(self.primitive);
        self.triangles()[triangle].map(|vertex| positions[vertex as usize])
    }
}

/// A BVH over every instance that is shown.
#[derive(Debug)]
pub(super) struct Index {
    revision: Revision,
    items: Vec<Item>,
    bvh: Bvh,
}

#[derive(Clone, Copy, Debug)]
struct Item {
    entity: Entity,
    instance: usize,
    bounds: Aabb,
}

impl Index {
    fn new(scene: &Scene, previous: Option<Self>) -> Self {
        let mut items = Vec::new();
        for drawable in scene.drawables() {
            let (entity, unplaced) = (drawable.entity(), drawable.unplaced_bounds());
            items.extend(drawable.placements().iter().enumerate().map(|(instance, placement)| {
                Item { entity, instance, bounds: unplaced.transformed(placement) }
            }));
        }
        let mut previous = previous.filter(|old| old.items.len() == items.len()).map(|old| old.bvh);
        previous.iter_mut().for_each(|bvh| bvh.refit(|item| items[item].bounds));
        let refitted = previous.filter(|bvh| !bvh.is_worn());
        let bvh = refitted.unwrap_or_else(|| Bvh::new(items.iter().map(|item| item.bounds)));
        Self { revision: scene.revision(), items, bvh }
    }

    fn overlapping(&self, overlaps: impl Fn(&Aabb) -> bool) -> Vec<Entity> {
        let mut entities = Vec::new();
        self.bvh.query(&overlaps, |item| {
            let Item { entity, bounds, .. } = &self.items[item];
            entities.extend(overlaps(bounds).then_some(entity));
        });
        entities.sort_unstable();
        entities.dedup();
        entities
    }
}
