//! Which vertices are held, and by what.

use drapery_scene::{Aabb, Entity, Mesh};
use glam::{Vec2, Vec3};

use crate::error::{Error, Result, ensure};

/// Holds part of a cloth.
///
/// A pin holds its vertices where they are when it is added, and carries them along with
/// [`to`](Self::to).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pin {
    /// The vertices that are held.
    pub region: Region,
    /// What carries them: a node, a joint, or a skinned mesh, whose nearest skin each follows.
    /// With `None` they move as they would if they were not cloth, by their own skin or entity.
    pub to: Option<Entity>,
    /// Lets each vertex stray this far, in scene units, from its place in the cloth's starting
    /// shape as that is carried along. Under [`Region::Painted`] full paint makes it zero.
    pub max_distance: Option<f32>,
}

/// Some of a cloth's vertices.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Region {
    /// Every vertex.
    All,
    /// Those along one side of the texture coordinates.
    Edge(Edge),
    /// The one nearest to where two edges meet.
    Corner(Edge, Edge),
    /// Those that start inside a box in the scene.
    Box(Aabb),
    /// Those with at least half of this channel in their vertex colour.
    Painted(Paint),
    /// These, counted through the mesh's primitives in turn.
    Vertices(Vec<usize>),
}

/// A side of a cloth as its texture shows it. On a level sheet the top is toward -Z.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    /// Least v.
    Top,
    /// Greatest v.
    Bottom,
    /// Least u.
    Left,
    /// Greatest u.
    Right,
}

/// A channel of the vertex colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Paint {
    /// The first.
    Red,
    /// The second.
    Green,
    /// The third.
    Blue,
    /// The fourth.
    Alpha,
}

impl Edge {
    fn outward(self) -> Vec2 {
        match self {
            Self::Top => Vec2::NEG_Y,
            Self::Bottom => Vec2::Y,
            Self::Left => Vec2::NEG_X,
            Self::Right => Vec2::X,
        }
    }
}

impl Pin {
    /// Holds `region` fast.
    pub fn new(region: Region) -> Self {
        Self { region, to: None, max_distance: None }
    }

    /// Has the vertices carried by a node, a joint or a skinned mesh.
    #[must_use]
    pub fn attached_to(self, entity: Entity) -> Self {
        Self { to: Some(entity), ..self }
    }

    /// Lets the vertices stray this far, in scene units.
    #[must_use]
    pub fn with_max_distance(self, distance: f32) -> Self {
        Self { max_distance: Some(distance), ..self }
    }

    /// Each held vertex of `mesh`, and how far it may stray. `start` is in the scene's space.
    pub(crate) fn select(&self, mesh: &Mesh, start: &[Vec3]) -> Result<Vec<(usize, f32)>> {
        let slack = self.max_distance.unwrap_or(0.0);
        ensure(slack >= 0.0 && slack.is_finite(), "max_distance must be zero or more")?;
        let vertices = 0..start.len();
        let chosen: Vec<usize> = match &self.region {
            Region::All => vertices.collect(),
            Region::Edge(edge) => outermost(mesh, edge.outward())?,
            Region::Corner(a, b) => {
                ensure(a.outward().dot(b.outward()) == 0.0, "those edges do not meet")?;
                outermost(mesh, a.outward() + b.outward())?
            }
            Region::Box(region) => vertices.filter(|&v| region.contains(start[v])).collect(),
            Region::Painted(channel) => {
                let paint = painted(mesh, *channel)?;
                if self.max_distance.is_some() {
                    return Ok(vertices.map(|v| (v, slack * (1.0 - paint[v]))).collect());
                }
                vertices.filter(|&v| paint[v] >= 0.5).collect()
            }
            Region::Vertices(listed) => listed.clone(),
        };
        if let Some(vertex) = chosen.iter().find(|&&vertex| vertex >= start.len()) {
            let count = start.len();
            return Err(Error::invalid(format_args!("there is no vertex {vertex} among {count}")));
        }
        let bounds = Aabb::from_points(start.iter().copied());
        let (min, max) = (bounds.min(), bounds.max());
        let missed = format_args!("the pin holds no vertex; the cloth spans {min:.3} to {max:.3}");
        ensure(!chosen.is_empty(), missed)?;
        Ok(chosen.into_iter().map(|vertex| (vertex, slack)).collect())
    }
}

/// The first set of texture coordinates of every primitive, if each has one.
pub(crate) fn texture_coordinates(mesh: &Mesh) -> Option<Vec<Vec2>> {
    let sets = mesh.primitives.iter().map(|primitive| primitive.geometry().uvs.first().cloned());
    Some(sets.collect::<Option<Vec<_>>>()?.concat())
}

fn outermost(mesh: &Mesh, outward: Vec2) -> Result<Vec<usize>> {
    let cause = "the mesh has no texture coordinates to tell its edges by; pin a box instead";
    let uvs = texture_coordinates(mesh).ok_or_else(|| Error::invalid(cause))?;
    let farthest = uvs.iter().map(|uv| uv.dot(outward)).fold(f32::MIN, f32::max);
    Ok((0..uvs.len()).filter(|&vertex| uvs[vertex].dot(outward) >= farthest - 1e-4).collect())
}

fn painted(mesh: &Mesh, channel: Paint) -> Result<Vec<f32>> {
    let parts = || mesh.primitives.iter().map(|primitive| primitive.geometry());
    ensure(parts().any(|part| !part.colors.is_empty()), "the mesh has no vertex colours")?;
    let paint = parts().flat_map(|part| {
        let at = move |vertex: usize| Some(part.colors.first()?.get(vertex)?[channel as usize]);
        (0..part.positions.len()).map(move |vertex| at(vertex).unwrap_or(0.0).clamp(0.0, 1.0))
    });
    Ok(paint.collect())
}
