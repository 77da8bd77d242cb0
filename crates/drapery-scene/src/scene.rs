//! The scene, and its entities' lives and places in the hierarchy.

mod bounds;
mod components;
mod duplicate;
mod instantiate;
mod meshes;
mod query;
mod transforms;
mod world;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use components::Visibility;
use glam::Affine3A;
pub use instantiate::Instantiation;
pub use query::{Hit, Raycast};

use crate::drawable::MeshState;
use crate::inherited::Inherited;
use crate::local::{Attitude, Local, Locals};
use crate::revision::{Cache, Stamp};
use crate::tree::Tree;
use crate::{Camera, Entity, Extras, Light, Revision, SceneError};

/// Owns entities: their hierarchy, transforms, meshes, cameras and lights.
///
/// Every read is right straight after any write. Given an entity that was despawned, a read
/// returns `None` or nothing and a write returns [`SceneError::Despawned`]. Writes refuse NaN and
/// infinity with [`SceneError::NotFinite`], and a refused write changes nothing.
///
/// ```
/// use drapery_scene::{Scene, glam::Vec3};
///
/// let mut scene = Scene::new();
/// let table = scene.spawn();
/// let vase = scene.spawn_child(table)?;
/// scene.set_position(table, Vec3::new(0.0, 5.0, 0.0))?;
/// scene.set_position(vase, Vec3::new(5.0, 0.0, 0.0))?;
/// assert_eq!(scene.world_position(vase), Some(Vec3::new(5.0, 5.0, 0.0)));
/// # Ok::<(), drapery_scene::SceneError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Scene {
    tree: Tree,
    locals: Locals,

    // What only some entities have, by slot.
    names: BTreeMap<u32, Arc<str>>,
    named: BTreeSet<(Arc<str>, u32)>,
    hidden: BTreeSet<u32>,
    meshes: BTreeMap<u32, Box<MeshState>>,
    cameras: BTreeMap<u32, Camera>,
    lights: BTreeMap<u32, Light>,
    extras: BTreeMap<u32, Extras>,
    origins: BTreeMap<u32, instantiate::Origin>,
    /// By root.
    instantiations: BTreeMap<Entity, Instantiation>,

    worlds: Inherited<Affine3A>,
    attitudes: Inherited<Attitude>,
    shown: Inherited<bool>,
    index: Cache<Option<Arc<query::Index>>>,
    loose_bounds: Cache<Option<(Revision, drapery_geom::Aabb)>>,

    revision: Stamp,
    layout_revision: Stamp,
    hierarchy_revision: Stamp,
}

/// Which of an entity's transforms stays as it is when its parent changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    /// The entity jumps to the same place relative to its new parent.
    Local,
    /// The entity keeps its place and exact shape, taking on shear if it must.
    World,
}

impl Scene {
    /// A scene with nothing in it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a bare entity at the origin, with no parent.
    pub fn spawn(&mut self) -> Entity {
        self.insert(None, Local::default())
    }

    /// Adds a bare entity as the last child of `parent`.
    pub fn spawn_child(&mut self, parent: Entity) -> Result<Entity, SceneError> {
        let parent = self.live(parent)?;
        Ok(self.insert(Some(parent), Local::default()))
    }

    /// Removes `entity` and everything below it.
    pub fn despawn(&mut self, entity: Entity) -> Result<(), SceneError> {
        self.remove_subtree(self.live(entity)?);
        Ok(())
    }

    /// Removes every entity.
    pub fn reset(&mut self) {
        let roots: Vec<u32> = self.tree.children(None).collect();
        roots.into_iter().rev().for_each(|root| self.remove_subtree(root));
    }

    /// Whether `entity` is still in the scene.
    pub fn contains(&self, entity: Entity) -> bool {
        self.tree.slot(entity).is_some()
    }

    /// The number of entities.
    pub fn len(&self) -> usize {
        self.tree.len()
    }

    /// Whether there are no entities.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The entity with this [`Entity::id`], if it is still there.
    pub fn find_by_id(&self, id: u64) -> Option<Entity> {
        Entity::from_id(id).filter(|&entity| self.contains(entity))
    }

    /// Every entity, depth first.
    pub fn entities(&self) -> impl Iterator<Item = Entity> + Clone {
        self.roots().flat_map(|root| self.subtree(root))
    }

    /// The entities with no parent, in the order in which they became so.
    pub fn roots(&self) -> impl Iterator<Item = Entity> + Clone {
        self.tree.children(None).map(|slot| self.tree.entity(slot))
    }

