//! From a document to a stage: first the models, then their edits, then the cloth.

mod cloths;

use drapery_cloth::Settings;
use drapery_gltf::Reader;
use drapery_scene::{Entity, Keep, Model, Transform, Visibility};
use drapery_stage::{Error, Floor, Result, Stage, Unit, builtin, ensure};
use glam::Affine3A;
use toml::Spanned;
use unicode_normalization::UnicodeNormalization;

use super::format::{
    Choice, ColliderEntry, Document, ModelEntry, NodeEntry, NodeRef, transform_of,
};
use super::text::unknown;
use super::values::{Level, Number, look_up};
use super::{Remainder, SceneFile};

struct Stager<'a> {
    file: &'a SceneFile,
    reader: &'a Reader,
    stage: Stage,
    /// The root of each `[[model]]`, and of each `[[collider]]` that is seen.
    models: Vec<Entity>,
    colliders: Vec<Option<Entity>>,
    hidden_colliders: Vec<ColliderEntry>,
}

pub(crate) fn stage(file: &SceneFile, reader: &Reader) -> Result<Stage> {
    let (stage, models, colliders, hidden_colliders) = Default::default();
    let mut stager = Stager { file, reader, stage, models, colliders, hidden_colliders };
    stager.run(&file.document).map_err(|error| file.fault(None, error))?;
    let Stager { mut stage, hidden_colliders, .. } = stager;
    stage.attach(Remainder { seconds: file.seconds, settle: file.settle, hidden_colliders });
    Ok(stage)
}

