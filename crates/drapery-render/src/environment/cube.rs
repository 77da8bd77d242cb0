//! Cube maps in main memory.

use glam::{Vec2, Vec3A};

/// Radiance on six square faces, in the order and orientation that GPUs use.
pub(super) struct Cube {
    pub size: usize,
    pub texels: Vec<Vec3A>,
}

impl Cube {
    /// Evaluates `radiance` for each face and each texel's centre, which runs from -1 to 1.
    pub fn from_fn(size: usize, radiance: impl Fn(usize, Vec2) -> Vec3A + Sync) -> Self {
        let texel = |row: usize, x: usize| radiance(row / size, centre(size, x, row % size));
        let texels =
            crate::parallel::map(6 * size * size, |index| texel(index / size, index % size));
        Self { size, texels }
    }

    /// The cube of half the size, each texel the mean of four.
    pub fn halved(&self) -> Self {
        let size = self.size / 2;
        let texels = (0..6 * size * size).map(|index| {
            children(size, index).iter().map(|&child| self.texels[child]).sum::<Vec3A>() / 4.0
        });
        Self { size, texels: texels.collect() }
    }
}

/// The four texels, in a cube of twice the size, that make up texel `index`.
pub(super) fn children(size: usize, index: usize) -> [usize; 4] {
    let first = index / size * 4 * size + index % size * 2;
    [first, first + 1, first + 2 * size, first + 2 * size + 1]
}

/// The middle of a texel, with the face running from -1 to 1.
pub(super) fn centre(size: usize, x: usize, y: usize) -> Vec2 {
    (Vec2::new(x as f32, y as f32) + 0.5) * (2.0 / size as f32) - 1.0
}

/// The unit direction through a point of a face.
pub(super) fn direction(face: usize, point: Vec2) -> Vec3A {
    let Vec2 { x: s, y: t } = point;
    let on_cube = match face {
        0 => [1.0, -t, -s],
        1 => [-1.0, -t, s],
        2 => [s, 1.0, t],
        3 => [s, -1.0, -t],
        4 => [s, -t, 1.0],
        _ => [-s, -t, -1.0],
    };
    Vec3A::from(on_cube).normalize()
}

/// Interpolates a grid of values between the four that surround `at`.
pub(super) fn bilinear(at: Vec2, value: impl Fn(usize, usize) -> Vec3A) -> Vec3A {
    let (x, y) = (at.x as usize, at.y as usize);
    let row = |y| value(x, y).lerp(value(x + 1, y), at.x - x as f32);
    row(y).lerp(row(y + 1), at.y - y as f32)
}
