//! One stage, shared by every Python object that refers to a part of it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, PoisonError};

use drapery::Stage;
use pyo3::prelude::*;

pub type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[derive(Clone)]
pub struct Shared {
    stage: Arc<Mutex<Stage>>,
    /// A forked process has a copy of the stage, but none of the solver's threads.
    process: u32,
}

impl Shared {
    pub fn new(stage: Stage) -> Self {
        Self { stage: Arc::new(Mutex::new(stage)), process: std::process::id() }
    }

    pub fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Stage) -> Outcome<T> + Send,
    ) -> PyResult<T> {
        if self.process != std::process::id() {
            return Err(crate::Error::new_err(
                "a stage cannot pass to a forked process; make a new one there",
            ));
        }
        detached(py, || work(&mut self.stage.lock().unwrap_or_else(PoisonError::into_inner)))
    }

    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.stage, &other.stage)
    }
}

/// Does `work` while other Python threads run. Any failure becomes a `drapery.Error`.
pub fn detached<T: Send>(py: Python<'_>, work: impl FnOnce() -> Outcome<T> + Send) -> PyResult<T> {
    let outcome = py.detach(|| catch_unwind(AssertUnwindSafe(work)));
    let outcome = outcome.unwrap_or_else(|_| Err("Drapery has a fault; please report it".into()));
    outcome.map_err(|error| crate::Error::new_err(error.to_string()))
}
