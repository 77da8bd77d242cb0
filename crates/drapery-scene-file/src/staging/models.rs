//! The `[[model]]` entries and the edits to their nodes.

use std::path::Path;

use drapery_gltf::real_path;
use drapery_scene::{Entity, Keep, Model, Transform};
use drapery_stage::{Error, Result, Unit, builtin, ensure};
use glam::Affine3A;
use unicode_normalization::UnicodeNormalization;

use super::Stager;
use crate::format::{Choice, Document, ModelEntry, NodeEntry, NodeRef, ROLES, UPS, transform_of};
use crate::text::unknown;
use crate::values::look_up;

impl Stager<'_> {
    pub(super) fn load(&mut self, path: &Path) -> Result<Model> {
        let real = real_path(path);
        if !self.loaded.contains_key(&real) {
            self.loaded.insert(real.clone(), self.supplies.model(path, self.reader)?);
        }
        Ok(self.loaded[&real].clone())
    }

    /// Adds it at the origin, scaled and upright, as its unit is yet to be guessed.
    pub(super) fn add_model(&mut self, entry: &ModelEntry) -> Result<Entity> {
        let model = match (&entry.file, &entry.builtin) {
            (Some(file), None) => self.on(file, |stager, file| stager.load(&file.0))?,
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
        let up = self.on_any(&entry.up, |_, name| look_up("axis", name, &UPS))?.unwrap_or_default();
        let scene = self.stage.scene_mut();
        scene.set_variant(root, variant)?;
        let upright = Transform::from_rotation(up.rotation());
        scene.set_transform(root, transform_of(upright, (None, None, entry.scale), Unit::METRE))?;
        if let Some(name) = &entry.name {
            scene.set_name(root, name)?;
        }
        self.set_friction(root, &entry.friction)?;
        self.animate(entry, &model, root)?;
        Ok(root)
    }

    pub(super) fn place_model(
        &mut self,
        entry: &ModelEntry,
        root: Entity,
        unit: Unit,
    ) -> Result<()> {
        let upright = self.stage.scene().rotation(root).unwrap_or_default();
        let parts = (entry.position, entry.rotation, entry.scale);
        let mut transform = transform_of(Transform::IDENTITY, parts, unit);
        transform.rotation *= upright;
        Ok(self.stage.scene_mut().set_transform(root, transform)?)
    }

    pub(super) fn give_roles(&mut self, document: &Document) -> Result<()> {
        for (model, root) in document.model.iter().zip(self.models.clone()) {
            for entry in &model.get_ref().node {
                self.on_any(&entry.get_ref().role, |stager, name| {
                    let entity = stager.on(entry, |stager, entry| stager.node_of(root, entry))?;
                    stager.stage.set_role(entity, Some(look_up("role", name, &ROLES)?))
                })?;
            }
        }
        Ok(())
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
    pub(super) fn edit_nodes(&mut self, document: &Document) -> Result<()> {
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
