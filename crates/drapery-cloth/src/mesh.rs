//! The triangles that a cloth is made from.

use std::ops::Range;

use glam::{Affine3A, Vec2, Vec3};

use crate::error::{Error, check_count, check_index, check_mesh, check_point};
use crate::fabric::Fabric;
use crate::stuffing::Stuffing;

/// Anything that can be cut into cloth: a [`Sheet`](crate::Sheet) or a [`ClothMesh`].
pub trait Pattern {
    /// The pattern's triangles, in metres, where the cloth starts.
    ///
    /// # Errors
    /// The pattern's parameters are out of range.
    fn cut(&self) -> Result<ClothMesh, Error>;
}

/// A triangle mesh in its rest shape, in metres.
///
/// Any mesh will do. Vertices that share a position move as one, doubled and degenerate triangles
/// are passed over, and curvature is kept as the shape that the cloth tries to return to.
#[derive(Debug, Clone, PartialEq)]
pub struct ClothMesh {
    positions: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    uvs: Option<Vec<Vec2>>,
    flat_triangles: Option<Vec<[Vec2; 3]>>,
    pub(crate) panels: Vec<(Range<usize>, Fabric)>,
    stuffing: Option<Stuffing>,
    pub(crate) quilting: Vec<u32>,
}

impl ClothMesh {
    /// A mesh from positions and the vertex indices of each triangle.
    ///
    /// # Errors
    /// A coordinate is not finite or beyond 1000 km, or an index is out of range.
    pub fn new(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<Self, Error> {
        check_mesh(&positions, &triangles)?;
        let (uvs, flat_triangles, panels, stuffing, quilting) = Default::default();
        Ok(Self { positions, triangles, uvs, flat_triangles, panels, stuffing, quilting })
    }

    /// Adds texture coordinates, whose u direction is the warp. Without them the yarns follow the
    /// mesh's own edges.
    ///
    /// # Errors
    /// There is not one for each vertex.
    pub fn with_uvs(mut self, uvs: Vec<Vec2>) -> Result<Self, Error> {
        check_count("texture coordinates", uvs.len(), self.positions.len())?;
        self.uvs = Some(uvs);
        Ok(self)
    }

    /// Gives each triangle the shape that it was cut in, as corners in a plane whose x axis is the
    /// warp. The cloth then tries to lie flat, and its positions say only where it starts and
    /// which vertices are sewn together.
    ///
    /// # Errors
    /// There is not one for each triangle, or a coordinate is out of range.
    pub fn with_flat_triangles(mut self, corners: Vec<[Vec2; 3]>) -> Result<Self, Error> {
        check_count("flat triangles", corners.len(), self.triangles.len())?;
        for corner in corners.as_flattened() {
            check_point("a flat triangle's corner", corner.extend(0.0))?;
        }
        self.flat_triangles = Some(corners);
        Ok(self)
    }

    /// Makes some vertices of another fabric than the rest of the piece.
    ///
    /// # Errors
    /// There are no such vertices, or the fabric is out of range.
    pub fn with_panel(mut self, vertices: Range<usize>, fabric: Fabric) -> Result<Self, Error> {
        check_index(
            "vertex",
            vertices.start.max(vertices.end.saturating_sub(1)),
            self.positions.len(),
        )?;
        fabric.validate()?;
        self.panels.push((vertices, fabric));
        Ok(self)
    }

    /// Fills the mesh, or with `None` empties it. Each closed part of it is filled, and a cloth
    /// with no such part is refused when it is made.
    ///
    /// # Errors
    /// The stuffing is out of range.
    pub fn stuffed(self, stuffing: Option<Stuffing>) -> Result<Self, Error> {
        stuffing.iter().try_for_each(Stuffing::validate)?;
        Ok(Self { stuffing, ..self })
    }

    /// Stitches these vertices through the stuffing to the other side, as in a quilt.
    ///
    /// # Errors
    /// There is no such vertex.
    pub fn with_quilting(self, vertices: Vec<u32>) -> Result<Self, Error> {
        let count = self.positions.len();
        vertices.iter().try_for_each(|&vertex| check_index("vertex", vertex as usize, count))?;
        Ok(Self { quilting: vertices, ..self })
    }

    /// What it is [stuffed](Self::stuffed) with.
    pub fn stuffing(&self) -> Option<Stuffing> {
        self.stuffing
    }

    /// The same mesh moved, turned or scaled. Flat triangles and stuffing keep their size.
    ///
    /// # Errors
    /// The transform takes a coordinate out of range.
    pub fn transformed(mut self, transform: Affine3A) -> Result<Self, Error> {
        for position in &mut self.positions {
            *position = transform.transform_point3(*position);
        }
        check_mesh(&self.positions, &self.triangles)?;
        Ok(self)
    }

    /// Each vertex's position at rest.
    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// Each triangle's vertex indices.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// Each vertex's texture coordinates, if the mesh has them.
    pub fn uvs(&self) -> Option<&[Vec2]> {
        self.uvs.as_deref()
    }

    /// Each triangle as it was [cut](Self::with_flat_triangles), if that was given.
    pub fn flat_triangles(&self) -> Option<&[[Vec2; 3]]> {
        self.flat_triangles.as_deref()
    }
}

impl Pattern for ClothMesh {
    fn cut(&self) -> Result<ClothMesh, Error> {
        Ok(self.clone())
    }
}
