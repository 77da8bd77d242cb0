//! An entity's mesh as it now stands. Drawing, bounds, picks, collision and export all read this.

use std::sync::{Arc, OnceLock};

use drapery_geom::Aabb;
use glam::{Affine3A, Vec3};

use crate::shape::{Deformation, LazyBvh};
use crate::{Mesh, Revision};

/// Everything that decides where an entity's vertices are.
#[derive(Debug, PartialEq)]
pub(crate) struct PoseKey {
    /// Each primitive's geometry id and vertex revision.
    pub shapes: Vec<(Revision, Revision)>,
    pub deformation: Deformation,
    pub placements: Vec<Affine3A>,
}

#[derive(Debug)]
pub(crate) struct Pose {
    pub key: PoseKey,
    pub revision: Revision,
    /// Sure to hold the deformed mesh, before placement.
    pub unplaced_bounds: Aabb,
    pub loose_bounds: Aabb,
    /// For each primitive.
    pub tight_bounds: OnceLock<Vec<Aabb>>,
    /// One for each primitive, or none if nothing deforms them.
    pub deformed: Vec<Deformed>,
}

#[derive(Debug, Default)]
pub(crate) struct Deformed {
    pub positions: OnceLock<Vec<Vec3>>,
    pub normals: OnceLock<Vec<Vec3>>,
    pub bvh: LazyBvh,
}

impl Pose {
    /// The pose for `key`: `previous` if nothing changed, or else a new one that takes over what
    /// it can of the work done for `previous`.
    pub fn follow(previous: Option<Arc<Self>>, key: PoseKey, mesh: &Mesh) -> Arc<Self> {
        let previous = match previous {
            Some(previous) if previous.key == key => return previous,
            other => other.and_then(Arc::into_inner),
        };
        let shapes = mesh.primitives.iter().map(|primitive| &primitive.shape);
        let unplaced_bounds: Aabb = shapes.map(|shape| key.deformation.bounds(shape)).collect();
        let placed = key.placements.iter().map(|placement| unplaced_bounds.transformed(placement));
        Arc::new(Self {
            revision: Revision::fresh(),
            unplaced_bounds,
            loose_bounds: placed.collect(),
            tight_bounds: OnceLock::new(),
            deformed: Self::deformed(previous, &key),
            key,
        })
    }

    fn deformed(previous: Option<Self>, key: &PoseKey) -> Vec<Deformed> {
        if key.deformation.is_identity() {
            return Vec::new();
        }
        let mut deformed: Vec<_> = key.shapes.iter().map(|_| Deformed::default()).collect();
        let Some(Self { key: old_key, deformed: old, .. }) = previous else { return deformed };
        if old_key.shapes == key.shapes && old_key.deformation == key.deformation {
            return old;
        }
        for (i, (new, mut old)) in deformed.iter_mut().zip(old).enumerate() {
            if old_key.shapes[i].0 == key.shapes[i].0 {
                new.bvh = old.bvh.outdated();
            }
        }
        deformed
    }
}
