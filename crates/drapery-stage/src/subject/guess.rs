//! Telling a subject from its surroundings, by shape and material. Names are never read.
//!
//! Each rule errs toward keeping a part, and none sets aside the last.

use std::collections::HashSet;

use drapery_scene::{Aabb, AlphaMode, Material, Scene, Topology};
use glam::{Vec3, Vec3Swizzles};

use super::{Aside, Part, Subject, bounds_of};

/// Things within this share of their size of each other touch.
pub(super) const TOUCHING: f32 = 0.05;
/// The most that a slab is thick, as a share of its width, and the same for a plain sheet.
const SLAB: f32 = 0.04;
const PAPER: f32 = 1e-3;
/// How far a subject may be sunk in its ground, as a share of its height.
const SUNK: f32 = 0.1;
/// A slab is ground if it is this many times as long as what stands on it. A chessboard is not.
const WIDE: f32 = 1.5;
/// A backdrop is at least this many times as long as its subject.
const DWARFS: f32 = 2.0;
/// The share of a backdrop's area that faces the subject. For a solid thing it is about half.
const FACING: f32 = 0.9;
/// About this many of a backdrop's triangles are looked at.
const SAMPLES: usize = 20_000;
/// Specks are looked for in this share of the scene's bulk, at each end of each axis.
const OUTSKIRTS: f64 = 0.02;
/// A speck is this many times the subject's diagonal away from it.
const FAR: f32 = 2.0;
/// A material with less alpha than this cannot be seen.
const CLEAR: f32 = 0.01;

fn length(bounds: Aabb) -> f32 {
    bounds.size().max_element()
}

impl Subject {
    pub(super) fn guess(&mut self, scene: &Scene) {
        self.set_aside(&|part| part.is_invisible(scene).then_some(Aside::Helper));
        // Each thing that goes may uncover another, as a sky does a ground. The bound is for files
        // that nest such things without end.
        for _ in 0..8 {
            let before = self.parts.len();
            self.set_aside_specks();
            self.set_aside_surroundings(scene);
            self.set_aside_ground(scene);
            if self.parts.len() == before {
                break;
            }
        }
    }

    /// Makes `chosen` the subject. Of the rest, the ground must still be found, to be the floor.
    pub(super) fn choose(&mut self, scene: &Scene, chosen: Vec<Part>) {
        let (own, mut all) = (bounds_of(&chosen), self.clone());
        all.parts.extend(&chosen);
        all.guess(scene);
        let entities: HashSet<_> = chosen.iter().map(|part| part.entity).collect();
        let is_other = |part: &Part| !entities.contains(&part.entity);
        let is_under = |(part, why): &(Part, Aside)| *why != Aside::Ground || part.lies_under(own);
        let neighbours = all.parts.into_iter().map(|part| (part, Aside::Neighbour));
        self.aside = all.aside.into_iter().chain(neighbours).filter(|it| is_other(&it.0)).collect();
        self.aside.iter_mut().filter(|it| !is_under(it)).for_each(|it| it.1 = Aside::Neighbour);
        (self.parts, self.is_chosen) = (chosen, true);
    }

    fn set_aside(&mut self, why: &dyn Fn(&Part) -> Option<Aside>) {
        let reasons: Vec<_> = self.parts.iter().map(why).collect();
        if reasons.contains(&None) {
            for (part, reason) in std::mem::take(&mut self.parts).into_iter().zip(reasons) {
                match reason {
                    Some(reason) => self.aside.push((part, reason)),
                    None => self.parts.push(part),
                }
            }
        }
    }

    /// Grows a box from where most of the bulk is, for as long as there is something near it.
    fn set_aside_specks(&mut self) {
        let ranges = [0, 1, 2].map(|axis| bulk_range(&self.parts, axis));
        let [low, high] = [0, 1].map(|end| Vec3::from(ranges.map(|range| range[end])));
        let core = Aabb::new(low, high);
        let mut body = bounds_of(self.parts.iter().filter(|part| core.contains(part.middle())));
        let is_near = |body: Aabb, part: &Part| gap(body, part.bounds) <= FAR * body.diagonal();
        let start = body;
        for part in sorted_by(&self.parts, &|part| gap(start, part.bounds)) {
            body = if is_near(body, &part) { body.merge(part.bounds) } else { body };
        }
        if body.diagonal() > 0.0 {
            self.set_aside(&|part| (!is_near(body, part)).then_some(Aside::Speck));
        }
    }

    /// Looks for a few largest parts that all dwarf the rest, and all surround it.
    fn set_aside_surroundings(&mut self, scene: &Scene) {
        let sorted = sorted_by(&self.parts, &|part| length(part.bounds));
        let (mut rest, mut found) = (Aabb::EMPTY, None);
        for (index, part) in sorted.iter().enumerate() {
            let is_solid = rest.size().min_element() > SLAB * length(rest);
            let surrounds = |part: &Part| part.surrounds(scene, rest).is_some();
            if is_solid
                && length(part.bounds) >= DWARFS * length(rest)
                && sorted[index..].iter().all(surrounds)
            {
                found = Some(rest);
            }
            rest = rest.merge(part.bounds);
        }
        let Some(rest) = found else { return };
        self.set_aside(&|part| {
            (length(part.bounds) > length(rest)).then(|| part.surrounds(scene, rest))?
        });
    }

