//! Panels that are cut on the fold or in pairs, and the names that their halves get.

use glam::{Affine3A, Vec2, Vec3};

use crate::error::{Error, Result};
use crate::panel::{Edge, Panel};
use crate::placement::{Facing, Placement, Side};

/// How far a fold may stray from a straight line, in metres.
const STRAIGHT: f32 = 1e-3;

impl Panel {
    /// The whole of a panel that is cut on the fold. Each other edge becomes two, such as `left_hem`
    /// and `right_hem`. Left is the wearer's, so it depends on the placement at the time.
    ///
    /// # Errors
    /// There is no such edge, or it is not straight.
    pub fn unfolded(self, fold: &str) -> Result<Self> {
        let index = self.named(fold)?[0];
        let (from, to) = (self.edges[index].at(0.0), self.edges[index].at(1.0));
        let across = (to - from).perp().normalize_or_zero();
        let is_on_it = |point: &Vec2| (point - from).dot(across).abs() < STRAIGHT;
        if across == Vec2::ZERO || !self.edges[index].points.iter().all(is_on_it) {
            return Err(Error::on_edge(&self.name, fold, "a fold must be straight"));
        }
        let mut drawn = self.edges.clone();
        drawn.rotate_left(index);
        drawn.remove(0);
        let reflected = drawn.iter().rev().map(|edge| Edge {
            points: edge
                .points
                .iter()
                .rev()
                .map(|&at| from + (at - from).reflect(across))
                .collect(),
            ..edge.clone()
        });
        let sides = [1.0, -1.0].map(|way| Side::of(way * across.x * self.placement.leftward()));
        let label = |side: Side| move |edge: Edge| Edge { name: side.label(&edge.name), ..edge };
        let edges =
            drawn.iter().cloned().map(label(sides[0])).chain(reflected.map(label(sides[1])));
        Ok(Self { edges: Self::new(&self.name, edges.collect())?.edges, ..self })
    }

    /// This panel for the wearer's left, and its mirror image for the right. They are named as in
    /// `left_sleeve` and `right_sleeve`.
    pub fn pair(self) -> [Self; 2] {
        Side::BOTH.map(|side| {
            let mut panel = Self { name: side.label(&self.name), side: Some(side), ..self.clone() };
            let flip = Affine3A::from_scale(Vec3::new(side.sign(), 1.0, 1.0));
            panel.placement = match self.placement {
                Placement::On(part, facing) => Placement::On(part.on(side), facing),
                Placement::At(map, part) => {
                    Placement::At(flip * map * flip, part.map(|it| it.on(side)))
                }
            };
            if side == Side::Right {
                panel
                    .edges
                    .iter_mut()
                    .flat_map(|edge| &mut edge.points)
                    .for_each(|at| at.x = -at.x);
                panel.grain = -panel.grain;
                panel.reverse();
            }
            panel
        })
    }
}

impl Placement {
    /// 1 if the panel's +x is the wearer's left, and −1 if it is the right.
    fn leftward(self) -> f32 {
        match self {
            Self::On(_, Facing::Back) => -1.0,
            Self::On(..) => 1.0,
            Self::At(map, _) => map.matrix3.x_axis.x.signum(),
        }
    }
}

/// The index of `name`, or else those of its left and right.
pub(crate) fn find<'a>(
    name: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Option<Vec<usize>> {
    let index = |name: &str| names.clone().position(|known| known == name);
    let halves = || Side::BOTH.iter().map(|side| index(&side.label(name))).collect();
    index(name).map(|only| vec![only]).or_else(halves)
}
