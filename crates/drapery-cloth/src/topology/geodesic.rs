//! Distances along the cloth at rest, by fast marching (Kimmel and Sethian 1998).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Model;

/// A particle's nearest source.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Nearest {
    pub source: u32,
    pub distance: f32,
}

/// Each particle's nearest source within `limit` metres.
pub(crate) fn nearest(
    model: &Model,
    sources: impl Iterator<Item = u32>,
    limit: f32,
) -> Vec<Option<Nearest>> {
    let length = |a: u32, b: u32| model.rest[a as usize].distance(model.rest[b as usize]);
    let mut found: Vec<Option<Nearest>> = vec![None; model.rest.len()];
    // Non-negative floats sort like their bits.
    let mut front: BinaryHeap<_> = sources.map(|source| Reverse((0, source, source))).collect();
    while let Some(Reverse((bits, a, source))) = front.pop() {
        let distance = f32::from_bits(bits);
        if found[a as usize].is_some() || distance > limit {
            continue;
        }
        found[a as usize] = Some(Nearest { source, distance });
        for triangle in model.triangles_at.elements(a).map(|index| model.triangles[index]) {
            let corner = triangle.iter().position(|&particle| particle == a).unwrap_or(0);
            let [p, q] = [1, 2].map(|k| triangle[(corner + k) % 3]);
            for (b, c) in [(p, q), (q, p)].into_iter().filter(|&(_, c)| found[c as usize].is_none())
            {
                let known = found[b as usize].filter(|known| known.source == source);
                let straight = known.and_then(|known| {
                    across([length(a, b), length(a, c), length(b, c)], [distance, known.distance])
                });
                let reach = straight.unwrap_or(distance + length(a, c));
                front.push(Reverse((reach.to_bits(), c, source)));
            }
        }
    }
    found
}

/// The distance to corner c of a triangle from a source beyond its edge ab, if the straight line
/// between them crosses that edge.
fn across([ab, ac, bc]: [f32; 3], [to_a, to_b]: [f32; 2]) -> Option<f32> {
    let unfold = |from_a: f32, from_b: f32| {
        let (ab, from_a, from_b) = (f64::from(ab), f64::from(from_a), f64::from(from_b));
        let along = (ab * ab + from_a * from_a - from_b * from_b) / (2.0 * ab);
        (along, (from_a * from_a - along * along).max(0.0).sqrt())
    };
    let (corner, source) = (unfold(ac, bc), unfold(to_a, to_b));
    let (run, rise) = (corner.0 - source.0, corner.1 + source.1);
    let crossing = source.0 + run * source.1 / rise;
    (0.0..=f64::from(ab)).contains(&crossing).then(|| run.hypot(rise) as f32)
}
