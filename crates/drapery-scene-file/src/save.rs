//! Writing a scene file, with its paths made relative to where it goes.

use std::path::{Path, PathBuf};

use drapery_gltf::{self as gltf, real_path};
use drapery_stage::{Error, Result, ensure};

use crate::SceneFile;
use crate::format::{FORMAT, ViewEntry, unplaced};
use crate::values::{FilePath, Number, Word};

impl SceneFile {
    /// Writes the file in one step, with its paths made relative to it.
    ///
    /// # Errors
    /// It cannot be written, or is one of the files that it names. Any earlier file is then intact.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let (path, mut document) = (path.as_ref(), self.document.clone());
        let target = real_path(path);
        let is_named = self.files().iter().any(|file| real_path(file) == target);
        ensure(!is_named, format_args!("the scene needs {}", path.display()))?;
        document.format = Some(FORMAT.into());
        document.unit = self.unit.map(Word);
        document.seconds = self.seconds.map(Number).map(unplaced);
        document.settle = self.settle.map(Number).map(unplaced);
        document.view = self.view.map(ViewEntry::from);
        document.environment = self.environment.clone().map(FilePath);
        let folder = target.parent().unwrap_or(&target);
        document.paths_mut().for_each(|path| *path = relative(&real_path(&*path), folder));
        let text = toml::to_string(&document).map_err(Error::invalid)?;
        Ok(gltf::write_atomically(path, text.as_bytes())?)
    }
}

/// The way to `path` from `folder`, or `path` itself if they share no more than the root.
fn relative(path: &Path, folder: &Path) -> PathBuf {
    let mut climbs = folder.ancestors().enumerate().filter(|(_, above)| above.parent().is_some());
    let way = climbs.find_map(|(count, above)| {
        Some(
            std::iter::repeat_n("..", count)
                .collect::<PathBuf>()
                .join(path.strip_prefix(above).ok()?),
        )
    });
    way.unwrap_or_else(|| path.to_owned())
}
