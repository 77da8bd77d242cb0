//! A scene in which some entities are cloth.
//!
//! [`Stage`] is the one type to start from. It binds pieces of a [`drapery_cloth::Cloth`] to the
//! entities of a [`drapery_scene::Scene`], and converts between the scene's units and metres. Scene
//! files, bakes and the viewer are built on its public calls alone.

pub mod builtin;
mod error;
mod finish;
mod garment;
mod keys;
mod look;
mod noise;
mod pin;
mod sheet;
mod stage;
mod subject;
mod unit;
mod up;

pub use crate::error::{Error, Result, ensure};
pub use crate::finish::Finish;
pub use crate::keys::Keys;
pub use crate::look::{Color, Look};
pub use crate::pin::{Edge, Paint, Pin, Region};
pub use crate::sheet::{Height, Outline, SheetSpec};
pub use crate::stage::{
    Cord, CordPath, Design, Fit, Floor, Grab, PinnedVertex, SewSpec, Snapshot, SolverChoice, Stage,
    Vicinity, WearSpec,
};
pub use crate::subject::{Aside, Part, Role, Subject};
pub use crate::unit::{Length, Size, Unit};
pub use crate::up::Up;
