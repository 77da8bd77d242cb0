//! Stanford PLY: polygons or bare points, with normals, colours and a texture.

mod rows;

use drapery_gltf::{Error, Import, Result};
use drapery_scene::{Geometry, ModelData, Texture, TextureSlot, Topology};
use earcut::Earcut;
use earcut::utils3d::project3d_to_2d;
use glam::{DVec3, Vec2};

use self::rows::{Columns, Row};
use super::corners::{self, Corner};
use super::images::Images;
use super::{clay, lone_mesh};

/// Clipping ears takes time that grows with the square of a polygon's corners.
const MOST_CORNERS: usize = 10_000;

#[derive(Default)]
struct Polygons {
    points: Vec<DVec3>,
    /// What each point gives to its corners.
    vertices: Vec<Corner>,
    faces: Vec<Face>,
}

struct Face {
    vertices: Vec<u32>,
    /// Two numbers to a corner, as MeshLab writes them.
    uvs: Vec<f32>,
    color: Option<glam::Vec4>,
}

pub(super) fn read(file: Vec<u8>, import: &mut Import<'_>) -> Result<ModelData> {
    let mut polygons = Polygons::default();
    let comments = rows::read(&file, import, |element, columns, row| match element {
        "vertex" => polygons.add_vertex(columns, row),
        "face" => polygons.add_face(columns, row),
        _ => Ok(()),
    })?;
    let origin = corners::origin(polygons.points.iter().copied());
    let position = |vertex: u32| (polygons.points[vertex as usize] - origin.as_dvec3()).as_vec3();
    let geometry = match polygons.triangulate(import)? {
        triangles if !triangles.is_empty() => corners::join(&triangles, position).0,
        _ if polygons.points.is_empty() => return Err(Error::damaged("", "it has no vertices")),
        _ => {
            let (joined, _) = corners::join(&polygons.vertices, position);
            let mut cloud = Geometry::new(Topology::Points, joined.positions, joined.indices);
            cloud.colors = joined.colors;
            cloud
        }
    };

    let mut named = comments.iter().filter_map(|it| it.strip_prefix("TextureFile"));
    let image = match named.next().filter(|_| !geometry.uvs.is_empty()) {
        Some(name) => Images::default().get((name.trim(), &[]), &"TextureFile", import)?,
        None => None,
    };
    if named.next().is_some() {
        import.warn("it names several textures, and the first is used for all its faces");
    }
    let mut material = clay(image.is_some() || !geometry.colors.is_empty());
    material.textures.extend(image.map(|image| (TextureSlot::BaseColor, Texture::new(image))));
    lone_mesh(import.name(), geometry, material, origin)
}

impl Polygons {
    fn add_vertex(&mut self, columns: &Columns, row: &Row) -> Result<(), String> {
        let point = row.numbers(columns.position).map(DVec3::from).ok_or("it needs x, y and z")?;
        if !point.as_vec3().is_finite() {
            return Err("its position is not finite".to_owned());
        }
        self.vertices.push(Corner {
            vertex: self.points.len() as u32,
            normal: row.numbers(columns.normal).map(|it| DVec3::from(it).as_vec3()),
            uv: row.numbers(columns.uv).map(|[u, v]| Vec2::new(u as f32, v as f32)),
            color: row.color(columns.color),
        });
        self.points.push(point);
        Ok(())
    }

    fn add_face(&mut self, columns: &Columns, row: &Row) -> Result<(), String> {
        let vertices = row
            .indices(columns.indices)
            .ok_or("it needs a list of vertex indices, none negative")?;
        if vertices.len() > MOST_CORNERS {
            return Err(format!(
                "it has {} corners, and the most is {MOST_CORNERS}",
                vertices.len()
            ));
        }
        let uvs = row.floats(columns.corner_uvs).to_vec();
        self.faces.push(Face { vertices, uvs, color: row.color(columns.color) });
        Ok(())
    }

    /// Three corners to a triangle.
    fn triangulate(&self, import: &Import<'_>) -> Result<Vec<Corner>> {
        let (mut all, mut earcut) = (Vec::new(), Earcut::new());
        let (mut flat, mut order) = (Vec::new(), Vec::<usize>::new());
        for (index, face) in self.faces.iter().enumerate() {
            let count = self.points.len();
            if let Some(bad) = face.vertices.iter().find(|&&vertex| vertex as usize >= count) {
                let cause = format!("it names vertex {bad}, but there are {count}");
                return Err(Error::damaged(format_args!("face {index}"), cause));
            }
            order.clear();
            if face.vertices.len() == 3 {
                order.extend(0..3);
            } else if face.vertices.len() > 3 {
                let outline = face.vertices.iter().map(|&it| self.points[it as usize].to_array());
                if project3d_to_2d(&Vec::from_iter(outline), face.vertices.len(), &mut flat) {
                    earcut.earcut(flat.iter().copied(), &[], &mut order);
                    // Corners in the polygon's own order wind as it does.
                    order.as_chunks_mut::<3>().0.iter_mut().for_each(|it| it.sort_unstable());
                }
            }
            import.spend(order.len(), size_of::<Corner>())?;
            all.extend(order.iter().map(|&corner| {
                let own = self.vertices[face.vertices[corner] as usize];
                let uv = face.uvs.as_chunks().0.get(corner).copied().map(Vec2::from_array);
                Corner { uv: uv.or(own.uv), color: own.color.or(face.color), ..own }
            }));
        }
        Ok(all)
    }
}
