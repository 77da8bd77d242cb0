//! The ways in: a path, bytes, or bytes with a resolver.

use std::collections::BTreeMap;
#[cfg(not(target_family = "wasm"))]
use std::path::{Path, PathBuf};
use std::sync::Arc;

use drapery_scene::{Image, Model, ModelData};
use serde_json::Value;

use crate::document::{self, Document};
use crate::error::Warnings;
use crate::files::{self, Files};
use crate::json::At;
use crate::limits::Budget;
use crate::{Error, Limits, Reach, Resolver, Result, picture, read};

/// Reads a `.glb` or `.gltf` file, and the files that it names, with the default [`Reader`].
///
/// # Errors
/// As [`Reader::load`].
#[cfg(not(target_family = "wasm"))]
pub fn load(path: impl AsRef<Path>) -> Result<Model> {
    Reader::new().load(path)
}

/// Reads a model that is all in one file, with the default [`Reader`].
///
/// # Errors
/// As [`Reader::read`].
pub fn from_bytes(file: impl Into<Vec<u8>>) -> Result<Model> {
    Reader::new().read(file, &mut BTreeMap::new())
}

/// The JSON that `model` was read from, for the `extras` and extensions that it has no field for.
///
/// Its spelling is tidied, and its buffers and compression are gone.
pub fn source_json(model: &Model) -> Option<&Value> {
    Some(&Source::of(model)?.document.json)
}

/// The real paths of the files that `model` was loaded from, its own first. None if it was not.
#[cfg(not(target_family = "wasm"))]
pub fn source_files(model: &Model) -> &[PathBuf] {
    let imported = model.source.as_ref().and_then(|it| it.downcast_ref::<crate::import::Origin>());
    let files = Source::of(model).map(|source| &source.files).or(imported.map(|it| &it.0));
    files.map_or(&[], Vec::as_slice)
}

/// How models are read. Whatever had to be guessed or left out is in the model's `warnings`.
#[derive(Clone, Debug, Default)]
pub struct Reader {
    pub(crate) limits: Limits,
    pub(crate) reach: Reach,
    pub(crate) for_drawing: bool,
}

/// What a model keeps of its file, so that it can be written again without loss.
pub(crate) struct Source {
    pub document: Document,
    #[cfg(not(target_family = "wasm"))]
    files: Vec<PathBuf>,
    /// Where the model's nodes lie. A model made from a copy of its data may have been edited, so
    /// that the document no longer describes it; its nodes lie elsewhere.
    nodes_address: usize,
}

impl Source {
    pub fn of(model: &Model) -> Option<&Self> {
        let source = model.source.as_ref()?.downcast_ref::<Self>()?;
        (source.nodes_address == model.nodes.as_ptr().addr()).then_some(source)
    }

    /// Reads the model that `document` describes.
    pub fn read(
        document: Document,
        tangents: Option<read::Tangents<'_>>,
        (budget, mut warnings): (&Budget, Warnings),
    ) -> Result<(ModelData, Self)> {
        let mut context = read::Context::new(&document, budget, &mut warnings);
        context.tangents = tangents.map(|tangents| tangents as _);
        let mut data = context.model()?;
        data.warnings = warnings.into_vec();
        let source = Self {
            document,
            #[cfg(not(target_family = "wasm"))]
            files: Vec::new(),
            nodes_address: data.nodes.as_ptr().addr(),
        };
        Ok((data, source))
    }

    pub fn attach(self, mut data: ModelData) -> Result<Model> {
        data.source = Some(Arc::new(self));
        Model::new(data).map_err(Error::from_data)
    }
}

impl Reader {
    /// A reader with the default [`Limits`] and [`Reach`].
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how much a file may ask for.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Sets how far from its folder a model may read.
    #[must_use]
    pub fn reach(self, reach: Reach) -> Self {
        Self { reach, ..self }
    }

    /// Also does the work that only a picture needs: decodes all images, in parallel, and gives
    /// MikkTSpace tangents to meshes that have a normal map but no tangents.
    ///
    /// Otherwise an image is decoded when first drawn, and tangents come from the renderer.
    #[must_use]
    pub fn for_drawing(self) -> Self {
        Self { for_drawing: true, ..self }
    }

    /// Reads a `.glb` or `.gltf` file, and the files that it names.
    ///
    /// # Errors
    /// If the file cannot be read, and as [`Reader::read`].
    #[cfg(not(target_family = "wasm"))]
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Model> {
        use files::folder::Folder;

        let path = path.as_ref();
        let load = || {
            let unreadable = |error| files::io_error("cannot read", &error);
            let file = self.bytes(path)?;
            let mut folder = Folder::around(path, self.reach).map_err(unreadable)?;
            let (mut data, source) = self.convert(file, &mut folder)?;
            data.name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            Source { files: folder.visited, ..source }.attach(data)
        };
        load().map_err(|error| error.in_file(path))
    }

