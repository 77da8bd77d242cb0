//! Holding each panel up to the body, ready to be sewn.

mod hanger;

use std::f32::consts::TAU;

use drapery_geom::Aabb;
use drapery_pattern::{Cut, Facing, Garment, Hold, Panel, Part, Placement, Side};
use glam::{Affine3A, IVec2, Quat, Vec3};

use self::hanger::Hanger;
use crate::body::Body;

/// The turns that a curled panel is tried at.
const TURNS: usize = 36;
/// A pattern that is placed within this share of the body's height of where it should be was made
/// for this body, and stays.
const MADE_TO_MEASURE: f32 = 0.035;

/// Where each vertex starts, in the body's space, and the part that each panel goes round.
pub(crate) struct Layout {
    pub positions: Vec<Vec3>,
    pub parts: Vec<Part>,
}

impl Layout {
    pub fn new(garment: &Garment, cut: &Cut, body: &Body) -> Self {
        let mut layout = Self { positions: vec![Vec3::ZERO; cut.points.len()], parts: Vec::new() };
        let mut is_placed = Vec::new();
        for (panel, mesh) in garment.panels().iter().zip(&cut.panels) {
            if let Placement::At(map, _) = panel.placement {
                mesh.vertices.clone().for_each(|v| {
                    layout.positions[v] = map.transform_point3(cut.points[v].extend(0.0))
                });
            }
            layout.parts.push(panel.placement.part().unwrap_or_else(|| guess_part(panel)));
            is_placed.push(matches!(panel.placement, Placement::At(..)));
        }
        layout.fit_to_body(garment, cut, body, &is_placed);
        layout.find_trouser_legs(garment, cut, body);

        // A panel that is sewn to one already placed goes next, so that it can line up with it.
        while let Some(first) = is_placed.iter().position(|placed| !placed) {
            let ends = garment.seams().iter().map(|seam| seam.edges.map(|id| id.panel));
            let neighbours = ends
                .flat_map(|[a, b]| [[a, b], [b, a]])
                .filter(|&[a, b]| !is_placed[a] && is_placed[b]);
            let panel = neighbours.map(|pair| pair[0]).min().unwrap_or(first);
            layout.hold_up(garment, cut, body, panel, &is_placed);
            is_placed[panel] = true;
        }
        layout
    }

    /// Moves panels that were placed for another body to this one's height and arms.
    fn fit_to_body(&mut self, garment: &Garment, cut: &Cut, body: &Body, is_placed: &[bool]) {
        let marks = &body.landmarks;
        let top_of = |hold: Hold| {
            let edges = garment
                .panels()
                .iter()
                .zip(&cut.panels)
                .flat_map(|(it, mesh)| it.edges().iter().zip(&mesh.edges));
            let held = edges.filter(|edge| edge.0.hold == Some(hold)).flat_map(|edge| edge.1);
            held.map(|&vertex| self.positions[vertex as usize].y).reduce(f32::max)
        };
        let levels = [
            (Hold::Neck, marks.neck_base.y),
            (Hold::Chest, marks.armpit.y),
            (Hold::Waist, marks.waist),
        ];
        let lift = levels.into_iter().find_map(|(hold, level)| Some(level - top_of(hold)?));
        let lift = lift.filter(|lift| lift.abs() > MADE_TO_MEASURE * marks.height).unwrap_or(0.0);
        let depth =
            body.relief.span(IVec2::new(0, body.relief.index(marks.waist))).unwrap_or_default();
        let shift = Vec3::new(0.0, lift, depth[0].midpoint(depth[1]));

        let sleeve_slope = |side: Side| {
            let ends = garment.seams().iter().map(|seam| seam.edges.map(|id| id.panel));
            let is_sleeve = |panel: usize| self.parts[panel] == Part::Arm(side);
            let [a, b] = ends.into_iter().find(|&[a, b]| is_sleeve(a) != is_sleeve(b))?;
            let Placement::At(map, _) =
                garment.panels()[if is_sleeve(a) { a } else { b }].placement
            else {
                return None;
            };
            Some(map.matrix3.x_axis.y.abs().asin())
        };
        for (panel, mesh) in cut.panels.iter().enumerate().filter(|it| is_placed[it.0]) {
            let mut map = Affine3A::from_translation(shift);
            if let Part::Arm(side) = self.parts[panel] {
                let arm = marks.arm(side);
                let turn = sleeve_slope(side)
                    .map_or(0.0, |slope| side.sign() * (slope + arm.direction.y.asin()));
                map = Affine3A::from_rotation_translation(Quat::from_rotation_z(turn), arm.root)
                    * Affine3A::from_translation(shift - arm.root);
            }
            self.positions[mesh.vertices.clone()]
                .iter_mut()
                .for_each(|at| *at = map.transform_point3(*at));
        }
    }

