//! Finishes for the written cloth: a finer, smoother surface, a thickness, a hem and a fringe.
//!
//! Each starts from the simulated surface, which crosses nothing, and moves every vertex only as
//! far toward its ideal place as keeps that true.

mod fringe;
mod origin;
mod smooth;
mod solid;

use std::collections::{BTreeMap, HashMap};

use drapery_geom::{edges, weld};
use drapery_scene::{Aabb, Entity};
use drapery_stage::Stage;
use glam::{Vec2, Vec3};
use rayon::prelude::*;

use self::fringe::Fringe;
pub(crate) use self::origin::Origin;

use super::Bake;
use super::contact::{Soup, corners};

/// The gap kept from solids, as a share of the cloth's size.
const CLEARANCE: f32 = 2.5e-4;
/// A hem is no use on cloth that is thinner than this, in metres.
const THINNEST_HEMMED: f32 = 0.001;

/// What is to be done to one cloth, in scene units.
#[derive(Clone, Copy, Default)]
pub(crate) struct Finishing {
    pub smooth: bool,
    pub thickness: Option<f32>,
    pub hem: Option<f32>,
    pub fringe: Option<Fringe>,
    /// Whether it has been cut down to a budget of triangles.
    pub is_reduced: bool,
}

impl Finishing {
    /// The cloth's own finish, with what `bake` asks of all cloth in its place.
    pub fn new(bake: &Bake, stage: &Stage, cloth: Entity) -> Self {
        let mut own = stage.finish(cloth).unwrap_or_default();
        if bake.triangles.is_some() {
            (own.hem, own.fringe) = (None, None);
        }
        let natural = stage.fabric(cloth).unwrap_or_default().thickness.max(THINNEST_HEMMED);
        Self {
            smooth: bake.smooth || own.smooth,
            thickness: bake
                .thickness
                .or(own.thickness)
                .or(own.hem.map(|_| natural / stage.unit().metres())),
            hem: own.hem,
            fringe: own.fringe.and_then(|length| Fringe::new(stage, cloth, length)),
            is_reduced: bake.triangles.is_some(),
        }
    }

    /// Whether there is anything to do.
    pub fn is_some(self) -> bool {
        self.smooth || self.thickness.is_some() || self.fringe.is_some()
    }

    /// `uvs` are those of the simulated vertices.
    pub fn apply(self, surface: &mut Surface, uvs: &[Vec2], solids: &Soup) {
        if self.smooth {
            surface.smooth(solids);
        }
        let tassels =
            self.fringe.map(|fringe| fringe.unravel(surface, uvs, self.thickness.unwrap_or(0.0)));
        if let Some(thickness) = self.thickness {
            surface.thicken(thickness, self, solids);
        }
        tassels.into_iter().for_each(|tassels| tassels.add_to(surface, solids));
    }
}

/// A cloth in the scene's space.
pub(crate) struct Surface {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub origins: Vec<Origin>,
    pub triangles: Vec<[u32; 3]>,
}

fn sorted([a, b]: [u32; 2]) -> [u32; 2] {
    [a.min(b), a.max(b)]
}

impl Surface {
    fn push(&mut self, position: Vec3, normal: Vec3, origin: Origin) -> u32 {
        self.positions.push(position);
        self.normals.push(normal);
        self.origins.push(origin);
        self.positions.len() as u32 - 1
    }

    /// The position, normal and origin of a blend of vertices.
    fn blend(&self, parts: &[(u32, f32)]) -> (Vec3, Vec3, Origin) {
        let sum = |values: &[Vec3]| {
            parts.iter().map(|&(v, weight)| weight * values[v as usize]).sum::<Vec3>()
        };
        let origin =
            Origin::mix(parts.iter().map(|&(v, weight)| (self.origins[v as usize], weight)));
        (sum(&self.positions), sum(&self.normals).normalize_or(Vec3::Y), origin)
    }

    /// Adds a vertex `share` of the way along an edge.
    fn split(&mut self, [a, b]: [u32; 2], share: f32) -> u32 {
        let (position, normal, origin) = self.blend(&[(a, 1.0 - share), (b, share)]);
        self.push(position, normal, origin)
    }

