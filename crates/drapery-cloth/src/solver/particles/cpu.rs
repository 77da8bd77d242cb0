//! The particles' state, and the constraints that act on one particle at a time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x4, f32x16};
use glam::{Vec3, Vec3A};

use crate::solver::cpu::extremes::{Extremes, ScalarExtremes};
use crate::solver::cpu::lanes::{WIDTH, flushed};
use crate::solver::cpu::threads::{each, share};
use crate::solver::forces::FORCE_SMOOTHING;
use crate::solver::forces::air::{GRIP_STIFFNESS, STILLING, STILLING_GROWTH, STILLING_SPEED};
use crate::solver::frame::Frame;
use crate::solver::holds::tethers::{self, Tethers};
use crate::solver::holds::{Kind, LEASH_GIVE};
use crate::solver::state::State;

/// Per particle, then the spare, then enough to fill the last batch. Constraints work on `moves`,
/// which are small and so keep the precision that gravity needs over a short substep.
#[derive(Debug)]
pub(crate) struct Integrator {
    /// How many each thread takes: whole batches.
    pub share: usize,
    /// Where the substep started.
    pub positions: Vec<Vec3A>,
    /// From there to where it ends.
    pub moves: Vec<Vec3A>,
    /// The part of `moves` that is rounding left over from earlier substeps, and not motion.
    pub remainders: Vec<Vec3A>,
    /// The motion of the substep before.
    pub last_moves: Vec<Vec3A>,
    /// What forces add to each move, and the share of the last one that stilling takes away.
    pushes: Vec<Vec3A>,
    decay: Vec<f32>,
    /// What bedded yarns take from each move. See [`GRIP_STIFFNESS`].
    grips: Vec<Vec3A>,
}

/// One thread's share of [`Integrator`].
struct Span<'a> {
    /// Its first particle.
    first: usize,
    positions: &'a mut [Vec3A],
    moves: &'a mut [Vec3A],
    remainders: &'a mut [Vec3A],
    last_moves: &'a mut [Vec3A],
    pushes: &'a mut [Vec3A],
    decay: &'a mut [f32],
    grips: &'a mut [Vec3A],
}

impl Integrator {
    pub fn new(frame: &Frame, state: &State, threads: usize) -> Self {
        let (dt, count) = (frame.schedule.substep(), state.positions.len());
        let zeros = vec![Vec3A::ZERO; (count + 1).next_multiple_of(WIDTH)];
        let padded = |vector: &dyn Fn(usize) -> Vec3| {
            (0..count)
                .map(|particle| vector(particle).into())
                .chain(zeros[count..].to_vec())
                .collect()
        };
        Self {
            share: share(zeros.len(), threads),
            positions: padded(&|particle| state.positions[particle]),
            moves: zeros.clone(),
            remainders: padded(&|particle| -state.velocities[particle] * dt),
            last_moves: zeros.clone(),
            pushes: padded(&|_| frame.settings.gravity * (dt * dt)),
            decay: vec![0.0; zeros.len()],
            grips: zeros,
        }
    }

    pub fn read(&self, state: &mut State, dt: f32) {
        let ours = self.positions.iter().zip(&self.moves).zip(&self.remainders);
        let theirs = state.positions.iter_mut().zip(&mut state.velocities);
        for (((start, step), remainder), (position, velocity)) in ours.zip(theirs) {
            (*position, *velocity) = ((start + step).into(), ((step - remainder) / dt).into());
        }
    }

    fn spans(&mut self) -> impl ExactSizeIterator<Item = Span<'_>> + Send {
        let Self { share, positions, moves, remainders, last_moves, pushes, decay, grips } = self;
        let share = *share;
        let mut chunks = [positions, moves, remainders, last_moves, pushes, grips]
            .map(|vectors| vectors.chunks_mut(share));
        decay.chunks_mut(share).enumerate().map(move |(span, decay)| {
            let [positions, moves, remainders, last_moves, pushes, grips] =
                chunks.each_mut().map(|chunks| chunks.next().unwrap_or_default());
            let first = span * share;
            Span { first, positions, moves, remainders, last_moves, pushes, decay, grips }
        })
    }

    /// Ends the last substep and proposes the next one's moves.
    pub fn advance(&mut self, level: Level, frame: &Frame) {
        each(self.spans(), &|span: Span| dispatch!(level, simd => span.advance(simd, frame)));
    }

    /// Takes in gravity and the latest forces, which it leaves zero. See [`FORCE_SMOOTHING`].
    pub fn apply_forces(&mut self, level: Level, frame: &Frame, forces: &mut [Vec3A]) {
        let forces = forces.chunks_mut(self.share);
        each(self.spans().zip(forces), &|(span, forces): (Span, &mut [Vec3A])| {
            dispatch!(level, _ => span.apply_forces(frame, forces));
            forces.fill(Vec3A::ZERO);
        });
    }

    pub fn tether(&mut self, level: Level, tethers: &mut Tethers) {
        tethers.follow_pins(&self.positions, &self.moves);
        let batches = tethers.batches.chunks(self.share / WIDTH);
        each(self.spans().zip(batches), &|(span, batches): (Span, &[_])| {
            let ties = (batches, &tethers.anchors[..]);
            dispatch!(level, simd => tethers::pull(simd, ties, span.positions, span.moves));
        });
    }

    /// Sends pins, which constraints cannot move, to where they are due `phase` into the frame.
    pub fn move_pins(&mut self, frame: &Frame, phase: f32) {
        for (particle, hold) in frame.holds.fixed() {
            let way =
                Vec3A::from(hold.from.lerp(hold.to, phase)) - self.positions[particle as usize];
            self.moves[particle as usize] = way.clamp_length_max(frame.farthest_lead());
        }
    }

    /// Applies leashes and grabs.
    pub fn restrain(&mut self, frame: &Frame, phase: f32) {
        let (holds, dt) = (&frame.holds, frame.schedule.substep());
        for (&(particle, kind), hold) in &holds.all {
            let (step, inverse_mass) =
                (&mut self.moves[particle as usize], holds.inverse_mass[particle as usize]);
            let way =
                Vec3A::from(hold.from.lerp(hold.to, phase)) - self.positions[particle as usize];
            if inverse_mass > 0.0 && step.distance(way) > hold.slack {
                let wanted = (way + (*step - way).clamp_length_max(hold.slack))
                    .clamp_length_max(frame.farthest_lead());
                let strongest = if kind == Kind::Leash {
                    f32::MAX
                } else {
                    holds.grab_force * inverse_mass * dt * dt
                };
                *step += (wanted - *step).clamp_length_max(strongest);
            }
        }
    }

    /// Takes back the particles that contacts have held too far beyond their leashes.
    pub fn enforce_leashes(&mut self, frame: &Frame, phase: f32) {
        let leashes = frame.holds.all.iter().filter(|(key, _)| key.1 == Kind::Leash);
        for (&(particle, _), hold) in leashes {
            let step = &mut self.moves[particle as usize];
            let way =
                Vec3A::from(hold.from.lerp(hold.to, phase)) - self.positions[particle as usize];
            let most = hold.slack + LEASH_GIVE * frame.model.spacing;
            if step.distance(way) > most && frame.holds.inverse_mass[particle as usize] > 0.0 {
                *step = (way + (*step - way).clamp_length_max(most))
                    .clamp_length_max(frame.farthest_lead());
            }
        }
    }
}

