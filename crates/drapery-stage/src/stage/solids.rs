//! The scene as the cloth feels it.

use std::collections::BTreeMap;

use drapery_cloth::{Collider, ColliderId, Colliders};
use drapery_scene::{Entity, Revision};

use super::{Floor, Set};
use crate::error::Result;

/// How far a floor that follows the scene stays below cloth that starts lowest, in metres.
const FLOOR_CLEARANCE: f32 = 0.01;

/// A collider for every mesh that is shown and is not cloth, for the floor, and for each barrier.
#[derive(Clone, Debug, Default)]
pub(super) struct Solids {
    pub colliders: Colliders,
    /// With its Y in scene units.
    floor: Option<(ColliderId, f32)>,
    /// Each with the revision and the friction that it was made from.
    meshes: BTreeMap<Entity, (ColliderId, (Revision, Option<f32>))>,
    /// The scene's revision when the colliders were last known to match it.
    pub seen: Option<Revision>,
}

impl Solids {
    pub fn new(set: &Set) -> Result<Self> {
        let mut solids = Self::default();
        solids.follow_floor(set)?;
        set.barriers.iter().for_each(|barrier| _ = solids.colliders.add(barrier.clone()));
        solids.follow(set)?;
        Ok(solids)
    }

    pub fn floor_level(&self) -> Option<f32> {
        Some(self.floor?.1)
    }

    /// Lays the floor where the set now has it.
    pub fn follow_floor(&mut self, set: &Set) -> Result<()> {
        let Some(y) = set.floor_level() else { return Ok(()) };
        let plane = Collider::floor(y * set.unit().metres())?;
        let id = match self.floor {
            Some((id, was)) if y <= was => self.colliders.update(id, plane).map(|()| id)?,
            // A floor that travelled upward would throw the cloth that lies on it.
            Some((id, _)) => self.colliders.remove(id).map(|_| self.colliders.add(plane))?,
            None => self.colliders.add(plane),
        };
        self.floor = Some((id, y));
        Ok(())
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

impl Set {
    fn floor_level(&self) -> Option<f32> {
        match self.floor {
            Floor::Lowest => {
                let starts = self.bindings.iter().flat_map(|binding| binding.start(&self.scene));
                let hem = starts.map(|point| point.y).fold(f32::INFINITY, f32::min);
                let base = self.solid_bounds().non_empty().map_or(0.0, |bounds| bounds.min().y);
                Some(if hem > base { base } else { hem - FLOOR_CLEARANCE / self.unit().metres() })
            }
            Floor::At(y) => Some(y),
            Floor::None => None,
        }
    }
}
