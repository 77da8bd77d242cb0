//! One Gauss-Seidel sweep of XPBD (Macklin et al. 2016, 2019) over warp, weft and shear.

use fearless_simd::prelude::*;
use glam::{Vec2, Vec3A, Vec4};

use super::{IMMOBILE, LEAST_YARN_LEVERAGE, SHEAR_LIMIT};
use crate::solver::cpu::extremes::Extremes;
use crate::solver::cpu::gather::{Packed, Slots};
use crate::solver::cpu::lanes::{Lanes, Row, TINY, Vectors};
use crate::solver::cpu::unroll::unroll;
use crate::topology::Quad;

/// Eight quads that share no particle, with all that depends only on masses and the substep.
#[derive(Debug, Clone)]
pub(crate) struct QuadBatch {
    particles: Slots<4>,
    inverse_mass: [Row; 4],
    strain_limit: Row,
    halves: [Half; 2],
    shear: Shear,
}

#[derive(Debug, Clone)]
struct Half {
    yarns: [Yarn; 2],
    /// How far the weft moves for a unit impulse on the warp.
    coupling: Row,
}

#[derive(Debug, Clone)]
struct Yarn {
    /// Of the triangle's two edges from particle 0.
    weights: [Row; 2],
    /// The impulse that changes its length by one.
    mass: Row,
    /// See [`share_kept`].
    kept: Row,
}

#[derive(Debug, Clone)]
struct Shear {
    /// Of the four particles, for the quad's mean warp and mean weft.
    weights: [[Row; 4]; 2],
    mobility: [Row; 2],
    coupling: Row,
    compliance: Row,
    rest: Row,
}

/// The weights of a quad's particles that make one half's warp (`way` 0) or weft (1).
fn yarn_weights(quad: &Quad, half: usize, way: usize) -> Vec4 {
    let Vec2 { x: diagonal, y: wing } = [quad.halves[half].warp, quad.halves[half].weft][way];
    let mut weights = Vec4::new(-diagonal - wing, diagonal, 0.0, 0.0);
    weights[2 + half] = wing;
    weights
}

fn mean_weights(quad: &Quad, way: usize) -> Vec4 {
    let share = quad.halves[1].area / quad.area();
    yarn_weights(quad, 0, way).lerp(yarn_weights(quad, 1, way), share)
}

impl QuadBatch {
    /// `inverse_mass` ends with the spare particle's, and `dt` is the substep.
    pub fn new(quads: &[&Quad], inverse_mass: &[f32], dt: f32) -> Self {
        let row = |value: &dyn Fn(&Quad) -> f32| Row::of(quads, 0.0, |quad| value(quad));
        let mobile = |quad: &Quad| Vec4::from(quad.particles.map(|p| inverse_mass[p as usize]));
        let response = |quad: &Quad, to: Vec4, of: Vec4| (mobile(quad) * to).dot(of);
        let compliance =
            |quad: &Quad, kind: usize, area: f32| quad.compliance[kind] / (area * dt * dt + TINY);
        let yarn = |half: usize, way: usize| {
            let mobility = |quad: &Quad| {
                let (weights, mobile) = (yarn_weights(quad, half, way), mobile(quad));
                let floor = LEAST_YARN_LEVERAGE * (mobile.x + mobile.y + mobile[2 + half]);
                (response(quad, weights, weights) + IMMOBILE)
                    .max(floor * weights.with_x(0.0).length_squared())
            };
            Yarn {
                weights: [1, 2 + half].map(|k| row(&|quad| yarn_weights(quad, half, way)[k])),
                mass: row(&|quad| mobility(quad).recip()),
                kept: row(&|quad| {
                    share_kept(compliance(quad, way, quad.halves[half].area), mobility(quad))
                }),
            }
        };
        let of_means = |to: usize, of: usize| {
            row(&|quad| response(quad, mean_weights(quad, to), mean_weights(quad, of)))
        };
        Self {
            particles: Slots::of(quads, inverse_mass.len() as u32 - 1, |quad| quad.particles),
            inverse_mass: [0, 1, 2, 3].map(|k| row(&|quad| mobile(quad)[k])),
            strain_limit: row(&|quad| quad.strain_limit),
            halves: [0, 1].map(|half| Half {
                yarns: [yarn(half, 0), yarn(half, 1)],
                coupling: row(&|quad| {
                    response(quad, yarn_weights(quad, half, 0), yarn_weights(quad, half, 1))
                }),
            }),
            shear: Shear {
                weights: [0, 1].map(|way| [0, 1, 2, 3].map(|k| row(&|q| mean_weights(q, way)[k]))),
                mobility: [of_means(0, 0), of_means(1, 1)],
                coupling: of_means(0, 1),
                compliance: row(&|quad| compliance(quad, 2, quad.area())),
                rest: row(&|quad| quad.rest_shear),
            },
        }
    }
}

