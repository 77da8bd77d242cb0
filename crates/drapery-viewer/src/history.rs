//! Undo, by snapshots of the whole stage. They share meshes and images, so they are small.
//! [`Stage::undo`] decides which cloth goes back and which carries on.

use std::collections::VecDeque;

use drapery_stage::{Result, Snapshot, Stage};

use super::Viewer;

/// The most steps that can be undone.
const MOST_STEPS: usize = 100;
/// Large stages get fewer steps, so that all steps together copy about this many entities and
/// cloth vertices.
const MOST_COPIED: usize = 2_000_000;
/// Adjustments no more than this many seconds apart are one step.
const ADJUSTING: f64 = 1.0;

#[derive(Default)]
pub(crate) struct History {
    undo: VecDeque<Step>,
    redo: VecDeque<Step>,
    /// Numbers the present state, and the one that was saved. Every edit draws a new number.
    state: u64,
    saved: u64,
    states_made: u64,
    /// When the last step was last adjusted, if it is open to more.
    adjusted: Option<f64>,
}

struct Step {
    label: &'static str,
    snapshot: Snapshot,
    state: u64,
}

#[derive(Clone, Copy)]
pub(crate) enum Direction {
    Back,
    Forward,
}

/// One state of the user's work. See [`Viewer::mark_saved`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version(u64);

impl History {
    /// Notes that `stage` has been changed from `before`.
    pub fn record(&mut self, label: &'static str, before: Snapshot, stage: &Stage) {
        self.undo.push_back(Step { label, snapshot: before, state: self.state });
        let size = stage.scene().len() + stage.simulation().map_or(0, |it| it.positions().len());
        let room = (MOST_COPIED / size.max(1)).clamp(8, MOST_STEPS);
        self.undo.drain(..self.undo.len().saturating_sub(room));
        self.redo.clear();
        self.adjusted = None;
        self.touch();
    }

    /// Notes a change that belongs to the last step.
    pub fn touch(&mut self) {
        self.states_made += 1;
        self.state = self.states_made;
    }

    pub fn travel(&mut self, direction: Direction, stage: &mut Stage) -> Result<()> {
        let (from, to) = match direction {
            Direction::Back => (&mut self.undo, &mut self.redo),
            Direction::Forward => (&mut self.redo, &mut self.undo),
        };
        let Some(step) = from.back() else { return Ok(()) };
        let snapshot = stage.snapshot();
        stage.undo(&step.snapshot)?;
        to.push_back(Step { label: step.label, snapshot, state: self.state });
        (self.state, self.adjusted) = (step.state, None);
        from.pop_back();
        Ok(())
    }
}

impl Viewer {
    /// Changes the stage as one step that can be undone. `label` names it, as in "Add cloth".
    ///
    /// # Errors
    /// Whatever `change` returns. No step is made then.
    pub fn edit<T>(
        &mut self,
        label: &'static str,
        change: impl FnOnce(&mut Stage) -> Result<T>,
    ) -> Result<T> {
        let before = self.stage.snapshot();
        let outcome = change(self.stage_mut())?;
        self.history.record(label, before, &self.stage);
        self.begin_next_grab_step();
        Ok(outcome)
    }

    /// Like [`edit`](Self::edit), for a slider: changes with one label in quick succession are
    /// undone together.
    ///
    /// # Errors
    /// Whatever `change` returns.
    pub fn adjust<T>(
        &mut self,
        label: &'static str,
        change: impl FnOnce(&mut Stage) -> Result<T>,
    ) -> Result<T> {
        let lately = self.history.adjusted.is_some_and(|at| self.pace.earliest() - at < ADJUSTING);
        let outcome = if lately && self.undo_label() == Some(label) {
            change(self.stage_mut()).inspect(|_| self.history.touch())?
        } else {
            self.edit(label, change)?
        };
        self.history.adjusted = Some(self.pace.now());
        self.begin_next_grab_step();
        Ok(outcome)
    }

    /// What [`Command::Undo`](super::Command::Undo) would undo, if anything.
    pub fn undo_label(&self) -> Option<&'static str> {
        Some(self.history.undo.back()?.label)
    }

    /// What [`Command::Redo`](super::Command::Redo) would redo, if anything.
    pub fn redo_label(&self) -> Option<&'static str> {
        Some(self.history.redo.back()?.label)
    }

    /// The state of the work: it changes with every edit and grab, and goes back with undo.
    pub fn version(&self) -> Version {
        Version(self.history.state)
    }

    /// Notes that `version` is safely in a file. Edits made while it was written stay unsaved.
    pub fn mark_saved(&mut self, version: Version) {
        self.history.saved = version.0;
    }

    /// Whether the work differs from what was opened or last saved.
    pub fn is_modified(&self) -> bool {
        self.history.state != self.history.saved
    }
}
