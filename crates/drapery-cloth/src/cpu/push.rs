//! The one contact constraint: a weighted point of the cloth must move at least so far along a normal.

use glam::Vec3A;

use crate::frame::{LEAST_LEVERAGE, RECOVERY_TIME, STUCK, URGENT_RECOVERY};
use crate::model::Skin;

/// The particles in the middle of a substep.
pub(super) struct Body<'a> {
    /// Where the substep started.
    pub positions: &'a [Vec3A],
    pub moves: &'a mut [Vec3A],
    pub last_moves: &'a [Vec3A],
    pub inverse_mass: &'a [f32],
    pub skins: &'a [Skin],
    /// In seconds.
    pub dt: f32,
}

pub(super) struct Touch<const N: usize> {
    pub particles: [u32; N],
    pub weights: [f32; N],
    pub normal: Vec3A,
    /// At the start of the substep.
    pub distance: f32,
    pub gap: f32,
    /// How far the other surface moves in the substep.
    pub surface_move: Vec3A,
}

impl Body<'_> {
    /// Keeps the gap, with Coulomb friction on the motion along the surface.
    #[inline(always)]
    pub fn push<const N: usize>(&mut self, touch: &Touch<N>) {
        let Touch { particles, weights, normal, distance, gap, surface_move } = *touch;
        let mut relative = -surface_move;
        for k in 0..N {
            relative += weights[k] * self.moves[particles[k] as usize];
        }
        let mut needed = gap - distance;
        if needed > 0.0 {
            let used = needed.min(gap) / gap;
            needed = needed.min(gap)
                * (self.dt * (1.0 / RECOVERY_TIME) + URGENT_RECOVERY * used * used).min(1.0);
        }
        let rise = relative.dot(normal);
        let depth = needed - rise;
        if depth <= 0.0 {
            return;
        }

        let skin = &self.skins[particles[0] as usize];
        let slip = relative - rise * normal;
        let slipped = slip.length();
        let was_stuck = || {
            let last: Vec3A =
                (0..N).map(|k| weights[k] * self.last_moves[particles[k] as usize]).sum();
            (last - surface_move).reject_from_normalized(normal).length() <= STUCK * depth
        };
        let holds = slipped <= skin.friction * depth
            || slipped <= skin.static_friction * depth && was_stuck();
        let grip = if holds { 1.0 } else { skin.friction * depth / slipped };
        let shares: [f32; N] =
            std::array::from_fn(|k| weights[k] * self.inverse_mass[particles[k] as usize]);
        let mobility: f32 = (0..N).map(|k| shares[k] * weights[k]).sum();
        let mobility =
            mobility.max(LEAST_LEVERAGE * shares.iter().map(|share| share.abs()).sum::<f32>());
        if mobility > 0.0 {
            let impulse = (depth * normal - grip * slip) / mobility;
            for k in 0..N {
                self.moves[particles[k] as usize] += shares[k] * impulse;
            }
        }
    }
}
