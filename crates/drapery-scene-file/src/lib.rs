//! Scene files: models, cloth, pins and weather, in TOML.

mod capture;
mod colliders;
mod format;
mod keys;
mod staging;
mod text;
mod values;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use drapery_gltf::{self as gltf, Reader, real_path};
use drapery_pattern::Garment;
use drapery_scene::{Entity, Image, Viewpoint};
use drapery_stage::{Error, Result, Stage, Unit, Up, ensure};

use self::format::{ClothEntry, ColliderEntry, Document, FORMAT, ModelEntry, ViewEntry, unplaced};
use self::values::{FilePath, Number, Word};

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
        staging::stage(self, reader)
    }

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

/// Opens a PNG, JPEG, WebP or KTX2 file for a [`Look`](drapery_stage::Look), within `reader`'s limits.
///
/// # Errors
/// The file cannot be read, or is not such an image.
pub fn load_image(path: impl AsRef<Path>, reader: &Reader) -> Result<Image> {
    let path = path.as_ref();
    let failed =
        |cause: &dyn std::fmt::Display| Error::invalid(format_args!("{}: {cause}", path.display()));
    let bytes = read(path).map_err(|cause| failed(&format_args!("cannot read: {cause}")))?;
    // Its name is how a captured scene file finds it again.
    let image = reader.read_image(&path.to_string_lossy(), &bytes)?;
    image.pixels().map_err(|cause| failed(&cause))?;
    Ok(image)
}

/// Opens a sewing pattern in GarmentCode's JSON. It is named after its file.
///
/// # Errors
/// The file cannot be read, or is not such a pattern.
pub fn load_garment(path: impl AsRef<Path>, reader: &Reader) -> Result<Garment> {
    let path = path.as_ref();
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let name = stem.trim_end_matches("_specification");
    let mut garment = parse_file(path, reader, |text| Garment::from_garment_code(name, text))?;
    garment.file = Some(real_path(path));
    Ok(garment)
}

/// Reads a pattern or a drawing, and blames the file for any mistake in it.
fn parse_file<T>(
    path: &Path,
    reader: &Reader,
    parse: impl FnOnce(&str) -> drapery_pattern::Result<T>,
) -> Result<T> {
    let parsed = parse(&gltf::decode_text(&reader.bytes(path)?).text);
    parsed.map_err(|cause| Error::invalid(format_args!("{}: {cause}", path.display())))
}

/// Refuses pipes and devices, which may never end.
fn read(path: &Path) -> std::io::Result<Vec<u8>> {
    match fs::metadata(path)?.is_file() {
        true => fs::read(path),
        false => Err(std::io::Error::other("it is not a file")),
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