    /// GarmentCode labels trousers as it does skirts. Only trousers have a seam between the legs.
    fn find_trouser_legs(&mut self, garment: &Garment, cut: &Cut, body: &Body) {
        let middle = |vertices: &mut dyn Iterator<Item = usize>| {
            Aabb::from_points(vertices.map(|vertex| self.positions[vertex]))
                .center()
                .unwrap_or_default()
        };
        let middles: Vec<Vec3> =
            cut.panels.iter().map(|mesh| middle(&mut mesh.vertices.clone())).collect();
        let is_low = |panel: usize| {
            self.parts[panel] == Part::Waist
                && matches!(garment.panels()[panel].placement, Placement::At(..))
        };
        let has_inseam = garment.seams().iter().any(|seam| {
            let [a, b] = seam.edges.map(|id| id.panel);
            let at = middle(&mut cut.stitches(*seam).flatten().map(|vertex| vertex as usize));
            let leg = body.landmarks.leg(&body.relief, Side::of(middles[a].x), at.y);
            let is_through = (middles[a].z - leg.z) * (middles[b].z - leg.z) < 0.0;
            let is_inside = [a, b]
                .iter()
                .all(|&it| is_low(it) && (middles[it].x - at.x) * leg.x.signum() > 0.03);
            is_through && is_inside && at.x.abs() < leg.x.abs()
        });
        for panel in Vec::from_iter((0..middles.len()).filter(|&panel| has_inseam && is_low(panel)))
        {
            if middles[panel].x.abs() > 0.03 {
                self.parts[panel] = Part::Leg(Side::of(middles[panel].x));
            }
        }
    }

    /// Places a panel by its part of the body, then lines it up with those that it is sewn to.
    fn hold_up(
        &mut self,
        garment: &Garment,
        cut: &Cut,
        body: &Body,
        index: usize,
        is_placed: &[bool],
    ) {
        let (panel, vertices) = (&garment.panels()[index], cut.panels[index].vertices.clone());
        let Placement::On(part, facing) = panel.placement else { return };
        let stitches = garment
            .seams()
            .iter()
            .flat_map(|&seam| cut.stitches(seam))
            .map(|it| it.map(|v| v as usize));
        let stitches: Vec<[usize; 2]> = stitches
            .flat_map(|[a, b]| [[a, b], [b, a]])
            .filter(|[ours, theirs]| vertices.contains(ours) && is_placed[cut.panel_of(*theirs)])
            .collect();
        let mean_gap = |hanger: &Hanger, stitches: &[[usize; 2]]| {
            let gaps = stitches
                .iter()
                .map(|&[ours, theirs]| self.positions[theirs] - hanger.place(cut.points[ours]));
            gaps.sum::<Vec3>() / stitches.len().max(1) as f32
        };

        let mut hanger = Hanger::new(panel, part, facing, body);
        hanger.top += mean_gap(&hanger, &stitches).project_onto(hanger.up);
        if facing == Facing::Around && !stitches.is_empty() {
            let turned =
                (0..TURNS).map(|step| Hanger { turn: TAU * step as f32 / TURNS as f32, ..hanger });
            let cost = |it: &Hanger| -> f32 {
                stitches
                    .iter()
                    .map(|&[ours, theirs]| {
                        self.positions[theirs].distance_squared(it.place(cut.points[ours]))
                    })
                    .sum()
            };
            hanger = turned.min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or(hanger);
        } else {
            let is_beside = |it: &[usize; 2]| {
                garment.panels()[cut.panel_of(it[1])].placement == panel.placement
            };
            hanger.top.x +=
                mean_gap(&hanger, &Vec::from_iter(stitches.iter().copied().filter(is_beside))).x;
        }
        vertices.for_each(|vertex| self.positions[vertex] = hanger.place(cut.points[vertex]));
    }
}

/// For a panel with no label. Only sleeves are held up at a slant, well out to the side.
fn guess_part(panel: &Panel) -> Part {
    let Placement::At(map, _) = panel.placement else { return Part::Torso };
    let bounds = Aabb::from_points(panel.outline().map(|at| map.transform_point3(at.extend(0.0))));
    let is_slanted = map.matrix3.x_axis.y.abs() > 0.1 && bounds.min().x * bounds.max().x > 0.0;
    if is_slanted { Part::Arm(Side::of(bounds.min().x)) } else { Part::Waist }
}
