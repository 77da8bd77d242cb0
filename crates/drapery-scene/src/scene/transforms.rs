//! Transforms relative to the parent.

use drapery_geom::Transform;
use glam::{Affine3A, Quat, Vec3};

use crate::local::{Local, signs, unit};
use crate::{Entity, LocalTransform, Scene, SceneError};

impl Scene {
    /// The position relative to the parent.
    pub fn position(&self, entity: Entity) -> Option<Vec3> {
        Some(self.transform(entity)?.translation)
    }

    /// Sets the position relative to the parent.
    #[inline]
    pub fn set_position(&mut self, entity: Entity, position: Vec3) -> Result<(), SceneError> {
        let slot = self.live(entity)?;
        SceneError::check_finite(position.is_finite())?;
        self.locals.parts_mut(slot).translation = position;
        self.moved(slot);
        Ok(())
    }

    /// The rotation relative to the parent.
    pub fn rotation(&self, entity: Entity) -> Option<Quat> {
        Some(self.transform(entity)?.rotation)
    }

    /// Sets the rotation relative to the parent. It is normalised if it needs to be.
    #[inline]
    pub fn set_rotation(&mut self, entity: Entity, rotation: Quat) -> Result<(), SceneError> {
        let slot = self.live(entity)?;
        self.locals.parts_mut(slot).rotation = unit(rotation)?;
        self.turned(slot);
        Ok(())
    }

    /// The rotation relative to the parent, as radians about X, Y and Z composed as Rz·Ry·Rx.
    pub fn euler(&self, entity: Entity) -> Option<Vec3> {
        Some(self.transform(entity)?.euler())
    }

    /// Sets the rotation relative to the parent from [`euler`](Self::euler) angles.
    pub fn set_euler(&mut self, entity: Entity, angles: Vec3) -> Result<(), SceneError> {
        self.set_rotation(entity, Transform::from_euler(angles).rotation)
    }

    /// The scale relative to the parent.
    pub fn scale(&self, entity: Entity) -> Option<Vec3> {
        Some(self.transform(entity)?.scale)
    }

    /// Sets the scale relative to the parent. Zero and negative factors are fine.
    #[inline]
    pub fn set_scale(&mut self, entity: Entity, scale: Vec3) -> Result<(), SceneError> {
        let slot = self.live(entity)?;
        SceneError::check_finite(scale.is_finite())?;
        self.locals.parts_mut(slot).scale = scale;
        self.turned(slot);
        Ok(())
    }

    /// Position, rotation and scale relative to the parent. Any shear shows only in
    /// [`matrix`](Self::matrix).
    #[inline]
    pub fn transform(&self, entity: Entity) -> Option<Transform> {
        Some(self.locals.get(self.tree.slot(entity)?).parts)
    }

    /// Replaces the whole local transform, so that no shear is left.
    #[inline]
    pub fn set_transform(&mut self, entity: Entity, parts: Transform) -> Result<(), SceneError> {
        self.set_local(self.live(entity)?, Local::from_parts(parts)?);
        Ok(())
    }

    /// The map from the entity's space to its parent's.
    pub fn matrix(&self, entity: Entity) -> Option<Affine3A> {
        Some(self.locals.get(self.tree.slot(entity)?).matrix())
    }

    /// Replaces the whole local transform. Mirrors and shear are kept, and outlast later writes to
    /// position, rotation or scale.
    pub fn set_matrix(&mut self, entity: Entity, matrix: Affine3A) -> Result<(), SceneError> {
        let slot = self.live(entity)?;
        self.set_local(slot, Local::from_matrix(matrix, signs(self.locals.get(slot).parts.scale))?);
        Ok(())
    }

    /// The local transform as parts, or as a matrix if it shears.
    pub fn local_transform(&self, entity: Entity) -> Option<LocalTransform> {
        let local = self.locals.get(self.tree.slot(entity)?);
        Some(match local.shear {
            Some(_) => LocalTransform::Matrix(local.matrix()),
            None => LocalTransform::Parts(local.parts),
        })
    }

    #[inline]
    pub(super) fn set_local(&mut self, slot: u32, local: Local) {
        self.locals.set(slot, local);
        self.turned(slot);
    }
}
