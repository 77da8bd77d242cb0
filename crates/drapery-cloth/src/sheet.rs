//! Flat rectangles and discs, meshed along the grain.

use glam::{Quat, Vec2, Vec3};

use crate::error::{Error, check};
use crate::mesh::{ClothMesh, Pattern};
use crate::order::{float_key, sort_by_key};

/// A flat piece of cloth. Until moved, it lies in the XZ plane round the origin and faces up.
///
/// Texture coordinates run from 0 to 1 over it, u along X and v along Z. A rectangle's vertices
/// are in rows of [`cells`](Self::cells)`[0] + 1`, starting at the corner with least X and Z.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sheet {
    size: Vec2,
    outline: Outline,
    resolution: u32,
    center: Vec3,
    rotation: Quat,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Outline {
    Rectangle,
    Disc,
}

impl Sheet {
    /// A rectangle `width` metres along X and `depth` along Z, with 64 cells on its longer side.
    pub fn rectangle(width: f32, depth: f32) -> Self {
        Self {
            size: Vec2::new(width, depth),
            outline: Outline::Rectangle,
            resolution: 64,
            center: Vec3::ZERO,
            rotation: Quat::IDENTITY,
        }
    }

    /// A square with sides of `side` metres.
    pub fn square(side: f32) -> Self {
        Self::rectangle(side, side)
    }

    /// A disc `diameter` metres across.
    pub fn disc(diameter: f32) -> Self {
        Self { outline: Outline::Disc, ..Self::square(diameter) }
    }

    /// Sets the number of cells along the longer side, from 1 to 1024.
    #[must_use]
    pub fn resolution(self, resolution: u32) -> Self {
        Self { resolution, ..self }
    }

    /// Puts the sheet's centre at this point.
    #[must_use]
    pub fn at(self, center: Vec3) -> Self {
        Self { center, ..self }
    }

    /// Turns the sheet about its centre.
    #[must_use]
    pub fn rotated(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// The number of cells along the width and along the depth.
    pub fn cells(&self) -> [u32; 2] {
        let cells = self.size / self.size.max_element() * self.resolution as f32;
        // The allowance keeps a whole number from being rounded up by its own rounding error.
        cells.to_array().map(|count| ((count - 1e-3).ceil() as u32).max(1))
    }
}

impl Pattern for Sheet {
    fn cut(&self) -> Result<ClothMesh, Error> {
        check("width", self.size.x, 1e-3..=1e4)?;
        check("depth", self.size.y, 1e-3..=1e4)?;
        let coarsest = if self.outline == Outline::Disc { 4.0 } else { 1.0 };
        check("resolution", self.resolution as f32, coarsest..=1024.0)?;
        check("the rotation's length", self.rotation.length(), 0.99..=1.01)?;

        let (mut uvs, mut triangles) = grid(self.cells());
        if self.outline == Outline::Disc {
            trim_to_disc(&mut uvs, &mut triangles, self.resolution);
        }
        let place = |uv: &Vec2| {
            let flat = (*uv - 0.5) * self.size;
            self.center + self.rotation.normalize() * Vec3::new(flat.x, 0.0, flat.y)
        };
        ClothMesh::new(uvs.iter().map(place).collect(), triangles)?.with_uvs(uvs)
    }
}

/// The unit square. Diagonals alternate, so that folds favour neither.
fn grid([columns, rows]: [u32; 2]) -> (Vec<Vec2>, Vec<[u32; 3]>) {
    let cells = Vec2::new(columns as f32, rows as f32);
    let points = (0..=rows).flat_map(|y| (0..=columns).map(move |x| Vec2::new(x as f32, y as f32)));
    let triangles = (0..rows).flat_map(|y| (0..columns).map(move |x| (x, y))).flat_map(|(x, y)| {
        let (a, c) = (y * (columns + 1) + x, (y + 1) * (columns + 1) + x);
        let (b, d) = (a + 1, c + 1);
        if (x + y) % 2 == 0 { [[a, d, b], [a, c, d]] } else { [[a, c, b], [b, c, d]] }
    });
    (points.map(|point| point / cells).collect(), triangles.collect())
}

/// Keeps the cells inside the inscribed circle and draws the hem out to it. Unlike a polar mesh,
/// this leaves edges along the yarns, where a woven cloth can fold without stretching.
fn trim_to_disc(uvs: &mut Vec<Vec2>, triangles: &mut Vec<[u32; 3]>, cells: u32) {
    let inside: Vec<bool> =
        uvs.iter().map(|&uv| uv.distance(Vec2::splat(0.5)) < 0.5 - 0.5 / cells as f32).collect();
    triangles.retain(|triangle| triangle.iter().any(|&vertex| inside[vertex as usize]));

    let grid = std::mem::take(uvs);
    let (mut renumbered, mut hem) = (vec![None; grid.len()], Vec::new());
    for vertex in triangles.as_flattened_mut() {
        let old = *vertex as usize;
        *vertex = *renumbered[old].get_or_insert_with(|| {
            hem.extend((!inside[old]).then(|| (uvs.len(), (grid[old] - 0.5).normalize())));
            uvs.push(grid[old]);
            uvs.len() as u32 - 1
        });
    }
    // Evening out the hem's spacing keeps its triangles from being slivers.
    sort_by_key(&mut hem, |(_, direction)| float_key(direction.to_angle()));
    for (place, &(vertex, direction)) in hem.iter().enumerate() {
        let [before, after] = [hem.len() - 1, 1].map(|step| hem[(place + step) % hem.len()].1);
        uvs[vertex] = 0.5 + 0.5 * (before + 2.0 * direction + after).normalize();
    }
}
