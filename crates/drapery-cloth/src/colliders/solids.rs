//! The colliders as volumes: which side of a triangle is outside, and the way there from within.
//!
//! Only untangling asks, so this is built when cloth first crosses something.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::ControlFlow;

use drapery_geom::{Aabb, MeshHit, Ray, TriangleBvh};
use glam::Vec3;

use super::Obstacles;
use crate::order::{float_key, sort_by_key};
use crate::topology::{Edges, wind_consistently};

/// A shell that measures this many metres every way is a room, and cloth belongs inside it.
const ROOM: f32 = 2.0;
/// An open shell has an inside if its volume is this share of its area to the power 1.5. A ball has
/// 0.094, and a pipe as long as six of its widths 0.037.
const LEAST_BULGE: f32 = 0.01;

pub(crate) struct Solids {
    /// Wound so that they face outward.
    triangles: Vec<[u32; 3]>,
    /// For each of those, its number among the obstacles, and whether it bounds a volume.
    sources: Vec<(usize, bool)>,
    /// The obstacles that are spheres and capsules, with their ends and radius.
    capsules: Vec<(usize, [u32; 2], f32)>,
    points: Vec<Vec3>,
    tree: TriangleBvh,
    layout: u64,
    hits: Vec<MeshHit>,
}

/// The way out of a solid.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Exit {
    /// The outward normal there.
    pub normal: Vec3,
    pub distance: f32,
    /// The triangle's number among the obstacles.
    pub facet: usize,
}

/// Triangles that are joined by their edges.
#[derive(Default)]
struct Shell {
    members: Vec<usize>,
    is_open: bool,
}

impl Solids {
    /// The obstacles with their points at `points`, reusing what `known` has found out about them.
    pub fn posed<'a>(
        known: &'a mut Option<Self>,
        obstacles: &Obstacles,
        points: &[Vec3],
    ) -> &'a mut Self {
        known.take_if(|solids| solids.layout != obstacles.layout);
        let solids = known.get_or_insert_with(|| Self::new(obstacles, points));
        if solids.points != points {
            solids.points.copy_from_slice(points);
            solids.tree.refit(points, &solids.triangles);
        }
        solids
    }

    fn new(obstacles: &Obstacles, points: &[Vec3]) -> Self {
        let (mut triangles, mut sources, mut capsules) = (Vec::new(), Vec::new(), Vec::new());
        let (mut firsts, mut seen) = (HashMap::new(), HashSet::new());
        for (index, facet) in obstacles.triangles.iter().enumerate() {
            // Adding zero turns -0 into 0.
            let place = |corner: u32| (points[corner as usize] + 0.0).to_array().map(f32::to_bits);
            let welded = facet.corners.map(|corner| *firsts.entry(place(corner)).or_insert(corner));
            let mut key = welded;
            key.sort_unstable();
            if facet.radius > 0.0 {
                capsules.push((index, [facet.corners[0], facet.corners[1]], facet.radius));
            } else if key[0] != key[1] && key[1] != key[2] && seen.insert(key) {
                triangles.push(welded);
                sources.push((index, true));
            }
        }
        let welded = triangles.clone();
        orient(&mut triangles, points, |triangle| sources[triangle].1 = false);

        // Points that coincide now may part later, so each triangle keeps its own.
        for ((triangle, welded), source) in triangles.iter_mut().zip(welded).zip(&sources) {
            let [a, b, c] = obstacles.triangles[source.0].corners;
            *triangle = if *triangle == welded { [a, b, c] } else { [a, c, b] };
        }
        Self {
            tree: TriangleBvh::new(points, &triangles),
            points: points.to_vec(),
            layout: obstacles.layout,
            hits: Vec::new(),
            triangles,
            sources,
            capsules,
        }
    }

    /// Visits the triangles near some points: each one's number among the obstacles, and its corners
    /// wound to face outward.
    pub fn near(&self, points: [Vec3; 3], mut visit: impl FnMut(usize, [Vec3; 3])) {
        self.tree.query_box(&Aabb::from_points(points), |triangle| {
            visit(self.sources[triangle].0, self.corners(triangle));
        });
    }

    /// How far a ray goes before it meets a triangle.
    pub fn distance_along(&self, ray: &Ray) -> Option<f32> {
        self.tree.nearest_hit(ray, f32::MAX).map(|hit| hit.distance)
    }

    /// The nearest way out for a point that is inside along all but `doubts` of six rays, the first
    /// two of which go along `axis`.
    ///
    /// A ray's exits less its entries are the winding number, where the solids are closed, and
    /// their mean over all rays is the generalised one (Jacobson et al. 2013) where they are not.
    pub fn exit(&mut self, point: Vec3, axis: Vec3, doubts: usize) -> Option<Exit> {
        let capsules = self.capsules.iter().filter_map(|&(facet, ends, radius)| {
            let [a, b] = ends.map(|end| self.points[end as usize]);
            let along = (point - a).dot(b - a) / a.distance_squared(b).max(f32::MIN_POSITIVE);
            let outward = point - a.lerp(b, along.clamp(0.0, 1.0));
            let (normal, distance) = (outward.normalize_or(axis), radius - outward.length());
            (distance > 0.0).then_some(Exit { normal, distance, facet })
        });
        let deepest = capsules.max_by(|a, b| a.distance.total_cmp(&b.distance));
        deepest.or_else(|| self.exit_from_meshes(point, axis, doubts))
    }

    fn exit_from_meshes(&mut self, point: Vec3, axis: Vec3, mut doubts: usize) -> Option<Exit> {
        // Askew, since models are full of edges that lie along the axes.
        let axis = (axis + Vec3::new(0.013, 0.029, 0.019)).normalize();
        let (across, along) = axis.any_orthonormal_pair();
        let mut nearest: Option<Exit> = None;
        for direction in [axis, -axis, across, -across, along, -along] {
            match self.exit_along(&Ray::new(point, direction)) {
                Some(exit) if nearest.is_some_and(|known| known.distance <= exit.distance) => {}
                Some(exit) => nearest = Some(exit),
                None => doubts = doubts.checked_sub(1)?,
            }
        }
        nearest
    }

    /// Where a ray has left the last of the overlapping parts that it starts in.
    fn exit_along(&mut self, ray: &Ray) -> Option<Exit> {
        self.hits.clear();
        self.tree.cast(ray, f32::MAX, |hit, _| {
            self.hits.extend(self.sources[hit.triangle].1.then_some(hit));
            ControlFlow::Continue(())
        });
        sort_by_key(&mut self.hits, |hit| float_key(hit.distance));
        let leaves = |hit: &MeshHit| {
            if normal(self.corners(hit.triangle)).dot(ray.direction) > 0.0 { 1 } else { -1 }
        };
        let mut winding: i32 = self.hits.iter().map(leaves).sum();
        let inside = winding > 0;
        let last = self.hits.iter().filter(|_| inside).find(|hit| {
            winding -= leaves(hit);
            winding == 0
        })?;
        let normal = normal(self.corners(last.triangle)).normalize_or(ray.direction);
        Some(Exit { normal, distance: last.distance, facet: self.sources[last.triangle].0 })
    }

    fn corners(&self, triangle: usize) -> [Vec3; 3] {
        self.triangles[triangle].map(|corner| self.points[corner as usize])
    }
}

