//! A region of any shape, as the occupied cells of a grid.

use std::ops::Range;

use drapery_scene::Aabb;
use glam::{UVec3, Vec3};

/// The most cells along one axis.
const MOST: f32 = 128.0;

#[derive(Debug)]
pub(super) struct Cells {
    bounds: Aabb,
    side: f32,
    counts: UVec3,
    occupied: Vec<bool>,
}

impl Cells {
    /// All within `margin` of some boxes, and at most a cell more.
    pub fn around(boxes: &[Aabb], margin: f32) -> Self {
        let bounds = boxes.iter().copied().collect::<Aabb>().padded(margin);
        let side = (margin / 2.0).max(bounds.size().max_element() / MOST).max(f32::MIN_POSITIVE);
        let counts = (bounds.size() / side).min(Vec3::splat(MOST)).as_uvec3() + 1;
        let mut occupied = vec![false; counts.element_product() as usize];
        let cells = Self { bounds, side, counts, occupied: Vec::new() };
        let rows = boxes.iter().flat_map(|region| cells.rows(region.padded(margin)));
        rows.for_each(|row| occupied[row].fill(true));
        Self { occupied, ..cells }
    }

    pub fn meets(&self, region: Aabb) -> bool {
        self.bounds.intersects(&region)
            && self.rows(region).any(|row| self.occupied[row].contains(&true))
    }

    pub fn covers(&self, region: Aabb) -> bool {
        self.bounds.contains(region.min())
            && self.bounds.contains(region.max())
            && self.rows(region).all(|row| !self.occupied[row].contains(&false))
    }

    /// The runs along X of the cells that `region` overlaps, or else is nearest to.
    fn rows(&self, region: Aabb) -> impl Iterator<Item = Range<usize>> {
        let cell =
            |at: Vec3| ((at - self.bounds.min()) / self.side).as_uvec3().min(self.counts - 1);
        let (low, high, counts) =
            (cell(region.min()), cell(region.max()).max(cell(region.min())), self.counts);
        let starts = (low.z..=high.z)
            .flat_map(move |z| (low.y..=high.y).map(move |y| counts.x * (y + counts.y * z)));
        starts.map(move |start| (start + low.x) as usize..(start + high.x + 1) as usize)
    }
}
