//! `drapery._native`. The package in `python/` wraps it in classes and numpy arrays, and documents it.
//!
//! Arrays cross as bytes.

mod cloth;
mod entities;
mod meshes;
mod shared;
mod stage;

use std::ffi::OsString;
use std::process::ExitCode;

use pyo3::prelude::*;

pyo3::create_exception!(
    drapery,
    Error,
    pyo3::exceptions::PyException,
    "Bad input, or work that failed."
);

/// Runs the `drapery` program, and says whether it succeeded.
#[pyfunction]
fn run_program(py: Python<'_>, words: Vec<OsString>) -> bool {
    py.detach(|| drapery_cli::run(words)) == ExitCode::SUCCESS
}

#[pymodule(name = "_native")]
fn native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("Error", module.py().get_type::<Error>())?;
    module.add_function(wrap_pyfunction!(run_program, module)?)?;
    module.add_class::<stage::Stage>()?;
    module.add_class::<entities::Entity>()?;
    module.add_class::<cloth::Cloth>()?;
    module.add_class::<cloth::Grab>()
}
