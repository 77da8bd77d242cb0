//! Taking back an edit, while the cloth that it did not concern carries on.

use std::sync::Arc;

use drapery_geom::Bvh;
use drapery_scene::{Aabb, Entity, Player};
use glam::Vec3;

use super::{Set, Snapshot, Stage};
use crate::error::Result;

/// Triangles are near each other if their boxes meet once each has grown by this share of its
/// diagonal. That is a little more than the gap between layers that lie on each other.
const NEARNESS: f32 = 0.15;

impl Stage {
    /// Takes back the edits and grabs made since a snapshot.
    ///
    /// If they were only to some cloths, those go back to how they lay, with any cloth that they
    /// touched then or would touch now. Other cloth and the animations carry on. After any other
    /// edit, or if a cloth that goes back is by an animated model, this is
    /// [`restore`](Self::restore).
    ///
    /// # Errors
    /// As for `restore`.
    pub fn undo(&mut self, snapshot: &Snapshot) -> Result<()> {
        let (then, now) = (&snapshot.folds, self.all_folds());
        let mut moving = self.unedited_in(&snapshot.set);
        let mut going_back: Vec<_> =
            then.keys().copied().filter(|it| !moving.contains(it)).collect();
        let boxes = |cloth: Entity, points: &[Vec3]| triangle_boxes(&snapshot.set, cloth, points);
        let animated = [&snapshot.set, &self.set].map(Set::animated_bounds).concat();

        while let Some(cloth) = going_back.pop() {
            let own = boxes(cloth, &then[&cloth]);
            let tree = Bvh::new(own.iter().copied());
            if animated.iter().any(|bounds| bounds.intersects(&tree.bounds())) {
                return self.restore(snapshot);
            }
            let meets = |region: Aabb| {
                let mut found = false;
                tree.query(|it| it.intersects(&region), |t| found |= own[t].intersects(&region));
                found
            };
            let is_near = |other: &mut Entity| {
                let shapes = [then, &now].into_iter().filter_map(|folds| folds.get(other));
                shapes.flat_map(|points| boxes(*other, points)).any(meets)
            };
            going_back.extend(moving.extract_if(.., is_near));
        }
        if moving.is_empty() || !self.set.plays_as(&snapshot.set) {
            return self.restore(snapshot);
        }

        let mut next = snapshot.clone();
        next.set.players.clone_from(&self.set.players);
        // Seeking has each player pose the snapshot's scene for the present.
        next.set.players.values_mut().for_each(|player| player.seek(player.time()));
        next.set.animate(0.0)?;
        self.install(next, &moving)
    }
}

impl Set {
    fn animated_bounds(&self) -> Vec<Aabb> {
        let animated = self.players.iter().filter(|(_, player)| player.clip().is_some());
        animated.filter_map(|(&root, _)| self.scene.subtree_bounds(root)).collect()
    }

    /// Whether each model has the same clip in both, so that posing one gives the other's pose.
    fn plays_as(&self, other: &Self) -> bool {
        let clip = |set: &Self, root| set.players.get(root).and_then(Player::clip).map(Arc::as_ptr);
        let mut roots = self.players.keys().chain(other.players.keys());
        roots.all(|root| clip(self, root) == clip(other, root))
    }
}

/// The grown box of each of a cloth's triangles, with its vertices at `points`.
fn triangle_boxes(set: &Set, cloth: Entity, points: &[Vec3]) -> Vec<Aabb> {
    let triangles = set.binding(cloth).map_or(&[][..], |binding| binding.rest.triangles());
    let boxes = triangles.iter().map(|it| Aabb::from_points(it.map(|v| points[v as usize])));
    boxes.map(|bounds| bounds.padded(NEARNESS * bounds.diagonal())).collect()
}
