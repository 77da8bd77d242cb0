//! The prepared model: everything about a cloth that does not change, shared by both solvers.

pub(crate) mod coarse;
mod edges;
mod features;
pub(crate) mod geodesic;
pub(crate) mod grids;
pub(crate) mod hinges;
mod quads;
mod tiles;
pub(crate) mod untangle;
mod weld;

use glam::Vec3;

pub(crate) use self::edges::{Edges, Incidence};
pub(crate) use self::features::Neighbours;
pub(crate) use self::grids::{Grid, Stencil};
pub(crate) use self::hinges::Hinge;
pub(crate) use self::quads::Quad;
pub(crate) use self::tiles::Tile;
pub(crate) use self::weld::wind_consistently;
use crate::colliders::Friction;
use crate::error::Error;
use crate::fabric::Fabric;
use crate::mesh::ClothMesh;
use crate::solver::cpu::lanes::WIDTH;
use crate::tree::{Bounds, spatial_order};

/// The gap kept to colliders and between layers, in cell widths. Flat cells cannot follow a
/// tighter curve, so less would buy nothing but substeps.
const COLLIDER_GAP: f32 = 0.15;
const SELF_GAP: f32 = 0.2;
/// A coarse mesh of a small cloth should still not hover: a share of the cloth's extent.
const WIDEST_GAP: f32 = 0.004;

/// Particles and triangles are in spatial order. Arrays of solver state hold one spare particle
/// after the real ones, which pads batches and never moves.
#[derive(Debug)]
pub(crate) struct Model {
    /// The world position from which all others are measured, to keep f32's precision.
    pub origin: Vec3,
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
    /// The caller's vertices, piece after piece.
    pub vertices: Vec<Vertex>,
    /// The width of a typical cell, in the piece with the finest mesh.
    pub spacing: f32,
    /// The longest side of the largest piece.
    pub extent: f32,
    /// The speed of stretch waves in the stiffest piece.
    pub wave_speed: f32,
    pub least_density: f32,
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

/// All pieces, welded and joined, on their way to becoming a model.
#[derive(Default)]
struct Surface {
    rest: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    warps: Vec<Option<Vec3>>,
    vertices: Vec<Vertex>,
    piece_of: Vec<usize>,
    pieces: Vec<Piece>,
    warnings: Vec<String>,
}

struct Piece {
    fabric: Fabric,
    spacing: f32,
    extent: f32,
}

impl Surface {
    fn add(&mut self, mesh: &ClothMesh, fabric: Fabric) -> Result<(), Error> {
        fabric.validate()?;
        let welded = weld::weld(mesh)?;
        let corners =
            |triangle: &[u32; 3]| triangle.map(|particle| welded.positions[particle as usize]);
        let cells = welded
            .triangles
            .iter()
            .map(corners)
            .map(|[a, b, c]| f64::from((b - a).cross(c - a).length()));
        let spacing = (cells.sum::<f64>() / welded.triangles.len() as f64).sqrt() as f32;
        let bounds = Bounds::around(welded.positions.iter().map(|&position| position.into()));

        let first = self.rest.len() as u32;
        self.triangles.extend(welded.triangles.iter().map(|triangle| triangle.map(|p| p + first)));
        self.vertices.extend(
            welded
                .vertices
                .iter()
                .map(|&vertex| Vertex { particle: vertex.particle + first, ..vertex }),
        );
        self.rest.extend(welded.positions);
        self.warps.extend(welded.warps);
        self.warnings.extend(welded.warnings);
        self.piece_of.resize(self.rest.len(), self.pieces.len());
        self.pieces.push(Piece {
            fabric,
            spacing,
            extent: (bounds.max - bounds.min).max_element(),
        });
        Ok(())
    }

    fn sort_spatially(&mut self) {
        fn permuted<T: Copy>(items: &[T], order: &[u32]) -> Vec<T> {
            order.iter().map(|&index| items[index as usize]).collect()
        }
        let order = spatial_order(&self.rest);
        let mut rank = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(&old, new)| rank[old as usize] = new);
        self.rest = permuted(&self.rest, &order);
        self.piece_of = permuted(&self.piece_of, &order);
        let references = self
            .triangles
            .as_flattened_mut()
            .iter_mut()
            .chain(self.vertices.iter_mut().map(|vertex| &mut vertex.particle));
        references.for_each(|particle| *particle = rank[*particle as usize]);

