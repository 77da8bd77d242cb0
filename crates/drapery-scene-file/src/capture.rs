//! From a stage to a document. Whatever is as it would be anyway is left out.

mod finishes;

use std::collections::BTreeMap;
use std::sync::Arc;

use drapery_cloth::{Fabric, Settings};
use drapery_scene::{Entity, Instantiation, LocalTransform, Scene, Target, Transform, Visibility};
use drapery_stage::{Design, builtin, ensure};
use drapery_stage::{Error, Floor, Height, Outline, Pin, Region, Result, SheetSpec, Size, Stage};
use glam::Vec3;
use unicode_normalization::UnicodeNormalization;

use super::Remainder;
use super::format::*;
use super::values::{Distance, Exactly, Extent, FilePath, Level, Number, Point, Points, Spread};
use super::values::{Triple, Whole, Word, name_of};

struct Capture<'a> {
    stage: &'a Stage,
    models: Vec<&'a Instantiation>,
    colliders: Vec<(&'a Instantiation, &'a ColliderEntry)>,
}

pub(crate) fn document(stage: &Stage) -> Result<Document> {
    let mut capture = Capture { stage, models: Vec::new(), colliders: Vec::new() };
    let cords = Vec::from_iter(stage.cloths().flat_map(|cloth| stage.cords(cloth)).map(|it| it.0));
    for copy in stage.scene().instantiations().filter(|copy| !cords.contains(&copy.root())) {
        match copy.model().source.as_ref().and_then(|source| source.downcast_ref()) {
            Some(entry) => capture.colliders.push((copy, entry)),
            None => capture.models.push(copy),
        }
    }
    let (scene, remainder) =
        (stage.scene(), stage.attachment::<Remainder>().cloned().unwrap_or_default());
    let rings = Vec::from_iter(stage.cloths().filter_map(|cloth| stage.rings(cloth)));
    let is_known = |entity| {
        scene.instantiation(entity).is_some() || stage.is_cloth(entity) || rings.contains(&entity)
    };
    let has_no_file = !scene.drawables().all(|drawable| is_known(drawable.entity()))
        || stage.barriers().len() != remainder.hidden_colliders.len();
    ensure(!has_no_file, "a scene file cannot hold a mesh or a barrier that was made in code")?;

    let mut document = weather(stage, &remainder);
    for copy in &capture.models {
        document.model.push(unplaced(capture.model(copy)?));
    }
    let seen = capture.colliders.iter().filter_map(|&(copy, entry)| capture.collider(copy, entry));
    document.collider = seen.chain(remainder.hidden_colliders).map(unplaced).collect();
    for entity in stage.cloths().filter(|&cloth| stage.host(cloth).is_none()) {
        document.cloth.push(unplaced(capture.cloth(entity, remainder.patterns.get(&entity))?));
    }
    Ok(document)
}

fn unless<T: PartialEq>(usual: T, value: T) -> Option<T> {
    (value != usual).then_some(value)
}

fn weather(stage: &Stage, remainder: &Remainder) -> Document {
    let (now, usual) = (stage.settings(), Settings::default());
    let number = |usual, value| unless(usual, value).map(Number).map(unplaced);
    let vector = |usual: Vec3, value| unless(usual, value).map(Triple::from).map(unplaced);
    Document {
        unit: Some(Word(stage.unit())),
        seconds: remainder.seconds.map(Number).map(unplaced),
        settle: remainder.settle.map(Number).map(unplaced),
        // Models may have moved since the floor was laid under them.
        floor: Some(match (stage.floor(), stage.floor_level()) {
            (Floor::At(y), _) | (_, Some(y)) => Level::At(y.into()),
            (floor, None) => Level::Named(floor),
        }),
        time: stage.has_cues().then(|| unplaced(Number(stage.time()))),
        wind: vector(usual.wind, now.wind),
        keys: stage.wind_keys().map(|keys| {
            unplaced(
                keys.iter()
                    .map(|(time, wind)| WindKey {
                        time: Some(Number(time)),
                        wind: Some(wind.into()),
                    })
                    .collect(),
            )
        }),
        gravity: vector(usual.gravity, now.gravity),
        gustiness: number(usual.gustiness, now.gustiness),
        air_density: number(usual.air_density, now.air_density),
        drag: number(usual.drag, now.drag),
        quality: number(usual.quality, now.quality),
        self_collision: unless(usual.self_collision, now.self_collision),
        tethers: unless(usual.tethers, now.tethers),
        ..Document::default()
    }
}

