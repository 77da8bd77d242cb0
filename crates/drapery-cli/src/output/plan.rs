//! Where each input's result is written.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::failure::Failure;

const PLACEHOLDER: &str = "{model}";

/// The `-o` flag: a path in which `{model}` stands for the input's name without its extension.
pub struct Outputs<'a> {
    template: &'a Path,
    /// The inputs, by their real paths.
    protected: HashSet<PathBuf>,
    claimed: HashSet<PathBuf>,
}

impl<'a> Outputs<'a> {
    /// Exits as for bad usage if several inputs would share one output.
    pub fn new(template: &'a Path, inputs: &[PathBuf]) -> Self {
        if inputs.len() > 1 && !template.to_string_lossy().contains(PLACEHOLDER) {
            let message = format!("with several inputs, --output must contain {PLACEHOLDER}\n");
            clap::Error::raw(clap::error::ErrorKind::ValueValidation, message).exit();
        }
        let protected = inputs.iter().filter_map(|input| input.canonicalize().ok()).collect();
        Self { template, protected, claimed: HashSet::new() }
    }

    /// The output for `input`: writable, not an input, and not an earlier input's output.
    pub fn claim(&mut self, input: &Path) -> Result<PathBuf, Failure> {
        let name = input.file_stem().unwrap_or_default().to_string_lossy();
        let path = match self.template.to_str() {
            Some(template) => PathBuf::from(template.replace(PLACEHOLDER, &name)),
            None => self.template.to_owned(),
        };
        if path.canonicalize().is_ok_and(|real| self.protected.contains(&real)) {
            return Err(format!("the output {} is an input; choose another", path.display()).into());
        }
        if !self.claimed.insert(path.clone()) {
            return Err(format!("{} is already another input's output", path.display()).into());
        }
        drapery::gltf::check_writable(&path)?;
        Ok(path)
    }
}
