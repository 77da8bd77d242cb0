//! Taking back an edit, while the cloth that it did not concern carries on.

use drapery_geom::Bvh;
use drapery_scene::{Aabb, Entity};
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
    /// edit, or if a cloth that goes back overlaps the bounds of an animated model, this is
    /// [`restore`](Self::restore).
    ///
    /// # Errors
    /// As for `restore`.
    pub fn undo(&mut self, snapshot: &Snapshot) -> Result<()> {
        let world = |set: &Set| (set.edition, set.players_edition, set.unit());
        let is_same_world = world(&self.set) == world(&snapshot.set);
        let Some(kept) = is_same_world.then(|| self.undisturbed_by(snapshot)).flatten() else {
            return self.restore(snapshot);
        };
        let mut next = snapshot.clone();
        next.set.players.clone_from(&self.set.players);
        // Seeking has each player pose the snapshot's scene for the present.
        next.set.players.values_mut().for_each(|player| player.seek(player.time()));
        next.set.animate(0.0)?;
        self.swap_pieces(next, &kept)
    }

    /// The cloths that can carry on while the edited ones go back to `snapshot`; `None` if an
    /// animation must go back too. Going back spreads from each cloth to those that it touches.
    fn undisturbed_by(&self, snapshot: &Snapshot) -> Option<Vec<Entity>> {
        let (set, then, now) = (&snapshot.set, &snapshot.folds, self.all_folds());
        let animated = [set, &self.set].map(Set::animated_bounds).concat();
        let boxes = |cloth: Entity, points: &[Vec3]| triangle_boxes(set, cloth, points);

        let mut kept = self.unedited_in(set);
        let edited = then.iter().filter(|(cloth, _)| !kept.contains(cloth));
        let mut returning: Vec<_> = edited.map(|(&cloth, points)| boxes(cloth, points)).collect();
        // A mesh that was made cloth returns as a solid.
        let solids = set.solids().filter(|solid| self.is_cloth(solid.entity()));
        returning.extend(solids.map(|solid| vec![solid.bounds()]));

        while let Some(shape) = returning.pop() {
            let tree = Bvh::new(shape.iter().copied());
            if animated.iter().any(|bounds| bounds.intersects(&tree.bounds())) {
                return None;
            }
            let meets = |region: Aabb| {
                let mut found = false;
                tree.query(|it| it.intersects(&region), |t| found |= shape[t].intersects(&region));
                found
            };
            let is_touched = |cloth: &mut Entity| {
                let shapes = [then, &now].into_iter().filter_map(|folds| folds.get(cloth));
                shapes.flat_map(|points| boxes(*cloth, points)).any(meets)
            };
            let touched = kept.extract_if(.., is_touched);
            returning.extend(touched.filter_map(|cloth| Some(boxes(cloth, then.get(&cloth)?))));
        }
        Some(kept)
    }
}

impl Set {
    fn animated_bounds(&self) -> Vec<Aabb> {
        let animated = self.players.iter().filter(|(_, player)| player.clip().is_some());
        animated.filter_map(|(&root, _)| self.scene.subtree_bounds(root)).collect()
    }
}

/// The grown box of each of a cloth's triangles, with its vertices at `points`.
fn triangle_boxes(set: &Set, cloth: Entity, points: &[Vec3]) -> Vec<Aabb> {
    let triangles = set.binding(cloth).map_or(&[][..], |binding| binding.rest.triangles());
    let boxes = triangles.iter().map(|it| Aabb::from_points(it.map(|v| points[v as usize])));
    boxes.map(|bounds| bounds.padded(NEARNESS * bounds.diagonal())).collect()
}
