//! Holding cloth with a pointer.

use drapery_cloth as cloth;
use drapery_scene::{Entity, Hit, Ray};

use super::Stage;
use crate::error::Result;
use crate::{Pin, Region};

/// A hand on a cloth. Several can hold at once.
///
/// It lapses when it is released, and when its cloth is removed, cut again, laid out, reset or
/// restored. Using one that has lapsed does nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Grab {
    serial: u64,
    entity: Entity,
    vertex: usize,
}

/// A grab as the simulation knows it.
#[derive(Debug)]
pub(super) struct Held {
    pub cloth: Entity,
    grab: cloth::Grab,
    /// The ray and the distance that it was taken with. Until either changes, it is no edit.
    start: (Ray, f32),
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
        let (unscaled, ray, skipped) = (ray, self.in_metres(ray), 0.99 * hit.distance);
        let cloth = &mut self.simulation.as_mut()?.cloth;
        let Some(mut held) = cloth.grab(Ray { origin: ray.at(skipped * metres), ..ray }) else {
            // What was hit rides on the cloth, and stands out past its edge.
            let folds = self.folds(hit.entity)?;
            let gap = |vertex: &usize| folds[*vertex].distance_squared(unscaled.at(hit.distance));
            let nearest = (0..folds.len()).min_by(|a, b| gap(a).total_cmp(&gap(b)))?;
            return self.grab_vertex(hit.entity, nearest, unscaled);
        };
        held.set_distance(held.distance() + skipped * metres);
        self.register(held, ray)
    }

    /// Takes hold of a vertex, to be dragged at the distance that it now has along `ray`.
    pub fn grab_vertex(&mut self, entity: Entity, vertex: usize, ray: Ray) -> Option<Grab> {
        let vertex = self
            .simulation
            .as_ref()?
            .seat(entity)
            .filter(|it| vertex < it.member.vertices.len())?
            .lead(vertex);
        let ray = self.in_metres(ray);
        let cloth = &mut self.simulation.as_mut()?.cloth;
        let mut held = cloth.grab_vertex(vertex).ok()?;
        held.set_distance((cloth.positions()[vertex] - ray.origin).dot(ray.direction));
        self.register(held, ray)
    }

    fn in_metres(&self, ray: Ray) -> Ray {
        Ray::new(ray.origin * self.unit().metres(), ray.direction)
    }

    fn register(&mut self, held: cloth::Grab, ray: Ray) -> Option<Grab> {
        let (entity, vertex) = self.simulation.as_ref()?.owner(held.vertex());
        self.grabs_made += 1;
        let serial = self.grabs_made;
        self.simulation
            .as_mut()?
            .grabs
            .insert(serial, Held { cloth: entity, start: (ray, held.distance()), grab: held });
        Some(Grab { serial, entity, vertex })
    }

    /// Keeps the point that was grabbed on `ray`, at the grab's distance.
    ///
    /// # Errors
    /// The ray is not finite or has no direction.
    pub fn drag(&mut self, grab: Grab, ray: Ray) -> Result<()> {
        let start = self.in_metres(ray);
        let ray = Ray { origin: start.origin, ..ray };
        if let Some(simulation) = &mut self.simulation
            && let Some(held) = simulation.grabs.get(&grab.serial)
        {
            simulation.cloth.drag(&held.grab, ray)?;
            if held.start != (start, held.grab.distance()) {
                let index = self.set.index_of(held.cloth)?;
                self.set.bindings[index].edition.advance();
            }
        }
        Ok(())
    }

    /// How far along the ray the point is held, in scene units; `None` once the grab has lapsed.
    pub fn grab_distance(&self, grab: Grab) -> Option<f32> {
        Some(
            self.simulation.as_ref()?.grabs.get(&grab.serial)?.grab.distance()
                / self.unit().metres(),
        )
    }

    /// Holds the point nearer or farther, from the next [`drag`](Self::drag) on.
    pub fn set_grab_distance(&mut self, grab: Grab, distance: f32) {
        let metres = self.unit().metres();
        if let Some(held) = self.simulation.as_mut().and_then(|s| s.grabs.get_mut(&grab.serial)) {
            held.grab.set_distance(distance * metres);
        }
    }

    /// Lets go. The cloth leaves with the hand's velocity.
    pub fn release(&mut self, grab: Grab) {
        if let Some(simulation) = &mut self.simulation
            && let Some(held) = simulation.grabs.remove(&grab.serial)
        {
            simulation.cloth.release(held.grab);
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
