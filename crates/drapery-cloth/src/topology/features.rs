//! What self-collision needs to know about the mesh's connectivity.

use super::edges::{Edges, Incidence};
use crate::tree::{LANES, set_bits};

/// The vertices and edges that a triangle tests on behalf of all that share them, so that each
/// pair of features is tested once (Curtis et al. 2008). Bit `k` is corner `k`; bit `3 + k` is the
/// edge from that corner to the next.
pub(super) fn ownership(edges: &Edges, triangles_at: &Incidence, triangles: usize) -> Vec<u8> {
    let mut owned = vec![0; triangles];
    for &start in &triangles_at.starts[..triangles_at.starts.len() - 1] {
        let first_use = triangles_at.uses[start as usize];
        owned[first_use as usize / 4] |= 1 << (first_use % 4);
    }
    for sides in edges.iter() {
        owned[sides[0].triangle as usize] |= 8 << sides[0].corner;
    }
    owned
}

/// The triangles of a leaf of the cloth's tree that lie within two rings of those of another.
///
/// Neighbours this close cannot meet unless the cloth folds between them, which shows in their
/// normals. That spares the flat parts of a cloth nearly all tests.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Neighbours {
    pub leaf: u32,
    /// For each triangle of the other leaf, one bit per triangle of `leaf`.
    pub near: [u16; LANES],
    /// Whether each leaf is all one patch of cloth, and not parts of several layers.
    pub one_patch: bool,
}

/// For each leaf, its neighbours among itself and later leaves.
pub(super) fn neighbours(triangles: &[[u32; 3]], triangles_at: &Incidence) -> Vec<Vec<Neighbours>> {
    /// The hub of a fan is no sign of closeness, and would cost its valence cubed.
    const MOST_TRIANGLES: usize = 16;
    let around = |particle: u32| triangles_at.elements(particle).take(MOST_TRIANGLES);
    // Per particle, the last triangle whose ring it was in; and per leaf, its last place in a list.
    let mut last_seen = vec![usize::MAX; triangles_at.starts.len()];
    let (mut ring, mut slots) = (Vec::new(), vec![0; triangles.len().div_ceil(LANES)]);
    let mut of_leaf = |(own, members): (usize, &[[u32; 3]])| {
        let mut found: Vec<Neighbours> = Vec::new();
        for (lane, triangle) in members.iter().enumerate() {
            let index = own * LANES + lane;
            ring.clear();
            for other in triangle.iter().flat_map(|&particle| around(particle)) {
                for particle in triangles[other] {
                    if std::mem::replace(&mut last_seen[particle as usize], index) != index {
                        ring.push(particle);
                    }
                }
            }
            for &particle in &ring {
                for other in around(particle).filter(|other| other / LANES >= own) {
                    let (leaf, slot) = (other / LANES, &mut slots[other / LANES]);
                    if found.get(*slot).is_none_or(|known| known.leaf as usize != leaf) {
                        *slot = found.len();
                        found.push(Neighbours {
                            leaf: leaf as u32,
                            near: [0; LANES],
                            one_patch: false,
                        });
                    }
                    found[*slot].near[lane] |= 1 << (other % LANES);
                }
            }
        }
        found.shrink_to_fit();
        found
    };
    let mut all: Vec<_> = triangles.chunks(LANES).enumerate().map(&mut of_leaf).collect();
    let is_patch = |(own, found): (usize, &Vec<Neighbours>)| {
        found.iter().any(|known| known.leaf as usize == own && is_connected(&known.near))
    };
    let patches: Vec<bool> = all.iter().enumerate().map(is_patch).collect();
    for (own, found) in all.iter_mut().enumerate() {
        found
            .iter_mut()
            .for_each(|known| known.one_patch = patches[own] && patches[known.leaf as usize]);
    }
    all
}

fn is_connected(near: &[u16; LANES]) -> bool {
    let spread = |reached: u16, _| set_bits(reached).fold(reached, |more, lane| more | near[lane]);
    (0..LANES).fold(1, spread) == near.iter().fold(0, |all, mask| all | mask)
}
