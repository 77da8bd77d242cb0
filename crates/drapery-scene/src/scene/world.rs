//! Transforms in world space. A write here changes only the entity's own local transform.

use drapery_geom::{Transform, invert_affine};
use glam::{Affine3A, Quat, Vec3};

use crate::local::{Attitude, Local, unit};
use crate::{Entity, Scene, SceneError};

/// Every setter here fails with [`SceneError::SingularParent`] under a parent with zero scale.
impl Scene {
    /// Works out every outdated world matrix in one pass, which is quicker than reading them one
    /// by one after many entities moved. No read needs it. If nothing moved it takes constant time.
    pub fn update(&self) {
        self.worlds.refresh(&self.tree, &self.locals);
    }

    /// The map from the entity's space to the world. It may shear or mirror.
    pub fn world_matrix(&self, entity: Entity) -> Option<Affine3A> {
        Some(self.world_at(self.tree.slot(entity)?))
    }

    /// Sets the local transform that gives this world matrix, with shear if it takes that.
    pub fn set_world_matrix(&mut self, entity: Entity, matrix: Affine3A) -> Result<(), SceneError> {
        let slot = self.live(entity)?;
        self.set_local(slot, self.local_under(self.tree.parent(slot), slot, matrix)?);
        Ok(())
    }

    /// Where the entity's origin is in the world.
    pub fn world_position(&self, entity: Entity) -> Option<Vec3> {
        Some(self.world_matrix(entity)?.translation.into())
    }

    /// Moves the entity's origin to a point in the world.
    pub fn set_world_position(&mut self, entity: Entity, position: Vec3) -> Result<(), SceneError> {
        self.set_position(entity, self.parent_frame(entity)?.position(position))
    }

    /// The product of the local rotations from the root down.
    pub fn world_rotation(&self, entity: Entity) -> Option<Quat> {
        Some(self.attitude_at(self.tree.slot(entity)?).rotation)
    }

    /// Sets the local rotation that gives this [`world_rotation`](Self::world_rotation).
    pub fn set_world_rotation(&mut self, entity: Entity, rotation: Quat) -> Result<(), SceneError> {
        self.set_rotation(entity, self.parent_frame(entity)?.rotation(rotation)?)
    }

    /// The world rotation as radians about X, Y and Z composed as Rz·Ry·Rx.
    pub fn world_euler(&self, entity: Entity) -> Option<Vec3> {
        Some(Transform::from_rotation(self.world_rotation(entity)?).euler())
    }

    /// Sets the world rotation from [`world_euler`](Self::world_euler) angles.
    pub fn set_world_euler(&mut self, entity: Entity, angles: Vec3) -> Result<(), SceneError> {
        self.set_world_rotation(entity, Transform::from_euler(angles).rotation)
    }

    /// The lengths of the entity's axes in the world. One is negative if an odd number of the
    /// local scales from the root down are negative on that axis.
    pub fn world_scale(&self, entity: Entity) -> Option<Vec3> {
        let slot = self.tree.slot(entity)?;
        Some(axis_lengths(&self.world_at(slot)) * self.attitude_at(slot).signs())
    }

    /// Sets the local scale that gives this [`world_scale`](Self::world_scale).
    pub fn set_world_scale(&mut self, entity: Entity, scale: Vec3) -> Result<(), SceneError> {
        let local = self.locals.get(self.live(entity)?);
        self.set_scale(entity, self.parent_frame(entity)?.scale(scale, local))
    }

    /// World position, rotation and scale together. Under an ancestor that is scaled unevenly or
    /// mirrored, only [`world_matrix`](Self::world_matrix) gives the exact shape.
    pub fn world_transform(&self, entity: Entity) -> Option<Transform> {
        Some(Transform {
            translation: self.world_position(entity)?,
            rotation: self.world_rotation(entity)?,
            scale: self.world_scale(entity)?,
        })
    }

    /// Replaces the local transform with the one that gives this
    /// [`world_transform`](Self::world_transform).
    pub fn set_world_transform(
        &mut self,
        entity: Entity,
        world: Transform,
    ) -> Result<(), SceneError> {
        let frame = self.parent_frame(entity)?;
        let rotation = frame.rotation(world.rotation)?;
        let turned = Local::from_parts(Transform::from_rotation(rotation))?;
        let (translation, scale) =
            (frame.position(world.translation), frame.scale(world.scale, turned));
        self.set_transform(entity, Transform { translation, rotation, scale })
    }

    pub(super) fn world_at(&self, slot: u32) -> Affine3A {
        self.worlds.get(&self.tree, &self.locals, slot)
    }

    /// The local transform with which `slot` would have the matrix `world` under `parent`.
    pub(super) fn local_under(
        &self,
        parent: Option<u32>,
        slot: u32,
        world: Affine3A,
    ) -> Result<Local, SceneError> {
        let frame = self.frame(parent)?;
        let mut matrix = frame.inverse * world;
        matrix.translation = frame.position(world.translation.into()).into();
        Local::from_matrix(matrix, frame.attitude.signs() * self.attitude_at(slot).signs())
    }

    fn attitude_at(&self, slot: u32) -> Attitude {
        self.attitudes.get(&self.tree, &self.locals, slot)
    }

    fn parent_frame(&self, entity: Entity) -> Result<Frame, SceneError> {
        self.frame(self.tree.parent(self.live(entity)?))
    }

    fn frame(&self, slot: Option<u32>) -> Result<Frame, SceneError> {
        let matrix = slot.map_or(Affine3A::IDENTITY, |slot| self.world_at(slot));
        let inverse = invert_affine(&matrix).ok_or(SceneError::SingularParent)?;
        let attitude = slot.map(|slot| self.attitude_at(slot)).unwrap_or_default();
        Ok(Frame { matrix, inverse, attitude })
    }
}

/// A parent's space. Its methods turn world values into local ones.
struct Frame {
    matrix: Affine3A,
    inverse: Affine3A,
    attitude: Attitude,
}

impl Frame {
    fn position(&self, world: Vec3) -> Vec3 {
        // Subtracting first keeps precision when both are far from the origin.
        self.inverse.transform_vector3(world - Vec3::from(self.matrix.translation))
    }

    fn rotation(&self, world: Quat) -> Result<Quat, SceneError> {
        Ok(self.attitude.rotation.inverse() * unit(world)?)
    }

    fn scale(&self, world: Vec3, mut local: Local) -> Vec3 {
        local.parts.scale = Vec3::ONE;
        world * self.attitude.signs() / axis_lengths(&(self.matrix * local.matrix()))
    }
}

fn axis_lengths(matrix: &Affine3A) -> Vec3 {
    [0, 1, 2].map(|axis| matrix.matrix3.col(axis).as_dvec3().length() as f32).into()
}
