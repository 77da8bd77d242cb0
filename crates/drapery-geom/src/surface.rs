//! How triangles hang together. They should be [welded](crate::weld) first.

use std::collections::BTreeMap;

/// A triangle's edges, in its own direction.
pub fn edges(&[a, b, c]: &[u32; 3]) -> [[u32; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

/// The edges that have one triangle. Each is that triangle, turned so that the edge comes first.
pub fn boundary(triangles: &[[u32; 3]]) -> Vec<[u32; 3]> {
    let mut sides = BTreeMap::new();
    for turned @ [a, b, _] in
        triangles.iter().flat_map(|&[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]])
    {
        sides.entry([a.min(b), a.max(b)]).and_modify(|only| *only = None).or_insert(Some(turned));
    }
    sides.into_values().flatten().collect()
}

/// For each of `count` things, the first of those that `links` join it to, directly or not.
pub fn components(count: usize, links: impl IntoIterator<Item = [u32; 2]>) -> Vec<u32> {
    let mut firsts: Vec<u32> = (0..count as u32).collect();
    for link in links {
        let [a, b] = link.map(|mut at| {
            while firsts[at as usize] != at {
                firsts[at as usize] = firsts[firsts[at as usize] as usize];
                at = firsts[at as usize];
            }
            at
        });
        firsts[a.max(b) as usize] = a.min(b);
    }
    for at in 0..count {
        firsts[at] = firsts[firsts[at] as usize];
    }
    firsts
}
