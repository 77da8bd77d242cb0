//! The shader's source. Constants and structs that Rust also uses are written once, here in Rust.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};

use crate::colliders::{Facets, Motion};
use crate::solver::contact::MOST_PLANES;
use crate::solver::{contact, forces, stretch};
use crate::topology::untangle::PASSAGES;
use crate::tree::LANES;

/// Threads per workgroup, in general, in the barrier and in the sweep.
pub(super) const GROUP: u32 = 64;
pub(super) const BARRIER_GROUP: u32 = 128;
const TILE_GROUP: u32 = 128;
/// The most items that a dispatch can have a thread for.
pub(super) const MOST_ITEMS: u32 = GROUP * u16::MAX as u32;
/// Particles in a tile and its halo, plus the spare: as many as fit in 16 KiB, WebGPU's least.
pub(super) const TILE_SLOTS: u32 = 680;

/// Record sizes, in vectors of four words unless named otherwise.
pub(super) const QUAD_SIZE: u32 = 5;
pub(super) const PAIR_SIZE: u32 = 2;
pub(super) const PULL_SIZE: u32 = 4;
const PLANE_SIZE: u32 = 3;
const CACHE_HEADER: u32 = 5;
pub(super) const CACHE_SIZE: u32 = CACHE_HEADER + PLANE_SIZE * MOST_PLANES as u32;
pub(super) const HALF_SPACE_WORDS: usize = 8;
pub(super) const NEIGHBOUR_WORDS: u32 = 1 + LANES as u32 / 2;

/// The words in a leaf of the colliders' triangles, and where each of its arrays begins.
const FACETS_WORDS: usize = (size_of::<Facets>() + size_of::<Motion>()) / 4;
const FACETS_MOTION: usize = size_of::<Facets>() / 4;
const FACETS_RADIUS: usize = offset_of!(Facets, radius) / 4;
const FACETS_FRICTION: usize = offset_of!(Facets, friction) / 4;

/// Room in the list of tight pairs: this many for each particle, and for any cloth.
const TIGHT_PER_PARTICLE: u32 = 16;
const FEWEST_TIGHT: u32 = 1 << 14;

/// The atomic counters of the whole cloth, and then those of each particle, with their lengths.
const OF_CLOTH: [(&str, u32); 12] = [
    ("PAIR_COUNT", 1),
    // A copy, for the pass in which the broad phase resets that.
    ("LAST_PAIR_COUNT", 1),
    ("BROAD_PHASE_DUE", 1),
    ("FASTEST", 1),
    ("GROUPS_ENDED", 1),
    ("TIGHT_COUNT", 1),
    // The last substep in which the barrier or truncation changed a move.
    ("BARRIER_ACTED", 1),
    ("BROAD_PHASES", 1),
    ("SELF_CONTACTS", 1),
    ("COLLIDER_CONTACTS", 1),
    ("SEARCHES", 1),
    // Two boxes for each 4096 triangles.
    ("UPPER_BOXES", 12 * MOST_ITEMS.div_ceil(4096)),
];
const OF_PARTICLE: [(&str, u32); 4] =
    [("SUM", 3), ("LONGEST_TERM", 1), ("CROWDS", 4), ("MARKS", 1)];

/// The counters that a cloth of this many particles needs, and the list of tight pairs after them.
pub(super) fn counters(particles: u32) -> u32 {
    let total = |counters: &[(&str, u32)]| counters.iter().map(|counter| counter.1).sum::<u32>();
    total(&OF_CLOTH) + FEWEST_TIGHT + (total(&OF_PARTICLE) + TIGHT_PER_PARTICLE) * particles
}

pub(super) const HOLD_GIVES_WAY: u32 = 1;
pub(super) const HOLD_IS_LAST: u32 = 2;

pub(crate) trait Wgsl {
    const TYPE: &str;
}

macro_rules! wgsl_types {
    ($($rust:ty => $wgsl:literal),*) => { $(impl Wgsl for $rust { const TYPE: &str = $wgsl; })* };
}

wgsl_types! {
    f32 => "f32", u8 => "u32", u32 => "u32", usize => "u32", [f32; 4] => "vec4f", [u32; 4] => "vec4u",
    [f32; 16] => "mat4x4f", [[f32; 4]; 3] => "array<vec4f, 3>", [[u32; 4]; 2] => "array<vec4u, 2>"
}

