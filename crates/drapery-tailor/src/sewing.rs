//! From flat panels to a closed garment that hangs on the body and crosses nothing.
//!
//! The seams are closed on a coarse mesh, whose cloth may shrink. It stays smooth, so it cannot
//! tangle. It then grows to its true size under gravity, with its layers kept apart, and the fine
//! mesh is laid on it.

use drapery_geom::TriangleBvh;
use drapery_pattern::{Cut, Garment, Part, Result};
use glam::{Vec2, Vec3};

use crate::body::{Body, Field};
use crate::holds;
use crate::layout::Layout;
use crate::relax::{Conditions, Relaxation, Solids};

/// The width of a coarse cell, as a share of the body's height: 2.6 cm on a person.
const COARSE: f32 = 0.015;
/// How much the widest seam closes in a step, in coarse cells.
const CLOSING_SPEED: f32 = 0.035;
/// The steps in which the closed garment grows and falls, meets the arms, and is refined.
const GROWING: usize = 700;
const DRESSING: usize = 200;
const REFINING: usize = 120;
/// The pictures that are kept of the closing, and of the growing.
const PICTURES: usize = 24;

/// A garment that has been sewn round a body, and has yet to settle.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sewn {
    /// Its mesh.
    pub cut: Cut,
    /// Where each vertex is. Those that are sewn together are in the very same place.
    pub positions: Vec<Vec3>,
    /// For each panel, the part of the body that it goes round.
    pub parts: Vec<Part>,
    /// The positions at moments of the sewing, from the flat panels to the end.
    pub history: Vec<Vec<Vec3>>,
}

impl Body {
    /// Meshes a garment with cells `spacing` wide, and sews it round the body and what it wears.
    ///
    /// # Errors
    /// As for [`Garment::cut`].
    pub fn sew(&self, garment: &Garment, spacing: f32) -> Result<Sewn> {
        self.sew_as(garment, spacing, &[])
    }

    /// [`sew`](Self::sew), which is skipped if `positions` has one for each vertex. They should be
    /// those of an earlier sewing of this garment on this body.
    ///
    /// # Errors
    /// As for [`sew`](Self::sew).
    pub fn sew_as(&self, garment: &Garment, spacing: f32, positions: &[Vec3]) -> Result<Sewn> {
        let fine = garment.cut(spacing)?;
        // Wide steps can cut across a narrow part of an outline.
        let mut wide = COARSE * self.landmarks.height;
        let coarse = loop {
            match (wide > spacing).then(|| garment.cut(wide)) {
                Some(Ok(cut)) => break cut,
                Some(Err(_)) => wide *= 0.8,
                None => {
                    wide = spacing;
                    break fine.clone();
                }
            }
        };
        let parts = Layout::new(garment, &coarse, self).parts;
        if positions.len() == fine.points.len() {
            let history = vec![positions.to_vec()];
            return Ok(Sewn { cut: fine, parts, positions: positions.into(), history });
        }
        let mut solids = Solids {
            whole: Field::new(self.relief.clone()),
            form: Field::new(self.landmarks.form(&self.relief)),
        };
        let (shapes, last) = self.assemble(garment, &coarse, wide, &mut solids);
        let blends = blends(&coarse, &fine);
        let refine = |shape: &Vec<Vec3>| -> Vec<Vec3> {
            blends
                .iter()
                .map(|(corners, weights)| {
                    (0..3).map(|k| weights[k] * shape[corners[k] as usize]).sum()
                })
                .collect()
        };
        let mut history: Vec<Vec<Vec3>> = shapes.iter().map(refine).collect();

        let mut cloth = self.relaxation(garment, &fine, spacing, history.last());
        cloth.weld();
        let conditions = Conditions {
            stiffness: 0.1,
            momentum: 0.9,
            gravity: 0.0,
            clearance: 0.003,
            hips: None,
            ..last
        };
        (0..REFINING).for_each(|_| cloth.step(conditions, &mut solids));
        cloth.comb(Conditions { clearance: 0.0015, ..conditions }, &mut solids);
        history.push(cloth.shape());
        history.iter_mut().flatten().for_each(|at| *at = self.to_world.transform_point3(*at));
        Ok(Sewn { cut: fine, parts, positions: history[history.len() - 1].clone(), history })
    }

