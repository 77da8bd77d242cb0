//! Pins, once they are on a cloth.

use drapery_scene::{Entity, Mesh, Scene};
use glam::Vec3;

use super::binding::Binding;
use super::rig::{Rig, Weights, borrow_weights};
use super::simulation::Simulation;
use super::{Set, Stage};
use crate::error::{Error, Result, ensure};
use crate::{Pin, Region};

/// A pin with its vertices found and tied to their carrier.
#[derive(Clone, Debug)]
pub(super) struct Fastening {
    pub pin: Pin,
    /// Each vertex, and how far it may stray.
    pub held: Vec<(usize, f32)>,
    /// One point for each of them.
    anchors: Rig,
}

/// A vertex that a pin holds fast.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PinnedVertex {
    /// The cloth.
    pub entity: Entity,
    /// The vertex, counted through the mesh's primitives in turn.
    pub vertex: usize,
    /// Where it is, in the scene's space.
    pub position: Vec3,
}

impl Binding {
    /// Puts `pin` on the cloth, whose vertices are now at `folds`.
    pub(super) fn fasten(
        &self,
        scene: &Scene,
        mesh: &Mesh,
        pin: Pin,
        folds: &[Vec3],
    ) -> Result<Fastening> {
        let start = self.start(scene);
        let held = pin.select(mesh, &start)?;
        let shape = if pin.max_distance.is_some() { &start } else { folds };
        let points: Vec<Vec3> = held.iter().map(|&(vertex, _)| shape[vertex]).collect();
        let anchors = match pin.to.filter(|&carrier| carrier != self.entity) {
            Some(carrier) => {
                let weights = match scene.drawable(carrier) {
                    Some(body) if scene.skin(carrier).is_some() => borrow_weights(&body, &points),
                    _ => vec![Weights::new(); points.len()],
                };
                Rig::new(scene, carrier, points.into_iter().zip(weights))?
            }
            None => {
                let vertices = held.iter().map(|&(vertex, _)| vertex);
                self.home.moving_with(scene, points.into_iter().zip(vertices))?
            }
        };
        Ok(Fastening { pin, held, anchors })
    }
}

impl Simulation {
    /// Sends every held vertex to its anchor. One whose carrier is gone stays where it was held.
    pub(super) fn hold(&mut self, set: &Set) -> Result<()> {
        let metres = set.unit().metres();
        for (binding, vertices) in set.pieces() {
            for Fastening { held, anchors, .. } in &binding.fastenings {
                for (&(vertex, slack), at) in
                    held.iter().zip(anchors.pose(&set.scene).unwrap_or_default())
                {
                    let vertex = vertices.start + vertex;
                    match slack > 0.0 {
                        true => self.cloth.leash(vertex, at * metres, slack * metres)?,
                        false => self.cloth.pin(vertex, at * metres)?,
                    }
                }
            }
        }
        Ok(())
    }
}

impl Stage {
    /// Pins part of a cloth.
    ///
    /// # Errors
    /// The entity is not cloth, the region holds no vertex, or the carrier is gone.
    pub fn pin(&mut self, entity: Entity, pin: Pin) -> Result<()> {
        let index = self.set.index_of(entity)?;
        let Set { scene, bindings, .. } = &self.set;
        let shape = self.folds(entity).zip(scene.mesh(entity));
        let intact = shape.filter(|_| bindings[index].is_intact(scene));
        let (folds, mesh) = intact.ok_or(Error::NotCloth(entity))?;
        let slack = pin.max_distance.unwrap_or(0.0) * self.unit().metres();
        ensure(slack < 1e6, "max_distance must be less than 1000 km")?;
        let fastening = bindings[index].fasten(scene, mesh, pin, &folds)?;
        let pinned = self.edit_pins(entity, |fastenings| fastenings.push(fastening));
        pinned.inspect_err(|_| _ = self.edit_pins(entity, |fastenings| _ = fastenings.pop()))
    }

    /// The pins on a cloth, in the order in which they were added.
    pub fn pins(&self, entity: Entity) -> impl Iterator<Item = &Pin> {
        self.set.binding(entity).into_iter().flat_map(|b| &b.fastenings).map(|held| &held.pin)
    }

    /// The vertices that each of [`pins`](Self::pins) holds.
    pub fn held_vertices(&self, entity: Entity) -> impl Iterator<Item = Vec<usize>> {
        let fastenings =
            self.set.binding(entity).into_iter().flat_map(|binding| &binding.fastenings);
        fastenings.map(|fastening| fastening.held.iter().map(|held| held.0).collect())
    }

    /// Every vertex of any cloth that is held fast, to show or to pick.
    pub fn pinned_vertices(&self) -> Vec<PinnedVertex> {
        let Some(cloth) = self.simulation() else { return Vec::new() };
        let (metres, mut pinned) = (self.unit().metres(), Vec::new());
        for (binding, vertices) in self.set.pieces() {
            let held = binding.fastenings.iter().flat_map(|fastening| &fastening.held);
            pinned.extend(held.filter(|held| held.1 == 0.0).map(|&(vertex, _)| PinnedVertex {
                entity: binding.entity,
                vertex,
                position: cloth.positions()[vertices.start + vertex] / metres,
            }));
        }
        pinned
    }

    /// Frees one vertex, with any that are welded to it, from the pins that hold it fast.
    ///
    /// # Errors
    /// The entity is not cloth.
    pub fn unpin(&mut self, entity: Entity, vertex: usize) -> Result<()> {
        let rest = self.set.binding(entity).ok_or(Error::NotCloth(entity))?.rest.clone();
        let place = |vertex: usize| rest.positions().get(vertex);
        let is_it = |held: &(usize, f32)| held.1 == 0.0 && place(held.0) == place(vertex);
        self.edit_pins(entity, |fastenings| {
            for Fastening { pin, held, anchors } in fastenings.iter_mut() {
                while let Some(index) = held.iter().position(is_it) {
                    held.remove(index);
                    anchors.remove(index);
                    pin.region = Region::Vertices(held.iter().map(|held| held.0).collect());
                }
            }
            fastenings.retain(|fastening| !fastening.held.is_empty());
        })
    }

    /// Removes every pin from a cloth.
    ///
    /// # Errors
    /// The entity is not cloth.
    pub fn clear_pins(&mut self, entity: Entity) -> Result<()> {
        self.edit_pins(entity, Vec::clear)
    }

    fn edit_pins(&mut self, entity: Entity, edit: impl FnOnce(&mut Vec<Fastening>)) -> Result<()> {
        let index = self.set.index_of(entity)?;
        let first: usize = self.set.bindings[..index].iter().map(Binding::vertex_count).sum();
        let Binding { edition, fastenings, .. } = &mut self.set.bindings[index];
        edition.advance();
        let Some(simulation) = &mut self.simulation else {
            edit(fastenings);
            return Ok(());
        };
        for &(vertex, _) in fastenings.iter().flat_map(|fastening| &fastening.held) {
            simulation.cloth.unpin(first + vertex);
        }
        edit(fastenings);
        simulation.hold(&self.set)
    }
}
