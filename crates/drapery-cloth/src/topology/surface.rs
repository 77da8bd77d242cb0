//! One piece's mesh, welded and sorted, on its way to becoming a [`Model`](super::Model).

use glam::{Vec2, Vec3};

use super::{ContactMaterial, Incidence, Quad, Vertex, weld};
use crate::colliders::Friction;
use crate::error::Error;
use crate::fabric::Fabric;
use crate::mesh::ClothMesh;
use crate::tree::{Bounds, spatial_order};

/// The gap kept to colliders and between layers, in cell widths. Flat cells cannot follow a
/// tighter curve, so less would buy nothing but substeps.
const COLLIDER_GAP: f32 = 0.15;
const SELF_GAP: f32 = 0.2;
/// A coarse mesh of a small cloth should still not hover: a share of the cloth's extent.
const WIDEST_GAP: f32 = 0.004;

pub(super) struct Surface {
    /// The middle of its bounds, from which `rest` is measured.
    pub origin: Vec3,
    pub rest: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// Per triangle, where the texture coordinates give one.
    warps: Vec<Option<Vec3>>,
    /// Each triangle as it was cut, or none if `rest` is the rest shape.
    flats: Vec<[Vec2; 3]>,
    pub vertices: Vec<Vertex>,
    /// The piece's own, then each panel's.
    pub fabrics: Vec<Fabric>,
    /// Per particle, an index into those; empty if there is only one.
    panel_of: Vec<usize>,
    /// The width of a typical cell.
    pub spacing: f32,
    /// The longest side of its bounds.
    pub extent: f32,
    pub warnings: Vec<String>,
}

impl Surface {
    pub fn new(mesh: &ClothMesh, fabric: Fabric) -> Result<Self, Error> {
        fabric.validate()?;
        let welded = weld::weld(mesh)?;
        let twice_area = |(index, triangle): (usize, &[u32; 3])| {
            let start = triangle.map(|particle| welded.positions[particle as usize]);
            let [a, b, c] =
                welded.flats.get(index).map_or(start, |flat| flat.map(|at| at.extend(0.0)));
            f64::from((b - a).cross(c - a).length())
        };
        let cell = welded.triangles.iter().enumerate().map(twice_area).sum::<f64>()
            / welded.triangles.len() as f64;
        let bounds = Bounds::around(welded.positions.iter().map(|&position| position.into()));
        let origin = Vec3::from(0.5 * (bounds.min + bounds.max));
        let weight = mesh.stuffing().map_or(0.0, |stuffing| stuffing.weight);
        let fabrics = std::iter::once(fabric).chain(mesh.panels.iter().map(|it| it.1));
        let mut surface = Self {
            origin,
            rest: welded.positions.iter().map(|position| position - origin).collect(),
            triangles: welded.triangles,
            warps: welded.warps,
            flats: welded.flats,
            vertices: welded.vertices,
            fabrics: fabrics.map(|it| Fabric { density: it.density + weight, ..it }).collect(),
            panel_of: Vec::new(),
            spacing: cell.sqrt() as f32,
            extent: (bounds.max - bounds.min).max_element(),
            warnings: welded.warnings,
        };
        surface.sort_spatially();
        for (panel, (vertices, _)) in (1..).zip(&mesh.panels) {
            surface.panel_of.resize(surface.rest.len(), 0);
            for vertex in vertices.clone().map(|v| surface.vertices[v]).filter(|it| !it.stray) {
                surface.panel_of[vertex.particle as usize] = panel;
            }
        }
        Ok(surface)
    }

    fn sort_spatially(&mut self) {
        fn permuted<T: Copy>(items: &[T], order: &[u32]) -> Vec<T> {
            order.iter().map(|&index| items[index as usize]).collect()
        }
        let order = spatial_order(&self.rest);
        let mut rank = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(&old, new)| rank[old as usize] = new);
        self.rest = permuted(&self.rest, &order);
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
        if self.is_flat() {
            self.flats = permuted(&self.flats, &order);
        }
    }

    pub fn fabric(&self, particle: u32) -> &Fabric {
        &self.fabrics[self.panel_of.get(particle as usize).copied().unwrap_or(0)]
    }

    pub fn at<const N: usize>(&self, particles: [u32; N]) -> [Vec3; N] {
        particles.map(|particle| self.rest[particle as usize])
    }

    /// Whether the rest shape is a flat pattern.
    pub fn is_flat(&self) -> bool {
        !self.flats.is_empty()
    }

    /// The rest shape of a triangle, whose particles may be given in any order.
    pub fn shape(&self, triangle: usize, particles: [u32; 3]) -> [Vec3; 3] {
        let Some(flat) = self.flats.get(triangle) else { return self.at(particles) };
        let corner = |particle| self.triangles[triangle].iter().position(|&it| it == particle);
        particles.map(|particle| flat[corner(particle).unwrap_or(0)].extend(0.0))
    }

    /// The rest shape of two triangles on the edge from particle 0 to 1.
    pub fn pair(&self, triangles: [u32; 2], [a, b, c, d]: [u32; 4]) -> [Vec3; 4] {
        self.joined(
            [(0, c), (1, d)].map(|(k, wing)| self.shape(triangles[k] as usize, [a, b, wing])),
        )
    }

    /// Two rest shapes that begin with the same edge. Flat ones are laid side by side, since they
    /// may have been cut from different panels.
    pub fn joined(&self, [[a, b, c], [from, to, wing]]: [[Vec3; 3]; 2]) -> [Vec3; 4] {
        if !self.is_flat() {
            return [a, b, c, wing];
        }
        let along = (wing - from).dot(to - from) / from.distance_squared(to);
        let height = (wing - from).reject_from(to - from).length();
        [a, b, c, a.lerp(b, along) - height * (c - a).reject_from(b - a).normalize()]
    }

    /// The rest shape of a quad of two triangles.
    pub fn cell(&self, quad: &Quad) -> [Vec3; 4] {
        self.pair(quad.triangles, quad.particles)
    }

    /// The warp's direction in a triangle's rest shape, if it has been given one.
    pub fn warp(&self, triangle: usize) -> Option<Vec3> {
        if self.is_flat() { Some(Vec3::X) } else { self.warps[triangle] }
    }

    pub fn masses(&self, quads: &[Quad]) -> Vec<f32> {
        // By quads, since by triangles a vertex's mass would depend on how the diagonals run.
        let mut mass = vec![0.0; self.rest.len()];
        for quad in quads {
            let share = quad.mass / quad.corners().len() as f32;
            quad.corners().iter().for_each(|&particle| mass[particle as usize] += share);
        }
        mass
    }

    pub fn material(&self, particle: u32, triangles_at: &Incidence) -> ContactMaterial {
        let (Self { spacing, extent, .. }, fabric) = (self, self.fabric(particle));
        let heights = triangles_at.elements(particle).map(|triangle| {
            let [a, b, c] = self.shape(triangle, self.triangles[triangle]);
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
