//! A sixteen-way bounding volume hierarchy with no pointers.
//!
//! Items are sorted once so that runs of them are compact in space. Node `i` then has
//! children `16i..16i + 16` on the level below, which suits one SIMD test per node on a CPU, and a
//! walk with no stack on a GPU.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec3A, Vec4};

/// Children per node.
pub(crate) const LANES: usize = 16;

/// Longer runs are halved, as nearly as whole runs of this length allow.
pub(crate) const RUN: usize = LANES * LANES;

/// The indices of `points` in an order that makes every aligned run of 2ᵏ compact, up to [`RUN`].
/// So are the halves and quarters of the whole, which threads share out.
pub(crate) fn spatial_order(points: &[Vec3]) -> Vec<u32> {
    let mut items: Vec<(Vec3, u32)> = points.iter().copied().zip(0..).collect();
    let mut runs = vec![&mut items[..]];
    while let Some(run) = runs.pop() {
        if run.len() <= 2 {
            continue;
        }
        let bounds = run.iter().fold(Bounds::EMPTY, |bounds, item| bounds.with(item.0.into()));
        let axis = (bounds.max - bounds.min).max_position();
        let half = match run.len().div_ceil(RUN) {
            1 => run.len().next_power_of_two() / 2,
            runs => runs.div_ceil(2) * RUN,
        };
        let along = |item: &(Vec3, u32)| item.0[axis];
        run.select_nth_unstable_by(half, |a, b| along(a).total_cmp(&along(b)).then(a.1.cmp(&b.1)));
        runs.extend(<[_; 2]>::from(run.split_at_mut(half)));
    }
    items.into_iter().map(|item| item.1).collect()
}

/// An axis-aligned box in SIMD registers.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Bounds {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Bounds {
    /// Finite, because shaders may assume that there are no infinities.
    pub const EMPTY: Self = Self { min: Vec3A::splat(1e30), max: Vec3A::splat(-1e30) };

    #[inline(always)]
    pub fn around(points: impl IntoIterator<Item = Vec3A>) -> Self {
        points.into_iter().fold(Self::EMPTY, Self::with)
    }

    #[inline(always)]
    pub fn with(self, point: Vec3A) -> Self {
        self.merged(Self { min: point, max: point })
    }

    #[inline(always)]
    pub fn merged(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline(always)]
    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// The box that holds this one all along `motion`.
    #[inline(always)]
    pub fn swept(self, motion: Vec3A) -> Self {
        self.merged(Self { min: self.min + motion, max: self.max + motion })
    }

    #[inline(always)]
    pub fn overlaps(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }
}

/// The boxes of sixteen children, axis by axis.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Node {
    pub min: [[f32; LANES]; 3],
    pub max: [[f32; LANES]; 3],
}

impl Node {
    const EMPTY: Self = Self {
        min: [[Bounds::EMPTY.min.to_array()[0]; LANES]; 3],
        max: [[Bounds::EMPTY.max.to_array()[0]; LANES]; 3],
    };

    #[inline(always)]
    pub fn child(&self, lane: usize) -> Bounds {
        let corner =
            |axes: &[[f32; LANES]; 3]| Vec3A::new(axes[0][lane], axes[1][lane], axes[2][lane]);
        Bounds { min: corner(&self.min), max: corner(&self.max) }
    }

    #[inline(always)]
    pub fn set_child(&mut self, lane: usize, bounds: Bounds) {
        for axis in 0..3 {
            self.min[axis][lane] = bounds.min[axis];
            self.max[axis][lane] = bounds.max[axis];
        }
    }

    pub fn bounds(&self) -> Bounds {
        let fours = |lanes: &[f32; LANES]| bytemuck::cast::<_, [Vec4; 4]>(*lanes);
        let mut bounds = Bounds::EMPTY;
        for axis in 0..3 {
            let ([a, b, c, d], [e, f, g, h]) = (fours(&self.min[axis]), fours(&self.max[axis]));
            bounds.min[axis] = a.min(b).min(c.min(d)).min_element();
            bounds.max[axis] = e.max(f).max(g.max(h)).max_element();
        }
        bounds
    }

    /// One bit for each child that overlaps `bounds`.
    pub fn overlapping(&self, bounds: Bounds) -> u16 {
        let mut mask = u32::MAX;
        for axis in 0..3 {
            let [mins, maxes] =
                bytemuck::cast::<_, [[Vec4; 4]; 2]>([self.min[axis], self.max[axis]]);
            let (low, high) = (Vec4::splat(bounds.min[axis]), Vec4::splat(bounds.max[axis]));
            let four = |k: usize| (mins[k].cmple(high) & maxes[k].cmpge(low)).bitmask() << (4 * k);
            mask &= four(0) | four(1) | four(2) | four(3);
        }
        mask as u16
    }
}

