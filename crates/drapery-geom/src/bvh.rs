//! A four-wide bounding volume hierarchy: one SIMD test covers all of a node's children.

mod build;
mod triangles;

use std::ops::ControlFlow;

use glam::{Vec3, Vec4};
pub use triangles::{MeshHit, TriangleBvh};

use crate::ray::ShearedRay;
use crate::{Aabb, Ray};

/// Children in a node, and items in a leaf.
const WIDTH: usize = 4;
/// Marks a child as an index into the leaves rather than the nodes.
const LEAF: u32 = 1 << 31;
/// An unused place in a node or a leaf.
const VACANT: u32 = u32::MAX;
/// Stretches a ray's span in a box by the worst rounding, so that grazing rays stay watertight.
const SLACK: f32 = 1.0 + 8.0 * f32::EPSILON;
/// How many times slower than when built a hierarchy may get before it counts as worn.
const WEAR_LIMIT: f64 = 4.0;

/// A hierarchy over numbered boxes.
#[derive(Clone, Debug, Default)]
pub struct Bvh {
    /// Parents come before their children; the root is first.
    nodes: Vec<Node>,
    leaves: Vec<[u32; WIDTH]>,
    cost_when_built: f64,
}

#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
struct Node {
    /// Lowest x, y and z, then highest, with a lane for each child.
    planes: [Vec4; 6],
    children: [u32; WIDTH],
}

impl Node {
    const EMPTY: Self = {
        let (low, high) = (Vec4::INFINITY, Vec4::NEG_INFINITY);
        Self { planes: [low, low, low, high, high, high], children: [VACANT; WIDTH] }
    };

    fn child_bounds(&self, lane: usize) -> Aabb {
        let planes = self.planes.map(|plane| plane[lane]);
        Aabb::new(Vec3::from_slice(&planes[..3]), Vec3::from_slice(&planes[3..]))
    }

    fn set_child_bounds(&mut self, lane: usize, bounds: Aabb) {
        for axis in 0..3 {
            self.planes[axis][lane] = bounds.min()[axis];
            self.planes[axis + 3][lane] = bounds.max()[axis];
        }
    }

    fn bounds(&self) -> Aabb {
        let low = [0, 1, 2].map(|axis| self.planes[axis].min_element());
        let high = [3, 4, 5].map(|axis| self.planes[axis].max_element());
        Aabb::new(low.into(), high.into())
    }
}

impl Bvh {
    /// Builds a hierarchy whose items are numbered in the order of `boxes`. Empty boxes are kept,
    /// for a later [`refit`](Self::refit) to fill.
    pub fn new(boxes: impl IntoIterator<Item = Aabb>) -> Self {
        let bvh = build::build(boxes);
        Self { cost_when_built: bvh.cost(), ..bvh }
    }

    /// The box round every item.
    pub fn bounds(&self) -> Aabb {
        self.nodes.first().map_or(Aabb::EMPTY, Node::bounds)
    }

    /// Follows items that moved, in linear time. Queries stay right however far they went, but
    /// slow down if neighbours have scattered.
    pub fn refit(&mut self, mut item_bounds: impl FnMut(usize) -> Aabb) {
        for index in (0..self.nodes.len()).rev() {
            for (lane, child) in self.nodes[index].children.into_iter().enumerate() {
                let bounds = match child {
                    VACANT => continue,
                    LEAF.. => self.items((child - LEAF) as usize).map(&mut item_bounds).collect(),
                    _ => self.nodes[child as usize].bounds(),
                };
                self.nodes[index].set_child_bounds(lane, bounds);
            }
        }
    }

    /// Whether refits have slowed queries so much that building anew would pay. Takes linear time.
    pub fn is_worn(&self) -> bool {
        self.cost() > WEAR_LIMIT * self.cost_when_built.max(1.0)
    }

    /// Visits every item whose box `overlaps` would accept, and a few of their neighbours.
    pub fn query(&self, overlaps: impl Fn(&Aabb) -> bool, mut visit: impl FnMut(usize)) {
        self.query_leaves(overlaps, |leaf| self.items(leaf).for_each(&mut visit));
    }

    /// Visits every item whose box `ray` meets within `reach`, and a few of their neighbours,
    /// roughly nearest first. `visit` may shorten the reach, or break to end the search.
    pub fn cast(
        &self,
        ray: &Ray,
        reach: f32,
        mut visit: impl FnMut(usize, &mut f32) -> ControlFlow<()>,
    ) {
        if ShearedRay::new(ray).is_some() {
            self.cast_leaves(ray, reach, &self.leaves, |leaf, reach| {
                self.items(leaf).try_for_each(|item| visit(item, reach))
            });
        }
    }

    /// How many nodes a random ray through the root is expected to visit.
    fn cost(&self) -> f64 {
        let area = |bounds: Aabb| {
            let size = bounds.size().as_dvec3();
            size.x * (size.y + size.z) + size.y * size.z
        };
        let total: f64 = self.nodes.iter().map(|node| area(node.bounds())).sum();
        total / area(self.bounds()).max(f64::MIN_POSITIVE)
    }

