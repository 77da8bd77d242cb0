//! The tree of boxes round the triangles' paths, and walking it.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::LEAST_MARGIN;
use super::pairs::Candidates;
use super::paths::Paths;
use super::sieve::Sieve;
use super::smooth::{Leaf, Smoothness, sound_areas};
use crate::solver::contact::response::cpu::Particles;
use crate::solver::cpu::extremes::Extremes;
use crate::solver::cpu::gather::Slots;
use crate::solver::cpu::lanes::{Row, Vectors, WIDTH, bounds_of, overlapping};
use crate::solver::cpu::threads::{self, each};
use crate::solver::cpu::unroll::unroll;
use crate::solver::frame::Frame;
use crate::topology::Model;
use crate::tree::{Bounds, LANES, Node, Tree, set_bits};

/// With more than one pair to this many particles, pairs cost more than broad phases do, and paths
/// get this margin in place of [`LEAST_MARGIN`].
const CROWDED_SHARE: usize = 4;
const CROWDED_MARGIN: f32 = 0.05;
/// Pairs crowd where the cloth folds, so with several threads there are this many sieves for each.
const SIEVES_PER_THREAD: usize = 4;
/// The parents that a sieve takes before it is emptied, which bounds its memory.
const PARENTS_PER_SIEVE: usize = 4;

pub(crate) struct BroadPhase {
    level: Level,
    pub candidates: Candidates,
    pub paths: Paths,
    /// The triangles, eight at a time.
    pub corners: Vec<Slots<3>>,
    /// What their gaps add to their boxes, and their [`sound_areas`].
    sizes: Vec<[Row; 2]>,
    tree: Tree,
    smoothness: Smoothness,
    sieves: Vec<Sieve>,
    /// Per leaf: the triangles that may meet a collider along their paths.
    exposed: Vec<u16>,
    /// The leaves that each thread takes.
    share: usize,
}

impl BroadPhase {
    /// Each thread has a `share` of the particles.
    pub fn new(level: Level, model: &Model, share: usize) -> Self {
        let gap = |triangle: &[u32; 3]| {
            let materials = triangle.iter().map(|&particle| model.materials[particle as usize]);
            materials.map(|it| it.collider_gap.max(0.5 * it.self_gap)).fold(0.0, f32::max)
        };
        // So much less than nothing leaves an unused lane's box empty.
        let sizes = |some| [Row::of(some, Bounds::EMPTY.max.x, gap), sound_areas(model, some)];
        let (threads, leaves) =
            (model.rest.len().div_ceil(share), model.triangles.len().div_ceil(LANES));
        let sieves = if threads > 1 { SIEVES_PER_THREAD * threads } else { 1 };
        Self {
            level,
            candidates: Candidates::new(model.blocks()),
            paths: Paths::new(model.rest.len()),
            corners: model.triangle_batches().map(|it| Slots::of(it, it[0][0], |&t| t)).collect(),
            sizes: model.triangle_batches().map(sizes).collect(),
            tree: Tree::new(model.triangles.len()),
            smoothness: Smoothness::new(model, model.blocks()),
            sieves: (0..sieves).map(|_| Sieve::default()).collect(),
            exposed: vec![0; leaves],
            share: threads::share(model.triangles.len(), threads) / LANES,
        }
    }

    /// Plans new paths from the moves last watched, and lists the pairs that may touch along them.
    pub fn run(&mut self, frame: &Frame, particles: &Particles) {
        let (level, model) = (self.level, &frame.model);
        let is_crowded = self.candidates.count() > model.rest.len() / CROWDED_SHARE;
        let least_margin = if is_crowded { CROWDED_MARGIN } else { LEAST_MARGIN };
        self.paths.plan(level, frame, particles, least_margin);
        self.refit(frame.settings.self_collision);
        let Self { candidates, paths, corners, tree, smoothness, sieves, .. } = self;
        candidates.clear();
        if !frame.settings.self_collision {
            return;
        }
        dispatch!(level, simd => smoothness.find_creases(simd, model, corners, paths));
        let (count, leaves) = (tree.levels[1].len(), (&*tree, &smoothness.leaves[..]));
        for first in (0..count).step_by(sieves.len() * PARENTS_PER_SIEVE) {
            let firsts = (first..count).step_by(PARENTS_PER_SIEVE);
            each(firsts.zip(&mut *sieves), &|(first, sieve): (usize, &mut Sieve)| {
                let parents = first..count.min(first + PARENTS_PER_SIEVE);
                dispatch!(level, simd => find_pairs(simd, model, (leaves, paths), parents, sieve));
            });
            sieves.iter_mut().for_each(|sieve| sieve.empty_into(candidates));
        }
    }

