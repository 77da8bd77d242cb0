//! What a `[[cloth]]` has besides its shape and fabric: its look, finish, stuffing and cords.

use std::path::Path;

use drapery_cloth::Stuffing;
use drapery_gltf::real_path;
use drapery_scene::{Aabb, Entity, Image};
use drapery_stage::{Cord, CordPath, Error, Finish, Look, Result, ensure};

use super::Stager;
use crate::format::{ClothEntry, CordEntry, StuffingEntry};

use crate::values::{Distance, Point};

impl Stager<'_> {
    /// `None` if the entry says nothing of it.
    pub(super) fn look(&mut self, entry: &ClothEntry) -> Result<Option<Look>> {
        let (unit, mut look) = (self.stage.unit(), Look::default());
        look.color = entry.color.map(|color| color.0);
        look.texture = self.on_any(&entry.texture, |stager, path| stager.image(&path.0))?;
        look.normal_map = self.on_any(&entry.normal_map, |stager, path| stager.image(&path.0))?;
        look.roughness_map =
            self.on_any(&entry.roughness_map, |stager, path| stager.image(&path.0))?;
        let has_image = look.images().next().is_some();
        ensure(has_image || entry.tiling.is_none(), "`tiling` needs a `texture`")?;
        ensure(has_image || entry.repeat.is_none(), "`repeat` needs a `texture`")?;
        ensure(
            entry.tiling.is_none() || entry.repeat.is_none(),
            "a cloth takes `tiling` or `repeat`, not both",
        )?;
        look.tiling = entry.tiling.map_or(look.tiling, |n| n.0.map(|n| n.0).into());
        look.repeat = entry.repeat.map(|size| size.0.in_units_of(unit) * unit.metres());
        Ok((look != Look::default()).then_some(look))
    }

    fn image(&mut self, path: &Path) -> Result<Image> {
        let real = real_path(path);
        if !self.images.contains_key(&real) {
            self.images.insert(real.clone(), self.supplies.image(path, self.reader)?);
        }
        Ok(self.images[&real].clone())
    }

    pub(super) fn furnish(&mut self, cloth: Entity, entry: &ClothEntry) -> Result<()> {
        let mut finish = Finish::default();
        finish.smooth = entry.smooth == Some(true);
        [finish.thickness, finish.hem, finish.fringe] =
            [entry.thickness, entry.hem, entry.fringe].map(|it| self.length(it));
        if finish != Finish::default() {
            self.stage.set_finish(cloth, finish)?;
        }
        self.on_any(&entry.stuffing, |stager, entry| stager.stuff(cloth, entry))?;
        entry
            .cord
            .iter()
            .try_for_each(|cord| self.on(cord, |stager, entry| stager.tie(cloth, entry)))
    }

    fn length(&self, distance: Option<Distance>) -> Option<f32> {
        distance.map(|it| it.0.in_units_of(self.stage.unit()))
    }

    /// What is not said is as the cloth has it, or else a filling that is a little fuller than the cloth.
    fn stuff(&mut self, cloth: Entity, entry: &StuffingEntry) -> Result<()> {
        let metres = self.stage.unit().metres();
        let (loft, is_gas) =
            (self.length(entry.loft).map(|it| it * metres), entry.gas == Some(true));
        ensure(!is_gas || loft.is_none(), "a gas has no loft")?;
        let thickness =
            Aabb::from_points(self.stage.folds(cloth).unwrap_or_default()).size().min_element();
        let filling = || Stuffing::filling(loft.unwrap_or(1.5 * thickness * metres));
        let mut stuffing = if is_gas {
            Stuffing::gas(100.0)
        } else {
            self.stage.stuffing(cloth).unwrap_or_else(filling)
        };
        stuffing.loft = loft.or(stuffing.loft);
        stuffing.pressure = entry.pressure.map_or(stuffing.pressure, |it| it.0);
        stuffing.weight = entry.weight.map_or(stuffing.weight, |it| it.0);
        self.stage.set_stuffing(cloth, Some(stuffing))
    }

    fn tie(&mut self, cloth: Entity, entry: &CordEntry) -> Result<()> {
        let place = |point: Point| point.in_units_of(self.stage.unit()) - self.stage.origin();
        let mut cord =
            Cord::new(match (entry.at, self.length(entry.girth), entry.from, entry.to) {
                (Some(at), Some(girth), None, None) => CordPath::Round { center: place(at), girth },
                (None, None, Some(from), Some(to)) => CordPath::Over(place(from), place(to)),
                _ => {
                    return Err(Error::invalid(
                        "a cord needs either `at` and `girth`, or `from` and `to`",
                    ));
                }
            });
        (cord.radius, cord.width) = (self.length(entry.radius), self.length(entry.width));
        cord.color = entry.color.map(|color| color.0);
        cord.tighten = entry.tighten.map_or(cord.tighten, |times| times.0.map(|it| it.0));
        self.stage.tie(cloth, cord).map(drop)
    }
}