    fn items(&self, leaf: usize) -> impl Iterator<Item = usize> + use<> {
        self.leaves[leaf].into_iter().take_while(|&item| item != VACANT).map(|item| item as usize)
    }

    fn query_leaves(&self, overlaps: impl Fn(&Aabb) -> bool, mut visit: impl FnMut(usize)) {
        let mut stack = [0; build::MAX_PENDING];
        let mut pending = self.nodes.len().min(1);
        while pending > 0 {
            pending -= 1;
            let node = &self.nodes[stack[pending] as usize];
            for (lane, child) in node.children.into_iter().enumerate() {
                if child == VACANT || !overlaps(&node.child_bounds(lane)) {
                    continue;
                }
                if child >= LEAF {
                    visit((child - LEAF) as usize);
                } else {
                    stack[pending] = child;
                    pending += 1;
                }
            }
        }
    }

    /// `ray` must be finite and have a direction. `contents` is what `visit` reads for each leaf.
    #[inline]
    fn cast_leaves<T>(
        &self,
        ray: &Ray,
        mut reach: f32,
        contents: &[T],
        mut visit: impl FnMut(usize, &mut f32) -> ControlFlow<()>,
    ) {
        let slabs = Slabs::new(ray);
        let take_lane = |lanes: &mut u32, node: &Node, entries: &[f32; WIDTH]| {
            let lane = lanes.trailing_zeros() as usize % WIDTH;
            *lanes &= *lanes - 1;
            match node.children[lane] {
                leaf @ LEAF.. => prefetch(contents, leaf - LEAF),
                inner => prefetch(&self.nodes, inner),
            }
            (node.children[lane], entries[lane])
        };
        // Children still to see, each with the distance at which the ray enters it; nearest last.
        let mut stack = [(0_u32, 0.0_f32); build::MAX_PENDING];
        let mut pending = self.nodes.len().min(1);
        'pop: while pending > 0 {
            pending -= 1;
            let (mut child, entry) = stack[pending];
            if entry > reach * SLACK {
                continue;
            }
            while child < LEAF {
                let node = &self.nodes[child as usize];
                let (mut lanes, entries) = slabs.enter(node, reach);
                if lanes == 0 {
                    continue 'pop;
                }
                let mut nearest = take_lane(&mut lanes, node, &entries);
                let siblings = pending;
                while lanes != 0 {
                    let mut other = take_lane(&mut lanes, node, &entries);
                    if other.1 < nearest.1 {
                        std::mem::swap(&mut other, &mut nearest);
                    }
                    let mut place = pending;
                    while place > siblings && stack[place - 1].1 < other.1 {
                        stack[place] = stack[place - 1];
                        place -= 1;
                    }
                    stack[place] = other;
                    pending += 1;
                }
                child = nearest.0;
            }
            if visit((child - LEAF) as usize, &mut reach).is_break() {
                return;
            }
        }
    }
}

/// Starts loading an element into the cache. On a large mesh, rays mostly wait for memory.
#[inline]
#[cfg_attr(target_arch = "x86_64", expect(unsafe_code))]
fn prefetch<T>(elements: &[T], index: u32) {
    let start = elements.as_ptr().wrapping_add(index as usize).cast::<i8>();
    for _line in (0..size_of::<T>()).step_by(64).map(|offset| start.wrapping_add(offset)) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 processor has SSE, and a prefetch never faults.
        unsafe {
            std::arch::x86_64::_mm_prefetch(_line, std::arch::x86_64::_MM_HINT_T0);
        }
    }
}

/// A ray made ready for box tests.
struct Slabs {
    origin: [Vec4; 3],
    inverse: [Vec4; 3],
    /// For each axis, the planes of a node through which the ray enters and leaves.
    planes: [(usize, usize); 3],
}

impl Slabs {
    #[inline]
    fn new(ray: &Ray) -> Self {
        let inverse = ray.direction.recip().to_array();
        let planes = |axis| if inverse[axis] < 0.0 { (axis + 3, axis) } else { (axis, axis + 3) };
        Self {
            origin: ray.origin.to_array().map(Vec4::splat),
            inverse: inverse.map(Vec4::splat),
            planes: [planes(0), planes(1), planes(2)],
        }
    }

    /// A bit for each child that the ray meets, and the distances at which it enters them.
    #[inline]
    fn enter(&self, node: &Node, reach: f32) -> (u32, [f32; WIDTH]) {
        let (mut entry, mut exit) = (Vec4::ZERO, Vec4::splat(reach));
        for (axis, &(near, far)) in self.planes.iter().enumerate() {
            // A ray that lies in a plane gives NaN, which `min` and `max` drop from their left side.
            entry = ((node.planes[near] - self.origin[axis]) * self.inverse[axis]).max(entry);
            exit = ((node.planes[far] - self.origin[axis]) * self.inverse[axis]).min(exit);
        }
        (entry.cmple(exit * SLACK).bitmask(), entry.to_array())
    }
}
