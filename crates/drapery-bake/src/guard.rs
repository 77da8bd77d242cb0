//! Finds where compressed motion goes into the model.
//!
//! Cloth lies closer to a table than a few morph targets or bones can follow it, so the table would
//! show through. Wherever a played-back triangle comes too near a solid one, the plane that parted
//! them in the simulation becomes a bound on its vertices, which the motion is then made to meet.

use std::collections::BTreeMap;

use glam::{Vec3, Vec3A};

use super::contact::{Soup, Triangle, axes, bounds, corners, gap};
use super::piece::Piece;

/// The gap that playback keeps from solids, as a share of the cloth's size.
const CLEARANCE: f32 = 4e-4;

/// `normal · position >= level`, in the scene's space.
#[derive(Clone, Copy)]
pub(crate) struct Bound {
    pub normal: Vec3,
    pub level: f32,
}

pub(crate) struct Guard<'a> {
    piece: &'a Piece,
    /// Those that must keep clear, welded so that both sides of a seam are bounded alike.
    pub triangles: Vec<[u32; 3]>,
    /// The gap to aim for, in scene units, where the simulation left twice as much.
    clearance: f32,
}

impl<'a> Guard<'a> {
    pub fn new(piece: &'a Piece) -> Self {
        Self {
            piece,
            triangles: piece.welded_free_triangles(),
            clearance: CLEARANCE * piece.size(),
        }
    }

    /// For each welded vertex that strays in this frame, the bound that it breaks most.
    pub fn search(
        &self,
        frame: usize,
        played: &[Vec3],
        triangles: &[[u32; 3]],
        solids: &Soup,
    ) -> Vec<(u32, Bound)> {
        let truth = self.piece.clear_shape(frame);
        let mut worst: BTreeMap<u32, (f32, Bound)> = BTreeMap::new();
        for &triangle in triangles {
            let (safe, shown) = (corners(&truth, triangle), corners(played, triangle));
            solids.near(bounds(safe).merge(bounds(shown)).padded(self.clearance / 2.0), |solid| {
                let Some((axis, level)) = self.broken_plane(safe, shown, solid) else { return };
                for (vertex, corner) in triangle.into_iter().zip(shown) {
                    let depth = level - axis.dot(corner);
                    if depth > worst.get(&vertex).map_or(0.0, |known| known.0) {
                        worst.insert(vertex, (depth, Bound { normal: axis.into(), level }));
                    }
                }
            });
        }
        worst.into_iter().map(|(vertex, (_, bound))| (vertex, bound)).collect()
    }

    /// Of the planes that part `safe` from `solid`, the one that `shown` breaks least, as a normal
    /// and a level; `None` if `shown` keeps clear of any of them.
    fn broken_plane(
        &self,
        safe: Triangle,
        shown: Triangle,
        solid: Triangle,
    ) -> Option<(Vec3A, f32)> {
        let mut best: Option<(f32, Vec3A, f32)> = None;
        for axis in axes(safe, solid) {
            let wanted = (gap(safe, solid, axis) / 2.0).min(self.clearance);
            if wanted <= 0.0 {
                continue;
            }
            let actual = gap(shown, solid, axis);
            if actual >= wanted / 2.0 {
                return None;
            }
            if best.is_none_or(|best| actual > best.0) {
                best = Some((actual, axis, wanted));
            }
        }
        let (_, axis, wanted) = best?;
        Some((axis, solid.iter().map(|corner| corner.dot(axis)).fold(f32::MIN, f32::max) + wanted))
    }
}
