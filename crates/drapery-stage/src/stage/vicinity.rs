//! The solid triangles that cloth can reach.
//!
//! Instances share one mesh, so a small file can draw more triangles than memory would hold as
//! colliders. Only those near the cloth are placed in the world, and copies in one place only once.

use std::collections::HashSet;
use std::sync::Arc;

use drapery_scene::{Aabb, Drawable, WorldTriangles};
use glam::Vec3;

use super::cells::Cells;
use super::roles::Primitives;
use super::{Set, Stage};
use crate::error::{Error, Result};

/// A scene of this many triangles is taken whole: cropping would save nothing worth its cost.
const FEW: usize = 100_000;
/// With more than this many near the cloth, the margin round it is narrowed.
const COMFORTABLE: usize = 2_000_000;
/// The limit, which takes about 2.5 GB at the worst moment.
const MOST: usize = 6_000_000;
/// The least margin, and the least to start from, in metres.
const NARROWEST: f32 = 0.02;
const WIDE: f32 = 1.0;
/// A mesh with no more triangles than this is not cut open, so that it keeps its inside.
const SMALL: usize = 2_000;

/// What is solid near some cloth. See [`Stage::vicinity`].
#[derive(Clone, Debug, Default)]
pub struct Vicinity {
    /// `None` is everywhere.
    cells: Option<Arc<Cells>>,
    pub(super) passable: Arc<Primitives>,
}

/// Whether a mesh may be cut down to the triangles that are near.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Crop {
    Triangles,
    /// For a mesh that moves, whose triangles must be the same ones from frame to frame.
    WholeCopies,
}

/// A primitive at one placement.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Placed {
    placement: usize,
    primitive: usize,
    pub is_cut: bool,
}

impl Set {
    pub(super) fn vicinity(&self, boxes: &[Aabb]) -> Vicinity {
        let cells = (self.solid_triangles() > FEW).then(|| Cells::around(boxes, 0.0).into());
        Vicinity { cells, passable: self.passable().into() }
    }

    pub(super) fn solid_triangles(&self) -> usize {
        self.solids().fold(0, |sum, solid| sum.saturating_add(solid.triangle_count()))
    }
}

impl Vicinity {
    /// Takes the widest margin round `cloth`, a box for each triangle, that is comfortable. The wider
    /// it is, the longer the cloth stays within it.
    pub(super) fn center_on(&mut self, set: &Set, cloth: impl FnOnce() -> Vec<Aabb>) -> Result<()> {
        let (total, metres) = (set.solid_triangles(), set.unit().metres());
        self.cells = None;
        if total <= FEW {
            return Ok(());
        }
        let cloth = cloth();
        let mut margin = cloth.iter().copied().collect::<Aabb>().diagonal().max(WIDE / metres);
        loop {
            let is_last = margin <= NARROWEST / metres;
            self.cells = Some(Cells::around(&cloth, margin).into());
            match self.count(set, if is_last { MOST } else { COMFORTABLE }) {
                Some(count) => {
                    self.cells.take_if(|_| count == total);
                    return Ok(());
                }
                None if is_last => return Err(too_many()),
                None => margin = (margin / 3.0).max(NARROWEST / metres),
            }
        }
    }

    pub(super) fn is_everywhere(&self) -> bool {
        self.cells.is_none()
    }

    pub(super) fn covers(&self, boxes: impl FnOnce() -> Vec<Aabb>) -> bool {
        self.cells.as_ref().is_none_or(|cells| boxes().into_iter().all(|it| cells.covers(it)))
    }

    /// The triangles of these meshes that are solid and near, in the scene's space.
    ///
    /// # Errors
    /// There are more than six million.
    pub fn triangles<'a>(
        &self,
        drawables: impl IntoIterator<Item = Drawable<'a>>,
    ) -> Result<WorldTriangles> {
        let mut world = WorldTriangles::default();
        for drawable in drawables {
            self.place(&drawable, &self.copies(&drawable, Crop::Triangles), &mut world)?;
        }
        Ok(world)
    }

    pub(super) fn copies(&self, drawable: &Drawable, crop: Crop) -> Vec<Placed> {
        let (mut copies, mut seen) = (Vec::new(), HashSet::new());
        let cells = self.cells.as_deref();
        if cells.is_some_and(|cells| !cells.meets(drawable.loose_bounds())) {
            return copies;
        }
        let is_rigid = drawable.joint_matrices().is_empty() && drawable.morph_weights().is_empty();
        for (placement, matrix) in drawable.placements().iter().enumerate() {
            let first = copies.len();
            for (primitive, own) in drawable.mesh().primitives.iter().enumerate() {
                let bounds = match is_rigid {
                    true => own.bounds().transformed(matrix),
                    false => drawable.loose_bounds(),
                };
                let may_cut = crop == Crop::Triangles && own.geometry().triangles().len() > SMALL;
                let is_cut = may_cut && cells.is_some_and(|cells| !cells.covers(bounds));
                let is_near = cells.is_none_or(|cells| cells.meets(bounds));
                if is_near && !self.passable.contains(&(drawable.entity(), primitive)) {
                    copies.push(Placed { placement, primitive, is_cut });
                }
            }
            if copies.len() > first && !seen.insert(matrix.to_cols_array().map(f32::to_bits)) {
                copies.truncate(first);
            }
        }
        copies
    }

    pub(super) fn place(
        &self,
        drawable: &Drawable,
        copies: &[Placed],
        world: &mut WorldTriangles,
    ) -> Result<()> {
        for &copy in copies {
            if copy.is_cut {
                for corners in self.near_triangles(drawable, copy) {
                    let first = world.positions.len() as u32;
                    world.positions.extend(corners);
                    world.triangles.push([first, first + 1, first + 2]);
                }
            } else {
                let placement = &drawable.placements()[copy.placement];
                drawable.add_world_triangles(copy.primitive, placement, world);
            }
            check_count(world.triangles.len())?;
        }
        Ok(())
    }

    fn near_triangles(&self, drawable: &Drawable, copy: Placed) -> impl Iterator<Item = [Vec3; 3]> {
        let placement = &drawable.placements()[copy.placement];
        drawable.placed_triangles(copy.primitive, placement).filter(|&corners| {
            self.cells.as_ref().is_none_or(|cells| cells.meets(Aabb::from_points(corners)))
        })
    }

    /// The triangles that are near; `None` if they are more than `most`.
    fn count(&self, set: &Set, most: usize) -> Option<usize> {
        let mut count = 0;
        for solid in set.solids() {
            for copy in self.copies(&solid, Crop::Triangles) {
                count += match copy.is_cut {
                    true => self.near_triangles(&solid, copy).count(),
                    false => solid.mesh().primitives[copy.primitive].geometry().triangles().len(),
                };
                (count <= most).then_some(())?;
            }
        }
        Some(count)
    }
}

pub(super) fn check_count(triangles: usize) -> Result<()> {
    if triangles <= MOST { Ok(()) } else { Err(too_many()) }
}

fn too_many() -> Error {
    Error::invalid(format_args!(
        "more than {} million triangles are within the cloth's reach; ignore some of the model, \
         or simplify it",
        MOST / 1_000_000
    ))
}

impl Stage {
    /// What cloth would collide with in some `boxes`. In a small scene that is every solid.
    pub fn vicinity(&self, boxes: &[Aabb]) -> Vicinity {
        self.set.vicinity(boxes)
    }
}
