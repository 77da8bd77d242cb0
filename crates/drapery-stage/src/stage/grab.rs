//! Holding cloth with a pointer.

use drapery_cloth as cloth;
use drapery_scene::{Entity, Hit, Ray};

use super::Stage;
use crate::error::Result;
use crate::{Pin, Region};

/// A hand on a cloth. Several can hold at once.
///
/// It lapses when it is released, and when cloth is added, removed, reset or restored. Using one
/// that has lapsed does nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Grab {
    serial: u64,
    entity: Entity,
    vertex: usize,
}

impl Grab {
    /// The cloth that is held.
    pub fn entity(self) -> Entity {
        self.entity
    }

    /// The held vertex, counted through the mesh's primitives in turn.
    pub fn vertex(self) -> usize {
        self.vertex
    }
}

impl Stage {
    /// Where `ray` meets cloth, unless something else is in front of it.
    pub fn pick_cloth(&self, ray: Ray) -> Option<Hit> {
        self.scene().pick(ray).filter(|hit| self.is_cloth(hit.entity))
    }

    /// Takes hold of the cloth that `ray` sees, by the nearest vertex of the triangle that it hits.
    /// Nothing moves until [`drag`](Self::drag).
    pub fn grab(&mut self, ray: Ray) -> Option<Grab> {
        let (hit, metres) = (self.pick_cloth(ray)?, self.unit().metres());
        // Starting just short of the hit passes over any hidden cloth in front of it.
        let (ray, skipped) = (Ray::new(ray.origin * metres, ray.direction), 0.99 * hit.distance);
        let cloth = &mut self.simulation.as_mut()?.cloth;
        let mut held = cloth.grab(Ray { origin: ray.at(skipped * metres), ..ray })?;
        held.set_distance(held.distance() + skipped * metres);
        self.register(held)
    }

    /// Takes hold of a vertex, to be dragged at the distance that it now has along `ray`.
    pub fn grab_vertex(&mut self, entity: Entity, vertex: usize, ray: Ray) -> Option<Grab> {
        let vertex = self.set.pieces().find(|piece| piece.0.entity == entity)?.1.nth(vertex)?;
        let ray = Ray::new(ray.origin * self.unit().metres(), ray.direction);
        let cloth = &mut self.simulation.as_mut()?.cloth;
        let mut held = cloth.grab_vertex(vertex).ok()?;
        held.set_distance((cloth.positions()[vertex] - ray.origin).dot(ray.direction));
        self.register(held)
    }

    fn register(&mut self, held: cloth::Grab) -> Option<Grab> {
        let (binding, vertices) = self.set.pieces().find(|p| p.1.contains(&held.vertex()))?;
        self.grabs_made += 1;
        let (serial, vertex) = (self.grabs_made, held.vertex() - vertices.start);
        self.simulation.as_mut()?.grabs.insert(serial, held);
        Some(Grab { serial, entity: binding.entity, vertex })
    }

    /// Keeps the point that was grabbed on `ray`, at the grab's distance.
    ///
    /// # Errors
    /// The ray is not finite or has no direction.
    pub fn drag(&mut self, grab: Grab, ray: Ray) -> Result<()> {
        let ray = Ray { origin: ray.origin * self.unit().metres(), ..ray };
        if let Some(simulation) = &mut self.simulation
            && let Some(held) = simulation.grabs.get(&grab.serial)
        {
            simulation.cloth.drag(held, ray)?;
        }
        Ok(())
    }

    /// How far along the ray the point is held, in scene units; `None` once the grab has lapsed.
    pub fn grab_distance(&self, grab: Grab) -> Option<f32> {
        Some(self.simulation.as_ref()?.grabs.get(&grab.serial)?.distance() / self.unit().metres())
    }

    /// Holds the point nearer or farther, from the next [`drag`](Self::drag) on.
    pub fn set_grab_distance(&mut self, grab: Grab, distance: f32) {
        let metres = self.unit().metres();
        if let Some(held) = self.simulation.as_mut().and_then(|s| s.grabs.get_mut(&grab.serial)) {
            held.set_distance(distance * metres);
        }
    }

    /// Lets go. The cloth leaves with the hand's velocity.
    pub fn release(&mut self, grab: Grab) {
        if let Some(simulation) = &mut self.simulation
            && let Some(held) = simulation.grabs.remove(&grab.serial)
        {
            simulation.cloth.release(held);
        }
    }

    /// Pins the held vertex where it is, and lets go.
    ///
    /// # Errors
    /// The cloth's entity is gone, or has zero scale.
    pub fn pin_grab(&mut self, grab: Grab) -> Result<()> {
        if self.grab_distance(grab).is_none() {
            return Ok(());
        }
        self.release(grab);
        self.pin(grab.entity, Pin::new(Region::Vertices(vec![grab.vertex])))
    }
}
