//! Splitting a coarse garment's long edges, so that it can fold.
//!
//! Whether and where an edge is split depends on its ends' positions alone, so no crack opens at a
//! seam, between primitives, or between two garments that are sewn together.

use std::collections::{HashMap, HashSet};

use drapery_geom::{boundary, edges, smooth_normals, weld};
use drapery_scene::{Geometry, Mesh};
use glam::Vec3;

use crate::error::{Result, ensure};

/// No garment is refined past this many triangles.
const MOST_TRIANGLES: usize = 2_000_000;
/// An edge whose ends' normals have a dot product below this is at a crease, and stays straight.
const CREASE: f32 = 0.5;

/// The mesh with no edge longer than `longest`, in its own space. Its vertices keep their numbers
/// within each primitive. At a `roundness` of 0 its faces stay flat.
pub(crate) fn refine(mesh: &Mesh, longest: f32, roundness: f32) -> Result<Mesh> {
    let mut mesh = mesh.clone();
    loop {
        let (curves, before) = (Curves::of(&mesh), mesh.triangle_count());
        let mut first = 0;
        for primitive in &mut mesh.primitives {
            let (old, offset) = (primitive.geometry(), first);
            first += old.positions.len() as u32;
            if let Some(finer) =
                split(old, longest, |ends| roundness * curves.bulge(ends.map(|v| v + offset)))
            {
                *primitive = primitive.with_geometry(finer)?;
            }
        }
        if mesh.triangle_count() == before {
            return Ok(mesh);
        }
        let cause = "the garment is too large for its wearer; give it a lower resolution";
        ensure(mesh.triangle_count() <= MOST_TRIANGLES, cause)?;
    }
}

/// The smooth surface that a mesh stands for.
struct Curves {
    points: Vec<Vec3>,
    normals: Vec<Vec3>,
    welded: Vec<u32>,
    hems: HashSet<[u32; 2]>,
}

impl Curves {
    fn of(mesh: &Mesh) -> Self {
        let points: Vec<Vec3> =
            mesh.primitives.iter().flat_map(|it| it.geometry().positions.clone()).collect();
        let (welded, triangles) = (weld(&points), mesh.triangles());
        let joined: Vec<_> = triangles.iter().map(|it| it.map(|v| welded[v as usize])).collect();
        let hems = boundary(&joined).into_iter().flat_map(|[a, b, _]| [[a, b], [b, a]]).collect();
        Self { normals: smooth_normals(&points, &triangles), points, welded, hems }
    }

    /// How far the surface stands off an edge's middle, as on a PN triangle (Vlachos et al. 2001).
    /// Hems stay straight, since another garment may share them.
    fn bulge(&self, ends: [u32; 2]) -> Vec3 {
        let [(a, m), (b, n)] = ends.map(|v| (self.points[v as usize], self.normals[v as usize]));
        if m.dot(n) < CREASE || self.hems.contains(&ends.map(|v| self.welded[v as usize])) {
            return Vec3::ZERO;
        }
        ((a - b).dot(m) * m + (b - a).dot(n) * n) / 8.0
    }
}

/// Halves each long edge once; `None` if there is none.
fn split(old: &Geometry, longest: f32, bulge: impl Fn([u32; 2]) -> Vec3) -> Option<Geometry> {
    let length = |a: u32, b: u32| old.positions[a as usize].distance(old.positions[b as usize]);
    let mut between: Vec<[u32; 2]> = (0..old.positions.len() as u32).map(|v| [v, v]).collect();
    let (mut middles, mut triangles) = (HashMap::new(), Vec::new());
    for triangle in old.triangles() {
        let cuts = edges(triangle).map(|[a, b]| {
            let add = || {
                between.push([a, b]);
                between.len() as u32 - 1
            };
            (length(a, b) > longest)
                .then(|| *middles.entry([a.min(b), a.max(b)]).or_insert_with(add))
        });
        // Turned so that the first edge is cut and the last is not, unless all are alike.
        let turn = (0..3).find(|&k| cuts[k].is_some() && cuts[(k + 2) % 3].is_none()).unwrap_or(0);
        let [a, b, c] = [0, 1, 2].map(|k| triangle[(turn + k) % 3]);
        match [0, 1, 2].map(|k| cuts[(turn + k) % 3]) {
            [Some(ab), Some(bc), Some(ca)] => {
                triangles.extend([[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]])
            }
            [Some(ab), Some(bc), _] if length(a, b) > length(b, c) => {
                triangles.extend([[a, ab, c], [ab, bc, c], [ab, b, bc]])
            }
            [Some(ab), Some(bc), _] => triangles.extend([[a, bc, c], [a, ab, bc], [ab, b, bc]]),
            [Some(ab), ..] => triangles.extend([[a, ab, c], [ab, b, c]]),
            _ => triangles.push([a, b, c]),
        }
    }
    let mut finer =
        (!middles.is_empty()).then(|| old.resampled(&between, triangles.into_flattened()))?;
    finer.positions.iter_mut().zip(between).for_each(|(position, ends)| *position += bulge(ends));
    Some(finer)
}
