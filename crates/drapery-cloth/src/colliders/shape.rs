//! The shapes that cloth can meet.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use serde::{Deserialize, Serialize};

use crate::error::{Error, check, check_mesh, check_point};

/// A shape in world space, in metres. Cloning one is cheap.
#[derive(Debug, Clone)]
pub struct Collider {
    pub(super) shape: Arc<Shape>,
    pub(super) friction: Option<f32>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) enum Shape {
    Plane {
        point: Vec3,
        normal: Vec3,
    },
    /// Everything within `radius` of some triangles. A sphere's triangle is a point and a capsule's
    /// is a line, so one contact routine serves every finite shape.
    Triangles {
        positions: Vec<Vec3>,
        triangles: Vec<[u32; 3]>,
        radius: f32,
    },
}

impl Collider {
    /// The half-space behind a plane. Cloth stays on the side that `normal` points to.
    ///
    /// # Errors
    /// A coordinate is not finite, or the normal is zero.
    pub fn plane(point: Vec3, normal: Vec3) -> Result<Self, Error> {
        check_point("the plane's point", point)?;
        check("the normal's length", normal.length(), 1e-12..=1e12)?;
        Ok(Self::new(Shape::Plane { point, normal: normal.normalize() }))
    }

    /// A level floor at this height.
    ///
    /// # Errors
    /// The height is not finite.
    pub fn floor(height: f32) -> Result<Self, Error> {
        Self::plane(height * Vec3::Y, Vec3::Y)
    }

    /// A ball.
    ///
    /// # Errors
    /// A coordinate is not finite, or the radius is negative.
    pub fn sphere(center: Vec3, radius: f32) -> Result<Self, Error> {
        Self::capsule(center, center, radius)
    }

    /// Everything within `radius` of the line from `a` to `b`.
    ///
    /// # Errors
    /// A coordinate is not finite, or the radius is negative.
    pub fn capsule(a: Vec3, b: Vec3, radius: f32) -> Result<Self, Error> {
        check("radius", radius, 0.0..=1e4)?;
        Self::rounded(vec![a, b], vec![[0, 1, 1]], radius)
    }

    /// A box with sides of `size`, centred on the origin and then placed by `transform`.
    ///
    /// # Errors
    /// A side is negative, or a corner is not finite.
    pub fn cuboid(size: Vec3, transform: Affine3A) -> Result<Self, Error> {
        size.to_array().into_iter().try_for_each(|side| check("size", side, 0.0..=1e6))?;
        let corner =
            |bits: u32| Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -0.5 } else { 0.5 }));
        let positions = (0..8).map(|bits| transform.transform_point3(size * corner(bits)));
        let faces =
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let mut triangles: Vec<_> =
            faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
        if transform.matrix3.determinant() < 0.0 {
            triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        Self::mesh(positions.collect(), triangles)
    }

    /// Any triangles: open, thin or non-manifold. Both sides are solid. Cloth that crosses the mesh
    /// leaves by its outside, however it is wound; only a flat or room-sized surface has no outside,
    /// and is left by the counter-clockwise side.
    ///
    /// # Errors
    /// A coordinate is not finite, or an index is out of range.
    pub fn mesh(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<Self, Error> {
        Self::rounded(positions, triangles, 0.0)
    }

    /// Gives the surface a friction coefficient of its own, from 0 to 10. Cloth then slides on it
    /// with the geometric mean of this and the fabric's. Without one, the fabric's alone counts.
    ///
    /// # Errors
    /// The coefficient is out of range.
    pub fn with_friction(self, friction: f32) -> Result<Self, Error> {
        check("friction", friction, 0.0..=10.0)?;
        Ok(Self { friction: Some(friction), ..self })
    }

    /// The coefficient given to [`Self::with_friction`].
    pub fn friction(&self) -> Option<f32> {
        self.friction
    }

    /// A mesh's vertices, or the two ends of a sphere or capsule. A plane has none.
    pub fn points(&self) -> &[Vec3] {
        if let Shape::Triangles { positions, .. } = &*self.shape { positions } else { &[] }
    }

    /// Indices into [`Self::points`]. A sphere or capsule has one triangle, with no area.
    pub fn triangles(&self) -> &[[u32; 3]] {
        if let Shape::Triangles { triangles, .. } = &*self.shape { triangles } else { &[] }
    }

    /// That of a sphere or capsule, and otherwise zero.
    pub fn radius(&self) -> f32 {
        if let Shape::Triangles { radius, .. } = *self.shape { radius } else { 0.0 }
    }

    fn rounded(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>, radius: f32) -> Result<Self, Error> {
        check_mesh(&positions, &triangles)?;
        Ok(Self::new(Shape::Triangles { positions, triangles, radius }))
    }

    fn new(shape: Shape) -> Self {
        Self { shape: Arc::new(shape), friction: None }
    }
}

impl Shape {
    /// Whether this shape can turn into `other` by moving its points.
    pub fn can_become(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Plane { .. }, Self::Plane { .. }) => true,
            (
                Self::Triangles { positions, triangles, radius },
                Self::Triangles { positions: moved, triangles: same, radius: equal },
            ) => positions.len() == moved.len() && triangles == same && radius == equal,
            _ => false,
        }
    }

    pub fn points(&self) -> &[Vec3] {
        match self {
            Self::Plane { point, .. } => std::slice::from_ref(point),
            Self::Triangles { positions, .. } => positions,
        }
    }
}
