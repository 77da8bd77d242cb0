//! A humanoid, from its triangles alone.
//!
//! In the body's own space it stands on the origin and faces +Z, so its left is +X.

mod field;
mod landmarks;
mod relief;

use std::f32::consts::{FRAC_PI_2, PI};

use drapery_geom::Aabb;
use drapery_pattern::{Error, Result};
use glam::{Affine3A, Vec3};

pub(crate) use self::field::Field;
pub(crate) use self::landmarks::Landmarks;
pub use self::landmarks::Measurements;
pub(crate) use self::relief::Relief;

/// The heights of the smallest and the largest body, in metres.
const HEIGHTS: [f32; 2] = [0.5, 4.0];

/// An upright humanoid in an A- or T-pose, with whatever it already wears.
#[derive(Clone, Debug)]
pub struct Body {
    pub(crate) to_world: Affine3A,
    pub(crate) relief: Relief,
    pub(crate) landmarks: Landmarks,
    measurements: Measurements,
}

impl Body {
    /// Finds its way round a mesh, which may be open, in overlapping parts, or wound either way.
    /// It may stand anywhere, and face along X or Z in either sense.
    ///
    /// # Errors
    /// It is not of a person's height, or no trunk with two arms held clear of it can be made out.
    pub fn new(positions: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self> {
        let used =
            triangles.as_flattened().iter().filter_map(|&v| positions.get(v as usize).copied());
        let bounds = Aabb::from_points(used.clone());
        let (size, center) = (bounds.size(), bounds.center().unwrap_or_default());
        if !(HEIGHTS[0]..=HEIGHTS[1]).contains(&size.y) || size.max_element() > 1.5 * size.y {
            return Err(Error::new(format_args!(
                "the body is {:.2} m tall and {:.2} m across, which no one standing is; check its unit and its upward axis",
                size.y,
                size.x.max(size.z)
            )));
        }
        // The arms make it wider than it is deep, and the toes point forward.
        let mut to_world = Affine3A::from_translation(center.with_y(bounds.min().y))
            * Affine3A::from_rotation_y(if size.z > size.x { FRAC_PI_2 } else { 0.0 });
        let depth_between = |to_body: Affine3A, low: f32, high: f32| {
            let points = used.clone().map(|point| to_body.transform_point3(point));
            Aabb::from_points(points.filter(|at| (low..high).contains(&(at.y / size.y))))
                .center()
                .map(|it| it.z)
        };
        let [feet, shins] = [(0.0, 0.03), (0.07, 0.3)]
            .map(|(low, high)| depth_between(to_world.inverse(), low, high));
        if feet.zip(shins).is_some_and(|(feet, shins)| feet < shins - 0.01 * size.y) {
            to_world *= Affine3A::from_rotation_y(PI);
        }

        let half = 0.5 * size.x.max(size.z);
        let mut relief = Relief::empty(half, size.y);
        relief.add(positions, triangles, to_world.inverse());
        let landmarks = Landmarks::find(&relief, size.y).ok_or_else(|| {
            Error::new("the body must be a humanoid that stands in an A- or T-pose, with its arms clear of its sides")
        })?;
        Ok(Self { to_world, measurements: landmarks.measure(&relief), relief, landmarks })
    }

    /// What a tape finds on the bare body.
    pub fn measurements(&self) -> Measurements {
        self.measurements
    }

    /// Adds clothes, which garments that are sewn later go over.
    pub fn put_on(&mut self, positions: &[Vec3], triangles: &[[u32; 3]]) {
        self.relief.add(positions, triangles, self.to_world.inverse());
    }

    /// Whether a point of the body is on an arm, past the shoulder.
    pub fn is_arm(&self, point: Vec3) -> bool {
        self.landmarks
            .is_arm(&self.relief, self.to_world.inverse().transform_point3(point).truncate())
    }

    /// The part of the body that a point is at, in a word or two, such as `waist` or `left arm`.
    pub fn place_of(&self, point: Vec3) -> &'static str {
        self.landmarks.place_of(self.to_world.inverse().transform_point3(point))
    }
}
