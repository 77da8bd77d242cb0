//! The prepared model: everything about a cloth that does not change, shared by both solvers.

pub(crate) mod coarse;
mod edges;
mod features;
pub(crate) mod geodesic;
pub(crate) mod grids;
pub(crate) mod hinges;
mod join;
mod quads;
mod stuffing;
mod surface;
mod tiles;
pub(crate) mod untangle;
mod weld;

use std::ops::Range;

use glam::Vec3;

pub(crate) use self::edges::{Edges, Incidence};
pub(crate) use self::features::Neighbours;
pub(crate) use self::grids::{Grid, Stencil};
pub(crate) use self::hinges::Hinge;
pub(crate) use self::quads::Quad;
use self::stuffing::Stuffed;
pub(crate) use self::stuffing::{Demand, Tie};
use self::surface::Surface;
pub(crate) use self::tiles::Tile;
pub(crate) use self::weld::wind_consistently;
use crate::colliders::Friction;
use crate::error::Error;
use crate::fabric::Fabric;
use crate::mesh::ClothMesh;
use crate::solver::cpu::lanes::WIDTH;

/// Particles and triangles come piece after piece, and within a piece in spatial order. Arrays of
/// solver state hold one spare particle after the real ones, which pads batches and never moves.
#[derive(Debug, Default)]
pub(crate) struct Model {
    /// The world position from which all others are measured, to keep f32's precision.
    pub origin: Vec3,
    pub parts: Vec<Part>,
    pub rest: Vec<Vec3>,
    pub mass: Vec<f32>,
    pub materials: Vec<ContactMaterial>,
    pub piece_of: Vec<usize>,
    pub triangles: Vec<[u32; 3]>,
    pub triangles_at: Incidence,
    /// See [`features::ownership`].
    pub owned_features: Vec<u8>,
    pub neighbours: Vec<Vec<Neighbours>>,
    pub quads: Vec<Quad>,
    pub quads_at: Incidence,
    pub hinges: Vec<Hinge>,
    pub grids: Vec<Grid>,
    /// Per particle: that of any stuffing, along the normal of its quads.
    pub pressures: Vec<f32>,
    pub ties: Vec<Tie>,
    /// The caller's vertices, piece after piece.
    pub vertices: Vec<Vertex>,
    /// The width of a typical cell, in the piece with the finest mesh.
    pub spacing: f32,
    /// The longest side of the largest piece.
    pub extent: f32,
    /// The speed of stretch waves in the stiffest piece.
    pub wave_speed: f32,
    pub least_density: f32,
    /// Whether any piece rests as a flat pattern.
    pub is_sewn: bool,
    pub warnings: Vec<String>,
}

/// How a particle makes contact.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct ContactMaterial {
    pub collider_gap: f32,
    pub self_gap: f32,
    pub friction: Friction,
}

/// One of the caller's vertices.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Vertex {
    pub particle: u32,
    /// Whether the caller's triangles face the other way from the particle's.
    pub flipped: bool,
    /// Whether it is in no simulated triangle, and follows a particle that is not its own.
    pub stray: bool,
}

/// One piece's share of a model's arrays, and the measures that the model takes the extremes of.
#[derive(Debug, Clone)]
pub(crate) struct Part {
    pub particles: Range<usize>,
    pub vertices: Range<usize>,
    triangles: Range<usize>,
    hinges: Range<usize>,
    grids: Range<usize>,
    spacing: f32,
    extent: f32,
    wave_speed: f32,
    least_density: f32,
    is_sewn: bool,
    pub stuffing: Demand,
    warnings: Vec<String>,
}

