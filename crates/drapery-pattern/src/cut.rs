//! A garment as triangles: each panel meshed, with the two sides of a seam split alike.

mod gathers;
mod lattice;

use std::ops::Range;

use drapery_geom::components;
use glam::Vec2;

use crate::error::{Error, Result};
use crate::garment::{EdgeId, Garment, Seam};

/// An edge shorter than this many metres gets no step of its own, and its ends are one vertex.
const SHORTEST_EDGE: f32 = 0.003;
const MOST_VERTICES: f32 = 500_000.0;

/// A garment's panels as one mesh. Vertices and triangles come panel after panel.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Cut {
    /// Each vertex, in its panel's plane.
    pub points: Vec<Vec2>,
    /// Anticlockwise from outside.
    pub triangles: Vec<[u32; 3]>,
    /// For each vertex, the first of those that it is sewn to.
    pub sewn: Vec<u32>,
    /// Each triangle at rest, with the warp along x. It is as it was cut, except beside a gather or
    /// elastic, where folds too fine for the mesh take up some of its width.
    pub rest: Vec<[Vec2; 3]>,
    /// For each vertex, the strain with which elastic lets those folds out; zero for most.
    pub give: Vec<f32>,
    /// One for each of the garment's.
    pub panels: Vec<CutPanel>,
}

/// One panel's share of a [`Cut`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CutPanel {
    /// Its vertices.
    pub vertices: Range<usize>,
    /// Its triangles.
    pub triangles: Range<usize>,
    /// The vertices along each of its edges, from end to end.
    pub edges: Vec<Vec<u32>>,
}

impl Cut {
    /// The vertices along an edge, from end to end.
    pub fn along(&self, id: EdgeId) -> &[u32] {
        &self.panels[id.panel].edges[id.edge]
    }

    /// The pairs of vertices that a seam joins.
    pub fn stitches(&self, seam: Seam) -> impl Iterator<Item = [u32; 2]> {
        let [ours, theirs] = seam.edges.map(|id| self.along(id));
        let opposite =
            move |step| theirs[if seam.flipped { step } else { theirs.len() - 1 - step }];
        ours.iter().enumerate().map(move |(step, &vertex)| [vertex, opposite(step)])
    }

    /// The index of the panel that has this vertex.
    pub fn panel_of(&self, vertex: usize) -> usize {
        self.panels.partition_point(|panel| panel.vertices.end <= vertex)
    }
}

impl Garment {
    /// Meshes the panels with square cells along their grain, `spacing` metres wide.
    ///
    /// # Errors
    /// There are no panels, an outline crosses itself, or there would be over 500,000 vertices.
    pub fn cut(&self, spacing: f32) -> Result<Cut> {
        self.check_size(spacing)?;
        let (steps, mut cut) = (self.steps(spacing), Cut::default());
        for (panel, steps) in self.panels().iter().zip(&steps) {
            let (first, first_triangle) = (cut.points.len(), cut.triangles.len());
            let (points, triangles) = lattice::fill(panel, steps, spacing)?;
            let (rim, mut start) = (steps.iter().sum::<usize>(), 0);
            let along = |&steps: &usize| {
                start += steps;
                (start - steps..=start).map(|step| (first + step % rim) as u32).collect()
            };
            cut.points.extend(points);
            cut.triangles.extend(triangles.iter().map(|it| it.map(|vertex| first as u32 + vertex)));
            cut.panels.push(CutPanel {
                vertices: first..cut.points.len(),
                triangles: first_triangle..cut.triangles.len(),
                edges: steps.iter().map(along).collect(),
            });
        }
        let stitches = self.seams().iter().flat_map(|&seam| cut.stitches(seam));
        cut.sewn = components(cut.points.len(), stitches);
        gathers::draw_in(self, &mut cut);
        Ok(cut)
    }

    fn check_size(&self, spacing: f32) -> Result<()> {
        let area: f32 = self.panels().iter().map(|panel| panel.area()).sum();
        let rim: f32 =
            self.panels().iter().flat_map(|it| it.edges()).map(|edge| edge.length()).sum();
        if self.panels().is_empty() {
            Err(Error::new("the pattern has no panels"))
        } else if !(0.002..=0.5).contains(&spacing) {
            Err(Error::new("the spacing must be from 2 mm to 50 cm"))
        } else if area / (spacing * spacing) + rim / spacing > MOST_VERTICES {
            Err(Error::new(format_args!(
                "{area:.1} m² of cloth would take over {MOST_VERTICES} vertices; check the unit, or widen the spacing"
            )))
        } else {
            Ok(())
        }
    }

    /// How many steps each edge of each panel is split into.
    fn steps(&self, spacing: f32) -> Vec<Vec<usize>> {
        let count = |ids: &[EdgeId]| {
            let edges = || ids.iter().map(|&id| self.edge(id));
            let longest = edges().map(|edge| edge.length()).fold(0.0, f32::max);
            let drawn_in = edges().map(|it| it.length() * it.elastic()).fold(f32::MAX, f32::min);
            // A gather's steps are as much too long on one side as they are too short on the other.
            let steps = (longest * drawn_in).sqrt() / spacing;
            // One step would lose a curve, and with it the area of a panel of two edges.
            let is_curved = edges().any(|it| it.length() > 1.02 * it.at(0.0).distance(it.at(1.0)));
            let fewest = if is_curved && longest > 8.0 * SHORTEST_EDGE { 3 } else { 1 };
            if longest < SHORTEST_EDGE { 0 } else { (steps.round() as usize).max(fewest) }
        };
        let alone = |panel: usize| {
            (0..self.panels()[panel].edges().len())
                .map(|edge| count(&[EdgeId { panel, edge }]))
                .collect()
        };
        let mut steps: Vec<Vec<usize>> = (0..self.panels().len()).map(alone).collect();
        for seam in self.seams() {
            seam.edges.iter().for_each(|id| steps[id.panel][id.edge] = count(&seam.edges));
        }
        steps
    }
}
