//! Cameras, and the matrices and rays that follow from them.

use drapery_geom::{Aabb, Frustum, Ray};
use glam::camera::rh::proj::directx;
use glam::{Affine3A, Mat4, Quat, Vec2, Vec3};

/// From inside the bounds, the near plane is this share of the distance to the far one.
const NEAREST_SHARE: f32 = 1e-4;
/// Clip planes stand this share of their distance clear of the bounds.
const CLEARANCE: f32 = 0.02;

/// A lens. It looks along -Z with +Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// How it projects.
    pub projection: Projection,
    /// The distance to the near plane; `None` follows the scene's bounds.
    pub near: Option<f32>,
    /// The distance to the far plane; `None` follows the scene's bounds, so nothing is too far.
    pub far: Option<f32>,
}

/// How a camera projects. A picture's own shape sets how wide it sees, so nothing is stretched.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// Far things look smaller.
    Perspective {
        /// The angle from the picture's bottom to its top, in radians.
        vertical_fov: f32,
        /// The width over height that its author had in mind.
        aspect: Option<f32>,
    },
    /// Things look the same size at any distance.
    Orthographic {
        /// Half the height that it sees, in world units.
        half_height: f32,
        /// Half the width that its author had in mind.
        half_width: Option<f32>,
    },
}

impl Camera {
    /// A camera whose clip planes follow the scene.
    pub fn new(projection: Projection) -> Self {
        Self { projection, near: None, far: None }
    }

    /// A perspective camera whose clip planes follow the scene. The angle is in radians.
    pub fn perspective(vertical_fov: f32) -> Self {
        Self::new(Projection::Perspective { vertical_fov, aspect: None })
    }

    /// An orthographic camera whose clip planes follow the scene.
    pub fn orthographic(half_height: f32) -> Self {
        Self::new(Projection::Orthographic { half_height, half_width: None })
    }
}

impl Default for Camera {
    /// Perspective, 45° high.
    fn default() -> Self {
        Self::perspective(std::f32::consts::FRAC_PI_4)
    }
}

/// A camera at a place in the world.
///
/// Pixels count from the picture's top left corner, so the first pixel's centre is (0.5, 0.5).
/// Any unit will do, so long as a point and the picture's size share it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct View {
    /// The lens.
    pub camera: Camera,
    /// Where the eye is.
    pub position: Vec3,
    /// Turns -Z to where it looks.
    pub rotation: Quat,
}

impl View {
    /// `camera` at `position`, turned by `rotation`.
    pub fn new(camera: Camera, position: Vec3, rotation: Quat) -> Self {
        Self { camera, position, rotation }
    }

    /// The unit direction in which it looks.
    pub fn forward(&self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }

    /// The map from the world to the eye's space.
    pub fn view_matrix(&self) -> Affine3A {
        let back = self.rotation.inverse();
        Affine3A::from_rotation_translation(back, back * -self.position)
    }

    /// The distances to the near and far planes: the camera's own, or else just outside `bounds`.
    /// The far one is always finite and the greater. An orthographic near may be negative.
    pub fn clip_range(&self, bounds: Option<Aabb>) -> (f32, f32) {
        let bounds = bounds.and_then(Aabb::non_empty);
        let bounds = bounds.unwrap_or(Aabb::from_points([self.position]));
        let depths = bounds.corners().map(|corner| (corner - self.position).dot(self.forward()));
        let (least, most) = depths.fold((f32::MAX, f32::MIN), |(a, b), d| (a.min(d), b.max(d)));
        // With nothing to see, any range will do.
        let size =
            Some(bounds.diagonal().max(most.abs())).filter(|&size| size > 0.0).unwrap_or(1.0);
        let far = most.max(0.0) + CLEARANCE * size;
        let far = self.camera.far.filter(|far| far.is_finite()).unwrap_or(far);
        let near = match self.camera.projection {
            Projection::Perspective { .. } => {
                self.camera.near.filter(|&near| near > 0.0).unwrap_or(
                    (least.min(far) * (1.0 - CLEARANCE))
                        .max(far.max(CLEARANCE * size) * NEAREST_SHARE),
                )
            }
            Projection::Orthographic { .. } => self.camera.near.unwrap_or(least - CLEARANCE * size),
        };
        (near, if far > near { far } else { near + size.max(near.abs()) })
    }

    /// The map from the eye's space to clip space, with depth from 0 (near) to 1 (far), for a
    /// picture whose width over height is `aspect` and a scene within `bounds`.
    pub fn projection_matrix(&self, aspect: f32, bounds: Option<Aabb>) -> Mat4 {
        let (near, far) = self.clip_range(bounds);
        match self.camera.projection {
            Projection::Perspective { vertical_fov, .. } => {
                directx::perspective(vertical_fov, aspect, near, far)
            }
            Projection::Orthographic { half_height: y, .. } => {
                directx::orthographic(-y * aspect, y * aspect, -y, y, near, far)
            }
        }
    }

    /// The volume that is seen; the arguments are those of
    /// [`projection_matrix`](Self::projection_matrix).
    pub fn frustum(&self, aspect: f32, bounds: Option<Aabb>) -> Frustum {
        Frustum::from_view_projection(self.projection_matrix(aspect, bounds) * self.view_matrix())
    }

    /// The ray through `pixel` of a picture of `size`. It starts at the eye, or for an
    /// orthographic camera in the eye's plane.
    pub fn ray(&self, pixel: Vec2, size: Vec2) -> Ray {
        let across =
            (pixel * 2.0 - size) / size.y * Vec2::new(1.0, -1.0) * self.half_height_at(1.0);
        match self.camera.projection {
            Projection::Perspective { .. } => {
                Ray::new(self.position, self.rotation * across.extend(-1.0))
            }
            Projection::Orthographic { .. } => {
                Ray::new(self.position + self.rotation * across.extend(0.0), self.forward())
            }
        }
    }

    /// The pixel at which `point` appears in a picture of `size`; `None` if it is behind a
    /// perspective camera.
    pub fn project(&self, point: Vec3, size: Vec2) -> Option<Vec2> {
        let local = self.rotation.inverse() * (point - self.position);
        let half_height = self.half_height_at(-local.z);
        let across = Vec2::new(local.x, -local.y) / half_height;
        (half_height > 0.0).then(|| (across * size.y + size) / 2.0)
    }

    /// Half the height that is seen at `depth` in front of the eye, in world units.
    pub fn half_height_at(&self, depth: f32) -> f32 {
        match self.camera.projection {
            Projection::Perspective { vertical_fov, .. } => (vertical_fov / 2.0).tan() * depth,
            Projection::Orthographic { half_height, .. } => half_height,
        }
    }
}
