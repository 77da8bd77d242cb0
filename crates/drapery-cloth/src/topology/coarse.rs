//! The same sheets with cells twice as wide, and the way back from them.
//!
//! Each triangle of a sheet lies within one coarse triangle. So where the coarse sheet crosses
//! nothing, the sheet that is laid on it crosses nothing either.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};

use super::grids::CORNERS;
use super::{Model, Quad};
use crate::mesh::ClothMesh;
use crate::order::{pair_key, sort_by_key};

/// How far a particle may be from its piece's plane, in cells.
const FLATNESS: f32 = 0.01;

/// A site or a cell of the coarse lattice.
type Site = [i32; 2];

pub(crate) struct Coarsening {
    /// One for each piece, in world space.
    pub meshes: Vec<ClothMesh>,
    /// Per particle: three coarse vertices, numbered piece after piece, and their weights.
    blends: Vec<([usize; 3], Vec3)>,
}

impl Coarsening {
    /// `None` unless each of the pieces is meshed as a [`Sheet`](crate::Sheet) is.
    pub fn new(model: &Model) -> Option<Self> {
        let blends = vec![Default::default(); model.rest.len()];
        let mut coarsening = Self { meshes: Vec::new(), blends };
        (0..model.parts.len()).try_for_each(|piece| coarsening.add(model, piece))?;
        Some(coarsening)
    }

    /// Per particle, the blend of a vector that is given for each coarse vertex.
    pub fn refine<'a>(&'a self, vectors: &'a [Vec3]) -> impl Iterator<Item = Vec3> + 'a {
        self.blends.iter().map(|(vertices, weights)| {
            let [a, b, c] = vertices.map(|vertex| vectors[vertex]);
            a + weights.y * (b - a) + weights.z * (c - a)
        })
    }

    fn add(&mut self, model: &Model, piece: usize) -> Option<()> {
        let is_ours = |particle: u32| model.piece_of[particle as usize] == piece;
        // Eight triangles meet at each end of a diagonal where the diagonals alternate.
        let is_hub = |particle: u32| model.triangles_at.elements(particle).len() == 8;
        let quad = model.quads.iter().find(|Quad { particles: [a, b, ..], in_grid, .. }| {
            *in_grid && is_ours(*a) && is_hub(*a) && is_hub(*b)
        })?;
        let triangles = || model.triangles.iter().filter(|triangle| is_ours(triangle[0]));
        let cell_of = |lattice: &Lattice, triangle: &[u32; 3]| -> Site {
            let middle = triangle.iter().map(|&p| model.rest[p as usize]).sum::<Vec3>() / 3.0;
            lattice.locate(middle).floor().as_ivec2().into()
        };

        // A row of cells that has no partner sticks out. One of the two lattices has fewer of those.
        let covered = |lattice: Lattice| {
            let mut cells: Vec<Site> = triangles().map(|t| cell_of(&lattice, t)).collect();
            sort_by_key(&mut cells, |&[x, y]| pair_key(y as u32, x as u32));
            cells.dedup();
            (lattice, cells)
        };
        let lattices = Lattice::both(model, quad).into_iter().map(covered);
        let (lattice, cells) = lattices.min_by_key(|(_, cells)| cells.len())?;
        let mut numbers = BTreeMap::new();
        let mut number = |site: Site| {
            let next = numbers.len() as u32;
            *numbers.entry(site).or_insert(next)
        };
        let faces = cells.into_iter().flat_map(halves).map(|half| half.map(&mut number)).collect();

        let first: usize = self.meshes.iter().map(|mesh| mesh.positions().len()).sum();
        for triangle in triangles() {
            let halves = halves(cell_of(&lattice, triangle));
            for point in triangle.map(|particle| particle as usize) {
                let at = lattice.locate(model.rest[point]);
                if model.rest[point].distance(lattice.place(at)) > FLATNESS * model.spacing {
                    return None;
                }
                let [one, other] = halves.map(|half| (half, barycentric(at, half)));
                let (half, weights) =
                    if one.1.min_element() >= other.1.min_element() { one } else { other };
                let known = self.blends[point].1;
                if known == Vec3::ZERO || weights.min_element() > known.min_element() {
                    self.blends[point] =
                        (half.map(|site| first + numbers[&site] as usize), weights);
                }
            }
        }

        let mut sites = vec![Vec2::ZERO; numbers.len()];
        numbers.into_iter().for_each(|(site, number)| sites[number as usize] = point(site));
        let positions = sites.iter().map(|&site| model.origin + lattice.place(site)).collect();
        self.meshes.push(ClothMesh::new(positions, faces).ok()?.with_uvs(sites).ok()?);
        Some(())
    }
}

/// The sites of a coarse sheet.
#[derive(Clone, Copy)]
struct Lattice {
    origin: Vec3,
    /// From one to the next, along the warp and along the weft.
    steps: [Vec3; 2],
}

impl Lattice {
    /// Those through each end of a cell's diagonal.
    fn both(model: &Model, quad: &Quad) -> [Self; 2] {
        let [a, b, c, d] = quad.particles.map(|particle| model.rest[particle as usize]);
        let warp = quad.halves[0].warp.x * (b - a) + quad.halves[0].warp.y * (c - a);
        let sides = if warp.dot(c - a).abs() > warp.dot(d - a).abs() { [c, d] } else { [d, c] };
        [a, b].map(|origin| Self { origin, steps: sides.map(|corner| 2.0 * (corner - a)) })
    }

    fn locate(&self, point: Vec3) -> Vec2 {
        self.steps.map(|step| (point - self.origin).dot(step) / step.length_squared()).into()
    }

    fn place(&self, at: Vec2) -> Vec3 {
        self.origin + at.x * self.steps[0] + at.y * self.steps[1]
    }
}

/// A cell's two triangles. Diagonals alternate, as the sheet's do.
fn halves([x, y]: Site) -> [[Site; 3]; 2] {
    let [a, b, c, d] = CORNERS.map(|corner| [x + corner.x as i32, y + corner.y as i32]);
    if (x + y) % 2 == 0 { [[a, d, b], [a, c, d]] } else { [[a, c, b], [b, c, d]] }
}

fn point(site: Site) -> Vec2 {
    site.map(|coordinate| coordinate as f32).into()
}

fn barycentric(at: Vec2, triangle: [Site; 3]) -> Vec3 {
    let [a, b, c] = triangle.map(|site| point(site) - at);
    Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)) / (b - a).perp_dot(c - a)
}
