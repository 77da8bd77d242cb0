//! One Gauss-Seidel sweep of XPBD (Macklin et al. 2016, 2019) over warp, weft and shear.

use fearless_simd::prelude::*;
use glam::Vec3A;

use super::lanes::{Floats, Packed, Row, TINY, Vectors, spokes};
use crate::frame::{LEAST_YARN_LEVERAGE, SHEAR_LIMIT};
use crate::model::{Model, Quad};
use crate::tree::LANES;

/// Stands in for the mobility of a constraint whose particles are all pinned.
const IMMOBILE: f32 = 1e-6;

/// Sixteen quads of one colour.
#[derive(Debug, Clone)]
pub(super) struct QuadBatch {
    pub particles: [Row<u32>; 4],
    inverse_mass: [Row; 4],
    halves: [HalfBatch; 2],
    compliance: [Row; 3],
    strain_limit: Row,
    rest_shear: Row,
    pub mass: Row,
}

#[derive(Debug, Clone)]
struct HalfBatch {
    warp: [Row; 2],
    weft: [Row; 2],
    area: Row,
}

impl QuadBatch {
    /// The batches of each colour. `quads` are in ascending order.
    pub fn all(model: &Model, quads: &[usize]) -> Vec<Vec<Self>> {
        let quads: Vec<&Quad> = quads.iter().map(|&index| &model.quads[index]).collect();
        let colors = quads.chunk_by(|a, b| a.color == b.color);
        colors
            .map(|color| color.chunks(LANES).map(|quads| Self::new(quads, model.spare())).collect())
            .collect()
    }

    fn new(quads: &[&Quad], spare: u32) -> Self {
        Self {
            particles: [0, 1, 2, 3].map(|k| Row::of(quads, spare, |quad| quad.particles[k])),
            inverse_mass: [Row::default(); 4],
            halves: [0, 1].map(|half| HalfBatch {
                warp: [0, 1].map(|k| Row::of(quads, 0.0, |quad| quad.halves[half].warp[k])),
                weft: [0, 1].map(|k| Row::of(quads, 0.0, |quad| quad.halves[half].weft[k])),
                area: Row::of(quads, 0.0, |quad| quad.halves[half].area),
            }),
            compliance: [0, 1, 2].map(|k| Row::of(quads, 1.0, |quad| quad.compliance[k])),
            strain_limit: Row::of(quads, 1.0, |quad| quad.strain_limit),
            rest_shear: Row::of(quads, 0.0, |quad| quad.rest_shear),
            mass: Row::of(quads, 0.0, |quad| quad.mass),
        }
    }

    pub fn weigh(&mut self, inverse_mass: &[f32]) {
        self.inverse_mass = self.particles.map(|row| Row(row.0.map(|p| inverse_mass[p as usize])));
    }
}

/// Batches solved stage by stage. Each stage of a batch waits on square roots and divisions, and
/// the processor can fill that time only with another batch's work that lies close by.
const IN_FLIGHT: usize = 8;

/// Corrects `moves`, the displacements from `positions` over a substep of `dt` seconds.
#[inline(always)]
pub(super) fn sweep<S: Simd>(
    simd: S,
    colors: &[Vec<QuadBatch>],
    positions: &[Vec3A],
    moves: &mut [Vec3A],
    dt: f32,
) {
    let zero = Vectors::splat(simd, Vec3A::ZERO);
    // Per batch: the edges from the first particle, and each particle's correction so far.
    let mut flight = [([zero; 3], [zero; 4]); IN_FLIGHT];
    for color in colors {
        for batches in color.chunks(IN_FLIGHT) {
            for (batch, (edges, _)) in batches.iter().zip(&mut flight) {
                // Differences come first, so that small moves are not lost in large coordinates.
                let (from, by) = (
                    spokes(simd, positions, &batch.particles),
                    spokes(simd, moves, &batch.particles),
                );
                *edges = [
                    (from[0] + by[0]).unpack(),
                    (from[1] + by[1]).unpack(),
                    (from[2] + by[2]).unpack(),
                ];
            }
            for (batch, ([b, c, _], shifts)) in batches.iter().zip(&mut flight) {
                [shifts[0], shifts[1], shifts[2]] = stretch(simd, batch, 0, [*b, *c], dt);
            }
            for (batch, ([b, _, d], shifts)) in batches.iter().zip(&mut flight) {
                let more =
                    stretch(simd, batch, 1, [*b + shifts[1] - shifts[0], *d - shifts[0]], dt);
                (shifts[0], shifts[1], shifts[3]) =
                    (shifts[0] + more[0], shifts[1] + more[1], more[2]);
            }
            for (batch, ([b, c, d], shifts)) in batches.iter().zip(&mut flight) {
                let edges = [
                    *b + shifts[1] - shifts[0],
                    *c + shifts[2] - shifts[0],
                    *d + shifts[3] - shifts[0],
                ];
                shear(simd, batch, edges, dt, shifts);
            }
            for (batch, (_, [a, b, c, d])) in batches.iter().zip(&flight) {
                Packed::scatter_add(
                    [a.pack(), b.pack(), c.pack(), d.pack()],
                    moves,
                    &batch.particles,
                );
            }
        }
    }
}

