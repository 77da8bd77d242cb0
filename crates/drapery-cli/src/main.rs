//! The `drapery` program.

fn main() -> std::process::ExitCode {
    // Windows leaves it to each program to expand `*.glb`.
    drapery_cli::run(wild::args_os())
}
