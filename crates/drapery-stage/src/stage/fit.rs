//! Where a worn garment follows its skin, and how far the rest may swing.
//!
//! It hangs from its top hem, from where it lies on top of the body, and from where it wraps the
//! body tightly. From there, each vertex's leash grows with its distance along the cloth.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashSet};

use drapery_geom::{Ray, TriangleBvh, components, edges, smooth_normals, triangles_cross};
use drapery_scene::{Aabb, Entity, WorldTriangles};
use glam::Vec3;

use super::Set;
use super::piece::{self, Piece};
use super::pins::Fastening;
use crate::error::Result;
use crate::garment::{Welded, area_vector, corners, side};
use crate::{Pin, Region};

/// Cloth touches the body within this share of the wearer's height: 2.5 cm on a person.
const TOUCHING: f32 = 0.014;
/// Cloth lies on top of the body where the Y of its normal is more than this.
const LEVEL: f32 = 0.7;
/// A leash grows by this much for each unit of cloth, which lets it swing through 60°.
/// With more, a cape is flung over the shoulder and stays there.
const SWING: f32 = 1.0;
/// Cloth that is modelled in the body where it hangs from is tucked in, as under a collar or a belt.
/// That goes on for this share of the wearer's height at most.
const TUCK: f32 = 0.12;

/// The fit of each worn garment of the model that `member` belongs to. `set` must be unposed.
pub(super) fn fit_garments(set: &Set, member: Entity) -> Result<Vec<(Entity, Fastening)>> {
    let model = |entity| set.scene.instantiation(entity).map(|copy| copy.root());
    let mut fits = Vec::new();
    for group in piece::group(&set.bindings) {
        if !group.iter().any(|it| it.is_worn() && model(it.entity) == model(member)) {
            continue;
        }
        let piece = Piece::new(&group)?;
        let surface = Welded::new(piece.mesh.positions(), piece.mesh.triangles());
        let slacks = slacks(&surface, &Body::around(set, &surface)?, set.stature(member));
        for (binding, member) in group.iter().zip(&piece.members).filter(|it| it.0.is_worn()) {
            let slack = |shown: usize| slacks[surface.firsts[piece.lead(shown)] as usize];
            let simulated = member.vertices.clone().filter(|&v| piece.shown(piece.lead(v)) == v);
            let held: Vec<_> = simulated.map(|v| (v - member.vertices.start, slack(v))).collect();
            let start = binding.start(&set.scene);
            let anchors =
                binding.home.moving_with(&set.scene, held.iter().map(|it| (start[it.0], it.0)))?;
            fits.push((
                binding.entity,
                Fastening {
                    is_holding: true,
                    offset: Vec3::ZERO,
                    pin: Pin::new(Region::All),
                    held,
                    anchors,
                },
            ));
        }
    }
    Ok(fits)
}

struct Body {
    mesh: WorldTriangles,
    tree: TriangleBvh,
}

impl Body {
    /// Where there are skinned meshes, the rest are weapons and props.
    fn around(set: &Set, garment: &Welded) -> Result<Self> {
        let bounds = Aabb::from_points(garment.points.iter().copied());
        let near = set.solids().filter(|it| it.loose_bounds().intersects(&bounds));
        let (skinned, rigid): (Vec<_>, Vec<_>) =
            near.partition(|it| !it.joint_matrices().is_empty());
        let vicinity = set.vicinity(&[bounds.padded(garment.size)]);
        let mesh = vicinity.triangles(if skinned.is_empty() { rigid } else { skinned })?;
        Ok(Self { tree: TriangleBvh::new(&mesh.positions, &mesh.triangles), mesh })
    }

    /// Whether a line through `point` leaves the body more often than it enters, both ways.
    fn contains(&self, point: Vec3, axis: Vec3) -> bool {
        let WorldTriangles { positions, triangles } = &self.mesh;
        [axis, -axis].into_iter().all(|way| {
            let hits = self.tree.all_hits(&Ray::new(point, way), f32::MAX);
            let exits = hits
                .iter()
                .filter(|hit| area_vector(positions, triangles[hit.triangle]).dot(way) > 0.0);
            2 * exits.count() > hits.len()
        })
    }

