//! The elements that resist stretch and shear: pairs of triangles that share their longest edge.
//!
//! Each triangle measures its warp and weft as vectors, so the material is a woven fabric on any
//! mesh. Shear is measured on the pair as a whole, since per triangle it would depend on which
//! diagonal was drawn and dimple every fold on the bias. Solving two at once halves the memory
//! traffic, and a grid needs only four colours.

use glam::{Mat2, Vec2, Vec3};

use super::Surface;
use super::edges::{Edges, Side};
use crate::order::{float_key, pair_key, sort_by_key};

/// Triangles (0, 1, 2) and (0, 3, 1). A lone triangle has the spare particle as its fourth.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Quad {
    pub particles: [u32; 4],
    pub triangles: [u32; 2],
    pub halves: [Half; 2],
    /// One over the warp, weft and shear stiffness, in m/N.
    pub compliance: Vec3,
    pub strain_limit: f32,
    /// The mean warp dotted with the mean weft. Zero unless the quad is folded at rest.
    pub rest_shear: f32,
    pub mass: f32,
    /// Quads of one colour share no particle.
    pub color: u32,
    /// Whether it is a cell of a [`Grid`](super::Grid). Cells have the first four colours.
    pub in_grid: bool,
}

/// One triangle of a quad, in terms of the diagonal and the edge from particle 0 to its wing.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Half {
    /// The weights of those two edges that make the unit warp vector.
    pub warp: Vec2,
    pub weft: Vec2,
    pub area: f32,
}

impl Half {
    /// `grain` is the warp's direction: along the diagonal, and across it towards the wing.
    /// `turn` is 1 or -1, the sense of the quarter turn from warp to weft in those axes.
    fn new(diagonal: Vec3, wing: Vec3, grain: Vec2, turn: f32) -> Self {
        let (length, twice_area) = (diagonal.length(), diagonal.cross(wing).length());
        let weights = Mat2::from_cols(
            Vec2::new(length, 0.0),
            Vec2::new(diagonal.dot(wing), twice_area) / length,
        )
        .inverse();
        Self { warp: weights * grain, weft: weights * grain.perp() * turn, area: 0.5 * twice_area }
    }
}

impl Quad {
    /// The real particles.
    pub fn corners(&self) -> &[u32] {
        &self.particles[..if self.halves[1].area > 0.0 { 4 } else { 3 }]
    }

    /// The particles, with a lone triangle's first again as its fourth.
    pub fn outline(&self) -> [u32; 4] {
        let [a, b, c, d] = self.particles;
        [a, b, c, if self.corners().len() == 4 { d } else { a }]
    }

    pub fn area(&self) -> f32 {
        self.halves[0].area + self.halves[1].area
    }

    /// Twice the area, along the normal.
    pub fn normal(&self, positions: &[Vec3]) -> Vec3 {
        let [a, b, c, d] = self.outline().map(|particle| positions[particle as usize]);
        (b - a).cross(c - d)
    }
}

/// Covers the surface with quads, which have no colours yet.
pub(super) fn quads(surface: &Surface, edges: &Edges) -> Vec<Quad> {
    let diagonal = |side: &Side| {
        let [from, to, _] = surface.shape(side.triangle as usize, [side.from, side.to, side.wing]);
        if side.from < side.to { to - from } else { from - to }
    };
    let mut diagonals: Vec<_> =
        edges.iter().filter_map(|sides| <[_; 2]>::try_from(sides).ok()).collect();
    sort_by_key(&mut diagonals, |[side, _]| float_key(-diagonal(side).length()));

    let mut paired = vec![false; surface.triangles.len()];
    let mut quads = Vec::new();
    for [a, b] in diagonals {
        let triangles = [a.triangle as usize, b.triangle as usize];
        // With the diagonal along a yarn, the halves could shear opposite ways unnoticed.
        let on_bias =
            || grain(surface, triangles[0], [a.from, a.to, a.wing]).element_product().abs() > 0.1;
        // The yarns of two panels do not run on across their seam.
        let is_one_weave = diagonal(&a).distance(diagonal(&b)) < 0.1 * diagonal(&a).length();
        if triangles.iter().all(|&triangle| !paired[triangle]) && is_one_weave && on_bias() {
            triangles.iter().for_each(|&triangle| paired[triangle] = true);
            quads.push(quad(surface, [a.from, a.to, a.wing, b.wing], &triangles));
        }
    }
    for (triangle, &[a, b, c]) in surface.triangles.iter().enumerate().filter(|(t, _)| !paired[*t])
    {
        quads.push(quad(surface, [a, b, c, surface.rest.len() as u32], &[triangle]));
    }
    quads
}