impl Stager<'_> {
    fn run(&mut self, document: &Document) -> Result<()> {
        for entry in &document.model {
            let root = self.on(entry, Self::add_model)?;
            self.models.push(root);
        }
        let unit = self.choose_unit()?;
        for (entry, &root) in document.model.iter().zip(&self.models) {
            let ModelEntry { position, rotation, scale, .. } = *entry.get_ref();
            let transform = transform_of(Transform::IDENTITY, (position, rotation, scale), unit);
            self.stage.scene_mut().set_transform(root, transform)?;
        }
        for entry in &document.collider {
            let root = self.on(entry, Self::add_collider)?;
            self.colliders.push(root);
        }
        self.edit_nodes(document)?;
        self.stage.step(0.0)?;
        self.configure(document)?;
        document.cloth.iter().try_for_each(|entry| self.on(entry, Self::add_cloth))
    }

    /// Does something with a value, and blames its line for any failure.
    fn on<V, T>(
        &mut self,
        value: &Spanned<V>,
        act: impl FnOnce(&mut Self, &V) -> Result<T>,
    ) -> Result<T> {
        act(self, value.get_ref()).map_err(|error| self.file.fault(Some(value.span().start), error))
    }

    /// The same for a value that may be absent.
    fn on_any<V, T>(
        &mut self,
        value: &Option<Spanned<V>>,
        act: impl FnOnce(&mut Self, &V) -> Result<T>,
    ) -> Result<Option<T>> {
        value.as_ref().map(|value| self.on(value, act)).transpose()
    }

    /// Guesses from the largest model as it is scaled, wherever the models are then put.
    fn choose_unit(&mut self) -> Result<Unit> {
        let sizes = self.models.iter().filter_map(|&root| self.stage.scene().subtree_bounds(root));
        let largest = sizes.map(|bounds| bounds.size().max_element()).reduce(f32::max);
        match self.file.unit {
            Some(unit) => self.stage.set_unit(unit)?,
            None => self.stage.assume_unit(largest.map_or(Unit::METRE, Unit::guess))?,
        }
        Ok(self.stage.unit())
    }

    fn configure(&mut self, document: &Document) -> Result<()> {
        let floor = document.floor.map(|level| match level {
            Level::Named(floor) => floor,
            Level::At(height) => Floor::At(height.0.in_units_of(self.stage.unit())),
        });
        self.stage.set_floor(floor.unwrap_or_default())?;
        self.set(&document.wind, |settings, wind| settings.wind = wind.vector())?;
        self.set(&document.gravity, |settings, gravity| settings.gravity = gravity.vector())?;
        self.set(&document.gustiness, |settings, share| settings.gustiness = share.0)?;
        self.set(&document.air_density, |settings, density| settings.air_density = density.0)?;
        self.set(&document.drag, |settings, rate| settings.drag = rate.0)?;
        self.set(&document.quality, |settings, quality| settings.quality = quality.0)?;
        self.stage.configure(|settings| {
            settings.self_collision = document.self_collision.unwrap_or(settings.self_collision);
            settings.tethers = document.tethers.unwrap_or(settings.tethers);
        })
    }

    fn set<V>(&mut self, value: &Option<Spanned<V>>, edit: fn(&mut Settings, &V)) -> Result<()> {
        self.on_any(value, |stager, value| stager.stage.configure(|s| edit(s, value))).map(drop)
    }

    /// Returns its root, if it is seen.
    fn add_collider(&mut self, entry: &ColliderEntry) -> Result<Option<Entity>> {
        let unit = self.stage.unit();
        if entry.is_hidden(unit)? {
            let shape = entry.barrier(unit)?;
            let rough = self.on_any(&entry.friction, |_, friction| {
                Ok(shape.clone().with_friction(friction.0)?)
            })?;
            self.hidden_colliders.push(entry.clone());
            return self.stage.add_barrier(rough.unwrap_or(shape)).map(|()| None);
        }
        let root = self.stage.add_model(&entry.model(unit)?);
        self.stage.scene_mut().set_transform(root, entry.transform(unit))?;
        self.set_friction(root, &entry.friction)?;
        Ok(Some(root))
    }

    fn set_friction(&mut self, entity: Entity, friction: &Option<Spanned<Number>>) -> Result<()> {
        let set = |stager: &mut Self, it: &Number| stager.stage.set_friction(entity, Some(it.0));
        self.on_any(friction, set).map(drop)
    }

    fn add_model(&mut self, entry: &ModelEntry) -> Result<Entity> {
        let model = match (&entry.file, &entry.builtin) {
            (Some(file), None) => {
                self.on(file, |stager, file| Ok(stager.reader.load(&file.0)?))?
            }
            (None, Some(name)) => {
                self.on(name, |_, name| look_up("built-in model", name, &builtin::ALL))?()
            }
            _ => return Err(Error::invalid("a model needs either `file` or `builtin`")),
        };
        let chosen = self.on_any(&entry.scene, |stager, index| {
            Ok(stager.stage.scene_mut().instantiate_scene(&model, index.0 as usize)?)
        })?;
        let root = chosen.unwrap_or_else(|| self.stage.add_model(&model));
        let variant = self.on_any(&entry.variant, |_, name| {
            position_of("variant", name, model.variants.iter().map(String::as_str))
        })?;
        let scene = self.stage.scene_mut();
        scene.set_variant(root, variant)?;
        scene.set_transform(
            root,
            transform_of(Transform::IDENTITY, (None, None, entry.scale), Unit::METRE),
        )?;
        if let Some(name) = &entry.name {
            scene.set_name(root, name)?;
        }
        self.set_friction(root, &entry.friction)?;
        self.animate(entry, &model, root)?;
        Ok(root)
    }

    fn animate(&mut self, entry: &ModelEntry, model: &Model, root: Entity) -> Result<()> {
        let clip = self.on_any(&entry.animation, |_, choice| {
            let names = model.clips.iter().map(|clip| clip.name.as_str());
            let (count, index) = match choice {
                Choice::Name(name) => (names.len(), position_of("animation", name, names)?),
                Choice::Index(index) => (names.len(), *index as usize),
            };
            let missing =
                || Error::invalid(format_args!("there is no animation {index} among {count}"));
            model.clips.get(index).ok_or_else(missing)
        })?;
        let Some(clip) = clip else {
            let is_timed = entry.time.is_some() || entry.speed.is_some() || entry.paused.is_some();
            return ensure(!is_timed, "`time`, `speed` and `paused` need an `animation`");
        };
        let player = self.stage.player_mut(root)?;
        player.speed = entry.speed.map_or(1.0, |speed| speed.0);
        player.play(clip);
        entry.time.inspect(|time| player.seek(time.0));
        if entry.paused == Some(true) {
            player.pause();
        }
        Ok(())
    }

    /// All are found and cut loose before any is attached, so that their order does not matter.
    fn edit_nodes(&mut self, document: &Document) -> Result<()> {
        let mut edits = Vec::new();
        for (model, root) in document.model.iter().zip(self.models.clone()) {
            for entry in &model.get_ref().node {
                edits.push((self.on(entry, |stager, entry| stager.node_of(root, entry))?, entry));
            }
        }
        for &(entity, entry) in &edits {
            self.on(entry, |stager, entry| stager.edit_node(entity, entry))?;
        }
        for &(entity, entry) in &edits {
            self.on_any(&entry.get_ref().parent, |stager, parent| {
                let parent = (!matches!(parent, NodeRef::Nothing {})).then(|| stager.find(parent));
                Ok(stager.stage.scene_mut().set_parent(entity, parent.transpose()?, Keep::Local)?)
            })?;
        }
        for (entity, entry) in edits {
            if entry.get_ref().removed == Some(true) && self.stage.scene().contains(entity) {
                self.stage.scene_mut().despawn(entity)?;
            }
        }
        Ok(())
    }

    /// With neither index nor name, an entry is about the model's root.
    fn node_of(&mut self, root: Entity, entry: &NodeEntry) -> Result<Entity> {
        if let Some(index) = entry.index {
            return self.node_at(root, index.0);
        }
        let named = self.on_any(&entry.name, |stager, name| {
            stager.named(name, stager.stage.scene().subtree(root).skip(1).collect())
        })?;
        Ok(named.unwrap_or(root))
    }

    fn edit_node(&mut self, entity: Entity, entry: &NodeEntry) -> Result<()> {
        let (unit, scene) = (self.stage.unit(), self.stage.scene_mut());
        if entry.parent.is_some() {
            scene.set_parent(entity, None, Keep::Local)?;
        }
        if let Some(matrix) = entry.matrix {
            scene
                .set_matrix(entity, Affine3A::from_cols_array(&matrix.0.map(|number| number.0)))?;
        }
        if let parts @ ((Some(_), ..) | (_, Some(_), _) | (.., Some(_))) =
            (entry.position, entry.rotation, entry.scale)
        {
            let start = scene.transform(entity).unwrap_or_default();
            scene.set_transform(entity, transform_of(start, parts, unit))?;
        }
        self.set_friction(entity, &entry.friction)?;
        self.show(entity, entry.hidden)
    }

    fn show(&mut self, entity: Entity, hidden: Option<bool>) -> Result<()> {
        let Some(hidden) = hidden else { return Ok(()) };
        let visibility = if hidden { Visibility::Hidden } else { Visibility::Visible };
        Ok(self.stage.scene_mut().set_visibility(entity, visibility)?)
    }

    fn find(&self, node: &NodeRef) -> Result<Entity> {
        let missing =
            |what: &str, index: u32| Error::invalid(format_args!("there is no {what} {index}"));
        match *node {
            NodeRef::Name(ref name) => self.named(name, self.stage.scene().entities().collect()),
            NodeRef::Node { model, index } => {
                let root =
                    *self.models.get(model as usize).ok_or_else(|| missing("model", model))?;
                index.map_or(Ok(root), |index| self.node_at(root, index))
            }
            NodeRef::Collider { collider } => {
                let root = self.colliders.get(collider as usize).copied().flatten();
                self.node_at(root.ok_or_else(|| missing("visible collider", collider))?, 0)
            }
            NodeRef::Nothing {} => Err(Error::invalid("expected a node")),
        }
    }

    fn node_at(&self, root: Entity, index: u32) -> Result<Entity> {
        let node =
            self.stage.scene().instantiation(root).and_then(|copy| copy.entity(index as usize));
        node.ok_or_else(|| Error::invalid(format_args!("the model shows no node {index}")))
    }

    /// A model's root takes its file's name, so it yields to a node of the same name.
    fn named(&self, name: &str, among: Vec<Entity>) -> Result<Entity> {
        let scene = self.stage.scene();
        let mut found = among.clone();
        found.retain(|&entity| scene.name(entity).is_some_and(|own| own.nfc().eq(name.nfc())));
        if found.len() > 1 {
            found.retain(|entity| !self.models.contains(entity));
        }
        match found[..] {
            [entity] => Ok(entity),
            [] => Err(Error::Invalid(unknown(
                "node",
                name,
                among.iter().filter_map(|&e| scene.name(e)),
            ))),
            _ => Err(Error::invalid(format_args!(
                "{} nodes are named `{name}`; choose one by its index, which `drapery inspect` shows",
                found.len()
            ))),
        }
    }
}

fn position_of<'a>(
    kind: &str,
    name: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize> {
    let exact = names.clone().position(|known| known.nfc().eq(name.nfc()));
    let similar = || names.clone().position(|known| known.trim().eq_ignore_ascii_case(name.trim()));
    exact.or_else(similar).ok_or_else(|| Error::Invalid(unknown(kind, name, names.clone())))
}
