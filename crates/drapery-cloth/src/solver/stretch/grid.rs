//! The sweep of `cpu.rs` on a grid, where a cell's yarns are its sides and its shear is the
//! difference of its squared diagonals.

use fearless_simd::prelude::*;
use glam::{UVec2, Vec2};

use super::cpu::{Excess, share_kept};
use super::{LEAST_YARN_LEVERAGE, SHEAR_LIMIT};
use crate::solver::cpu::band::{Field, Layout, Line, Part, Wide, load, parts};
use crate::solver::cpu::extremes::Extremes;
use crate::solver::cpu::lanes::Vector3;
use crate::solver::cpu::unroll::unroll;
use crate::topology::Grid;
use crate::topology::grids::CORNERS;

/// The corners that each side joins: two along x, and two along y.
const SIDES: [[usize; 2]; 4] = [[0, 1], [2, 3], [0, 2], [1, 3]];
/// Keeps a divisor away from zero, and the quotient finite.
const SMALL: f32 = 1e-18;

/// The lines of one colour that are solved before the next colour follows on, while their sites are
/// still in the first-level cache.
const STRIDE: usize = 6;

/// All of a band's stretch that depends only on masses and the substep.
#[derive(Debug, Default)]
pub(crate) struct GridSweep {
    inverse_mass: Vec<Line>,
    colors: [Cells; 4],
    cell: Vec2,
    strain_limit: f32,
    shear_compliance: f32,
}

/// The cells of one colour, sixteen at a time.
#[derive(Debug, Default)]
struct Cells {
    /// One or zero.
    present: Vec<Line>,
    /// For each side, see [`share_kept`]. Empty if every yarn is too stiff to keep any strain.
    kept: Vec<[Line; 4]>,
}

impl GridSweep {
    /// `dt` is the substep.
    pub fn new(grid: &Grid, layout: &Layout, inverse_mass: &[f32], dt: f32) -> Self {
        let mobile = |at: UVec2| grid.particle(at).map_or(0.0, |p| inverse_mass[p as usize]);
        let area = grid.cell.element_product();
        let kept = |side: usize, corners: [f32; 4]| {
            let ([a, b], axis) = (SIDES[side], side / 2);
            let compliance = grid.compliance[axis] / (0.5 * area * dt * dt);
            let mobility = (corners[a] + corners[b]) / grid.cell[axis].powi(2);
            if mobility > 0.0 { share_kept(compliance, mobility) } else { 0.0 }
        };
        let color = |first: UVec2| {
            let cell = |block: UVec2| {
                let corners = CORNERS.map(|corner| mobile(block + first + corner));
                grid.has_cell(block + first).then_some(corners)
            };
            let sides = |cells: &[Option<_>]| {
                [0, 1, 2, 3].map(|side| Line::of(cells, |it| it.map_or(0.0, |it| kept(side, it))))
            };
            let present = layout.lines(cell, |cells| Line::of(cells, |it| it.is_some().into()));
            let kept = layout.lines(cell, sides);
            let gives = bytemuck::cast_slice(&kept).iter().any(|share: &f32| *share > 0.0);
            Cells { present, kept: if gives { kept } else { Vec::new() } }
        };
        Self {
            inverse_mass: layout.plane(mobile),
            colors: grid.colors.map(color),
            cell: grid.cell,
            strain_limit: grid.strain_limit,
            shear_compliance: grid.compliance.z / (area * dt * dt),
        }
    }

    /// Corrects `moves`, the displacements from `positions` over a substep.
    #[inline(always)]
    pub fn run<S: Simd>(&self, simd: S, layout: &Layout, positions: &Field, moves: &mut Field) {
        let inverse_mass: &[f32] = bytemuck::cast_slice(&self.inverse_mass);
        let positions = positions.axes().like(inverse_mass);
        let mut moves = moves.axes_mut().like(inverse_mass);
        let shared = &Shared::new(simd, self);
        // Each colour trails the last by enough to give the bits of one whole colour at a time.
        let (lag, runs) = (layout.reach(), [0, 1, 2, 3].map(|color| layout.corners(color)));
        for front in (0..self.colors[0].present.len() + 3 * lag).step_by(STRIDE) {
            for (color, (cells, &runs)) in self.colors.iter().zip(&runs).enumerate() {
                let [first, end] = [front, front + STRIDE].map(|it| it.saturating_sub(color * lag));
                for line in first..end.min(cells.present.len()) {
                    let (present, kept) = (&cells.present[line], cells.kept.get(line));
                    for part in parts::<S>(line) {
                        let mut cell = Cell::<S> {
                            points: positions.corners(simd, runs, part),
                            moves: moves.corners(simd, runs, part),
                            mobile: [Wide::<S>::splat(simd, 0.0); 4],
                            present: present.load(simd, part),
                        };
                        unroll!(4, |k| cell.mobile[k] =
                            load(simd, inverse_mass, runs[k] + part.block));
                        unroll!(2, |axis| cell.pull(simd, shared, axis, kept, part));
                        cell.shear(shared);
                        unroll!(4, |k| moves.store::<S>(runs[k] + part.block, cell.moves[k]));
                    }
                }
            }
        }
    }
}