        // By the middle of the box, which keeps a cell's two triangles together.
        let bounds =
            self.triangles.iter().map(|t| Bounds::around(t.map(|p| self.rest[p as usize].into())));
        let order = spatial_order(&bounds.map(|b| Vec3::from(b.min + b.max)).collect::<Vec<_>>());
        self.triangles = permuted(&self.triangles, &order);
        self.warps = permuted(&self.warps, &order);
    }

    fn at<const N: usize>(&self, particles: [u32; N]) -> [Vec3; N] {
        particles.map(|particle| self.rest[particle as usize])
    }

    fn fabric(&self, particle: u32) -> &Fabric {
        &self.pieces[self.piece_of[particle as usize]].fabric
    }

    fn masses(&self, quads: &[Quad]) -> Vec<f32> {
        // By quads, since by triangles a vertex's mass would depend on how the diagonals run.
        let mut mass = vec![0.0; self.rest.len()];
        for quad in quads {
            let share = quad.mass / quad.corners().len() as f32;
            quad.corners().iter().for_each(|&particle| mass[particle as usize] += share);
        }
        mass
    }

    fn material(&self, particle: u32, triangles_at: &Incidence) -> ContactMaterial {
        let Piece { fabric, spacing, extent } = &self.pieces[self.piece_of[particle as usize]];
        let heights = triangles_at.elements(particle).map(|triangle| {
            let [a, b, c] = self.triangles[triangle].map(|p| self.rest[p as usize]);
            (b - a).cross(c - a).length() / a.distance(b).max(b.distance(c)).max(c.distance(a))
        });
        let gap = |cells: f32| (cells * spacing).min(WIDEST_GAP * extent);
        ContactMaterial {
            collider_gap: gap(COLLIDER_GAP).max(0.5 * fabric.thickness),
            // A gap near a triangle's height would have neighbours collide while lying flat.
            self_gap: gap(SELF_GAP)
                .max(fabric.thickness)
                .min(0.4 * heights.fold(f32::MAX, f32::min)),
            friction: Friction::of(fabric),
        }
    }
}

impl Model {
    /// `pieces` must not be empty.
    pub fn new(pieces: &[(ClothMesh, Fabric)]) -> Result<Self, Error> {
        let mut surface = Surface::default();
        pieces.iter().try_for_each(|(mesh, fabric)| surface.add(mesh, *fabric))?;
        let bounds = Bounds::around(surface.rest.iter().map(|&position| position.into()));
        let origin = Vec3::from(0.5 * (bounds.min + bounds.max));
        surface.rest.iter_mut().for_each(|position| *position -= origin);
        surface.sort_spatially();

        let particles = surface.rest.len();
        let edges = Edges::of(&surface.triangles);
        let triangles_at = Incidence::of(particles, surface.triangles.iter().copied());
        let mut quads = quads::quads(&surface, &edges);
        let (mut grids, sites) = grids::find(&surface, &mut quads);
        quads::color(&mut quads, &surface);
        let mass = surface.masses(&quads);
        let mut hinges = hinges::hinges(&surface, &edges, &quads, &mass, &sites);
        grids::add_hinges(&mut grids, &sites, &mut hinges);
        let mut model = Self {
            origin,
            materials: (0..particles as u32)
                .map(|particle| surface.material(particle, &triangles_at))
                .collect(),
            owned_features: features::ownership(&edges, &triangles_at, surface.triangles.len()),
            neighbours: features::neighbours(&surface.triangles, &triangles_at),
            quads_at: Incidence::of(particles, quads.iter().map(|quad| quad.particles)),
            spacing: surface.pieces.iter().map(|piece| piece.spacing).fold(f32::MAX, f32::min),
            extent: surface.pieces.iter().map(|piece| piece.extent).fold(0.0, f32::max),
            wave_speed: surface
                .pieces
                .iter()
                .map(|piece| piece.fabric.wave_speed())
                .fold(0.0, f32::max),
            least_density: surface
                .pieces
                .iter()
                .map(|piece| piece.fabric.density)
                .fold(f32::MAX, f32::min),
            mass,
            quads,
            hinges,
            grids,
            triangles_at,
            vertices: surface.vertices,
            piece_of: surface.piece_of,
            rest: surface.rest,
            triangles: surface.triangles,
            warnings: surface.warnings,
        };
        model.find_flipped(pieces);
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

    fn find_flipped(&mut self, pieces: &[(ClothMesh, Fabric)]) {
        let normals = self.normals(&self.rest);
        let mut vertices = self.vertices.iter_mut();
        for (mesh, _) in pieces {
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
            for (facing, vertex) in facing.into_iter().zip(&mut vertices) {
                vertex.flipped = facing.dot(normals[vertex.particle as usize]) < 0.0;
            }
        }
    }
}
