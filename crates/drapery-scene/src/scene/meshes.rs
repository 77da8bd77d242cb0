//! Meshes on entities, and what poses them.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use crate::drawable::MeshState;
use crate::{Drawable, Entity, Material, Mesh, Scene, SceneError, Skin};

/// Writes here that need a mesh fail with [`SceneError::NoMesh`] on an entity that has none.
impl Scene {
    /// Adds an entity with a mesh, at the origin and with no parent.
    pub fn spawn_mesh(&mut self, mesh: impl Into<Arc<Mesh>>) -> Entity {
        let entity = self.spawn();
        self.attach_mesh(entity.slot, mesh.into());
        entity
    }

    /// The entity's mesh. Holding a clone of it makes the next vertex edit copy it.
    pub fn mesh(&self, entity: Entity) -> Option<&Arc<Mesh>> {
        Some(&self.mesh_state(entity)?.mesh)
    }

    /// Gives the entity a mesh, at that mesh's own morph weights. Its skin and instances stay.
    pub fn set_mesh(
        &mut self,
        entity: Entity,
        mesh: impl Into<Arc<Mesh>>,
    ) -> Result<(), SceneError> {
        self.attach_mesh(self.live(entity)?, mesh.into());
        self.changed();
        Ok(())
    }

    /// Takes away the entity's mesh, if it has one, with its skin and instances.
    pub fn remove_mesh(&mut self, entity: Entity) -> Result<(), SceneError> {
        self.meshes.remove(&self.live(entity)?);
        self.changed();
        Ok(())
    }

    /// The entity's mesh as it now stands, shown or not.
    pub fn drawable(&self, entity: Entity) -> Option<Drawable<'_>> {
        Some(Drawable::new(self, entity, self.mesh_state(entity)?))
    }

    /// Every mesh that is shown, as it now stands.
    pub fn drawables(&self) -> impl Iterator<Item = Drawable<'_>> + Clone {
        let shown = self.meshes.iter().filter(|&(&slot, _)| self.shown_at(slot));
        shown.map(|(&slot, state)| Drawable::new(self, self.tree.entity(slot), state))
    }

    /// Lets `edit` change the positions and normals of one primitive in place. The normals are
    /// empty if it has none. Bounds and picks follow, and leave out vertices that are not finite.
    ///
    /// Only this entity changes: geometry that is shared is copied on the first edit.
    pub fn edit_vertices<R>(
        &mut self,
        entity: Entity,
        primitive: usize,
        edit: impl FnOnce(&mut [Vec3], &mut [Vec3]) -> R,
    ) -> Result<R, SceneError> {
        self.check_primitive(entity, primitive)?;
        self.revision.touch();
        let state = self.meshes.get_mut(&entity.slot).ok_or(SceneError::NoMesh(entity))?;
        let primitive = &mut Arc::make_mut(&mut state.mesh).primitives[primitive];
        if Arc::get_mut(&mut primitive.shape).is_none() {
            // The copy has a new geometry id, which those who cache by layout must see.
            self.layout_revision.touch();
        }
        let (positions, normals) = Arc::make_mut(&mut primitive.shape).vertices_mut();
        Ok(edit(positions, normals))
    }

    /// Gives one primitive of this entity alone another material, under every variant.
    pub fn set_material(
        &mut self,
        entity: Entity,
        primitive: usize,
        material: impl Into<Arc<Material>>,
    ) -> Result<(), SceneError> {
        self.check_primitive(entity, primitive)?;
        self.edit_mesh_state(entity, |state| {
            let primitive = &mut Arc::make_mut(&mut state.mesh).primitives[primitive];
            primitive.material = material.into();
            primitive.variants.clear();
        })
    }

    /// One weight for each morph target of the entity's mesh.
    pub fn morph_weights(&self, entity: Entity) -> Option<&[f32]> {
        Some(&self.mesh_state(entity)?.weights)
    }

    /// Sets the morph weights. Missing ones are zero, and spare ones are ignored.
    pub fn set_morph_weights(&mut self, entity: Entity, weights: &[f32]) -> Result<(), SceneError> {
        SceneError::check_finite(weights.iter().all(|weight| weight.is_finite()))?;
        self.edit_mesh_state(entity, |state| state.set_weights(weights))
    }

    /// The joints that bend the entity's mesh.
    pub fn skin(&self, entity: Entity) -> Option<&Arc<Skin>> {
        self.mesh_state(entity)?.skin.as_ref()
    }

    /// Sets the joints that bend the entity's mesh, or with `None` frees it from them.
    pub fn set_skin(&mut self, entity: Entity, skin: Option<Arc<Skin>>) -> Result<(), SceneError> {
        let mut matrices = skin.iter().flat_map(|skin| skin.inverse_bind_matrices.iter());
        SceneError::check_finite(matrices.all(Affine3A::is_finite))?;
        self.edit_mesh_state(entity, |state| state.skin = skin)
    }

    /// Where the copies of the entity's mesh are, in the entity's space, if it is instanced.
    pub fn instances(&self, entity: Entity) -> Option<&Arc<[Affine3A]>> {
        self.mesh_state(entity)?.instances.as_ref()
    }

    /// Draws the mesh once at each of these places in the entity's space; with `None`, just once.
    pub fn set_instances(
        &mut self,
        entity: Entity,
        instances: Option<Arc<[Affine3A]>>,
    ) -> Result<(), SceneError> {
        SceneError::check_finite(instances.iter().flat_map(|all| &**all).all(Affine3A::is_finite))?;
        self.edit_mesh_state(entity, |state| state.instances = instances)
    }

    pub(super) fn attach_mesh(&mut self, slot: u32, mesh: Arc<Mesh>) -> &mut MeshState {
        let state = self.meshes.entry(slot).or_default();
        state.mesh = mesh.clone();
        state.set_weights(&mesh.morph_weights);
        state
    }

    fn mesh_state(&self, entity: Entity) -> Option<&MeshState> {
        self.meshes.get(&self.tree.slot(entity)?).map(AsRef::as_ref)
    }

    fn check_primitive(&self, entity: Entity, primitive: usize) -> Result<(), SceneError> {
        let state = self.meshes.get(&self.live(entity)?).ok_or(SceneError::NoMesh(entity))?;
        SceneError::check_index("primitive", primitive, state.mesh.primitives.len())
    }

    fn edit_mesh_state(
        &mut self,
        entity: Entity,
        edit: impl FnOnce(&mut MeshState),
    ) -> Result<(), SceneError> {
        edit(self.meshes.get_mut(&self.live(entity)?).ok_or(SceneError::NoMesh(entity))?);
        self.changed();
        Ok(())
    }
}
