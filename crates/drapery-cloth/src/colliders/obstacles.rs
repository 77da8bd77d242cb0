//! The colliders as one frame of a solver sees them: in the cloth's frame, in one tree, with motion.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec3A};

use super::shape::Shape;
use super::{ColliderFriction, Colliders};
use crate::solver::cpu::unroll::unroll;
use crate::tree::{Bounds, LANES, Tree, spatial_order};

/// A vector for each triangle of a leaf, indexed by corner, axis and lane.
pub(crate) type Corners = [[[f32; LANES]; 3]; 3];

/// The triangles of one leaf.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Facets {
    /// At the start of the frame.
    pub corners: Corners,
    pub radius: [f32; LANES],
    pub friction: [ColliderFriction; LANES],
}

/// Of a leaf's corners, over the frame.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Motion(pub Corners);

static STILL: Motion = Motion([[[0.0; LANES]; 3]; 3]);

#[derive(Clone, Copy)]
pub(crate) struct Leaf<'a> {
    pub facets: &'a Facets,
    pub motion: &'a Motion,
}

impl Leaf<'_> {
    /// A triangle's corners at `phase` of the frame, and their motion over the whole of it.
    #[inline(always)]
    pub fn triangle(self, lane: usize, phase: f32) -> ([Vec3A; 3], [Vec3A; 3]) {
        let (mut corners, mut motion) = ([Vec3A::ZERO; 3], [Vec3A::ZERO; 3]);
        let of_lane = |[x, y, z]: &[[f32; LANES]; 3]| Vec3A::new(x[lane], y[lane], z[lane]);
        unroll!(3, |k| {
            motion[k] = of_lane(&self.motion.0[k]);
            corners[k] = of_lane(&self.facets.corners[k]) + phase * motion[k];
        });
        (corners, motion)
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Plane {
    pub normal: Vec3A,
    /// At the start of the frame.
    pub offset: f32,
    /// Over the frame.
    pub motion: Vec3A,
    pub friction: ColliderFriction,
}

/// One triangle of a collider.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Facet {
    /// Indices into the obstacles' points.
    pub corners: [u32; 3],
    pub radius: f32,
    /// Among the colliders.
    owner: u32,
}

#[derive(Debug)]
pub(crate) struct Obstacles {
    pub planes: Vec<Plane>,
    pub facets: Vec<Facets>,
    /// For each of those, or empty while nothing moves.
    motions: Vec<Motion>,
    /// Boxes hold each triangle for the whole frame.
    pub tree: Tree,
    /// Changes whenever the fields above do.
    pub revision: u64,
    /// In the tree's order.
    pub triangles: Vec<Facet>,
    /// Changes whenever `triangles` does.
    pub layout: u64,
    /// Changes whenever a collider appears or jumps, and so may have swallowed cloth.
    pub jumps: u64,
    origin: Vec3,
    shapes: Colliders,
    /// Every shape's points, where they are now and where they are going.
    points: Vec<Vec3>,
    goals: Vec<Vec3>,
    /// The points as recent frames found them, each with the last such frame's number. The GPU's
    /// particles arrive late, and must be compared with the colliders of their own time.
    past: VecDeque<(u64, Vec<Vec3>)>,
    /// Frames until the fields above stop changing.
    unsettled: u32,
}

impl Obstacles {
    pub fn new(origin: Vec3) -> Self {
        Self {
            planes: Vec::new(),
            facets: Vec::new(),
            motions: Vec::new(),
            tree: Tree::new(0),
            revision: 0,
            origin,
            shapes: Colliders::new(),
            points: Vec::new(),
            goals: Vec::new(),
            triangles: Vec::new(),
            layout: 0,
            jumps: 0,
            past: VecDeque::new(),
            unsettled: 0,
        }
    }

    /// The colliders where they stand now.
    pub fn standing(origin: Vec3, colliders: &Colliders) -> Self {
        let mut obstacles = Self::new(origin);
        obstacles.head_for(colliders, 1, 0.0);
        obstacles.advance(0..0);
        obstacles
    }

    /// Whether no collider has been seen yet.
    pub fn is_new(&self) -> bool {
        self.revision == 0 && self.shapes.members.is_empty()
    }

    /// Whether `colliders` is what was last passed to [`Self::head_for`].
    pub fn matches(&self, colliders: &Colliders) -> bool {
        self.shapes.matches(colliders)
    }

    /// What was last passed to [`Self::head_for`].
    pub fn into_colliders(self) -> Colliders {
        self.shapes
    }

