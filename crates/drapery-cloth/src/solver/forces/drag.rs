//! The air's push on each quad.

use fearless_simd::prelude::*;
use glam::Vec3A;

use crate::solver::cpu::gather::Slots;
use crate::solver::cpu::lanes::{Floats, Row, TINY, Vectors, WIDTH};
use crate::solver::forces::air::Air;
use crate::solver::frame::Frame;
use crate::topology::{Model, Tile};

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
    Frame { air, schedule, .. }: &Frame,
    (positions, moves): (&[Vec3A], &[Vec3A]),
    forces: &mut [Vec3A],
) {
    for PanelBatch { corners, mass } in batches {
        let place = corners.gather(simd, positions, 0);
        let across = corners.gather(simd, positions, 2) - corners.gather(simd, positions, 3);
        let normal = (corners.gather(simd, positions, 1) - place).unpack().cross(across.unpack());
        let moved = corners.gather(simd, moves, 0) + corners.gather(simd, moves, 1);
        let moved = moved + corners.gather(simd, moves, 2) + corners.gather(simd, moves, 3);

        let flow =
            velocity(simd, air, place.unpack()) - moved.unpack() * (0.25 / schedule.substep());
        let swept = normal.length() * flow.length() * 0.5;
        // No push may do more than bring the cloth to the air's speed.
        let most = mass.load(simd) * (1.0 / schedule.force_step());
        let pressure =
            (swept * air.pressure).min(most) * flow.dot(normal) / (normal.length_squared() + TINY);
        let share = ((normal * pressure).plus(flow, (swept * air.skin_friction).min(most * 0.5))
            * 0.25)
            .pack();
        corners.scatter_add([share; 4], forces);
    }
}

#[inline(always)]
fn velocity<S: Simd>(simd: S, air: &Air, place: Vectors<S>) -> Vectors<S> {
    let mut gust = [Floats::splat(simd, 0.0); 3];
    for (gust, eddy) in gust.iter_mut().zip(air.eddies) {
        let cycles = place.dot(Vectors::splat(simd, eddy.truncate())) + eddy.w;
        // Two parabolas make a good enough sine.
        let phase = cycles - cycles.round_ties_even();
        *gust = phase * (-phase.abs() + 0.5) * (16.0 * air.gust);
    }
    Vectors::splat(simd, air.wind) + Vectors { x: gust[0], y: gust[1], z: gust[2] }
}
