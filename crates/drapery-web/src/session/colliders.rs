//! How cloth meets an entity.

use drapery::Role;
use wasm_bindgen::prelude::*;

use super::Session;
use crate::Result;

#[wasm_bindgen]
impl Session {
    /// Whether cloth collides with an entity's mesh, as far as the entity itself says.
    pub fn is_solid(&self, id: f64) -> Result<bool> {
        Ok(self.viewer.stage().role(self.entity(id)?) != Some(Role::Ignored))
    }

    /// Lets cloth pass through an entity and all below it, or no longer.
    pub fn set_solid(&mut self, id: f64, is_solid: bool) -> Result {
        if self.is_solid(id)? == is_solid {
            return Ok(());
        }
        let entity = self.entity(id)?;
        Ok(self.viewer.stage_mut().set_role(entity, (!is_solid).then_some(Role::Ignored))?)
    }

    /// An entity's own friction coefficient.
    pub fn friction(&self, id: f64) -> Result<Option<f32>> {
        Ok(self.viewer.stage().friction(self.entity(id)?))
    }

    /// Gives one to an entity, and to those below it that have none.
    pub fn set_friction(&mut self, id: f64, friction: Option<f32>) -> Result {
        let entity = self.entity(id)?;
        Ok(self.viewer.stage_mut().set_friction(entity, friction)?)
    }
}
