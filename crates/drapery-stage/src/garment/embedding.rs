//! Vertices that ride on a simulated surface: each keeps its place over the nearest triangle.

use drapery_geom::{TriangleBvh, weld};
use glam::{Mat3, Vec3};

use super::{area_vector, corners};

#[derive(Debug)]
pub(crate) struct Embedding {
    /// For each vertex that is shown, the simulated one that it is, or else is nearest to.
    pub leads: Vec<u32>,
    /// The simulated triangles, welded so that their normals are smooth across seams.
    triangles: Vec<[u32; 3]>,
    riders: Vec<Rider>,
}

#[derive(Debug)]
struct Rider {
    vertex: usize,
    triangle: [u32; 3],
    barycentric: Vec3,
    /// Both in the surface's [`frame`] at that point.
    offset: Vec3,
    normal: Vec3,
}

impl Embedding {
    /// `simulated` picks the vertices that `triangles` count from those `shown` at rest.
    pub fn new(
        (shown, normals): (&[Vec3], &[Vec3]),
        simulated: &[u32],
        triangles: &[[u32; 3]],
    ) -> Self {
        let points: Vec<Vec3> = simulated.iter().map(|&vertex| shown[vertex as usize]).collect();
        let welded = weld(&points);
        let mut triangles: Vec<_> =
            triangles.iter().map(|it| it.map(|v| welded[v as usize])).collect();
        triangles.retain(|&triangle| area_vector(&points, triangle) != Vec3::ZERO);
        let (tree, smooth) =
            (TriangleBvh::new(&points, &triangles), vertex_normals(&points, &triangles));

        let mut own = vec![None; shown.len()];
        (0..).zip(simulated).for_each(|(index, &vertex)| own[vertex as usize] = Some(index));
        let mut riders = Vec::new();
        let mut ride = |vertex: usize| {
            let hit = tree.nearest_point(shown[vertex], f32::MAX)?;
            let (triangle, barycentric) = (triangles[hit.triangle], hit.barycentric);
            let (origin, axes) = frame(&points, &smooth, triangle, barycentric);
            let [offset, normal] =
                [shown[vertex] - origin, normals[vertex]].map(|it| axes.transpose() * it);
            riders.push(Rider { vertex, triangle, barycentric, offset, normal });
            Some(triangle[barycentric.max_position()])
        };
        let leads = (0..shown.len()).map(|v| own[v].or_else(|| ride(v)).unwrap_or(0)).collect();
        Self { leads, triangles, riders }
    }

    /// The positions and normals of the vertices that are shown, from those of the simulated ones.
    /// `scale` is the size of these beside the rest shape.
    pub fn pose(&self, points: &[Vec3], normals: &[Vec3], scale: f32) -> [Vec<Vec3>; 2] {
        let [mut shown, mut shown_normals] = [points, normals].map(|values| self.spread(values));
        let smooth = vertex_normals(points, &self.triangles);
        for &Rider { vertex, triangle, barycentric, offset, normal } in &self.riders {
            let (origin, axes) = frame(points, &smooth, triangle, barycentric);
            (shown[vertex], shown_normals[vertex]) =
                (origin + axes * (scale * offset), axes * normal);
        }
        [shown, shown_normals]
    }

    /// Gives each vertex that is shown the value of its lead.
    pub fn spread<T: Copy>(&self, values: &[T]) -> Vec<T> {
        self.leads.iter().map(|&lead| values[lead as usize]).collect()
    }
}

fn vertex_normals(points: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Vec3> {
    let mut normals = vec![Vec3::ZERO; points.len()];
    for &triangle in triangles {
        let normal = area_vector(points, triangle);
        triangle.iter().for_each(|&vertex| normals[vertex as usize] += normal);
    }
    normals.into_iter().map(Vec3::normalize_or_zero).collect()
}

/// A point of a triangle, and axes there whose Z is the smooth normal.
fn frame(points: &[Vec3], normals: &[Vec3], triangle: [u32; 3], barycentric: Vec3) -> (Vec3, Mat3) {
    let mix = |[a, b, c]: [Vec3; 3]| Mat3::from_cols(a, b, c) * barycentric;
    let at @ [a, b, _] = corners(points, triangle);
    let z = mix(corners(normals, triangle)).normalize_or(Vec3::Z);
    let x = (b - a).reject_from_normalized(z).normalize_or(z.any_orthonormal_vector());
    (mix(at), Mat3::from_cols(x, z.cross(x), z))
}
