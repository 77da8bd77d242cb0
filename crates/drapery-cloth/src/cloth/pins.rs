//! Pins and leashes.

use glam::Vec3;

use super::Cloth;
use crate::error::{Error, check, check_index, check_point};
use crate::solver::holds::Kind;

impl Cloth {
    /// Pins a vertex at `target`, or moves its pin there.
    ///
    /// The vertex travels there over the next step, through anything in the way. If that
    /// would be too fast for the cloth to follow, it is pulled as by a grab until it arrives.
    ///
    /// # Errors
    /// There is no such vertex, or the target is not finite.
    pub fn pin(&mut self, vertex: usize, target: Vec3) -> Result<(), Error> {
        self.hold(vertex, Kind::Pin, target, 0.0)
    }

    /// Lets a vertex move freely within `slack` metres of `anchor`, or a cell farther if snagged.
    /// With the anchor on a skinned pose, this keeps a garment on its character.
    ///
    /// # Errors
    /// There is no such vertex, the anchor is not finite, or the slack is negative.
    pub fn leash(&mut self, vertex: usize, anchor: Vec3, slack: f32) -> Result<(), Error> {
        check("slack", slack, 0.0..=1e6)?;
        self.hold(vertex, Kind::Leash, anchor, slack)
    }

    /// Removes a vertex's pin and leash, and returns whether it had either.
    pub fn unpin(&mut self, vertex: usize) -> bool {
        let Some(vertex) = self.frame.model.vertices.get(vertex) else { return false };
        let removed = [Kind::Pin, Kind::Leash]
            .map(|kind| self.frame.holds.remove((vertex.particle, kind)))
            .contains(&true);
        if removed {
            self.wake();
        }
        removed
    }

    /// Each pinned vertex with its target. Vertices that share a position share a pin.
    pub fn pins(&self) -> impl Iterator<Item = (usize, Vec3)> {
        self.frame.model.vertices.iter().enumerate().filter(|(_, vertex)| !vertex.stray).filter_map(
            |(index, vertex)| {
                let hold = self.frame.holds.all.get(&(vertex.particle, Kind::Pin))?;
                Some((index, self.frame.model.origin + hold.goal))
            },
        )
    }

    pub(super) fn hold(
        &mut self,
        vertex: usize,
        kind: Kind,
        target: Vec3,
        slack: f32,
    ) -> Result<(), Error> {
        check_index("vertex", vertex, self.positions.len())?;
        check_point("the target", target)?;
        let particle = self.frame.model.vertices[vertex].particle;
        let start = self.state.positions[particle as usize];
        if self.frame.holds.set((particle, kind), start, target - self.frame.model.origin, slack) {
            self.wake();
        }
        Ok(())
    }
}
