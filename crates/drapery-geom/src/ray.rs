//! Rays, and the triangle test of Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection".

use glam::{Affine3A, DVec3, Vec3, Vec4};

/// A half-line. Distances along it are in lengths of `direction`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Where it heads. A ray whose direction is zero or not finite hits nothing.
    pub direction: Vec3,
}

/// Where a ray meets a triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TriangleHit {
    /// How far along the ray.
    pub distance: f32,
    /// The weights of the three corners. They sum to one.
    pub barycentric: Vec3,
}

impl Ray {
    /// A ray with `direction` scaled to unit length, so that distances are true lengths.
    pub fn new(origin: Vec3, direction: Vec3) -> Self {
        Self { origin, direction: direction.as_dvec3().normalize_or_zero().as_vec3() }
    }

    /// The point `distance` along the ray.
    #[inline]
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    /// This ray after `matrix`. The direction is not normalised, so a distance names the same
    /// point on both rays.
    #[must_use]
    pub fn transformed(&self, matrix: &Affine3A) -> Self {
        Self {
            origin: matrix.transform_point3(self.origin),
            direction: matrix.transform_vector3(self.direction),
        }
    }

    /// Where the ray meets a triangle from either side. No ray slips between triangles that share
    /// an edge or a corner.
    #[inline]
    pub fn intersect_triangle(&self, corners: [Vec3; 3]) -> Option<TriangleHit> {
        ShearedRay::new(self)?.intersect(corners)
    }
}

/// The frame in which a ray starts at the origin and runs along +Z.
pub(crate) struct ShearedRay {
    axes: [usize; 3],
    origin: Vec3,
    shear: Vec3,
}

impl ShearedRay {
    #[inline]
    pub fn new(ray: &Ray) -> Option<Self> {
        let z = ray.direction.abs().max_position();
        let axes = [(z + 1) % 3, (z + 2) % 3, z];
        let direction = permute(ray.direction, axes);
        let shear = direction.with_z(1.0) / direction.z;
        let usable = ray.origin.is_finite() && direction.is_finite() && shear.is_finite();
        usable.then(|| Self { axes, origin: permute(ray.origin, axes), shear })
    }

    #[inline]
    pub fn intersect(&self, corners: [Vec3; 3]) -> Option<TriangleHit> {
        // Products of two f32 are exact in f64, so each edge function has its true sign.
        let project = |corner: Vec3| {
            let p = permute(corner, self.axes) - self.origin;
            Vec3::new(p.x - self.shear.x * p.z, p.y - self.shear.y * p.z, p.z).as_dvec3()
        };
        let (a, b, c) = (project(corners[0]), project(corners[1]), project(corners[2]));
        let edges = DVec3::new(c.x * b.y - c.y * b.x, a.x * c.y - a.y * c.x, b.x * a.y - b.y * a.x);
        if edges.min_element() < 0.0 && edges.max_element() > 0.0 {
            return None;
        }
        let weights = edges * edges.element_sum().recip();
        let distance = weights.dot(DVec3::new(a.z, b.z, c.z)) as f32 * self.shear.z;
        (distance >= 0.0 && distance.is_finite())
            .then(|| TriangleHit { distance, barycentric: weights.as_vec3() })
    }

    /// A bit for each of four triangles, as `[corner][axis]`, that [`intersect`](Self::intersect)
    /// may accept. Rounding can turn an edge function to zero but never changes its sign.
    #[inline]
    pub fn candidates(&self, corners: &[[Vec4; 3]; 3]) -> u32 {
        let [x, y, z] = self.axes;
        let project = |corner: &[Vec4; 3]| {
            let depth = corner[z] - self.origin.z;
            let across = corner[x] - self.origin.x - self.shear.x * depth;
            (across, corner[y] - self.origin.y - self.shear.y * depth)
        };
        let (a, b, c) = (project(&corners[0]), project(&corners[1]), project(&corners[2]));
        let (u, v, w) = (c.0 * b.1 - c.1 * b.0, a.0 * c.1 - a.1 * c.0, b.0 * a.1 - b.1 * a.0);
        let outside = u.min(v).min(w).cmplt(Vec4::ZERO) & u.max(v).max(w).cmpgt(Vec4::ZERO);
        (!outside).bitmask()
    }
}

#[inline]
fn permute(vector: Vec3, [x, y, z]: [usize; 3]) -> Vec3 {
    let vector = vector.to_array();
    Vec3::new(vector[x], vector[y], vector[z])
}
