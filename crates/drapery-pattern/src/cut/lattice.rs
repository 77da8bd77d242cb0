//! Filling one outline: a square lattice, joined to the rim by a constrained Delaunay triangulation.
//!
//! The solver pairs triangles into cells, and is at its best where those lie along the yarns.

use std::collections::{BTreeMap, HashSet};

use glam::{IVec2, Vec2};
use spade::handles::FixedVertexHandle;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

use crate::error::{Error, Result};
use crate::panel::Panel;

/// Sites nearer to the rim than this many cells are left out, as they would make slivers.
const MARGIN: f32 = 0.55;
/// The rim is triangulated as if it lay this many cells farther in, which parts the sides of a slit.
const INSET: f32 = 1e-3;
/// How often the sites beside the rim move to the middle of their neighbours.
const SMOOTHING_PASSES: usize = 3;

type Delaunay = ConstrainedDelaunayTriangulation<Point2<f64>>;

/// The panel's vertices, which start with its rim, and its triangles. Each edge has so many `steps`.
pub(super) fn fill(
    panel: &Panel,
    steps: &[usize],
    spacing: f32,
) -> Result<(Vec<Vec2>, Vec<[u32; 3]>)> {
    let (mut points, mut edge_of) = (Vec::new(), Vec::new());
    for (edge, &steps) in panel.edges().iter().zip(steps) {
        points.extend((0..steps).map(|step| edge.at(step as f32 / steps as f32)));
        edge_of.resize(points.len(), edge.name.as_str());
    }
    if points.len() < 3 {
        return Err(Error::in_panel(&panel.name, "it is too small to mesh"));
    }
    let axis = Vec2::from_angle(panel.grain) * spacing;
    let to_cells =
        |point: &Vec2| Vec2::new(axis.dot(*point), axis.perp_dot(*point)) / axis.length_squared();
    let rim: Vec<Vec2> = points.iter().map(to_cells).collect();
    let sites = sites_within(&rim);
    let mut triangles = triangulate(&rim, &sites).map_err(|step| {
        Error::on_edge(&panel.name, edge_of[step], "the outline crosses itself there")
    })?;
    triangles.sort_unstable();
    points.extend(sites.iter().map(|site| axis.rotate(site.as_vec2())));
    smooth(&mut points, &triangles, rim.len());
    Ok((points, triangles))
}

fn segments(rim: &[Vec2]) -> impl Iterator<Item = (Vec2, Vec2)> {
    rim.iter().copied().zip(rim.iter().copied().cycle().skip(1))
}

/// The whole points inside the rim and clear of it, row by row.
fn sites_within(rim: &[Vec2]) -> Vec<IVec2> {
    let (mut crossings, mut too_near) = (BTreeMap::<i32, Vec<f32>>::new(), HashSet::new());
    for (a, b) in segments(rim) {
        let (low, high) =
            ((a.min(b) - MARGIN).ceil().as_ivec2(), (a.max(b) + MARGIN).floor().as_ivec2());
        for y in low.y..=high.y {
            if (a.y <= y as f32) != (b.y <= y as f32) {
                crossings.entry(y).or_default().push(a.lerp(b, (y as f32 - a.y) / (b.y - a.y)).x);
            }
            let is_near = |site: &IVec2| distance_to_segment(site.as_vec2(), a, b) < MARGIN;
            too_near.extend((low.x..=high.x).map(|x| IVec2::new(x, y)).filter(is_near));
        }
    }
    let mut sites = Vec::new();
    for (y, mut row) in crossings {
        row.sort_by(f32::total_cmp);
        let inside =
            row.as_chunks().0.iter().flat_map(|[from, to]| from.ceil() as i32..=to.floor() as i32);
        sites.extend(inside.map(|x| IVec2::new(x, y)).filter(|site| !too_near.contains(site)));
    }
    sites
}

pub(super) fn distance_to_segment(point: Vec2, a: Vec2, b: Vec2) -> f32 {
    let along = (point - a).dot(b - a) / a.distance_squared(b).max(f32::MIN_POSITIVE);
    point.distance(a.lerp(b, along.clamp(0.0, 1.0)))
}

/// Fails with the step of the rim that crosses another.
fn triangulate(rim: &[Vec2], sites: &[IVec2]) -> Result<Vec<[u32; 3]>, usize> {
    let (mut mesh, count) = (Delaunay::new(), rim.len());
    let inset = (0..count).map(|index| {
        let [before, at, after] =
            [count - 1, 0, 1].map(|offset| rim[(index + offset) % count].as_dvec2());
        let inward = ((at - before).normalize_or_zero() + (after - at).normalize_or_zero()).perp();
        at + f64::from(INSET) * inward.normalize_or_zero()
    });
    for (index, point) in inset.chain(sites.iter().map(|site| site.as_dvec2())).enumerate() {
        // A point that is there already keeps its number.
        if !mesh.insert(Point2::new(point.x, point.y)).is_ok_and(|vertex| vertex.index() == index) {
            return Err(index.min(count - 1));
        }
    }
    let mut join = |from: usize, to: usize| {
        let [from, to] = [from, to].map(FixedVertexHandle::from_index);
        mesh.try_add_constraint(from, to).len() == 1
    };
    if let Some(step) = (0..count).find(|&step| !join(step, (step + 1) % count)) {
        return Err(step);
    }

    // Alternating diagonals favour no direction.
    let number = |site: IVec2| {
        Some(count + sites.binary_search_by_key(&[site.y, site.x], |it| [it.y, it.x]).ok()?)
    };
    for (index, &site) in sites.iter().enumerate().filter(|(_, site)| site.element_sum() % 2 == 0) {
        for way in [IVec2::X, IVec2::NEG_X] {
            let others = [way, IVec2::Y, way + IVec2::Y].map(|offset| number(site + offset));
            if let [Some(_), Some(_), Some(opposite)] = others {
                join(count + index, opposite);
            }
        }
    }

    // Three points of the rim are inside it if they turn the same way as it does.
    let is_inside = |&[a, b, c]: &[u32; 3]| {
        a.max(b).max(c) >= count as u32 || u8::from(a < b) + u8::from(b < c) + u8::from(c < a) == 2
    };
    let faces = mesh.inner_faces().map(|face| face.vertices().map(|vertex| vertex.index() as u32));
    Ok(faces.filter(is_inside).collect())
}

/// Evens out the triangles between the rim and the lattice. The first `rim` points stay.
fn smooth(points: &mut [Vec2], triangles: &[[u32; 3]], rim: usize) {
    let mut fans = vec![Vec::new(); points.len()];
    for &[a, b, c] in triangles {
        for [hub, from, to] in [[a, b, c], [b, c, a], [c, a, b]].map(|it| it.map(|v| v as usize)) {
            fans[hub].push([from, to]);
        }
    }
    let beside_rim: Vec<usize> =
        (rim..points.len()).filter(|&v| fans[v].iter().any(|it| it[0] < rim)).collect();
    for &vertex in std::iter::repeat_n(&beside_rim, SMOOTHING_PASSES).flatten() {
        let fan = &fans[vertex];
        let middle = fan.iter().map(|it| points[it[0]]).sum::<Vec2>() / fan.len() as f32;
        let least_area = |hub: Vec2| {
            fan.iter()
                .map(|&[a, b]| (points[a] - hub).perp_dot(points[b] - hub))
                .fold(f32::MAX, f32::min)
        };
        if least_area(middle) > least_area(points[vertex]) {
            points[vertex] = middle;
        }
    }
}
