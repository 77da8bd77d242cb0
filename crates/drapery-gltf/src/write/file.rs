//! Files that appear whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::Result;
use crate::files::folder::parent;
use crate::files::io_error;

/// Replaces `path` with `bytes` in one step, making its folder if need be.
///
/// # Errors
/// If it cannot be written. Any earlier file is then as it was.
pub fn write_atomically(path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
    attempt(path.as_ref(), |target| {
        fs::create_dir_all(parent(target))?;
        let mut draft = draft_in(parent(target))?;
        draft.write_all(bytes)?;
        if let Ok(earlier) = fs::metadata(target) {
            draft.as_file().set_permissions(earlier.permissions())?;
        }
        draft.as_file().sync_all()?;
        draft.persist(target).map(drop).map_err(|failure| failure.error)
    })
}

/// Finds out, before long work, whether [`write_atomically`] would work. Leaves nothing behind.
///
/// # Errors
/// If `path` is a folder or read-only, or no file can be made beside it.
pub fn check_writable(path: impl AsRef<Path>) -> Result<()> {
    attempt(path.as_ref(), |target| {
        let existing = target.ancestors().skip(1).find(|folder| folder.exists());
        draft_in(existing.unwrap_or(Path::new("."))).map(drop)
    })
}

fn attempt(path: &Path, action: impl FnOnce(&Path) -> io::Result<()>) -> Result<()> {
    let outcome = target(path).and_then(|target| action(&target));
    outcome.map_err(|error| io_error("cannot write", &error).in_file(path))
}

/// The file to replace: for a symbolic link, the one that it leads to.
fn target(path: &Path) -> io::Result<PathBuf> {
    let refuse = |cause| Err(io::Error::other(cause));
    if path.file_name().is_none() || path.to_string_lossy().ends_with(std::path::is_separator) {
        return refuse("it needs a file name");
    }
    match fs::metadata(path) {
        Ok(earlier) if earlier.is_dir() => refuse("it is a folder"),
        Ok(earlier) if !earlier.is_file() => refuse("it is not a regular file"),
        Ok(earlier) if earlier.permissions().readonly() => refuse("it is read-only"),
        Ok(_) => path.canonicalize(),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(path.to_owned()),
        Err(error) => Err(error),
    }
}

fn draft_in(folder: &Path) -> io::Result<NamedTempFile> {
    // Made as any file is, as a temporary one would be readable by its owner alone.
    tempfile::Builder::new().prefix(".drapery-").make_in(folder, |path| fs::File::create_new(path))
}
