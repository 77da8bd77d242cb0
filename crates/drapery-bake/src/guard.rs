//! Keeps compressed motion out of the model.
//!
//! Cloth lies closer to a table than a few morph targets can follow it, so the table would show
//! through. Wherever a played-back triangle comes too near a solid one, the plane that parted them
//! in the simulation becomes a bound on its vertices. Each vertex's targets then move as little as
//! will meet its bounds (Hildreth 1957), and the search is repeated.

use std::collections::BTreeMap;

use drapery_stage::Result;
use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use super::backdrops::Backdrops;
use super::basis::Basis;
use super::contact::{Soup, Triangle, axes, bounds, corners, gap, placed};
use super::finish::Origin;
use super::recording::Pose;

const ROUNDS: usize = 8;
const SWEEPS: usize = 300;
/// Lets a bound give a little, in frames where no target has enough weight to meet it.
const SOFTNESS: f32 = 1e-4;

/// In one frame, `normal · (position - base) >= least`, in the entity's space.
struct Bound {
    frame: usize,
    normal: Vec3,
    least: f32,
    /// How hard it is pushing.
    multiplier: f32,
}

pub(crate) struct Guard<'a> {
    pub poses: &'a [Pose],
    /// How each vertex of `base` derives from those of `poses`.
    pub origins: &'a [Origin],
    pub base: &'a [Vec3],
    pub triangles: &'a [[u32; 3]],
    pub backdrops: &'a Backdrops<'a>,
    /// The gap to aim for, in scene units, where the simulation left twice as much.
    pub clearance: f32,
}

impl Guard<'_> {
    pub fn apply(&self, basis: &mut Basis) -> Result<()> {
        let weights: Vec<Vec<f32>> = (0..self.poses.len())
            .map(|frame| basis.weights.iter().map(|column| column[frame] as f32).collect())
            .collect();
        let mut bounds: BTreeMap<u32, Vec<Bound>> = BTreeMap::new();
        let mut suspects = self.triangles.to_vec();
        for _ in 0..ROUNDS {
            let found = self.backdrops.map(|f, soup| self.search(basis, f, &suspects, soup))?;
            let mut moved = vec![false; self.base.len()];
            for (vertex, (_, bound)) in found.into_iter().flatten() {
                bounds.entry(vertex).or_default().push(bound);
                moved[vertex as usize] = true;
            }
            let solve = |(&vertex, bounds): (&u32, &mut Vec<Bound>)| {
                let mut offsets: Vec<_> =
                    basis.positions.iter().map(|t| t[vertex as usize]).collect();
                project(&mut offsets, bounds, &weights);
                (vertex as usize, offsets)
            };
            let pending = bounds.par_iter_mut().filter(|(vertex, _)| moved[**vertex as usize]);
            for (vertex, offsets) in pending.map(solve).collect::<Vec<_>>() {
                basis.positions.iter_mut().zip(offsets).for_each(|(t, offset)| t[vertex] = offset);
            }
            suspects = self.triangles.to_vec();
            suspects.retain(|triangle| triangle.iter().any(|&vertex| moved[vertex as usize]));
            if suspects.is_empty() {
                break;
            }
        }
        Ok(())
    }

    /// For each vertex that strays in this frame, by how much, and the bound that it breaks most.
    fn search(
        &self,
        basis: &Basis,
        frame: usize,
        triangles: &[[u32; 3]],
        solids: &Soup,
    ) -> BTreeMap<u32, (f32, Bound)> {
        let Pose { positions, simulated, world, .. } = &self.poses[frame];
        let simulated = simulated.as_ref().unwrap_or(positions);
        let on_it = |origin: &Origin| world.transform_point3(origin.halfway(simulated));
        let truth: Vec<Vec3> = self.origins.iter().map(on_it).collect();
        let played = placed(&basis.play(frame, self.base), *world);
        let mut worst: BTreeMap<u32, (f32, Bound)> = BTreeMap::new();
        for &triangle in triangles {
            let (safe, shown) = (corners(&truth, triangle), corners(&played, triangle));
            solids.near(bounds(safe).merge(bounds(shown)).padded(self.clearance / 2.0), |solid| {
                let Some((axis, level)) = self.broken_plane(safe, shown, solid) else { return };
                for (vertex, corner) in triangle.into_iter().zip(shown) {
                    let depth = level - axis.dot(corner);
                    if depth > worst.get(&vertex).map_or(0.0, |known| known.0) {
                        let base = world.transform_point3(self.base[vertex as usize]);
                        let normal = world.matrix3.transpose() * Vec3::from(axis);
                        let least = (level - axis.dot(base.into())) / normal.length();
                        let bound =
                            Bound { frame, normal: normal.normalize(), least, multiplier: 0.0 };
                        worst.insert(vertex, (depth, bound));
                    }
                }
            });
        }
        worst
    }

    /// Of the planes that part `safe` from `solid`, the one that `shown` breaks least, as a normal
    /// and a level; `None` if `shown` keeps clear of any of them.
    fn broken_plane(
        &self,
        safe: Triangle,
        shown: Triangle,
        solid: Triangle,
    ) -> Option<(Vec3A, f32)> {
        let mut best: Option<(f32, Vec3A, f32)> = None;
        for axis in axes(safe, solid) {
            let wanted = (gap(safe, solid, axis) / 2.0).min(self.clearance);
            if wanted <= 0.0 {
                continue;
            }
            let actual = gap(shown, solid, axis);
            if actual >= wanted / 2.0 {
                return None;
            }
            if best.is_none_or(|best| actual > best.0) {
                best = Some((actual, axis, wanted));
            }
        }
        let (_, axis, wanted) = best?;
        Some((axis, solid.iter().map(|corner| corner.dot(axis)).fold(f32::MIN, f32::max) + wanted))
    }
}

/// Moves one vertex's `offsets`, one for each target, to the nearest that meet its bounds.
fn project(offsets: &mut [Vec3], bounds: &mut [Bound], weights: &[Vec<f32>]) {
    for _ in 0..SWEEPS {
        let (mut change, mut total) = (0.0, 0.0);
        for Bound { frame, normal, least, multiplier } in bounds.iter_mut() {
            let weights = &weights[*frame];
            let played: Vec3 = offsets.iter().zip(weights).map(|(&offset, &w)| w * offset).sum();
            let stiffness = weights.iter().map(|w| w * w).sum::<f32>() + SOFTNESS;
            let shortfall = *least - normal.dot(played) - SOFTNESS * *multiplier;
            let push = (shortfall / stiffness).max(-*multiplier);
            *multiplier += push;
            offsets.iter_mut().zip(weights).for_each(|(offset, w)| *offset += push * w * *normal);
            (change, total) = (change + push.abs(), total + *multiplier);
        }
        if change <= 1e-3 * total {
            break;
        }
    }
}
