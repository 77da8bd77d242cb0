//! Planning the paths, and walking the tree of their boxes.

use fearless_simd::prelude::*;
use glam::{Vec3A, Vec4};

use super::pairs::Candidates;
use super::{
    FLAT, LEAST_MARGIN, LONGEST_PATH, MARGIN_PENALTY, PATH_MARGIN, SAFE_MARGIN, SMOOTH, SOUND_AREA,
};
use crate::solver::contact::response::cpu::Particles;
use crate::solver::cpu::gather::Slots;
use crate::solver::cpu::lanes::{Vectors, WIDTH, bounds_of, overlapping};
use crate::solver::frame::Frame;
use crate::topology::Model;
use crate::tree::{Bounds, LANES, Node, Tree, set_bits};

/// Where each particle is expected to go: from start to end at a steady pace, then no further.
#[derive(Debug)]
pub(crate) struct Paths {
    /// Each with its margin.
    pub starts: Vec<Vec4>,
    /// Each with its particle's gap to other cloth.
    pub ends: Vec<Vec4>,
    /// The motion per substep of the frame that the paths are in.
    drift: Vec3A,
    /// In substeps.
    duration: f32,
    elapsed: f32,
}

pub(crate) struct BroadPhase {
    pub candidates: Candidates,
    paths: Paths,
    /// The corners of the box round each particle's path.
    lows: Vec<Vec3A>,
    highs: Vec<Vec3A>,
    tree: Tree,
    /// Per particle: the sum of its triangles' unit normals, and their mean's length.
    normals: Vec<Vec3A>,
    flatness: Vec<f32>,
    /// Per leaf.
    smooth: Vec<Smooth>,
    /// The triangles, eight at a time, in whole leaves.
    corners: Vec<Slots<3>>,
}

#[derive(Debug, Clone, Copy, Default)]
struct Smooth {
    triangles: u16,
    flat: bool,
}

impl BroadPhase {
    pub fn new(model: &Model) -> Self {
        let (count, leaves) = (model.rest.len() + 1, model.triangles.len().div_ceil(LANES));
        let batches = model.triangles.chunks(WIDTH).chain([&[][..]]).take(leaves * LANES / WIDTH);
        Self {
            candidates: Candidates::default(),
            paths: Paths {
                starts: vec![Vec4::ZERO; count],
                ends: vec![Vec4::ZERO; count],
                drift: Vec3A::ZERO,
                duration: 1.0,
                elapsed: 0.0,
            },
            lows: vec![Bounds::EMPTY.min; count],
            highs: vec![Bounds::EMPTY.max; count],
            tree: Tree::new(model.triangles.len()),
            normals: vec![Vec3A::ZERO; count],
            flatness: vec![1.0; count],
            smooth: vec![Smooth::default(); leaves],
            corners: batches.map(|some| Slots::of(some, model.spare(), |&t| t)).collect(),
        }
    }

    /// Moves the paths on by a substep.
    pub fn advance(&mut self) {
        self.paths.elapsed += 1.0;
    }

    /// Whether every particle's move, from end to end, keeps to its path.
    #[inline(always)]
    pub fn holds(&self, particles: &Particles) -> bool {
        let Paths { starts, ends, drift, duration, elapsed } = &self.paths;
        // Colliders are found along the drift only as far as the paths go.
        let mut holds = *drift == Vec3A::ZERO || elapsed <= duration;
        let (progress, drifted) = ((elapsed / duration).min(1.0), drift * (elapsed - 1.0));
        let now = particles.positions.iter().zip(&*particles.moves);
        for ((&position, &step), (&start, &end)) in
            now.zip(starts.iter().zip(ends)).take(starts.len() - 1)
        {
            let strayed = position - drifted - Vec3A::from_vec4(start.lerp(end, progress));
            let worst = strayed.length_squared().max((strayed + step - drift).length_squared());
            holds &= worst <= start.w * start.w;
        }
        holds
    }

    /// Plans new paths from the present moves, and lists the pairs that may touch along them.
    #[inline(always)]
    pub fn run<S: Simd>(&mut self, simd: S, frame: &Frame, particles: &Particles) {
        self.plan(frame, particles.positions, particles.moves);
        self.refit(simd);
        self.candidates.clear();
        if frame.settings.self_collision {
            self.find_smooth(simd, &frame.model);
            self.find_pairs(simd, &frame.model);
        }
    }

