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
/// This many times as long, a level sheet is ground wherever it cuts a subject of whatever shape, and
/// a wall is no part of what it touches.
const FAR_DWARFS: f32 = 4.0;
/// A slab or a shell that is shorter than a metre is a tray or a bowl, unless it is this many times
/// as long as what is in it. A double-sided shell that is wound outward must be as large to
/// count as a sky.
const VAST: f32 = 20.0;
/// The share of a backdrop's area that faces the subject. For a solid thing it is about half.
const FACING: f32 = 0.9;
/// About this many of a backdrop's triangles are looked at.
const SAMPLES: usize = 20_000;
/// A speck is within this share of the scene's bulk, and this many of the subject's diagonals away
/// from it. Farther off, it may be larger.
const SPECKS: [(f64, f32); 2] = [(0.02, 2.0), (0.2, 20.0)];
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
            self.set_aside_lines(scene);
            SPECKS.into_iter().for_each(|(outskirts, far)| self.set_aside_specks(outskirts, far));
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

    fn set_aside_lines(&mut self, scene: &Scene) {
        let surfaces = length(bounds_of(self.parts.iter().filter(|part| part.has_triangles)));
        self.set_aside(&|part| {
            (part.is_lines(scene) && length(part.bounds) > WIDE * surfaces).then_some(Aside::Helper)
        });
    }

    /// Grows a box from where most of the bulk is, for as long as there is something near it. Grounds
    /// and walls take no part, as everything is near them.
    fn set_aside_specks(&mut self, outskirts: f64, far: f32) {
        let is_thick = |part: &Part| part.bounds.size().min_element() > PAPER * length(part.bounds);
        let mut things = self.parts.clone();
        things.retain(|part| is_thick(part) && !part.is_level(SLAB));
        let ranges = [0, 1, 2].map(|axis| bulk_range(&things, axis, outskirts));
        let [low, high] = [0, 1].map(|end| Vec3::from(ranges.map(|range| range[end])));
        let start =
            bounds_of(things.iter().filter(|it| Aabb::new(low, high).contains(it.middle())));
        let is_near = |body: Aabb, part: &Part| gap(body, part.bounds) <= far * body.diagonal();
        let mut body = start;
        for part in sorted_by(&things, &|part| gap(start, part.bounds)) {
            body = if is_near(body, &part) { body.merge(part.bounds) } else { body };
        }
        // A flat thing that is not much larger is of the subject, as a table's top is.
        let reach = body.padded(TOUCHING * length(body));
        let joins = |it: &&Part| {
            it.bounds.intersects(&reach) && length(it.bounds) < FAR_DWARFS * length(body)
        };
        let body = body.merge(bounds_of(self.parts.iter().filter(joins)));
        self.set_aside(&|part| {
            (!is_near(body, part) && length(part.bounds) <= length(body)).then_some(Aside::Speck)
        });
    }

    /// Looks for a few largest parts that all dwarf the rest, and all surround it.
    fn set_aside_surroundings(&mut self, scene: &Scene) {
        let sorted = sorted_by(&self.parts, &|part| length(part.bounds));
        let (mut rest, mut found) = (Aabb::EMPTY, None);
        for (index, part) in sorted.iter().enumerate() {
            let surrounds = |part: &Part| part.surrounds(scene, rest).is_some();
            if !rest.is_empty()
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
        let is_wide = length(spread) >= WIDE * length(rest) && is_roomy(spread, rest);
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

    fn is_lines(&self, scene: &Scene) -> bool {
        let mesh = scene.mesh(self.entity);
        mesh.is_some_and(|it| it.primitives[self.primitive].geometry().topology == Topology::Lines)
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
        let times = length(self.bounds) / length(subject);
        // Flat things before a flat thing, as labels are on a board, are one thing.
        let stands_out = subject.size().min_element() > SLAB * length(subject);
        let is_ground = match self.is_level(PAPER) {
            true if times >= FAR_DWARFS => self.bounds.max().y <= middle.y,
            true => stands_out && self.lies_under(subject),
            false => {
                self.lies_under(subject)
                    && is_roomy(self.bounds, subject)
                    && (stands_out || times >= FAR_DWARFS)
            }
        };
        if is_ground {
            return Some(self.kind_of_ground(scene));
        }

        let [placement] = drawable.placements() else { return None };
        let triangles = drawable.placed_triangles(self.primitive, placement);
        let (stride, mut facing, mut area, mut sum) =
            (1 + triangles.len() / SAMPLES, 0.0, 0.0, Vec3::ZERO);
        for [a, b, c] in triangles.step_by(stride) {
            let normal = (b - a).cross(c - a);
            (area, sum) = (area + normal.length(), sum + normal);
            facing += if normal.dot(middle - a) > 0.0 { normal.length() } else { 0.0 };
        }
        let is_thin = self.bounds.size().xz().min_element() <= SLAB * self.bounds.size().y;
        let is_backdrop = if is_thin || sum.xz().length() > FACING * area {
            // A wall may be wound either way. One that touches may be a screen on its stand, or a door.
            let touches =
                is_thin && self.bounds.intersects(&subject.padded(TOUCHING * length(subject)));
            let shares_floor =
                (self.bounds.min().y - subject.min().y).abs() <= SUNK * length(subject);
            stands_out && (!touches || (shares_floor && times >= FAR_DWARFS))
        } else {
            let is_sky = times >= VAST
                && drawable.material(self.primitive).double_sided
                && length(self.bounds) >= VAST;
            let faces = facing > FACING * area || (is_sky && facing < (1.0 - FACING) * area);
            faces && is_roomy(self.bounds, subject)
        };
        is_backdrop.then_some(Aside::Backdrop)
    }
}

fn is_roomy(surroundings: Aabb, subject: Aabb) -> bool {
    length(surroundings) >= (VAST * length(subject)).min(1.0)
}

pub(crate) fn is_invisible(material: &Material) -> bool {
    match material.alpha_mode {
        AlphaMode::Opaque => false,
        AlphaMode::Mask => material.base_color.w < material.alpha_cutoff,
        AlphaMode::Blend => material.base_color.w < CLEAR,
    }
}

/// The stretch of an axis that holds the middles of all but the outskirts of the parts' bulk.
fn bulk_range(parts: &[Part], axis: usize, outskirts: f64) -> [f32; 2] {
    let bulk = |part: &Part| f64::from(part.bounds.diagonal()).powi(2);
    let (total, mut passed): (f64, _) = (parts.iter().map(bulk).sum(), 0.0);
    let mut range = [f32::MAX, f32::MIN];
    for part in sorted_by(parts, &|part| part.middle()[axis]) {
        let is_before_end = passed < (1.0 - outskirts) * total;
        passed += bulk(&part);
        if is_before_end && passed > outskirts * total {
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
