//! The running cloth: built from the set, kept in step with it, and rebuilt when it changes.

use std::collections::BTreeMap;
use std::ops::Range;

use drapery_cloth::{self as cloth, Cloth, FRAME};
use drapery_scene::Entity;
use glam::{Affine3A, Vec3};

use super::solids::Solids;
use super::{Floor, Set, Stage};
use crate::error::Result;

/// How far a floor that follows the scene stays below cloth that starts lowest, in metres.
const FLOOR_CLEARANCE: f32 = 0.01;

/// Where the vertices of each cloth are, in the scene's space. One that is missing is at its start.
pub(super) type Folds = BTreeMap<Entity, Vec<Vec3>>;

#[derive(Debug)]
pub(super) struct Simulation {
    pub cloth: Cloth,
    pub solids: Solids,
    pub floor: Option<f32>,
    pub grabs: BTreeMap<u64, cloth::Grab>,
    /// Whether the cloth has moved since it was written to the scene.
    pub unpublished: bool,
}

/// A whole stage at one moment, for undo. See [`Stage::snapshot`].
#[derive(Clone, Debug)]
pub struct Snapshot {
    set: Set,
    folds: Folds,
}

impl Simulation {
    fn new(set: &Set, folds: &Folds) -> Result<Option<Self>> {
        let metres = set.unit().metres();
        let (mut cloth, mut positions) = (None::<Cloth>, Vec::new());
        for binding in &set.bindings {
            let to_metres = Affine3A::from_scale(Vec3::splat(metres));
            let rest = cloth::ClothMesh::clone(&binding.rest).transformed(to_metres)?;
            match &mut cloth {
                Some(cloth) => drop(cloth.add_piece(&rest, binding.fabric)?),
                None => cloth = Some(Cloth::new(&rest, binding.fabric)?),
            }
            let shape = folds.get(&binding.entity).cloned();
            let shape = shape.unwrap_or_else(|| binding.start(&set.scene));
            positions.extend(shape.into_iter().map(|position| position * metres));
        }
        let Some(mut cloth) = cloth else { return Ok(None) };
        cloth.configure(|settings| *settings = set.settings)?;
        for (piece, binding) in set.bindings.iter().enumerate() {
            cloth.set_layer(piece, binding.layer)?;
        }
        cloth.set_positions(&positions)?;
        let (solids, grabs) = Default::default();
        let mut simulation = Self { cloth, solids, floor: None, grabs, unpublished: true };
        simulation.refresh_solids(set)?;
        simulation.hold(set)?;
        // Shows the cloth where the solids stand, so that it feels their first frame of motion.
        simulation.cloth.step(0.0, &simulation.solids.colliders);
        Ok(Some(simulation))
    }

    pub fn refresh_solids(&mut self, set: &Set) -> Result<()> {
        self.floor = match set.floor {
            Floor::Lowest => {
                let starts = set.bindings.iter().flat_map(|binding| binding.start(&set.scene));
                let hem = starts.map(|point| point.y).fold(f32::INFINITY, f32::min);
                let base = set.solid_bounds().non_empty().map_or(0.0, |bounds| bounds.min().y);
                Some(if hem > base { base } else { hem - FLOOR_CLEARANCE / set.unit().metres() })
            }
            Floor::At(y) => Some(y),
            Floor::None => None,
        };
        self.solids = Solids::new(set, self.floor)?;
        self.solids.follow(set)
    }

    /// Simulates one frame, over which solids and pins travel to where the scene now has them.
    pub fn advance(&mut self, set: &Set) -> Result<()> {
        if self.solids.seen != Some(set.scene.revision()) {
            self.solids.follow(set)?;
            self.hold(set)?;
        }
        self.unpublished |= !self.cloth.is_current();
        self.unpublished |= self.cloth.step(FRAME, &self.solids.colliders) > 0;
        Ok(())
    }

