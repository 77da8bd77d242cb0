//! From any triangle soup to a clean, consistently wound surface.

use std::collections::{HashMap, HashSet};

use glam::{IVec3, Vec2, Vec3};

use super::Vertex;
use super::edges::Edges;
use crate::error::Error;
use crate::mesh::ClothMesh;
use crate::tree::Bounds;

/// Vertices closer than this share of the mesh's size are one particle.
const WELD_DISTANCE: f32 = 1e-5;
/// A triangle lower than this share of its longest edge has no usable normal.
const THINNEST: f32 = 1e-4;

/// One piece's surface. Particles are in the order in which triangles first use them.
pub(super) struct Welded {
    pub positions: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// The warp's direction in each triangle, where texture coordinates give one.
    pub warps: Vec<Option<Vec3>>,
    /// Each triangle as it was cut, or none if the cloth rests as it starts.
    pub flats: Vec<[Vec2; 3]>,
    pub vertices: Vec<Vertex>,
    pub warnings: Vec<String>,
}

pub(super) fn weld(mesh: &ClothMesh) -> Result<Welded, Error> {
    let representative = coincident(mesh.positions());
    let mut particles = vec![None; representative.len()];
    let (mut positions, mut triangles, mut warps) = (Vec::new(), Vec::new(), Vec::new());
    let (mut flats, mut seen) = (Vec::new(), HashSet::new());
    let (mut degenerate, mut doubled) = (Vec::new(), 0);

    for (index, &triangle) in mesh.triangles().iter().enumerate() {
        let flat = mesh.flat_triangles().map(|all| all[index]);
        let merged = triangle.map(|vertex| representative[vertex as usize]);
        let mut key = merged.map(|vertex| vertex as u32);
        key.sort_unstable();
        let is_pinched = key[0] == key[1] || key[1] == key[2];
        let start = merged.map(|vertex| mesh.positions()[vertex]);
        if is_pinched || is_degenerate(flat.map_or(start, |flat| flat.map(|at| at.extend(0.0)))) {
            degenerate.push(merged);
        } else if seen.insert(key) {
            triangles.push(merged.map(|vertex| {
                *particles[vertex].get_or_insert_with(|| {
                    positions.push(mesh.positions()[vertex]);
                    positions.len() as u32 - 1
                })
            }));
            warps.push(warp(mesh, triangle));
            flats.extend(flat);
        } else {
            doubled += 1;
        }
    }
    if triangles.is_empty() {
        return Err(Error::NoArea);
    }

    let stray: Vec<bool> =
        representative.iter().map(|&vertex| particles[vertex].is_none()).collect();
    // A degenerate triangle stays invisible as long as its stray corners follow its other ones.
    for triangle in degenerate.iter().chain(degenerate.iter().rev()) {
        let anchor = triangle.iter().find_map(|&vertex| particles[vertex]);
        triangle.iter().for_each(|&vertex| particles[vertex] = particles[vertex].or(anchor));
    }
    let edges = Edges::of(&triangles);
    let branching = edges.iter().filter(|sides| sides.len() > 2).count();
    let unwound = triangles.clone();
    wind_consistently(&mut triangles, &edges);
    for (flat, (before, after)) in flats.iter_mut().zip(unwound.iter().zip(&triangles)) {
        if before != after {
            flat.swap(1, 2);
        }
    }

    let findings = [
        (degenerate.len(), "triangles have no area and are not simulated"),
        (doubled, "triangles repeat others and are simulated once"),
        (
            stray.iter().filter(|&&stray| stray).count(),
            "vertices belong to no simulated triangle and follow another vertex",
        ),
        (branching, "edges join more than two triangles"),
    ];
    let vertices = representative.iter().zip(stray);
    let warnings = findings.iter().filter(|(count, _)| *count > 0);
    Ok(Welded {
        positions,
        triangles,
        warps,
        flats,
        vertices: vertices
            .map(|(&vertex, stray)| Vertex {
                particle: particles[vertex].unwrap_or(0),
                stray,
                flipped: false,
            })
            .collect(),
        warnings: warnings.map(|(count, what)| format!("{count} cloth {what}")).collect(),
    })
}

/// For each position, the first that coincides with it.
fn coincident(positions: &[Vec3]) -> Vec<usize> {
    let bounds = Bounds::around(positions.iter().map(|&position| position.into()));
    let tolerance = (WELD_DISTANCE * bounds.min.distance(bounds.max)).max(1e-12);
    let cell =
        |point: Vec3| ((point - Vec3::from(bounds.min)) / (32.0 * tolerance) + 0.5).as_ivec3();
    let mut cells: HashMap<IVec3, Vec<usize>> = HashMap::with_capacity(positions.len());
    let mut first_at = |(index, &position): (usize, &Vec3)| {
        let (low, high) = (cell(position - tolerance), cell(position + tolerance));
        let near = (low.x..=high.x).flat_map(|x| {
            (low.y..=high.y).flat_map(move |y| (low.z..=high.z).map(move |z| IVec3::new(x, y, z)))
        });
        let mut earlier = near.filter_map(|key| cells.get(&key)).flatten().copied();
        earlier.find(|&other| positions[other].distance(position) <= tolerance).unwrap_or_else(
            || {
                cells.entry(cell(position)).or_default().push(index);
                index
            },
        )
    };
    positions.iter().enumerate().map(&mut first_at).collect()
}

fn is_degenerate([a, b, c]: [Vec3; 3]) -> bool {
    let longest = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
    (b - a).cross(c - a).length() <= (THINNEST * longest).max(1e-14)
}

/// The direction in which u grows while v stays the same.
fn warp(mesh: &ClothMesh, triangle: [u32; 3]) -> Option<Vec3> {
    let uvs = mesh.uvs()?;
    let [a, b, c] =
        triangle.map(|vertex| (mesh.positions()[vertex as usize], uvs[vertex as usize].y));
    ((b.0 - a.0) * (c.1 - a.1) - (c.0 - a.0) * (b.1 - a.1)).try_normalize()
}

/// Flips triangles to agree with their neighbours. Returns, for each, the first triangle of the
/// surface that it is joined to.
pub(crate) fn wind_consistently(triangles: &mut [[u32; 3]], edges: &Edges) -> Vec<usize> {
    // Across each side: the triangle, and whether it is wound the other way.
    let mut neighbours = vec![[None; 3]; triangles.len()];
    for sides in edges.iter() {
        if let [a, b] = sides {
            for (ours, theirs) in [(a, b), (b, a)] {
                neighbours[ours.triangle as usize][usize::from(ours.corner)] =
                    Some((theirs.triangle as usize, a.from == b.from));
            }
        }
    }
    let mut firsts = vec![None; triangles.len()];
    let mut stack: Vec<_> = (0..triangles.len()).rev().map(|seed| (seed, seed, false)).collect();
    while let Some((triangle, first, flip)) = stack.pop() {
        if firsts[triangle].is_none() {
            firsts[triangle] = Some(first);
            if flip {
                triangles[triangle].swap(1, 2);
            }
            let next = neighbours[triangle].iter().flatten();
            stack.extend(next.map(|&(next, opposed)| (next, first, flip != opposed)));
        }
    }
    firsts.into_iter().flatten().collect()
}
