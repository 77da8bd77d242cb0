//! Moving the stage to another set, with as little as possible disturbed.

use drapery_scene::Entity;

use super::simulation::{Folds, Simulation};
use super::{Set, Stage};
use crate::error::Result;

/// A whole stage at one moment. See [`Stage::snapshot`].
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub(super) set: Set,
    pub(super) folds: Folds,
}

impl Stage {
    /// Remembers the scene, the cloth as it lies, its pins, the settings and the animations.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot { set: self.set.clone(), folds: self.all_folds() }
    }

    /// Goes back to a snapshot, with all cloth at a standstill and no longer grabbed.
    /// [`undo`](Self::undo) disturbs less.
    ///
    /// # Errors
    /// The GPU solver was chosen and cannot run that cloth.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.rebuild(snapshot.clone())
    }

    /// Returns all cloth to its starting shape, and the clock and animations to their beginning.
    ///
    /// # Errors
    /// A solid is too far from the origin to collide with.
    pub fn reset(&mut self) -> Result<()> {
        self.rearrange(|set, folds| {
            folds.clear();
            set.cues.time = 0.0;
            set.edition.advance();
            set.players.values_mut().for_each(|player| player.seek(0.0));
            set.animate(0.0).map(drop)
        })
    }

    /// Makes many edits to cloth, and builds the simulation once at the end, with all cloth at a
    /// standstill. One by one, each would cost as much as all the cloth so far.
    ///
    /// The stage that `edits` is given has no simulation, so its cloth can be neither stepped nor
    /// grabbed. `edits` must return the first error that it meets.
    ///
    /// # Errors
    /// That of `edits`, or one that the edits would have given one by one. Nothing changes then.
    pub fn arrange<T>(&mut self, edits: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let Snapshot { set, folds } = self.snapshot();
        let mut draft = Self { set, draft: Some(folds), ..Self::default() };
        let outcome = edits(&mut draft)?;
        let folds = draft.draft.take().unwrap_or_else(|| draft.all_folds());
        self.rebuild(Snapshot { set: draft.set, folds }).map(|()| outcome)
    }

    pub(super) fn all_folds(&self) -> Folds {
        self.cloths().filter_map(|entity| Some((entity, self.folds(entity)?))).collect()
    }

    /// Edits a copy of the stage and moves to it, so that a failure changes nothing.
    pub(super) fn rearrange<T>(
        &mut self,
        edit: impl FnOnce(&mut Set, &mut Folds) -> Result<T>,
    ) -> Result<T> {
        if let Some(folds) = &mut self.draft {
            self.set.guessed_unit = Some(self.set.unit());
            self.set.animate(0.0)?;
            return edit(&mut self.set, folds);
        }
        let mut next = self.snapshot();
        next.set.guessed_unit = Some(self.unit());
        next.set.animate(0.0)?;
        let outcome = edit(&mut next.set, &mut next.folds)?;
        next.set.drop_broken_cloths()?;
        match &self.unedited_in(&next.set)[..] {
            [] => self.rebuild(next)?,
            kept => self.swap_pieces(next, kept)?,
        }
        Ok(outcome)
    }

    /// The cloths that `other` has just as they are, in a world that is just as it is.
    pub(super) fn unedited_in(&self, other: &Set) -> Vec<Entity> {
        let is_same = |&entity: &Entity| {
            let edition = |set: &Set| Some(set.binding(entity)?.edition);
            self.set.edition == other.edition && edition(&self.set) == edition(other)
        };
        self.cloths().filter(is_same).collect()
    }

    /// Moves to `next` with a new simulation, in which all cloth stands still.
    fn rebuild(&mut self, Snapshot { mut set, folds }: Snapshot) -> Result<()> {
        set.drop_broken_cloths()?;
        set.guessed_unit.take_if(|_| set.bindings.is_empty());
        let mut simulation = Simulation::new(&set, &folds)?;
        if let Some(simulation) = &mut simulation {
            self.solvers.assign(&mut simulation.cloth)?;
            simulation.publish(&mut set)?;
        }
        (self.set, self.simulation, self.draft) = (set, simulation, None);
        Ok(())
    }

    /// Moves to `next`, which has the same unit and settings, within the running simulation. The
    /// cloths that are `kept` carry on, and the rest are laid as `next` has them.
    pub(super) fn swap_pieces(&mut self, mut next: Snapshot, kept: &[Entity]) -> Result<()> {
        next.set.drop_broken_cloths()?;
        let Some(simulation) = self.simulation.as_mut().filter(|_| !next.set.bindings.is_empty())
        else {
            return self.rebuild(next);
        };
        simulation.swap_pieces(&next.set, &next.folds, kept)?;
        self.set = next.set;
        self.solvers.review(&mut simulation.cloth);
        simulation.publish(&mut self.set).map(drop)
    }
}
