//! Drapery's scene graph: entities, transforms, bounds, picking and cameras.
//!
//! A [`Scene`] owns entities. A [`Model`] is what a file holds, ready to be instantiated in one.
//! A [`Drawable`] is an entity's mesh as it now stands: the one geometry that is drawn, bounded,
//! picked, collided with and exported. [`Orbit`] and [`Walk`] turn gestures into a [`View`].
//!
//! Conventions are glTF's: right-handed, +Y up, cameras looking along -Z, radians and seconds.

mod animation;
mod camera;
mod control;
mod drawable;
mod entity;
mod error;
mod geometry;
mod inherited;
mod light;
mod local;
mod material;
mod mesh;
mod model;
mod pose;
mod revision;
mod scene;
mod shape;
mod texture;
mod tree;

pub use animation::{
    CameraProperty, Channel, Clip, Curve, Interpolation, LightProperty, NodeProperty, Player,
    Repeat, Target,
};
pub use camera::{Camera, Projection, View};
pub use control::{Lens, Orbit, OrbitDrag, Side, Viewpoint, Walk, WalkKey};
pub use drapery_geom::{Aabb, Frustum, Ray, Transform, glam};
pub use drawable::{Drawable, WorldTriangles};
pub use entity::Entity;
pub use error::{DataError, SceneError};
pub use geometry::{Geometry, Influences, MorphTarget, Topology};
pub use light::{Light, LightKind};
pub use local::LocalTransform;
pub use material::{AlphaMode, Material, MaterialFactor, Shading, TextureSlot};
pub use mesh::{Mesh, Primitive, Skin};
pub use model::{Model, ModelData, ModelScene, Node};
pub use revision::Revision;
pub use scene::{Hit, Instantiation, Keep, Raycast, Scene, Visibility};
pub use texture::{
    EncodedImage, Filter, Image, ImageError, ImageId, Pixels, Sampler, Texture, UvTransform, Wrap,
};

/// An application's own data, which the engine carries along untouched.
pub type Extras = serde_json::Value;
