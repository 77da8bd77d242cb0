//! Names, visibility, cameras, lights and extras.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use drapery_geom::Transform;
use glam::Affine3A;

use crate::inherited::Inherit;
use crate::{Camera, Entity, Extras, Light, Scene, SceneError, View};

impl Scene {
    /// The entity's name, if it has one.
    pub fn name(&self, entity: Entity) -> Option<&str> {
        self.names.get(&self.tree.slot(entity)?).map(AsRef::as_ref)
    }

    /// Names the entity. Names need not be unique; an empty one is no name.
    pub fn set_name(&mut self, entity: Entity, name: impl AsRef<str>) -> Result<(), SceneError> {
        self.rename(self.live(entity)?, name.as_ref());
        self.hierarchy_revision.touch();
        self.changed();
        Ok(())
    }

    /// An entity of this name: the first of [`find_all`](Self::find_all).
    pub fn find(&self, name: &str) -> Option<Entity> {
        self.find_all(name).next()
    }

    /// Every entity of this name.
    pub fn find_all(&self, name: &str) -> impl Iterator<Item = Entity> + use<'_> {
        let name = Arc::<str>::from(name);
        let range = (name.clone(), 0)..=(name, u32::MAX);
        self.named.range(range).map(|&(_, slot)| self.tree.entity(slot))
    }

    /// The entity's own setting, whatever its ancestors'.
    pub fn visibility(&self, entity: Entity) -> Option<Visibility> {
        let hidden = self.hidden.contains(&self.tree.slot(entity)?);
        Some(if hidden { Visibility::Hidden } else { Visibility::Visible })
    }

    /// Hides or shows the meshes and lights of the entity and everything below it.
    pub fn set_visibility(&mut self, entity: Entity, to: Visibility) -> Result<(), SceneError> {
        let slot = self.live(entity)?;
        let differs = match to {
            Visibility::Visible => self.hidden.remove(&slot),
            Visibility::Hidden => self.hidden.insert(slot),
        };
        if differs {
            self.shown.invalidate(slot);
            self.changed();
        }
        Ok(())
    }

    /// Whether the entity is in the scene, and neither it nor an ancestor is hidden.
    pub fn is_shown(&self, entity: Entity) -> bool {
        self.tree.slot(entity).is_some_and(|slot| self.shown_at(slot))
    }

    /// The entity's camera.
    pub fn camera(&self, entity: Entity) -> Option<&Camera> {
        self.cameras.get(&self.tree.slot(entity)?)
    }

    /// Gives the entity a camera, which looks along its -Z, or with `None` takes it away.
    pub fn set_camera(
        &mut self,
        entity: Entity,
        camera: impl Into<Option<Camera>>,
    ) -> Result<(), SceneError> {
        self.attach(entity, camera.into(), |scene| &mut scene.cameras)
    }

    /// Every entity with a camera, hidden or not.
    pub fn cameras(&self) -> impl Iterator<Item = (Entity, &Camera)> {
        self.cameras.iter().map(|(&slot, camera)| (self.tree.entity(slot), camera))
    }

    /// What the entity's camera sees. The entity's scale has no effect on it.
    pub fn view(&self, entity: Entity) -> Option<View> {
        let pose = Transform::approximate(self.world_matrix(entity)?);
        Some(View::new(*self.camera(entity)?, pose.translation, pose.rotation))
    }

    /// The entity's light.
    pub fn light(&self, entity: Entity) -> Option<&Light> {
        self.lights.get(&self.tree.slot(entity)?)
    }

    /// Gives the entity a light, which shines along its -Z, or with `None` takes it away.
    pub fn set_light(
        &mut self,
        entity: Entity,
        light: impl Into<Option<Light>>,
    ) -> Result<(), SceneError> {
        self.attach(entity, light.into(), |scene| &mut scene.lights)
    }

    /// Every light that is shown, with its entity's world matrix.
    pub fn lights(&self) -> impl Iterator<Item = (Entity, &Light, Affine3A)> {
        let shown = self.lights.iter().filter(|&(&slot, _)| self.shown_at(slot));
        shown.map(|(&slot, light)| (self.tree.entity(slot), light, self.world_at(slot)))
    }

    /// The application's own data on the entity.
    pub fn extras(&self, entity: Entity) -> Option<&Extras> {
        self.extras.get(&self.tree.slot(entity)?)
    }

    /// Sets the application's own data on the entity, or with `None` removes it.
    pub fn set_extras(&mut self, entity: Entity, extras: Option<Extras>) -> Result<(), SceneError> {
        self.attach(entity, extras, |scene| &mut scene.extras)
    }

    pub(super) fn shown_at(&self, slot: u32) -> bool {
        self.hidden.is_empty() || self.shown.get(&self.tree, &self.hidden, slot)
    }

    pub(super) fn rename(&mut self, slot: u32, name: &str) {
        if let Some(old) = self.names.remove(&slot) {
            self.named.remove(&(old, slot));
        }
        if !name.is_empty() {
            let name = Arc::<str>::from(name);
            self.names.insert(slot, name.clone());
            self.named.insert((name, slot));
        }
    }

    fn attach<T>(
        &mut self,
        entity: Entity,
        component: Option<T>,
        store: impl FnOnce(&mut Self) -> &mut BTreeMap<u32, T>,
    ) -> Result<(), SceneError> {
        let slot = self.live(entity)?;
        match component {
            Some(component) => store(self).insert(slot, component),
            None => store(self).remove(&slot),
        };
        self.changed();
        Ok(())
    }
}

/// Whether an entity's subtree is drawn, bounded and picked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    /// Shown, unless an ancestor is hidden.
    #[default]
    Visible,
    /// Not shown, nor is anything below it.
    Hidden,
}

/// The set of hidden slots decides which are shown.
impl Inherit<bool> for BTreeSet<u32> {
    const ORIGIN: bool = true;

    fn derive(&self, parent: &bool, slot: u32) -> bool {
        *parent && !self.contains(&slot)
    }
}