/// The positions of a mask's set bits, lowest first.
#[inline(always)]
pub(crate) fn set_bits(mut mask: u16) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize % LANES);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// Boxes over items in [`spatial_order`].
#[derive(Debug, Clone)]
pub(crate) struct Tree {
    /// Leaves, whose children are items, come first. The root is alone on the last level,
    /// and is never a leaf.
    pub levels: Vec<Vec<Node>>,
}

impl Tree {
    /// Enough for 2³² items.
    pub const MAX_LEVELS: usize = 8;

    /// A tree with room for `items`, all of them empty.
    pub fn new(items: usize) -> Self {
        let parents = |&nodes: &usize| (nodes > 1).then(|| nodes.div_ceil(LANES));
        let leaves = items.div_ceil(LANES).max(1);
        let sizes = std::iter::once(leaves)
            .chain(std::iter::successors(Some(leaves.div_ceil(LANES)), parents));
        Self { levels: sizes.map(|nodes| vec![Node::EMPTY; nodes]).collect() }
    }

    pub fn fitted(boxes: impl ExactSizeIterator<Item = Bounds>) -> Self {
        let mut tree = Self::new(boxes.len());
        tree.refit(boxes);
        tree
    }

    pub fn refit(&mut self, boxes: impl Iterator<Item = Bounds>) {
        for (item, bounds) in boxes.enumerate() {
            self.levels[0][item / LANES].set_child(item % LANES, bounds);
        }
        self.refit_parents(Node::bounds);
    }

    /// Brings the levels above the leaves up to date.
    #[inline(always)]
    pub fn refit_parents(&mut self, bounds: impl Fn(&Node) -> Bounds) {
        for level in 1..self.levels.len() {
            let (below, above) = self.levels.split_at_mut(level);
            for (index, child) in below[level - 1].iter().enumerate() {
                above[0][index / LANES].set_child(index % LANES, bounds(child));
            }
        }
    }

    /// Each leaf that `select` leads to, with the mask of its selected items, in order.
    #[inline(always)]
    pub fn walk<F: FnMut(&Node) -> u16>(&self, select: F) -> Walk<'_, F> {
        Walk::new(&self.levels, select)
    }

    /// The same, but stopping a level higher: each parent, with the mask of its selected leaves.
    #[inline(always)]
    pub fn walk_parents<F: FnMut(&Node) -> u16>(&self, select: F) -> Walk<'_, F> {
        Walk::new(&self.levels[1..], select)
    }

    /// The box round every item.
    pub fn bounds(&self) -> Bounds {
        self.levels[self.levels.len() - 1][0].bounds()
    }

    #[inline(always)]
    pub fn leaf_bounds(&self, leaf: usize) -> Bounds {
        self.levels[1][leaf / LANES].child(leaf % LANES)
    }

    /// Every item whose box overlaps `bounds`.
    pub fn overlapping(&self, bounds: Bounds) -> impl Iterator<Item = usize> {
        let leaves = self.walk(move |node| node.overlapping(bounds));
        leaves.flat_map(|(leaf, mask)| set_bits(mask).map(move |lane| leaf * LANES + lane))
    }
}

/// See [`Tree::walk`].
pub(crate) struct Walk<'a, F> {
    levels: &'a [Vec<Node>],
    select: F,
    pending: [u16; Tree::MAX_LEVELS],
    level: usize,
    node: usize,
}

impl<'a, F: FnMut(&Node) -> u16> Walk<'a, F> {
    #[inline(always)]
    fn new(levels: &'a [Vec<Node>], mut select: F) -> Self {
        let level = levels.len() - 1;
        let mut pending = [0; Tree::MAX_LEVELS];
        pending[level] = select(&levels[level][0]);
        Self { levels, select, pending, level, node: 0 }
    }
}

impl<F: FnMut(&Node) -> u16> Iterator for Walk<'_, F> {
    type Item = (usize, u16);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        while self.level < self.levels.len() {
            let mask = self.pending[self.level];
            if mask == 0 {
                self.level += 1;
                self.node /= LANES;
            } else if self.level == 0 {
                self.pending[0] = 0;
                return Some((self.node, mask));
            } else {
                self.pending[self.level] &= mask - 1;
                self.level -= 1;
                self.node = self.node * LANES + mask.trailing_zeros() as usize;
                self.pending[self.level] = (self.select)(&self.levels[self.level][self.node]);
            }
        }
        None
    }
}
