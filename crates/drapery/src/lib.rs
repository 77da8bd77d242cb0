//! A 3D engine that drapes real cloth over 3D models.
//!
//! A [`Stage`] is a [`Scene`] in which some entities are cloth:
//!
//! ```no_run
//! use drapery::{SheetSpec, Stage, cloth::Fabric, gltf};
//!
//! let mut stage = Stage::new();
//! stage.add_model(&gltf::load("chair.glb")?);
//! stage.add_sheet(SheetSpec::fitted(), Fabric::SILK)?;
//! for _ in 0..240 {
//!     stage.step(1.0 / 60.0)?;
//! }
//! gltf::save(stage.scene(), "draped.glb")?;
//! # Ok::<(), drapery::Error>(())
//! ```
//!
//! The `gpu` feature, on by default, adds all that needs wgpu: the renderer and the compute solver.
//! `draco`, `ktx2`, `meshopt` and `webp`, also on by default, each add that decoder, and `ufbx`
//! reads OBJ and FBX.
//!
//! This crate only gathers the others' names, so that a program needs no second dependency.

pub use drapery_bake::{Bake, Baked, Motion, Playback, Progress};
pub use drapery_cloth as cloth;
#[cfg(not(target_family = "wasm"))]
pub use drapery_formats::{
    Export, Film, FilmError, FilmFormat, ModelFormat, load_model, model_files, save_model,
};
pub use drapery_gltf as gltf;
#[cfg(not(target_family = "wasm"))]
pub use drapery_gltf::{save_png, source_files};
pub use drapery_pattern as pattern;
pub use drapery_pattern::{Garment, Panel, Seam};
#[cfg(feature = "bare-render")]
pub use drapery_render as render;
pub use drapery_scene::{
    Aabb, AlphaMode, Camera, CameraProperty, Channel, Clip, Curve, DataError, Drawable,
    EncodedImage, Entity, Extras, Filter, Frustum, Geometry, Hit, Image, ImageError, ImageId,
    Influences, Instantiation, Interpolation, Keep, Lens, Light, LightKind, LightProperty,
    LocalTransform, Material, MaterialFactor, Mesh, Model, ModelData, ModelScene, MorphTarget,
    Node, NodeProperty, Orbit, OrbitDrag, Pixels, Player, Primitive, Projection, Ray, Raycast,
    Repeat, Revision, Sampler, Scene, SceneError, Shading, Side, Skin, Target, Texture,
    TextureSlot, Topology, Transform, UvTransform, View, Viewpoint, Visibility, Walk, WalkKey,
    WorldTriangles, Wrap, glam,
};
pub use drapery_scene_file::{SceneFile, Supplies, load_garment, load_image};
pub use drapery_stage::{
    Aside, Color, Cord, CordPath, Design, Edge, Error, Finish, Fit, Floor, Grab, Height, Keys,
    Length, Look, Outline, Paint, Part, Pin, PinnedVertex, Region, Result, Role, SewSpec,
    SheetSpec, Size, Snapshot, SolverChoice, Stage, Subject, Unit, Up, Vicinity, WearSpec,
};
pub use drapery_tailor::{Block, Measurements, Style};
#[cfg(feature = "bare-render")]
pub use drapery_viewer as viewer;

/// Models that are made in code, so that there is always something to drape.
pub mod builtin {
    pub use drapery_stage::builtin::{armchair, bed, figure, mannequin, table};
}
