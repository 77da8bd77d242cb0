//! The shader's source. Constants and structs that Rust also uses are written once, here in Rust.

use bytemuck::{Pod, Zeroable};

use crate::air::{STILLING_GROWTH, STILLING_SPEED};
use crate::frame::*;
use crate::schedule::FORCE_SMOOTHING;
use crate::tree;

/// Threads per workgroup, in general and in the sweep.
pub(super) const GROUP: u32 = 64;
const TILE_GROUP: u32 = 128;
/// Particles in a tile and its halo, plus the spare: as many as fit in 16 KiB, WebGPU's least.
pub(super) const TILE_SLOTS: u32 = 680;

/// Record sizes, in vectors of four words unless named otherwise.
pub(super) const QUAD_SIZE: u32 = 5;
pub(super) const PROBE_SIZE: u32 = 4 + 3 * WALLS as u32;
pub(super) const NEIGHBOUR_WORDS: u32 = 1 + tree::LANES as u32 / 2;
pub(super) const CLOTH_COUNTERS: u32 = 4 + GUARD_ROUNDS;
pub(super) const PARTICLE_COUNTERS: u32 = 6 + GUARD_ROUNDS;

pub(super) const HOLD_GIVES_WAY: u32 = 1;
pub(super) const HOLD_IS_LAST: u32 = 2;

trait Wgsl {
    const TYPE: &str;
}

macro_rules! wgsl_types {
    ($($rust:ty => $wgsl:literal),*) => { $(impl Wgsl for $rust { const TYPE: &str = $wgsl; })* };
}

wgsl_types! {
    f32 => "f32", u32 => "u32", usize => "u32", [f32; 4] => "vec4f", [u32; 4] => "vec4u",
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
        /// Where each level of the colliders' tree, and the planes, begin in `obstacles`.
        level_starts: [[u32; 4]; 2],
        plane_start: u32,
        levels: u32,
        facets: u32,
        planes: u32,
        colliders_changed: u32,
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
        hinge_forces: u32,
        paths: u32,
        path_timing: u32,
        mirror: u32,
        masses: u32,
        skins: u32,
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

fn constant<T: Wgsl + std::fmt::Debug>(name: &str, value: T) -> String {
    format!("const {name}: {} = {value:?};\n", T::TYPE)
}

pub(super) fn source() -> String {
    use tree::LANES;
    macro_rules! constants {
        ($($name:ident),*) => { [$(constant(stringify!($name), $name)),*].concat() };
    }
    let constants = constants! {
        GROUP, TILE_GROUP, TILE_SLOTS, LANES, QUAD_SIZE, PROBE_SIZE, NEIGHBOUR_WORDS,
        CLOTH_COUNTERS, PARTICLE_COUNTERS, HOLD_GIVES_WAY, HOLD_IS_LAST, STILLING_GROWTH,
        STILLING_SPEED, FORCE_SMOOTHING, SHEAR_LIMIT, LEAST_YARN_LEVERAGE, FARTHEST_MOVE,
        FARTHEST_LEAD, RECOVERY_TIME, URGENT_RECOVERY, STUCK, LEAST_LEVERAGE, TRIANGLE_GAP,
        SOFT_FENCE, HARD_FENCE, FENCE_RECOVERY, LAYER_FENCE, FENCE_DOUBT, GUARD_ROUNDS, SAFE_LEEWAY,
        LEEWAY_PENALTY, WALLS, LEAST_REACH, MOST_REACH, USABLE_REACH, REACH_SUBSTEPS,
        MOVING_WALL_LIFE, LEAST_LEEWAY, PATH_LEEWAY, LONGEST_PATH, SMOOTH, SOUND_AREA
    };
    [
        &constants,
        &FrameParams::declaration(),
        &Sections::declaration(),
        &PieceParams::declaration(),
        include_str!("shaders/common.wgsl"),
        include_str!("shaders/forces.wgsl"),
        include_str!("shaders/sweep.wgsl"),
        include_str!("shaders/closest.wgsl"),
        include_str!("shaders/push.wgsl"),
        include_str!("shaders/survey.wgsl"),
        include_str!("shaders/layers.wgsl"),
        include_str!("shaders/guard.wgsl"),
        include_str!("shaders/walls.wgsl"),
        include_str!("shaders/probes.wgsl"),
        include_str!("shaders/output.wgsl"),
    ]
    .concat()
}
