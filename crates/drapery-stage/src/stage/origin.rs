//! A floating origin, for models in map coordinates.
//!
//! At 4,000 km `f32` steps by a quarter of a metre. Moving the scene's roots back by the far node's
//! own translation cancels it exactly, and all below that node is then as precise as at the origin.

use drapery_scene::{Entity, Keep, Scene, Target};
use glam::Vec3;

use super::Stage;
use crate::error::{Result, ensure};

/// A subject is far off at this many times its size, where `f32` steps by 0.02% of that size.
const FAR: f32 = 2000.0;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Origin {
    offset: Vec3,
    /// The node whose translation takes the subject so far, unless its vertices themselves do.
    pivot: Option<Entity>,
}

impl Stage {
    /// Where the scene's origin is among the models' own coordinates. It is zero unless the stage
    /// was [recentred](Self::recentre).
    pub fn origin(&self) -> Vec3 {
        self.set.origin.offset
    }

    /// If the subject is too far off to be draped or drawn well, moves everything so that it is at
    /// the origin. [`put_back`](Self::put_back) undoes that, for saving.
    ///
    /// # Errors
    /// The stage already has cloth or a barrier, or was recentred before.
    pub fn recentre(&mut self) -> Result<()> {
        let is_bare = self.set.bindings.is_empty() && self.set.barriers.is_empty();
        ensure(is_bare && self.origin() == Vec3::ZERO, "only a stage of models can be recentred")?;
        let (subject, scene) = (self.subject(), self.scene());
        let bounds = subject.bounds().unwrap_or_default();
        let is_far =
            |middle: &Vec3| middle.is_finite() && middle.length() > FAR * bounds.diagonal();
        let Some(middle) = bounds.center().filter(is_far) else { return Ok(()) };

        let place = |entity| scene.world_position(entity).unwrap_or_default();
        let first = subject.parts()[0].entity;
        let lineage = std::iter::once(first).chain(scene.ancestors(first));
        let pivot = lineage.filter(|&it| place(it).distance(middle) < middle.length() / FAR).last();
        let offset = pivot.map_or(middle, place);
        shift(self.scene_mut(), -offset)?;
        self.set.origin = Origin { offset, pivot };
        Ok(())
    }

    /// A copy of this stage's scene, with everything where the models had it before the stage was
    /// [recentred](Self::recentre). New entities go under the far node, so that every reader has
    /// them on the model however it rounds.
    ///
    /// # Errors
    /// That node has been flattened.
    pub fn put_back(&self, mut scene: Scene) -> Result<Scene> {
        let Origin { offset, pivot } = self.set.origin;
        if offset == Vec3::ZERO {
            return Ok(scene);
        }
        if let Some(pivot) = pivot.filter(|&pivot| scene.contains(pivot)) {
            let holder = still_holder(&mut scene, pivot)?;
            let top = scene.ancestors(holder).last().unwrap_or(holder);
            let is_near =
                |root| scene.position(root).is_some_and(|at| at.length() < offset.length() / 2.0);
            for root in Vec::from_iter(scene.roots().filter(|&root| root != top && is_near(root))) {
                scene.set_parent(root, holder, Keep::World)?;
            }
        }
        shift(&mut scene, offset).map(|()| scene)
    }
}

fn shift(scene: &mut Scene, by: Vec3) -> Result<()> {
    for root in Vec::from_iter(scene.roots()) {
        scene.set_position(root, scene.position(root).unwrap_or_default() + by)?;
    }
    Ok(())
}

/// `pivot`, or if an animation would carry its children along, a new entity in the same place.
fn still_holder(scene: &mut Scene, pivot: Entity) -> Result<Entity> {
    let clips = scene.instantiation(pivot).into_iter().flat_map(|copy| &copy.model().clips);
    let node = scene.source_node(pivot);
    let moves = |target| matches!(target, Target::Node(index, _) if Some(index) == node);
    if !clips.flat_map(|clip| &clip.channels).any(|channel| moves(channel.target)) {
        return Ok(pivot);
    }
    let holder = scene.spawn();
    scene.set_parent(holder, scene.parent(pivot), Keep::Local)?;
    scene.set_position(holder, scene.position(pivot).unwrap_or_default())?;
    Ok(holder)
}