/// The parts of `now` that are not those of `usual`.
fn parts(
    usual: Transform,
    now: Transform,
) -> (Option<Point>, Option<Triple>, Option<Spread<Number, 3>>) {
    let angles = |rotation| angles_of(rotation).unwrap_or(Vec3::ZERO.into());
    (
        unless(usual.translation, now.translation).map(Point::from),
        unless(usual.rotation, now.rotation).map(angles),
        unless(usual.scale, now.scale).map(|scale| Spread(scale.to_array().map(Number))),
    )
}

impl Capture<'_> {
    fn model(&self, copy: &Instantiation) -> Result<ModelEntry> {
        let (scene, model, root) = (self.stage.scene(), copy.model(), copy.root());
        let builtin = builtin::name_of(model);
        #[cfg(not(target_family = "wasm"))]
        let file = drapery_gltf::source_files(model).first();
        #[cfg(target_family = "wasm")]
        let file = None::<&std::path::PathBuf>;
        let cause =
            format_args!("the model \"{}\" came from no file that could be named", model.name);
        ensure(file.is_some() || builtin.is_some(), cause)?;
        let (position, rotation, scale) =
            parts(Transform::IDENTITY, scene.transform(root).unwrap_or_default());
        let shown =
            copy.scene_index().and_then(|index| unless(model.default_scene.unwrap_or(0), index));
        let mut entry = ModelEntry {
            file: file.map(|path| unplaced(FilePath(path.clone()))),
            builtin: builtin.map(|name| unplaced(name.to_owned())),
            name: scene.name(root).and_then(|name| unless(&*model.name, name)).map(str::to_owned),
            scene: shown.map(|index| unplaced(Whole(index as u32))),
            variant: copy.variant().map(|index| unplaced(model.variants[index].clone())),
            position,
            rotation,
            scale,
            friction: self.stage.friction(root).map(Number).map(unplaced),
            ..ModelEntry::default()
        };
        if let Some(player) = self.stage.player(root)
            && let Some(clip) = player.clip()
            && let Some(index) = model.clips.iter().position(|known| Arc::ptr_eq(known, clip))
        {
            entry.animation = Some(unplaced(Choice::Index(index as u32)));
            entry.time = unless(0.0, player.time()).map(Number);
            entry.speed = unless(1.0, player.speed).map(Number);
            entry.paused = unless(false, !player.is_playing());
        }
        for index in std::iter::once(None).chain((0..model.nodes.len()).map(Some)) {
            entry.node.extend(self.node(copy, index)?.map(unplaced));
        }
        Ok(entry)
    }

    /// What was edited on one of a model's nodes, or with `None` on its root.
    fn node(&self, copy: &Instantiation, index: Option<usize>) -> Result<Option<NodeEntry>> {
        let (scene, model) = (self.stage.scene(), copy.model());
        let mut entry =
            NodeEntry { index: index.map(|index| Whole(index as u32)), ..Default::default() };
        let first_parent = index.and_then(|index| match model.parent(index) {
            Some(parent) => copy.entity(parent),
            None => copy
                .scene_index()
                .is_none_or(|s| model.scenes[s].roots.contains(&index))
                .then(|| copy.root()),
        });
        let Some(entity) = index.map_or(Some(copy.root()), |index| copy.entity(index)) else {
            return Ok(first_parent.map(|_| NodeEntry { removed: Some(true), ..entry }));
        };
        // A joint from outside the model's scene has a parent that the file never gave it.
        if scene.parent(entity) != first_parent.or(index.map(|_| copy.root())) {
            let parent =
                scene.parent(entity).map_or(Ok(NodeRef::Nothing {}), |p| self.reference(p));
            entry.parent = Some(unplaced(parent?));
        }
        let node = index.map(|index| &model.nodes[index]);
        let was_shown = node.map_or(Visibility::Visible, |node| node.visibility);
        entry.hidden = unless(Some(was_shown), scene.visibility(entity))
            .map(|now| now == Some(Visibility::Hidden));

        let clip = self.stage.player(entity).and_then(|player| player.clip());
        let mut targets = clip.iter().flat_map(|clip| &clip.channels).map(|channel| channel.target);
        let is_animated =
            targets.any(|target| matches!(target, Target::Node(n, _) if Some(n) == index));
        if !is_animated {
            describe_move(&mut entry, node.map(|node| node.transform), scene, entity);
        }
        entry.friction = index.and(self.stage.friction(entity)).map(Number).map(unplaced);
        entry.role = self.stage.role(entity).and_then(|role| name_of(role, &ROLES)).map(unplaced);
        let NodeEntry { parent, position, rotation, scale, matrix, friction, role, hidden, .. } =
            &entry;
        let is_moved =
            position.is_some() || rotation.is_some() || scale.is_some() || matrix.is_some();
        let is_marked = friction.is_some() || role.is_some() || hidden.is_some();
        Ok((is_moved || is_marked || parent.is_some()).then_some(entry))
    }

    /// `None` if it was removed or hidden, since it is then not solid either.
    fn collider(&self, copy: &Instantiation, entry: &ColliderEntry) -> Option<ColliderEntry> {
        let entity = copy.entity(0).filter(|&entity| self.stage.scene().is_shown(entity))?;
        // Keys move the node, and leave the root where it started.
        let placed = if entry.keys.is_some() { copy.root() } else { entity };
        let (position, rotation, scale) =
            parts(Transform::IDENTITY, self.stage.scene().world_transform(placed)?);
        let friction = self.stage.inherited_friction(entity).map(Number).map(unplaced);
        Some(ColliderEntry { position, rotation, scale, friction, ..entry.clone() })
    }

    fn reference(&self, entity: Entity) -> Result<NodeRef> {
        let scene = self.stage.scene();
        let root = scene.instantiation(entity).map(Instantiation::root);
        let index = scene.source_node(entity).map(|index| index as u32);
        let mut colliders =
            self.colliders.iter().filter(|&&(copy, entry)| self.collider(copy, entry).is_some());
        if let Some(name) = self.lasting_name(entity) {
            Ok(NodeRef::Name(name.to_owned()))
        } else if let Some(model) = self.models.iter().position(|copy| Some(copy.root()) == root) {
            Ok(NodeRef::Node { model: model as u32, index })
        } else if let Some(collider) = colliders.position(|(copy, _)| Some(copy.root()) == root) {
            Ok(NodeRef::Collider { collider: collider as u32 })
        } else {
            Err(Error::invalid("a scene file can attach things only to models and colliders"))
        }
    }

    /// A name that will find only this entity when its model is loaded afresh.
    fn lasting_name(&self, entity: Entity) -> Option<&str> {
        let scene = self.stage.scene();
        let node = &scene.instantiation(entity)?.model().nodes[scene.source_node(entity)?];
        let name = scene.name(entity).filter(|&name| name == node.name)?;
        let nodes = scene.instantiations().flat_map(|copy| &copy.model().nodes);
        let namesakes = nodes.filter(|node| node.name.nfc().eq(name.nfc())).count();
        (namesakes == 1 && scene.find_all(name).count() == 1).then_some(name)
    }

    fn cloth(&self, entity: Entity, pattern: Option<&ClothEntry>) -> Result<ClothEntry> {
        let stage = self.stage;
        let fabric = stage.fabric(entity).ok_or(Error::NotCloth(entity))?;
        let mut entry = match stage.sheet(entity) {
            Some(spec) => self.sheet(entity, spec),
            None if stage.garment(entity).is_some() => self.garment(entity, pattern)?,
            None => {
                ClothEntry { node: Some(unplaced(self.reference(entity)?)), ..Default::default() }
            }
        };
        if let Some(spec) = stage.worn(entity) {
            (entry.wear, entry.resolution) = (Some(true), spec.resolution.map(Whole));
        }
        for trim in stage.cloths().filter(|&trim| stage.host(trim) == Some(entity)) {
            entry.trims.get_or_insert_default().push(unplaced(self.reference(trim)?));
        }
        describe_fabric(&mut entry, fabric);
        // A garment would otherwise be given the layer above the last.
        entry.layer = stage.layer(entity).filter(|&layer| layer != 0 || entry.is_sewn());
        if let Some(look) = stage.look(entity).or(stage.sewn_from(entity).map(|it| &it.2.look)) {
            let own_mesh = entry.node.is_some().then(|| look.color_of(fabric));
            entry.color = look.color.or(own_mesh).map(Word);
            finishes::describe_images(&mut entry, look)?;
        }
        finishes::describe(&mut entry, stage, entity);
        entry.folds = stage.folds(entity).map(Points).map(unplaced);
        for (pin, held) in stage.pins(entity).zip(stage.held_vertices(entity)) {
            entry.pin.push(unplaced(self.pin(entity, pin, held)?));
        }
        Ok(entry)
    }

    /// `pattern` is the entry that it was read from, if that has panels of its own.
    fn garment(&self, entity: Entity, pattern: Option<&ClothEntry>) -> Result<ClothEntry> {
        let (wearer, design, spec) = self.stage.sewn_from(entity).ok_or(Error::NotCloth(entity))?;
        let distance = |amount: f32| Distance(finishes::metres(amount));
        let mut entry = ClothEntry {
            name: self.stage.scene().name(entity).map(str::to_owned),
            on: Some(unplaced(self.reference(wearer)?)),
            spacing: Some(distance(spec.spacing)),
            ..ClothEntry::default()
        };
        match (design, pattern.cloned()) {
            (_, Some(ClothEntry { pattern, path_unit, seams, panel, .. })) => {
                entry = ClothEntry { pattern, path_unit, seams, panel, ..entry };
            }
            (Design::Block(block, style), _) => {
                entry.garment = Some(unplaced(block.name().to_owned()));
                [entry.length, entry.sleeve, entry.ease] =
                    [style.length, style.sleeve, style.ease].map(|it| it.map(distance));
            }
            _ => {
                let file = self.stage.garment(entity).and_then(|garment| garment.file.clone());
                let cause = "a scene file cannot hold a pattern that was made in code";
                entry.pattern =
                    Some(unplaced(FilePath(file.ok_or_else(|| Error::invalid(cause))?)));
            }
        }
        Ok(entry)
    }

    fn pin(&self, cloth: Entity, pin: &Pin, held: Vec<usize>) -> Result<PinEntry> {
        let carrier = pin.to.filter(|&to| to != cloth && self.stage.scene().contains(to));
        let mut entry = PinEntry {
            to: carrier.map(|to| self.reference(to)).transpose()?.map(unplaced),
            max_distance: pin.max_distance.map(Distance::from),
            snap: pin.snap.then_some(true),
            color_set: pin.color_set.map(|set| Whole(set as u32)),
            hold: unless(0.0, pin.hold).map(Number),
            release: pin.release.map(Number),
            rings: unless(0, pin.rings).map(Whole),
            keys: pin.keys.as_ref().map(|keys| {
                unplaced(
                    keys.iter()
                        .map(|(time, offset)| MoveKey {
                            time: Some(Number(time)),
                            offset: Some(offset.into()),
                            turn: None,
                        })
                        .collect(),
                )
            }),
            ..PinEntry::default()
        };
        match pin.region {
            Region::All => entry.all = Some(true),
            Region::Edge(edge) => entry.edge = name_of(edge, &EDGES).map(unplaced),
            Region::Painted(paint) => entry.color = name_of(paint, &PAINTS).map(unplaced),
            Region::Corner(a, b) => {
                entry.corner =
                    name_of((a, b), &CORNERS).or(name_of((b, a), &CORNERS)).map(unplaced);
            }
            // A box would hold other vertices now that things have moved.
            _ => entry.vertices = Some(held.into_iter().map(|v| Whole(v as u32)).collect()),
        }
        Ok(entry)
    }

    /// Where the sheet's entity has been moved, its starting place has moved with it.
    fn sheet(&self, entity: Entity, spec: SheetSpec) -> ClothEntry {
        let (scene, usual) = (self.stage.scene(), SheetSpec::default());
        let world = scene.world_transform(entity).unwrap_or_default();
        let over = spec.over.unwrap_or_default();
        let y = if let Height::At(y) = spec.height { y } else { 0.0 };
        let center = world.transform_point(Vec3::new(over.x, y, over.y));
        ClothEntry {
            name: scene.name(entity).map(str::to_owned),
            shape: unless(Outline::Rectangle, spec.outline)
                .and_then(|o| name_of(o, &OUTLINES))
                .map(unplaced),
            size: spec.size.map(|size| Extent(Size(size.to_array().map(Into::into)))),
            resolution: spec.resolution.map(Whole),
            position: Some(unplaced(Point::from(center).0.to_vec())),
            rotation: angles_of(world.rotation * spec.rotation),
            curl: unless(usual.curl, spec.curl).map(|curl| Number(curl.to_degrees())),
            gather: unless(usual.gather, spec.gather).map(Number),
            pleats: unless(usual.pleats, spec.pleats).map(Whole),
            fold: unless(usual.fold, spec.fold).map(|layers| Exactly(layers.map(Whole))),
            toss: spec.toss.map(Whole),
            hidden: unless(false, !scene.is_shown(entity)),
            ..ClothEntry::default()
        }
    }
}

