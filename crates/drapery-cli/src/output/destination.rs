//! Where one result goes: a file, or standard output.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use drapery::gltf;
use same_file::Handle;

use crate::failure::Failure;
use crate::output::interrupt::uninterrupted;

/// A path, or `-` for standard output.
#[derive(Clone)]
pub struct Destination(pub PathBuf);

pub fn is_stdout(path: &Path) -> bool {
    path == Path::new("-")
}

impl Destination {
    /// Finds out, before long work, whether it can be written.
    pub fn check(&self) -> Result<(), String> {
        let path = &self.0;
        if is_stdout(path) {
            let refusal = "standard output is a terminal; pipe it, or name a file";
            return if io::stdout().is_terminal() { Err(refusal.into()) } else { Ok(()) };
        }
        // Opening a pipe could block, and the next check refuses one anyway.
        let file = path.is_file().then(|| Handle::from_path(path).ok()).flatten();
        if file.is_some_and(|file| {
            [Handle::stdout(), Handle::stderr()].iter().flatten().any(|it| *it == file)
        }) {
            return Err(format!(
                "{} is where messages go; -o - writes to standard output",
                path.display()
            ));
        }
        uninterrupted(|| gltf::check_writable(path)).map_err(|error| error.to_string())
    }

    pub fn write(&self, bytes: &[u8]) -> Result<(), Failure> {
        if !is_stdout(&self.0) {
            return Ok(uninterrupted(|| gltf::write_atomically(&self.0, bytes))?);
        }
        let mut out = io::stdout().lock();
        let written = out.write_all(bytes).and_then(|()| out.flush());
        Ok(written.map_err(|error| format!("cannot write to standard output: {error}"))?)
    }

    /// What reports call it.
    pub fn name(&self) -> String {
        self.0.to_string_lossy().into_owned()
    }
}
