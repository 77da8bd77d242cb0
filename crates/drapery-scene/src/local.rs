//! Local transforms, and the rules by which world transforms follow from them.

use std::collections::BTreeMap;

use drapery_geom::Transform;
use glam::{Affine3A, BVec3, Mat3A, Quat, Vec3, Vec3A};

use crate::SceneError;
use crate::inherited::Inherit;

/// A transform relative to the parent, in whichever form holds it exactly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LocalTransform {
    /// Translation, rotation and scale.
    Parts(Transform),
    /// Any affine matrix, shear included.
    Matrix(Affine3A),
}

impl Default for LocalTransform {
    fn default() -> Self {
        Self::Parts(Transform::IDENTITY)
    }
}

/// A checked local transform: translation · rotation · shear · scale.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Local {
    pub parts: Transform,
    /// Its columns have unit length, so that the scale stays the lengths of the axes.
    pub shear: Option<Mat3A>,
}

impl Local {
    pub fn new(transform: LocalTransform) -> Result<Self, SceneError> {
        match transform {
            LocalTransform::Parts(parts) => Self::from_parts(parts),
            LocalTransform::Matrix(matrix) => Self::from_matrix(matrix, Vec3::ONE),
        }
    }

    #[inline]
    pub fn from_parts(parts: Transform) -> Result<Self, SceneError> {
        SceneError::check_finite(parts.translation.is_finite() && parts.scale.is_finite())?;
        Ok(Self { parts: Transform { rotation: unit(parts.rotation)?, ..parts }, shear: None })
    }

    /// A mirror can be put down to any axis. It goes where `signs` has it, if `signs` has one.
    pub fn from_matrix(matrix: Affine3A, signs: Vec3) -> Result<Self, SceneError> {
        let exact = Transform::from_matrix(matrix);
        let mut parts = exact.unwrap_or_else(|_| Transform::approximate(matrix));
        SceneError::check_finite(matrix.is_finite() && parts.is_finite())?;
        if parts.scale.x < 0.0 && signs.element_product() < 0.0 && signs != Vec3::new(-1., 1., 1.) {
            // Reversing two axes is half a turn about the third.
            let flips = signs.with_x(-signs.x);
            parts.rotation *= Quat::from_vec4(flips.max(Vec3::ZERO).extend(0.0));
            parts.scale *= flips;
        }
        let axis = |i: usize| match parts.scale[i] {
            0.0 => Vec3A::AXES[i],
            scale => parts.rotation.inverse() * (matrix.matrix3.col(i) / scale),
        };
        let shear = exact.is_err().then(|| Mat3A::from_cols(axis(0), axis(1), axis(2)));
        Ok(Self { parts, shear })
    }

    #[inline]
    pub fn matrix(&self) -> Affine3A {
        let Some(shear) = self.shear else { return self.parts.matrix() };
        let Transform { translation, rotation, scale } = self.parts;
        let matrix3 = Mat3A::from_quat(rotation) * shear * Mat3A::from_diagonal(scale);
        Affine3A { matrix3, translation: translation.into() }
    }
}

/// `rotation` at unit length. One that has it already is kept to the bit.
#[inline]
pub(crate) fn unit(rotation: Quat) -> Result<Quat, SceneError> {
    if (rotation.length_squared() - 1.0).abs() < 1e-6 {
        return Ok(rotation);
    }
    let unit = glam::Vec4::from(rotation).as_dvec4().try_normalize();
    unit.map(|unit| Quat::from_vec4(unit.as_vec4())).ok_or(SceneError::NotFinite)
}

/// -1 for each negative factor of `scale`, otherwise 1.
pub(crate) fn signs(scale: Vec3) -> Vec3 {
    Vec3::select(scale.cmplt(Vec3::ZERO), Vec3::NEG_ONE, Vec3::ONE)
}

/// The local transform of every slot. Shear is rare, so it is kept apart.
#[derive(Clone, Debug, Default)]
pub(crate) struct Locals {
    parts: Vec<Transform>,
    shears: BTreeMap<u32, Mat3A>,
}

impl Locals {
    #[inline]
    pub fn get(&self, slot: u32) -> Local {
        let shear = if self.shears.is_empty() { None } else { self.shears.get(&slot).copied() };
        Local { parts: self.parts[slot as usize], shear }
    }

    #[inline]
    pub fn parts_mut(&mut self, slot: u32) -> &mut Transform {
        &mut self.parts[slot as usize]
    }

    /// `slot` may be one past the last.
    #[inline]
    pub fn set(&mut self, slot: u32, local: Local) {
        match self.parts.get_mut(slot as usize) {
            Some(parts) => *parts = local.parts,
            None => self.parts.push(local.parts),
        }
        if let Some(shear) = local.shear {
            self.shears.insert(slot, shear);
        } else if !self.shears.is_empty() {
            self.shears.remove(&slot);
        }
    }
}

impl Inherit<Affine3A> for Locals {
    const ORIGIN: Affine3A = Affine3A::IDENTITY;

    #[inline(always)]
    fn derive(&self, parent: &Affine3A, slot: u32) -> Affine3A {
        *parent * self.get(slot).matrix()
    }
}

/// What a world matrix cannot tell: the product of the rotations, and which axes are mirrored.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Attitude {
    pub rotation: Quat,
    mirrored: BVec3,
}

impl Attitude {
    pub fn signs(&self) -> Vec3 {
        Vec3::select(self.mirrored, Vec3::NEG_ONE, Vec3::ONE)
    }
}

impl Inherit<Attitude> for Locals {
    const ORIGIN: Attitude = Attitude { rotation: Quat::IDENTITY, mirrored: BVec3::FALSE };

    fn derive(&self, parent: &Attitude, slot: u32) -> Attitude {
        let local = &self.parts[slot as usize];
        Attitude {
            rotation: (parent.rotation * local.rotation).normalize(),
            mirrored: parent.mirrored ^ local.scale.cmplt(Vec3::ZERO),
        }
    }
}
