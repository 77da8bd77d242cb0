//! The elements of stuffing: a pressure on the cover, and ties that stand for a filling.
//!
//! A filling is a gas whose two faces are tied by springs of no length. Together they push with
//! `pressure * (1 - thickness / loft)`, so it dents where it is pressed and resists shear. Both forces
//! have potentials and neither needs a sum over the whole cloth, which a GPU would have to wait for.

use drapery_geom::{Aabb, Bvh, components};
use glam::{Mat3, Vec3};

use super::{Edges, Quad, Surface};
use crate::error::Error;
use crate::mesh::ClothMesh;

/// Along a line of quilting the loft is this share of a cell.
const STITCHED_LOFT: f32 = 0.06;
/// How far from straight across a tie may be, in cells.
const FARTHEST_TWIN: f32 = 1.5;

/// A spring of no length between the two faces.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Tie {
    pub particles: [u32; 2],
    /// In N/m.
    pub stiffness: f32,
    /// A bound on its acceleration per force, when all the ties at its ends pull together.
    pub mobility: f32,
}

/// What stuffing asks of the schedule.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Demand {
    /// The greatest squared frequency of its forces.
    pub rate: f32,
    /// The cover's tension over its density, in m²/s².
    pub tension: f32,
}

#[derive(Default)]
pub(super) struct Stuffed {
    /// Per particle, along the normal of its quads.
    pub pressures: Vec<f32>,
    pub ties: Vec<Tie>,
    pub demand: Demand,
}

impl Stuffed {
    pub fn new(
        mesh: &ClothMesh,
        (surface, edges): (&Surface, &Edges),
        (quads, mass): (&[Quad], &[f32]),
    ) -> Result<Self, Error> {
        let count = surface.rest.len();
        let mut stuffed = Self { pressures: vec![0.0; count], ..Self::default() };
        let Some(stuffing) = mesh.stuffing() else { return Ok(stuffed) };
        let mut areas = vec![Vec3::ZERO; count];
        for quad in quads {
            let share = quad.normal(&surface.rest) / (2 * quad.corners().len()) as f32;
            quad.corners().iter().for_each(|&particle| areas[particle as usize] += share);
        }
        let mut lofts = vec![stuffing.loft.unwrap_or(f32::INFINITY); count];
        for &vertex in &mesh.quilting {
            let particle = surface.vertices[vertex as usize].particle;
            lofts[particle as usize] = STITCHED_LOFT * surface.spacing;
        }

        for bag in bags(count, edges)? {
            let volume: f32 =
                bag.iter().map(|&p| areas[p].dot(surface.rest[p] - surface.rest[bag[0]])).sum();
            bag.iter().for_each(|&p| stuffed.pressures[p] = stuffing.pressure * volume.signum());
            let axis = thin_axis(bag.iter().map(|&p| areas[p]));
            for [ours, twin] in twins(&bag, surface, &areas, axis) {
                // Each face has a tie for all of its area, so each tie bears half.
                let force = 0.5 * stuffing.pressure * areas[ours].dot(axis).abs();
                let (particles, stiffness) =
                    ([ours as u32, twin as u32], force / lofts[ours].min(lofts[twin]));
                stuffed.ties.extend((stiffness > 0.0).then_some(Tie {
                    particles,
                    stiffness,
                    mobility: 0.0,
                }));
            }
        }

        let density = surface.fabrics.iter().map(|it| it.density).fold(f32::MAX, f32::min);
        let (load, tie_rate) = (stuffing.pressure / density, stuffed.weigh_ties(mass));
        // Pressure turns with the cloth, which stiffens a wrinkle of one cell the most.
        stuffed.demand = Demand {
            rate: tie_rate + 2.0 * load / surface.spacing,
            tension: load * surface.extent / 4.0,
        };
        if let Some(loft) = stuffing.loft {
            stuffed.demand.tension = stuffed.demand.tension.min(load * loft / 4.0);
        }
        Ok(stuffed)
    }

    /// Gives the ties their mobilities, and returns their greatest squared frequency.
    fn weigh_ties(&mut self, mass: &[f32]) -> f32 {
        let mut rates = vec![0.0; mass.len()];
        for Tie { particles, stiffness, .. } in &self.ties {
            particles.iter().for_each(|&p| rates[p as usize] += stiffness / mass[p as usize]);
        }
        let weigh = |tie: &mut Tie| {
            let rate: f32 = tie.particles.iter().map(|&particle| rates[particle as usize]).sum();
            tie.mobility = rate / tie.stiffness;
            rate
        };
        self.ties.iter_mut().map(weigh).fold(0.0, f32::max)
    }
}

/// The particles of each closed surface.
fn bags(count: usize, edges: &Edges) -> Result<Vec<Vec<usize>>, Error> {
    let firsts = components(count, edges.iter().map(|sides| [sides[0].from, sides[0].to]));
    let mut bags = vec![Vec::new(); count];
    (0..count).for_each(|particle| bags[firsts[particle] as usize].push(particle));
    let openings = || edges.iter().filter(|sides| sides.len() != 2);
    openings().for_each(|sides| bags[firsts[sides[0].from as usize] as usize].clear());
    bags.retain(|bag| !bag.is_empty());
    if bags.is_empty() { Err(Error::NotClosed(openings().count())) } else { Ok(bags) }
}

/// The direction that most of the surface faces, one way or the other.
fn thin_axis(areas: impl Iterator<Item = Vec3>) -> Vec3 {
    let outer = |a: Vec3, n: Vec3| Mat3::from_cols(a * n.x, a * n.y, a * n.z);
    let mut spread: Mat3 = areas.map(|area| outer(area, area.normalize_or_zero())).sum();
    let longest = |m: Mat3| {
        [m.y_axis, m.z_axis]
            .into_iter()
            .fold(m.x_axis, |a, b| if b.length() > a.length() { b } else { a })
    };
    // Squaring leaves only the greatest eigenvector.
    for _ in 0..12 {
        spread *= longest(spread).length().recip();
        spread *= spread;
    }
    longest(spread).normalize_or(Vec3::Y)
}

/// Each particle that has one across from it along `axis`, with that one.
fn twins(bag: &[usize], surface: &Surface, areas: &[Vec3], axis: Vec3) -> Vec<[usize; 2]> {
    let flat = |particle: usize| surface.rest[particle].reject_from_normalized(axis);
    let facing = |particle: usize| areas[particle].dot(axis);
    let tree = Bvh::new(bag.iter().map(|&particle| Aabb::new(flat(particle), flat(particle))));
    let twin = |&ours: &usize| {
        let (mut nearest, mut twin) = (FARTHEST_TWIN * surface.spacing, None);
        let region = Aabb::new(flat(ours), flat(ours)).padded(nearest);
        let consider = |index: usize| {
            let distance = flat(bag[index]).distance(flat(ours));
            if facing(bag[index]) * facing(ours) < 0.0 && distance < nearest {
                (nearest, twin) = (distance, Some([ours, bag[index]]));
            }
        };
        tree.query(|bounds| bounds.intersects(&region), consider);
        twin
    };
    // A knife-edged seam faces sideways, and has nothing across from it.
    let faces_along = |&&p: &&usize| facing(p).abs() > 0.1 * areas[p].length();
    bag.iter().filter(faces_along).filter_map(twin).collect()
}
