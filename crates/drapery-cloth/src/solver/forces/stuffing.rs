//! The push of stuffing on its cover. See [`topology::stuffing`](crate::topology).

use glam::Vec3A;

use crate::solver::frame::Frame;

/// Adds to `forces` the pressure, and the pull of the ties of cloth that made `moves` in the last substep.
pub(crate) fn add_forces(
    frame: &Frame,
    (positions, moves): (&[Vec3A], &[Vec3A]),
    forces: &mut [Vec3A],
) {
    let Frame { model, schedule, .. } = frame;
    if model.parts.iter().all(|part| part.stuffing.rate == 0.0) {
        return;
    }
    // By quads, as mass is. By triangles, the diagonals would print a pattern on the cover.
    for quad in &model.quads {
        let pressure = model.pressures[quad.particles[0] as usize];
        if pressure != 0.0 {
            let [a, b, c, d] = quad.outline().map(|particle| positions[particle as usize]);
            let share = (b - a).cross(c - d) * (pressure / (2 * quad.corners().len()) as f32);
            quad.corners().iter().for_each(|&particle| forces[particle as usize] += share);
        }
    }
    for tie in &model.ties {
        let ([a, b], [stiffness, viscosity]) =
            (tie.particles.map(|p| p as usize), schedule.tie_gains(tie));
        let pull = stiffness * (positions[b] - positions[a]) + viscosity * (moves[b] - moves[a]);
        forces[a] += pull;
        forces[b] -= pull;
    }
}
