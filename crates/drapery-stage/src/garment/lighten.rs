//! A lighter proxy for a dense garment, on some of the garment's own vertices.

use glam::Vec3;
use meshoptimizer_rs::{Attributes, Positions, SimplifyOptions, SimplifySettings, VertexFlags};
use meshoptimizer_rs::{Workspace, simplify_with_attributes};

use super::area;
use crate::error::{Error, Result};

/// A mesh is dense if it has this many times the triangles that it needs.
const DENSE: f32 = 2.5;

/// Welded triangles whose edges are about `spacing` long, if `triangles` are much finer than that.
/// The vertices that `is_seam` picks stay.
pub(crate) fn lighten(
    points: &[Vec3],
    triangles: Vec<[u32; 3]>,
    spacing: f32,
    is_seam: impl Fn(Vec3) -> bool,
) -> Result<Vec<[u32; 3]>> {
    let needed = (2.0 * area(points, &triangles) / (spacing * spacing)).max(32.0);
    if (triangles.len() as f32) < DENSE * needed {
        return Ok(triangles);
    }
    let flag = |&point: &Vec3| if is_seam(point) { VertexFlags::LOCK } else { VertexFlags::EMPTY };
    let flags: Vec<_> = points.iter().map(flag).collect();
    let packed: Vec<[f32; 3]> = points.iter().map(Vec3::to_array).collect();
    let settings = SimplifySettings {
        target_index_count: 3 * needed as usize,
        target_error: f32::MAX,
        // A solver needs even triangles more than it needs the shape.
        options: SimplifyOptions::REGULARIZE | SimplifyOptions::SPARSE,
    };
    let simplify = || {
        let (positions, none) = (
            Positions::from_packed(&packed),
            Attributes::from_interleaved(&[], points.len(), 0, 0, 0)?,
        );
        let (indices, workspace) = (triangles.as_flattened(), &mut Workspace::default());
        simplify_with_attributes(indices, positions, none, &[], Some(&flags), settings, workspace)
    };
    let light = simplify()
        .map_err(|cause| Error::invalid(format_args!("the garment is too dense: {cause}")))?;
    Ok(light.indices.as_chunks().0.to_vec())
}
