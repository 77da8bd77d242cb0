//! XPBD cloth on SIMD CPUs and GPU compute, usable from any engine.
//!
//! Name a fabric and step. Substeps and contact distances are derived from the mesh.
//!
//! ```
//! use drapery_cloth::{Cloth, Collider, Colliders, FRAME, Fabric, Sheet, glam::Vec3};
//!
//! let sheet = Sheet::square(1.0).resolution(24).at(Vec3::new(0.0, 0.6, 0.0));
//! let mut cloth = Cloth::new(&sheet, Fabric::COTTON)?;
//! let ball = Collider::sphere(Vec3::new(0.0, 0.25, 0.0), 0.25)?;
//! let colliders = Colliders::from_iter([ball, Collider::floor(0.0)?]);
//! for _ in 0..120 {
//!     cloth.step(FRAME, &colliders);
//! }
//! assert_eq!(cloth.report(&colliders).collider_crossings, 0);
//! # Ok::<(), drapery_cloth::Error>(())
//! ```
//!
//! Units are metres, kilograms and seconds, and +Y is up.

mod cloth;
mod colliders;
mod error;
mod fabric;
mod mesh;
mod order;
mod report;
mod settings;
mod sheet;
mod solver;
mod stats;
mod stuffing;
mod topology;
mod tree;

pub use drapery_geom::Ray;
pub use glam;
#[cfg(feature = "gpu")]
pub use wgpu;

pub use crate::cloth::{Cloth, Grab, NextPiece, Piece, Remote, Replica, Solver, Touch};
pub use crate::colliders::{Collider, ColliderId, Colliders};
pub use crate::error::Error;
pub use crate::fabric::Fabric;
pub use crate::mesh::{ClothMesh, Pattern};
pub use crate::report::Report;
pub use crate::settings::Settings;
pub use crate::sheet::Sheet;
#[cfg(feature = "gpu")]
pub use crate::solver::gpu::Kernels;
pub use crate::solver::schedule::FRAME;
pub use crate::stats::{Stats, Step};
pub use crate::stuffing::Stuffing;