    /// Starts at `shape`, or else with the panels flat.
    fn relaxation<'a>(
        &self,
        garment: &Garment,
        cut: &'a Cut,
        spacing: f32,
        shape: Option<&Vec<Vec3>>,
    ) -> Relaxation<'a> {
        let layout = Layout::new(garment, cut, self);
        let is_sleeve =
            (0..cut.points.len()).map(|v| matches!(layout.parts[cut.panel_of(v)], Part::Arm(_)));
        let limits = holds::limits(garment, cut, &layout, &self.landmarks);
        Relaxation::new(
            cut,
            spacing,
            shape.unwrap_or(&layout.positions),
            limits,
            is_sleeve.collect(),
        )
    }

    /// The shapes that the cloth goes through, and the conditions that it ends in.
    fn assemble(
        &self,
        garment: &Garment,
        cut: &Cut,
        spacing: f32,
        solids: &mut Solids,
    ) -> (Vec<Vec<Vec3>>, Conditions) {
        let mut cloth = self.relaxation(garment, cut, spacing, None);
        let mut shapes = vec![cloth.shape()];
        let mut run = |cloth: &mut Relaxation,
                       steps: usize,
                       pictures: usize,
                       at: &dyn Fn(f32) -> Conditions| {
            for step in 1..=steps {
                cloth.step(at(step as f32 / steps as f32), solids);
                shapes.extend((step * pictures % steps < pictures).then(|| cloth.shape()));
            }
        };
        let limp = Conditions {
            opening: 0.0,
            fullness: 0.5,
            stiffness: 0.05,
            momentum: 0.97,
            gravity: 0.0,
            clearance: 0.007,
            floor: f32::MIN,
            hips: None,
            has_arms: false,
        };
        let closing =
            (cloth.widest_gap() / (CLOSING_SPEED * spacing)).clamp(200.0, 3000.0) as usize;
        run(&mut cloth, closing, PICTURES, &|share| Conditions { opening: 1.0 - share, ..limp });
        run(&mut cloth, 100, 1, &|_| limp);
        cloth.weld();
        run(&mut cloth, 100, 1, &|_| limp);

        // The floor rises to the ankles, so that a long hem comes down on the feet from above.
        cloth.part_layers();
        let (lowest, ankle) =
            (cloth.shape().iter().map(|at| at.y).fold(0.0, f32::min), self.landmarks.ankle);
        let growing = |share: f32| Conditions {
            fullness: (limp.fullness + share).min(1.0),
            stiffness: 0.03,
            momentum: 0.985,
            gravity: 7e-4 * spacing,
            hips: Some([self.landmarks.crotch + 2.0 * spacing, self.landmarks.waist]),
            floor: ankle.min(lowest + 1.3 * share * (ankle - lowest)),
            ..limp
        };
        run(&mut cloth, GROWING, PICTURES / 2, &growing);
        let dressed = Conditions { has_arms: true, momentum: 0.95, ..growing(1.0) };
        run(&mut cloth, DRESSING, 2, &|_| dressed);
        (shapes, dressed)
    }
}

/// For each fine vertex, the corners of the coarse triangle that it lies in or beside, and their weights.
fn blends(coarse: &Cut, fine: &Cut) -> Vec<([u32; 3], Vec3)> {
    // Looking from a little way inside tells the two sides of a slit apart.
    let mut inside = fine.points.clone();
    for triangle in &fine.triangles {
        let middle =
            triangle.iter().map(|&vertex| fine.points[vertex as usize]).sum::<Vec2>() / 3.0;
        triangle.iter().for_each(|&vertex| {
            inside[vertex as usize] = fine.points[vertex as usize].lerp(middle, 0.2)
        });
    }
    let flat: Vec<Vec3> = coarse.points.iter().map(|point| point.extend(0.0)).collect();
    let mut blends = Vec::new();
    for (wide, narrow) in coarse.panels.iter().zip(&fine.panels) {
        let triangles = &coarse.triangles[wide.triangles.clone()];
        let tree = TriangleBvh::new(&flat, triangles);
        blends.extend(narrow.vertices.clone().map(|vertex| {
            let nearest = tree.nearest_point(inside[vertex].extend(0.0), f32::MAX);
            let corners = triangles[nearest.map_or(0, |hit| hit.triangle)];
            let [a, b, c] =
                corners.map(|corner| coarse.points[corner as usize] - fine.points[vertex]);
            let areas = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
            let areas = areas.max(Vec3::splat(-0.25 * areas.element_sum()));
            (corners, areas / areas.element_sum())
        }));
    }
    blends
}
