//! How each fabric takes the light. The figures are chosen by eye.

use std::sync::OnceLock;

use drapery_cloth::Fabric;

use super::weave::Structure::{self, Grain, Knit, Laid, Pile};
use super::weave::{Heather, Maps, PLAIN, SATIN, TWILL};

pub(super) struct Surface {
    pub name: &'static str,
    pub color: u32,
    pub roughness: f32,
    pub specular: f32,
    pub sheen: f32,
    pub sheen_roughness: f32,
    /// The gloss of long, smooth floats, from 0 to 1.
    pub lustre: f32,
    structure: Structure,
    /// From one yarn to the next, in millimetres.
    pub pitch: f32,
    /// Scales the yarns' slopes.
    pub relief: f32,
    /// The width of the heather's finest detail, in millimetres.
    pub fleck: f32,
    heather: Heather,
}

#[rustfmt::skip]
const SURFACES: [Surface; 13] = [
    Surface { name: "cotton", color: 0xa9493f, roughness: 0.9, specular: 0.4, sheen: 0.45, sheen_roughness: 0.55, lustre: 0.0,
        structure: PLAIN, pitch: 0.5, relief: 0.8, fleck: 0.9, heather: Heather { slubs: 0.035, specks: 0.03, mottle: 0.008 } },
    Surface { name: "silk", color: 0x085546, roughness: 0.42, specular: 0.32, sheen: 0.3, sheen_roughness: 0.35, lustre: 1.0,
        structure: SATIN, pitch: 0.2, relief: 0.25, fleck: 0.7, heather: Heather { slubs: 0.045, specks: 0.015, mottle: 0.0 } },
    Surface { name: "wool", color: 0xbd9a5c, roughness: 1.0, specular: 0.2, sheen: 0.7, sheen_roughness: 0.85, lustre: 0.0,
        structure: TWILL, pitch: 1.0, relief: 1.0, fleck: 1.2, heather: Heather { slubs: 0.04, specks: 0.1, mottle: 0.04 } },
    Surface { name: "polyester", color: 0x2558a8, roughness: 0.55, specular: 0.5, sheen: 0.35, sheen_roughness: 0.4, lustre: 0.2,
        structure: PLAIN, pitch: 0.3, relief: 0.5, fleck: 0.7, heather: Heather { slubs: 0.04, specks: 0.035, mottle: 0.0 } },
    Surface { name: "denim", color: 0x35507a, roughness: 0.95, specular: 0.4, sheen: 0.5, sheen_roughness: 0.7, lustre: 0.0,
        structure: TWILL, pitch: 0.55, relief: 1.8, fleck: 0.9, heather: Heather { slubs: 0.14, specks: 0.12, mottle: 0.02 } },
    Surface { name: "leather", color: 0x74401f, roughness: 0.48, specular: 0.9, sheen: 0.12, sheen_roughness: 0.5, lustre: 0.0,
        structure: Grain, pitch: 1.6, relief: 0.4, fleck: 2.0, heather: Heather { slubs: 0.0, specks: 0.02, mottle: 0.04 } },
    Surface { name: "costume", color: 0x5a2a4a, roughness: 0.9, specular: 0.5, sheen: 0.6, sheen_roughness: 0.7, lustre: 0.0,
        structure: TWILL, pitch: 0.8, relief: 0.8, fleck: 1.0, heather: Heather { slubs: 0.05, specks: 0.05, mottle: 0.02 } },
    Surface { name: "linen", color: 0xcdbfa6, roughness: 0.9, specular: 0.4, sheen: 0.35, sheen_roughness: 0.6, lustre: 0.0,
        structure: PLAIN, pitch: 0.7, relief: 1.0, fleck: 1.0, heather: Heather { slubs: 0.1, specks: 0.035, mottle: 0.01 } },
    Surface { name: "velvet", color: 0x300816, roughness: 1.0, specular: 0.1, sheen: 2.8, sheen_roughness: 0.42, lustre: 0.0,
        structure: Pile, pitch: 0.4, relief: 0.4, fleck: 2.0, heather: Heather { slubs: 0.0, specks: 0.03, mottle: 0.06 } },
    Surface { name: "terry", color: 0x7fb0b8, roughness: 1.0, specular: 0.1, sheen: 0.7, sheen_roughness: 0.9, lustre: 0.0,
        structure: Pile, pitch: 2.4, relief: 1.6, fleck: 1.4, heather: Heather { slubs: 0.0, specks: 0.06, mottle: 0.05 } },
    Surface { name: "canvas", color: 0x6b7350, roughness: 0.9, specular: 0.4, sheen: 0.25, sheen_roughness: 0.7, lustre: 0.0,
        structure: PLAIN, pitch: 1.1, relief: 1.1, fleck: 1.2, heather: Heather { slubs: 0.07, specks: 0.05, mottle: 0.025 } },
    Surface { name: "knit", color: 0xd9c9ad, roughness: 1.0, specular: 0.1, sheen: 0.6, sheen_roughness: 0.85, lustre: 0.0,
        structure: Knit, pitch: 3.2, relief: 2.0, fleck: 1.2, heather: Heather { slubs: 0.0, specks: 0.04, mottle: 0.025 } },
    Surface { name: "rope", color: 0xc8a977, roughness: 0.9, specular: 0.3, sheen: 0.4, sheen_roughness: 0.8, lustre: 0.0,
        structure: Laid, pitch: 2.0, relief: 1.0, fleck: 0.8, heather: Heather { slubs: 0.02, specks: 0.06, mottle: 0.02 } },
];

fn row(fabric: Fabric) -> usize {
    SURFACES.iter().position(|surface| surface.name == fabric.name).unwrap_or(0)
}

pub(super) fn of(fabric: Fabric) -> &'static Surface {
    &SURFACES[row(fabric)]
}

/// Made once, so that all the cloths of a fabric share them on the GPU and in a file.
pub(super) fn maps(fabric: Fabric) -> &'static Maps {
    static MAPS: [OnceLock<Maps>; SURFACES.len()] = [const { OnceLock::new() }; SURFACES.len()];
    MAPS[row(fabric)].get_or_init(|| Maps::new(of(fabric).structure, of(fabric).heather))
}