    /// Writes the cloth into the scene, and returns whether there was anything to write.
    pub fn publish(&mut self, set: &mut Set) -> Result<bool> {
        let (unit, before) = (set.unit(), set.scene.revision());
        let is_behind = !self.cloth.is_current();
        if is_behind {
            self.cloth.step(0.0, &self.solids.colliders);
        }
        let moved = std::mem::take(&mut self.unpublished) || is_behind;
        for (binding, piece) in set.bindings.iter_mut().zip(self.cloth.pieces()) {
            if moved || binding.written_under != set.scene.world_matrix(binding.entity) {
                let positions = &self.cloth.positions()[piece.vertices.clone()];
                let normals = &self.cloth.normals()[piece.vertices];
                binding.write(&mut set.scene, unit, positions, normals)?;
            }
        }
        // The cloth's own movement is no news to the solids.
        if self.solids.seen == Some(before) {
            self.solids.seen = Some(set.scene.revision());
        }
        Ok(set.scene.revision() != before)
    }

    pub fn is_at_rest(&self, set: &Set) -> bool {
        self.cloth.is_at_rest() && self.solids.seen == Some(set.scene.revision())
    }
}

impl Set {
    /// Each cloth with its share of the simulation's vertices.
    pub fn pieces(&self) -> impl Iterator<Item = (&super::Binding, Range<usize>)> {
        self.bindings.iter().scan(0, |next, binding| {
            let first = std::mem::replace(next, *next + binding.vertex_count());
            Some((binding, first..*next))
        })
    }
}

impl Stage {
    /// Remembers the scene, the cloth as it lies, its pins, the settings and the animations.
    pub fn snapshot(&self) -> Snapshot {
        let folds = self.cloths().filter_map(|entity| Some((entity, self.folds(entity)?)));
        Snapshot { set: self.set.clone(), folds: folds.collect() }
    }

    /// Goes back to a snapshot, with the cloth at a standstill and no longer grabbed.
    ///
    /// # Errors
    /// The GPU solver was chosen and cannot run that cloth.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.install(snapshot.clone())
    }

    /// Returns all cloth to its starting shape, and animations to their beginning.
    ///
    /// # Errors
    /// A solid is too far from the origin to collide with.
    pub fn reset(&mut self) -> Result<()> {
        self.rearrange(|set, folds| {
            folds.clear();
            set.players.values_mut().for_each(|player| player.seek(0.0));
            set.animate(0.0).map(drop)
        })
    }

    /// Simulates one frame to its end, and leaves writing the cloth into the scene to the next
    /// [`step`](Self::step). That saves time where no frame but the last is wanted.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub async fn step_unseen(&mut self) -> Result<()> {
        let Self { set, simulation: Some(simulation), .. } = self else { return Ok(()) };
        set.animate(FRAME)?;
        simulation.advance(set)?;
        simulation.cloth.catch_up().await;
        Ok(())
    }

    /// See [`Cloth::hurry_to_rest`].
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn hurry_to_rest(&mut self, progress: impl FnMut(u32)) -> Result<u32> {
        let Some(simulation) = &mut self.simulation else { return Ok(0) };
        if simulation.solids.seen != Some(self.set.scene.revision()) {
            return Ok(0);
        }
        let frames = simulation.cloth.hurry_to_rest(&simulation.solids.colliders, progress);
        simulation.unpublished |= frames > 0;
        self.step(0.0).map(|_| frames)
    }

    /// Edits a copy of the stage and moves to it, so that a failure changes nothing.
    pub(super) fn rearrange<T>(
        &mut self,
        edit: impl FnOnce(&mut Set, &mut Folds) -> Result<T>,
    ) -> Result<T> {
        let mut next = self.snapshot();
        next.set.guessed_unit = Some(self.unit());
        next.set.animate(0.0)?;
        let outcome = edit(&mut next.set, &mut next.folds)?;
        self.install(next)?;
        Ok(outcome)
    }

    fn install(&mut self, Snapshot { mut set, folds }: Snapshot) -> Result<()> {
        set.bindings.retain(|binding| binding.is_intact(&set.scene));
        set.guessed_unit.take_if(|_| set.bindings.is_empty());
        let mut simulation = Simulation::new(&set, &folds)?;
        if let Some(simulation) = &mut simulation {
            self.solvers.assign(&mut simulation.cloth)?;
            simulation.publish(&mut set)?;
        }
        (self.set, self.simulation) = (set, simulation);
        Ok(())
    }
}
