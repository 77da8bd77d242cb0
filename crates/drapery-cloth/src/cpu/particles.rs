//! The particles' state, and the constraints that act on one particle at a time.

use glam::{Vec3, Vec3A};

use super::push::{Body, Touch};
use crate::air::STILLING_SPEED;
use crate::frame::{FARTHEST_LEAD, Frame};
use crate::holds::Kind;
use crate::schedule::FORCE_SMOOTHING;
use crate::state::State;

/// Per particle and the spare. Constraints work on `moves`, which are small and so keep the
/// precision that gravity needs over a short substep.
#[derive(Debug)]
pub(super) struct Particles {
    /// Where the substep started.
    pub positions: Vec<Vec3A>,
    /// From there to where it ends.
    pub moves: Vec<Vec3A>,
    /// The part of `moves` that is rounding left over from earlier substeps, and not motion.
    pub remainders: Vec<Vec3A>,
    /// The motion of the substep before.
    pub last_moves: Vec<Vec3A>,
    /// What forces add to each move, and the share of the last one that drag takes away.
    pushes: Vec<Vec3A>,
    decay: Vec<Vec3A>,
}

impl Particles {
    pub fn new(frame: &Frame, state: &State) -> Self {
        let dt = frame.schedule.substep();
        let padded = |vectors: &[Vec3]| {
            vectors.iter().map(|&v| Vec3A::from(v)).chain([Vec3A::ZERO]).collect::<Vec<_>>()
        };
        let zeros = vec![Vec3A::ZERO; state.positions.len() + 1];
        let velocities = padded(&state.velocities);
        Self {
            positions: padded(&state.positions),
            moves: zeros.clone(),
            remainders: velocities.iter().map(|&velocity| -velocity * dt).collect(),
            last_moves: zeros.clone(),
            pushes: padded(&vec![frame.settings.gravity * (dt * dt); state.positions.len()]),
            decay: zeros,
        }
    }

    pub fn read(&self, state: &mut State, dt: f32) {
        for (particle, (position, velocity)) in
            state.positions.iter_mut().zip(&mut state.velocities).enumerate()
        {
            *position = (self.positions[particle] + self.moves[particle]).into();
            *velocity = ((self.moves[particle] - self.remainders[particle]) / dt).into();
        }
    }

    /// Ends the last substep and proposes the next one's moves.
    #[inline(always)]
    pub fn advance(&mut self) {
        let positions: &mut [f32] = bytemuck::cast_slice_mut(&mut self.positions);
        let count = positions.len();
        let [moves, remainders, last_moves, pushes, decay] = [
            &mut self.moves,
            &mut self.remainders,
            &mut self.last_moves,
            &mut self.pushes,
            &mut self.decay,
        ]
        .map(|vectors| &mut bytemuck::cast_slice_mut::<_, f32>(vectors)[..count]);
        for k in 0..count {
            let moved = positions[k] + moves[k];
            last_moves[k] = moves[k] - remainders[k];
            remainders[k] = moves[k] - (moved - positions[k]);
            positions[k] = moved;
            moves[k] = remainders[k] + (last_moves[k] + (pushes[k] - decay[k] * last_moves[k]));
        }
    }

    /// Takes in what the latest forces would add to each move. See [`FORCE_SMOOTHING`].
    #[inline(always)]
    pub fn apply_pushes(&mut self, frame: &Frame, latest: &[Vec3A]) {
        let (dt, interval) = (frame.schedule.substep(), frame.schedule.force_interval as f32);
        let kick = FORCE_SMOOTHING + (1.0 - FORCE_SMOOTHING) * interval;
        for ((step, push), &latest) in self.moves.iter_mut().zip(&mut self.pushes).zip(latest) {
            *step += kick * (latest - *push);
            *push += FORCE_SMOOTHING * (latest - *push);
        }
        for (decay, last_move) in self.decay.iter_mut().zip(&self.last_moves) {
            let stilling = frame.air.stilling / (STILLING_SPEED + last_move.length() / dt);
            *decay = Vec3A::splat(((frame.settings.drag + stilling) * dt).min(1.0));
        }
    }

    /// Sends pins, which constraints cannot move, to where they are due `phase` into the frame.
    pub fn move_pins(&mut self, frame: &Frame, phase: f32) {
        for (&(particle, _), hold) in frame.holds.all.iter().filter(|(key, _)| key.1 == Kind::Pin) {
            let way =
                Vec3A::from(hold.from.lerp(hold.to, phase)) - self.positions[particle as usize];
            self.moves[particle as usize] =
                way.clamp_length_max(FARTHEST_LEAD * frame.model.spacing);
        }
    }

    /// Applies leashes, grabs and tethers.
    pub fn restrain(&mut self, frame: &Frame, phase: f32) {
        let (holds, dt) = (&frame.holds, frame.schedule.substep());
        for (&(particle, kind), hold) in &holds.all {
            let (step, inverse_mass) =
                (&mut self.moves[particle as usize], holds.inverse_mass[particle as usize]);
            let way =
                Vec3A::from(hold.from.lerp(hold.to, phase)) - self.positions[particle as usize];
            if inverse_mass > 0.0 && step.distance(way) > hold.slack {
                let wanted = (way + (*step - way).clamp_length_max(hold.slack))
                    .clamp_length_max(FARTHEST_LEAD * frame.model.spacing);
                let strongest = if kind == Kind::Leash {
                    f32::MAX
                } else {
                    holds.grab_force * inverse_mass * dt * dt
                };
                *step += (wanted - *step).clamp_length_max(strongest);
            }
        }
        for (particle, tether) in holds.tethers.iter().enumerate() {
            let Some(tether) = tether else { continue };
            let pin = tether.source as usize;
            let line = (self.positions[particle] - self.positions[pin])
                + (self.moves[particle] - self.moves[pin]);
            if line.length_squared() > tether.distance * tether.distance {
                self.moves[particle] -= line * (1.0 - tether.distance / line.length());
            }
        }
    }
}

/// Keeps every particle in front of the planes, `phase` into the frame.
#[inline(always)]
pub(super) fn rest_on_planes(frame: &Frame, phase: f32, body: &mut Body) {
    for plane in &frame.obstacles.planes {
        let offset = plane.offset + phase * plane.normal.dot(plane.motion);
        let surface_move = plane.motion / frame.schedule.substeps as f32;
        for (particle, skin) in frame.model.skins.iter().enumerate() {
            let (distance, gap) =
                (plane.normal.dot(body.positions[particle]) - offset, skin.collider_gap);
            if distance + plane.normal.dot(body.moves[particle] - surface_move) < gap {
                body.push(&Touch {
                    particles: [particle as u32],
                    weights: [1.0],
                    normal: plane.normal,
                    distance,
                    gap,
                    surface_move,
                });
            }
        }
    }
}
