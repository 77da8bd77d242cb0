//! Values that flow from parent to child, worked out when they are read.
//!
//! A write only clears one bit. The next read spreads staleness downward, stopping where it meets
//! entities that are stale already, and then derives just the stale ancestors of what it wants. So
//! any mix of reads and writes costs no more than the values that it changes, however deep the tree.

use crate::revision::Cache;
use crate::tree::Tree;

/// When more than one entity in this many was written, deriving all is quicker than finding which.
const DENSE: usize = 8;

/// A rule for deriving an entity's value from its parent's.
pub(crate) trait Inherit<T> {
    /// What roots derive from.
    const ORIGIN: T;

    fn derive(&self, parent: &T, slot: u32) -> T;
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Inherited<T: Default>(Cache<State<T>>);

#[derive(Debug, Default)]
struct State<T> {
    /// Grown on reading, so a value that nobody asks for takes no memory.
    values: Vec<T>,
    /// A bit for each slot. Below a stale slot all are stale, unless it is still in `written`.
    fresh: Vec<u64>,
    written: Vec<u32>,
    all_fresh: bool,
    /// Scratch space for the path up to a fresh ancestor.
    path: Vec<u32>,
}

impl<T: Copy + Default> Inherited<T> {
    /// Notes that what `slot` derives from has changed.
    #[inline]
    pub fn invalidate(&mut self, slot: u32) {
        let state = self.0.get_mut();
        state.all_fresh = false;
        state.mark_stale(slot);
    }

    pub fn get<R: Inherit<T>>(&self, tree: &Tree, rule: &R, slot: u32) -> T {
        let mut state = self.0.lock();
        state.spread_staleness(tree, R::ORIGIN);
        state.resolve(tree, rule, slot);
        state.values[slot as usize]
    }

    /// Derives every stale value, in storage order.
    pub fn refresh<R: Inherit<T>>(&self, tree: &Tree, rule: &R) {
        let state = &mut *self.0.lock();
        if state.all_fresh {
            return;
        }
        state.spread_staleness(tree, R::ORIGIN);
        for word in 0..state.fresh.len() {
            let unused = (64 * (word + 1)).saturating_sub(tree.slots());
            let mut stale = !state.fresh[word] & (u64::MAX >> unused);
            while stale != 0 {
                let slot = word as u32 * 64 + stale.trailing_zeros();
                stale &= stale - 1;
                if let Some(parent) = tree.parent(slot)
                    && !state.is_fresh(parent)
                {
                    state.resolve(tree, rule, parent);
                }
                state.derive(tree, rule, slot);
            }
        }
        state.all_fresh = true;
    }
}

impl<T: Copy> State<T> {
    #[inline]
    fn is_fresh(&self, slot: u32) -> bool {
        self.fresh[slot as usize / 64] >> (slot % 64) & 1 != 0
    }

    #[inline]
    fn mark_stale(&mut self, slot: u32) {
        let bit = 1 << (slot % 64);
        if let Some(word) = self.fresh.get_mut(slot as usize / 64)
            && *word & bit != 0
        {
            *word &= !bit;
            self.written.push(slot);
        }
    }

    fn spread_staleness(&mut self, tree: &Tree, filler: T) {
        self.values.resize(tree.slots(), filler);
        self.fresh.resize(tree.slots().div_ceil(64), 0);
        // Breadth first, so that the processor can fetch many entities' links at once.
        let mut next = 0;
        while let Some(&slot) = self.written.get(next) {
            if next == 0 && self.written.len() > tree.slots() / DENSE {
                self.fresh.fill(0);
                break;
            }
            tree.children(Some(slot)).for_each(|child| self.mark_stale(child));
            next += 1;
        }
        self.written.clear();
    }

    fn resolve<R: Inherit<T>>(&mut self, tree: &Tree, rule: &R, slot: u32) {
        let mut path = std::mem::take(&mut self.path);
        path.extend(tree.lineage(slot).take_while(|&slot| !self.is_fresh(slot)));
        path.drain(..).rev().for_each(|slot| self.derive(tree, rule, slot));
        self.path = path;
    }

    /// The parent must be fresh.
    #[inline(always)]
    fn derive<R: Inherit<T>>(&mut self, tree: &Tree, rule: &R, slot: u32) {
        let parent = tree.parent(slot).map_or(R::ORIGIN, |parent| self.values[parent as usize]);
        self.values[slot as usize] = rule.derive(&parent, slot);
        self.fresh[slot as usize / 64] |= 1 << (slot % 64);
    }
}