/// The share of its strain that a constraint keeps.
///
/// Plain XPBD keeps `α / (α + w)`, and a single sweep then comes out too soft by the strain that
/// neighbours put back. Taking the force from the mean of the strain before and after cancels that,
/// so stiffness is right as soon as the substep is short enough to show it at all.
pub(super) fn share_kept(compliance: f32, mobility: f32) -> f32 {
    (1.0 - mobility / (compliance + 0.5 * mobility)).max(0.0)
}

/// Finds the share of a yarn's length that is beyond its length at rest, with no square root.
///
/// This Padé approximant is out by a quarter of the strain cubed. It errs on the small side when the
/// yarn is far from rest.
#[derive(Clone, Copy)]
pub(super) struct Excess<F> {
    rest_square: F,
    slope: F,
    intercept: F,
}

impl<F> Excess<F> {
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, rest: f32) -> Self
    where
        F: Lanes<S>,
    {
        let (rest_square, slope) = (F::splat(simd, rest * rest), F::splat(simd, 1.5));
        Self { rest_square, slope, intercept: rest_square * 0.5 }
    }

    /// As a numerator and a denominator, from the square of the length.
    #[inline(always)]
    pub fn of<S: Simd>(self, square: F) -> [F; 2]
    where
        F: Lanes<S>,
    {
        [square - self.rest_square, square.mul_add(self.slope, self.intercept)]
    }
}

/// Batches solved stage by stage. Each stage of a batch waits on divisions, and
/// the processor can fill that time only with another batch's work that lies close by.
const IN_FLIGHT: usize = 8;

/// A batch between stages.
#[derive(Clone, Copy)]
struct Progress<S: Simd> {
    /// From particle 0 to the others, before any shift.
    edges: [Vectors<S>; 3],
    /// Each particle's correction so far.
    shifts: [Vectors<S>; 4],
    /// The warp and weft in hand, each of which gives way to the impulse on it.
    yarns: [Vectors<S>; 2],
}

/// Corrects `moves`, the displacements from `positions` over a substep. The batches of one round
/// share no particle.
#[inline(always)]
pub(crate) fn sweep<S: Simd>(
    simd: S,
    rounds: &[Vec<QuadBatch>],
    positions: &[Vec3A],
    moves: &mut [Vec3A],
) {
    let zero = Vectors::splat(simd, Vec3A::ZERO);
    let mut flight =
        [Progress { edges: [zero; 3], shifts: [zero; 4], yarns: [zero; 2] }; IN_FLIGHT];
    for batches in rounds.iter().flat_map(|round| round.chunks(IN_FLIGHT)) {
        macro_rules! stages {
            ($($stage:ident($($argument:expr),*));* $(;)?) => {$(
                for (batch, progress) in batches.iter().zip(&mut flight) {
                    progress.$stage(simd, batch, $($argument),*);
                }
            )*};
        }
        stages! {
            start(positions, moves);
            pull_warp(0);
            pull_weft(0);
            pull_warp(1);
            pull_weft(1);
            shear();
            finish(moves);
        }
    }
}

impl<S: Simd> Progress<S> {
    #[inline(always)]
    fn start(&mut self, simd: S, batch: &QuadBatch, positions: &[Vec3A], moves: &[Vec3A]) {
        // Differences come first, so that small moves are not lost in large coordinates.
        let particles = &batch.particles;
        let hub = (particles.gather(simd, positions, 0), particles.gather(simd, moves, 0));
        unroll!(3, |k| {
            let from = particles.gather(simd, positions, k + 1) - hub.0;
            self.edges[k] = (from + (particles.gather(simd, moves, k + 1) - hub.1)).unpack();
        });
    }