    /// Ground that is in tiles, or hardly larger than the subject.
    fn set_aside_ground(&mut self, scene: &Scene) {
        let upright = bounds_of(self.parts.iter().filter(|part| !part.is_level(SLAB)));
        let (low, rest): (Vec<&Part>, Vec<&Part>) =
            self.parts.iter().partition(|part| part.lies_under(upright));
        let (spread, rest) = (bounds_of(low), bounds_of(rest));
        if !rest.center().is_some_and(|middle| spread.contains(middle.with_y(spread.min().y))) {
            return;
        }
        let is_wide = length(spread) >= WIDE * length(rest);
        let footprint = rest.padded(TOUCHING * length(rest));
        self.set_aside(&|part| {
            let is_within = |corner: Vec3| footprint.contains(corner.with_y(rest.min().y));
            let sticks_out = !(is_within(part.bounds.min()) && is_within(part.bounds.max()));
            let is_ground = part.lies_under(upright) && (is_wide || part.is_level(PAPER));
            (is_ground && sticks_out).then(|| part.kind_of_ground(scene))
        });
    }
}

impl Part {
    fn middle(&self) -> Vec3 {
        self.bounds.center().unwrap_or_default()
    }

    fn is_invisible(&self, scene: &Scene) -> bool {
        scene.drawable(self.entity).is_some_and(|it| is_invisible(it.material(self.primitive)))
    }

    /// Whether its height is at most this share of its width.
    fn is_level(&self, share: f32) -> bool {
        self.bounds.size().y <= share * self.bounds.size().xz().min_element()
    }

    fn lies_under(&self, subject: Aabb) -> bool {
        let sole = subject.min().y + SUNK * subject.size().y;
        !subject.is_empty() && self.is_level(SLAB) && self.bounds.max().y <= sole
    }

    fn kind_of_ground(&self, scene: &Scene) -> Aside {
        match scene.drawable(self.entity).map(|it| it.material(self.primitive).alpha_mode) {
            Some(AlphaMode::Opaque) => Aside::Ground,
            _ => Aside::Shadow,
        }
    }

    /// What it is to a much smaller `subject`, if it is not a thing in its own right.
    fn surrounds(&self, scene: &Scene, subject: Aabb) -> Option<Aside> {
        let (drawable, middle) = (scene.drawable(self.entity)?, subject.center()?);
        if drawable.mesh().primitives[self.primitive].geometry().topology == Topology::Lines {
            return Some(Aside::Helper);
        }
        if self.lies_under(subject) {
            return Some(self.kind_of_ground(scene));
        }
        let [placement] = drawable.placements() else { return None };
        let triangles = drawable.placed_triangles(self.primitive, placement);
        let (stride, mut facing, mut area) = (1 + triangles.len() / SAMPLES, 0.0, 0.0);
        for [a, b, c] in triangles.step_by(stride) {
            let normal = (b - a).cross(c - a);
            area += normal.length();
            facing += if normal.dot(middle - a) > 0.0 { normal.length() } else { 0.0 };
        }
        // A wall may be wound either way, but a pane that passes through the subject is no wall.
        let is_wall = self.bounds.size().xz().min_element() <= PAPER * length(self.bounds);
        let inner = subject.padded(-TOUCHING * subject.size().min_element());
        let is_backdrop =
            if is_wall { !self.bounds.intersects(&inner) } else { facing > FACING * area };
        is_backdrop.then_some(Aside::Backdrop)
    }
}

pub(crate) fn is_invisible(material: &Material) -> bool {
    match material.alpha_mode {
        AlphaMode::Opaque => false,
        AlphaMode::Mask => material.base_color.w < material.alpha_cutoff,
        AlphaMode::Blend => material.base_color.w < CLEAR,
    }
}

/// The stretch of an axis that holds the middles of all but the outskirts of the parts' bulk.
fn bulk_range(parts: &[Part], axis: usize) -> [f32; 2] {
    let bulk = |part: &Part| f64::from(part.bounds.diagonal()).powi(2);
    let (total, mut passed): (f64, _) = (parts.iter().map(bulk).sum(), 0.0);
    let mut range = [f32::MAX, f32::MIN];
    for part in sorted_by(parts, &|part| part.middle()[axis]) {
        let is_before_end = passed < (1.0 - OUTSKIRTS) * total;
        passed += bulk(&part);
        if is_before_end && passed > OUTSKIRTS * total {
            range = [range[0].min(part.middle()[axis]), part.middle()[axis]];
        }
    }
    range
}

fn sorted_by(parts: &[Part], key: &dyn Fn(&Part) -> f32) -> Vec<Part> {
    let mut sorted = parts.to_vec();
    sorted.sort_unstable_by(|a, b| key(a).total_cmp(&key(b)));
    sorted
}

fn gap(a: Aabb, b: Aabb) -> f32 {
    (a.min() - b.max()).max(b.min() - a.max()).max(Vec3::ZERO).length()
}
