//! The air's push on each quad.

use fearless_simd::prelude::*;
use glam::Vec3A;

use crate::solver::cpu::band::{Field, Layout, Line, parts};
use crate::solver::cpu::extremes::Extremes;
use crate::solver::cpu::gather::Slots;
use crate::solver::cpu::lanes::{Lanes, Row, TINY, Vector3, WIDTH};
use crate::solver::cpu::unroll::unroll;
use crate::solver::forces::air::Air;
use crate::solver::frame::Frame;
use crate::topology::{Grid, Model, Tile};

/// Eight quads. A lone triangle is a quad with two corners in one place.
#[derive(Debug, Clone)]
pub(crate) struct PanelBatch {
    corners: Slots<4>,
    mass: Row,
}

impl PanelBatch {
    pub fn all(model: &Model, tile: &Tile) -> Vec<Self> {
        let batch = |quads: &[usize]| Self {
            corners: Slots::of(quads, model.spare(), |&quad| model.quads[quad].outline()),
            mass: Row::of(quads, 0.0, |&quad| model.quads[quad].mass),
        };
        tile.quads.chunks(WIDTH).map(batch).collect()
    }
}

/// Adds to `forces` the air's push on cloth that made `moves` in the last substep.
#[inline(always)]
pub(crate) fn add_forces<S: Simd>(
    simd: S,
    batches: &[PanelBatch],
    frame: &Frame,
    (positions, moves): (&[Vec3A], &[Vec3A]),
    forces: &mut [Vec3A],
) {
    for PanelBatch { corners, mass } in batches {
        let (a, b) = (corners.gather(simd, positions, 0), corners.gather(simd, positions, 1));
        let (c, d) = (corners.gather(simd, positions, 2), corners.gather(simd, positions, 3));
        let place = (a + b + c + d).unpack() * 0.25;
        let normal = (b - a).unpack().cross((c - d).unpack());
        let moved = corners.gather(simd, moves, 0) + corners.gather(simd, moves, 1);
        let moved = moved + corners.gather(simd, moves, 2) + corners.gather(simd, moves, 3);

        let share = push(simd, frame, place, normal, moved.unpack(), mass.load(simd));
        corners.scatter_add([share.pack(); 4], forces);
    }
}

/// The mass of a band's cells, colour by colour.
#[derive(Debug)]
pub(crate) struct GridPanels([Vec<Line>; 4]);

impl GridPanels {
    pub fn new(grid: &Grid, layout: &Layout) -> Self {
        Self(grid.colors.map(|first| {
            let mass = |block| grid.has_cell(block + first).then_some(grid.cell_mass);
            layout.lines(mass, |cells| Line::of(cells, |mass| mass.unwrap_or(0.0)))
        }))
    }

    /// See [`add_forces`].
    #[inline(always)]
    pub fn add_forces<S: Simd>(
        &self,
        simd: S,
        frame: &Frame,
        layout: &Layout,
        state: [&Field; 2],
        forces: &mut Field,
    ) {
        let (positions, moves, mut forces) = (state[0].axes(), state[1].axes(), forces.axes_mut());
        for (color, lines) in self.0.iter().enumerate() {
            let runs = layout.corners(color);
            for (line, mass) in lines.iter().enumerate() {
                for part in parts::<S>(line) {
                    let [a, b, c, d] = positions.corners(simd, runs, part);
                    let (place, normal) = ((a + b + c + d) * 0.25, (d - a).cross(c - b));
                    let [a, b, c, d] = moves.corners(simd, runs, part);
                    let share =
                        push(simd, frame, place, normal, a + b + c + d, mass.load(simd, part));
                    unroll!(4, |k| forces.add(simd, runs[k] + part.block, share));
                }
            }
        }
    }
}

/// Each corner's share of the push on a quad. `normal` is twice its area, and `moved` the sum of its
/// corners' moves.
#[inline(always)]
fn push<S: Simd, F: Lanes<S>>(
    simd: S,
    Frame { air, schedule, .. }: &Frame,
    place: Vector3<F>,
    normal: Vector3<F>,
    moved: Vector3<F>,
    mass: F,
) -> Vector3<F> {
    let flow = velocity(simd, air, place) - moved * (0.25 / schedule.substep());
    let swept = (normal.length_squared() * flow.length_squared()).sqrt() * 0.5;
    // No push may do more than bring the cloth to the air's speed.
    let most = mass * (1.0 / schedule.force_step());
    let pressure =
        (swept * air.pressure).lesser(most) * flow.dot(normal) / (normal.length_squared() + TINY);
    (normal * pressure).plus(flow, (swept * air.skin_friction).lesser(most * 0.5)) * 0.25
}

#[inline(always)]
fn velocity<S: Simd, F: Lanes<S>>(simd: S, air: &Air, place: Vector3<F>) -> Vector3<F> {
    let wind = Vector3::splat(simd, air.wind);
    if air.gust == 0.0 {
        return wind;
    }
    let mut gust = [F::splat(simd, 0.0); 3];
    unroll!(3, |axis| {
        let eddy = air.eddies[axis];
        let cycles = place.dot(Vector3::splat(simd, eddy.truncate())) + eddy.w;
        // Two parabolas make a good enough sine.
        let phase = cycles - cycles.round_ties_even();
        gust[axis] = phase * (-phase.abs() + 0.5) * (16.0 * air.gust);
    });
    wind + Vector3 { x: gust[0], y: gust[1], z: gust[2] }
}
