//! Random numbers that are the same on every machine and in every release, as saved seeds need.

use glam::{FloatExt, IVec2, Vec2};

/// A number from 0 up to 1 for each seed and pair of keys.
pub(crate) fn random(seed: u32, keys: IVec2) -> f32 {
    let stir = |state: u32, key: u32| {
        let state = (state ^ key).wrapping_mul(0x9e37_79b1);
        let state = (state ^ state >> 15).wrapping_mul(0x85eb_ca77);
        state ^ state >> 13
    };
    let bits = [seed, keys.x as u32, keys.y as u32].into_iter().fold(0x2545_f491, stir);
    (bits >> 8) as f32 / (1 << 24) as f32
}

/// Smooth noise from -1 to 1 that repeats over the unit square, with so many `cells` along each side.
pub(crate) fn noise(seed: u32, at: Vec2, cells: [i32; 2]) -> f32 {
    let (cells, at) = (IVec2::from(cells), at * IVec2::from(cells).as_vec2());
    let corner = |x, y| random(seed, (at.floor().as_ivec2() + IVec2::new(x, y)).rem_euclid(cells));
    let share = at.fract_gl().map(|t| t * t * (3.0 - 2.0 * t));
    let row = |y| corner(0, y).lerp(corner(1, y), share.x);
    2.0 * row(0).lerp(row(1), share.y) - 1.0
}
