//! Tassels in place of a sheet's two ends. They lie where those did, so they hang and swing as cloth.

use std::f32::consts::TAU;

use drapery_geom::TriangleBvh;
use drapery_scene::Entity;
use drapery_stage::Stage;
use glam::{Vec2, Vec2Swizzles, Vec3};

use super::{Origin, Surface};
use crate::contact::{Soup, corners};

/// From one tassel to the next, as a share of their length.
const PITCH: f32 = 0.11;
/// A tassel's radius and how far its tip strays, as shares of the pitch. Together they are under a half.
const RADIUS: f32 = 0.24;
const STRAY: f32 = 0.22;
/// Points along a tassel: the share of its length, and of its radius. The swelling is its knot.
const PROFILE: [(f32, f32); 9] = [
    (0.0, 0.0),
    (0.004, 0.9),
    (0.12, 1.05),
    (0.22, 0.65),
    (0.4, 0.75),
    (0.6, 0.8),
    (0.8, 0.9),
    (0.95, 0.95),
    (1.0, 0.0),
];
const SIDES: u32 = 5;
/// How far the tip of a tassel on an upright edge hangs down, as a share of its length.
const DROOP: f32 = 0.6;

#[derive(Clone, Copy)]
pub(crate) struct Fringe {
    length: f32,
    /// The sheet's.
    size: Vec2,
    /// Whether each end is free of pins. A curtain has no fringe at its rail.
    ends: [bool; 2],
}

pub(super) struct Tassels {
    /// The position, normal and origin at each point of the profile.
    spines: Vec<Vec<(Vec3, Vec3, Origin)>>,
    radius: f32,
}

impl Fringe {
    pub(super) fn new(stage: &Stage, cloth: Entity, length: f32) -> Option<Self> {
        let (size, uvs) = (
            stage.sheet(cloth)?.size?,
            stage.modelled_mesh(cloth)?.primitives[0].geometry().uvs.first()?,
        );
        let mut fringe =
            Self { length: length.min(size.max_element() / 2.5), size, ends: [true; 2] };
        // A pin that runs down a side touches both ends, and holds neither.
        for held in stage.held_vertices(cloth) {
            let along = Vec::from_iter(held.iter().map(|&vertex| fringe.turned(uvs[vertex]).y));
            fringe.ends[0] &= !along.iter().all(|&it| it < 0.25);
            fringe.ends[1] &= !along.iter().all(|&it| it > 0.75);
        }
        Some(fringe)
    }

    /// With the ends, which are the shorter sides, along X.
    fn turned(self, at: Vec2) -> Vec2 {
        if self.size.x > self.size.y { at.yx() } else { at }
    }

    /// Cuts the ends off, and lays a spine on them for each tassel. It leaves room for the rim of
    /// cloth of this `thickness`.
    pub(super) fn unravel(self, surface: &mut Surface, uvs: &[Vec2], thickness: f32) -> Tassels {
        let size = self.turned(self.size);
        let flat = |surface: &Surface| {
            Vec::from_iter(
                surface.origins.iter().map(|it| (self.turned(it.blend(uvs)) * size).extend(0.0)),
            )
        };
        let [top, bottom] = self.ends.map(|is_free| if is_free { 0.0 } else { size.y });
        let mut depths =
            Vec::from_iter(flat(surface).iter().map(|at| (top + at.y).min(bottom + size.y - at.y)));
        surface.cut(&mut depths, self.length);
        let is_end = |triangle: &mut [u32; 3]| {
            triangle.iter().any(|&vertex| depths[vertex as usize] < self.length)
        };
        let ends = Vec::from_iter(surface.triangles.extract_if(.., is_end));
        let tree = TriangleBvh::new(&flat(surface), &ends);

        let count = (size.x / (PITCH * self.length)).clamp(1.0, 2000.0) as u32;
        let (pitch, root) = (
            size.x / count as f32,
            (self.length - 0.55 * thickness - 0.002 * self.length).max(0.0),
        );
        let spine = |index: u32| {
            // Multiples of irrational numbers never fall into a pattern.
            let [stray, short] =
                [0.618_034, 0.414_214].map(|step| (step * (index * index % 1009) as f32).fract());
            let at = |x: f32, depth: f32| {
                let y = if index < count { depth } else { size.y - depth };
                let hit = tree.nearest_point(Vec3::new(x, y, 0.0), pitch / 4.0)?;
                Some(surface.blend(&[0, 1, 2].map(|k| (ends[hit.triangle][k], hit.barycentric[k]))))
            };
            let x = pitch * ((index % count) as f32 + 0.5);
            let [left, right] =
                [-1.0, 1.0].map(|side| at((x + side * self.length).clamp(0.0, size.x), root));
            let fall = (left?.0 - right?.0).normalize_or_zero().y;
            let point = |(along, _): (f32, f32)| {
                let aside = pitch * STRAY * (2.0 * stray - 1.0) * along * (1.0 - fall.abs())
                    + DROOP * fall * self.length * along.powf(1.3);
                at(
                    x + aside,
                    root * (1.0 - along * (1.0 - 0.2 * short) * (1.0 - 0.3 * fall * fall)),
                )
            };
            PROFILE.into_iter().map(point).collect::<Option<Vec<_>>>()
        };
        let spines = (0..2 * count).filter_map(spine).collect();
        surface.compact();
        Tassels { spines, radius: RADIUS * pitch.min(2.0 * PITCH * self.length) }
    }
}

impl Tassels {
    /// One that would cross something even as a thread is left out.
    pub fn add_to(self, surface: &mut Surface, solids: &Soup) {
        let (first, body) = (surface.positions.len(), surface.triangles.len());
        let mut ideal = surface.positions.clone();
        for spine in &self.spines {
            for (ring, (&(position, normal, origin), (_, girth))) in
                spine.iter().zip(PROFILE).enumerate()
            {
                let along =
                    spine[(ring + 1).min(spine.len() - 1)].0 - spine[ring.saturating_sub(1)].0;
                let aside = along.cross(normal).normalize_or_zero();
                for side in 0..SIDES {
                    let turn =
                        Vec2::from_angle(TAU * (side as f32 + 0.4 * ring as f32) / SIDES as f32);
                    let (out, radius) =
                        (turn.x * normal + turn.y * aside, girth.max(0.05) * self.radius);
                    let origin = Origin { lift: turn.x * radius, facing: turn.x, ..origin };
                    let c = surface.push(
                        position + 0.2 * radius * out,
                        out.normalize_or(normal),
                        origin,
                    );
                    let d = c - side + (side + 1) % SIDES;
                    ideal.push(position + radius * out);
                    if ring > 0 {
                        surface.triangles.extend([[c - SIDES, d - SIDES, d], [c - SIDES, d, c]]);
                    }
                }
            }
        }
        let shares = surface.approach(ideal, solids);
        surface
            .origins
            .iter_mut()
            .zip(shares)
            .skip(first)
            .for_each(|(origin, share)| origin.lift *= share);

        let itself = Soup::new(surface.positions.clone(), surface.triangles.clone());
        let crosses = |triangle: &[u32; 3]| {
            let triangle = corners(&surface.positions, *triangle);
            solids.count_crossing(triangle) + itself.count_crossing(triangle) > 0
        };
        let tassels = surface.triangles.split_off(body);
        let clear = tassels
            .chunks(2 * SIDES as usize * (PROFILE.len() - 1))
            .filter(|it| !it.iter().any(crosses));
        surface.triangles.extend(clear.flatten());
        surface.compact();
    }
}
