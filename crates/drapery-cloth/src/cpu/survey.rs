//! The broad phase: what might touch what, for as long as every particle keeps near a planned path.

use fearless_simd::prelude::*;
use glam::Vec3A;

use super::gather::Slots;
use super::lanes::{Vectors, WIDTH, overlapping};
use super::layers::Layers;
use super::probes::Probes;
use super::push::Body;
use crate::frame::{
    FLAT, Frame, LEAST_LEEWAY, LEEWAY_PENALTY, LONGEST_PATH, PATH_LEEWAY, SAFE_LEEWAY, SMOOTH,
    SOUND_AREA,
};
use crate::model::Model;
use crate::tree::{Bounds, LANES, Tree, set_bits};

/// Where each particle is expected to go: from `starts` to `ends` at a steady pace, then no further.
#[derive(Debug)]
pub(super) struct Paths {
    pub starts: Vec<Vec3A>,
    pub ends: Vec<Vec3A>,
    pub leeway: Vec<f32>,
    /// In substeps.
    duration: f32,
    elapsed: f32,
}

#[derive(Debug)]
pub(super) struct Survey {
    paths: Paths,
    valid: bool,
    /// Round each particle's path.
    boxes: Vec<Bounds>,
    tree: Tree,
    /// Per particle: the sum of its triangles' unit normals, and their mean's length.
    normals: Vec<Vec3A>,
    flatness: Vec<f32>,
    /// Per leaf.
    smooth: Vec<Smooth>,
    /// The triangles, eight at a time.
    corners: Vec<Slots<3>>,
}

#[derive(Debug, Clone, Copy, Default)]
struct Smooth {
    triangles: u16,
    flat: bool,
}

impl Survey {
    pub fn new(model: &Model) -> Self {
        let count = model.rest.len() + 1;
        let leaves = model.triangles.chunks(LANES);
        Self {
            paths: Paths {
                starts: vec![Vec3A::ZERO; count],
                ends: vec![Vec3A::ZERO; count],
                leeway: vec![0.0; count],
                duration: 1.0,
                elapsed: 0.0,
            },
            valid: false,
            boxes: vec![Bounds::EMPTY; count],
            tree: Tree::new(model.triangles.len()),
            normals: vec![Vec3A::ZERO; count],
            flatness: vec![1.0; count],
            smooth: vec![Smooth::default(); leaves.len()],
            corners: model
                .triangles
                .chunks(WIDTH)
                .map(|some| Slots::of(some, model.spare(), |&t| t))
                .collect(),
        }
    }

    pub fn invalidate(&mut self) {
        self.valid = false;
    }

    pub fn is_valid(&self) -> bool {
        self.valid
    }

    /// Moves on by a substep, and notes whether a particle leaves its path. Both ends of a move are
    /// tested, as a guard may stop it anywhere between.
    #[inline(always)]
    pub fn watch(&mut self, body: &Body) {
        let paths = &mut self.paths;
        paths.elapsed += 1.0;
        let progress = (paths.elapsed / paths.duration).min(1.0);
        let planned = paths.starts.iter().zip(&paths.ends).zip(&paths.leeway);
        let mut valid = self.valid;
        for ((&position, &step), ((&start, &end), leeway)) in
            body.positions.iter().zip(&*body.moves).zip(planned)
        {
            let strayed = position - start.lerp(end, progress);
            valid &=
                strayed.length_squared().max((strayed + step).length_squared()) <= leeway * leeway;
        }
        self.valid = valid;
    }

