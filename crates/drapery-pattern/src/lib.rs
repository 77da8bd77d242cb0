//! Sewing patterns: flat panels, the seams between their edges, and where on a body each belongs.
//!
//! ```
//! use drapery_pattern::{Facing, Garment, Panel, Part, Placement};
//!
//! let mut skirt = Garment::new("skirt");
//! for (name, facing) in [("front", Facing::Front), ("back", Facing::Back)] {
//!     let edges = ["fold", "hem", "side", "waist"];
//!     let half = Panel::from_path(name, "M0 0 V50 H35 L19 0 Z", &edges, 0.01)?;
//!     skirt.add(half.placed(Placement::On(Part::Waist, facing)).unfolded("fold")?)?;
//! }
//! skirt.sew("front.side", "back.side")?;
//! assert_eq!(skirt.seams().len(), 2);
//! # Ok::<(), drapery_pattern::Error>(())
//! ```
//!
//! Lengths are in metres. A panel is seen from the outside of the garment, with y up.

mod cut;
mod error;
mod garment;
mod garment_code;
mod mirror;
mod panel;
mod path;
mod placement;
mod svg;

pub use crate::cut::{Cut, CutPanel};
pub use crate::error::{Error, Result};
pub use crate::garment::{EdgeId, Garment, Seam};
pub use crate::panel::{Edge, Hold, Panel};
pub use crate::placement::{Facing, Part, Placement, Side};
pub use crate::svg::Drawing;
