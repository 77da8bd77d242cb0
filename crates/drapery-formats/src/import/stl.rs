//! STL: bare triangles, as text or binary, shaded flat.

use std::io::Cursor;

use drapery_gltf::{Error, Import, Result};
use drapery_scene::{Geometry, ModelData};
use glam::Vec3;

use super::corners::Corner;
use super::{clay, lone_mesh, plain_text};

const TITLE: usize = 80;
/// The title, then the number of facets.
const HEADER: usize = TITLE + 4;
const FACET: usize = 50;

pub(super) fn read(file: Vec<u8>, import: &mut Import<'_>) -> Result<ModelData> {
    let mut file = Cursor::new(tidy(file)?);
    let facets = stl_io::create_stl_reader(&mut file).map_err(|it| Error::damaged("", it))?;
    let mut points = Vec::new();
    for (index, facet) in facets.enumerate() {
        let damaged = |cause: String| Error::damaged(format_args!("facet {}", index + 1), cause);
        let corners = facet.map_err(|it| damaged(it.to_string()))?.vertices.map(|it| it.0.into());
        if !corners.iter().copied().all(Vec3::is_finite) {
            return Err(damaged("a vertex is not finite".to_owned()));
        }
        import.spend(3, size_of::<Corner>())?;
        points.extend(corners);
    }
    if points.is_empty() {
        return Err(Error::damaged("", "it has no facets"));
    }
    let mut geometry = Geometry::default();
    for (corner, first) in drapery_geom::weld(&points).into_iter().enumerate() {
        match geometry.indices.get(first as usize) {
            Some(&vertex) => geometry.indices.push(vertex),
            None => {
                geometry.indices.push(geometry.positions.len() as u32);
                geometry.positions.push(points[corner]);
            }
        }
    }
    lone_mesh(import.name(), geometry, clay(false), Vec3::ZERO)
}

/// The file as a strict reader wants it. Many binary files begin with "solid", as text does, so
/// their length tells them apart.
fn tidy(mut file: Vec<u8>) -> Result<Vec<u8>> {
    let count = file.get(TITLE..).and_then(<[u8]>::first_chunk).copied().map(u32::from_le_bytes);
    let room = file.len().saturating_sub(HEADER) / FACET;
    if count.is_none_or(|count| count as usize != room) {
        let text = plain_text(&file).to_ascii_lowercase();
        if text.trim_start().starts_with("solid") && !text.contains('\0') {
            return Ok(one_solid(&text).into_bytes());
        }
    }
    match count {
        Some(count) if count as usize <= room => {
            file[..TITLE].fill(0);
            // A writer that streams may never come back to fill it in.
            if count == 0 {
                file[TITLE..HEADER].copy_from_slice(&(room as u32).to_le_bytes());
            }
            Ok(file)
        }
        Some(count) => {
            let cause = format!(
                "it is cut short, or not STL: it claims {count} facets, and has room for {room}"
            );
            Err(Error::damaged("", cause))
        }
        None => Err(Error::damaged("", "it is too short to be STL")),
    }
}

/// Runs all solids together, and drops their normals, which are often not numbers.
fn one_solid(text: &str) -> String {
    let lines = text.lines().map(str::trim);
    let facets = lines.filter(|line| !line.starts_with("solid") && !line.starts_with("endsolid"));
    let facets =
        facets.map(|line| if line.starts_with("facet") { "facet normal 0 0 0" } else { line });
    format!("solid all\n{}\nendsolid\n", Vec::from_iter(facets).join("\n"))
}
