//! Pins, once they are on a cloth.

use std::collections::HashSet;

use drapery_scene::Entity;
use glam::Vec3;

use super::binding::Binding;
use super::rig::{Rig, Weights, borrow_weights, weighted_vertices};
use super::simulation::Simulation;
use super::snap::snap;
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
    pub anchors: Rig,
    pub is_holding: bool,
    /// The offset that the pin's keys had when the anchors were set.
    pub offset: Vec3,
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
    pub(super) fn is_held(&self) -> bool {
        self.fit.is_some() || self.tailoring().is_some() || !self.fastenings.is_empty()
    }

    /// Puts `pin` on the cloth, whose vertices are now at `folds`.
    pub(super) fn fasten(&self, set: &Set, pin: Pin, folds: &[Vec3]) -> Result<Fastening> {
        let scene = &set.scene;
        let start = self.start(scene);
        let held = pin.select(&self.modelled, &start)?;
        let shape = if pin.max_distance.is_some() { &start } else { folds };
        let mut points: Vec<Vec3> = held.iter().map(|&(vertex, _)| shape[vertex]).collect();
        if pin.snap {
            snap(set, pin.to, &mut points)?;
        }
        let anchors = match pin.to.filter(|&carrier| carrier != self.entity) {
            Some(carrier) => {
                let weights = match scene.drawable(carrier) {
                    Some(body) if scene.skin(carrier).is_some() => {
                        borrow_weights(weighted_vertices(&body), &points)
                    }
                    _ => vec![Weights::new(); points.len()],
                };
                Rig::new(scene, carrier, points.into_iter().zip(weights))?
            }
            None => {
                let vertices = held.iter().map(|&(vertex, _)| vertex);
                self.home.moving_with(scene, points.into_iter().zip(vertices))?
            }
        };
        let (is_holding, offset) = (pin.holds_at(set.time()), pin.offset_at(set.time()));
        Ok(Fastening { pin, held, anchors, is_holding, offset })
    }
}

/// What one of the solver's vertices is tied to, in the scene's space.
struct Tie {
    vertex: usize,
    anchor: Vec3,
    slack: f32,
}

impl Simulation {
    /// Sends every held vertex to its anchor. One whose carrier is gone stays where it was held.
    pub(super) fn hold(&mut self, set: &Set) -> Result<()> {
        let metres = set.unit().metres();
        for binding in set.bindings.iter().filter(|binding| binding.is_held()) {
            for Tie { vertex, anchor, slack } in self.ties(set, binding) {
                match slack > 0.0 {
                    true => self.cloth.leash(vertex, anchor * metres, slack * metres)?,
                    false => self.cloth.pin(vertex, anchor * metres)?,
                }
            }
        }
        Ok(())
    }

    /// Has pins take hold, move and let go as the clock says.
    pub(super) fn follow_timed_pins(&mut self, set: &mut Set) -> Result<()> {
        let (time, mut has_changed) = (set.time(), false);
        for index in 0..set.bindings.len() {
            for number in 0..set.bindings[index].fastenings.len() {
                let binding = &set.bindings[index];
                let Fastening { pin, held, is_holding, .. } = &binding.fastenings[number];
                has_changed |= pin.keys.is_some() || pin.holds_at(time) != *is_holding;
                if pin.holds_at(time) == *is_holding {
                    continue;
                }
                let Some(seat) = self.seat(binding.entity) else { continue };
                for vertex in Vec::from_iter(held.iter().map(|held| seat.lead(held.0))) {
                    self.cloth.unpin(vertex);
                }
                let folds = self.folds(binding.entity, set.unit().metres()).unwrap_or_default();
                let mut pin = pin.clone();
                pin.to.take_if(|carrier| !set.scene.contains(*carrier));
                set.bindings[index].fastenings[number] = binding.fasten(set, pin, &folds)?;
            }
        }
        if has_changed { self.hold(set) } else { Ok(()) }
    }

