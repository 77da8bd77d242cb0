//! The running cloth: built from the set, and kept in step with it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use drapery_cloth::{self as cloth, Cloth, FRAME, NextPiece};
use drapery_scene::{Aabb, Entity};
use glam::{Affine3A, Vec3};

use super::binding::Binding;
use super::grab::Held;
use super::solids::Solids;
use super::{Set, Stage};
use crate::error::Result;

/// Room round the cloth for its gap and for what gravity adds to its path, in metres.
const CONTACT_ROOM: f32 = 0.015;

/// Where the vertices of each cloth are, in the scene's space. One that is missing is at its start.
pub(super) type Folds = BTreeMap<Entity, Vec<Vec3>>;

#[derive(Debug)]
pub(super) struct Simulation {
    pub cloth: Cloth,
    pub solids: Solids,
    /// By serial number.
    pub grabs: BTreeMap<u64, Held>,
    /// Whether the cloth has moved since it was written to the scene.
    pub unpublished: bool,
}

impl Binding {
    fn rest_in_metres(&self, set: &Set) -> Result<cloth::ClothMesh> {
        let to_metres = Affine3A::from_scale(Vec3::splat(set.unit().metres()));
        Ok(cloth::ClothMesh::clone(&self.rest).transformed(to_metres)?)
    }

    /// Where its vertices are, in the scene's space.
    pub fn shape(&self, set: &Set, folds: &Folds) -> Vec<Vec3> {
        folds.get(&self.entity).cloned().unwrap_or_else(|| self.start(&set.scene))
    }

    fn shape_in_metres(&self, set: &Set, folds: &Folds) -> Vec<Vec3> {
        let metres = set.unit().metres();
        self.shape(set, folds).into_iter().map(|at| at * metres).collect()
    }
}

impl Simulation {
    /// `None` if the set has no cloth.
    pub fn new(set: &Set, folds: &Folds) -> Result<Option<Self>> {
        let [first, others @ ..] = &set.bindings[..] else { return Ok(None) };
        let mut cloth = Cloth::new(&first.rest_in_metres(set)?, first.fabric)?;
        if !others.is_empty() {
            let mut pieces = vec![NextPiece::kept(0)];
            for binding in others {
                pieces.push(NextPiece::new(binding.rest_in_metres(set)?, binding.fabric));
            }
            cloth.set_pieces(pieces)?;
        }
        cloth.configure(|settings| *settings = set.settings)?;
        let shapes = set.bindings.iter().flat_map(|binding| binding.shape_in_metres(set, folds));
        cloth.set_positions(&shapes.collect::<Vec<_>>())?;

        let (solids, grabs) = (Solids::new(set, &|_| set.boxes(folds))?, BTreeMap::new());
        let mut simulation = Self { cloth, solids, grabs, unpublished: true };
        simulation.hold(set)?;
        simulation.introduce(set)?;
        Ok(Some(simulation))
    }

    /// Changes the cloth's pieces from those of one set to those of another. The cloths that are
    /// `kept` carry on, and the rest are laid at their `folds`. A failure changes nothing.
    pub fn swap_pieces(
        &mut self,
        from: &Set,
        to: &Set,
        folds: &Folds,
        kept: &[Entity],
    ) -> Result<()> {
        let next_piece = |binding: &Binding| {
            let known = from.bindings.iter().position(|old| Arc::ptr_eq(&old.rest, &binding.rest));
            let piece = match known {
                Some(piece) => NextPiece::kept(piece).with_fabric(binding.fabric),
                None => NextPiece::new(binding.rest_in_metres(to)?, binding.fabric),
            };
            Ok(match kept.contains(&binding.entity) {
                true => piece,
                false => piece.at(binding.shape_in_metres(to, folds)),
            })
        };
        let mut solids = self.solids.clone();
        solids.follow_floor(to)?;
        solids.follow(to, &|_| to.boxes(folds))?;
        self.cloth.set_pieces(to.bindings.iter().map(next_piece).collect::<Result<_>>()?)?;

        (self.solids, self.unpublished) = (solids, true);
        self.grabs.retain(|_, held| kept.contains(&held.cloth));
        // A pin that is out of range is no fault of this edit's. The next step reports it.
        _ = self.follow_pins(to);
        self.introduce(to)
    }

    /// Gives new pieces their layers, and shows the cloth where the solids stand, so that it feels
    /// their first frame of motion.
    fn introduce(&mut self, set: &Set) -> Result<()> {
        for (piece, binding) in set.bindings.iter().enumerate() {
            self.cloth.set_layer(piece, binding.layer)?;
        }
        self.cloth.step(0.0, &self.solids.colliders);
        Ok(())
    }

    /// Makes every collider anew. A failure changes nothing.
    pub fn refresh_solids(&mut self, set: &Set) -> Result<()> {
        self.solids = Solids::new(set, &|seconds| path(&self.cloth, set, seconds))?;
        _ = self.follow_pins(set);
        Ok(())
    }

