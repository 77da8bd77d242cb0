//! A 3D engine that drapes real cloth over glTF models.
//!
//! ```no_run
//! use drapery::{Scene, gltf};
//!
//! let mut scene = Scene::new();
//! let chair = scene.instantiate(&gltf::load("chair.glb")?);
//! println!("{:?}", scene.subtree_bounds(chair));
//! # Ok::<(), gltf::Error>(())
//! ```

pub use drapery_cloth as cloth;
pub use drapery_gltf as gltf;
pub use drapery_render as render;
pub use drapery_scene::*;
