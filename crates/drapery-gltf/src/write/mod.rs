//! Writes a scene as one GLB.
//!
//! Each loaded model's document is copied whole, and then edited wherever the scene differs from
//! it. Anything else starts from empty JSON and is edited in the same way.

mod animation;
mod builder;
#[cfg(feature = "meshopt")]
mod compress;
mod credits;
mod embedded;
#[cfg(not(target_family = "wasm"))]
mod file;
mod finish;
mod geometry;
mod hierarchy;
mod material;
mod mesh;
mod node;
mod optics;
mod references;
mod transform;

use std::collections::{HashMap, HashSet};
#[cfg(not(target_family = "wasm"))]
use std::path::Path;
use std::sync::Arc;

#[doc(hidden)]
pub use animation::round_to_short;
use builder::{Builder, Offsets};
pub(crate) use builder::{entry, set, take};
use drapery_scene::{Clip, Curve, Entity, Instantiation, NodeProperty, Scene};
#[cfg(not(target_family = "wasm"))]
pub use file::{check_writable, real_path, write_atomically};
use serde_json::Value;

use crate::error::quote;
use crate::reader::Source;
use crate::{Result, extensions};

/// The scene as the bytes of a GLB file, with the default [`Writer`].
///
/// # Errors
/// As [`Writer::to_glb`].
pub fn to_glb(scene: &Scene) -> Result<Vec<u8>> {
    Writer::new(scene).to_glb()
}

/// Saves the scene as a GLB file, with the default [`Writer`].
///
/// # Errors
/// As [`Writer::save`].
#[cfg(not(target_family = "wasm"))]
pub fn save(scene: &Scene, path: impl AsRef<Path>) -> Result<()> {
    Writer::new(scene).save(path)
}

/// A scene as written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Glb {
    /// The file.
    pub bytes: Vec<u8>,
    /// What the scene's models held that the file does not.
    pub warnings: Vec<String>,
}

/// One animated value of an entity.
#[derive(Clone, Debug)]
pub struct Track {
    entity: Entity,
    property: NodeProperty,
    curve: Curve,
}

impl Track {
    /// `property` of `entity` follows `curve`, which must be as wide as the property.
    pub fn new(entity: Entity, property: NodeProperty, curve: Curve) -> Self {
        Self { entity, property, curve }
    }
}

/// The animation that tracks go into.
#[derive(Clone, Debug)]
enum Destination {
    New(String),
    Existing(Arc<Clip>),
}

/// Writes a scene as it now stands, with any animation that it does not hold itself.
///
/// Loaded models come through whole, with their animations, extras and unknown extensions. The
/// same scene always gives the same bytes.
#[derive(Clone)]
#[must_use]
pub struct Writer<'a> {
    scene: &'a Scene,
    additions: Vec<(Destination, Vec<Track>)>,
    compress: Option<finish::Compress>,
}

impl<'a> Writer<'a> {
    /// A writer of everything in `scene`.
    pub fn new(scene: &'a Scene) -> Self {
        Self { scene, additions: Vec::new(), compress: None }
    }

    /// Quantises the meshes and animations, and packs them with `EXT_meshopt_compression`, which
    /// a player must then support.
    #[cfg(feature = "meshopt")]
    pub fn compressed(self) -> Self {
        Self { compress: Some(Builder::compress), ..self }
    }

    /// Adds an animation.
    pub fn add_clip(mut self, name: &str, tracks: impl IntoIterator<Item = Track>) -> Self {
        self.additions.push((Destination::New(name.to_owned()), tracks.into_iter().collect()));
        self
    }

    /// Adds tracks to a clip of one of the scene's models, so that they play in step with it.
    pub fn extend_clip(
        mut self,
        clip: &Arc<Clip>,
        tracks: impl IntoIterator<Item = Track>,
    ) -> Self {
        self.additions.push((Destination::Existing(clip.clone()), tracks.into_iter().collect()));
        self
    }

    /// The bytes of the GLB file.
    ///
    /// # Errors
    /// If a number is not finite, an instance is sheared, a track fits nothing in the scene, or the
    /// file would exceed 4 GiB.
    pub fn to_glb(&self) -> Result<Vec<u8>> {
        self.write().map(|glb| glb.bytes)
    }

    /// The same, with a warning for each thing of a loaded model's that had to be dropped.
    ///
    /// # Errors
    /// As [`Writer::to_glb`].
    pub fn write(&self) -> Result<Glb> {
        let tracks = self.additions.iter().flat_map(|addition| &addition.1);
        let mut export = Export::new(self.scene, tracks.map(|track| track.entity).collect());
        let models = || self.scene.instantiations().map(Instantiation::model);
        let is_mixed = models().any(|model| Some(model) != models().next());
        for copy in self.scene.instantiations() {
            export.add_model(copy, is_mixed)?;
        }
        export.write_entities()?;
        export.write_animations(&self.additions)?;
        export.builder.finish(self.compress)
    }

