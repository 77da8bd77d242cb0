//! Where a whole batch's results go, settled before any work is done.
//!
//! Every command has one rule: no output may be a file that any input reads, or another output.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use drapery::gltf::real_path;

use crate::output::destination::{Destination, is_stdout};

const PLACEHOLDER: &str = "{model}";

/// The real paths of all that a batch reads. Finding them means parsing each input, so it waits
/// until an output turns out to exist.
pub struct Inputs<'a>(LazyCell<HashSet<PathBuf>, Box<dyn FnOnce() -> HashSet<PathBuf> + 'a>>);

/// For each input in turn, its outputs or why it is refused.
pub struct Plan {
    pub outputs: Vec<Result<Vec<Destination>, String>>,
    pub uses_stdout: bool,
}

impl<'a> Inputs<'a> {
    pub fn new(find: impl FnOnce() -> Vec<PathBuf> + 'a) -> Self {
        Self(LazyCell::new(Box::new(|| find().into_iter().map(real_path).collect())))
    }

    /// Refuses to write over one of them.
    pub fn protect(&self, output: &Path) -> Result<(), String> {
        let real = real_path(if is_stdout(output) { Path::new("/dev/stdout") } else { output });
        match real.is_file() && self.0.contains(&real) {
            true => Err(format!("the output {} is an input; choose another", output.display())),
            false => Ok(()),
        }
    }
}

impl Plan {
    /// Each of `templates` is a path in which `{model}` stands for an input's name without its
    /// extension. Exits as for bad usage if several inputs would share one.
    ///
    /// An output that would cost the user a file stops the whole batch, as its command is mistaken.
    /// One that cannot be written, or that an earlier input has, stops only its own input.
    pub fn new(templates: &[&Path], inputs: &[PathBuf], protected: &Inputs) -> Self {
        let is_shared = |template: &&Path| !template.to_string_lossy().contains(PLACEHOLDER);
        if inputs.len() > 1 && templates.iter().any(is_shared) {
            let message = format!("with several inputs, each output must contain {PLACEHOLDER}\n");
            clap::Error::raw(clap::error::ErrorKind::ValueValidation, message).exit();
        }
        let named =
            |input: &PathBuf| templates.iter().map(|template| fill(template, input)).collect();
        let all: Vec<Vec<Destination>> = inputs.iter().map(named).collect();
        let verdict = all.iter().try_for_each(|own| check_for_loss(own, protected));

        let mut claimed = HashSet::new();
        let mut claim = |output: &Destination| match claimed.insert(real_path(&output.0)) {
            true => output.check(),
            false => Err(format!("{} is already another input's output", output.0.display())),
        };
        let settle = |own: Vec<Destination>| own.iter().try_for_each(&mut claim).map(|()| own);
        let uses_stdout = templates.iter().any(|template| is_stdout(template));
        Self { outputs: all.into_iter().map(settle).collect(), uses_stdout }.provided(verdict)
    }

    /// Refuses every input if `verdict` is a refusal.
    pub fn provided(mut self, verdict: Result<(), String>) -> Self {
        if let Err(mistake) = verdict {
            self.outputs.fill(Err(format!("nothing was done: {mistake}")));
        }
        self
    }
}

/// The output that `template` gives `input`.
pub fn fill(template: &Path, input: &Path) -> Destination {
    let name = input.file_stem().unwrap_or_default().to_string_lossy();
    Destination(
        template.to_str().map_or(template.into(), |it| it.replace(PLACEHOLDER, &name).into()),
    )
}

fn check_for_loss(outputs: &[Destination], protected: &Inputs) -> Result<(), String> {
    let mut own = HashSet::new();
    outputs.iter().try_for_each(|Destination(path)| match own.insert(real_path(path)) {
        true => protected.protect(path),
        false => Err(format!("two outputs would both be {}", path.display())),
    })
}
