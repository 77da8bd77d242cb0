//! `drapery completions`: a script that completes commands and flags.

use std::io::{self, Write};
use std::process::ExitCode;

use crate::output::terminal;

const EXAMPLES: &str = "\
Examples:
  source <(drapery completions bash)
  drapery completions fish > ~/.config/fish/completions/drapery.fish";

/// Print a script that completes commands and flags in a shell
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: &Args, mut program: clap::Command) -> ExitCode {
    // The generator panics if it cannot write, as to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut program, "drapery", &mut script);
    let Err(cause) = io::stdout().write_all(&script) else { return ExitCode::SUCCESS };
    terminal::error(format_args!("cannot write the script: {cause}"));
    ExitCode::FAILURE
}
