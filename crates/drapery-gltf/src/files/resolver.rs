//! Where the files beside a model come from.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

/// Supplies the buffers and images that a model keeps in other files.
///
/// Paths are relative to the model's folder, already unescaped, separated by `/`, and have `..`
/// only at the start. URLs, absolute paths and whatever [`Reach`] forbids are never asked for.
///
/// Closures from a path to its bytes are resolvers, and so are maps from paths to bytes.
pub trait Resolver {
    /// The whole of a file. Reading may stop once past `limit` bytes, as it will then be refused.
    ///
    /// # Errors
    /// [`io::ErrorKind::NotFound`] has other spellings of the path tried.
    fn read(&mut self, path: &str, limit: u64) -> io::Result<Vec<u8>>;

    /// The names in a folder, which is empty for the model's own or else ends in `/`.
    ///
    /// With them, files are found whose names differ in case or in Unicode form.
    fn list(&mut self, _folder: &str) -> Vec<String> {
        Vec::new()
    }
}

impl<F: FnMut(&str) -> io::Result<Vec<u8>>> Resolver for F {
    fn read(&mut self, path: &str, _limit: u64) -> io::Result<Vec<u8>> {
        self(path)
    }
}

impl Resolver for BTreeMap<String, Vec<u8>> {
    fn read(&mut self, path: &str, _limit: u64) -> io::Result<Vec<u8>> {
        self.get(path).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn list(&mut self, folder: &str) -> Vec<String> {
        let names = self.keys().filter_map(|path| path.strip_prefix(folder)?.split('/').next());
        names.collect::<BTreeSet<_>>().into_iter().map(str::to_owned).collect()
    }
}

/// How far from its own folder a model may read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reach {
    /// Anything inside the folder, and images, `.bin` and `.mtl` files outside it by relative path.
    #[default]
    Nearby,
    /// Nothing outside the folder, not even through a symbolic link.
    Confined,
}

impl Reach {
    /// Judges a relative path by its spelling.
    pub(super) fn permit(self, path: &str) -> io::Result<()> {
        if path.split('/').next() == Some("..") { self.permit_outside(path) } else { Ok(()) }
    }

    /// Refuses a file outside the model's folder, unless it is of a kind that models share.
    pub(super) fn permit_outside(self, path: &str) -> io::Result<()> {
        const SHARED: [&str; 11] =
            ["avif", "bin", "bmp", "dds", "jpeg", "jpg", "ktx2", "mtl", "png", "tga", "webp"];
        let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
        let reason = match self {
            Self::Confined => "it is outside the model's folder, to which reading is confined",
            _ if SHARED.iter().any(|shared| shared.eq_ignore_ascii_case(extension)) => {
                return Ok(());
            }
            _ => "outside the model's folder only images, .bin and .mtl files are read",
        };
        Err(io::Error::new(io::ErrorKind::PermissionDenied, OutOfReach(reason)))
    }
}

/// Tells a refusal of ours from one of the operating system's.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct OutOfReach(&'static str);
