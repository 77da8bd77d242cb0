//! Holding the cloth with a pointer.

use drapery_geom::Ray;
use glam::Vec3;

use super::Cloth;
use crate::error::{Error, check_index, check_point};
use crate::solver::holds::Kind;

/// A hand on the cloth. Several can hold it at once.
///
/// The held vertex follows the hand exactly while it can. The hand's strength is a few times the
/// cloth's weight, so past the cloth's reach or against an obstacle it gives way.
#[derive(Debug)]
#[must_use = "the cloth is held until the grab is released"]
pub struct Grab {
    serial: u64,
    vertex: usize,
    /// From the point that was hit to the vertex.
    offset: Vec3,
    distance: f32,
}

impl Grab {
    /// The held vertex, as it was numbered when it was taken hold of.
    pub fn vertex(&self) -> usize {
        self.vertex
    }

    /// How far along a ray [`Cloth::drag`] holds it, in metres. At first, where the ray hit.
    pub fn distance(&self) -> f32 {
        self.distance
    }

    /// Moves the held point nearer or farther, from the next [`Cloth::drag`] on.
    pub fn set_distance(&mut self, distance: f32) {
        self.distance = distance.max(0.0);
    }
}

impl Cloth {
    /// Takes hold of the cloth where `ray` first meets it, by that triangle's nearest vertex.
    /// Nothing moves until [`Self::drag`]. Colliders do not hide the cloth from the ray.
    pub fn grab(&mut self, ray: Ray) -> Option<Grab> {
        let ray = Ray::new(ray.origin, ray.direction);
        let triangles =
            self.pieces().flat_map(|piece| {
                piece.mesh.triangles().iter().map(move |triangle| {
                    triangle.map(|vertex| piece.vertices.start + vertex as usize)
                })
            });
        let hits = triangles.filter_map(|vertices| {
            Some((ray.intersect_triangle(vertices.map(|v| self.positions[v]))?.distance, vertices))
        });
        let (distance, vertices) = hits.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let offsets = vertices.map(|vertex| (vertex, self.positions[vertex] - ray.at(distance)));
        let (vertex, offset) = offsets
            .into_iter()
            .min_by(|a, b| a.1.length_squared().total_cmp(&b.1.length_squared()))?;
        Some(Grab { offset, distance, ..self.grab_vertex(vertex).ok()? })
    }

    /// Takes hold of a vertex, to be moved with [`Self::drag_to`].
    ///
    /// # Errors
    /// There is no such vertex.
    pub fn grab_vertex(&mut self, vertex: usize) -> Result<Grab, Error> {
        check_index("vertex", vertex, self.positions.len())?;
        self.grabs_made += 1;
        self.hold(vertex, Kind::Grab(self.grabs_made), self.positions[vertex], 0.0)?;
        Ok(Grab { serial: self.grabs_made, vertex, offset: Vec3::ZERO, distance: 0.0 })
    }

    /// Keeps the point that was grabbed on `ray`, at the grab's distance.
    ///
    /// # Errors
    /// The ray is not finite or has no direction.
    pub fn drag(&mut self, grab: &Grab, ray: Ray) -> Result<(), Error> {
        self.drag_to(grab, ray.origin + ray.direction.normalize() * grab.distance + grab.offset)
    }

    /// Pulls the held vertex to `target`, unless its piece was removed or laid out again.
    ///
    /// # Errors
    /// The target is not finite.
    pub fn drag_to(&mut self, grab: &Grab, target: Vec3) -> Result<(), Error> {
        check_point("the target", target)?;
        let goal = target - self.frame.model.origin;
        if let Some(hold) = self.frame.holds.grab(grab.serial).filter(|hold| hold.goal != goal) {
            hold.goal = goal;
            self.wake();
        }
        Ok(())
    }

    /// Lets go. The vertex finishes the last drag and leaves with the hand's velocity.
    pub fn release(&mut self, grab: Grab) {
        if let Some(hold) = self.frame.holds.grab(grab.serial) {
            hold.letting_go = true;
            self.wake();
        }
    }
}
