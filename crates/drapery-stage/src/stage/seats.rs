//! Between a cloth's own vertices and the solver's.

use std::ops::Range;

use drapery_scene::Entity;
use glam::Vec3;

use super::piece::{Member, Piece};
use super::simulation::Simulation;

/// Where one cloth is in the simulation.
pub(super) struct Seat<'a> {
    /// The piece's number.
    pub index: usize,
    pub piece: &'a Piece,
    pub member: &'a Member,
    first: usize,
}

impl Seat<'_> {
    /// The solver's vertices that its piece has.
    pub fn simulated(&self) -> Range<usize> {
        self.first..self.first + self.piece.mesh.positions().len()
    }

    /// The solver's vertex that one of the cloth's is, or else is nearest to.
    pub fn lead(&self, vertex: usize) -> usize {
        self.first + self.piece.lead(self.member.vertices.start + vertex)
    }

    /// Whether the vertex follows the solver's, and is not one of them.
    pub fn rides(&self, vertex: usize) -> bool {
        self.piece.shown(self.lead(vertex) - self.first) != self.member.vertices.start + vertex
    }

    /// Gives each of the cloth's vertices the value of its lead.
    pub fn spread<T: Copy>(&self, values: &[T]) -> Vec<T> {
        (0..self.member.vertices.len()).map(|vertex| values[self.lead(vertex)]).collect()
    }
}

impl Simulation {
    pub fn seats(&self) -> impl Iterator<Item = Seat<'_>> {
        self.pieces.iter().zip(&self.firsts).enumerate().flat_map(|(index, (piece, &first))| {
            piece.members.iter().map(move |member| Seat { index, piece, member, first })
        })
    }

    pub fn seat(&self, cloth: Entity) -> Option<Seat<'_>> {
        self.seats().find(|seat| seat.member.entity == cloth)
    }

    /// The cloth that has one of the solver's vertices, and its number there.
    pub fn owner(&self, vertex: usize) -> (Entity, usize) {
        let index = self.firsts.partition_point(|&first| first <= vertex) - 1;
        self.pieces[index].owner(self.pieces[index].shown(vertex - self.firsts[index]))
    }

    /// Where a cloth's vertices are, in a scene whose unit is so many `metres`.
    pub fn folds(&self, cloth: Entity, metres: f32) -> Option<Vec<Vec3>> {
        let seat = self.seat(cloth)?;
        let points = &self.cloth.positions()[seat.simulated()];
        // Any normals will do, as none are wanted.
        let [shown, _] = seat.piece.pose(points, points, metres);
        Some(shown[seat.member.vertices.clone()].iter().map(|&at| at / metres).collect())
    }
}