/// The shifts of a triangle's particles that correct its warp and then its weft.
#[inline(always)]
fn stretch<S: Simd>(
    simd: S,
    batch: &QuadBatch,
    half: usize,
    [e1, e2]: [Vectors<S>; 2],
    dt: f32,
) -> [Vectors<S>; 3] {
    let HalfBatch { warp, weft, area } = &batch.halves[half];
    let (u1, u2, v1, v2) =
        (warp[0].load(simd), warp[1].load(simd), weft[0].load(simd), weft[1].load(simd));
    let (u0, v0) = (-(u1 + u2), -(v1 + v2));
    let masses = &batch.inverse_mass;
    let (w0, w1, w2) = (masses[0].load(simd), masses[1].load(simd), masses[2 + half].load(simd));
    // How far each particle, and then each yarn, moves for a unit impulse on a yarn.
    let (wu, wv) = ([w0 * u0, w1 * u1, w2 * u2], [w0 * v0, w1 * v1, w2 * v2]);
    let uu = wu[0].mul_add(u0, wu[1].mul_add(u1, wu[2].mul_add(u2, IMMOBILE)));
    let vv = wv[0].mul_add(v0, wv[1].mul_add(v1, wv[2].mul_add(v2, IMMOBILE)));
    let floor = (w0 + w1 + w2) * LEAST_YARN_LEVERAGE;
    let (uu, vv) =
        (uu.max(floor * u1.mul_add(u1, u2 * u2)), vv.max(floor * v1.mul_add(v1, v2 * v2)));
    let uv = wu[0].mul_add(v0, wu[1].mul_add(v1, wu[2] * v2));

    let (scale, limit) = (area.load(simd) * (dt * dt), batch.strain_limit.load(simd));
    let u = (e1 * u1).plus(e2, u2);
    let on_u = u * yarn_impulse(u, uu, scale, batch.compliance[0].load(simd), limit);
    let v = (e1 * v1).plus(e2, v2).plus(on_u, uv);
    let on_v = v * yarn_impulse(v, vv, scale, batch.compliance[1].load(simd), limit);
    [
        (on_u * wu[0]).plus(on_v, wv[0]),
        (on_u * wu[1]).plus(on_v, wv[1]),
        (on_u * wu[2]).plus(on_v, wv[2]),
    ]
}

/// Adds the shifts that correct the angle between a quad's mean warp and weft.
#[inline(always)]
fn shear<S: Simd>(
    simd: S,
    batch: &QuadBatch,
    [b, c, d]: [Vectors<S>; 3],
    dt: f32,
    shifts: &mut [Vectors<S>; 4],
) {
    let [first, second] = &batch.halves;
    let area = first.area.load(simd) + second.area.load(simd);
    let share = second.area.load(simd) / (area + TINY);
    let (mut us, mut vs) = ([share; 4], [share; 4]);
    for (mean, first, second) in
        [(&mut us, &first.warp, &second.warp), (&mut vs, &first.weft, &second.weft)]
    {
        let diagonal =
            (second[0].load(simd) - first[0].load(simd)).mul_add(share, first[0].load(simd));
        let (c, d) = (first[1].load(simd) * (-share + 1.0), second[1].load(simd) * share);
        *mean = [-(diagonal + c + d), diagonal, c, d];
    }
    let (u, v) =
        ((b * us[1]).plus(c, us[2]).plus(d, us[3]), (b * vs[1]).plus(c, vs[2]).plus(d, vs[3]));

    let (mut directions, mut mobility) = ([u; 4], Floats::splat(simd, IMMOBILE));
    for k in 0..4 {
        let gradient = (v * us[k]).plus(u, vs[k]);
        directions[k] = gradient * batch.inverse_mass[k].load(simd);
        mobility += directions[k].dot(gradient);
    }
    let strain = u.dot(v) - batch.rest_shear.load(simd);
    let kept = kept(
        strain,
        mobility * area * (dt * dt),
        batch.compliance[2].load(simd),
        Floats::splat(simd, SHEAR_LIMIT),
    );
    let impulse = (kept - strain) / mobility;
    for (shift, direction) in shifts.iter_mut().zip(directions) {
        *shift = shift.plus(direction, impulse);
    }
}

/// The impulse on a yarn, per unit of the yarn's own vector.
#[inline(always)]
fn yarn_impulse<S: Simd>(
    yarn: Vectors<S>,
    mobility: Floats<S>,
    scale: Floats<S>,
    compliance: Floats<S>,
    limit: Floats<S>,
) -> Floats<S> {
    let length = yarn.length();
    let strain = length - 1.0;
    (kept(strain, mobility * scale, compliance, limit) - strain) / mobility.mul_add(length, TINY)
}

/// The strain left after a constraint is solved.
///
/// Plain XPBD keeps `α / (α + w)` of it, and a single sweep then comes out too soft by the strain
/// that neighbours put back. Taking the force from the mean of the strain before and after cancels
/// that, so stiffness is right as soon as the substep is short enough to show it at all.
#[inline(always)]
fn kept<S: Simd>(
    strain: Floats<S>,
    mobility: Floats<S>,
    compliance: Floats<S>,
    limit: Floats<S>,
) -> Floats<S> {
    let half = mobility * 0.5;
    (strain * (compliance - half).max(0.0) / (compliance + half)).max(-limit).min(limit)
}