    /// The parent of `entity`; `None` for a root.
    pub fn parent(&self, entity: Entity) -> Option<Entity> {
        self.tree.parent(self.tree.slot(entity)?).map(|slot| self.tree.entity(slot))
    }

    /// The children of `entity`, in the order in which they were added.
    pub fn children(&self, entity: Entity) -> impl Iterator<Item = Entity> + Clone {
        let slots = self.tree.slot(entity).into_iter();
        slots.flat_map(|slot| self.tree.children(Some(slot))).map(|slot| self.tree.entity(slot))
    }

    /// The parent of `entity`, its parent, and so on.
    pub fn ancestors(&self, entity: Entity) -> impl Iterator<Item = Entity> + Clone {
        std::iter::successors(self.parent(entity), |&entity| self.parent(entity))
    }

    /// `entity` and everything below it, depth first.
    pub fn subtree(&self, entity: Entity) -> impl Iterator<Item = Entity> + Clone {
        let slots = self.tree.slot(entity).into_iter();
        slots.flat_map(|slot| self.tree.subtree(slot)).map(|slot| self.tree.entity(slot))
    }

    /// Makes `child` the last child of `parent`, taking it from any parent that it had. With
    /// `None` it becomes a root. If that is its parent already, nothing happens.
    ///
    /// # Errors
    /// [`SceneError::Cycle`], and with [`Keep::World`] also [`SceneError::SingularParent`].
    pub fn set_parent(
        &mut self,
        child: Entity,
        parent: impl Into<Option<Entity>>,
        keep: Keep,
    ) -> Result<(), SceneError> {
        let slot = self.live(child)?;
        let parent = parent.into().map(|parent| self.live(parent)).transpose()?;
        if parent == self.tree.parent(slot) {
            return Ok(());
        }
        if parent.is_some_and(|parent| self.tree.is_within(parent, slot)) {
            return Err(SceneError::Cycle);
        }
        if keep == Keep::World {
            self.locals.set(slot, self.local_under(parent, slot, self.world_at(slot))?);
        }
        self.tree.reparent(slot, parent);
        self.relinked(slot);
        Ok(())
    }

    /// Changes with every write.
    pub fn revision(&self) -> Revision {
        self.revision.get()
    }

    /// Changes with every write except [`edit_vertices`](Self::edit_vertices), which changes the
    /// primitive's [`vertex_revision`](crate::Primitive::vertex_revision) instead.
    pub fn layout_revision(&self) -> Revision {
        self.layout_revision.get()
    }

    /// Changes when an entity is spawned, despawned, reparented or renamed.
    pub fn hierarchy_revision(&self) -> Revision {
        self.hierarchy_revision.get()
    }

    #[inline]
    fn live(&self, entity: Entity) -> Result<u32, SceneError> {
        self.tree.slot(entity).ok_or(SceneError::Despawned(entity))
    }

    fn insert(&mut self, parent: Option<u32>, local: Local) -> Entity {
        let slot = self.tree.insert(parent);
        self.locals.set(slot, local);
        self.relinked(slot);
        self.tree.entity(slot)
    }

    fn remove_subtree(&mut self, top: u32) {
        let slots: Vec<u32> = self.tree.subtree(top).collect();
        // Children go first, which also hands the slots out again in the order they were in.
        for slot in slots.into_iter().rev() {
            self.rename(slot, "");
            self.forget_origin(slot);
            self.hidden.remove(&slot);
            self.meshes.remove(&slot);
            self.cameras.remove(&slot);
            self.lights.remove(&slot);
            self.extras.remove(&slot);
            self.locals.set(slot, Local::default());
            self.tree.remove(slot);
        }
        self.hierarchy_revision.touch();
        self.changed();
    }

    fn relinked(&mut self, slot: u32) {
        self.hierarchy_revision.touch();
        self.shown.invalidate(slot);
        self.turned(slot);
    }

    /// Notes a write to more of a local transform than its position.
    #[inline]
    fn turned(&mut self, slot: u32) {
        self.attitudes.invalidate(slot);
        self.moved(slot);
    }

    #[inline]
    fn moved(&mut self, slot: u32) {
        self.worlds.invalidate(slot);
        self.changed();
    }

    #[inline]
    fn changed(&mut self) {
        self.revision.touch();
        self.layout_revision.touch();
    }
}
