//! Runs a command over many inputs, so that one bad file does not stop the rest.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde::Serialize;

use crate::failure::{Failure, describe};
use crate::output::destination::Destination;
use crate::output::plan::Plan;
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
    /// Models: .glb, .gltf, .obj, .fbx, .stl or .ply
    #[arg(required = true, value_name = "FILE")]
    pub inputs: Vec<PathBuf>,

    #[command(flatten)]
    pub reporting: Reporting,
}

#[derive(Clone, Copy, clap::Args)]
pub struct Reporting {
    /// Print one JSON object for each input, one to a line
    #[arg(long)]
    json: bool,

    /// Exit with 1 after any warning. What was asked for is still written
    #[arg(long)]
    strict: bool,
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
        let plan = Plan { outputs: vec![Ok(Vec::new()); self.inputs.len()], uses_stdout: false };
        self.write(plan, |input, _| work(input))
    }

    /// The same for work that writes to the outputs of `plan`.
    pub fn write<R: Report>(
        &self,
        Plan { outputs, uses_stdout }: Plan,
        mut work: impl FnMut(&Path, &[Destination]) -> Result<R, Failure>,
    ) -> ExitCode {
        let mut code = ExitCode::SUCCESS;
        for (input, outputs) in self.inputs.iter().zip(outputs) {
            let outcome = outputs.map_err(Failure::from).and_then(|outputs| work(input, &outputs));
            let outcome = outcome.map_err(|failure| describe(input, &failure));
            if !outcome.as_ref().is_ok_and(|it| !self.reporting.strict || it.warnings().is_empty())
            {
                code = ExitCode::FAILURE;
            }
            let out: &mut dyn Write =
                if uses_stdout { &mut io::stderr() } else { &mut io::stdout() };
            match self.print(input, outcome, out) {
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

    fn print(
        &self,
        input: &Path,
        outcome: Result<impl Report, String>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        match &outcome {
            Ok(report) => report.warnings().iter().for_each(|warning| {
                terminal::warn(format_args!("{}: {warning}", input.display()));
            }),
            Err(message) => terminal::error(message),
        }
        let mut out = BufWriter::new(out);
        match (outcome, self.reporting.json) {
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
