//! Copying part of a scene within it.

use std::collections::HashMap;
use std::sync::Arc;

use crate::{Entity, LocalTransform, Scene, SceneError, Skin};

impl Scene {
    /// Copies an entity and all below it under the same parent, and returns the copy of `entity`.
    ///
    /// Meshes are shared until one is edited. A skin follows the copies of those joints that are
    /// copied. The copy belongs to no model, so no clip moves it.
    ///
    /// # Errors
    /// The entity is gone.
    pub fn duplicate(&mut self, entity: Entity) -> Result<Entity, SceneError> {
        self.live(entity)?;
        let (originals, mut copies) = (Vec::from_iter(self.subtree(entity)), HashMap::new());
        for &original in &originals {
            let parent = self.parent(original).map(|it| *copies.get(&it).unwrap_or(&it));
            let copy =
                if let Some(parent) = parent { self.spawn_child(parent)? } else { self.spawn() };
            copies.insert(original, copy);
            self.copy_components(original, copy)?;
        }
        for original in originals {
            let Some(mut skin) = self.skin(original).map(|skin| Skin::clone(skin)) else {
                continue;
            };
            skin.joints.iter_mut().for_each(|joint| *joint = *copies.get(joint).unwrap_or(joint));
            self.set_skin(copies[&original], Some(Arc::new(skin)))?;
        }
        Ok(copies[&entity])
    }

    fn copy_components(&mut self, from: Entity, to: Entity) -> Result<(), SceneError> {
        match self.local_transform(from) {
            Some(LocalTransform::Parts(parts)) => self.set_transform(to, parts)?,
            _ => self.set_matrix(to, self.matrix(from).unwrap_or_default())?,
        }
        self.set_name(to, String::from(self.name(from).unwrap_or_default()))?;
        self.set_visibility(to, self.visibility(from).unwrap_or_default())?;
        self.set_camera(to, self.camera(from).cloned())?;
        self.set_light(to, self.light(from).copied())?;
        self.set_extras(to, self.extras(from).cloned())?;
        let Some(mesh) = self.mesh(from).cloned() else { return Ok(()) };
        self.set_mesh(to, mesh)?;
        self.set_morph_weights(to, &Vec::from(self.morph_weights(from).unwrap_or_default()))?;
        self.set_instances(to, self.instances(from).cloned())
    }
}