/// What all cells share, ready in lanes. WebAssembly would otherwise build each where it is used.
struct Shared<S: Simd> {
    yarns: [Excess<Wide<S>>; 2],
    strain_limit: Wide<S>,
    /// In the units of a cell's shear, which is twice its area times the cosine between its yarns.
    shear_limit: Wide<S>,
    shear_compliance: Wide<S>,
    /// The least that a squared diagonal counts for.
    least_square: Wide<S>,
    small: Wide<S>,
    half: Wide<S>,
}

impl<S: Simd> Shared<S> {
    #[inline(always)]
    fn new(simd: S, sweep: &GridSweep) -> Self {
        let scale = 2.0 * sweep.cell.element_product();
        Self {
            yarns: [Excess::new(simd, sweep.cell.x), Excess::new(simd, sweep.cell.y)],
            strain_limit: sweep.strain_limit.simd_into(simd),
            shear_limit: (SHEAR_LIMIT * scale).simd_into(simd),
            shear_compliance: (sweep.shear_compliance * scale * scale).simd_into(simd),
            least_square: (LEAST_YARN_LEVERAGE * sweep.cell.length_squared()).simd_into(simd),
            small: SMALL.simd_into(simd),
            half: 0.5.simd_into(simd),
        }
    }
}

struct Cell<S: Simd> {
    points: [Vector3<Wide<S>>; 4],
    moves: [Vector3<Wide<S>>; 4],
    mobile: [Wide<S>; 4],
    present: Wide<S>,
}

impl<S: Simd> Cell<S> {
    #[inline(always)]
    fn between(&self, [a, b]: [usize; 2]) -> Vector3<Wide<S>> {
        // Differences come first, so that small moves are not lost in large coordinates.
        (self.points[b] - self.points[a]) + (self.moves[b] - self.moves[a])
    }

    /// Gives corner `b` an impulse of `way * amount`, and corner `a` the opposite.
    #[inline(always)]
    fn part(&mut self, [a, b]: [usize; 2], way: Vector3<Wide<S>>, amount: Wide<S>) {
        self.moves[a] = self.moves[a].minus(way, amount * self.mobile[a]);
        self.moves[b] = self.moves[b].plus(way, amount * self.mobile[b]);
    }

    /// Solves the two sides along an `axis`.
    #[inline(always)]
    fn pull(
        &mut self,
        simd: S,
        shared: &Shared<S>,
        axis: usize,
        kept: Option<&[Line; 4]>,
        part: Part,
    ) {
        unroll!(2, |k| {
            let side = 2 * axis + k;
            let ([a, b], yarn) = (SIDES[side], self.between(SIDES[side]));
            let [mut over, whole] = shared.yarns[axis].of(yarn.length_squared());
            if let Some(kept) = kept {
                let most = (whole - over) * shared.strain_limit;
                over -= (over * kept[side].load(simd, part)).greater(-most).lesser(most);
            }
            let mobility = whole.mul_add(self.mobile[a] + self.mobile[b], shared.small);
            self.part([b, a], yarn, over * self.present / mobility);
        });
    }

    #[inline(always)]
    fn shear(&mut self, shared: &Shared<S>) {
        let Shared { shear_limit: limit, least_square, half, .. } = *shared;
        let [a, b, c, d] = self.mobile;
        let (rising, falling) = (self.between([0, 3]), self.between([2, 1]));
        let squares = [rising.length_squared(), falling.length_squared()];
        let strain = (squares[0] - squares[1]) * half;
        let mobility = (b + c).mul_add(squares[1].greater(least_square), shared.small);
        let mobility = (a + d).mul_add(squares[0].greater(least_square), mobility);

        let soft = mobility.mul_add(half, shared.shear_compliance).greater(mobility);
        let mass = mobility.recip();
        let relief = (strain / soft).greater((strain - limit) * mass);
        let relief = relief.lesser((strain + limit) * mass) * self.present;
        self.part([3, 0], rising, relief);
        self.part([2, 1], falling, relief);
    }
}