/// Names the preset that `fabric` started from, and lists the differences.
fn describe_fabric(entry: &mut ClothEntry, mut fabric: Fabric) {
    let mut preset = Fabric::named(fabric.name).unwrap_or_default();
    entry.fabric = Some(unplaced(preset.name.to_owned()));
    let changed = PROPERTIES.iter().filter_map(|&(key, field)| {
        let value = unless(*field(&mut preset), *field(&mut fabric))?;
        Some((key.to_owned(), unplaced(Number(value))))
    });
    entry.physics = Some(changed.collect::<BTreeMap<_, _>>()).filter(|all| !all.is_empty());
}

/// Notes how the entity differs from `old`, its node's transform. A model's root has no node, and
/// only a matrix is noted for it, since its `[[model]]` holds the rest.
fn describe_move(
    entry: &mut NodeEntry,
    old: Option<LocalTransform>,
    scene: &Scene,
    entity: Entity,
) {
    let matrix = scene.matrix(entity).unwrap_or_default();
    match (old, scene.local_transform(entity)) {
        (Some(LocalTransform::Matrix(old)), _) if old.abs_diff_eq(matrix, 1e-6) => {}
        (None, Some(LocalTransform::Parts(_))) => {}
        (Some(LocalTransform::Parts(old)), Some(LocalTransform::Parts(new))) => {
            let is_turned = !old.rotation.normalize().abs_diff_eq(new.rotation, 1e-6);
            let old = Transform { rotation: if is_turned { old } else { new }.rotation, ..old };
            (entry.position, entry.rotation, entry.scale) = parts(old, new);
        }
        _ => entry.matrix = Some(Exactly(matrix.to_cols_array().map(Number))),
    }
}
