//! The tree of boxes round the triangles' paths, and walking it.

use fearless_simd::prelude::*;

use super::pairs::Candidates;
use super::paths::Paths;
use super::smooth::{Leaf, Smoothness};
use crate::solver::contact::response::cpu::Particles;
use crate::solver::cpu::gather::Slots;
use crate::solver::cpu::lanes::{Row, Vectors, WIDTH, bounds_of, overlapping};
use crate::solver::frame::Frame;
use crate::topology::Model;
use crate::tree::{Bounds, LANES, Node, Tree, set_bits};

pub(crate) struct BroadPhase {
    pub candidates: Candidates,
    pub paths: Paths,
    /// The triangles, eight at a time.
    pub corners: Vec<Slots<3>>,
    /// What their gaps add to their boxes.
    gaps: Vec<Row>,
    tree: Tree,
    smoothness: Smoothness,
}

impl BroadPhase {
    pub fn new(model: &Model) -> Self {
        let gap = |triangle: &[u32; 3]| {
            let materials = triangle.iter().map(|&particle| model.materials[particle as usize]);
            materials.map(|it| it.collider_gap.max(0.5 * it.self_gap)).fold(0.0, f32::max)
        };
        // So much less than nothing leaves an unused lane's box empty.
        let gaps = |some| Row::of(some, Bounds::EMPTY.max.x, gap);
        Self {
            candidates: Candidates::new(model.blocks()),
            paths: Paths::new(model.blocks()),
            corners: model.triangle_batches().map(|it| Slots::of(it, it[0][0], |&t| t)).collect(),
            gaps: model.triangle_batches().map(gaps).collect(),
            tree: Tree::new(model.triangles.len()),
            smoothness: Smoothness::new(model, model.blocks()),
        }
    }

    /// Plans new paths from the moves last watched, and lists the pairs that may touch along them.
    #[inline(always)]
    pub fn run<S: Simd>(&mut self, simd: S, frame: &Frame, particles: &Particles) {
        self.paths.plan(simd, frame, particles);
        self.refit(simd, frame.settings.self_collision);
        self.candidates.clear();
        if frame.settings.self_collision {
            self.smoothness.find_creases(simd, &frame.model, &self.paths);
            self.find_pairs(simd, &frame.model);
        }
    }

    /// Each leaf with the mask of its triangles that may meet a collider along their paths.
    #[inline(always)]
    pub fn find_exposed<S: Simd>(&self, simd: S, frame: &Frame, mut found: impl FnMut(usize, u16)) {
        let (colliders, swept) = (&frame.obstacles.tree, self.paths.swept());
        for (leaf, node) in self.tree.levels[0].iter().enumerate() {
            let (bounds, mut exposed) = (self.tree.leaf_bounds(leaf).swept(swept), 0);
            for (other, facets) in colliders.walk(
                #[inline(always)]
                |node| overlapping(simd, node, bounds),
            ) {
                for lane in set_bits(facets) {
                    let facet = colliders.levels[0][other].child(lane);
                    exposed |= overlapping(simd, node, facet.swept(-swept));
                }
                if exposed == u16::MAX {
                    break;
                }
            }
            found(leaf, exposed);
        }
    }

    #[inline(always)]
    fn refit<S: Simd>(&mut self, simd: S, self_collision: bool) {
        self.smoothness.clear();
        for (batch, (corners, gaps)) in self.corners.iter().zip(&self.gaps).enumerate() {
            let (starts, margins) = corners.corners_with_extra(simd, &self.paths.starts);
            let (ends, _) = corners.corners_with_extra(simd, &self.paths.ends);
            let reach = margins[0].max(margins[1]).max(margins[2]) + gaps.load(simd);
            let (mut low, mut high) = (starts[0], starts[0]);
            for point in [starts[1], starts[2], ends[0], ends[1], ends[2]] {
                (low, high) = (low.min(point), high.max(point));
            }
            let grown = Vectors { x: reach, y: reach, z: reach };
            let (leaf, half) = (&mut self.tree.levels[0][batch * WIDTH / LANES], batch % 2);
            (low - grown).store_half(&mut leaf.min, half);
            (high + grown).store_half(&mut leaf.max, half);
            if self_collision {
                self.smoothness.add(simd, batch, corners, [starts, ends]);
            }
        }
        self.tree.refit_parents(
            #[inline(always)]
            |node: &Node| bounds_of(simd, node),
        );
    }

    #[inline(always)]
    fn find_pairs<S: Simd>(&mut self, simd: S, model: &Model) {
        let Self { candidates, tree, smoothness: Smoothness { leaves, .. }, paths, .. } = self;
        for (parent, ours) in tree.levels[1].iter().enumerate() {
            let bounds = bounds_of(simd, ours);
            let near = tree.walk_parents(
                #[inline(always)]
                |node| overlapping(simd, node, bounds),
            );
            for (others, mask) in near {
                for lane in set_bits(if others < parent { 0 } else { mask }) {
                    let (other, bounds) =
                        (others * LANES + lane, tree.levels[1][others].child(lane));
                    let earlier = if others == parent { u16::MAX >> (15 - lane) } else { u16::MAX };
                    for leaf in set_bits(overlapping(simd, ours, bounds) & earlier) {
                        let pair = [parent * LANES + leaf, other];
                        pair_up(simd, model, (tree, leaves), pair, candidates);
                    }
                }
            }
            candidates.sift(simd, model, paths, parent + 1 == tree.levels[1].len());
        }
    }
}

/// Proposes the pairs of triangles from a leaf and itself or a later one.
#[inline(always)]
fn pair_up<S: Simd>(
    simd: S,
    model: &Model,
    (tree, smooth): (&Tree, &[Leaf]),
    [leaf, other]: [usize; 2],
    candidates: &mut Candidates,
) {
    let (ours, theirs) = (&tree.levels[0][leaf], &tree.levels[0][other]);
    let neighbours = model.neighbours[leaf].iter().find(|known| known.leaf as usize == other);
    let (our_side, their_side) = (&smooth[leaf], &smooth[other]);
    if neighbours.is_some_and(|known| known.one_patch) && our_side.is_gentle_with(their_side) {
        return;
    }
    for lane in set_bits(overlapping(simd, ours, tree.leaf_bounds(other))) {
        let mut found = overlapping(simd, theirs, ours.child(lane));
        if other == leaf {
            found &= 0xfffe << lane;
        }
        if let Some(neighbours) = neighbours.filter(|_| our_side.triangles >> lane & 1 == 1) {
            found &= !(neighbours.near[lane] & their_side.facing_like(simd, our_side, lane));
        }
        for theirs in set_bits(found) {
            candidates.propose([leaf * LANES + lane, other * LANES + theirs]);
        }
    }
}