impl Span<'_> {
    #[inline(always)]
    fn advance<S: Simd>(self, simd: S, frame: &Frame) {
        let dt = frame.schedule.substep();
        let (drag, most) = ((frame.air.drag * dt).min(1.0), most_stilled(frame));
        let Self { positions, moves, remainders, last_moves, pushes, decay, .. } = self;
        // Four particles at a time, each whole.
        let decay = decay.as_chunks::<4>().0;
        let [positions, moves, remainders, last_moves, pushes] =
            [positions, moves, remainders, last_moves, pushes].map(|vectors| {
                &mut bytemuck::cast_slice_mut::<_, [f32; 16]>(vectors)[..decay.len()]
            });
        for (k, &[a, b, c, d]) in decay.iter().enumerate() {
            let start = f32x16::load_array_ref(simd, &positions[k]);
            let step = f32x16::load_array_ref(simd, &moves[k]);
            let last_move = flushed(step - f32x16::load_array_ref(simd, &remainders[k]));
            let (end, push) = (start + step, f32x16::load_array_ref(simd, &pushes[k]));
            let remainder = flushed(step - (end - start));
            let low = f32x4::splat(simd, a).combine(f32x4::splat(simd, b));
            let decay = low.combine(f32x4::splat(simd, c).combine(f32x4::splat(simd, d)));
            let stilled = (decay * last_move).lesser(most).greater(-most);
            let next = remainder + (last_move + (push - (last_move * drag + stilled)));
            (positions[k], moves[k]) = (end.to_array(), next.to_array());
            (last_moves[k], remainders[k]) = (last_move.to_array(), remainder.to_array());
        }
    }

    #[inline(always)]
    fn apply_forces(self, frame: &Frame, forces: &[Vec3A]) {
        let (dt, interval) = (frame.schedule.substep(), frame.schedule.force_interval as f32);
        let kick = FORCE_SMOOTHING + (1.0 - FORCE_SMOOTHING) * interval;
        let gravity = Vec3A::from(frame.settings.gravity);
        let masses = frame.model.mass.iter().zip(&frame.holds.inverse_mass).skip(self.first);
        let firmest = (frame.air.stilling - STILLING) * dt * dt;
        if firmest > 0.0 {
            for (grip, last) in self.grips.iter_mut().zip(&*self.last_moves) {
                *grip = (*grip + GRIP_STIFFNESS / interval * last).clamp_length_max(firmest);
            }
        } else {
            self.grips.fill(Vec3A::ZERO);
        }
        let particles = self.moves.iter_mut().zip(self.pushes).zip(forces.iter().zip(self.grips));
        for (((step, push), (force, grip)), (mass, inverse_mass)) in particles.zip(masses) {
            let latest = (force + mass * gravity) * (inverse_mass * dt * dt) - *grip;
            *step += kick * (latest - *push);
            *push += FORCE_SMOOTHING * (latest - *push);
        }
        if frame.air.stilling == 0.0 {
            return;
        }
        let most = Vec3A::splat(most_stilled(frame));
        let spare = (1.0 - frame.air.drag * dt).max(0.0);
        for ((step, decay), last) in self.moves.iter_mut().zip(self.decay).zip(&*self.last_moves) {
            let stilling = frame.air.stilling * dt / (STILLING_SPEED * dt + last.length());
            let latest = (stilling * dt).lesser(spare);
            *step += (std::mem::replace(decay, latest) * last).clamp(-most, most) - latest * last;
        }
    }
}

/// The most that stilling takes from a move, along each axis.
#[inline(always)]
fn most_stilled(frame: &Frame) -> f32 {
    STILLING_GROWTH * frame.air.stilling * frame.schedule.substep().powi(2)
}
