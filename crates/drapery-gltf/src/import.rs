//! What readers of other formats share with glTF's: its limits, its reach, and its way of finding
//! files that a model misnames.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use drapery_scene::{Image, Model, ModelData};

use crate::error::{Warnings, quote};
use crate::files::folder::{Folder, parent};
use crate::files::{Files, io_error};
use crate::limits::{self, Budget};
use crate::read::node::Cost;
use crate::{Error, Reader, Result, picture};

/// The real paths of the files that an imported model came from, its own first.
pub(crate) struct Origin(pub Vec<PathBuf>);

/// One model that is being read.
pub struct Import<'a> {
    name: String,
    folder: PathBuf,
    files: Files<'a>,
    budget: &'a Budget,
    warnings: Warnings,
    decodes_images: bool,
}

impl Reader {
    /// Reads a file that `convert` understands.
    ///
    /// # Errors
    /// If the file cannot be read, `convert` fails, or what that gives is unsound or too large.
    #[doc(hidden)]
    pub fn import(
        &self,
        path: &Path,
        convert: impl FnOnce(Vec<u8>, &mut Import<'_>) -> Result<ModelData>,
    ) -> Result<Model> {
        let read = || {
            let (file, budget) = (self.bytes(path)?, Budget::new(self.limits));
            if file.is_empty() {
                return Err(Error::invalid("the file is empty"));
            }
            budget.receive(file.len())?;
            let mut folder =
                Folder::around(path, self.reach).map_err(|it| io_error("cannot read", &it))?;
            let mut import = Import {
                name: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
                folder: parent(path).canonicalize().unwrap_or_default(),
                files: Files::new(&mut folder, self.reach, &budget),
                budget: &budget,
                warnings: Warnings::default(),
                decodes_images: self.for_drawing,
            };
            let mut data = convert(file, &mut import)?;
            limits::check(data.nodes.len() as u64, "nodes", self.limits.nodes, "nodes")?;
            let mut total = Cost::default();
            let mut meshes = data.nodes.iter().filter_map(|node| node.mesh.as_deref());
            meshes.try_for_each(|mesh| total.add(Cost::of(mesh), 1, &self.limits))?;
            (data.name, data.warnings) = (import.name, import.warnings.into_vec());
            data.source = Some(Arc::new(Origin(folder.visited)));
            Model::new(data).map_err(Error::from_data)
        };
        read().map_err(|error| error.in_file(path))
    }
}

impl Import<'_> {
    /// The file's name, without its folder or extension.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Tells of a guess or an omission.
    pub fn warn(&mut self, warning: impl Display) {
        self.warnings.add(warning);
    }

    /// Turns a failure into a warning that ends with `outcome`.
    ///
    /// # Errors
    /// The failure is an exceeded limit.
    pub fn tolerate<T>(&mut self, result: Result<T>, outcome: &str) -> Result<Option<T>> {
        self.warnings.tolerate(result, outcome)
    }

    /// Counts `count` items of `size` bytes that are about to be allocated.
    ///
    /// # Errors
    /// They would exceed a limit.
    pub fn spend(&self, count: usize, size: usize) -> Result<()> {
        self.budget.spend(count, size)
    }

    /// Counts an image that is about to be decoded.
    ///
    /// # Errors
    /// It would exceed a limit.
    pub fn spend_image(&self, width: u32, height: u32) -> Result<()> {
        self.budget.spend_image(width, height)
    }

    /// The bytes that may still be allocated.
    pub fn remaining(&self) -> u64 {
        self.budget.remaining()
    }

    /// A file that the model names, at some `place` in it.
    ///
    /// # Errors
    /// It is missing, out of reach or too large.
    pub fn file(&mut self, path: &str, place: &dyn Display) -> Result<Vec<u8>> {
        // Exporters often write the whole path of a file that lies just beside the model.
        let within = Path::new(path).strip_prefix(&self.folder).ok().and_then(Path::to_str);
        Ok(self.files.find(within.unwrap_or(path), place, &mut self.warnings)?.to_vec())
    }

    /// Opens an image of a kind that glTF can hold.
    ///
    /// # Errors
    /// It is of another kind, broken or too large.
    pub fn image(&self, name: &str, file: &[u8]) -> Result<Image> {
        let image = picture::open(name, file, self.budget)?;
        if self.decodes_images
            && let Err(cause) = image.pixels()
        {
            return Err(Error::invalid(format_args!("{} is broken: {cause}", quote(name))));
        }
        Ok(image)
    }
}
