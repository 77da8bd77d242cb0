//! Leading cloth out of colliders.
//!
//! Each connected region of crossed and buried cloth gets one plan. If every particle took its own
//! nearest way out, those on either side of a limb's axis would pull against each other for ever.

use std::collections::BTreeMap;

use glam::{Vec3, Vec3A};

use super::buried::{Buried, Crossing, normal_at};
use super::piercing::unit_normal;
use super::{Escapes, Pull, Scene, effort, label};
use crate::colliders::Exit;
use crate::solver::schedule::FRAME;

/// How much a region's common direction counts beside a particle's own nearest way out.
const COHESION: f32 = 1.5;
/// A mean of unit normals that is shorter than this points nowhere in particular.
const AIMLESS: f32 = 0.02;

/// An edge through a collider that is stretched to this many times its length is snagged. Its ends
/// are let through, to follow whatever pulls them.
const SNAGGED: f32 = 1.3;

impl Buried {
    /// Adds the pulls for what was found, and replaces the particles that pass through colliders.
    pub fn lead_out(&self, scene: Scene, escapes: &mut Escapes) {
        escapes.passing.clear();
        if self.inside.is_empty() && self.crossings.is_empty() {
            return;
        }
        let model = scene.model;
        let mut is_caught = vec![false; model.rest.len()];
        let crossed = self.crossings.iter().flat_map(|crossing| model.triangles[crossing.triangle]);
        let caught = self.inside.keys().copied().chain(crossed);
        caught.clone().for_each(|particle| is_caught[particle as usize] = true);
        let labels = label(model, caught, |_, next| is_caught[next as usize]);

        let mut regions: BTreeMap<_, Region> = BTreeMap::new();
        for (&particle, &exit) in &self.inside {
            regions.entry(labels[particle as usize]).or_default().inside.push((particle, exit));
        }
        for (&particle, &exit) in &self.doors {
            regions.entry(labels[particle as usize]).or_default().doors.push((particle, exit));
        }
        for crossing in &self.crossings {
            let corners = model.triangles[crossing.triangle];
            let region = regions.entry(labels[corners[0] as usize]).or_default();
            if !corners.iter().any(|corner| self.inside.contains_key(corner)) {
                region.grazes.push(crossing);
            }
        }

        let mut outside = None;
        for region in regions.values() {
            let through = region
                .has_opposite_doors()
                .then(|| region.way_back(outside.get_or_insert_with(|| self.outside_parts(scene))));
            match through.flatten() {
                Some((direction, strays)) => {
                    for &(particle, exit) in region.inside.iter().chain(&strays) {
                        let exit = Exit { distance: f32::MAX, ..exit };
                        lead(scene, particle, direction, exit, escapes);
                    }
                }
                None => region.surface(scene, escapes),
            }
        }
        let length = |at: &[Vec3], [a, b]: [u32; 2]| at[a as usize].distance(at[b as usize]);
        let snagged = |&&edge: &&[u32; 2]| {
            length(scene.positions, edge) > SNAGGED * length(&model.rest, edge)
        };
        let snags = self.cut.iter().filter(snagged).flatten();
        escapes.passing.extend(snags);
        escapes.passing.sort_unstable();
        escapes.passing.dedup();
    }

    /// Per particle, the part of the cloth outside the colliders that it is in, and that part's weight.
    fn outside_parts(&self, scene: Scene) -> Vec<(Option<u32>, f32)> {
        let is_cut = |a: u32, b: u32| self.cut.binary_search(&[a.min(b), a.max(b)]).is_ok();
        let join = |a: u32, b: u32| !(self.doors.contains_key(&a) && is_cut(a, b));
        let labels = label(scene.model, self.doors.keys().copied(), join);
        let mut weights = vec![0.0; labels.len()];
        for (particle, label) in (0..).zip(&labels) {
            label.inspect(|&label| weights[label as usize] += scene.weight(particle));
        }
        let weighed = |label: Option<u32>| (label, label.map_or(0.0, |it| weights[it as usize]));
        labels.into_iter().map(weighed).collect()
    }
}

