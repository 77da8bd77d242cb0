//! How well the scene's meshes grip cloth.

use drapery_cloth::Collider;
use drapery_scene::{Entity, SceneError};

use super::{Set, Stage};
use crate::error::Result;

impl Set {
    /// The friction given to the entity, or else to its nearest ancestor that has one.
    pub fn inherited_friction(&self, entity: Entity) -> Option<f32> {
        if self.frictions.is_empty() {
            return None;
        }
        let mut lineage = std::iter::once(entity).chain(self.scene.ancestors(entity));
        lineage.find_map(|entity| self.frictions.get(&entity).copied())
    }
}

impl Stage {
    /// The coefficient given to [`set_friction`](Self::set_friction) for this very entity.
    pub fn friction(&self, entity: Entity) -> Option<f32> {
        self.set.frictions.get(&entity).copied()
    }

    /// The coefficient that applies to an entity: its own, or else its nearest ancestor's.
    pub fn inherited_friction(&self, entity: Entity) -> Option<f32> {
        self.set.inherited_friction(entity)
    }

    /// Gives a friction coefficient to an entity's mesh, and to those below it that have none. See
    /// [`Collider::with_friction`]. `None` takes it away.
    ///
    /// # Errors
    /// The entity is gone, or the coefficient is out of range.
    pub fn set_friction(&mut self, entity: Entity, friction: Option<f32>) -> Result<()> {
        self.scene().contains(entity).then_some(()).ok_or(SceneError::Despawned(entity))?;
        match friction {
            Some(friction) => {
                Collider::floor(0.0)?.with_friction(friction)?;
                self.set.frictions.insert(entity, friction)
            }
            None => self.set.frictions.remove(&entity),
        };
        self.set.edition.advance();
        self.simulation.iter_mut().for_each(|simulation| simulation.solids.seen = None);
        Ok(())
    }
}
