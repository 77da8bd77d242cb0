//! The signed distance to a [`Relief`], on a grid whose nodes are worked out when first read.

use glam::{IVec2, IVec3, Vec3, Vec3A, Vec3Swizzles};

use super::Relief;

/// A cell's width, in pixels.
const CELL: i32 = 2;
/// Distances are cut off at this many pixels outside the body, and at this many inside it.
const FARTHEST: i32 = 7;
const DEEPEST: i32 = 40;

pub(crate) struct Field {
    relief: Relief,
    first: IVec3,
    size: IVec3,
    /// NaN until it is read.
    nodes: Vec<f32>,
}

impl Field {
    pub fn new(relief: Relief) -> Self {
        let all = (0..=relief.reach.y)
            .flat_map(|y| (-relief.reach.x..=relief.reach.x).map(move |x| IVec2::new(x, y)));
        let [back, front] = relief.depths(all).unwrap_or_default().map(|z| relief.index(z));
        let first =
            (IVec3::new(-relief.reach.x, 0, back) - IVec3::new(FARTHEST, 0, FARTHEST)) / CELL;
        let size = (relief.reach.extend(front) + FARTHEST) / CELL - first + 2;
        Self { relief, first, size, nodes: vec![f32::NAN; size.element_product() as usize] }
    }

    /// The distance to the body and the way out, if the distance is less than `within`. Below the
    /// soles, the body goes on as it is there.
    pub fn probe(&mut self, point: Vec3A, within: f32) -> Option<(f32, Vec3A)> {
        let width = self.relief.metres(CELL);
        let at = Vec3::from(point).with_y(point.y.max(0.0)) / width - self.first.as_vec3();
        let (cell, share) = (at.floor().as_ivec3(), at - at.floor());
        if cell.min_element() < 0
            || (cell + 1).cmpge(self.size).any()
            || self.node(cell) > within + 1.75 * width
        {
            return None;
        }
        let (mut distance, mut gradient) = (0.0, Vec3::ZERO);
        for corner in (0..8).map(|bits| IVec3::new(bits & 1, bits >> 1 & 1, bits >> 2)) {
            let (value, signs) = (self.node(cell + corner), (2 * corner - 1).as_vec3());
            let weights = 0.5 + signs * (share - 0.5);
            distance += value * weights.element_product();
            gradient += value * signs * weights.yzx() * weights.zxy();
        }
        (distance < within).then(|| (distance, gradient.normalize_or_zero().into()))
    }

    #[inline]
    fn node(&mut self, node: IVec3) -> f32 {
        let index = ((node.y * self.size.x + node.x) * self.size.z + node.z) as usize;
        if self.nodes[index].is_nan() {
            self.nodes[index] = self.search((node + self.first) * CELL);
        }
        self.nodes[index]
    }

    /// Looks at ever wider squares of pixels, until none can be nearer.
    fn search(&self, at: IVec3) -> f32 {
        let (relief, z) = (&self.relief, at.z as f32);
        // How far outside a pixel's span this depth is, in pixels. Within it, that is negative.
        let outside = |pixel: IVec2| {
            let span = relief.span(pixel.with_y(pixel.y.max(0)))?;
            let [back, front] = span.map(|depth| depth / relief.pixel);
            Some((back - z).max(z - front))
        };
        let is_inside = outside(at.xy()).is_some_and(|by| by < 0.0);
        let (sign, limit) = if is_inside { (-1.0, DEEPEST) } else { (1.0, FARTHEST) };
        let mut nearest = (limit * limit) as f32;
        for ring in 0..limit {
            if (ring * ring) as f32 > nearest + ring as f32 {
                break;
            }
            let side = (-ring..ring.max(1)).map(|step| IVec2::new(ring, step));
            for offset in side.flat_map(|it| [it, it.perp(), -it, -it.perp()]) {
                let along = outside(at.xy() + offset)
                    .map_or(if is_inside { 0.0 } else { f32::MAX }, |by| (sign * by).max(0.0));
                // The silhouette lies up to a pixel beyond the last centre that is in it.
                let across =
                    (offset.as_vec2().length() - if along == 0.0 { 0.5 } else { 0.0 }).max(0.0);
                nearest = nearest.min(along * along + across * across);
            }
        }
        sign * nearest.sqrt() * relief.pixel
    }
}
