//! These formats give attributes to the corners of faces, where a GPU wants them on vertices.

use drapery_geom::smooth_normals;
use drapery_scene::Geometry;
use glam::{DVec3, Vec2, Vec3, Vec4};

use crate::color::to_linear;

/// A corner is sharp if its smooth normal leans over 30 degrees from its face's.
const SHARP_COSINE: f32 = 0.866;
/// A mesh with no normals is shaded flat if more of its area than this has sharp corners.
const MOST_SHARP_AREA: f32 = 0.2;

/// One corner of a triangle, with its attributes as the file has them.
#[derive(Clone, Copy, Default)]
pub(super) struct Corner {
    pub vertex: u32,
    pub normal: Option<Vec3>,
    /// With v running up.
    pub uv: Option<Vec2>,
    /// In sRGB.
    pub color: Option<Vec4>,
}

impl Corner {
    fn key(&self) -> (u32, [u32; 3], [u32; 2], [u32; 4]) {
        (
            self.vertex,
            self.normal.unwrap_or_default().to_array().map(f32::to_bits),
            self.uv.unwrap_or_default().to_array().map(f32::to_bits),
            self.color.unwrap_or_default().to_array().map(f32::to_bits),
        )
    }
}

/// Joins the corners that are alike. Also gives the file's vertex for each new one. They keep the
/// file's order, so a mesh with no seams keeps its numbering.
pub(super) fn join(corners: &[Corner], position: impl Fn(u32) -> Vec3) -> (Geometry, Vec<u32>) {
    let mut order = Vec::from_iter(0..corners.len());
    order.sort_by_cached_key(|&corner| corners[corner].key());
    let (mut geometry, mut distinct) = (Geometry::default(), Vec::new());
    geometry.indices = vec![0; corners.len()];
    for alike in order.chunk_by(|&a, &b| corners[a].key() == corners[b].key()) {
        alike.iter().for_each(|&corner| geometry.indices[corner] = distinct.len() as u32);
        distinct.push(corners[alike[0]]);
    }
    geometry.positions = distinct.iter().map(|it| position(it.vertex)).collect();
    geometry.normals = normals(&geometry, &distinct);
    if distinct.iter().any(|it| it.uv.is_some()) {
        let uvs = distinct.iter().map(|it| it.uv.filter(|uv| uv.is_finite()).unwrap_or_default());
        geometry.uvs.push(uvs.map(|uv| Vec2::new(uv.x, 1.0 - uv.y)).collect());
    }
    if distinct.iter().any(|it| it.color.is_some()) {
        let colors = distinct.iter().map(|it| it.color.filter(|it| it.is_finite()));
        let brightest = colors.clone().flatten().map(Vec4::max_element).fold(0.0, f32::max);
        let linear = |srgb: Vec4| {
            (srgb.truncate() / white(brightest)).map(to_linear).extend(srgb.w).saturate()
        };
        geometry.colors.push(colors.map(|it| it.map_or(Vec4::ONE, linear)).collect());
    }
    (geometry, distinct.iter().map(|it| it.vertex).collect())
}

/// Some writers count colours up to 255.
pub(super) fn white(brightest: f32) -> f32 {
    if brightest > 2.0 { 255.0 } else { 1.0 }
}

/// The file's, where they are sound. With none, a body or a scan is smooth and a box is flat.
fn normals(geometry: &Geometry, vertices: &[Corner]) -> Vec<Vec3> {
    let stated = Vec::from_iter(vertices.iter().map(|it| it.normal?.try_normalize()));
    if let Some(all) = stated.iter().copied().collect() {
        return all;
    }
    let smooth = smooth_normals(&geometry.positions, geometry.triangles());
    if stated.iter().all(Option::is_none) && is_angular(geometry, &smooth) {
        return Vec::new();
    }
    stated.into_iter().zip(smooth).map(|(stated, smooth)| stated.unwrap_or(smooth)).collect()
}

fn is_angular(geometry: &Geometry, smooth: &[Vec3]) -> bool {
    let (mut sharp, mut total) = (0.0, 0.0);
    for triangle in geometry.triangles() {
        let [a, b, c] = triangle.map(|vertex| geometry.positions[vertex as usize]);
        let (normal, area) = (b - a).cross(c - a).normalize_and_length();
        let leans = triangle.iter().filter(|&&it| smooth[it as usize].dot(normal) < SHARP_COSINE);
        sharp += area * leans.count() as f32 / 3.0;
        total += area;
    }
    sharp > MOST_SHARP_AREA * total
}

/// What to measure points from. A survey in map coordinates has more digits than 32 bits hold, so
/// that is one of its own points; for anything else it is zero.
pub(super) fn origin(mut points: impl Iterator<Item = DVec3>) -> Vec3 {
    let first = points.next().unwrap_or_default();
    let reach = points.map(|point| point.distance(first)).fold(0.0, f64::max);
    let is_far = first.length() > 1000.0 * reach && first.as_vec3().is_finite();
    if is_far { first.as_vec3() } else { Vec3::ZERO }
}
