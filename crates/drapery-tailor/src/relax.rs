//! A small position-based solver (Müller et al. 2007) that only has to find a shape, not a motion.
//!
//! Its cloth is stiff in bending and slippery, and may pass through itself until told not to. It so
//! makes a few broad folds and comes out of tangles, which real cloth would not. Time is counted in
//! steps, and lengths in metres.

mod snags;

use std::collections::BTreeMap;

use drapery_geom::{Aabb, Bvh};
use drapery_pattern::Cut;
use glam::{Vec2, Vec3, Vec3A, Vec4};

use crate::body::Field;
use crate::holds::Limits;

/// The steps between searches for particles that are near each other.
const SEARCH_INTERVAL: u32 = 8;
/// The farthest that a particle coasts in one step, in cells.
const FASTEST: f32 = 0.07;
/// How the cloth behaves during one step.
#[derive(Clone, Copy)]
pub(crate) struct Conditions {
    /// The share of its first width that each seam is still open by.
    pub opening: f32,
    /// The least share of its length that an edge can be squeezed to.
    pub fullness: f32,
    /// The share of a bend that a step undoes.
    pub stiffness: f32,
    /// The share of its speed that a particle keeps.
    pub momentum: f32,
    pub gravity: f32,
    /// How far the cloth stays from the body.
    pub clearance: f32,
    pub floor: f32,
    /// The levels between which tight cloth is pulled up, if it is.
    pub hips: Option<[f32; 2]>,
    /// Whether all cloth meets the arms, and not the sleeves alone.
    pub has_arms: bool,
}

/// The body, whole and as a dress form.
pub(crate) struct Solids {
    pub whole: Field,
    pub form: Field,
}

pub(crate) struct Relaxation<'a> {
    cut: &'a Cut,
    spacing: f32,
    /// By vertex. Once the seams are welded, only the first vertex of each stitch is used.
    positions: Vec<Vec3A>,
    previous: Vec<Vec3A>,
    limits: Vec<Limits>,
    is_sleeve: Vec<bool>,
    particles: Vec<usize>,
    edges: Vec<([usize; 2], f32)>,
    /// Two triangles on an edge, with weights whose sum over their corners is zero when flat
    /// (Bergou et al. 2006).
    hinges: Vec<([usize; 4], Vec4)>,
    /// The vertices that are to become one, each with how far it starts from their middle.
    stitches: Vec<Vec<(usize, f32)>>,
    parting: Option<Parting>,
    steps: u32,
}

/// Keeps layers of cloth apart, by treating particles as balls that are too large to slip between
/// others.
struct Parting {
    /// Particles that were near each other in this shape are neighbours, and may stay as near.
    reference: Vec<Vec3A>,
    pairs: Vec<([usize; 2], f32)>,
}

impl<'a> Relaxation<'a> {
    /// With its seams open.
    pub fn new(
        cut: &'a Cut,
        spacing: f32,
        start: &[Vec3],
        limits: Vec<Limits>,
        is_sleeve: Vec<bool>,
    ) -> Self {
        let positions: Vec<Vec3A> = start.iter().map(|&at| at.into()).collect();
        let mut groups = BTreeMap::<usize, Vec<usize>>::new();
        for (vertex, &first) in cut.sewn.iter().enumerate().filter(|it| it.0 != *it.1 as usize) {
            groups.entry(first as usize).or_insert_with(|| vec![first as usize]).push(vertex);
        }
        let stitch = |group: Vec<usize>| {
            let middle =
                group.iter().map(|&vertex| positions[vertex]).sum::<Vec3A>() / group.len() as f32;
            group.into_iter().map(|vertex| (vertex, positions[vertex].distance(middle))).collect()
        };
        let mut relaxation = Self {
            stitches: groups.into_values().map(stitch).collect(),
            previous: positions.clone(),
            particles: (0..positions.len()).collect(),
            edges: Vec::new(),
            hinges: Vec::new(),
            parting: None,
            steps: 0,
            cut,
            spacing,
            positions,
            limits,
            is_sleeve,
        };
        relaxation.connect(|vertex| vertex as usize);
        relaxation
    }

    /// The widest that any seam starts.
    pub fn widest_gap(&self) -> f32 {
        self.stitches.iter().flatten().map(|it| 2.0 * it.1).fold(0.0, f32::max)
    }

    /// Makes each stitch one particle, so that the cloth bends across its seams.
    pub fn weld(&mut self) {
        for group in std::mem::take(&mut self.stitches) {
            let (first, vertices) = (group[0].0, || group.iter().map(|it| it.0));
            self.positions[first] =
                vertices().map(|v| self.positions[v]).sum::<Vec3A>() / group.len() as f32;
            self.previous[first] = self.positions[first];
            self.limits[first] = vertices().map(|v| self.limits[v]).fold(Limits::NONE, Limits::and);
            self.is_sleeve[first] = vertices().any(|vertex| self.is_sleeve[vertex]);
        }
        let sewn = &self.cut.sewn;
        self.particles.retain(|&vertex| sewn[vertex] as usize == vertex);
        self.connect(|vertex| sewn[vertex as usize] as usize);
    }

    /// From now on, the cloth does not pass through itself.
    pub fn part_layers(&mut self) {
        self.parting = Some(Parting { reference: self.positions.clone(), pairs: Vec::new() });
        self.steps = 0;
    }

    /// Each vertex's position.
    pub fn shape(&self) -> Vec<Vec3> {
        let is_welded = self.stitches.is_empty();
        let particle =
            |vertex: usize| if is_welded { self.cut.sewn[vertex] as usize } else { vertex };
        (0..self.positions.len()).map(|vertex| self.positions[particle(vertex)].into()).collect()
    }

