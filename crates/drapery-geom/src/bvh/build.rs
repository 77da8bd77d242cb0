//! Top-down construction after Wald, "On fast Construction of SAH-based Bounding Volume
//! Hierarchies".

use std::ops::Range;

use glam::Vec3A;

use super::{Bvh, LEAF, Node, VACANT, WIDTH};
use crate::Aabb;

const BINS: usize = 16;
/// Deeper than this, groups are halved by count, which bounds the depth whatever the input.
const SAH_DEPTH: usize = 24;
/// The most children a traversal can have waiting: sixteen even levels part any 2³² items.
pub(super) const MAX_PENDING: usize = (SAH_DEPTH + 16) * (WIDTH - 1) + 1;

/// A box in SIMD registers.
#[derive(Clone, Copy)]
struct Extent {
    min: Vec3A,
    max: Vec3A,
}

impl Extent {
    const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    fn merge(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    fn half_area(self) -> f32 {
        let size = (self.max - self.min).max(Vec3A::ZERO);
        size.x * (size.y + size.z) + size.y * size.z
    }
}

#[derive(Clone, Copy)]
struct Item {
    extent: Extent,
    center: [f32; 3],
    index: u32,
}

/// A run of items that will become one child.
struct Group {
    range: Range<usize>,
    extent: Extent,
    centers: Extent,
}

impl Group {
    fn new(items: &[Item], range: Range<usize>) -> Self {
        let (mut extent, mut centers) = (Extent::EMPTY, Extent::EMPTY);
        for item in &items[range.clone()] {
            extent = extent.merge(item.extent);
            centers = centers.merge(Extent { min: item.center.into(), max: item.center.into() });
        }
        Self { range, extent, centers }
    }
}

pub(super) fn build(boxes: impl IntoIterator<Item = Aabb>) -> Bvh {
    let item = |(bounds, index): (Aabb, u32)| Item {
        extent: Extent { min: bounds.min().into(), max: bounds.max().into() },
        center: bounds.center().unwrap_or_default().into(),
        index,
    };
    let mut items: Vec<Item> = boxes.into_iter().zip(0..).map(item).collect();
    let mut bvh = Bvh::default();
    if items.is_empty() {
        return bvh;
    }
    bvh.nodes.push(Node::EMPTY);
    let mut work = vec![(0, Group::new(&items, 0..items.len()), 0)];
    let mut groups = Vec::with_capacity(WIDTH);
    while let Some((node, group, depth)) = work.pop() {
        groups.push(group);
        divide(&mut items, &mut groups, depth);
        for (lane, group) in groups.drain(..).enumerate() {
            let bounds = Aabb::new(group.extent.min.into(), group.extent.max.into());
            bvh.nodes[node].set_child_bounds(lane, bounds);
            bvh.nodes[node].children[lane] = if group.range.len() <= WIDTH {
                let members = &items[group.range];
                bvh.leaves
                    .push(std::array::from_fn(|i| members.get(i).map_or(VACANT, |m| m.index)));
                LEAF + (bvh.leaves.len() - 1) as u32
            } else {
                work.push((bvh.nodes.len(), group, depth + 1));
                bvh.nodes.push(Node::EMPTY);
                (bvh.nodes.len() - 1) as u32
            };
        }
    }
    bvh.nodes.shrink_to_fit();
    bvh.leaves.shrink_to_fit();
    bvh
}

/// Splits the largest group until there is one for each lane or all fit in leaves.
fn divide(items: &mut [Item], groups: &mut Vec<Group>, depth: usize) {
    let by_area = depth < SAH_DEPTH;
    let size = |group: &Group| match by_area {
        true => group.extent.half_area(),
        false => group.range.len() as f32,
    };
    while groups.len() < WIDTH {
        let largest = (0..groups.len())
            .filter(|&i| groups[i].range.len() > WIDTH)
            .max_by(|&a, &b| size(&groups[a]).total_cmp(&size(&groups[b])));
        let Some(largest) = largest else { return };
        let Group { range, centers, .. } = groups.swap_remove(largest);
        let run = &mut items[range.clone()];
        let cheapest = if by_area { split_by_area(run, centers) } else { None };
        let middle = range.start + cheapest.unwrap_or_else(|| split_in_half(run, centers));
        groups.push(Group::new(items, range.start..middle));
        groups.push(Group::new(items, middle..range.end));
    }
}

/// Parts `items` at the plane of least expected cost, and returns the size of the first part.
fn split_by_area(items: &mut [Item], centers: Extent) -> Option<usize> {
    let used = BINS.min(items.len());
    let scale = used as f32 / (centers.max - centers.min);
    let bins_of = |item: &Item| {
        let place = (Vec3A::from(item.center) - centers.min) * scale;
        place.min(Vec3A::splat(used as f32 - 1.0)).to_array().map(|bin| usize::from(bin as u8))
    };
    let mut bins = [[(Extent::EMPTY, 0_usize); BINS]; 3];
    for item in items.iter() {
        for (row, bin) in bins.iter_mut().zip(bins_of(item)) {
            row[bin] = (row[bin].0.merge(item.extent), row[bin].1 + 1);
        }
    }
    let (_, axis, plane) = (0..3)
        .filter_map(|axis| cheapest_plane(&bins[axis][..used]).map(|(cost, at)| (cost, axis, at)))
        .min_by(|a, b| a.0.total_cmp(&b.0))?;
    let mut middle = 0;
    for i in 0..items.len() {
        let below = bins_of(&items[i])[axis] < plane;
        items.swap(i, middle);
        middle += usize::from(below);
    }
    Some(middle)
}

/// The cost of the best plane with items on both sides, and the first bin above it.
fn cheapest_plane(bins: &[(Extent, usize)]) -> Option<(f32, usize)> {
    // A leaf costs the same with one item or four, so count whole leaves.
    let add = |side: &mut (Extent, usize), bin: &(Extent, usize)| {
        *side = (side.0.merge(bin.0), side.1 + bin.1);
        if side.1 == 0 { f32::INFINITY } else { side.0.half_area() * side.1.div_ceil(WIDTH) as f32 }
    };
    let mut costs_above = [0.0; BINS];
    let (mut below, mut above) = ((Extent::EMPTY, 0), (Extent::EMPTY, 0));
    for plane in (1..bins.len()).rev() {
        costs_above[plane] = add(&mut above, &bins[plane]);
    }
    (1..bins.len())
        .map(|plane| (add(&mut below, &bins[plane - 1]) + costs_above[plane], plane))
        .filter(|(cost, _)| cost.is_finite())
        .min_by(|a, b| a.0.total_cmp(&b.0))
}

fn split_in_half(items: &mut [Item], centers: Extent) -> usize {
    let (axis, middle) = ((centers.max - centers.min).max_position(), items.len() / 2);
    items.select_nth_unstable_by(middle, |a, b| a.center[axis].total_cmp(&b.center[axis]));
    middle
}
