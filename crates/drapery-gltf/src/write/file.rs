//! Files that appear whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::Result;
use crate::files::folder::parent;
use crate::files::io_error;

const STREAMS: [&str; 5] = ["/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];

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

/// The file that writing to `path` would make or replace: from the root, with links followed and
/// `..` taken out, even after a folder that does not exist yet.
pub fn real_path(path: impl AsRef<Path>) -> PathBuf {
    soft_canonicalize::soft_canonicalize(&path).unwrap_or_else(|_| path.as_ref().to_owned())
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
    // Such a name leads to whatever the stream was opened on, as a log is for appending.
    if STREAMS.iter().any(|stream| path.starts_with(stream)) {
        return refuse("it is an open stream, not a file of its own");
    }
    let real = real_path(path);
    match fs::metadata(&real) {
        Ok(earlier) if earlier.is_dir() => refuse("it is a folder"),
        Ok(earlier) if !earlier.is_file() => refuse("it is not a regular file"),
        Ok(earlier) if earlier.permissions().readonly() => refuse("it is read-only"),
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => Ok(real),
    }
}

fn draft_in(folder: &Path) -> io::Result<NamedTempFile> {
    // Made as any file is, as a temporary one would be readable by its owner alone.
    tempfile::Builder::new().prefix(".drapery-").make_in(folder, |path| fs::File::create_new(path))
}
