use glam::{Mat4, Vec3, Vec4};

use crate::Aabb;

/// The volume that a camera sees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frustum {
    /// Inside is where `plane · (point, 1) ≥ 0` for all six.
    planes: [Vec4; 6],
}

impl Frustum {
    /// The volume that `projection * view` maps to x and y in -1..1 and depth in 0..1.
    /// Depth may be reversed and the far plane at infinity.
    pub fn from_view_projection(matrix: Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| matrix.row(row));
        Self { planes: [w + x, w - x, w + y, w - y, z, w - z] }
    }

    /// Whether `point` is inside.
    pub fn contains(&self, point: Vec3) -> bool {
        self.planes.iter().all(|plane| plane.dot(point.extend(1.0)) >= 0.0)
    }

    /// Whether any of `bounds` may be inside. It errs only toward `true`, near the frustum's edges.
    pub fn intersects(&self, bounds: &Aabb) -> bool {
        !bounds.is_empty()
            && self.planes.iter().all(|plane| {
                let inward = plane.truncate().cmpge(Vec3::ZERO);
                plane.dot(Vec3::select(inward, bounds.max(), bounds.min()).extend(1.0)) >= 0.0
            })
    }
}
