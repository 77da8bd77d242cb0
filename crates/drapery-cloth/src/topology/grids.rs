//! Finding the cloth that was meshed as a grid of equal cells along its yarns, as sheets are.
//!
//! There a particle's neighbours are at fixed offsets, so the CPU solver needs no indices.

use std::collections::BTreeMap;

use glam::{DVec3, UVec2, Vec2, Vec2Swizzles, Vec3};

use super::{Hinge, Quad, Surface};
use crate::order::{float_key, pair_key, sort_by_key};

/// How far a particle may be from its site, in cells.
const TOLERANCE: f32 = 2e-3;
/// A grid with fewer cells, or that fills less of its rectangle, would gain nothing.
const FEWEST_CELLS: usize = 64;
const LEAST_FILL: f32 = 0.4;

/// A cell's corners.
pub(crate) const CORNERS: [UVec2; 4] = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE];

#[derive(Debug, Clone)]
pub(crate) struct Grid {
    /// Its sites along x and y. Both are even, so that the grid is made of blocks of two by two.
    pub size: UVec2,
    /// The sides of a cell.
    pub cell: Vec2,
    /// Of the yarns along x and y, and of shear. See [`Quad`].
    pub compliance: Vec3,
    pub strain_limit: f32,
    pub cell_mass: f32,
    /// Each colour's cell in a block. Tension carries farthest along the axis on which they
    /// alternate, so that is the weft's, by which a sheet is usually hung.
    pub colors: [UVec2; 4],
    /// Row by row: each site's particle, and whether it is the first corner of a cell.
    sites: Vec<(Option<u32>, bool)>,
    pub stencils: Vec<Stencil>,
}

/// Hinges of one shape, at most one to a block.
#[derive(Debug, Clone)]
pub(crate) struct Stencil {
    /// Of the hinge's particles, from the block's first site.
    pub offsets: [UVec2; 4],
    /// By that site's y and x, in ascending order.
    hinges: Vec<([u32; 2], u32)>,
}

/// Where a particle lies in a grid.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Site {
    y: u32,
    x: u32,
}

impl Grid {
    fn site(&self, at: UVec2) -> (Option<u32>, bool) {
        let inside = at.cmplt(self.size).all();
        if inside { self.sites[(at.y * self.size.x + at.x) as usize] } else { (None, false) }
    }

    pub fn particle(&self, at: UVec2) -> Option<u32> {
        self.site(at).0
    }

    pub fn has_cell(&self, at: UVec2) -> bool {
        self.site(at).1
    }

    /// A copy for a model that numbers the particles and the hinges otherwise.
    pub(super) fn renumbered(
        &self,
        particle: impl Fn(u32) -> u32,
        hinge: impl Fn(u32) -> u32,
    ) -> Self {
        let mut grid = self.clone();
        grid.sites.iter_mut().for_each(|site| site.0 = site.0.map(&particle));
        let members = grid.stencils.iter_mut().flat_map(|stencil| &mut stencil.hinges);
        members.for_each(|member| member.1 = hinge(member.1));
        grid
    }

    /// Takes on the hinges whose shapes recur in many blocks.
    pub(super) fn add_hinges(&mut self, sites: &[Option<Site>], hinges: &mut [Hinge]) {
        let mut shapes = BTreeMap::<_, Vec<_>>::new();
        for (hinge, index) in hinges.iter().zip(0..) {
            if let [Some(a), Some(b), Some(c), Some(d)] = hinge.particles.map(|p| sites[p as usize])
            {
                let places = [a, b, c, d].map(|site| UVec2::new(site.x, site.y));
                let block = places.into_iter().fold(UVec2::MAX, UVec2::min) & !1;
                let offsets = places.map(|at| (at - block).to_array());
                shapes.entry(offsets).or_default().push(([block.y, block.x], index));
            }
        }
        for (offsets, mut members) in shapes {
            sort_by_key(&mut members, |&([y, x], _)| pair_key(y, x));
            members.dedup_by_key(|member| member.0);
            // A shape must lie within two blocks each way, and be in a quarter of them.
            if offsets.as_flattened().iter().all(|&n| n < 4)
                && 16 * members.len() >= self.sites.len()
            {
                members.iter().for_each(|member| hinges[member.1 as usize].in_grid = true);
                self.stencils.push(Stencil { offsets: offsets.map(UVec2::from), hinges: members });
            }
        }
    }
}

impl Stencil {
    /// The index of the hinge in the block that starts `at` a site.
    pub fn hinge(&self, at: UVec2) -> Option<usize> {
        let found = self.hinges.binary_search_by_key(&[at.y, at.x], |hinge| hinge.0).ok()?;
        Some(self.hinges[found].1 as usize)
    }
}