/// The warp's direction in a triangle: along its edge from `a` to `b`, and across it towards `c`.
fn grain(surface: &Surface, triangle: usize, particles: [u32; 3]) -> Vec2 {
    let [a, b, c] = surface.shape(triangle, particles);
    let (along, warp) = ((b - a).normalize(), surface.warp(triangle).unwrap_or(c - a));
    Vec2::new(warp.dot(along), warp.dot((c - a).reject_from(along).normalize()))
        .normalize_or(Vec2::X)
}

fn quad(surface: &Surface, particles: [u32; 4], triangles: &[usize]) -> Quad {
    let first = [particles[0], particles[1], particles[2]];
    let [a, b, c] = surface.shape(triangles[0], first);
    let other = |&second: &usize| surface.pair([triangles[0] as u32, second as u32], particles)[3];
    let (d, grain) = (triangles.get(1).map_or(a, other), grain(surface, triangles[0], first));
    let mut halves = [Half::new(b - a, c - a, grain, 1.0), Half::default()];
    if triangles.len() == 2 {
        halves[1] = Half::new(b - a, d - a, grain * Vec2::new(1.0, -1.0), -1.0);
    }
    let mean = |yarn: fn(&Half) -> Vec2| {
        let yarns = halves
            .iter()
            .zip([c, d])
            .map(|(half, wing)| half.area * (yarn(half).x * (b - a) + yarn(half).y * (wing - a)));
        yarns.sum::<Vec3>() / (halves[0].area + halves[1].area)
    };
    let rest_shear = mean(|half| half.warp).dot(mean(|half| half.weft));
    let fabric = surface.fabric(particles[2]);
    let stiffness = Vec3::new(fabric.warp_stiffness, fabric.weft_stiffness, fabric.shear_stiffness);
    let compliance = stiffness.max(Vec3::splat(1e-6)).recip();
    let mass = fabric.density * (halves[0].area + halves[1].area);
    let triangles = [triangles[0] as u32, triangles[triangles.len() - 1] as u32];
    Quad {
        particles,
        rest_shear,
        triangles,
        halves,
        compliance,
        strain_limit: fabric.strain_limit,
        mass,
        color: 0,
        in_grid: false,
    }
}

/// Colours the quads that are in no grid, and sorts all by colour and then by place.
///
/// The colouring is greedy and spreads outwards from a corner, which finds the four colours of a
/// distorted grid whatever order its triangles came in.
pub(super) fn color(quads: &mut Vec<Quad>, surface: &Surface) {
    let incidence =
        super::Incidence::of(surface.rest.len(), quads.iter().map(|quad| quad.particles));
    let mut seeds: Vec<u32> = (0..surface.rest.len() as u32).collect();
    sort_by_key(&mut seeds, |&particle| incidence.elements(particle).len() as u64);
    let mut colors: Vec<Option<u32>> =
        quads.iter().map(|quad| quad.in_grid.then_some(quad.color)).collect();
    let mut queued: Vec<bool> = quads.iter().map(|quad| quad.in_grid).collect();
    let (mut queue, mut taken) = (std::collections::VecDeque::new(), Vec::new());
    for seed in seeds.into_iter().flat_map(|particle| incidence.elements(particle)) {
        queue.extend((!std::mem::replace(&mut queued[seed], true)).then_some(seed));
        while let Some(index) = queue.pop_front() {
            let corners = quads[index].corners();
            taken.clear();
            for other in corners.iter().flat_map(|&particle| incidence.elements(particle)) {
                taken.extend(colors[other]);
                // A grid is swept before the quads round it.
                taken.extend((0..4).filter(|_| quads[other].in_grid));
                let shared = quads[other].corners().iter().filter(|p| corners.contains(p)).count();
                if shared > 1 && !std::mem::replace(&mut queued[other], true) {
                    queue.push_back(other);
                }
            }
            taken.sort_unstable();
            taken.dedup();
            let free = taken.iter().zip(0..).take_while(|(taken, color)| *taken == color).count();
            colors[index] = Some(free as u32);
        }
    }
    quads.iter_mut().zip(colors).for_each(|(quad, color)| quad.color = color.unwrap_or(0));
    let first = |quad: &Quad| quad.corners().iter().copied().fold(u32::MAX, u32::min);
    sort_by_key(quads, |quad| pair_key(quad.color, first(quad)));
}
