//! The sweep of `cpu.rs` on a grid, where a cell's yarns are its sides and its shear is the
//! difference of its squared diagonals.

use fearless_simd::prelude::*;
use glam::{UVec2, Vec2};

use super::cpu::share_kept;
use super::{LEAST_YARN_LEVERAGE, SHEAR_LIMIT};
use crate::solver::cpu::band::{Field, Layout, Line, Part, Wide, load, parts};
use crate::solver::cpu::extremes::Extremes;
use crate::solver::cpu::lanes::Vector3;
use crate::topology::Grid;
use crate::topology::grids::CORNERS;

/// The corners that each side joins: two along x, and two along y.
const SIDES: [[usize; 2]; 4] = [[0, 1], [2, 3], [0, 2], [1, 3]];
/// Keeps a divisor away from zero, and the quotient finite.
const SMALL: f32 = 1e-18;

/// All of a band's stretch that depends only on masses and the substep.
#[derive(Debug, Default)]
pub(crate) struct GridSweep {
    inverse_mass: Vec<Line>,
    colors: [Vec<Cells>; 4],
    cell: Vec2,
    strain_limit: f32,
    shear_compliance: f32,
}

/// Sixteen cells of one colour.
#[derive(Debug)]
struct Cells {
    /// Of each side: the reduced mass of its ends, or zero with no cell, and see [`share_kept`].
    mass: [Line; 4],
    kept: [Line; 4],
    /// One or zero.
    present: Line,
}

impl GridSweep {
    /// `dt` is the substep.
    pub fn new(grid: &Grid, layout: &Layout, inverse_mass: &[f32], dt: f32) -> Self {
        let mobile = |at: UVec2| grid.particle(at).map_or(0.0, |p| inverse_mass[p as usize]);
        let area = grid.cell.element_product();
        let color = |first: UVec2| {
            let sides = |block: UVec2| {
                let corners = CORNERS.map(|corner| mobile(block + first + corner));
                grid.has_cell(block + first).then(|| SIDES.map(|[a, b]| corners[a] + corners[b]))
            };
            layout.lines(sides, |cells| {
                let line = |side: usize, value: &dyn Fn(f32) -> f32| {
                    let mobility = |cell: &Option<[f32; 4]>| cell.map(|sides| sides[side]);
                    Line::of(cells, |cell| mobility(cell).filter(|&w| w > 0.0).map_or(0.0, value))
                };
                let kept = |side: usize| {
                    let compliance = grid.compliance[side / 2] / (0.5 * area * dt * dt);
                    line(side, &|w| share_kept(compliance, w / grid.cell[side / 2].powi(2)))
                };
                Cells {
                    mass: [0, 1, 2, 3].map(|side| line(side, &f32::recip)),
                    kept: [0, 1, 2, 3].map(kept),
                    present: Line::of(cells, |cell| cell.is_some().into()),
                }
            })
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
        let (positions, mut moves) = (positions.axes(), moves.axes_mut());
        let inverse_mass: &[f32] = bytemuck::cast_slice(&self.inverse_mass);
        for (color, lines) in self.colors.iter().enumerate() {
            let runs = layout.corners(color);
            for (line, cells) in lines.iter().enumerate() {
                for part in parts::<S>(line) {
                    let mut cell = Cell::<S> {
                        points: positions.corners(simd, runs, part),
                        moves: moves.corners(simd, runs, part),
                        mobile: [Wide::<S>::splat(simd, 0.0); 4],
                    };
                    for (mobile, run) in cell.mobile.iter_mut().zip(runs) {
                        *mobile = load(simd, inverse_mass, run + part.block);
                    }
                    cell.pull_both(simd, self, 0, cells, part);
                    cell.pull_both(simd, self, 1, cells, part);
                    cell.shear(self, cells.present.load(simd, part));
                    for (step, run) in cell.moves.into_iter().zip(runs) {
                        moves.store::<S>(run + part.block, step);
                    }
                }
            }
        }
    }
}

struct Cell<S: Simd> {
    points: [Vector3<Wide<S>>; 4],
    moves: [Vector3<Wide<S>>; 4],
    mobile: [Wide<S>; 4],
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
        self.moves[a] = self.moves[a].plus(way, -(amount * self.mobile[a]));
        self.moves[b] = self.moves[b].plus(way, amount * self.mobile[b]);
    }

    /// Solves the two sides along an `axis`.
    #[inline(always)]
    fn pull_both(&mut self, simd: S, sweep: &GridSweep, axis: usize, cells: &Cells, part: Part) {
        for side in [2 * axis, 2 * axis + 1] {
            self.pull(
                sweep,
                side,
                cells.mass[side].load(simd, part),
                cells.kept[side].load(simd, part),
            );
        }
    }

    #[inline(always)]
    fn pull(&mut self, sweep: &GridSweep, side: usize, mass: Wide<S>, kept: Wide<S>) {
        let (yarn, rest) = (self.between(SIDES[side]), sweep.cell[side / 2]);
        let (length, limit) = (yarn.length(), sweep.strain_limit * rest);
        let stretch = length - rest;
        let change = (stretch * kept).greater(-limit).lesser(limit) - stretch;
        self.part(SIDES[side], yarn, change * mass / (length + SMALL));
    }

    #[inline(always)]
    fn shear(&mut self, sweep: &GridSweep, present: Wide<S>) {
        let ([a, b, c, d], scale) = (self.mobile, 2.0 * sweep.cell.element_product());
        let (rising, falling) = (self.between([0, 3]), self.between([2, 1]));
        let squares = [rising.length_squared(), falling.length_squared()];
        // This is `scale` times the cosine between warp and weft.
        let strain = (squares[0] - squares[1]) * 0.5;
        let least = LEAST_YARN_LEVERAGE * sweep.cell.length_squared();
        let mobility = (b + c).mul_add(squares[1].greater(least), SMALL);
        let mobility = (a + d).mul_add(squares[0].greater(least), mobility);

        let soft = mobility.mul_add(0.5, sweep.shear_compliance * scale * scale).greater(mobility);
        let (mass, limit) = (mobility.recip(), SHEAR_LIMIT * scale);
        let relief = (strain / soft).greater((strain - limit) * mass);
        let relief = relief.lesser((strain + limit) * mass) * present;
        self.part([0, 3], rising, -relief);
        self.part([2, 1], falling, relief);
    }
}
