//! A cloth's look, finish, stuffing and cords, as the keys of its entry.

use std::path::Path;

use drapery_cloth::Stuffing;
use drapery_scene::{Entity, Image};
use drapery_stage::{Cord, CordPath, Length, Look, Result, Size, Stage, Unit, ensure};
use toml::Spanned;

use crate::format::{ClothEntry, CordEntry, StuffingEntry, unplaced};
use crate::values::{Distance, Exactly, Extent, FilePath, Number, Spread, Word};

pub(super) fn metres(amount: f32) -> Length {
    Length { amount, unit: Some(Unit::METRE) }
}

fn file(image: &Option<Image>) -> Result<Option<Spanned<FilePath>>> {
    let Some(path) = image.as_ref().map(|image| Path::new(image.name())) else { return Ok(None) };
    ensure(path.is_file(), format_args!("the texture {} is not a file", path.display()))?;
    Ok(Some(unplaced(FilePath(path.to_owned()))))
}

pub(super) fn describe_images(entry: &mut ClothEntry, look: &Look) -> Result<()> {
    entry.texture = file(&look.texture)?;
    (entry.normal_map, entry.roughness_map) = (file(&look.normal_map)?, file(&look.roughness_map)?);
    match look.repeat {
        _ if look.images().next().is_none() => {}
        Some(size) => entry.repeat = Some(Extent(Size(size.to_array().map(metres)))),
        None => entry.tiling = Some(Spread(look.tiling.to_array().map(Number))),
    }
    Ok(())
}

pub(super) fn describe(entry: &mut ClothEntry, stage: &Stage, cloth: Entity) {
    let finish = stage.finish(cloth).unwrap_or_default();
    entry.smooth = finish.smooth.then_some(true);
    [entry.thickness, entry.hem, entry.fringe] =
        [finish.thickness, finish.hem, finish.fringe].map(|it| it.map(Distance::from));
    // A cushion that was emptied would otherwise be filled again.
    let empty = stage.sheet(cloth).filter(|it| it.outline.is_stuffed()).map(|_| Stuffing::gas(0.0));
    entry.stuffing = stage.stuffing(cloth).or(empty).map(|it| {
        unplaced(StuffingEntry {
            pressure: Some(Number(it.pressure)),
            loft: it.loft.map(|loft| Distance(metres(loft))),
            weight: Some(Number(it.weight)),
            gas: it.loft.is_none().then_some(true),
        })
    });
    entry.cord = stage.cords(cloth).map(|(_, it)| unplaced(cord(it))).collect();
}

fn cord(cord: Cord) -> CordEntry {
    let mut entry = CordEntry {
        radius: cord.radius.map(Distance::from),
        width: cord.width.map(Distance::from),
        color: cord.color.map(Word),
        tighten: Some(Exactly(cord.tighten.map(Number))),
        ..CordEntry::default()
    };
    match cord.path {
        CordPath::Round { center, girth } => {
            (entry.at, entry.girth) = (Some(center.into()), Some(girth.into()))
        }
        CordPath::Over(from, to) => (entry.from, entry.to) = (Some(from.into()), Some(to.into())),
        _ => {}
    }
    entry
}
