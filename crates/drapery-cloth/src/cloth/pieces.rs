//! Adding, changing and removing pieces while the others carry on.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;

use super::Cloth;
use crate::error::{Error, check_count, check_index, check_point};
use crate::fabric::Fabric;
use crate::mesh::{ClothMesh, Pattern};
use crate::solver::state::State;
use crate::topology::Model;

/// One piece of a [`Cloth`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Piece<'a> {
    /// Its rest shape, triangles and texture coordinates.
    pub mesh: &'a ClothMesh,
    /// What it is made of.
    pub fabric: Fabric,
    /// Its share of the cloth's vertices.
    pub vertices: Range<usize>,
}

/// One of the pieces that a cloth is to have. See [`Cloth::set_pieces`].
#[derive(Debug, Clone)]
pub struct NextPiece {
    source: Source,
    fabric: Option<Fabric>,
    positions: Option<Vec<Vec3>>,
}

#[derive(Debug, Clone)]
enum Source {
    Kept(usize),
    New(Arc<ClothMesh>),
}

/// What the caller said of a piece.
#[derive(Debug, Clone)]
pub(super) struct Definition {
    pub mesh: Arc<ClothMesh>,
    pub fabric: Fabric,
    /// See [`Cloth::set_layer`].
    pub layer: i32,
}

impl NextPiece {
    /// The piece that now has this number, with its motion, layer, pins and grabs.
    pub fn kept(piece: usize) -> Self {
        Self { source: Source::Kept(piece), fabric: None, positions: None }
    }

    /// A new piece, at rest in the shape of `mesh`.
    pub fn new(mesh: ClothMesh, fabric: Fabric) -> Self {
        Self { source: Source::New(mesh.into()), fabric: Some(fabric), positions: None }
    }

    /// Makes it of another fabric.
    #[must_use]
    pub fn with_fabric(self, fabric: Fabric) -> Self {
        Self { fabric: Some(fabric), ..self }
    }

    /// Lays its vertices at these points, at a standstill and with no pins or grabs.
    #[must_use]
    pub fn at(self, positions: Vec<Vec3>) -> Self {
        Self { positions: Some(positions), ..self }
    }

    fn earlier_number(&self) -> Option<usize> {
        if let Source::Kept(piece) = self.source { Some(piece) } else { None }
    }
}

impl Cloth {
    /// Each piece's rest shape, fabric and vertices. The piece given to [`Self::new`] is the first.
    pub fn pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        self.pieces.iter().zip(&self.frame.model.parts).map(|(piece, part)| Piece {
            mesh: &piece.mesh,
            fabric: piece.fabric,
            vertices: part.vertices.clone(),
        })
    }

    /// Adds a piece, and returns its number. The others carry on as they were.
    ///
    /// # Errors
    /// As for [`Self::new`].
    pub fn add_piece(&mut self, pattern: &impl Pattern, fabric: Fabric) -> Result<usize, Error> {
        let mut next = self.all_kept();
        next.push(NextPiece::new(pattern.cut()?, fabric));
        self.set_pieces(next).map(|()| self.pieces.len() - 1)
    }

    /// Changes a piece's fabric and keeps its shape.
    ///
    /// # Errors
    /// There is no such piece, or a parameter is out of range.
    pub fn set_fabric(&mut self, piece: usize, fabric: Fabric) -> Result<(), Error> {
        check_index("piece", piece, self.pieces.len())?;
        let mut next = self.all_kept();
        next[piece].fabric = Some(fabric);
        self.set_pieces(next)
    }

    /// Adds, removes, reorders and lays out pieces in one step. Those that are kept are not prepared
    /// again, and carry on moving. Pieces and vertices are then numbered in the new order.
    ///
    /// This waits for the GPU solver. A browser cannot, so there the frames in flight are lost.
    ///
    /// ```
    /// # use drapery_cloth::{Cloth, Fabric, NextPiece, Sheet};
    /// let mut cloth = Cloth::new(&Sheet::square(1.0), Fabric::COTTON)?;
    /// let napkin = cloth.add_piece(&Sheet::square(0.3), Fabric::SILK)?;
    /// cloth.set_pieces(vec![NextPiece::kept(napkin)])?; // Takes the first piece away.
    /// # Ok::<(), drapery_cloth::Error>(())
    /// ```
    ///
    /// # Errors
    /// There are no pieces, or one is refused as by [`Self::new`] or [`Self::set_positions`].
    pub fn set_pieces(&mut self, next: Vec<NextPiece>) -> Result<(), Error> {
        #[cfg(not(target_family = "wasm"))]
        self.wait_for_solver();
        let (mut pieces, mut prepared) = (Vec::new(), Vec::new());
        for piece in &next {
            let (definition, model) = self.prepare(piece)?;
            pieces.push(definition);
            prepared.push(model);
        }
        let old = &self.frame.model;
        let sources = next.iter().zip(&prepared).map(|(piece, model)| match model {
            Some(model) => (model, 0),
            None => (old, piece.earlier_number().unwrap_or_default()),
        });
        let sources: Vec<_> = sources.collect();
        if sources.is_empty() {
            return Err(Error::NoPieces);
        }
        let model = Model::join(&sources, old.origin);

        let (state, renumbered) = self.carry_over(&model, &next);
        self.frame.remodel(model, &renumbered);
        (self.pieces, self.state) = (pieces, state);
        self.restart_renumbered(&|piece| next[piece].earlier_number());
        Ok(())
    }

    fn all_kept(&self) -> Vec<NextPiece> {
        (0..self.pieces.len()).map(NextPiece::kept).collect()
    }

    /// Checks a piece, and makes its model unless the present one has it already.
    fn prepare(&self, next: &NextPiece) -> Result<(Definition, Option<Model>), Error> {
        let (mesh, known, layer) = match next.source {
            Source::Kept(piece) => {
                check_index("piece", piece, self.pieces.len())?;
                let Definition { mesh, fabric, layer } = self.pieces[piece].clone();
                (mesh, Some(fabric), layer)
            }
            Source::New(ref mesh) => (mesh.clone(), None, 0),
        };
        if let Some(positions) = &next.positions {
            check_count("positions", positions.len(), mesh.positions().len())?;
            positions.iter().try_for_each(|&position| check_point("a position", position))?;
        }
        let fabric = next.fabric.or(known).unwrap_or_default();
        let model = (known != Some(fabric)).then(|| Model::new(&mesh, fabric)).transpose()?;
        Ok((Definition { mesh, fabric, layer }, model))
    }

    /// The state of `model`'s particles, and the new number of each present one that carries on.
    fn carry_over(&self, model: &Model, next: &[NextPiece]) -> (State, Vec<Option<u32>>) {
        let (old, mut state) = (&self.frame.model, State::at_rest(model));
        let (shift, mut renumbered) = (old.origin - model.origin, vec![None; old.rest.len()]);
        for (piece, part) in next.iter().zip(&model.parts) {
            let vertices = &model.vertices[part.vertices.clone()];
            if let Some(positions) = &piece.positions {
                state.place(vertices, positions, model.origin);
            } else if let Some(earlier) = piece.earlier_number() {
                let before = &old.vertices[old.parts[earlier].vertices.clone()];
                for (before, now) in before.iter().zip(vertices) {
                    let (from, to) = (before.particle as usize, now.particle as usize);
                    state.positions[to] = self.state.positions[from] + shift;
                    state.velocities[to] = self.state.velocities[from];
                    renumbered[from] = Some(now.particle);
                }
            }
        }
        (state, renumbered)
    }
}
