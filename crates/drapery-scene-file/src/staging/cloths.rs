//! The `[[cloth]]` entries and their pins.

use std::mem::{swap, take};

use drapery_cloth::Fabric;

use drapery_scene::{Aabb, Entity};
use drapery_stage::{Error, Height, Pin, Region, Result, SheetSpec, WearSpec, ensure};
use toml::Spanned;

use super::Stager;
use crate::format::rotation_of;
use crate::format::{CORNERS, ClothEntry, EDGES, OUTLINES, PAINTS, PROPERTIES, PinEntry};
use crate::keys;
use crate::text::unknown;
use crate::values::{Distance, look_up};

/// Each cloth is placed with all the earlier ones in mind, which past this many takes seconds.
const MOST_CLOTHS: usize = 2000;

impl Stager<'_> {
    pub(super) fn add_cloths(&mut self, entries: &[Spanned<ClothEntry>]) -> Result<()> {
        if let Some(extra) = entries.get(MOST_CLOTHS) {
            let cause = format!("a scene may have {MOST_CLOTHS} cloths at most");
            return self.on(extra, |_, _| Err(Error::Invalid(cause)));
        }
        let add_all =
            |stager: &mut Self| entries.iter().try_for_each(|it| stager.on(it, Self::add_cloth));
        if entries.len() < 2 {
            return add_all(self);
        }
        let mut stage = take(&mut self.stage);
        let outcome = stage.arrange(|draft| {
            swap(draft, &mut self.stage);
            let outcome = add_all(self);
            swap(draft, &mut self.stage);
            outcome
        });
        self.stage = stage;
        match outcome {
            // The solver has refused the lot, and only adding them one by one finds the line.
            Err(error) if !matches!(error, Error::SceneFile { .. }) => add_all(self),
            outcome => outcome,
        }
    }

    fn add_cloth(&mut self, entry: &ClothEntry) -> Result<()> {
        let (fabric, look) = (self.fabric(entry)?, self.look(entry)?);
        let (entities, look) = match entry.is_sewn() {
            true => (vec![self.sew(entry, fabric, look.unwrap_or_default())?], None),
            false => (self.make(entry, fabric)?, look),
        };
        for trim in entry.trims.iter().flatten() {
            self.on(trim, |stager, node| {
                let trim = stager.find(node)?;
                ensure(stager.stage.scene().mesh(trim).is_some(), "that node has no mesh")?;
                stager.stage.add_trim(entities[0], trim)
            })?;
        }
        for &entity in &entities {
            if let Some(name) = &entry.name {
                self.stage.scene_mut().set_name(entity, name)?;
            }
            if let Some(look) = &look {
                self.stage.set_look(entity, look.clone())?;
            }
            self.furnish(entity, entry)?;
            entry.layer.into_iter().try_for_each(|layer| self.stage.set_layer(entity, layer))?;
            self.on_any(&entry.folds, |stager, folds| {
                let origin = stager.stage.origin();
                stager
                    .stage
                    .set_folds(entity, folds.0.iter().map(|&point| point - origin).collect())
            })?;
            for pin in &entry.pin {
                self.on(pin, |stager, entry| {
                    let pin = stager.pin(entry)?;
                    stager.stage.pin(entity, pin)
                })?;
            }
            self.show(entity, entry.hidden)?;
        }
        Ok(())
    }

    fn make(&mut self, entry: &ClothEntry, fabric: Fabric) -> Result<Vec<Entity>> {
        let (mut spec, is_worn) = (self.sheet(entry)?, entry.wear == Some(true));
        ensure(!is_worn || entry.node.is_some(), "`wear` needs the `node` that is the garment")?;
        let ClothEntry { on, length, sleeve, ease, spacing, path_unit, seams, .. } = entry;
        let is_cut = [length, sleeve, ease, spacing].iter().any(|key| key.is_some());
        let cause = "it has a key of sewn garments, but no `garment`, `pattern` or panels";
        ensure(!is_cut && on.is_none() && path_unit.is_none() && seams.is_none(), cause)?;
        let mut wear = WearSpec::default();
        wear.resolution = spec.resolution.take_if(|_| is_worn);
        match (&entry.node, &entry.file) {
            (None, None) => Ok(vec![self.stage.add_sheet(spec, fabric)?]),
            (None, Some(file)) => self.on(file, |stager, file| {
                let model = stager.load(&file.0)?;
                stager.stage.drop_model(&model, spec, fabric)
            }),
            (Some(node), None) => self.on(node, |stager, node| {
                let cause =
                    "a node keeps its own shape and place, so it takes none of a sheet's keys";
                ensure(spec == SheetSpec::default(), cause)?;
                let entity = stager.find(node)?;
                ensure(stager.stage.scene().mesh(entity).is_some(), "that node has no mesh")?;
                match is_worn {
                    true => stager.stage.wear(entity, wear, fabric)?,
                    false => stager.stage.make_cloth(entity, fabric)?,
                }
                Ok(vec![entity])
            }),
            _ => Err(Error::invalid("a cloth takes `node` or `file`, not both")),
        }
    }

    pub(super) fn sheet(&mut self, entry: &ClothEntry) -> Result<SheetSpec> {
        let (unit, mut spec) = (self.stage.unit(), SheetSpec::default());
        let outline = self.on_any(&entry.shape, |_, name| {
            name.parse().or_else(|_| look_up("shape", name, &OUTLINES))
        })?;
        spec.outline = outline.unwrap_or_default();
        spec.size = entry.size.map(|size| size.0.in_units_of(unit));
        spec.resolution = entry.resolution.map(|cells| cells.0);
        let above = |gap: Distance| Height::Above(gap.0.in_units_of(unit));
        spec.height = entry.drop_height.map_or(spec.height, above);
        spec.rotation = entry.rotation.map_or(spec.rotation, rotation_of);
        spec.curl = entry.curl.map_or(spec.curl, |degrees| degrees.0.to_radians());
        spec.gather = entry.gather.map_or(spec.gather, |share| share.0);
        spec.pleats = entry.pleats.map_or(spec.pleats, |count| count.0);
        spec.fold = entry.fold.map_or(spec.fold, |layers| layers.0.map(|it| it.0));
        spec.toss = entry.toss.map(|seed| seed.0);
        let placed = self.on_any(&entry.position, |_, position| {
            let is_clear = position.len() != 3 || entry.drop_height.is_none();
            ensure(is_clear, "a position with a Y leaves nothing for `drop_height` to decide")?;
            spec.placed(&position.iter().map(|at| at.0.in_units_of(unit)).collect::<Vec<_>>())
        })?;
        Ok(placed.unwrap_or(spec).moved(-self.stage.origin()))
    }

    fn fabric(&mut self, entry: &ClothEntry) -> Result<Fabric> {
        let preset =
            self.on_any(&entry.fabric, |_, name| look_up("fabric", name, Fabric::PRESETS))?;
        let usual = if entry.wear == Some(true) { Fabric::COSTUME } else { Fabric::default() };
        let mut fabric = preset.unwrap_or(usual);
        for (key, value) in entry.physics.iter().flatten() {
            self.on(value, |_, value| {
                let known = PROPERTIES.iter().find(|property| property.0 == key);
                let wrong =
                    || Error::Invalid(unknown("key", key, PROPERTIES.map(|property| property.0)));
                *known.ok_or_else(wrong)?.1(&mut fabric) = value.0;
                Ok(fabric.validate()?)
            })?;
        }
        Ok(fabric)
    }

    fn pin(&mut self, entry: &PinEntry) -> Result<Pin> {
        let (unit, origin) = (self.stage.unit(), self.stage.origin());
        let regions = [
            self.on_any(&entry.edge, |_, name| look_up("edge", name, &EDGES))?.map(Region::Edge),
            self.on_any(&entry.corner, |_, name| look_up("corner", name, &CORNERS))?
                .map(|(a, b)| Region::Corner(a, b)),
            self.on_any(&entry.color, |_, name| look_up("channel", name, &PAINTS))?
                .map(Region::Painted),
            entry.region.map(|ends| {
                Region::Box(Aabb::from_points(ends.0.map(|p| p.in_units_of(unit) - origin)))
            }),
            entry
                .vertices
                .as_ref()
                .map(|all| Region::Vertices(all.iter().map(|v| v.0 as usize).collect())),
            (entry.all == Some(true)).then_some(Region::All),
        ];
        let mut regions = regions.into_iter().flatten();
        let (Some(region), None) = (regions.next(), regions.next()) else {
            return Err(Error::invalid(
                "a pin needs just one of edge, corner, box, color, vertices and all",
            ));
        };
        let mut pin = Pin::new(region);
        pin.to = self.on_any(&entry.to, |stager, node| stager.find(node))?;
        pin.max_distance = entry.max_distance.map(|distance| distance.0.in_units_of(unit));
        (pin.snap, pin.color_set) =
            (entry.snap == Some(true), entry.color_set.map(|set| set.0 as usize));
        ensure(pin.color_set.is_none() || entry.color.is_some(), "`color_set` needs a `color`")?;
        (pin.hold, pin.release) = (entry.hold.map_or(0.0, |it| it.0), entry.release.map(|it| it.0));
        pin.rings = entry.rings.map_or(0, |count| count.0);
        pin.keys = self.on_any(&entry.keys, |_, keys| {
            ensure(
                keys.iter().all(|key| key.turn.is_none()),
                "a pin cannot turn; pin it to a collider that does",
            )?;
            keys::offsets(keys, unit)
        })?;
        Ok(pin)
    }
}