    fn crosses(&self, triangle: [Vec3; 3]) -> bool {
        let mut crosses = false;
        self.tree.query_box(&Aabb::from_points(triangle), |other| {
            crosses |= triangles_cross(
                triangle,
                corners(&self.mesh.positions, self.mesh.triangles[other]),
            );
        });
        crosses
    }
}

/// How far each welded vertex may stray from its skin.
fn slacks(surface: &Welded, body: &Body, stature: f32) -> Vec<f32> {
    let Welded { points, triangles, .. } = surface;
    let mut neighbours = vec![Vec::new(); points.len()];
    for [a, b] in triangles.iter().flat_map(edges).flat_map(|[a, b]| [[a, b], [b, a]]) {
        neighbours[a as usize].push(b as usize);
    }
    let part_of = components(points.len(), triangles.iter().flat_map(edges));
    let mut parts = BTreeMap::<u32, Vec<[u32; 3]>>::new();
    triangles.iter().for_each(|&it| parts.entry(part_of[it[0] as usize]).or_default().push(it));
    let tops = parts.values().flat_map(|part| side(points, part, Vec3::Y));
    let mut anchors: Vec<usize> = tops.map(|vertex| vertex as usize).collect();
    let mut is_supported = supported(surface, body, TOUCHING * stature);
    anchors.iter().for_each(|&top| is_supported[top] = true);
    // A knee that happens to touch a skirt is no reason to hold it there.
    let is_firm = |&v: &usize| is_supported[v] && neighbours[v].iter().all(|&it| is_supported[it]);
    anchors.extend((0..points.len()).filter(is_firm));

    let reach = distances(points, &neighbours, &anchors);
    let is_in_body = |&&triangle: &&[u32; 3]| {
        let (at, normal) = (corners(points, triangle), area_vector(points, triangle));
        triangle.iter().all(|&v| reach[v as usize] < TUCK * stature)
            && (body.crosses(at) || body.contains(at[0], normal))
    };
    let sunk: Vec<[u32; 3]> = triangles.iter().filter(is_in_body).copied().collect();
    let patch_of = components(points.len(), sunk.iter().flat_map(edges));
    let tucked: HashSet<u32> = anchors.iter().map(|&anchor| patch_of[anchor]).collect();
    anchors.extend((0..points.len()).filter(|&vertex| tucked.contains(&patch_of[vertex])));
    distances(points, &neighbours, &anchors).into_iter().map(|distance| SWING * distance).collect()
}

/// Whether each vertex lies on top of the body, or wraps it tightly.
fn supported(surface: &Welded, body: &Body, touching: f32) -> Vec<bool> {
    let Welded { points, triangles, size, .. } = surface;
    let (normals, tree) = (smooth_normals(points, triangles), TriangleBvh::new(points, triangles));
    let is_supported = |(&point, &normal): (&Vec3, &Vec3)| {
        let meets_body = |from: Vec3, way: Vec3| {
            body.tree.any_hit(&Ray::new(from - touching * way, way), 2.0 * touching).is_some()
        };
        // The far side of the garment must touch the body too. A cape has none.
        let wraps = |way: Vec3| {
            let ray = Ray::new(point + touching * way, way);
            let far = tree.nearest_hit(&ray, *size).map(|hit| ray.at(hit.distance));
            meets_body(point, way) && far.is_some_and(|far| meets_body(far, -way))
        };
        (normal.y.abs() > LEVEL && meets_body(point, Vec3::NEG_Y))
            || wraps(normal)
            || wraps(-normal)
    };
    points.iter().zip(&normals).map(is_supported).collect()
}

/// Each vertex's distance along edges from the nearest of `sources`, by Dijkstra's algorithm.
fn distances(points: &[Vec3], neighbours: &[Vec<usize>], sources: &[usize]) -> Vec<f32> {
    let mut distances = vec![f32::INFINITY; points.len()];
    // Floats that are not negative are in the order of their bits.
    let mut queue: BinaryHeap<_> = sources.iter().map(|&source| Reverse((0_u32, source))).collect();
    while let Some(Reverse((bits, vertex))) = queue.pop() {
        let distance = f32::from_bits(bits);
        if distance < distances[vertex] {
            distances[vertex] = distance;
            let onward = |&next: &usize| {
                Reverse(((distance + points[vertex].distance(points[next])).to_bits(), next))
            };
            queue.extend(neighbours[vertex].iter().map(onward));
        }
    }
    distances
}