    pub fn find_exposed(&mut self, frame: &Frame) {
        let (colliders, swept) = (&frame.obstacles.tree, self.paths.swept());
        let shares = self.exposed.chunks_mut(self.share).enumerate();
        each(shares, &|(share, masks): (usize, &mut [u16])| {
            dispatch!(self.level, simd => for (leaf, exposed) in (share * self.share..).zip(masks) {
                let (node, bounds) = (&self.tree.levels[0][leaf], self.tree.leaf_bounds(leaf));
                let bounds = bounds.swept(swept);
                *exposed = 0;
                let near = colliders.walk(#[inline(always)] |node| overlapping(simd, node, bounds));
                for (other, facets) in near {
                    for lane in set_bits(facets) {
                        let facet = colliders.levels[0][other].child(lane);
                        *exposed |= overlapping(simd, node, facet.swept(-swept));
                    }
                    if *exposed == u16::MAX {
                        break;
                    }
                }
            });
        });
    }

    /// The lanes of a batch of triangles that may meet a collider along their paths.
    #[inline(always)]
    pub fn exposed(&self, batch: usize) -> u16 {
        self.exposed[batch / 2] >> (batch % 2 * WIDTH) & 0xff
    }

    #[inline(always)]
    pub fn is_exposed(&self, triangle: usize) -> bool {
        self.exposed[triangle / LANES] >> (triangle % LANES) & 1 == 1
    }

    fn refit(&mut self, self_collision: bool) {
        let Self { level, paths, corners, sizes, tree, smoothness, share, .. } = self;
        let leaves = tree.levels[0].chunks_mut(*share).zip(smoothness.leaves.chunks_mut(*share));
        let batches = corners.chunks(2 * *share).zip(sizes.chunks(2 * *share));
        type Share<'a> = ((&'a mut [Node], &'a mut [Leaf]), (&'a [Slots<3>], &'a [[Row; 2]]));
        each(leaves.zip(batches), &|((nodes, leaves), (corners, sizes)): Share| {
            let batches = corners.iter().zip(sizes).enumerate();
            dispatch!(*level, simd => for (batch, (corners, [gaps, sound])) in batches {
                let (starts, margins) = corners.corners_with_extra(simd, &paths.starts);
                let (ends, _) = corners.corners_with_extra(simd, &paths.ends);
                let reach = margins[0].greater(margins[1]).greater(margins[2]) + gaps.load(simd);
                let (mut low, mut high) = (starts[0], starts[0]);
                unroll!(3, |k| {
                    (low, high) = (low.min(starts[k]).min(ends[k]), high.max(starts[k]).max(ends[k]));
                });
                let grown = Vectors { x: reach, y: reach, z: reach };
                (low - grown).store_half(&mut nodes[batch / 2].min, batch % 2);
                (high + grown).store_half(&mut nodes[batch / 2].max, batch % 2);
                if self_collision {
                    leaves[batch / 2].fit(batch % 2, [starts, ends], sound.load(simd));
                }
            });
        });
        dispatch!(*level, simd => tree.refit_parents(#[inline(always)] |node| bounds_of(simd, node)));
    }
}

/// Sifts the pairs that the leaves of some `parents` make with themselves and with later ones.
#[inline(always)]
fn find_pairs<S: Simd>(
    simd: S,
    model: &Model,
    (leaves @ (tree, _), paths): ((&Tree, &[Leaf]), &Paths),
    parents: Range<usize>,
    sieve: &mut Sieve,
) {
    for parent in parents.clone() {
        let ours = &tree.levels[1][parent];
        let bounds = bounds_of(simd, ours);
        let near = tree.walk_parents(
            #[inline(always)]
            |node| overlapping(simd, node, bounds),
        );
        for (others, mask) in near {
            for lane in set_bits(if others < parent { 0 } else { mask }) {
                let (other, bounds) = (others * LANES + lane, tree.levels[1][others].child(lane));
                let earlier = if others == parent { u16::MAX >> (15 - lane) } else { u16::MAX };
                for leaf in set_bits(overlapping(simd, ours, bounds) & earlier) {
                    pair_up(simd, model, leaves, [parent * LANES + leaf, other], sieve);
                }
            }
        }
        sieve.sift(simd, model, paths, parent + 1 == parents.end);
    }
}

/// Proposes the pairs of triangles from a leaf and itself or a later one.
#[inline(always)]
fn pair_up<S: Simd>(
    simd: S,
    model: &Model,
    (tree, smooth): (&Tree, &[Leaf]),
    [leaf, other]: [usize; 2],
    sieve: &mut Sieve,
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
            sieve.propose([leaf * LANES + lane, other * LANES + theirs]);
        }
    }
}
