//! The `drapery` program.

fn main() -> std::process::ExitCode {
    #[cfg(target_os = "linux")]
    quieten_mesa();
    // Windows leaves it to each program to expand `*.glb`.
    drapery_cli::run(wild::args_os())
}

/// Mesa looks for a Wayland display even when none is wanted, and prints an error if this variable
/// is unset, as it is over ssh and in containers. Starting again is the one safe way to set it.
#[cfg(target_os = "linux")]
fn quieten_mesa() {
    use std::os::unix::process::CommandExt;

    const VARIABLE: &str = "XDG_RUNTIME_DIR";
    let is_set = std::env::var_os(VARIABLE).is_some_and(|folder| !folder.is_empty());
    if let (false, Ok(program)) = (is_set, std::env::current_exe()) {
        let mut again = std::process::Command::new(program);
        // If it fails, this run carries on, and only the message is the worse.
        _ = again.args(std::env::args_os().skip(1)).env(VARIABLE, "/nonexistent").exec();
    }
}
