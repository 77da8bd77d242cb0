//! What carries a cloth as a whole: its own skin, or whatever it is pinned to.

use std::sync::Arc;

use drapery_scene::Entity;
use glam::Vec3;

use super::Set;
use super::binding::Binding;
use super::rig::Rig;

/// A free vertex asks at most this many held ones how they move.
const MOST_ASKED: usize = 256;

impl Set {
    /// A rig with a point for each of a cloth's vertices. `piece` is the cloths that it is sewn to.
    pub(super) fn wearer(&self, binding: &Binding, piece: &[&Binding]) -> Arc<Rig> {
        let model = |entity| self.scene.instantiation(entity).map(|copy| copy.root());
        let mut carriers =
            piece.iter().flat_map(|it| &it.fastenings).map(|it| it.anchors.carrier());
        let is_own = match binding.home.is_skinned() {
            true => {
                carriers.clone().next().is_none()
                    || carriers.any(|it| model(it) == model(binding.entity))
            }
            false => carriers.all(|carrier| piece.iter().any(|it| it.entity == carrier)),
        };
        let borrowed =
            (!is_own && !binding.is_worn()).then(|| self.borrowed_rig(binding, piece)).flatten();
        borrowed.map_or_else(|| binding.home.clone(), Arc::new)
    }

    /// Each vertex moves as the held ones near it do, so a cape follows the shoulders that it hangs
    /// from, and not the legs that it hangs beside.
    fn borrowed_rig(&self, binding: &Binding, piece: &[&Binding]) -> Option<Rig> {
        let rest = binding.rest.positions();
        let (mut own, mut held) = (vec![None; rest.len()], Vec::new());
        for member in piece {
            for fastening in &member.fastenings {
                for (index, &(vertex, _)) in fastening.held.iter().enumerate() {
                    if member.entity == binding.entity {
                        own[vertex] = Some(held.len());
                    }
                    held.push((
                        member.rest.positions()[vertex],
                        Vec::from_iter(fastening.anchors.movers(index)),
                    ));
                }
            }
        }
        let are_alike = held.iter().all(|it| it.1 == held[0].1);
        let stride = if are_alike { held.len() } else { held.len().div_ceil(MOST_ASKED) };
        let movers = |(&at, own): (&Vec3, Option<usize>)| match own {
            Some(index) => held[index].1.clone(),
            None => by_nearness(at, held.iter().step_by(stride)),
        };
        let points = binding.start(&self.scene).into_iter().zip(rest.iter().zip(own).map(movers));
        Rig::across(&self.scene, points.collect()).ok()
    }
}

/// Shepard's interpolation of the weights at some points, by the fourth power of distance.
fn by_nearness<'a>(
    at: Vec3,
    points: impl Iterator<Item = &'a (Vec3, Vec<(Entity, f32)>)>,
) -> Vec<(Entity, f32)> {
    let (mut sums, mut total) = (Vec::<(Entity, f64)>::new(), 0.0);
    for (point, movers) in points {
        let say = (f64::from(point.distance_squared(at)) + 1e-30).powi(-2);
        total += say;
        for &(entity, weight) in movers {
            match sums.iter_mut().find(|sum| sum.0 == entity) {
                Some(sum) => sum.1 += say * f64::from(weight),
                None => sums.push((entity, say * f64::from(weight))),
            }
        }
    }
    sums.into_iter().map(|(entity, sum)| (entity, (sum / total) as f32)).collect()
}
