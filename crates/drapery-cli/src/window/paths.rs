//! Small questions about the names of files.

use std::path::Path;

use crate::output::terminal;

pub fn file_name(path: &Path) -> String {
    terminal::safe(path.file_name().unwrap_or(path.as_os_str()).display())
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}
