//! The air's push on each quad.

use fearless_simd::prelude::*;
use glam::Vec3A;

use super::lanes::{Floats, Packed, TINY, Vectors};
use super::stretch::QuadBatch;
use crate::air::Air;
use crate::schedule::Schedule;

/// Adds to `forces` the air's push on cloth that made `moves` in the last substep.
#[inline(always)]
pub(super) fn add_forces<S: Simd>(
    simd: S,
    colors: &[Vec<QuadBatch>],
    (air, schedule): (&Air, Schedule),
    (positions, moves): (&[Vec3A], &[Vec3A]),
    forces: &mut [Vec3A],
) {
    let spare = positions.len() as u32 - 1;
    for batch in colors.iter().flatten() {
        // A lone triangle is a quad with two corners in one place.
        let mut corners = batch.particles;
        for (fourth, first) in corners[3].0.iter_mut().zip(batch.particles[0].0) {
            *fourth = if *fourth == spare { first } else { *fourth };
        }
        let [a, b, c, d] = &corners;
        let place = Packed::gather(simd, positions, a);
        let across = Packed::gather(simd, positions, c) - Packed::gather(simd, positions, d);
        let normal = (Packed::gather(simd, positions, b) - place).unpack().cross(across.unpack());
        let moved = Packed::gather(simd, moves, a) + Packed::gather(simd, moves, b);
        let moved = moved + Packed::gather(simd, moves, c) + Packed::gather(simd, moves, d);

        let flow =
            velocity(simd, air, place.unpack()) - moved.unpack() * (0.25 / schedule.substep());
        let swept = normal.length() * flow.length() * 0.5;
        // No push may do more than bring the cloth to the air's speed.
        let most = batch.mass.load(simd) * (1.0 / schedule.force_step());
        let pressure =
            (swept * air.pressure).min(most) * flow.dot(normal) / (normal.length_squared() + TINY);
        let share = ((normal * pressure).plus(flow, (swept * air.skin_friction).min(most * 0.5))
            * 0.25)
            .pack();
        Packed::scatter_add([share; 4], forces, &corners);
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
