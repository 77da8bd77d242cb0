//! The file system as a [`Resolver`].

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::{Reach, Resolver};

/// A model's folder.
pub(crate) struct Folder {
    /// Free of symbolic links.
    root: PathBuf,
    reach: Reach,
    /// The real paths of the files that were read.
    pub visited: Vec<PathBuf>,
    /// Whether every file reads as empty, for a caller that wants only `visited`.
    pub only_visits: bool,
}

impl Folder {
    pub fn around(model: &Path, reach: Reach) -> io::Result<Self> {
        let root = parent(model).canonicalize()?;
        let visited = model.canonicalize().into_iter().collect();
        Ok(Self { root, reach, visited, only_visits: false })
    }
}

impl Resolver for Folder {
    fn read(&mut self, path: &str, limit: u64) -> io::Result<Vec<u8>> {
        let real = self.root.join(path).canonicalize()?;
        if !real.starts_with(&self.root) {
            self.reach.permit_outside(&real.to_string_lossy())?;
        }
        // Opening a pipe or a device could block for ever.
        if !real.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let bytes = if self.only_visits { Vec::new() } else { read_at_most(&real, limit)? };
        self.visited.push(real);
        Ok(bytes)
    }

    fn list(&mut self, folder: &str) -> Vec<String> {
        let real = self.root.join(folder).canonicalize().ok();
        let real =
            real.filter(|real| self.reach != Reach::Confined || real.starts_with(&self.root));
        let entries = real.and_then(|real| fs::read_dir(real).ok()).into_iter().flatten();
        entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect()
    }
}

/// The folder that holds `file`, which is `.` for a bare name.
pub(crate) fn parent(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Reads a file, or fails with [`io::ErrorKind::FileTooLarge`] before reading one over `limit`.
pub(crate) fn read_at_most(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size > limit {
        let cause = format!("its {size} bytes would exceed the limit of {limit} (decoded-bytes)");
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, cause));
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size.try_into().unwrap_or(usize::MAX))?;
    file.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
    Ok(bytes)
}