    /// Saves the GLB file, as [`write_atomically`] does.
    ///
    /// # Errors
    /// As [`Writer::to_glb`], if the file cannot be written, or if it is one that a model in the
    /// scene was loaded from. Any earlier file is then as it was.
    #[cfg(not(target_family = "wasm"))]
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        self.check_path(path)?;
        write_atomically(path, &self.to_glb().map_err(|error| error.in_file(path))?)
    }

    /// Finds out, before long work, whether [`Writer::save`] could use `path`.
    ///
    /// # Errors
    /// As [`check_writable`], or if a model in the scene was loaded from that file.
    #[cfg(not(target_family = "wasm"))]
    pub fn check_path(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let mut inputs =
            self.scene.instantiations().flat_map(|copy| crate::source_files(copy.model()));
        let real = real_path(path);
        if inputs.any(|input| real_path(input) == real) {
            let cause = "the scene was loaded from this file, so it is not overwritten";
            return Err(crate::Error::new(crate::ErrorKind::Forbidden, cause).in_file(path));
        }
        check_writable(path)
    }
}

/// One copy of a model, as the file has it.
struct Placed<'a> {
    copy: &'a Instantiation,
    /// Where its document was appended; `None` for a model that was made in code.
    offsets: Option<Offsets>,
    /// The index in the file of each of its materials.
    materials: Vec<usize>,
}

/// The writing of one scene.
struct Export<'a> {
    scene: &'a Scene,
    builder: Builder,
    placed: Vec<Placed<'a>>,
    /// Indices into `placed`, by root.
    placements: HashMap<Entity, usize>,
    nodes: HashMap<Entity, usize>,
    written: mesh::Written,
    /// The entities that the caller's tracks move.
    animated: HashSet<Entity>,
    /// The nodes whose morph targets are no longer those that were loaded.
    reshaped: HashSet<usize>,
    /// The accessor of each run of key times, by its address, as baked tracks share theirs.
    times: HashMap<*const [f32], usize>,
    /// The cameras and lights written in place of each loaded one.
    successors: HashMap<(&'static str, usize), Vec<usize>>,
}

impl<'a> Export<'a> {
    fn new(scene: &'a Scene, animated: HashSet<Entity>) -> Self {
        let (placed, placements, nodes, written, reshaped, times, successors) = Default::default();
        let builder = Builder::new();
        Self {
            scene,
            builder,
            placed,
            placements,
            nodes,
            written,
            animated,
            reshaped,
            times,
            successors,
        }
    }

    /// `is_mixed` says whether the file also holds other models.
    fn add_model(&mut self, copy: &'a Instantiation, is_mixed: bool) -> Result<()> {
        let offsets = Source::of(copy.model()).map(|Source { document, .. }| {
            let (name, mut json) = (&copy.model().name, document.json.clone());
            if is_mixed {
                credits::separate(&mut json, name, &mut self.builder.document.json);
            }
            if self.builder.len(references::NODES) > 0 {
                self.warn_of_stale_indices(name, &json);
            }
            self.builder.append(name, json, document)
        });
        if let (None, Some(extras)) = (&offsets, &copy.model().extras) {
            self.builder.document.json["extras"] = extras.clone();
        }
        let materials = self.write_model_materials(copy, offsets.as_ref())?;
        self.placements.insert(copy.root(), self.placed.len());
        self.placed.push(Placed { copy, offsets, materials });
        Ok(())
    }

    /// A model that comes after another is renumbered, but for what is not understood.
    fn warn_of_stale_indices(&mut self, model: &str, json: &Value) {
        let used = json["extensionsUsed"].as_array().into_iter().flatten();
        for name in used.filter_map(Value::as_str).filter(|name| !extensions::is_known(name)) {
            let (name, model) = (quote(name), quote(model));
            let doubt = "is copied as it is, so any index in it may now mean another model's part";
            self.builder.warnings.add(format_args!("the extension {name} of {model} {doubt}"));
        }
    }

    /// Says that the file lacks `what` of `entity`'s.
    fn lose(&mut self, entity: Entity, what: &str) {
        let entity = self.describe(entity);
        self.builder.warnings.add(format_args!("{entity} is written without {what}"));
    }

    /// The copy of a model that `entity` belongs to.
    fn placement(&self, entity: Entity) -> Option<&Placed<'a>> {
        Some(&self.placed[*self.placements.get(&self.scene.instantiation(entity)?.root())?])
    }

    /// The node that `entity` was loaded as, and that node's index in the file.
    fn origin(&self, entity: Entity) -> Option<(&'a drapery_scene::Node, usize)> {
        let (placed, node) = (self.placement(entity)?, self.scene.source_node(entity)?);
        Some((&placed.copy.model().nodes[node], placed.offsets.as_ref()?[references::NODES] + node))
    }

    /// What a message calls `entity`.
    fn describe(&self, entity: Entity) -> String {
        match self.scene.name(entity) {
            Some(name) => format!("entity {}", quote(name)),
            None => format!("entity {}", entity.id()),
        }
    }
}
