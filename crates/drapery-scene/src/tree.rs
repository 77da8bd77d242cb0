//! The hierarchy as linked lists in flat arrays. Every edit is constant time, and no walk recurses.

use std::iter::successors;
use std::num::NonZeroU32;

use crate::Entity;

/// Stands for no slot: the parent of a root, or the end of a list.
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Links {
    first_child: u32,
    next: u32,
    /// The first sibling's is the last, so that appending needs no walk.
    previous: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Tree {
    /// Odd while a slot is in use.
    generations: Vec<u32>,
    parents: Vec<u32>,
    links: Vec<Links>,
    first_root: Option<u32>,
    free: Vec<u32>,
    len: usize,
}

#[inline]
fn some(slot: u32) -> Option<u32> {
    (slot != NONE).then_some(slot)
}

impl Tree {
    pub fn len(&self) -> usize {
        self.len
    }

    /// The number of slots, in use or free.
    pub fn slots(&self) -> usize {
        self.parents.len()
    }

    #[inline]
    pub fn slot(&self, entity: Entity) -> Option<u32> {
        let generation = *self.generations.get(entity.slot as usize)?;
        (generation == entity.generation.get()).then_some(entity.slot)
    }

    /// The handle of a slot that is in use.
    pub fn entity(&self, slot: u32) -> Entity {
        Entity { slot, generation: NonZeroU32::MIN | self.generations[slot as usize] }
    }

    pub fn insert(&mut self, parent: Option<u32>) -> u32 {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.generations.push(0);
            self.parents.push(NONE);
            self.links.push(Links { first_child: NONE, next: NONE, previous: NONE });
            u32::try_from(self.parents.len()).expect("a scene holds under 2^32 entities") - 1
        });
        self.generations[slot as usize] += 1;
        self.len += 1;
        self.link(slot, parent);
        slot
    }

    /// Frees a slot that has no children.
    pub fn remove(&mut self, slot: u32) {
        self.unlink(slot);
        self.len -= 1;
        let generation = &mut self.generations[slot as usize];
        *generation = generation.wrapping_add(1);
        // A slot that has run out of generations retires, so that no handle ever comes back.
        if *generation != 0 {
            self.free.push(slot);
        }
    }

    pub fn reparent(&mut self, slot: u32, parent: Option<u32>) {
        self.unlink(slot);
        self.link(slot, parent);
    }

    #[inline]
    pub fn parent(&self, slot: u32) -> Option<u32> {
        some(self.parents[slot as usize])
    }

    /// The children of `parent` in order, or the roots.
    #[inline]
    pub fn children(&self, parent: Option<u32>) -> impl Iterator<Item = u32> + Clone {
        successors(self.first_child(parent), |&slot| self.next_sibling(slot))
    }

    /// `slot` and then its ancestors.
    pub fn lineage(&self, slot: u32) -> impl Iterator<Item = u32> {
        successors(Some(slot), |&slot| self.parent(slot))
    }

    /// `top` and everything below it, depth first.
    pub fn subtree(&self, top: u32) -> impl Iterator<Item = u32> + Clone {
        successors(Some(top), move |&slot| {
            self.first_child(Some(slot)).or_else(|| {
                self.lineage(slot).take_while(|&up| up != top).find_map(|up| self.next_sibling(up))
            })
        })
    }

    /// Whether `slot` is `top` or below it. A path down from `top` is no longer than its subtree
    /// is large, so this costs the lesser of that size and the depth of `slot`.
    pub fn is_within(&self, slot: u32, top: u32) -> bool {
        self.lineage(slot).zip(self.subtree(top)).any(|(ancestor, _)| ancestor == top)
    }

    #[inline]
    fn next_sibling(&self, slot: u32) -> Option<u32> {
        some(self.links[slot as usize].next)
    }

    #[inline]
    fn first_child(&self, parent: Option<u32>) -> Option<u32> {
        parent.map_or(self.first_root, |parent| some(self.links[parent as usize].first_child))
    }

    fn set_first_child(&mut self, parent: Option<u32>, child: u32) {
        match parent {
            Some(parent) => self.links[parent as usize].first_child = child,
            None => self.first_root = some(child),
        }
    }

    fn link(&mut self, slot: u32, parent: Option<u32>) {
        let previous = if let Some(first) = self.first_child(parent) {
            let last = std::mem::replace(&mut self.links[first as usize].previous, slot);
            self.links[last as usize].next = slot;
            last
        } else {
            self.set_first_child(parent, slot);
            slot
        };
        self.parents[slot as usize] = parent.unwrap_or(NONE);
        let links = &mut self.links[slot as usize];
        (links.previous, links.next) = (previous, NONE);
    }

    fn unlink(&mut self, slot: u32) {
        let Links { next, previous, .. } = self.links[slot as usize];
        let parent = self.parent(slot);
        if self.first_child(parent) == Some(slot) {
            self.set_first_child(parent, next);
        } else {
            self.links[previous as usize].next = next;
        }
        if let Some(after) = some(next).or(self.first_child(parent)) {
            self.links[after as usize].previous = previous;
        }
        self.parents[slot as usize] = NONE;
    }
}