    /// The whole of a file of any format, within this reader's limits.
    ///
    /// # Errors
    /// If it cannot be read, or is too large.
    #[cfg(not(target_family = "wasm"))]
    pub fn bytes(&self, path: &Path) -> Result<Vec<u8>> {
        let bytes = files::folder::read_at_most(path, self.limits.decoded_bytes);
        bytes.map_err(|error| files::io_error("cannot read", &error).in_file(path))
    }

    /// Reads the bytes of a `.glb` or `.gltf` file, asking `resolver` for the files that it names.
    ///
    /// # Errors
    /// If it is not glTF 2.0, needs an extension that is not supported, exceeds a limit, or has
    /// geometry or a hierarchy that is missing or damaged.
    pub fn read(&self, file: impl Into<Vec<u8>>, resolver: &mut dyn Resolver) -> Result<Model> {
        let (data, source) = self.convert(file.into(), resolver)?;
        source.attach(data)
    }

    /// The files that a model names, for callers that must fetch them before [`Reader::read`],
    /// as in a browser. Each is a list of paths to try in turn until one exists.
    ///
    /// # Errors
    /// If `file` is not glTF that can be read.
    pub fn dependencies(&self, file: &[u8]) -> Result<Vec<Vec<String>>> {
        let (json, _) = document::parse(file, &Budget::new(self.limits), &mut Warnings::default())?;
        let root = At::root(&json);
        let users = root.items("buffers").chain(root.items("images"));
        let uris = users.filter_map(|user| user.value["uri"].as_str());
        let mut paths: Vec<_> = uris.map(|uri| files::paths(uri, self.reach)).collect();
        paths.retain(|paths| !paths.is_empty());
        paths.sort();
        paths.dedup();
        Ok(paths)
    }

    /// The real paths of the files that [`Reader::load`] would read, or that the model names and
    /// may not read. None is decoded, and what is missing is left out.
    #[cfg(not(target_family = "wasm"))]
    pub fn files(&self, path: impl AsRef<Path>) -> Vec<PathBuf> {
        use files::folder::{Folder, read_at_most};

        let path = path.as_ref();
        let Ok(mut folder) = Folder::around(path, self.reach) else { return Vec::new() };
        let (budget, mut warnings) = (Budget::new(self.limits), Warnings::default());
        // A pipe can be read only once.
        let file = path.is_file().then(|| read_at_most(path, self.limits.decoded_bytes).ok());
        let parsed = file.flatten().map(|file| document::parse(&file, &budget, &mut warnings));
        if let Some(Ok((json, _))) = parsed {
            folder.only_visits = true;
            let (root, mut files) = (At::root(&json), Files::new(&mut folder, self.reach, &budget));
            let users = root.items("buffers").chain(root.items("images"));
            let uris: Vec<_> = users.filter_map(|user| user.get("uri")).collect();
            uris.iter().for_each(|uri| _ = files.fetch(uri, &mut warnings));
            let stated =
                uris.iter().filter_map(|uri| uri.value.as_str()).flat_map(files::stated_paths);
            let beside = stated.map(|it| path.with_file_name("").join(it));
            folder.visited.extend(beside.filter_map(|it| it.canonicalize().ok()));
        }
        folder.visited.sort();
        folder.visited.dedup();
        folder.visited
    }

    /// Opens a PNG, JPEG, WebP or KTX2 file for use in a texture, within this reader's limits.
    ///
    /// # Errors
    /// If its header is not that of such an image, or it is too large.
    pub fn read_image(&self, name: &str, file: &[u8]) -> Result<Image> {
        let budget = Budget::new(self.limits);
        budget.receive(file.len())?;
        picture::open(name, file, &budget)
    }

    fn convert(&self, file: Vec<u8>, resolver: &mut dyn Resolver) -> Result<(ModelData, Source)> {
        let (budget, mut warnings) = (Budget::new(self.limits), Warnings::default());
        let mut files = Files::new(resolver, self.reach, &budget);
        let mut document = Document::open(file, &mut files, &budget, &mut warnings)?;
        if self.for_drawing {
            picture::decode_all(&mut document.images, &mut warnings);
        }
        let mut tangents = read::tangents::of_corners;
        Source::read(document, self.for_drawing.then_some(&mut tangents), (&budget, warnings))
    }
}
