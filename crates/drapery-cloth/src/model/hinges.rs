//! The elements that resist bending: Discrete Shells (Grinspun et al. 2003).

use glam::Vec3;

use super::edges::Edges;
use super::{Incidence, Quad, Surface};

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

pub(super) fn hinges(surface: &Surface, edges: &Edges, quads: &[Quad], mass: &[f32]) -> Vec<Hinge> {
    let sides = edges.iter().flat_map(|sides| sides.windows(2));
    let stencils: Vec<_> = sides.map(|s| [s[0].from, s[0].to, s[0].wing, s[1].wing]).collect();
    let crowd = Incidence::of(mass.len(), stencils.iter().copied());
    let diagonals: std::collections::HashSet<_> = quads.iter().map(|quad| quad.particles).collect();

    let hinge = |particles: [u32; 4]| {
        let rest = particles.map(|particle| surface.rest[particle as usize]);
        let gradients = gradients(rest);
        // A cell's diagonal stands for twist, which the plain formula counts twice on a grid.
        let share = if diagonals.contains(&particles) { 1.0 - 0.5 * squareness(rest) } else { 1.0 };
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
        }
    };
    stencils.iter().copied().map(hinge).filter(|hinge| hinge.stiffness > 0.0).collect()
}

/// 1 where the wings' angles add up to a half turn, as in a rectangle; 0 for equilateral triangles.
fn squareness([a, b, c, d]: [Vec3; 4]) -> f32 {
    let cosines = [c, d].map(|wing| (a - wing).normalize().dot((b - wing).normalize()));
    (1.0 - cosines[0] - cosines[1]).clamp(0.0, 1.0)
}