    /// Plans to reach `colliders` in `frames` frames. A shape that would move more than
    /// `farthest` in one of them is put there at once.
    pub fn head_for(&mut self, colliders: &Colliders, frames: u32, farthest: f32) {
        let (old, new) = (&self.shapes.members, &colliders.members);
        let same_layout = old.len() == new.len()
            && old.iter().zip(new).all(|(a, b)| {
                a.0 == b.0
                    && (Arc::ptr_eq(&a.1.shape, &b.1.shape) || a.1.shape.can_become(&b.1.shape))
            });
        self.shapes.members.clone_from(new);
        self.goals.clear();
        self.goals.extend(
            new.iter()
                .flat_map(|(_, collider)| collider.shape.points())
                .map(|&point| point - self.origin),
        );
        if !same_layout {
            self.points.clone_from(&self.goals);
            self.past.clear();
            self.sort_triangles();
            (self.layout, self.jumps) = (self.layout + 1, self.jumps + 1);
        }
        let mut first = 0;
        for (_, collider) in new {
            let run = first..first + collider.shape.points().len();
            first = run.end;
            let (points, goals) = (&mut self.points[run.clone()], &self.goals[run]);
            if points
                .iter()
                .zip(goals)
                .any(|(&point, &goal)| point.distance(goal) > farthest * frames as f32)
            {
                points.copy_from_slice(goals);
                self.jumps += 1;
            }
        }
        self.unsettled = if self.points == self.goals { 1 } else { frames + 1 };
    }

    fn sort_triangles(&mut self) {
        let (mut all, mut first) = (Vec::new(), 0);
        for ((_, collider), owner) in self.shapes.members.iter().zip(0..) {
            if let Shape::Triangles { ref triangles, radius, .. } = *collider.shape {
                let corners = triangles.iter().map(|triangle| triangle.map(|index| index + first));
                all.extend(corners.map(|corners| Facet { corners, radius, owner }));
            }
            first += collider.shape.points().len() as u32;
        }
        let middles = all
            .iter()
            .map(|facet| facet.corners.iter().map(|&index| self.points[index as usize]).sum());
        let order = spatial_order(&middles.collect::<Vec<_>>());
        self.triangles = order.into_iter().map(|index| all[index as usize]).collect();
        self.facets = vec![Facets::zeroed(); all.len().div_ceil(LANES)];
        self.tree = Tree::new(all.len());
    }

    /// The points at the start of a frame that was pending at the last [`Self::advance`].
    pub fn points_at(&self, frame: u64) -> &[Vec3] {
        self.past.iter().find(|past| past.0 >= frame).map_or(&self.points, |past| &past.1)
    }

    #[inline(always)]
    pub fn leaf(&self, leaf: usize) -> Leaf<'_> {
        Leaf { facets: &self.facets[leaf], motion: self.motions.get(leaf).unwrap_or(&STILL) }
    }

    /// A triangle's corners at the start of this frame.
    pub fn corners(&self, triangle: usize) -> [Vec3A; 3] {
        self.leaf(triangle / LANES).triangle(triangle % LANES, 0.0).0
    }

    /// A triangle's mean motion over this frame.
    pub fn motion(&self, triangle: usize) -> Vec3A {
        self.leaf(triangle / LANES).triangle(triangle % LANES, 0.0).1.iter().sum::<Vec3A>() / 3.0
    }

    /// Moves on to the frame that follows those whose results are still `pending`.
    pub fn advance(&mut self, pending: Range<u64>) {
        self.past.retain(|past| past.0 >= pending.start);
        if self.unsettled == 0 {
            return;
        }
        self.past.push_back((pending.end, self.points.clone()));
        self.unsettled -= 1;
        self.revision += 1;
        // The last of these frames has no motion left, and records that.
        let share = 1.0 / self.unsettled.max(1) as f32;
        let (points, goals) = (&self.points, &self.goals);
        let path = |index: usize| {
            (Vec3A::from(points[index]), Vec3A::from((goals[index] - points[index]) * share))
        };

        self.planes.clear();
        let mut first = 0;
        for (_, collider) in &self.shapes.members {
            if let Shape::Plane { normal, .. } = *collider.shape {
                let (point, motion) = path(first);
                self.planes.push(Plane {
                    normal: normal.into(),
                    offset: point.dot(normal.into()),
                    motion,
                    friction: collider.friction.into(),
                });
            }
            first += collider.shape.points().len();
        }

        let moving = if points == goals { 0 } else { self.facets.len() };
        self.motions.resize(moving, STILL);
        let (facets, motions, members) =
            (&mut self.facets, &mut self.motions, &self.shapes.members);
        self.tree.refit(self.triangles.iter().enumerate().map(|(index, facet)| {
            let (leaf, lane, mut bounds) =
                (&mut facets[index / LANES], index % LANES, Bounds::EMPTY);
            let put = |[x, y, z]: &mut [[f32; LANES]; 3], vector: Vec3A| {
                [x[lane], y[lane], z[lane]] = vector.to_array();
            };
            for (k, corner) in facet.corners.into_iter().enumerate() {
                let (start, motion) = path(corner as usize);
                put(&mut leaf.corners[k], start);
                if let Some(Motion(motions)) = motions.get_mut(index / LANES) {
                    put(&mut motions[k], motion);
                }
                bounds = bounds.with(start).with(start + motion);
            }
            leaf.radius[lane] = facet.radius;
            leaf.friction[lane] = members[facet.owner as usize].1.friction.into();
            bounds.grown(facet.radius)
        }));

        let arrives = self.unsettled <= 1;
        for (point, &goal) in self.points.iter_mut().zip(&self.goals) {
            *point = if arrives { goal } else { point.lerp(goal, share) };
        }
    }
}