    /// Each leaf with the mask of its triangles that may meet a collider along their paths.
    #[inline(always)]
    pub fn find_exposed<S: Simd>(&self, simd: S, frame: &Frame, mut found: impl FnMut(usize, u16)) {
        let (colliders, swept) = (&frame.obstacles.tree, self.paths.drift * self.paths.duration);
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
    fn plan(&mut self, frame: &Frame, positions: &[Vec3A], moves: &[Vec3A]) {
        let (paths, Model { spacing, materials, .. }) = (&mut self.paths, &frame.model);
        let (drift, moves) = (Vec3A::from(frame.drift_move()), &moves[..materials.len()]);
        let fastest = moves.iter().map(|step| step.distance_squared(drift)).fold(0.0, f32::max);
        let duration = LONGEST_PATH * spacing / fastest.sqrt();
        paths.duration = duration.clamp(1.0, frame.schedule.substeps as f32);
        (paths.elapsed, paths.drift) = (1.0, drift);
        for (particle, (material, step)) in materials.iter().zip(moves).enumerate() {
            let (start, step) = (positions[particle], step - drift);
            let end = start + step * paths.duration;
            let margin =
                LEAST_MARGIN * spacing + (PATH_MARGIN * paths.duration + 1.0) * step.length();
            paths.starts[particle] = start.extend(margin);
            paths.ends[particle] = end.extend(material.self_gap);
            let reach = margin + material.collider_gap.max(0.5 * material.self_gap);
            self.lows[particle] = start.min(end) - reach;
            self.highs[particle] = start.max(end) + reach;
        }
    }

    #[inline(always)]
    fn refit<S: Simd>(&mut self, simd: S) {
        for (leaf, halves) in self.tree.levels[0].iter_mut().zip(self.corners.chunks(2)) {
            for (half, corners) in halves.iter().enumerate() {
                let (mut low, mut high) =
                    (corners.gather(simd, &self.lows, 0), corners.gather(simd, &self.highs, 0));
                for k in 1..3 {
                    low = low.min(corners.gather(simd, &self.lows, k));
                    high = high.max(corners.gather(simd, &self.highs, k));
                }
                low.unpack().store_half(&mut leaf.min, half);
                high.unpack().store_half(&mut leaf.max, half);
            }
        }
        self.tree.refit_parents(
            #[inline(always)]
            |node: &Node| bounds_of(simd, node),
        );
    }

    /// Finds where the cloth is too smooth, at both ends of its paths, to meet its own neighbours.
    #[inline(always)]
    fn find_smooth<S: Simd>(&mut self, simd: S, model: &Model) {
        let sound = SOUND_AREA * model.spacing * model.spacing;
        self.normals.fill(Vec3A::ZERO);
        for corners in &self.corners {
            let sum = (normals(simd, &self.paths.starts, corners, sound)
                + normals(simd, &self.paths.ends, corners, sound))
            .pack();
            corners.scatter_add([sum; 3], &mut self.normals);
        }
        for (particle, (flatness, sum)) in
            (0..model.spare()).zip(self.flatness.iter_mut().zip(&self.normals))
        {
            let margin = self.paths.starts[particle as usize].w / model.spacing;
            *flatness = 0.5 * sum.length() / model.triangles_at.elements(particle).len() as f32
                - MARGIN_PENALTY * (margin - SAFE_MARGIN).max(0.0);
        }
        for (smooth, leaf) in self.smooth.iter_mut().zip(model.triangles.chunks(LANES)) {
            *smooth = Smooth { triangles: 0, flat: true };
            for (lane, triangle) in leaf.iter().enumerate() {
                let [a, b, c] = triangle.map(|particle| self.flatness[particle as usize]);
                smooth.triangles |= u16::from((a > SMOOTH) & (b > SMOOTH) & (c > SMOOTH)) << lane;
                smooth.flat &= (a > FLAT) & (b > FLAT) & (c > FLAT);
            }
        }
    }

    #[inline(always)]
    fn find_pairs<S: Simd>(&mut self, simd: S, model: &Model) {
        let Self { candidates, tree, smooth, paths, .. } = self;
        let leaves = tree.levels[0].len();
        for leaf in 0..leaves {
            let bounds = tree.leaf_bounds(leaf);
            for (parent, found) in tree.walk_parents(
                #[inline(always)]
                |node| overlapping(simd, node, bounds),
            ) {
                for other in
                    set_bits(found).map(|lane| parent * LANES + lane).filter(|&other| other >= leaf)
                {
                    pair_up(simd, model, (tree, smooth), [leaf, other], candidates);
                }
            }
            candidates.sift(simd, paths, leaf + 1 == leaves);
        }
    }
}

#[inline(always)]
fn pair_up<S: Simd>(
    simd: S,
    model: &Model,
    (tree, smooth): (&Tree, &[Smooth]),
    [leaf, other]: [usize; 2],
    candidates: &mut Candidates,
) {
    let (ours, theirs) = (&tree.levels[0][leaf], &tree.levels[0][other]);
    let neighbours = model.neighbours[leaf].iter().find(|known| known.leaf as usize == other);
    let (our_side, their_side) = (smooth[leaf], smooth[other]);
    if our_side.flat && their_side.flat && neighbours.is_some_and(|known| known.one_patch) {
        return;
    }
    for lane in set_bits(overlapping(simd, ours, tree.leaf_bounds(other))) {
        let mut found = overlapping(simd, theirs, ours.child(lane));
        if other == leaf {
            found &= 0xfffe << lane;
        }
        if let Some(neighbours) = neighbours.filter(|_| our_side.triangles >> lane & 1 == 1) {
            found &= !(neighbours.near[lane] & their_side.triangles);
        }
        for theirs in set_bits(found) {
            candidates.propose(model, leaf * LANES + lane, other * LANES + theirs);
        }
    }
}

#[inline(always)]
fn normals<S: Simd>(simd: S, points: &[Vec4], corners: &Slots<3>, sound: f32) -> Vectors<S> {
    let points: &[Vec3A] = bytemuck::cast_slice(points);
    let a = corners.gather(simd, points, 0);
    let (b, c) = (corners.gather(simd, points, 1), corners.gather(simd, points, 2));
    let normal = (b - a).unpack().cross((c - a).unpack());
    normal * normal.length().max(sound).recip()
}
