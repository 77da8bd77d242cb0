//! The `drapery` program, as a library so that the Python wheel can carry it too.

mod args;
mod commands;
mod failure;
mod output;
mod window;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::commands::{completions, drape, inspect, pick, render, sew, simulate};

const EXAMPLES: &str = "\
Examples:
  drapery chair.glb --drape
  drapery drape chair.glb -o draped.glb
  drapery sew dress --body avatar.glb -o dressed.glb
  drapery simulate examples/flag.toml --loop -o flag.glb
  drapery render chair.glb -o chair.png
  drapery inspect chair.glb
  drapery inspect --json models/*.glb
  drapery pick chair.glb --origin 0,2,0 --direction 0,-1,0

Exit codes: 0 done, 1 bad input or failed work, 2 bad usage.";

/// Opens 3D models and drapes real cloth over them.
#[derive(Parser)]
#[command(name = "drapery", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,

    #[command(flatten)]
    window: window::Args,
}

#[derive(Subcommand)]
enum Command {
    Drape(Box<drape::Args>),
    Sew(Box<sew::Args>),
    Simulate(simulate::Args),
    Render(render::Args),
    Inspect(inspect::Args),
    Pick(pick::Args),
    Completions(completions::Args),
}

/// Does what a command line says. Its first word is the program's name.
///
/// Bad usage ends the process, and so does Ctrl-C.
pub fn run(words: impl IntoIterator<Item = OsString>) -> ExitCode {
    let cli = Cli::parse_from(words);
    let Some(command) = cli.command else { return window::run(cli.window) };
    #[cfg(target_os = "linux")]
    output::photographer::quieten_mesa();

    match command {
        Command::Drape(args) => drape::run(&args),
        Command::Sew(args) => sew::run(&args),
        Command::Simulate(args) => simulate::run(&args),
        Command::Render(args) => render::run(&args),
        Command::Inspect(args) => inspect::run(&args),
        Command::Pick(args) => pick::run(&args),
        Command::Completions(args) => completions::run(&args, Cli::command()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// clap checks this only in debug builds. Two arguments of one id would take each other's values.
    #[test]
    fn no_two_arguments_share_an_id() {
        let program = Cli::command();
        for command in program.get_subcommands().chain([&program]) {
            let mut ids = std::collections::HashSet::new();
            for id in command.get_arguments().map(clap::Arg::get_id) {
                assert!(ids.insert(id), "{} has two of {id}", command.get_name());
            }
        }
        for flags in ["--wear Cape", "--drape --toss 3", "--drape --cloth b.glb"] {
            let words = format!("drapery a.glb {flags}");
            assert!(Cli::try_parse_from(words.split(' ').map(str::to_owned)).is_ok(), "{words}");
        }
    }
}
