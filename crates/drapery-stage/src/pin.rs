//! Which vertices are held, and by what.

use drapery_scene::{Aabb, Entity, Mesh};
use glam::{Vec2, Vec3};

use crate::Keys;
use crate::error::{Error, Result, ensure};
use crate::garment::{Welded, side};

/// Texture coordinates that span less than this may lie in a palette, and say nothing of edges.
const SWATCH: f32 = 0.5;
/// An edge is at least this share of the cloth's size long.
const SHORTEST_EDGE: f32 = 0.15;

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
    /// Whether the vertices are drawn onto the nearest surface: the mesh of [`to`](Self::to), or
    /// the skin that it moves as a joint, or else any solid.
    pub snap: bool,
    /// The set of vertex colours that [`Region::Painted`] reads. With `None` it is the first in
    /// which the channel varies.
    pub color_set: Option<usize>,
    /// Moves the vertices by these offsets, in scene units.
    pub keys: Option<Keys>,
    /// The [time](crate::Stage::time) at which it takes hold of the vertices, wherever they then are.
    pub hold: f32,
    /// The time at which it lets go.
    pub release: Option<f32>,
    /// Draws this many curtain rings between the vertices and [`to`](Self::to), which is their rail.
    pub rings: u32,
}

/// Some of a cloth's vertices.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Region {
    /// Every vertex.
    All,
    /// Those along one side of the texture coordinates. Where those are missing or lie in a swatch
    /// of a palette, it is a side of the cloth as it starts: up is +Y, or -Z if it lies level.
    Edge(Edge),
    /// The one nearest to where two edges meet.
    Corner(Edge, Edge),
    /// Those that start inside a box in the scene.
    Box(Aabb),
    /// Those with at least half of this channel in their vertex colour, which then no longer tints
    /// the cloth.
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
        Self {
            region,
            to: None,
            max_distance: None,
            snap: false,
            color_set: None,
            keys: None,
            hold: 0.0,
            release: None,
            rings: 0,
        }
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

    /// Has the vertices drawn onto the nearest surface.
    #[must_use]
    pub fn snapped(self) -> Self {
        Self { snap: true, ..self }
    }

    pub(crate) fn holds_at(&self, time: f32) -> bool {
        self.hold <= time && self.release.is_none_or(|release| time < release)
    }

    /// How far its keys have moved it.
    pub(crate) fn offset_at(&self, time: f32) -> Vec3 {
        self.keys.as_ref().map_or(Vec3::ZERO, |keys| keys.at(time))
    }

    /// The time of the last thing that it does.
    pub(crate) fn last_cue(&self) -> f32 {
        self.release.unwrap_or(self.keys.as_ref().map_or(0.0, Keys::end).max(self.hold))
    }

    /// The set of vertex colours that holds the paint.
    pub(crate) fn paint_set(&self, mesh: &Mesh, channel: Paint) -> usize {
        let sets = mesh.primitives.iter().map(|it| it.geometry().colors.len()).max().unwrap_or(0);
        let varies = |&set: &usize| {
            let colors = mesh.primitives.iter().filter_map(|it| it.geometry().colors.get(set));
            let mut paint = colors.flatten().map(|color| color[channel as usize]);
            paint.next().is_some_and(|first| paint.any(|other| other != first))
        };
        self.color_set.or_else(|| (0..sets).find(varies)).unwrap_or(0)
    }

    /// Each held vertex of `mesh`, and how far it may stray. `start` is in the scene's space.
    pub(crate) fn select(&self, mesh: &Mesh, start: &[Vec3]) -> Result<Vec<(usize, f32)>> {
        let slack = self.max_distance.unwrap_or(0.0);
        ensure(slack >= 0.0 && slack.is_finite(), "max_distance must be zero or more")?;
        let in_order = self.hold >= 0.0 && self.release.is_none_or(|release| release > self.hold);
        ensure(
            in_order && self.last_cue() <= 3600.0,
            "a pin must take hold before it lets go, between 0 and 3600 s",
        )?;
        let vertices = 0..start.len();
        let chosen: Vec<usize> = match &self.region {
            Region::All => vertices.collect(),
            Region::Edge(edge) => edge_of(mesh, start, edge.outward()),
            Region::Corner(a, b) => {
                ensure(a.outward().dot(b.outward()) == 0.0, "those edges do not meet")?;
                corner_of(mesh, start, a.outward(), b.outward())
            }
            Region::Box(region) => vertices.filter(|&v| region.contains(start[v])).collect(),
            Region::Painted(channel) => {
                let paint = painted(mesh, self.paint_set(mesh, *channel), *channel)?;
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

fn outermost(points: &[Vec2], outward: Vec2) -> Vec<usize> {
    let farthest = points.iter().map(|point| point.dot(outward)).fold(f32::MIN, f32::max);
    (0..points.len()).filter(|&vertex| points[vertex].dot(outward) >= farthest - 1e-4).collect()
}

/// The vertices along one side of the texture coordinates, if those have such a side.
fn mapped_edge(mesh: &Mesh, start: &[Vec3], outward: Vec2) -> Option<Vec<usize>> {
    let uvs = texture_coordinates(mesh)?;
    let chosen = outermost(&uvs, outward);
    let span = Aabb::from_points(uvs.iter().map(|uv| uv.extend(0.0))).size().max_element();
    let length = Aabb::from_points(chosen.iter().map(|&vertex| start[vertex])).diagonal();
    let size = Aabb::from_points(start.iter().copied()).diagonal();
    (span >= SWATCH || (length >= SHORTEST_EDGE * size && 2 * chosen.len() <= uvs.len()))
        .then_some(chosen)
}

/// The scene's directions for u and v, of cloth that has no texture coordinates to go by.
fn axes(start: &[Vec3]) -> [Vec3; 2] {
    let size = Aabb::from_points(start.iter().copied()).size();
    match size.y < 0.1 * size.z {
        true => [Vec3::X, Vec3::Z],
        false => [if size.x < 0.5 * size.z { Vec3::NEG_Z } else { Vec3::X }, Vec3::NEG_Y],
    }
}

fn edge_of(mesh: &Mesh, start: &[Vec3], outward: Vec2) -> Vec<usize> {
    mapped_edge(mesh, start, outward).unwrap_or_else(|| {
        let (surface, [u, v]) = (Welded::new(start, &mesh.triangles()), axes(start));
        let mut is_chosen = vec![false; start.len()];
        for vertex in side(start, &surface.triangles, outward.x * u + outward.y * v) {
            is_chosen[vertex as usize] = true;
        }
        (0..start.len()).filter(|&vertex| is_chosen[surface.firsts[vertex] as usize]).collect()
    })
}

fn corner_of(mesh: &Mesh, start: &[Vec3], a: Vec2, b: Vec2) -> Vec<usize> {
    let uvs = texture_coordinates(mesh).filter(|_| mapped_edge(mesh, start, a).is_some());
    let [u, v] = axes(start);
    let projected = || start.iter().map(|at| Vec2::new(at.dot(u), at.dot(v))).collect();
    outermost(&uvs.unwrap_or_else(projected), a + b)
}

fn painted(mesh: &Mesh, set: usize, channel: Paint) -> Result<Vec<f32>> {
    let parts = || mesh.primitives.iter().map(|primitive| primitive.geometry());
    ensure(parts().any(|part| !part.colors.is_empty()), "the mesh has no vertex colours")?;
    let missing = format_args!("the mesh has no colour set {set}");
    ensure(parts().any(|part| set < part.colors.len()), missing)?;
    let paint = parts().flat_map(|part| {
        let at = move |vertex: usize| Some(part.colors.get(set)?.get(vertex)?[channel as usize]);
        (0..part.positions.len()).map(move |vertex| at(vertex).unwrap_or(0.0).clamp(0.0, 1.0))
    });
    Ok(paint.collect())
}
