//! Scene files: models, cloth, pins and weather, in TOML.

mod capture;
mod colliders;
mod format;
mod keys;
#[cfg(not(target_family = "wasm"))]
mod save;
mod staging;
mod supplies;
mod text;
mod values;

use std::collections::BTreeMap;

use std::path::{Path, PathBuf};

use drapery_gltf::{self as gltf, Reader};

use drapery_scene::{Entity, Viewpoint};
use drapery_stage::{Error, Result, Stage, Unit, Up};

use self::format::{ClothEntry, ColliderEntry, Document, ModelEntry, unplaced};
use self::supplies::read;
pub use self::supplies::{Supplies, load_garment, load_image};
use self::values::FilePath;

/// A description of a [`Stage`] that can be read, staged, captured and saved.
///
/// ```no_run
/// use drapery::{SceneFile, gltf::Reader};
///
/// let mut stage = SceneFile::load("flag.toml")?.stage(&Reader::new())?;
/// stage.step(1.0 / 60.0)?;
/// SceneFile::capture(&stage)?.save("flag-later.toml")?;
/// # Ok::<(), drapery::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SceneFile {
    /// How long a scene unit is; `None` guesses from the largest model.
    pub unit: Option<Unit>,
    /// For `Bake::seconds`.
    pub seconds: Option<f32>,
    /// For `Bake::settle`.
    pub settle: Option<f32>,
    /// Where to look from.
    pub view: Option<Viewpoint>,
    /// An .hdr panorama to light it with.
    pub environment: Option<PathBuf>,
    /// The rest. Its paths lead from the working folder.
    document: Document,
    /// For messages.
    path: PathBuf,
    text: String,
}

/// What a scene file said that a stage has no place for. It is [attached](Stage::attach) to
/// the stage, so that saving loses none of it.
#[derive(Clone, Debug, Default)]
struct Remainder {
    seconds: Option<f32>,
    settle: Option<f32>,
    hidden_colliders: Vec<ColliderEntry>,
    /// The entry of each garment that has panels of its own.
    patterns: BTreeMap<Entity, ClothEntry>,
}

impl SceneFile {
    /// Reads a scene file, and none of the files that it names.
    ///
    /// # Errors
    /// [`Error::SceneFile`], with the line at fault and the nearest valid key or value.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = read(path)
            .map_err(|cause| Error::scene_file(path, None, format_args!("cannot read: {cause}")))?;
        Self::parse(&gltf::decode_text(&bytes).text, path)
    }

    /// Reads the text of a scene file that is, or would be, at `path`.
    ///
    /// # Errors
    /// As for [`load`](Self::load).
    pub fn parse(text: &str, path: impl AsRef<Path>) -> Result<Self> {
        let mut file = Self::of(Document::default(), path.as_ref(), text::mend(text));
        let mut document = text::parse(&file.text).map_err(|(at, cause)| file.fault(at, cause))?;
        let folder = file.path.parent().unwrap_or(Path::new(""));
        document.paths_mut().for_each(|path| *path = folder.join(&*path));
        file = Self::of(document, &file.path, file.text);
        Ok(file)
    }

    /// Describes a stage as it now is, folds included. On the GPU solver, let it
    /// [catch up](Stage::catch_up) first.
    ///
    /// # Errors
    /// The stage has a model, mesh, texture or barrier that came from no file and is not built in.
    pub fn capture(stage: &Stage) -> Result<Self> {
        Ok(Self::of(capture::document(stage)?, Path::new(""), String::new()))
    }

    /// Loads the models with `reader`, and sets the stage. If they are far from the origin, it is
    /// [recentred](Stage::recentre), and its [origin](Stage::origin) must be taken off `view`.
    ///
    /// # Errors
    /// [`Error::SceneFile`], with the line of the entry that could not be staged.
    pub fn stage(&self, reader: &Reader) -> Result<Stage> {
        self.stage_from(&Supplies::default(), reader)
    }

    /// [`stage`](Self::stage), with what is at hand already.
    ///
    /// # Errors
    /// As for [`stage`](Self::stage).
    pub fn stage_from(&self, supplies: &Supplies, reader: &Reader) -> Result<Stage> {
        staging::stage(self, supplies, reader)
    }

    /// Has its garments sewn on the model in this file, in place of its first model or of the mannequin.
    pub fn set_body(&mut self, model: impl Into<PathBuf>, up: Up) {
        let (file, up) =
            (Some(unplaced(FilePath(model.into()))), values::name_of(up, &format::UPS));
        let entry = unplaced(ModelEntry { file, up: up.map(unplaced), ..ModelEntry::default() });
        self.document.model.splice(..self.document.model.len().min(1), [entry]);
    }

    /// Checks that `seconds` and `settle` are each between zero and `longest`.
    ///
    /// # Errors
    /// [`Error::SceneFile`], with the line of the one that is not.
    pub fn check_seconds(&self, longest: f32) -> Result<()> {
        let Document { seconds, settle, .. } = &self.document;
        for (value, stated) in [(self.seconds, seconds), (self.settle, settle)] {
            if let Some(value) = value.filter(|value| !(0.0..=longest).contains(value)) {
                let cause =
                    Error::invalid(format_args!("{value} s is not between 0 and {longest}"));
                return Err(self.fault(stated.as_ref().map(|it| it.span().start), cause));
            }
        }
        Ok(())
    }

    /// The models, textures and panorama that it names.
    pub fn files(&self) -> Vec<PathBuf> {
        let mut document = self.document.clone();
        document.paths_mut().map(|path| path.clone()).chain(self.environment.clone()).collect()
    }

    /// The same for the scene file at `path`, even if a mistake keeps it from loading.
    pub fn files_of(path: impl AsRef<Path>) -> Vec<PathBuf> {
        let (path, bytes) = (path.as_ref(), read(path.as_ref()).unwrap_or_default());
        let named = text::paths(&text::mend(&gltf::decode_text(&bytes).text));
        named.iter().map(|name| path.with_file_name("").join(name)).collect()
    }

    /// Whether every cloth has saved folds, so that there is nothing to simulate before showing it.
    pub fn is_arranged(&self) -> bool {
        self.document.cloth.iter().all(|cloth| cloth.get_ref().folds.is_some())
    }

    fn of(mut document: Document, path: &Path, text: String) -> Self {
        Self {
            unit: document.unit.map(|unit| unit.0),
            seconds: document.seconds.as_ref().map(|seconds| seconds.get_ref().0),
            settle: document.settle.as_ref().map(|seconds| seconds.get_ref().0),
            view: document.view.take().map(Viewpoint::from),
            environment: document.environment.take().map(|path| path.0),
            document,
            path: path.to_owned(),
            text,
        }
    }

    /// An error at byte `at` of the text. One that already names its line stays as it is.
    fn fault(&self, at: Option<usize>, cause: impl Into<Error>) -> Error {
        let before = at.and_then(|at| self.text.get(..at)).filter(|_| !self.text.is_empty());
        let line = before.map(|before| 1 + before.matches('\n').count());
        match cause.into() {
            placed @ Error::SceneFile { .. } => placed,
            cause => Error::scene_file(&self.path, line, cause),
        }
    }
}
