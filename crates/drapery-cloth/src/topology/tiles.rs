//! Splitting the sweep over quads between threads or workgroups, with no effect on its result.
//!
//! A tile owns a run of particles and redoes every quad that can influence them within one sweep.
//! Tiles therefore never wait for each other, and any tiling gives the bits of a single pass.

use std::collections::HashSet;
use std::ops::Range;

use super::{Model, Quad};
use crate::order::sort_by_key;

pub(crate) struct Tile {
    pub owned: Range<usize>,
    /// Other tiles' particles that the quads use, in ascending order.
    pub halo: Vec<u32>,
    /// In ascending order, and so by colour.
    pub quads: Vec<usize>,
}

impl Tile {
    /// A tile of the quads that are `wanted`.
    pub fn new(model: &Model, owned: Range<usize>, wanted: impl Fn(&Quad) -> bool) -> Self {
        // A quad matters if it moves a particle before a quad that matters reads it.
        let mut pending: Vec<_> =
            owned.clone().map(|particle| (particle as u32, u32::MAX)).collect();
        let mut quads = HashSet::new();
        while let Some((particle, read_by)) = pending.pop() {
            for index in model.quads_at.elements(particle) {
                let quad = &model.quads[index];
                if quad.color < read_by && wanted(quad) && quads.insert(index) {
                    let outside =
                        quad.corners().iter().filter(|&&p| !owned.contains(&(p as usize)));
                    pending.extend(outside.map(|&particle| (particle, quad.color)));
                }
            }
        }
        let mut quads: Vec<usize> = quads.into_iter().collect();
        sort_by_key(&mut quads, |&index| index as u64);

        let used = quads.iter().flat_map(|&index| model.quads[index].corners());
        let mut halo: Vec<u32> =
            used.copied().filter(|&p| !owned.contains(&(p as usize))).collect();
        halo.sort_unstable();
        halo.dedup();
        Self { owned, halo, quads }
    }
}