/// Finds the surface's grid, if it has one, and gives its quads their colours. Also returns each
/// particle's site.
pub(super) fn find(surface: &Surface, quads: &mut [Quad]) -> (Option<Grid>, Vec<Option<Site>>) {
    let mut sites = vec![None; surface.rest.len()];
    let mut quads: Vec<_> = quads.iter_mut().filter(|quad| quad.corners().len() == 4).collect();
    if quads.len() < FEWEST_CELLS || surface.fabrics.len() > 1 || surface.is_flat() {
        return (None, sites);
    }
    let axes = Axes::of(surface, &quads);
    let cell = |(index, quad): (usize, &&mut Quad)| Some((index, axes.cell(surface, quad)?));
    let cells: Vec<_> = quads.iter().enumerate().filter_map(cell).collect();
    let corners = || cells.iter().flat_map(|(_, corners)| *corners);
    let (low, high) = (corners().fold(Vec2::MAX, Vec2::min), corners().fold(Vec2::MIN, Vec2::max));
    if cells.len() < FEWEST_CELLS
        || (cells.len() as f32) < LEAST_FILL * (high - low).element_product()
    {
        return (None, sites);
    }
    let size = ((high - low).as_uvec2() + 2) & !1;
    let Quad { compliance, strain_limit, mass, .. } = *quads[cells[0].0];
    let [warp, weft, shear] = compliance.to_array();
    let mut grid = Grid {
        size,
        cell: Vec2::from(axes.steps.map(Vec3::length)),
        compliance: if axes.warp == 0 { compliance } else { Vec3::new(weft, warp, shear) },
        strain_limit,
        cell_mass: mass,
        colors: CORNERS.map(|at| if axes.warp == 1 { at } else { at.yx() }),
        sites: vec![(None, false); size.element_product() as usize],
        stencils: Vec::new(),
    };
    for (index, corners) in cells {
        let (quad, corners) = (&mut *quads[index], corners.map(|at| (at - low).as_uvec2()));
        let first = corners.into_iter().fold(UVec2::MAX, UVec2::min);
        let mut places = corners.into_iter().zip(quad.particles);
        // Where two layers lie in one place, the first has it.
        let is_taken = |(at, particle)| grid.particle(at).is_some_and(|other| other != particle);
        if grid.has_cell(first) || places.clone().any(is_taken) {
            continue;
        }
        for (UVec2 { x, y }, particle) in &mut places {
            grid.sites[(y * size.x + x) as usize].0 = Some(particle);
            sites[particle as usize] = Some(Site { y, x });
        }
        grid.sites[(first.y * size.x + first.x) as usize].1 = true;
        (quad.in_grid, quad.color) =
            (true, grid.colors.iter().take_while(|&&at| at != first % 2).count() as u32);
    }
    (Some(grid), sites)
}

/// The lattice that a piece's typical quad would tile.
struct Axes {
    origin: Vec3,
    /// From one site to the next along x and y.
    steps: [Vec3; 2],
    /// Which of the two is the warp.
    warp: usize,
}

impl Axes {
    fn of(surface: &Surface, quads: &[&mut Quad]) -> Self {
        let mut by_area: Vec<&Quad> = quads.iter().map(|quad| &**quad).collect();
        sort_by_key(&mut by_area, |quad| float_key(quad.area()));
        let typical = by_area[quads.len() / 2];
        let [origin, across, ..] = surface.at(typical.particles);
        let along = (across - origin).project_onto(warp(surface, typical));

        // Rounding in one cell's sides would add up across the cloth, so they are averaged.
        let mut steps = [along, across - origin - along].map(|step| {
            let sides = quads.iter().flat_map(|quad| {
                let [a, b, c, d] = surface.at(quad.particles);
                [c - a, d - a, b - c, b - d].map(|side| side * side.dot(step).signum())
            });
            let alike = sides.filter(|side| side.distance(step) < TOLERANCE * step.length());
            let sum = |(sum, count): (DVec3, f64), side: Vec3| (sum + side.as_dvec3(), count + 1.0);
            let (sum, count) = alike.fold((step.as_dvec3(), 1.0), sum);
            (sum / count).as_vec3()
        });

        // Threads share out both rows and particles, so y should grow as the particles' numbers do.
        let number = |quad: &Quad| f64::from(quad.particles[0]);
        let mean = quads.iter().map(|quad| number(quad)).sum::<f64>() / quads.len() as f64;
        let moments = quads.iter().map(|quad| {
            (number(quad) - mean) * surface.rest[quad.particles[0] as usize].as_dvec3()
        });
        let trend = moments.sum::<DVec3>().as_vec3();
        let [by_warp, by_weft] = steps.map(|step| step.normalize().dot(trend).abs());
        let warp = usize::from(by_warp > by_weft);
        steps.rotate_left(warp);
        steps[1] *= steps[1].dot(trend).signum();
        Self { origin, steps, warp }
    }

    /// The sites of a quad's particles, if it is one of the lattice's cells.
    fn cell(&self, surface: &Surface, quad: &Quad) -> Option<[Vec2; 4]> {
        let Self { origin, steps: [x, y], .. } = *self;
        let site = |point: Vec3| {
            let way = point - origin;
            let at = Vec2::from([x, y].map(|step| way.dot(step) / step.length_squared())).round();
            let error = way.distance(at.x * x + at.y * y);
            (error < TOLERANCE * x.length().min(y.length())).then_some(at)
        };
        let [a, b, c, d] = surface.at(quad.particles).map(site);
        let [a, b, c, d] = [a?, b?, c?, d?];
        let is_square = (b - a).abs() == Vec2::ONE && (c - a).length() == 1.0 && c + d == a + b;
        let on_grain = warp(surface, quad).cross(self.steps[self.warp].normalize());
        (is_square && c.distance(d) < 2.0 && on_grain.length() < TOLERANCE).then_some([a, b, c, d])
    }
}

/// The unit vector along a quad's warp.
fn warp(surface: &Surface, quad: &Quad) -> Vec3 {
    let ([a, b, c, _], weights) = (surface.at(quad.particles), quad.halves[0].warp);
    weights.x * (b - a) + weights.y * (c - a)
}