    fn connect(&mut self, particle: impl Fn(u32) -> usize) {
        let mut sides = BTreeMap::<[usize; 2], Vec<([usize; 3], [Vec2; 3])>>::new();
        for (triangle, rest) in self.cut.triangles.iter().zip(&self.cut.rest) {
            for turned in [[0, 1, 2], [1, 2, 0], [2, 0, 1]] {
                let corners @ [a, b, _] = turned.map(|k| particle(triangle[k]));
                sides
                    .entry([a.min(b), a.max(b)])
                    .or_default()
                    .push((corners, turned.map(|k| rest[k])));
            }
        }
        (self.edges, self.hinges) = Default::default();
        for (ends, sides) in sides.into_iter().filter(|(ends, _)| ends[0] != ends[1]) {
            self.edges.push((ends, sides[0].1[0].distance(sides[0].1[1])));
            // Triangles that run the same way meet at a flipped seam, which folds freely.
            if let [([a, b, c], ours), ([from, _, d], theirs)] = sides[..]
                && from == b
            {
                let [ours, theirs] = [ours, theirs].map(|[from, to, wing]| {
                    Vec2::new((to - from).dot(wing - from), (to - from).perp_dot(wing - from))
                        / from.distance_squared(to)
                });
                let share = ours.y / (ours.y + theirs.y);
                let along = (1.0 - share) * ours.x + share * (1.0 - theirs.x);
                self.hinges.push((
                    [a, b, c, d],
                    Vec4::new(along - 1.0, -along, 1.0 - share, share).normalize_or_zero(),
                ));
            }
        }
        // Taken in order, each constraint would wait for the last, and sweep the cloth one way.
        let scatter = |particles: &[usize]| (particles[0] + 3 * particles[1]) % 16;
        self.edges.sort_by_key(|edge| scatter(&edge.0));
        self.hinges.sort_by_key(|hinge| scatter(&hinge.0));
    }

    pub fn step(&mut self, conditions: Conditions, solids: &mut Solids) {
        let Conditions { opening, fullness, stiffness, momentum, gravity, hips, .. } = conditions;
        if self.steps.is_multiple_of(SEARCH_INTERVAL) {
            self.find_pairs();
        }
        self.steps += 1;
        let (positions, fastest) = (&mut self.positions, FASTEST * self.spacing);
        for &particle in &self.particles {
            let coast =
                momentum * (positions[particle] - self.previous[particle]) - gravity * Vec3A::Y;
            self.previous[particle] = positions[particle];
            positions[particle] += coast.clamp_length_max(fastest);
        }
        for &(corners, weights) in &self.hinges {
            let weights = weights.to_array();
            let bend: Vec3A = (0..4).map(|k| weights[k] * positions[corners[k]]).sum();
            (0..4).for_each(|k| positions[corners[k]] -= stiffness * weights[k] * bend);
        }
        for &(ends, length) in &self.edges {
            keep_apart(positions, ends, fullness * length, length);
        }
        for &(ends, least) in self.parting.iter().flat_map(|parting| &parting.pairs) {
            keep_apart(positions, ends, least, f32::MAX);
        }
        for group in &self.stitches {
            let middle = group.iter().map(|it| positions[it.0]).sum::<Vec3A>() / group.len() as f32;
            for &(vertex, gap) in group {
                positions[vertex] =
                    middle + (positions[vertex] - middle).clamp_length_max(opening * gap);
            }
        }
        self.confine(conditions, solids);
        self.lift_edges(conditions.clearance, solids);
        hips.into_iter().for_each(|[low, high]| self.hitch_up(low..high));
    }

    /// Applies the holds, the floor and the body.
    fn confine(
        &mut self,
        Conditions { clearance, floor, has_arms, .. }: Conditions,
        solids: &mut Solids,
    ) {
        let fastest = FASTEST * self.spacing;
        for &particle in &self.particles {
            let at = &mut self.positions[particle];
            *at += (self.limits[particle].nearest(at.with_y(at.y.max(floor))) - *at)
                .clamp_length_max(2.0 * fastest);
            let solid = if has_arms || self.is_sleeve[particle] {
                &mut solids.whole
            } else {
                &mut solids.form
            };
            if let Some((distance, outward)) = solid.probe(*at, clearance) {
                // A cuff that is too small must stretch, and not cut through the arm.
                *at += (clearance - distance).min(self.spacing) * outward;
            }
        }
    }

    fn find_pairs(&mut self) {
        let Some(Parting { reference, pairs }) = &mut self.parting else { return };
        // The middle of a cell is 0.71 cells from its corners.
        let (width, margin) =
            (0.85 * self.spacing, 0.5 * SEARCH_INTERVAL as f32 * FASTEST * self.spacing);
        let point = |particle: usize| Aabb::from_points([self.positions[particle].into()]);
        let tree = Bvh::new(self.particles.iter().copied().map(point));
        pairs.clear();
        for &ours in &self.particles {
            let near = point(ours).padded(width + margin);
            let meet = |index: usize| {
                let theirs = self.particles[index];
                let least = width.min(0.7 * reference[ours].distance(reference[theirs]));
                if ours < theirs
                    && self.positions[ours].distance(self.positions[theirs]) < least + margin
                {
                    pairs.push(([ours, theirs], least));
                }
            };
            tree.query(|bounds| bounds.intersects(&near), meet);
        }
    }
}

#[inline]
fn keep_apart(positions: &mut [Vec3A], [a, b]: [usize; 2], least: f32, most: f32) {
    let line = positions[b] - positions[a];
    let length = line.length().max(1e-9);
    let shift = 0.5 * (1.0 - length.max(least).min(most) / length) * line;
    positions[a] += shift;
    positions[b] -= shift;
}