    fn ties(&self, set: &Set, binding: &Binding) -> Vec<Tie> {
        let Some(seat) = self.seat(binding.entity) else { return Vec::new() };
        let rest = |vertex: usize| seat.piece.mesh.positions()[vertex - seat.simulated().start];
        let ties_of = |Fastening { pin, held, anchors, offset, .. }: &Fastening| {
            let moved = pin.offset_at(set.time()) - offset;
            // Vertices that ride are passed over, unless they are all that the pin has.
            let only_riders = held.iter().all(|held| seat.rides(held.0));
            let placed = held.iter().zip(anchors.pose(&set.scene).unwrap_or_default());
            let tie = |(&(own, slack), at): (&(usize, f32), Vec3)| {
                let vertex = seat.lead(own);
                let offset = if only_riders {
                    rest(vertex) - binding.rest.positions()[own]
                } else {
                    Vec3::ZERO
                };
                Tie { vertex, anchor: at + offset + moved, slack }
            };
            placed.filter(|it| only_riders || !seat.rides(it.0.0)).map(tie).collect::<Vec<_>>()
        };
        let mut ties: Vec<Tie> =
            binding.fastenings.iter().filter(|it| it.is_holding).flat_map(ties_of).collect();
        if let Some(fit) = &binding.fit {
            let place = |tie: &Tie| rest(tie.vertex).to_array().map(f32::to_bits);
            let pinned: HashSet<_> = ties.iter().map(place).collect();
            ties.extend(ties_of(fit).into_iter().filter(|tie| !pinned.contains(&place(tie))));
        }
        ties
    }
}

impl Stage {
    /// Pins part of a cloth.
    ///
    /// # Errors
    /// The entity is not cloth, the region holds no vertex, or the carrier is gone.
    pub fn pin(&mut self, entity: Entity, pin: Pin) -> Result<()> {
        let index = self.set.index_of(entity)?;
        let binding = &self.set.bindings[index];
        let folds = self.folds(entity).filter(|_| binding.is_intact(self.scene()));
        let folds = folds.ok_or(Error::NotCloth(entity))?;
        let slack = pin.max_distance.unwrap_or(0.0) * self.unit().metres();
        ensure(slack < 1e6, "max_distance must be less than 1000 km")?;
        let fastening = binding.fasten(&self.set, pin, &folds)?;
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
        let mut pinned = Vec::new();
        for Binding { entity, fastenings, .. } in &self.set.bindings {
            let held = fastenings.iter().filter(|it| it.is_holding).flat_map(|it| &it.held);
            let mut fast = held.filter(|held| held.1 == 0.0).peekable();
            let Some(folds) = fast.peek().and_then(|_| self.folds(*entity)) else { continue };
            pinned.extend(fast.map(|&(vertex, _)| PinnedVertex {
                entity: *entity,
                vertex,
                position: folds[vertex],
            }));
        }
        pinned
    }

    /// How far each of a cloth's vertices may stray from its anchor, by its pins or as it is
    /// [worn](Self::wear), in scene units. It is infinite for one that is free.
    pub fn max_distances(&self, entity: Entity) -> Option<Vec<f32>> {
        let simulation = self.simulation.as_ref()?;
        let (seat, mut slacks) =
            (simulation.seat(entity)?, vec![f32::INFINITY; simulation.cloth.positions().len()]);
        let members = seat.piece.members.iter().filter_map(|it| self.set.binding(it.entity));
        for Tie { vertex, slack, .. } in members.flat_map(|it| simulation.ties(&self.set, it)) {
            slacks[vertex] = slacks[vertex].min(slack);
        }
        Some(seat.spread(&slacks))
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
            for Fastening { pin, held, anchors, .. } in fastenings.iter_mut() {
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
        if let Some(simulation) = &mut self.simulation {
            let binding = &self.set.bindings[index];
            let held =
                binding.fastenings.iter().chain(binding.fit.as_deref()).flat_map(|it| &it.held);
            if let Some(seat) = simulation.seat(entity) {
                let leads: Vec<usize> = held.map(|held| seat.lead(held.0)).collect();
                for member in simulation.pieces[seat.index].clone().members.iter() {
                    simulation.trails.remove(&member.entity);
                }
                leads.into_iter().for_each(|vertex| _ = simulation.cloth.unpin(vertex));
            }
        }
        let binding = &mut self.set.bindings[index];
        binding.edition.advance();
        edit(&mut binding.fastenings);
        binding.hide_paint(&mut self.set.scene)?;
        self.set.hang_rings(index)?;
        let Some(simulation) = &mut self.simulation else { return Ok(()) };
        simulation.watch_wearers(&self.set);
        simulation.hold(&self.set)
    }
}