impl Model {
    /// A model of one piece. See [`Self::join`] for more.
    pub fn new(mesh: &ClothMesh, fabric: Fabric) -> Result<Self, Error> {
        let surface = Surface::new(mesh, fabric)?;
        let particles = surface.rest.len();
        let edges = Edges::of(&surface.triangles);
        let triangles_at = Incidence::of(particles, surface.triangles.iter().copied());
        let mut quads = quads::quads(&surface, &edges);
        let (mut grid, sites) = grids::find(&surface, &mut quads);
        quads::color(&mut quads, &surface);
        let mass = surface.masses(&quads);
        let mut hinges = hinges::hinges(&surface, &edges, &quads, &mass, &sites);
        grid.iter_mut().for_each(|grid| grid.add_hinges(&sites, &mut hinges));
        let Stuffed { pressures, ties, demand } =
            Stuffed::new(mesh, (&surface, &edges), (&quads, &mass))?;
        let Surface { origin, spacing, extent, .. } = surface;
        let wave_speed = surface.fabrics.iter().map(Fabric::wave_speed).fold(0.0, f32::max);
        let least_density = surface.fabrics.iter().map(|it| it.density).fold(f32::MAX, f32::min);
        let part = Part {
            particles: 0..particles,
            vertices: 0..surface.vertices.len(),
            triangles: 0..surface.triangles.len(),
            hinges: 0..hinges.len(),
            grids: 0..grid.iter().len(),
            spacing,
            extent,
            wave_speed,
            least_density,
            is_sewn: surface.is_flat(),
            stuffing: demand,
            warnings: surface.warnings.clone(),
        };
        let mut model = Self {
            origin,
            parts: vec![part],
            materials: (0..particles as u32)
                .map(|particle| surface.material(particle, &triangles_at))
                .collect(),
            owned_features: features::ownership(&edges, &triangles_at, surface.triangles.len()),
            neighbours: features::neighbours(&surface.triangles, &triangles_at),
            quads_at: Incidence::of(particles, quads.iter().map(|quad| quad.particles)),
            spacing,
            extent,
            wave_speed,
            least_density,
            is_sewn: surface.is_flat(),
            mass,
            quads,
            hinges,
            grids: grid.into_iter().collect(),
            pressures,
            ties,
            triangles_at,
            vertices: surface.vertices,
            piece_of: vec![0; particles],
            rest: surface.rest,
            triangles: surface.triangles,
            warnings: surface.warnings,
        };
        model.find_flipped(mesh);
        Ok(model)
    }

    /// The index of the particle that pads batches.
    pub fn spare(&self) -> u32 {
        self.rest.len() as u32
    }

    /// How many blocks of eight hold the particles and the spare.
    pub fn blocks(&self) -> usize {
        (self.rest.len() + 1).div_ceil(WIDTH)
    }

    /// The triangles, eight at a time.
    pub fn triangle_batches(&self) -> impl ExactSizeIterator<Item = &[[u32; 3]]> {
        self.triangles.chunks(WIDTH)
    }

    /// The other corners of a particle's triangles. Most come twice.
    pub fn around(&self, particle: u32) -> impl Iterator<Item = u32> {
        let corners = self.triangles_at.elements(particle).flat_map(|t| self.triangles[t]);
        corners.filter(move |&other| other != particle)
    }

    /// Each particle's unit normal with the cloth at `positions`.
    pub fn normals(&self, positions: &[Vec3]) -> Vec<Vec3> {
        let mut normals = vec![Vec3::ZERO; self.rest.len()];
        for quad in &self.quads {
            let normal = quad.normal(positions);
            quad.corners().iter().for_each(|&particle| normals[particle as usize] += normal);
        }
        normals.iter_mut().for_each(|normal| *normal = normal.normalize_or(Vec3::Y));
        normals
    }

    fn find_flipped(&mut self, mesh: &ClothMesh) {
        let normals = self.normals(&self.rest);
        let mut facing = vec![Vec3::ZERO; mesh.positions().len()];
        for triangle in mesh.triangles() {
            let [a, b, c] = triangle.map(|vertex| mesh.positions()[vertex as usize]);
            // The first triangle decides, as a doubled one would cancel it.
            for &vertex in triangle {
                if facing[vertex as usize] == Vec3::ZERO {
                    facing[vertex as usize] = (b - a).cross(c - a);
                }
            }
        }
        for (facing, vertex) in facing.into_iter().zip(&mut self.vertices) {
            vertex.flipped = facing.dot(normals[vertex.particle as usize]) < 0.0;
        }
    }
}