    /// Plans new paths from the present moves, and tells `layers` and `probes` what may touch.
    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        frame: &Frame,
        body: &Body,
        layers: &mut Layers,
        probes: &mut Probes,
    ) {
        self.plan(frame, body.positions, body.moves);
        self.refit(&frame.model);
        self.find_exposed(simd, frame, probes);
        layers.clear();
        if frame.settings.self_collision {
            self.find_smooth(simd, &frame.model);
            self.find_pairs(simd, &frame.model, layers);
        }
        self.valid = true;
    }

    fn plan(&mut self, frame: &Frame, positions: &[Vec3A], moves: &[Vec3A]) {
        let (paths, spacing) = (&mut self.paths, frame.model.spacing);
        let fastest = moves.iter().map(|step| step.length_squared()).fold(0.0, f32::max).sqrt();
        paths.duration =
            (LONGEST_PATH * spacing / fastest).clamp(1.0, frame.schedule.substeps as f32);
        paths.elapsed = 1.0;
        for (particle, skin) in frame.model.skins.iter().enumerate() {
            let (start, path) = (positions[particle], moves[particle] * paths.duration);
            let leeway =
                LEAST_LEEWAY * spacing + PATH_LEEWAY * path.length() + moves[particle].length();
            (paths.starts[particle], paths.ends[particle], paths.leeway[particle]) =
                (start, start + path, leeway);
            self.boxes[particle] = Bounds::around([start, start + path])
                .grown(leeway + skin.collider_gap.max(skin.layer_gap * 0.5));
        }
    }

    fn refit(&mut self, model: &Model) {
        let boxes = &self.boxes;
        let of = |particle: u32| boxes[particle as usize];
        self.tree.refit(model.triangles.iter().map(|&[a, b, c]| of(a).merged(of(b)).merged(of(c))));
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
            let penalty = LEEWAY_PENALTY
                * (self.paths.leeway[particle as usize] / model.spacing - SAFE_LEEWAY).max(0.0);
            *flatness =
                0.5 * sum.length() / model.triangles_at.elements(particle).len() as f32 - penalty;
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
    fn find_exposed<S: Simd>(&self, simd: S, frame: &Frame, probes: &mut Probes) {
        probes.clear_exposed();
        let colliders = &frame.obstacles.tree;
        for (leaf, node) in self.tree.levels[0].iter().enumerate() {
            let (bounds, mut exposed) = (self.tree.leaf_bounds(leaf), 0);
            for (other, facets) in colliders.walk(
                #[inline(always)]
                |node| overlapping(simd, node, bounds),
            ) {
                for lane in set_bits(facets) {
                    exposed |= overlapping(simd, node, colliders.levels[0][other].child(lane));
                }
                if exposed == u16::MAX {
                    break;
                }
            }
            for triangle in set_bits(exposed).map(|lane| leaf * LANES + lane) {
                probes.expose(&frame.model, triangle);
            }
        }
    }

    #[inline(always)]
    fn find_pairs<S: Simd>(&self, simd: S, model: &Model, layers: &mut Layers) {
        let leaves = self.tree.levels[0].len();
        for leaf in 0..leaves {
            let bounds = self.tree.leaf_bounds(leaf);
            for (parent, found) in self.tree.walk_parents(
                #[inline(always)]
                |node| overlapping(simd, node, bounds),
            ) {
                for other in
                    set_bits(found).map(|lane| parent * LANES + lane).filter(|&other| other >= leaf)
                {
                    self.pair_up(simd, model, [leaf, other], layers);
                }
            }
            layers.sift(simd, model, &self.paths, leaf + 1 == leaves);
        }
    }

    #[inline(always)]
    fn pair_up<S: Simd>(
        &self,
        simd: S,
        model: &Model,
        [leaf, other]: [usize; 2],
        layers: &mut Layers,
    ) {
        let (ours, theirs) = (&self.tree.levels[0][leaf], &self.tree.levels[0][other]);
        let neighbours = model.neighbours[leaf].iter().find(|known| known.leaf as usize == other);
        let (our_side, their_side) = (self.smooth[leaf], self.smooth[other]);
        if our_side.flat && their_side.flat && neighbours.is_some_and(|known| known.one_patch) {
            return;
        }
        for lane in set_bits(overlapping(simd, ours, self.tree.leaf_bounds(other))) {
            let mut found = overlapping(simd, theirs, ours.child(lane));
            if other == leaf {
                found &= 0xfffe << lane;
            }
            if let Some(neighbours) = neighbours.filter(|_| our_side.triangles >> lane & 1 == 1) {
                found &= !(neighbours.near[lane] & their_side.triangles);
            }
            for theirs in set_bits(found) {
                layers.propose(model, leaf * LANES + lane, other * LANES + theirs);
            }
        }
    }
}

#[inline(always)]
fn normals<S: Simd>(simd: S, positions: &[Vec3A], corners: &Slots<3>, sound: f32) -> Vectors<S> {
    let a = corners.gather(simd, positions, 0);
    let (b, c) = (corners.gather(simd, positions, 1), corners.gather(simd, positions, 2));
    let normal = (b - a).unpack().cross((c - a).unpack());
    normal * normal.length().max(sound).recip()
}