    #[inline(always)]
    fn pull_warp(&mut self, simd: S, batch: &QuadBatch, half: usize) {
        let (mut diagonal, mut wing) = (self.edges[0], self.edges[1 + half]);
        if half == 1 {
            (diagonal, wing) = (diagonal + self.shifts[1] - self.shifts[0], wing - self.shifts[0]);
        }
        let [warp, weft] = &batch.halves[half].yarns;
        let impulse = warp.impulse(simd, warp.of(simd, diagonal, wing), &batch.strain_limit);
        self.yarns = [impulse, weft.of(simd, diagonal, wing)];
    }

    #[inline(always)]
    fn pull_weft(&mut self, simd: S, batch: &QuadBatch, half: usize) {
        let Half { yarns: [warp, weft], coupling } = &batch.halves[half];
        let [on_warp, yarn] = self.yarns;
        let yarn = yarn.plus(on_warp, coupling.load(simd));
        let on_weft = weft.impulse(simd, yarn, &batch.strain_limit);
        let pull = |k: usize| {
            (on_warp * warp.weights[k].load(simd)).plus(on_weft, weft.weights[k].load(simd))
        };
        let (on_diagonal, on_wing) = (pull(0), pull(1));
        let mobile = |k: usize| batch.inverse_mass[k].load(simd);
        let shifts = &mut self.shifts;
        if half == 0 {
            shifts[0] = (on_diagonal + on_wing) * -mobile(0);
            shifts[1] = on_diagonal * mobile(1);
        } else {
            shifts[0] = shifts[0].plus(on_diagonal + on_wing, -mobile(0));
            shifts[1] = shifts[1].plus(on_diagonal, mobile(1));
        }
        shifts[2 + half] = on_wing * mobile(2 + half);
    }

    /// Corrects the angle between the quad's mean warp and weft.
    #[inline(always)]
    fn shear(&mut self, simd: S, batch: &QuadBatch) {
        let Shear { weights: [us, vs], mobility, coupling, compliance, rest } = &batch.shear;
        let (mut u, mut v) = (self.shifts[0] * us[0].load(simd), self.shifts[0] * vs[0].load(simd));
        unroll!(3, |k| {
            let edge = self.edges[k] + self.shifts[k + 1];
            (u, v) = (u.plus(edge, us[k + 1].load(simd)), v.plus(edge, vs[k + 1].load(simd)));
        });
        let cosine = u.dot(v);
        let apart = mobility[0].load(simd).mul_add(v.length_squared(), IMMOBILE);
        let apart = mobility[1].load(simd).mul_add(u.length_squared(), apart);
        let mobility = coupling
            .load(simd)
            .mul_add(cosine + cosine, apart)
            .greater(apart * LEAST_YARN_LEVERAGE);

        let strain = cosine - rest.load(simd);
        let (half, compliance) = (mobility * 0.5, compliance.load(simd));
        let kept = strain * (compliance - half).greater(0.0) / (compliance + half);
        let impulse = (kept.greater(-SHEAR_LIMIT).lesser(SHEAR_LIMIT) - strain) / mobility;
        self.yarns = [v * impulse, u * impulse];
    }

    #[inline(always)]
    fn finish(&mut self, simd: S, batch: &QuadBatch, moves: &mut [Vec3A]) {
        let ([on_warp, on_weft], [us, vs]) = (self.yarns, &batch.shear.weights);
        let mut shifts = [Packed::zero(simd); 4];
        unroll!(4, |k| {
            let pull = (on_warp * us[k].load(simd)).plus(on_weft, vs[k].load(simd));
            shifts[k] = self.shifts[k].plus(pull, batch.inverse_mass[k].load(simd)).pack();
        });
        batch.particles.scatter_add(shifts, moves);
    }
}

impl Yarn {
    #[inline(always)]
    fn of<S: Simd>(&self, simd: S, diagonal: Vectors<S>, wing: Vectors<S>) -> Vectors<S> {
        (diagonal * self.weights[0].load(simd)).plus(wing, self.weights[1].load(simd))
    }

    /// The impulse that corrects the length of `yarn`, which is 1 at rest.
    #[inline(always)]
    fn impulse<S: Simd>(&self, simd: S, yarn: Vectors<S>, limit: &Row) -> Vectors<S> {
        let [over, whole] = Excess::new(simd, 1.0).of(yarn.length_squared());
        let (excess, limit) = (over / whole, limit.load(simd));
        let most = (-excess).mul_add(limit, limit);
        let kept = (excess * self.kept.load(simd)).greater(-most).lesser(most);
        yarn * ((kept - excess) * self.mass.load(simd))
    }
}
