//! Transforms, boxes, rays and bounding volume hierarchies for Drapery.
//!
//! Space is right-handed with +Y up, and angles are in radians. Nothing here holds an absolute
//! tolerance, so a model behaves the same at any size.

mod aabb;
mod bvh;
mod crossing;
mod frustum;
mod nearest;
mod ray;
mod surface;
mod transform;
mod weld;

pub use aabb::Aabb;
pub use bvh::{Bvh, MeshHit, TriangleBvh};
pub use crossing::triangles_cross;
pub use frustum::Frustum;
pub use glam;
pub use ray::{Ray, TriangleHit};
pub use surface::{boundary, components, edges};
pub use transform::{Transform, TransformError, invert_affine};
pub use weld::{smooth_normals, weld, weld_within};
