//! Contacts solved in turn, each seeing what the last one did.

use glam::{Vec3A, Vec4};

use super::block::Block;
use super::{
    ESCAPE_SPEED, JAMMED_LOAD, LEAST_LEVERAGE, RECOVERY_TIME, SLIP_RECOVERY, STUCK, URGENT_RECOVERY,
};
use crate::colliders::Friction;
use crate::solver::contact::marks::JAMMED;
use crate::solver::cpu::extremes::ScalarExtremes;
use crate::solver::cpu::lanes::WIDTH;
use crate::topology::ContactMaterial;
use crate::topology::untangle::Pull;

/// The particles in the middle of a substep.
pub(crate) struct Particles<'a> {
    /// The number of the first of them in the cloth, and how many each thread takes.
    pub first: u32,
    pub share: usize,
    /// Where the substep started.
    pub positions: &'a [Vec3A],
    pub moves: &'a mut [Vec3A],
    pub last_moves: &'a [Vec3A],
    pub inverse_mass: &'a [f32],
    pub materials: &'a [ContactMaterial],
    pub blocks: &'a [Block],
    /// See [`marks`](crate::solver::contact::marks).
    pub marks: &'a mut [u32],
    /// In seconds.
    pub dt: f32,
    /// The width of a cell.
    pub spacing: f32,
}

/// A weighted sum of particles that keeps its distance along a normal.
#[derive(Clone, Copy)]
pub(crate) struct Contact<const N: usize> {
    pub particles: [u32; N],
    pub weights: [f32; N],
    pub normal: Vec3A,
    /// At the start of the substep.
    pub distance: f32,
    pub gap: f32,
    /// How far a collider's surface moves in the substep.
    pub surface_move: Vec3A,
}

impl<const N: usize> Contact<N> {
    #[inline(always)]
    pub fn relative(&self, moves: &[Vec3A]) -> Vec3A {
        let mut relative = -self.surface_move;
        for k in 0..N {
            relative += self.weights[k] * moves[self.particles[k] as usize];
        }
        relative
    }

    #[inline(always)]
    pub fn rise(&self, moves: &[Vec3A]) -> f32 {
        self.relative(moves).dot(self.normal)
    }

    /// The least that the distance must grow by. It is negative while there is room to approach.
    #[inline(always)]
    fn least_rise(&self, dt: f32) -> f32 {
        let overlap = self.gap - self.distance;
        if overlap <= 0.0 {
            return overlap;
        }
        let used = (overlap / self.gap).lesser(1.0);
        let share = (dt * (1.0 / RECOVERY_TIME) + URGENT_RECOVERY * used * used).lesser(1.0);
        let rise = used * self.gap * share;
        if self.distance < 0.0 { rise.lesser(ESCAPE_SPEED * dt) } else { rise }
    }
}