#[derive(Default)]
struct Region<'a> {
    inside: Vec<(u32, Exit)>,
    doors: Vec<(u32, Exit)>,
    /// The crossings of triangles that have no corner inside: an edge or a tip pokes through.
    grazes: Vec<&'a Crossing>,
}

impl Region<'_> {
    fn has_opposite_doors(&self) -> bool {
        let mut normals = self.doors.iter().map(|door| door.1.normal);
        normals.next().is_some_and(|first| normals.any(|normal| normal.dot(first) < 0.0))
    }

    /// Where cloth goes in at one side of a solid and out at the other: the direction toward its
    /// heavier part, and the doors of the parts that must follow.
    fn way_back(&self, outside: &[(Option<u32>, f32)]) -> Option<(Vec3, Vec<(u32, Exit)>)> {
        let part = |door: &(u32, Exit)| outside[door.0 as usize];
        let main = self.doors.iter().map(part).max_by(|a, b| a.1.total_cmp(&b.1))?;
        let (home, strays): (Vec<(u32, Exit)>, Vec<_>) =
            self.doors.iter().partition(|door| part(door) == main);
        let [ours, theirs] = [&home, &strays].map(|doors| mean(doors.iter().map(|it| it.1.normal)));
        (ours.length() > 0.5 && ours.dot(theirs) < -0.25).then(|| (ours.normalize(), strays))
    }

    /// Sends the region to the surface on the side of the cloth that most of it is nearer to.
    fn surface(&self, scene: Scene, escapes: &mut Escapes) {
        let normals: Vec<Vec3> = self.inside.iter().map(|it| normal_at(scene, it.0)).collect();
        let leanings =
            self.inside.iter().zip(&normals).map(|(it, normal)| it.1.normal.dot(*normal));
        // Cloth that stands square to the surface all round is skewered, and gains by neither side.
        let broadside = leanings.clone().map(f32::abs).sum::<f32>() / normals.len().max(1) as f32;
        let side = leanings.sum::<f32>().signum() * (2.0 * broadside).min(1.0);
        let common = side * mean(normals.into_iter());
        for &(particle, exit) in &self.inside {
            let direction = (exit.normal + COHESION * common).normalize_or(exit.normal);
            lead(scene, particle, direction, exit, escapes);
        }

        let outward = mean(self.grazes.iter().map(|crossing| crossing.exit.normal));
        for &&Crossing { triangle, exit } in &self.grazes {
            let normal = unit_normal(scene.corners(triangle));
            if normal.dot(outward).abs() > AIMLESS {
                let [a, b, c] = scene.model.triangles[triangle];
                let pull = pull(scene, a, normal * normal.dot(outward).signum(), exit);
                let weights = [1.0, 1.0, 1.0, 0.0].map(|weight| weight / 3.0);
                escapes.pulls.push(Pull { particles: [a, b, c, a], weights, ..pull });
            }
        }
    }
}

fn lead(scene: Scene, particle: u32, direction: Vec3, exit: Exit, escapes: &mut Escapes) {
    escapes.pulls.push(pull(scene, particle, direction, exit));
    escapes.passing.push(particle);
}

fn pull(scene: Scene, particle: u32, direction: Vec3, exit: Exit) -> Pull {
    Pull {
        particles: [particle; 4],
        weights: [1.0, 0.0, 0.0, 0.0],
        direction: Vec3A::from(direction),
        speed: effort::speed(exit.distance + scene.model.materials[particle as usize].collider_gap),
        surface_velocity: scene.frame.obstacles.motion(exit.facet) / FRAME,
        strength: 0.0,
    }
}

fn mean(vectors: impl Iterator<Item = Vec3>) -> Vec3 {
    let (sum, count) = vectors.fold((Vec3::ZERO, 0.0), |(sum, count), v| (sum + v, count + 1.0));
    sum / f32::max(count, 1.0)
}
