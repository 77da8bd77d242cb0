//! The elements that resist bending: Discrete Shells (Grinspun et al. 2003).

use std::collections::HashMap;

use glam::Vec3;

use super::edges::Edges;
use super::grids::Site;
use super::{Incidence, Quad, Surface};
use crate::order::sort_by_bucket;

/// Two triangles on the edge from particle 0 to 1, with wings 2 and 3.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Hinge {
    pub particles: [u32; 4],
    pub rest_angle: f32,
    /// Moment per radian, in N·m.
    pub stiffness: f32,
    /// Moment per radian per second, in N·m·s.
    pub viscosity: f32,
    /// A bound on angular acceleration per moment when all neighbouring hinges pull together.
    pub mobility: f32,
    /// The wings' summed squared angle gradients at rest. It grows as a triangle collapses.
    pub leverage: f32,
    /// Whether it is in a [`Stencil`](super::Stencil).
    pub in_grid: bool,
}

/// The signed angle between a hinge's triangles, zero when flat.
pub(crate) fn angle([a, b, c, d]: [Vec3; 4]) -> f32 {
    let (edge, wing) = (b - a, d - a);
    let normal = edge.cross(c - a);
    (edge.length() * normal.dot(wing)).atan2(normal.dot(wing.cross(edge)))
}

/// The length of the angle's gradient at each particle, were the hinge flat.
fn gradients([a, b, c, d]: [Vec3; 4]) -> [f32; 4] {
    let edge = b - a;
    let [c, d] = [c - a, d - a].map(|wing| {
        (edge.length() / edge.cross(wing).length(), wing.dot(edge) / edge.length_squared())
    });
    let at_b = c.0 * c.1 + d.0 * d.1;
    [c.0 + d.0 - at_b, at_b, c.0, d.0]
}

pub(super) fn hinges(
    surface: &Surface,
    edges: &Edges,
    quads: &[Quad],
    mass: &[f32],
    sites: &[Option<Site>],
) -> Vec<Hinge> {
    // Dealt out like cards, so that hinges solved together seldom wait to add to the same particle.
    let mut dealt: Vec<_> =
        stencils(surface, edges, quads, sites).into_iter().enumerate().collect();
    let hands = dealt.len().div_ceil(1024) * 64;
    sort_by_bucket(&mut dealt, hands, |(index, _)| index / 1024 * 64 + index % 64 * 13 % 64);
    let stencils: Vec<_> = dealt.into_iter().map(|(_, stencil)| stencil).collect();
    let crowd = Incidence::of(mass.len(), stencils.iter().map(|stencil| stencil.particles));
    let hinge = |&Bend { particles, rest, share }: &Bend| {
        let gradients = gradients(rest);
        let mean_height = 0.5 * (gradients[2].recip() + gradients[3].recip());
        let fabric = surface.fabric(particles[0]);
        let stiffness = share * fabric.bending_rigidity * rest[0].distance(rest[1]) / mean_height;
        let mobility = particles.iter().zip(gradients).map(|(&particle, gradient)| {
            crowd.elements(particle).len() as f32 * gradient * gradient / mass[particle as usize]
        });
        Hinge {
            particles,
            rest_angle: angle(rest),
            stiffness,
            viscosity: stiffness * fabric.damping,
            mobility: mobility.sum(),
            leverage: gradients[2] * gradients[2] + gradients[3] * gradients[3],
            in_grid: false,
        }
    };
    let mut hinges: Vec<_> = stencils.iter().map(hinge).collect();
    hinges.retain(|hinge| hinge.stiffness > 0.0);
    hinges
}

/// Where a hinge is to be.
#[derive(Clone, Copy)]
struct Bend {
    particles: [u32; 4],
    rest: [Vec3; 4],
    /// Of the full stiffness.
    share: f32,
}

/// One hinge per edge suits an irregular mesh, but on a grid it makes folds follow the diagonals.
/// There, each yarn bends at each particle, and a cell's diagonal stands only for its twist. That
/// is the isotropic plate, however the cells were split.
fn stencils(surface: &Surface, edges: &Edges, quads: &[Quad], sites: &[Option<Site>]) -> Vec<Bend> {
    let mut cells = vec![None; surface.triangles.len()];
    for quad in quads.iter().filter(|quad| quad.corners().len() == 4 && is_cell(surface.cell(quad)))
    {
        quad.triangles.iter().for_each(|&triangle| cells[triangle as usize] = Some(quad));
    }
    // The corner that is joined to `end`, besides `other`.
    let beside = |cell: &Quad, end: u32, other: u32| {
        let [a, b, c, d] = cell.particles;
        let joined = if end == a || end == b { [c, d] } else { [a, b] };
        joined[usize::from(joined[0] == other)]
    };
    // Any three corners of a cell have the shape of one of its halves.
    let across = |cells: [&Quad; 2], [from, to]: [u32; 2], wings: [u32; 2]| {
        let shapes = [0, 1].map(|k| {
            let (shape, particles) = (surface.cell(cells[k]), cells[k].particles);
            [from, to, wings[k]]
                .map(|it| shape[particles.iter().position(|&p| p == it).unwrap_or(0)])
        });
        Bend { particles: [from, to, wings[0], wings[1]], rest: surface.joined(shapes), share: 0.0 }
    };
    let mut stencils: Vec<Bend> = Vec::new();
    let mut yarn_bends = HashMap::new();
    for sides in edges.iter().flat_map(|sides| sides.windows(2)) {
        let (from, to, triangles) = (sides[0].from, sides[0].to, [0, 1].map(|k| sides[k].triangle));
        let particles = [from, to, sides[0].wing, sides[1].wing];
        let plain = |share| Bend { particles, rest: surface.pair(triangles, particles), share };
        match triangles.map(|triangle| cells[triangle as usize]) {
            [Some(left), Some(right)] if left.particles == right.particles => {
                stencils.push(plain(0.5))
            }
            [Some(left), Some(right)] => {
                for (end, other) in [(from, to), (to, from)] {
                    let wings = [left, right].map(|cell| beside(cell, end, other));
                    let key = (end, wings[0].min(wings[1]), wings[0].max(wings[1]));
                    let bend = || across([left, right], [from, to], wings);
                    let index = *yarn_bends.entry(key).or_insert_with(|| {
                        stencils.push(bend());
                        stencils.len() - 1
                    });
                    stencils[index].share += 0.5;
                    // Either edge would do. Taking the same throughout a grid makes its hinges alike.
                    if sites[end as usize].is_some() && sites[other as usize] > sites[end as usize]
                    {
                        stencils[index] = Bend { share: stencils[index].share, ..bend() };
                    }
                }
            }
            _ => stencils.push(plain(1.0)),
        }
    }
    for Bend { particles, rest, .. } in &mut stencils {
        for k in [0, 2] {
            if sites[particles[k] as usize] > sites[particles[k + 1] as usize] {
                particles.swap(k, k + 1);
                rest.swap(k, k + 1);
            }
        }
    }
    stencils
}

/// Whether every corner of a quad is within 25° of square.
fn is_cell([a, b, c, d]: [Vec3; 4]) -> bool {
    let sides = [c - a, b - c, d - b, a - d].map(Vec3::normalize);
    (0..4).all(|k| sides[k].dot(sides[(k + 1) % 4]).abs() < 0.42)
}
