//! MikkTSpace tangents, which are what normal maps are baked against.

use std::collections::HashMap;

use bevy_mikktspace::TangentSpace;
use drapery_scene::Geometry;
use glam::{Vec2, Vec4};

use super::geometry::unit_tangent;
use crate::Result;
use crate::limits::Budget;

/// About what the generator holds for each corner while it works.
const WORKING_BYTES: usize = 64;
/// The generator's time grows with the square of the corners that meet at one point.
const MOST_CORNERS_AT_A_POINT: u32 = 512;

/// A tangent for each corner, along one set of texture coordinates. There are none if the geometry has
/// its own, or cannot have any.
pub(crate) fn of_corners(geometry: &Geometry, uv_set: usize, budget: &Budget) -> Result<Vec<Vec4>> {
    let Some(uvs) = geometry.uvs.get(uv_set).filter(|uvs| !uvs.is_empty()) else {
        return Ok(Vec::new());
    };
    let has_faces = !geometry.normals.is_empty() && !geometry.triangles().is_empty();
    // They would stay behind as the surface turned. With none, the renderer finds them in each pose.
    let is_turned = geometry.morph_targets.iter().any(|target| !target.normals.is_empty());
    if !geometry.tangents.is_empty() || !has_faces || is_turned || is_crowded(geometry) {
        return Ok(Vec::new());
    }
    budget.spend(geometry.indices.len(), WORKING_BYTES)?;
    let mut corners = Corners { geometry, uvs, tangents: vec![Vec4::ZERO; geometry.indices.len()] };
    Ok(bevy_mikktspace::generate_tangents(&mut corners).map_or(Vec::new(), |()| corners.tangents))
}

/// Gives each vertex its corners' tangent, if there is one for each corner. A vertex whose corners
/// differ, as on a mirror line, is split.
pub(super) fn apply(geometry: &mut Geometry, by_corner: Vec<Vec4>, budget: &Budget) -> Result<()> {
    if by_corner.is_empty() || by_corner.len() != geometry.indices.len() {
        return Ok(());
    }

    let mut tangents = vec![Vec4::ZERO; geometry.positions.len()];
    let (mut copies, mut originals) = (HashMap::new(), Vec::new());
    for (index, tangent) in geometry.indices.iter_mut().zip(by_corner) {
        let known = &mut tangents[*index as usize];
        if *known == Vec4::ZERO {
            *known = tangent;
        } else if tangent != Vec4::ZERO && !known.abs_diff_eq(tangent, 1e-3) {
            let key = (*index, tangent.to_array().map(f32::to_bits));
            *index = *copies.entry(key).or_insert_with(|| {
                originals.push(key.0 as usize);
                tangents.push(tangent);
                tangents.len() as u32 - 1
            });
        }
    }
    copy_vertices(geometry, &originals, budget)?;
    geometry.tangents = tangents.into_iter().map(unit_tangent).collect();
    Ok(())
}

fn is_crowded(geometry: &Geometry) -> bool {
    let mut corners = HashMap::new();
    geometry.indices.iter().any(|&index| {
        let point = (geometry.positions[index as usize] + 0.0).to_array().map(f32::to_bits);
        *corners.entry(point).and_modify(|count| *count += 1).or_insert(1) > MOST_CORNERS_AT_A_POINT
    })
}

/// Appends a copy of each of `originals` to every attribute.
fn copy_vertices(geometry: &mut Geometry, originals: &[usize], budget: &Budget) -> Result<()> {
    fn copy<T: Copy>(values: &mut Vec<T>, originals: &[usize], budget: &Budget) -> Result<()> {
        if !values.is_empty() {
            budget.spend(originals.len(), size_of::<T>())?;
            originals.iter().for_each(|&vertex| values.push(values[vertex]));
        }
        Ok(())
    }
    let mut vectors = vec![&mut geometry.positions, &mut geometry.normals];
    let mut pairs: Vec<_> = geometry.uvs.iter_mut().collect();
    let mut fours: Vec<_> = geometry.colors.iter_mut().collect();
    for set in &mut geometry.influences {
        copy(&mut set.joints, originals, budget)?;
        fours.push(&mut set.weights);
    }
    for target in &mut geometry.morph_targets {
        vectors.extend([&mut target.positions, &mut target.normals, &mut target.tangents]);
        pairs.extend(&mut target.uvs);
        fours.extend(&mut target.colors);
    }
    vectors.into_iter().try_for_each(|values| copy(values, originals, budget))?;
    pairs.into_iter().try_for_each(|values| copy(values, originals, budget))?;
    fours.into_iter().try_for_each(|values| copy(values, originals, budget))
}

struct Corners<'a> {
    geometry: &'a Geometry,
    uvs: &'a [Vec2],
    /// Zero where the generator has no answer.
    tangents: Vec<Vec4>,
}

impl Corners<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.geometry.indices[3 * face + corner] as usize
    }
}

impl bevy_mikktspace::Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.geometry.triangles().len()
    }

    fn num_vertices_of_face(&self, _face: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.geometry.positions[self.vertex(face, corner)].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.geometry.normals[self.vertex(face, corner)].into()
    }

    /// MikkTSpace's v runs up the image, and glTF's runs down.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let uv = self.uvs[self.vertex(face, corner)];
        [uv.x, 1.0 - uv.y]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        let tangent = space.map(|space| Vec4::from(space.tangent_encoded()));
        self.tangents[3 * face + corner] = tangent.filter(|t| t.is_finite()).unwrap_or_default();
    }
}