impl Particles<'_> {
    /// Each thread's share, numbered from zero.
    pub fn shares(&mut self) -> impl ExactSizeIterator<Item = Particles<'_>> + Send {
        let Self { share, positions, last_moves, inverse_mass, materials, blocks, .. } = *self;
        let (dt, spacing) = (self.dt, self.spacing);
        let chunks = self.moves.chunks_mut(share).zip(self.marks.chunks_mut(share));
        chunks.zip((0..materials.len()).step_by(share)).map(move |((moves, marks), first)| {
            Particles {
                first: first as u32,
                share,
                positions: &positions[first..],
                moves,
                last_moves: &last_moves[first..],
                inverse_mass: &inverse_mass[first..],
                materials: &materials[first..],
                blocks: &blocks[first / WIDTH..],
                marks,
                dt,
                spacing,
            }
        })
    }

    /// Keeps the gap, with Coulomb friction, and returns whether that took a push. `slip` is the
    /// contact's memory of how far it has slid while it should have stuck, and `hardest` the longest
    /// push.
    #[inline(always)]
    pub fn push<const N: usize>(
        &mut self,
        contact: &Contact<N>,
        hardest: f32,
        friction: impl FnOnce() -> Friction,
        slip: &mut Vec3A,
    ) -> bool {
        let (normal, relative) = (contact.normal, contact.relative(self.moves));
        let depth = contact.least_rise(self.dt) - relative.dot(normal);
        if depth <= 0.0 {
            return false;
        }
        let depth = depth.lesser(hardest);
        let is_jammed =
            contact.particles.iter().any(|&p| self.marks[p as usize] as u8 & JAMMED != 0);
        let load = if is_jammed { depth.lesser(JAMMED_LOAD * self.spacing) } else { depth };
        let slid = contact.relative(self.last_moves).reject_from_normalized(normal);
        let was_stuck = slid.length_squared() <= (STUCK * depth).powi(2);
        let Friction { sliding, sticking } = friction();
        let most = load * if was_stuck { sticking } else { sliding };

        *slip = slip.reject_from_normalized(normal) + slid;
        let mut brake = relative.reject_from_normalized(normal) + SLIP_RECOVERY * *slip;
        if brake.length_squared() > most * most {
            // Forgetting the slip outright would make a contact that only just holds chatter.
            let share = sliding * load / brake.length();
            (brake, *slip) = (share * brake, share * *slip);
        }
        self.shift(contact.particles, contact.weights, depth * normal - brake);
        true
    }

    /// Makes the distance grow by at least `least_rise`, with no friction. Returns the shortfall.
    #[inline(always)]
    pub fn separate<const N: usize>(&mut self, contact: &Contact<N>, least_rise: f32) -> f32 {
        let depth = least_rise - contact.rise(self.moves);
        if depth > 0.0 {
            self.shift(contact.particles, contact.weights, depth * contact.normal);
        }
        depth
    }

    /// Keeps only `share` of the particles' motion about their centre of mass, or about any pins.
    #[inline(always)]
    pub fn slow(&mut self, particles: [u32; 4], share: f32) {
        let inverse_mass =
            Vec4::from(particles.map(|particle| self.inverse_mass[particle as usize]));
        let is_pinned = inverse_mass.cmpeq(Vec4::ZERO);
        let mass = Vec4::select(
            is_pinned,
            Vec4::ONE,
            if is_pinned.any() { Vec4::ZERO } else { inverse_mass.recip() },
        );
        let momentum: Vec3A = (0..4).map(|k| mass[k] * self.moves[particles[k] as usize]).sum();
        let mean = momentum / mass.element_sum();
        for k in (0..4).filter(|&k| !is_pinned.test(k)) {
            let step = &mut self.moves[particles[k] as usize];
            *step = mean.lerp(*step, share);
        }
    }

    /// Draws crossed cloth back at the pull's speed, as far as its strength allows.
    #[inline(always)]
    pub fn pull(&mut self, pull: &Pull) {
        let Pull { particles, weights, direction, speed, strength, surface_velocity } = *pull;
        let moved: Vec3A = (0..4).map(|k| weights[k] * self.moves[particles[k] as usize]).sum();
        let short = speed * self.dt - direction.dot(moved - surface_velocity * self.dt);
        let most = strength * self.dt * self.dt;
        self.shift(particles, weights, short.clamp(0.0, most) * direction);
    }

    #[inline(always)]
    pub fn mark<const N: usize>(&mut self, particles: [u32; N], mark: u8) {
        particles.into_iter().for_each(|particle| self.marks[particle as usize] |= u32::from(mark));
    }

    /// Moves a weighted sum of particles by `change`, conserving momentum.
    #[inline(always)]
    fn shift<const N: usize>(&mut self, particles: [u32; N], weights: [f32; N], change: Vec3A) {
        let shares: [f32; N] =
            std::array::from_fn(|k| weights[k] * self.inverse_mass[particles[k] as usize]);
        let mobility: f32 = (0..N).map(|k| shares[k] * weights[k]).sum();
        let mobility =
            mobility.greater(LEAST_LEVERAGE * shares.iter().map(|share| share.abs()).sum::<f32>());
        if mobility > 0.0 {
            let impulse = change * mobility.recip();
            for k in 0..N {
                self.moves[particles[k] as usize] += shares[k] * impulse;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MASSES: [f32; 4] = [1.0, 2.0, 4.0, 0.5];
    const FRICTION: Friction = Friction { sliding: 0.3, sticking: 0.5 };

    /// A vertex one gap above a face, which it presses by 1 mm while sliding by `slide`. All four
    /// particles also move by `travel`. Returns their moves, less that, after the push.
    fn pushed(slide: f32, travel: Vec3A) -> [Vec3A; 4] {
        let mut moves = [travel; 4];
        moves[0] += Vec3A::new(slide, -1e-3, 0.0);
        let contact = Contact {
            particles: [0, 1, 2, 3],
            weights: [1.0, -0.2, -0.3, -0.5],
            normal: Vec3A::Y,
            distance: 2e-3,
            gap: 2e-3,
            surface_move: Vec3A::ZERO,
        };
        let mut particles = Particles {
            first: 0,
            share: 4,
            positions: &[],
            moves: &mut moves,
            last_moves: &[travel; 4],
            inverse_mass: &MASSES.map(f32::recip),
            materials: &[],
            blocks: &[],
            marks: &mut [0; 4],
            dt: 1e-3,
            spacing: 0.01,
        };
        assert!(particles.push(&contact, f32::MAX, || FRICTION, &mut Vec3A::default()));
        moves.map(|step| step - travel)
    }

    #[test]
    fn push_obeys_coulomb_and_keeps_momentum_in_any_frame() {
        for travel in [Vec3A::ZERO, Vec3A::new(0.01, -0.02, 0.005)] {
            for (slide, left) in [(0.45e-3, 0.0), (0.55e-3, 0.25e-3), (2e-3, 1.7e-3)] {
                let [a, b, c, d] = pushed(slide, travel);
                let relative = a - 0.2 * b - 0.3 * c - 0.5 * d;
                assert!(relative.distance(left * Vec3A::X) < 1e-7, "{slide}: {relative}");
                let momentum: Vec3A = [a, b, c, d].iter().zip(MASSES).map(|(v, m)| v * m).sum();
                assert!(momentum.distance(Vec3A::new(slide, -1e-3, 0.0)) < 1e-7, "{momentum}");
            }
        }
    }
}
