//! The scene as the cloth feels it.

use std::collections::BTreeMap;

use drapery_cloth::{Collider, ColliderId, Colliders, FRAME};
use drapery_scene::{Aabb, Drawable, Entity, Revision, WorldTriangles};

use super::edition::Edition;
use super::vicinity::{Crop, Placed, Vicinity, check_count};
use super::{Floor, Set};
use crate::error::Result;

/// How far a floor that follows the scene stays below cloth that starts lowest, in metres.
const FLOOR_CLEARANCE: f32 = 0.01;
/// The vicinity must hold the cloth's path for this long, as the GPU's positions are two frames old.
const SOON: f32 = 3.0 * FRAME;
/// A new vicinity holds it for this long.
const LATER: f32 = 6.0 * FRAME;

/// A box for each of the cloth's triangles, in the scene's space, that holds it for so many seconds
/// at its present speed.
pub(super) type Path<'a> = &'a dyn Fn(f32) -> Vec<Aabb>;

/// A collider for every solid mesh near the cloth, for the floor, and for each barrier.
#[derive(Clone, Debug, Default)]
pub(super) struct Solids {
    pub colliders: Colliders,
    /// With its Y in scene units.
    floor: Option<(ColliderId, f32)>,
    pub barriers: Vec<ColliderId>,
    meshes: BTreeMap<Entity, Solid>,
    pub vicinity: Vicinity,
    /// The set's edition and its count of solid triangles, when the vicinity was last reviewed.
    reviewed: Option<(Edition, usize)>,
    /// The scene's revision when the colliders were last known to match it.
    pub seen: Option<Revision>,
}

#[derive(Clone, Debug)]
struct Solid {
    /// `None` while none of it is near.
    collider: Option<ColliderId>,
    triangles: usize,
    /// What the collider was made from.
    revision: Revision,
    friction: Option<f32>,
    copies: Vec<Placed>,
    crop: Crop,
}

impl Solids {
    pub fn new(set: &Set, path: Path) -> Result<Self> {
        let mut solids = Self::default();
        solids.follow_floor(set)?;
        solids.barriers = set.barriers.iter().map(|it| solids.colliders.add(it.clone())).collect();
        solids.follow(set, path)?;
        Ok(solids)
    }

    pub fn floor_level(&self) -> Option<f32> {
        Some(self.floor?.1)
    }

    /// Lays the floor where the set now has it.
    pub fn follow_floor(&mut self, set: &Set) -> Result<()> {
        let Some(y) = set.floor_level()? else { return Ok(()) };
        let plane = Collider::floor(y * set.unit().metres())?;
        let id = match self.floor {
            Some((id, was)) if y <= was => self.colliders.update(id, plane).map(|()| id)?,
            // A floor that travelled upward would throw the cloth that lies on it.
            Some((id, _)) => self.colliders.remove(id).map(|_| self.colliders.add(plane))?,
            None => self.colliders.add(plane),
        };
        self.floor = Some((id, y));
        Ok(())
    }

    /// Brings up to date the colliders of the meshes that have moved, come, gone or come near.
    pub fn follow(&mut self, set: &Set, path: Path) -> Result<()> {
        let has_strayed = !self.vicinity.covers(|| path(SOON));
        if self.seen == Some(set.scene.revision()) && !has_strayed {
            return Ok(());
        }
        let is_recropped = self.review_vicinity(set, path, has_strayed)?;
        let is_gone = |&entity: &Entity, _: &mut _| {
            !set.scene.is_shown(entity) || set.scene.mesh(entity).is_none() || set.is_cloth(entity)
        };
        for id in self.meshes.extract_if(.., is_gone).filter_map(|(_, solid)| solid.collider) {
            self.colliders.remove(id)?;
        }
        let mut triangles = 0;
        for drawable in set.solids() {
            triangles += self.follow_mesh(set, &drawable, is_recropped)?;
            // Half of the colliders may be of the old vicinity, so the next frame starts afresh.
            check_count(triangles).inspect_err(|_| (self.reviewed, self.seen) = (None, None))?;
        }
        self.seen = Some(set.scene.revision());
        Ok(())
    }

    /// Returns whether the vicinity has changed.
    fn review_vicinity(&mut self, set: &Set, path: Path, has_strayed: bool) -> Result<bool> {
        let (now, mut next) = ((set.edition, set.solid_triangles()), self.vicinity.clone());
        if self.reviewed == Some(now) && !has_strayed {
            return Ok(false);
        }
        next.passable = set.passable().into();
        let mut has_changed = self.reviewed.is_none() || next.passable != self.vicinity.passable;
        if has_changed || has_strayed || self.reviewed.is_some_and(|then| then.1 != now.1) {
            next.center_on(set, || path(LATER))?;
            has_changed |= !(next.is_everywhere() && self.vicinity.is_everywhere());
        }
        (self.vicinity, self.reviewed) = (next, Some(now));
        Ok(has_changed)
    }

    /// Returns how many triangles its collider has.
    fn follow_mesh(&mut self, set: &Set, drawable: &Drawable, is_recropped: bool) -> Result<usize> {
        let (entity, revision) = (drawable.entity(), drawable.revision());
        let (known, friction) = (self.meshes.get(&entity), set.inherited_friction(entity));
        let is_same = |known: &&Solid| (known.revision, known.friction) == (revision, friction);
        if let Some(known) = known.filter(is_same).filter(|_| !is_recropped) {
            return Ok(known.triangles);
        }
        let crop = match known {
            Some(known) if known.revision != revision => Crop::WholeCopies,
            _ => known.map_or(Crop::Triangles, |known| known.crop),
        };
        let (copies, mut world) = (self.vicinity.copies(drawable, crop), WorldTriangles::default());
        self.vicinity.place(drawable, &copies, &mut world)?;
        let (triangles, metres) = (world.triangles.len(), set.unit().metres());
        world.positions.iter_mut().for_each(|position| *position *= metres);
        let shape = Collider::mesh(world.positions, world.triangles)?;
        let shape = friction.into_iter().try_fold(shape, Collider::with_friction)?;

        // Updating would have other triangles of the same number travel from where these were.
        let continues =
            known.is_some_and(|it| it.copies == copies) && !copies.iter().any(|it| it.is_cut);
        let collider = match known.and_then(|known| known.collider) {
            Some(id) if continues => Some(self.colliders.update(id, shape).map(|()| id)?),
            old => {
                old.map(|id| self.colliders.remove(id)).transpose()?;
                (triangles > 0).then(|| self.colliders.add(shape))
            }
        };
        self.meshes.insert(entity, Solid { collider, triangles, revision, friction, copies, crop });
        Ok(triangles)
    }
}

impl Set {
    fn floor_level(&self) -> Result<Option<f32>> {
        Ok(match self.floor {
            Floor::Lowest => {
                let starts = self.bindings.iter().flat_map(|binding| binding.start(&self.scene));
                let hem = starts.map(|point| point.y).fold(f32::INFINITY, f32::min);
                // What can be seen must seem to stand on it. Failing that, barriers do.
                let base = match self.subject().floor() {
                    Some(base) => base,
                    None => {
                        self.subject_in(&*self.scene_with_barriers()?, None).floor().unwrap_or(0.0)
                    }
                };
                Some(if hem > base { base } else { hem - FLOOR_CLEARANCE / self.unit().metres() })
            }
            Floor::At(y) => Some(y),
            Floor::None => None,
        })
    }
}