    /// Cuts the triangles along the line where `field` is at `level`, and extends it to the new vertices.
    fn cut(&mut self, field: &mut Vec<f32>, level: f32) {
        let mut made = HashMap::new();
        for mut triangle in std::mem::take(&mut self.triangles) {
            let sides = triangle.map(|vertex| field[vertex as usize] < level);
            let Some(lone) =
                (0..3).find(|&k| sides[k] != sides[(k + 1) % 3] && sides[k] != sides[(k + 2) % 3])
            else {
                self.triangles.push(triangle);
                continue;
            };
            triangle.rotate_left(lone);
            let [a, b, c] = triangle;
            // From low to high, so that both sides of a seam get the very same point.
            let [ab, ac] =
                [b, c].map(|other| if sides[lone] { [a, other] } else { [other, a] }).map(|edge| {
                    *made.entry(edge).or_insert_with(|| {
                        let [low, high] = edge.map(|vertex| field[vertex as usize]);
                        field.push(level);
                        self.split(edge, ((level - low) / (high - low)).clamp(0.03, 0.97))
                    })
                });
            self.triangles.extend([[a, ab, ac], [ab, b, c], [ab, c, ac]]);
        }
    }

    /// Forgets the vertices that are in no triangle.
    fn compact(&mut self) {
        let mut numbers = vec![None; self.positions.len()];
        let mut kept = Self {
            positions: Vec::new(),
            normals: Vec::new(),
            origins: Vec::new(),
            triangles: Vec::new(),
        };
        for triangle in &self.triangles {
            let renumbered = triangle.map(|vertex| vertex as usize).map(|v| {
                *numbers[v].get_or_insert_with(|| {
                    kept.push(self.positions[v], self.normals[v], self.origins[v])
                })
            });
            kept.triangles.push(renumbered);
        }
        *self = kept;
    }

    /// How many triangles each edge has, once seams are welded.
    fn edge_uses(&self, welded: &[u32]) -> BTreeMap<[u32; 2], u32> {
        let mut uses = BTreeMap::new();
        for edge in self.triangles.iter().flat_map(edges) {
            *uses.entry(sorted(edge.map(|vertex| welded[vertex as usize]))).or_default() += 1;
        }
        uses
    }

    /// The edges that have one triangle, in that triangle's direction.
    fn hem(&self) -> Vec<[u32; 2]> {
        let welded = weld(&self.positions);
        let uses = self.edge_uses(&welded);
        let all = self.triangles.iter().flat_map(edges);
        all.filter(|edge| uses[&sorted(edge.map(|vertex| welded[vertex as usize]))] == 1).collect()
    }

    /// Moves toward `ideal`, drawing back wherever that would cross something. Returns the share of
    /// the way that each vertex went.
    fn approach(&mut self, ideal: Vec<Vec3>, solids: &Soup) -> Vec<f32> {
        let (start, welded) = (self.positions.clone(), weld(&ideal));
        let clearance = CLEARANCE * Aabb::from_points(start.iter().copied()).diagonal();
        let mut shares = vec![1.0_f32; start.len()];
        loop {
            let place = |vertex: usize| {
                start[vertex] + shares[welded[vertex] as usize] * (ideal[vertex] - start[vertex])
            };
            self.positions = (0..start.len()).map(place).collect();
            let itself = Soup::new(self.positions.clone(), self.triangles.clone());
            let offends = |triangle: &&[u32; 3]| {
                let triangle = corners(&self.positions, **triangle);
                solids.touches(triangle, clearance) || itself.count_crossing(triangle) > 0
            };
            let mut retreats = vec![false; start.len()];
            for &vertex in self.triangles.par_iter().filter(offends).flatten().collect::<Vec<_>>() {
                let vertex = welded[vertex as usize] as usize;
                retreats[vertex] = shares[vertex] > 0.0;
            }
            if !retreats.contains(&true) {
                return welded.iter().map(|&vertex| shares[vertex as usize]).collect();
            }
            for (share, _) in shares.iter_mut().zip(&retreats).filter(|(_, retreats)| **retreats) {
                *share = if *share > 0.1 { *share / 2.0 } else { 0.0 };
            }
        }
    }
}
