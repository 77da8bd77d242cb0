//! The curves along which the cloth passes through itself.

use fearless_simd::{Level, dispatch};
use glam::Vec3A;

use super::piercing::{Piercing, piercings, straddles};
use super::{Frontier, Scene};
use crate::order::{pair_key, sort_by_key};
use crate::solver::cpu::lanes::overlapping;
use crate::tree::{Bounds, LANES, Tree, set_bits};

/// Two triangles that cross. Along a contour, the first always belongs to the same sheet.
#[derive(Debug, Clone, Copy)]
pub(super) struct Pair {
    pub triangles: [usize; 2],
    /// The ends of the segment that they share, each with the triangle whose edge is there.
    ends: [Option<(usize, Piercing)>; 2],
}

impl Pair {
    /// Each end, with 0 or 1 for the triangle whose edge is there.
    pub fn ends(&self) -> impl Iterator<Item = (usize, Piercing)> {
        let ends = self.ends.into_iter().flatten();
        ends.map(|(triangle, piercing)| (usize::from(triangle == self.triangles[1]), piercing))
    }
}

/// The corners of some pairs' triangles, each as often as it occurs.
pub(super) fn particles<'a>(scene: Scene<'a>, pairs: &'a [Pair]) -> impl Iterator<Item = u32> + 'a {
    pairs
        .iter()
        .flat_map(|pair| pair.triangles)
        .flat_map(|triangle| scene.model.triangles[triangle])
}

/// An end of a pair's segment. The next pair on the contour has one with the same edge and face.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Joint {
    /// Its particles, the lower first.
    edge: [u32; 2],
    face: usize,
    pair: usize,
}

#[derive(Default)]
pub(super) struct Contours {
    /// Contour after contour.
    pub pairs: Vec<Pair>,
    /// Where each contour ends in `pairs`.
    ends: Vec<usize>,
    /// In ascending order.
    joints: Vec<Joint>,
    tree: Option<Tree>,
    frontier: Frontier,
    searched: Vec<bool>,
    near: Vec<usize>,
}

impl Contours {
    pub fn iter(&self) -> impl Iterator<Item = &[Pair]> {
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        starts.zip(&self.ends).map(|(start, &end)| &self.pairs[start..end])
    }

    /// Whether the edge between two particles passes through any cloth.
    pub fn cuts(&self, a: u32, b: u32) -> bool {
        self.joints.binary_search_by_key(&[a.min(b), a.max(b)], |joint| joint.edge).is_ok()
    }

    /// Finds every contour that comes near a suspect or the last ones found, or else `everywhere`.
    pub fn find(&mut self, scene: Scene, suspects: impl Iterator<Item = u32>, everywhere: bool) {
        let (model, mut suspects) = (scene.model, suspects.peekable());
        if self.pairs.is_empty() && suspects.peek().is_none() && !everywhere {
            return;
        }
        self.frontier.restart(model);
        let known = self.pairs.drain(..).flat_map(|pair| pair.triangles);
        let known = known.flat_map(|triangle| model.triangles[triangle]);
        let all = 0..if everywhere { model.spare() } else { 0 };
        known.chain(suspects).chain(all).for_each(|p| self.frontier.add_around(model, p));
        self.find_pairs(scene);
        self.trace(scene);
    }

    fn find_pairs(&mut self, scene: Scene) {
        let (model, level) = (scene.model, Level::new());
        let bounds = |triangle| Bounds::around(scene.corners(triangle).map(Vec3A::from));
        let tree = self.tree.get_or_insert_with(|| Tree::new(model.triangles.len()));
        tree.refit((0..model.triangles.len()).map(bounds));
        self.searched.clear();
        self.searched.resize(model.triangles.len(), false);
        while let Some(first) = self.frontier.pending.pop() {
            self.searched[first] = true;
            let (ours, region) = (scene.corners(first), bounds(first));
            self.near.clear();
            dispatch!(level, simd => {
                for (leaf, mask) in tree.walk(#[inline(always)] |node| overlapping(simd, node, region)) {
                    self.near.extend(set_bits(mask).map(|lane| leaf * LANES + lane));
                }
            });
            let straddles = straddles(ours);
            self.near.retain(|&second| !self.searched[second] && straddles(scene.corners(second)));
            for &second in &self.near {
                let (triangles, theirs) = ([first, second], scene.corners(second));
                let mut ends = (piercings(ours, theirs).map(|end| (first, end)))
                    .chain(piercings(theirs, ours).map(|end| (second, end)));
                if let Some(end) = ends.next() {
                    self.pairs.push(Pair { triangles, ends: [Some(end), ends.next()] });
                    let corners = triangles.into_iter().flat_map(|t| model.triangles[t]);
                    corners.for_each(|particle| self.frontier.add_around(model, particle));
                }
            }
        }
    }

    /// Sorts the pairs into contours, and turns each to agree with its neighbours.
    fn trace(&mut self, scene: Scene) {
        let joints_of = |pair: usize, Pair { triangles, ends }: Pair| {
            ends.into_iter().flatten().map(move |(triangle, piercing)| {
                let [a, b] = piercing.ends(scene.model.triangles[triangle]).map(|end| end.0);
                let face = triangles[usize::from(triangle == triangles[0])];
                Joint { edge: [a.min(b), a.max(b)], face, pair }
            })
        };
        self.joints.clear();
        self.joints.extend(self.pairs.iter().enumerate().flat_map(|(k, &pair)| joints_of(k, pair)));
        sort_by_key(&mut self.joints, |joint| joint.face as u64);
        sort_by_key(&mut self.joints, |joint| pair_key(joint.edge[0], joint.edge[1]));

        let mut untraced: Vec<Option<Pair>> = self.pairs.drain(..).map(Some).collect();
        self.ends.clear();
        for seed in 0..untraced.len() {
            let mut next = self.pairs.len();
            let Some(pair) = untraced[seed].take() else { continue };
            self.pairs.push(pair);
            while let Some(&pair) = self.pairs.get(next) {
                next += 1;
                for joint in joints_of(0, pair) {
                    let from = self.joints.partition_point(|other| *other < joint);
                    let same =
                        |other: &&Joint| (other.edge, other.face) == (joint.edge, joint.face);
                    let joined = self.joints[from..].iter().take_while(same);
                    for mut other in joined.filter_map(|other| untraced[other.pair].take()) {
                        if (other.triangles[0] == joint.face) != (pair.triangles[0] == joint.face) {
                            other.triangles.reverse();
                        }
                        self.pairs.push(other);
                    }
                }
            }
            self.ends.push(self.pairs.len());
        }
    }
}
