//! Finding the cloth that passes through colliders, or lies inside them.

use std::collections::BTreeMap;

use glam::Vec3;

use super::piercing::{piercings, unit_normal};
use super::{Frontier, Scene, label};
use crate::colliders::{Exit, Solids};
use crate::order::{pair_key, sort_by_key};
use crate::tree::Bounds;

/// Of six rays, how many may find no solid round a particle next to a crossing. An open sleeve or
/// leg lets two out.
const DOUBTS: usize = 2;
/// A triangle of the cloth through one of a collider.
pub(super) struct Crossing {
    pub triangle: usize,
    pub exit: Exit,
}

#[derive(Default)]
pub(super) struct Buried {
    pub crossings: Vec<Crossing>,
    /// The particles that are inside a solid, or just behind an open surface.
    pub inside: BTreeMap<u32, Exit>,
    /// The others whose edges lead into a collider, with the surface that those first meet.
    pub doors: BTreeMap<u32, Exit>,
    /// Those edges, the lower particle first, in ascending order.
    pub cut: Vec<[u32; 2]>,
    suspects: Vec<u32>,
    frontier: Frontier,
}

/// One particle of each separate part of the cloth, if it lies within the colliders' bounds.
pub(super) fn samples_within_colliders(scene: Scene) -> Vec<u32> {
    let bounds = scene.frame.obstacles.tree.bounds();
    let is_within = |p: u32| bounds.overlaps(Bounds::around([scene.positions[p as usize].into()]));
    let parts = label(scene.model, 0..scene.model.spare(), |_, _| true);
    (0..).zip(parts).filter(|&(p, part)| part == Some(p) && is_within(p)).map(|it| it.0).collect()
}

pub(super) fn normal_at(scene: Scene, particle: u32) -> Vec3 {
    let triangles = scene.model.triangles_at.elements(particle);
    triangles.map(|t| unit_normal(scene.corners(t))).sum::<Vec3>().normalize_or(Vec3::Y)
}

impl Buried {
    /// Notes where to look, besides where the last search found anything. Returns whether there is
    /// anywhere.
    pub fn suspect(&mut self, particles: impl Iterator<Item = u32>) -> bool {
        self.suspects.extend(particles);
        !(self.suspects.is_empty() && self.crossings.is_empty() && self.inside.is_empty())
    }

    /// `samples` count only if they are inside beyond doubt, as cloth in a basket is not.
    pub fn find(&mut self, scene: Scene, solids: &mut Solids, samples: &[u32]) {
        let Scene { model, positions, .. } = scene;
        let mut suspects = std::mem::take(&mut self.suspects);
        suspects.extend(self.crossings.drain(..).flat_map(|it| model.triangles[it.triangle]));
        suspects.extend(std::mem::take(&mut self.inside).into_keys());
        let behind = self.find_crossings(scene, solids, &suspects);

        let mut exit = |particle: u32, doubts: usize| {
            solids.exit(positions[particle as usize], normal_at(scene, particle), doubts)
        };
        suspects.extend(samples.iter().filter(|&&sample| exit(sample, 0).is_some()));
        suspects.extend(self.crossings.iter().flat_map(|it| model.triangles[it.triangle]));
        let mut asked = vec![false; positions.len()];
        while let Some(particle) = suspects.pop() {
            if !std::mem::replace(&mut asked[particle as usize], true)
                && let Some(exit) = exit(particle, DOUBTS)
            {
                self.inside.insert(particle, exit);
                suspects.extend(model.around(particle));
            }
        }
        behind
            .into_iter()
            .for_each(|(particle, exit)| _ = self.inside.entry(particle).or_insert(exit));
        self.doors.retain(|particle, _| !self.inside.contains_key(particle));
    }

    /// Finds the crossings and doors. Returns the particles whose edges meet a surface from behind.
    fn find_crossings(
        &mut self,
        scene: Scene,
        solids: &Solids,
        suspects: &[u32],
    ) -> BTreeMap<u32, Exit> {
        let (model, mut ends) = (scene.model, BTreeMap::new());
        self.cut.clear();
        self.frontier.restart(model);
        suspects.iter().for_each(|&particle| self.frontier.add_around(model, particle));
        while let Some(triangle) = self.frontier.pending.pop() {
            let (ours, particles) = (scene.corners(triangle), model.triangles[triangle]);
            solids.near(ours, |facet, theirs| {
                if piercings(ours, theirs).chain(piercings(theirs, ours)).next().is_none() {
                    return;
                }
                let normal = unit_normal(theirs);
                let exit_from =
                    |at: Vec3| Exit { normal, distance: normal.dot(theirs[0] - at), facet };
                for piercing in piercings(ours, theirs) {
                    let [a, b] = piercing.ends(particles).map(|end| end.0);
                    self.cut.push([a.min(b), a.max(b)]);
                    for (particle, far, in_front) in piercing.ends(particles) {
                        let end = (far, in_front, exit_from(scene.positions[particle as usize]));
                        let nearest = ends.entry((particle, a ^ b)).or_insert(end);
                        *nearest = if far < nearest.0 { end } else { *nearest };
                    }
                }
                let distance = ours.map(|corner| exit_from(corner).distance);
                let distance = Vec3::from(distance).max_element();
                self.crossings.push(Crossing { triangle, exit: Exit { normal, distance, facet } });
                particles
                    .into_iter()
                    .for_each(|particle| self.frontier.add_around(model, particle));
            });
        }
        sort_by_key(&mut self.cut, |&[a, b]| pair_key(a, b));
        let on_side = |front: bool| {
            ends.iter().filter(|(_, end)| end.1 == front).map(|(key, end)| (key.0, end.2)).collect()
        };
        self.doors = on_side(true);
        on_side(false)
    }
}