/// A uniform block. Vectors must come before scalars, so that neither language adds padding.
macro_rules! uniform {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $field:ident: $type:ty,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
        #[repr(C)]
        pub(super) struct $name { $($(#[$about])* pub $field: $type,)* }

        impl $name {
            fn declaration() -> String {
                let fields = [$(format!("{}: {}", stringify!($field), <$type>::TYPE)),*];
                format!("struct {} {{ {} }}\n", stringify!($name), fields.join(", "))
            }
        }
    };
}

uniform! {
    /// What changes from frame to frame.
    FrameParams {
        gravity: [f32; 4],
        wind: [f32; 4],
        eddies: [[f32; 4]; 3],
        /// Per substep.
        drift: [f32; 4],
        /// Where each level of the colliders' tree, and the planes, begin in `obstacles`.
        level_starts: [[u32; 4]; 2],
        plane_start: u32,
        levels: u32,
        facets: u32,
        planes: u32,
        caches_expire: u32,
        /// Where the particles' passages begin in `holds`, or 0 while nothing is crossed; and the pulls.
        escapes: u32,
        pulls: u32,
        pull_count: u32,
        farthest_move: f32,
        farthest_lead: f32,
        has_contact: u32,
        self_collision: u32,
        /// Substeps before this frame.
        clock: u32,
        substeps: u32,
        force_interval: u32,
        /// Always zero, which the shader's compiler cannot know.
        zero: u32,
        dt: f32,
        spacing: f32,
        gust: f32,
        pressure: f32,
        skin_friction: f32,
        stilling: f32,
        drag: f32,
        grab_force: f32,
    }
}

uniform! {
    /// How many there are of things, and where each array begins in `state` and then in `model`.
    Sections {
        boxes: [u32; 4],
        particles: u32,
        triangle_count: u32,
        hinge_count: u32,
        motion: u32,
        last_moves: u32,
        pushes: u32,
        kicks: u32,
        grips: u32,
        slips: u32,
        contact_pushes: u32,
        hinge_forces: u32,
        paths: u32,
        path_timing: u32,
        mirror: u32,
        masses: u32,
        materials: u32,
        vertices: u32,
        triangles: u32,
        triangle_starts: u32,
        triangle_uses: u32,
        neighbour_starts: u32,
        neighbours: u32,
        quads: u32,
        quad_starts: u32,
        quad_uses: u32,
        hinges: u32,
        hinge_starts: u32,
        hinge_uses: u32,
pressures: u32, ties: u32, tie_starts: u32, tie_uses: u32,
        tiles: u32,
        halos: u32,
        color_starts: u32,
        tile_quads: u32,
    }
}

uniform! {
    /// Where one piece's vertices go.
    PieceParams {
        transform: [f32; 16],
        normal_transform: [f32; 16],
        first: u32,
        count: u32,
    }
}

pub(crate) fn constant<T: Wgsl + std::fmt::Debug>(name: &str, value: T) -> String {
    format!("const {name}: {} = {value:?};\n", T::TYPE)
}

/// The WGSL declarations of Rust constants.
macro_rules! constants {
    ($($name:ident),* $(,)?) => {
        [$($crate::solver::gpu::source::constant(stringify!($name), $name)),*].concat()
    };
}
pub(crate) use constants;

/// Declares each counter's index, and `total` as their joint length.
fn numbered(counters: &[(&str, u32)], total: &str) -> String {
    let mut next = 0;
    let mut declare = |&(name, length): &(&str, u32)| {
        next += length;
        constant(name, next - length)
    };
    counters.iter().chain(&[(total, 0)]).map(&mut declare).collect()
}

pub(super) fn source() -> String {
    [
        constants!(
            GROUP,
            BARRIER_GROUP,
            TILE_GROUP,
            TILE_SLOTS,
            LANES,
            HOLD_GIVES_WAY,
            HOLD_IS_LAST
        ),
        constants!(QUAD_SIZE, PAIR_SIZE, PULL_SIZE, PLANE_SIZE, CACHE_HEADER, CACHE_SIZE),
        constants!(HALF_SPACE_WORDS, NEIGHBOUR_WORDS, PASSAGES),
        constants!(FACETS_WORDS, FACETS_MOTION, FACETS_RADIUS, FACETS_FRICTION),
        numbered(&OF_CLOTH, "CLOTH_COUNTERS"),
        numbered(&OF_PARTICLE, "PARTICLE_COUNTERS"),
        FrameParams::declaration(),
        Sections::declaration(),
        PieceParams::declaration(),
        include_str!("common.wgsl").to_owned(),
        forces::wgsl(),
        stretch::wgsl(),
        contact::wgsl(),
        include_str!("output.wgsl").to_owned(),
    ]
    .concat()
}
