//! From a document to a stage: first the models, then their edits, then the cloth.

mod cloths;
mod finishes;
mod garments;
mod models;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use drapery_cloth::Settings;
use drapery_gltf::Reader;
use drapery_scene::{Aabb, Entity, Image, Model, Visibility};
use drapery_stage::{Error, Floor, Result, Stage, Unit, builtin};
use toml::Spanned;
use unicode_normalization::UnicodeNormalization;

use super::format::{ClothEntry, ColliderEntry, Document, NodeRef};
use super::keys;
use super::text::unknown;
use super::values::{Level, Number};
use super::{Remainder, SceneFile, Supplies};

struct Stager<'a> {
    file: &'a SceneFile,
    supplies: &'a Supplies,
    reader: &'a Reader,
    stage: Stage,
    /// The root of each `[[model]]`, and of each `[[collider]]` that is seen.
    models: Vec<Entity>,
    colliders: Vec<Option<Entity>>,
    hidden_colliders: Vec<ColliderEntry>,
    patterns: BTreeMap<Entity, ClothEntry>,
    /// What has been loaded, by its real path, so that each file is read and written once.
    loaded: HashMap<PathBuf, Model>,
    images: HashMap<PathBuf, Image>,
}

pub(crate) fn stage(file: &SceneFile, supplies: &Supplies, reader: &Reader) -> Result<Stage> {
    let (stage, models, colliders, hidden_colliders, patterns, loaded, images) = Default::default();
    let mut stager = Stager {
        file,
        supplies,
        reader,
        stage,
        models,
        colliders,
        hidden_colliders,
        patterns,
        loaded,
        images,
    };
    stager.run(&file.document).map_err(|error| file.fault(None, error))?;
    let Stager { mut stage, hidden_colliders, patterns, .. } = stager;
    stage.attach(Remainder {
        seconds: file.seconds,
        settle: file.settle,
        hidden_colliders,
        patterns,
    });
    Ok(stage)
}

impl Stager<'_> {
    fn run(&mut self, document: &Document) -> Result<()> {
        self.on_any(&document.time, |stager, time| stager.stage.set_time(time.0))?;
        for entry in &document.model {
            let root = self.on(entry, Self::add_model)?;
            self.models.push(root);
        }
        if document.model.is_empty() && document.cloth.iter().any(|it| it.get_ref().is_sewn()) {
            self.models.push(self.stage.add_model(&builtin::mannequin()));
        }
        self.give_roles(document)?;
        let unit = self.choose_unit()?;
        for (entry, root) in document.model.iter().zip(self.models.clone()) {
            self.place_model(entry.get_ref(), root, unit)?;
        }
        for entry in &document.collider {
            let root = self.on(entry, Self::add_seen_collider)?;
            self.colliders.push(root);
        }
        self.edit_nodes(document)?;
        self.stage.step(0.0)?;
        self.stage.recentre()?;
        document.collider.iter().try_for_each(|entry| self.on(entry, Self::add_hidden_collider))?;
        self.configure(document)?;
        self.add_cloths(&document.cloth)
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

    /// Guesses from the subject's share of the largest model, as that is scaled, wherever the models
    /// are then put.
    fn choose_unit(&mut self) -> Result<Unit> {
        let mut shares = HashMap::<_, Aabb>::new();
        for part in self.stage.subject().parts() {
            let root = self.stage.scene().instantiation(part.entity).map(|copy| copy.root());
            let share = shares.entry(root).or_default();
            *share = share.merge(part.bounds);
        }
        let largest = shares.values().map(|bounds| bounds.size().max_element()).reduce(f32::max);
        match self.file.unit {
            Some(unit) => self.stage.set_unit(unit)?,
            None => self.stage.assume_unit(largest.map_or(Unit::METRE, Unit::guess))?,
        }
        Ok(self.stage.unit())
    }

    fn configure(&mut self, document: &Document) -> Result<()> {
        let floor = document.floor.map(|level| match level {
            Level::Named(floor) => floor,
            Level::At(height) => {
                Floor::At(height.0.in_units_of(self.stage.unit()) - self.stage.origin().y)
            }
        });
        self.stage.set_floor(floor.unwrap_or_default())?;
        self.set(&document.wind, |settings, wind| settings.wind = wind.vector())?;
        self.on_any(&document.keys, |Self { stage, .. }, keys| {
            stage.set_wind_keys(Some(keys::wind(keys, stage.settings().wind)?))
        })?;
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

    fn add_hidden_collider(&mut self, entry: &ColliderEntry) -> Result<()> {
        let unit = self.stage.unit();
        if !entry.is_hidden(unit)? {
            return Ok(());
        }
        let entry = entry.seen_from(self.stage.origin(), unit);
        let (course, start) = (entry.course(unit)?, entry.transform(unit));
        let still = entry.barrier(start, unit)?;
        self.on_any(&entry.friction, |_, friction| Ok(still.with_friction(friction.0)?))?;
        self.hidden_colliders.push(entry.clone());
        let shape = move |transform| {
            let shape = entry.barrier(transform, unit)?;
            Ok(entry
                .friction
                .iter()
                .try_fold(shape, |shape, it| shape.with_friction(it.get_ref().0))?)
        };
        match course {
            Some(course) => {
                self.stage.add_moving_barrier(course.end(), move |time| shape(course.at(time)))
            }
            None => self.stage.add_barrier(shape(start)?),
        }
    }

    /// Returns its root, if it is seen.
    fn add_seen_collider(&mut self, entry: &ColliderEntry) -> Result<Option<Entity>> {
        let unit = self.stage.unit();
        if entry.is_hidden(unit)? {
            return Ok(None);
        }
        let root = self.stage.add_model(&entry.model(unit)?);
        self.stage.scene_mut().set_transform(root, entry.transform(unit))?;
        self.set_friction(root, &entry.friction)?;
        self.on_any(&entry.keys, |stager, _| {
            entry.course(unit)?.iter().try_for_each(|it| stager.stage.cue(root, &it.clip()?))
        })?;
        Ok(Some(root))
    }

    fn set_friction(&mut self, entity: Entity, friction: &Option<Spanned<Number>>) -> Result<()> {
        let set = |stager: &mut Self, it: &Number| stager.stage.set_friction(entity, Some(it.0));
        self.on_any(friction, set).map(drop)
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
