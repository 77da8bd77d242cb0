//! One flat piece of a garment.

use drapery_cloth::Fabric;
use glam::Vec2;

use crate::error::{Error, Result, list};
use crate::placement::{Facing, Part, Placement, Side};

/// The farthest that a point may be from a panel's origin, in metres.
const FARTHEST: f32 = 100.0;
/// The least area of a panel, in m²: a square of 3 mm.
const LEAST_AREA: f32 = 1e-5;
const MOST_EDGES: usize = 1000;

/// A flat piece of cloth inside a loop of named edges. Its outline is the sewing line.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Panel {
    /// What seams and messages call it.
    pub name: String,
    /// Where it starts.
    pub placement: Placement,
    /// The warp's angle from the panel's vertical, anticlockwise in radians.
    pub grain: f32,
    /// `None` is the garment's own.
    pub fabric: Option<Fabric>,
    /// Which of a [pair](Self::pair) it is. On the trunk, it starts on that side of the middle.
    pub side: Option<Side>,
    /// Anticlockwise, each ending where the next starts.
    pub(crate) edges: Vec<Edge>,
}

/// A stretch of a panel's outline.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Edge {
    /// What seams and messages call it.
    pub name: String,
    /// What it is kept to while the garment is sewn.
    pub hold: Option<Hold>,
    /// The share of its length that elastic draws it in to; 1 if it has none.
    pub(crate) elastic: f32,
    /// The curve, as short straight steps.
    pub(crate) points: Vec<Vec2>,
}

/// A place on the body that an edge is kept to, until the garment can hold itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hold {
    /// No lower than the waist.
    Waist,
    /// No lower than the armpits.
    Chest,
    /// No farther out along the shoulder than it need be.
    Neck,
}

impl Edge {
    /// An edge through these points, with no elastic.
    pub fn new(name: impl Into<String>, points: Vec<Vec2>) -> Self {
        Self { name: name.into(), hold: None, elastic: 1.0, points }
    }

    /// The curve, as short straight steps.
    pub fn points(&self) -> &[Vec2] {
        &self.points
    }

    /// Its length as it is cut.
    pub fn length(&self) -> f32 {
        self.points.windows(2).map(|step| step[0].distance(step[1])).sum()
    }

    /// The share of its length that elastic draws it in to; 1 if it has none.
    pub fn elastic(&self) -> f32 {
        self.elastic
    }

    /// The point at this share of its length.
    pub fn at(&self, share: f32) -> Vec2 {
        let mut left = share * self.length();
        for step in self.points.windows(2) {
            let length = step[0].distance(step[1]);
            if left < length {
                return step[0].lerp(step[1], left / length);
            }
            left -= length;
        }
        self.points.last().copied().unwrap_or_default()
    }
}

impl Panel {
    /// A panel in front of the torso. Its edges may run either way round, and each must end where
    /// the next starts.
    ///
    /// # Errors
    /// Two edges have one name, the outline has a gap or no area, or a point is out of range.
    pub fn new(name: impl Into<String>, edges: Vec<Edge>) -> Result<Self> {
        let placement = Placement::On(Part::Torso, Facing::Front);
        let mut panel =
            Self { name: name.into(), placement, grain: 0.0, fabric: None, side: None, edges };
        panel.validate()?;
        if panel.area() < 0.0 {
            panel.reverse();
        }
        Ok(panel)
    }

    /// The same panel, starting somewhere else.
    #[must_use]
    pub fn placed(self, placement: Placement) -> Self {
        Self { placement, ..self }
    }

    /// Its edges, anticlockwise.
    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    /// The points of all its edges in turn.
    pub fn outline(&self) -> impl Iterator<Item = Vec2> + Clone {
        self.edges.iter().flat_map(|edge| edge.points.iter().copied())
    }

    /// In m².
    pub fn area(&self) -> f32 {
        signed_area(&self.edges)
    }

    /// Has elastic draw an edge in to a `share` of its length, from 0.2 to 1. The edge can still
    /// stretch to the whole of it.
    ///
    /// # Errors
    /// There is no such edge, or the share is out of range.
    pub fn set_elastic(&mut self, edge: &str, share: f32) -> Result<()> {
        if !(0.2..=1.0).contains(&share) {
            let cause = format_args!("elastic draws it in to 0.2 to 1 of its length, not {share}");
            return Err(Error::on_edge(&self.name, edge, cause));
        }
        self.named(edge)?.into_iter().for_each(|index| self.edges[index].elastic = share);
        Ok(())
    }

    /// The edge of this name, or else the left and the right that it was unfolded into.
    pub(crate) fn named(&self, name: &str) -> Result<Vec<usize>> {
        let names = || self.edges.iter().map(|edge| edge.name.as_str());
        crate::mirror::find(name, names()).ok_or_else(|| {
            Error::in_panel(
                &self.name,
                format_args!("no edge is `{name}`; it has {}", list(names())),
            )
        })
    }

    pub(crate) fn reverse(&mut self) {
        self.edges.reverse();
        self.edges.iter_mut().for_each(|edge| edge.points.reverse());
    }

    fn validate(&self) -> Result<()> {
        if self.edges.len() > MOST_EDGES {
            return Err(Error::in_panel(
                &self.name,
                format_args!("it has over {MOST_EDGES} edges"),
            ));
        }
        for (index, edge) in self.edges.iter().enumerate() {
            let refuse = |cause: &str| Err(Error::on_edge(&self.name, &edge.name, cause));
            let next = &self.edges[(index + 1) % self.edges.len()];
            let ends = edge.points.last().zip(next.points.first());
            if !edge.points.iter().all(|point| point.length() <= FARTHEST) {
                return refuse("a point is not a number, or is over 100 m away");
            } else if self.edges[..index].iter().any(|earlier| earlier.name == edge.name) {
                return refuse("another edge has that name");
            } else if !ends.is_some_and(|(end, start)| end.distance(*start) < 1e-4) {
                return refuse("it does not end where the next edge starts");
            }
        }
        match self.area().abs() < LEAST_AREA {
            true => Err(Error::in_panel(&self.name, "it has next to no area; check the unit")),
            false => Ok(()),
        }
    }
}

/// Positive if the loop runs anticlockwise.
pub(crate) fn signed_area(edges: &[Edge]) -> f32 {
    let steps = edges.iter().flat_map(|edge| edge.points.windows(2));
    (0.5 * steps.map(|step| step[0].as_dvec2().perp_dot(step[1].as_dvec2())).sum::<f64>()) as f32
}