    /// If the pins cannot follow the scene, it counts as unseen, so that each frame tries again.
    fn follow_pins(&mut self, set: &Set) -> Result<()> {
        self.hold(set).inspect_err(|_| self.solids.seen = None)
    }

    /// Simulates one frame, over which solids and pins travel to where the scene now has them.
    pub fn advance(&mut self, set: &Set) -> Result<()> {
        let has_changed = self.solids.seen != Some(set.scene.revision());
        self.solids.follow(set, &|seconds| path(&self.cloth, set, seconds))?;
        if has_changed {
            self.follow_pins(set)?;
        }
        self.unpublished |= !self.cloth.is_current();
        self.unpublished |= self.cloth.step(FRAME, &self.solids.colliders) > 0;
        Ok(())
    }

    /// Writes the cloth into the scene, and returns whether there was anything to write.
    pub fn publish(&mut self, set: &mut Set) -> Result<bool> {
        let (unit, before) = (set.unit(), set.scene.revision());
        let is_behind = !self.cloth.is_current();
        if is_behind {
            self.cloth.step(0.0, &self.solids.colliders);
        }
        let moved = std::mem::take(&mut self.unpublished) || is_behind;
        for (binding, piece) in set.bindings.iter_mut().zip(self.cloth.pieces()) {
            if moved || binding.written_under != set.scene.world_matrix(binding.entity) {
                let positions = &self.cloth.positions()[piece.vertices.clone()];
                let normals = &self.cloth.normals()[piece.vertices];
                binding.write(&mut set.scene, unit, positions, normals)?;
            }
        }
        // The cloth's own movement is no news to the solids.
        if self.solids.seen == Some(before) {
            self.solids.seen = Some(set.scene.revision());
        }
        Ok(set.scene.revision() != before)
    }

    pub fn is_at_rest(&self, set: &Set) -> bool {
        self.cloth.is_at_rest() && self.solids.seen == Some(set.scene.revision())
    }
}

/// See [`Path`](super::solids::Path).
fn path(cloth: &Cloth, set: &Set, seconds: f32) -> Vec<Aabb> {
    let (metres, moving) = (set.unit().metres(), cloth.positions().iter().zip(cloth.velocities()));
    let swept = moving
        .map(|(&at, speed)| Aabb::from_points([at, at + seconds * speed].map(|p| p / metres)));
    let swept: Vec<Aabb> = swept.map(|it| it.padded(CONTACT_ROOM / metres)).collect();
    let mut boxes = Vec::new();
    for piece in cloth.pieces() {
        let corner = |vertex: u32| swept[piece.vertices.start + vertex as usize];
        boxes.extend(piece.mesh.triangles().iter().map(|it| Aabb::from_iter(it.map(corner))));
    }
    boxes
}

impl Set {
    /// A box round each triangle of the cloth, as it lies in `folds`.
    fn boxes(&self, folds: &Folds) -> Vec<Aabb> {
        let (mut boxes, room) = (Vec::new(), CONTACT_ROOM / self.unit().metres());
        for binding in &self.bindings {
            let shape = binding.shape(self, folds);
            let triangles = binding.rest.triangles().iter().map(|it| it.map(|v| shape[v as usize]));
            boxes.extend(triangles.map(|corners| Aabb::from_points(corners).padded(room)));
        }
        boxes
    }

    /// Each cloth with its share of the simulation's vertices.
    pub fn pieces(&self) -> impl Iterator<Item = (&Binding, Range<usize>)> {
        self.bindings.iter().scan(0, |next, binding| {
            let first = std::mem::replace(next, *next + binding.vertex_count());
            Some((binding, first..*next))
        })
    }
}

impl Stage {
    /// Simulates one frame to its end, and leaves writing the cloth into the scene to the next
    /// [`step`](Self::step). That saves time where no frame but the last is wanted.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub async fn step_unseen(&mut self) -> Result<()> {
        let Self { set, simulation: Some(simulation), .. } = self else { return Ok(()) };
        set.animate(FRAME)?;
        simulation.advance(set)?;
        simulation.cloth.catch_up().await;
        Ok(())
    }

    /// See [`Cloth::hurry_to_rest`].
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn hurry_to_rest(&mut self, progress: impl FnMut(u32)) -> Result<u32> {
        let Some(simulation) = &mut self.simulation else { return Ok(0) };
        // A draft falls within one call, and could leave the solids that are near behind.
        let Solids { seen, vicinity, .. } = &simulation.solids;
        if *seen != Some(self.set.scene.revision()) || !vicinity.is_everywhere() {
            return Ok(0);
        }
        let frames = simulation.cloth.hurry_to_rest(&simulation.solids.colliders, progress);
        simulation.unpublished |= frames > 0;
        self.step(0.0).map(|_| frames)
    }
}
