//! The rest shape beside gathers and elastic.
//!
//! Real gathers are pleats a few millimetres wide at the seam, which merge into wider folds away
//! from it. The mesh can make only the wide ones. So the cloth is drawn in along the seam, fully at
//! the seam and less and less with distance, and buckles as it widens.

use std::collections::HashMap;

use drapery_geom::edges;
use glam::Vec2;

use super::Cut;
use super::lattice::distance_to_segment;
use crate::garment::{EdgeId, Garment};

/// How far from the seam the cloth is drawn in, in metres: for a slight gather, and for the fullest.
const REACH: [f32; 2] = [0.03, 0.09];
/// The width of an elastic band, which is drawn in evenly.
const BAND: f32 = 0.025;
/// A triangle that is drawn in keeps this share of its height at least.
const LOWEST: f32 = 0.25;

/// How the cloth round one vertex is shortened.
#[derive(Clone, Copy, Default)]
struct Draw {
    direction: Vec2,
    share: f32,
}

/// Fills in `cut.rest` and `cut.give`.
pub(super) fn draw_in(garment: &Garment, cut: &mut Cut) {
    let mut draws = vec![Draw::default(); cut.points.len()];
    cut.give = vec![0.0; cut.points.len()];
    for (panel, outline) in garment.panels().iter().enumerate() {
        for edge in 0..outline.edges().len() {
            draw_edge(garment, EdgeId { panel, edge }, cut, &mut draws);
        }
    }

    // The two sides of a seam must agree, or they would pull against each other for ever.
    let key = |ends: [u32; 2]| {
        let [a, b] = ends.map(|vertex| cut.sewn[vertex as usize]);
        [a.min(b), a.max(b)]
    };
    let mut lengths = HashMap::new();
    for ends in cut.triangles.iter().flat_map(edges) {
        let step = cut.points[ends[1] as usize] - cut.points[ends[0] as usize];
        let drawn = ends.map(|vertex| {
            let Draw { direction, share } = draws[vertex as usize];
            (step - share * step.dot(direction) * direction).length()
        });
        let length: &mut f32 = lengths.entry(key(ends)).or_insert(f32::MAX);
        *length = length.min(drawn[0].midpoint(drawn[1]));
    }
    let mut rest = Vec::new();
    for (panel, mesh) in garment.panels().iter().zip(&cut.panels) {
        let to_yarns = Vec2::from_angle(-panel.grain - std::f32::consts::FRAC_PI_2);
        rest.extend(cut.triangles[mesh.triangles.clone()].iter().map(|triangle| {
            let corners = triangle.map(|vertex| to_yarns.rotate(cut.points[vertex as usize]));
            resized(corners, edges(triangle).map(|ends| lengths[&key(ends)]))
        }));
    }
    cut.rest = rest;
}

fn draw_edge(garment: &Garment, id: EdgeId, cut: &mut Cut, draws: &mut [Draw]) {
    let seam = garment.seams().iter().find(|seam| seam.edges.contains(&id));
    let sides = seam.map_or([id, id], |seam| seam.edges).map(|id| garment.edge(id));
    let [taut, slack] = [false, true].map(|is_slack| {
        let lengths = sides.map(|edge| edge.length() * if is_slack { edge.elastic() } else { 1.0 });
        lengths[0].min(lengths[1])
    });
    let share = 1.0 - slack / garment.edge(id).length().max(f32::MIN_POSITIVE);
    if share < 0.005 {
        return;
    }
    let band = if slack < taut { BAND } else { 0.0 };
    let reach = REACH[0] + share * (REACH[1] - REACH[0]);
    let line: Vec<Vec2> = cut.along(id).iter().map(|&vertex| cut.points[vertex as usize]).collect();
    for vertex in cut.panels[id.panel].vertices.clone() {
        let steps = line
            .windows(2)
            .map(|it| (distance_to_segment(cut.points[vertex], it[0], it[1]), it[1] - it[0]));
        let Some((distance, step)) = steps.min_by(|a, b| a.0.total_cmp(&b.0)) else { return };
        let own = share * (1.0 - (distance - band) / reach).clamp(0.0, 1.0);
        if own > draws[vertex].share {
            draws[vertex] = Draw { direction: step.normalize_or_zero(), share: own };
        }
        if band > 0.0 && own > 0.0 {
            cut.give[vertex] = cut.give[vertex].max((1.0 - own).recip() - 1.0);
        }
    }
}

/// The triangle whose sides have these lengths, turned to lie as `corners` does.
fn resized(corners @ [a, b, c]: [Vec2; 3], [ab, bc, ca]: [f32; 3]) -> [Vec2; 3] {
    let along = (ab * ab + ca * ca - bc * bc) / (2.0 * ab);
    let lowest = LOWEST * (b - a).normalize().perp_dot(c - a);
    let shape = [
        Vec2::ZERO,
        ab * Vec2::X,
        Vec2::new(along, (ca * ca - along * along).max(lowest * lowest).sqrt()),
    ];
    let middle = shape.iter().sum::<Vec2>() / 3.0;
    let turns = shape
        .iter()
        .zip(corners)
        .map(|(new, old)| Vec2::new((new - middle).dot(old - a), (new - middle).perp_dot(old - a)));
    let turn = turns.sum::<Vec2>().normalize_or(Vec2::X);
    shape.map(|corner| turn.rotate(corner))
}
