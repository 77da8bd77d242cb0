//! The colliders as one frame of a solver sees them: in the cloth's frame, in one tree, with motion.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec3A};

use super::Colliders;
use super::shape::Shape;
use crate::tree::{Bounds, LANES, Tree, spatial_order};

/// The triangles of one leaf, indexed by corner, axis and lane.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Facets {
    /// At the start of the frame.
    pub corners: [[[f32; LANES]; 3]; 3],
    /// Over the frame.
    pub motion: [[[f32; LANES]; 3]; 3],
    pub radius: [f32; LANES],
}

impl Facets {
    /// A triangle's corners at `phase` of the frame, and their motion over the whole of it.
    #[inline(always)]
    pub fn triangle(&self, lane: usize, phase: f32) -> ([Vec3A; 3], [Vec3A; 3]) {
        let of_lane = |axes: [&[f32; LANES]; 3]| Vec3A::from(axes.map(|axis| axis[lane]));
        let motion = [0, 1, 2].map(|k| of_lane(self.motion[k].each_ref()));
        ([0, 1, 2].map(|k| of_lane(self.corners[k].each_ref()) + phase * motion[k]), motion)
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Plane {
    pub normal: Vec3A,
    /// At the start of the frame.
    pub offset: f32,
    /// Over the frame.
    pub motion: Vec3A,
}

#[derive(Debug)]
pub(crate) struct Obstacles {
    pub planes: Vec<Plane>,
    pub facets: Vec<Facets>,
    /// Boxes hold each triangle for the whole frame.
    pub tree: Tree,
    /// Changes whenever the fields above do.
    pub revision: u64,
    origin: Vec3,
    shapes: Colliders,
    /// Every shape's points, where they are now and where they are going.
    points: Vec<Vec3>,
    goals: Vec<Vec3>,
    /// Indices into `points` and a radius, in the tree's order.
    triangles: Vec<([u32; 3], f32)>,
    /// Frames until the fields above stop changing.
    unsettled: u32,
}

impl Obstacles {
    pub fn new(origin: Vec3) -> Self {
        Self {
            planes: Vec::new(),
            facets: Vec::new(),
            tree: Tree::new(0),
            revision: 0,
            origin,
            shapes: Colliders::new(),
            points: Vec::new(),
            goals: Vec::new(),
            triangles: Vec::new(),
            unsettled: 0,
        }
    }

    /// The colliders where they stand now.
    pub fn standing(origin: Vec3, colliders: &Colliders) -> Self {
        let mut obstacles = Self::new(origin);
        obstacles.head_for(colliders, 1, 0.0);
        obstacles.advance();
        obstacles
    }

    /// Whether no collider has been seen yet.
    pub fn is_new(&self) -> bool {
        self.revision == 0 && self.shapes.members.is_empty()
    }

    /// Whether `colliders` is what was last passed to [`Self::head_for`].
    pub fn matches(&self, colliders: &Colliders) -> bool {
        let (old, new) = (&self.shapes.members, &colliders.members);
        old.len() == new.len() && old.iter().zip(new).all(|(a, b)| Arc::ptr_eq(&a.1.0, &b.1.0))
    }

    /// Plans to reach `colliders` in `frames` frames. A shape that would move more than
    /// `farthest` in one of them is put there at once.
    pub fn head_for(&mut self, colliders: &Colliders, frames: u32, farthest: f32) {
        let (old, new) = (&self.shapes.members, &colliders.members);
        let same_layout = old.len() == new.len()
            && old.iter().zip(new).all(|(a, b)| {
                a.0 == b.0 && (Arc::ptr_eq(&a.1.0, &b.1.0) || a.1.0.can_become(&b.1.0))
            });
        self.shapes.members.clone_from(new);
        self.goals.clear();
        self.goals.extend(
            new.iter().flat_map(|(_, shape)| shape.0.points()).map(|&point| point - self.origin),
        );
        if !same_layout {
            self.points.clone_from(&self.goals);
            self.sort_triangles();
        }
        let mut first = 0;
        for (_, shape) in new {
            let run = first..first + shape.0.points().len();
            first = run.end;
            let (points, goals) = (&mut self.points[run.clone()], &self.goals[run]);
            if points
                .iter()
                .zip(goals)
                .any(|(&point, &goal)| point.distance(goal) > farthest * frames as f32)
            {
                points.copy_from_slice(goals);
            }
        }
        self.unsettled = if self.points == self.goals { 1 } else { frames + 1 };
    }

    fn sort_triangles(&mut self) {
        let (mut all, mut first) = (Vec::new(), 0);
        for (_, shape) in &self.shapes.members {
            if let Shape::Triangles { triangles, radius, .. } = &*shape.0 {
                all.extend(
                    triangles.iter().map(|triangle| (triangle.map(|index| index + first), *radius)),
                );
            }
            first += shape.0.points().len() as u32;
        }
        let middles = all
            .iter()
            .map(|(corners, _)| corners.iter().map(|&index| self.points[index as usize]).sum());
        let order = spatial_order(&middles.collect::<Vec<_>>());
        self.triangles = order.into_iter().map(|index| all[index as usize]).collect();
        self.facets = vec![Facets::zeroed(); all.len().div_ceil(LANES)];
        self.tree = Tree::new(all.len());
    }

    /// Moves on to the next frame.
    pub fn advance(&mut self) {
        if self.unsettled == 0 {
            return;
        }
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
        for (_, shape) in &self.shapes.members {
            if let Shape::Plane { normal, .. } = *shape.0 {
                let (point, motion) = path(first);
                self.planes.push(Plane {
                    normal: normal.into(),
                    offset: point.dot(normal.into()),
                    motion,
                });
            }
            first += shape.0.points().len();
        }

        let facets = &mut self.facets;
        self.tree.refit(self.triangles.iter().enumerate().map(|(index, &(corners, radius))| {
            let (leaf, lane) = (&mut facets[index / LANES], index % LANES);
            let paths = corners.map(|corner| path(corner as usize));
            for (corner, (start, motion)) in paths.into_iter().enumerate() {
                for axis in 0..3 {
                    leaf.corners[corner][axis][lane] = start[axis];
                    leaf.motion[corner][axis][lane] = motion[axis];
                }
            }
            leaf.radius[lane] = radius;
            Bounds::around(paths.into_iter().flat_map(|(start, motion)| [start, start + motion]))
                .grown(radius)
        }));

        let arrives = self.unsettled <= 1;
        for (point, &goal) in self.points.iter_mut().zip(&self.goals) {
            *point = if arrives { goal } else { point.lerp(goal, share) };
        }
    }
}
