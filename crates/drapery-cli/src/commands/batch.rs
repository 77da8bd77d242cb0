//! Runs a command over many inputs, so that one bad file does not stop the rest.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde::Serialize;

use crate::failure::{Failure, describe};
use crate::output::terminal;

/// What a command has to say about one input. Its fields are what `--json` prints.
pub trait Report: Serialize {
    /// Prints it for a person. Text from files goes through [`terminal::safe`].
    fn print(&self, input: &Path, out: &mut dyn Write) -> io::Result<()>;

    /// What goes to standard error.
    fn warnings(&self) -> &[String];
}

/// The inputs, and how results are printed.
#[derive(clap::Args)]
pub struct Batch {
    /// Models: .glb or .gltf
    #[arg(required = true, value_name = "FILE")]
    pub inputs: Vec<PathBuf>,

    /// Print one JSON object for each input, one to a line
    #[arg(long)]
    pub json: bool,
}

#[derive(Serialize)]
struct Line<'a, T> {
    input: &'a str,
    #[serde(flatten)]
    fields: T,
}

impl Batch {
    /// Does `work` on each input and prints the outcome. Fails if any input did.
    pub fn run<R: Report>(&self, mut work: impl FnMut(&Path) -> Result<R, Failure>) -> ExitCode {
        let mut code = ExitCode::SUCCESS;
        for input in &self.inputs {
            let outcome = work(input).map_err(|failure| describe(input, &failure));
            if outcome.is_err() {
                code = ExitCode::FAILURE;
            }
            match self.print(input, outcome) {
                // Whoever reads the results, such as `head`, has seen enough.
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
                Err(error) => {
                    terminal::error(format_args!("cannot print the results: {error}"));
                    return ExitCode::FAILURE;
                }
                Ok(()) => {}
            }
        }
        code
    }

    fn print(&self, input: &Path, outcome: Result<impl Report, String>) -> io::Result<()> {
        match &outcome {
            Ok(report) => report.warnings().iter().for_each(|warning| {
                terminal::warn(format_args!("{}: {warning}", input.display()));
            }),
            Err(message) => terminal::error(message),
        }
        let mut out = BufWriter::new(io::stdout().lock());
        match (outcome, self.json) {
            (Ok(report), false) => report.print(input, &mut out)?,
            (Ok(report), true) => print_json(input, report, &mut out)?,
            (Err(error), true) => print_json(input, serde_json::json!({"error": error}), &mut out)?,
            (Err(_), false) => {}
        }
        out.flush()
    }
}

fn print_json(input: &Path, fields: impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    let line = serde_json::to_string(&Line { input: &input.to_string_lossy(), fields })?;
    writeln!(out, "{}", terminal::safe_json(&line))
}
