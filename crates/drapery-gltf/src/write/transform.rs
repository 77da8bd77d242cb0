//! Local transforms. glTF forbids shear in one node, but two nodes can make any.

use drapery_scene::{LocalTransform, Transform};
use glam::{Affine3A, DMat3, DQuat, DVec3, Mat4};
use serde_json::{Value, json};

use super::builder::{numbers, set, take};
use crate::Result;
use crate::json::At;

/// Gives `node` this transform. For a shear, returns the node that must be its parent.
pub(super) fn write(node: &mut Value, transform: LocalTransform) -> Result<Option<Value>> {
    match transform {
        LocalTransform::Parts(parts) => write_parts(node, parts).map(|()| None),
        LocalTransform::Matrix(matrix) => {
            let (outer, inner) = split_shear(matrix);
            let mut parent = json!({});
            write_parts(&mut parent, outer)?;
            write_parts(node, inner).map(|()| Some(parent))
        }
    }
}

/// Replaces a node's matrix, if it has one, by its parts: an animated node may not have a matrix.
pub(super) fn unpack(node: &mut Value, parts: Transform) -> Result<()> {
    take(node, "matrix").map_or(Ok(()), |_| write_parts(node, parts))
}

/// Numbers that still hold are left as the file spelled them, perhaps with more digits than `f32`.
fn write_parts(node: &mut Value, parts: Transform) -> Result<()> {
    let matrix = At::root(node).required("matrix").map(|numbers| Mat4::from_cols_array(&numbers));
    let matrix = matrix.ok().filter(|matrix| matrix.row(3) == glam::Vec4::W);
    if matrix.is_some_and(|m| Transform::from_matrix(Affine3A::from_mat4(m)) == Ok(parts)) {
        ["translation", "rotation", "scale"].into_iter().for_each(|key| set(node, key, None));
        return Ok(());
    }
    set(node, "matrix", None);
    let rows: [(_, &[f32], &[f32]); 3] = [
        ("translation", parts.translation.as_ref(), &[0.0; 3]),
        ("rotation", parts.rotation.as_ref(), &[0.0, 0.0, 0.0, 1.0]),
        ("scale", parts.scale.as_ref(), &[1.0; 3]),
    ];
    for (key, value, default) in rows {
        if !At::root(node).required::<Vec<f32>>(key).is_ok_and(|stated| stated == value) {
            set(node, key, (value != default).then(|| numbers(value)).transpose()?);
        }
    }
    Ok(())
}

/// Finds a rotation after which the matrix's columns are square to each other (one-sided Jacobi),
/// so that the matrix is a plain transform times the inverse of that rotation.
fn split_shear(matrix: Affine3A) -> (Transform, Transform) {
    const SWEEPS: usize = 8;
    let linear = matrix.matrix3.as_dmat3();
    let mut turn = DQuat::IDENTITY;
    for axis in (0..3).cycle().take(3 * SWEEPS) {
        let [a, b] = [1, 2].map(|step| linear * (turn * DVec3::AXES[(axis + step) % 3]));
        let angle = 0.5 * (2.0 * a.dot(b)).atan2(a.length_squared() - b.length_squared());
        // A quarter turn only swaps the two columns, so take the least angle that works.
        let quarter = std::f64::consts::FRAC_PI_2;
        let angle = angle - quarter * (angle / quarter).round();
        turn = (turn * DQuat::from_axis_angle(DVec3::AXES[axis], angle)).normalize();
    }
    let square = (linear * DMat3::from_quat(turn)).as_mat3();
    let outer = Affine3A::from_mat3_translation(square, matrix.translation.into());
    (Transform::approximate(outer), Transform::from_rotation(turn.inverse().as_quat()))
}
