//! The scene as the cloth feels it.

use std::collections::BTreeMap;

use drapery_cloth::{Collider, ColliderId, Colliders};
use drapery_scene::{Entity, Revision};

use super::Set;
use crate::error::Result;

/// A collider for every mesh that is shown and is not cloth, for the floor, and for each barrier.
#[derive(Debug, Default)]
pub(super) struct Solids {
    pub colliders: Colliders,
    /// Each with the revision and the friction that it was made from.
    meshes: BTreeMap<Entity, (ColliderId, (Revision, Option<f32>))>,
    /// The scene's revision when the colliders were last known to match it.
    pub seen: Option<Revision>,
}

impl Solids {
    /// The shapes that are not in the scene. [`Self::follow`] adds those that are.
    pub fn new(set: &Set, floor: Option<f32>) -> Result<Self> {
        let floor = floor.map(|y| Collider::floor(y * set.unit().metres())).transpose()?;
        let colliders = floor.into_iter().chain(set.barriers.iter().cloned()).collect();
        Ok(Self { colliders, ..Self::default() })
    }

    /// Brings up to date the colliders of the meshes that have moved, come or gone.
    pub fn follow(&mut self, set: &Set) -> Result<()> {
        if self.seen == Some(set.scene.revision()) {
            return Ok(());
        }
        let is_gone = |&entity: &Entity, _: &mut _| {
            !set.scene.is_shown(entity) || set.scene.mesh(entity).is_none() || set.is_cloth(entity)
        };
        for (_, (id, _)) in self.meshes.extract_if(.., is_gone) {
            self.colliders.remove(id)?;
        }
        let metres = set.unit().metres();
        for drawable in set.solids() {
            let known = self.meshes.get(&drawable.entity()).copied();
            let friction = set.inherited_friction(drawable.entity());
            let source = (drawable.revision(), friction);
            if known.is_some_and(|known| known.1 == source) {
                continue;
            }
            let mut world = drawable.world_triangles();
            world.positions.iter_mut().for_each(|position| *position *= metres);
            let collider = Collider::mesh(world.positions, world.triangles)?;
            let collider = friction.into_iter().try_fold(collider, Collider::with_friction)?;
            let id = match known {
                Some((id, _)) => self.colliders.update(id, collider).map(|()| id)?,
                None => self.colliders.add(collider),
            };
            self.meshes.insert(drawable.entity(), (id, source));
        }
        self.seen = Some(set.scene.revision());
        Ok(())
    }
}