fn normal([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a)
}

/// Winds each shell to face away from its volume, and tells `bounds_none` of the triangles of those
/// that have none.
fn orient(triangles: &mut [[u32; 3]], points: &[Vec3], mut bounds_none: impl FnMut(usize)) {
    let (given, edges) = (triangles.to_vec(), Edges::of(triangles));
    let firsts = wind_consistently(triangles, &edges);
    let mut shells: BTreeMap<usize, Shell> = BTreeMap::new();
    for (triangle, &first) in firsts.iter().enumerate() {
        shells.entry(first).or_default().members.push(triangle);
    }
    for rim in edges.iter().filter(|sides| sides.len() == 1) {
        shells.entry(firsts[rim[0].triangle as usize]).or_default().is_open = true;
    }

    // The closed shells that were given facing outward: one that faces inward within is a cavity.
    let (mut hulls, mut inverted) = (Vec::<Aabb>::new(), Vec::new());
    for Shell { members, is_open } in shells.into_values() {
        if 2 * members.iter().filter(|&&t| triangles[t] != given[t]).count() > members.len() {
            members.iter().for_each(|&triangle| triangles[triangle].swap(1, 2));
        }
        let faces = members.iter().map(|&t| triangles[t].map(|corner| points[corner as usize]));
        let bounds = Aabb::from_points(faces.clone().flatten());
        let middle = bounds.center().unwrap_or_default();
        let volume =
            faces.clone().map(|face| normal(face).dot(face[0] - middle)).sum::<f32>() / 6.0;
        let area = faces.map(|face| normal(face).length()).sum::<f32>() / 2.0;
        if bounds.size().min_element() > ROOM {
            members.into_iter().for_each(&mut bounds_none);
        } else if volume > 0.0 && !is_open {
            hulls.push(bounds);
        } else if volume < if is_open { -LEAST_BULGE * area.powf(1.5) } else { 0.0 } {
            inverted.push((bounds, members));
        }
    }
    for (bounds, members) in inverted {
        if !hulls.iter().any(|hull| hull.contains(bounds.min()) && hull.contains(bounds.max())) {
            members.into_iter().for_each(|triangle| triangles[triangle].swap(1, 2));
        }
    }
}
