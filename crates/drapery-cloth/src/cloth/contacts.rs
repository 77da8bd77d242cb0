//! What the cloth touches and crosses, and what that costs.

use super::Cloth;
use crate::error::{Error, check_index};
use crate::solver::contact::marks::{TOUCHES_CLOTH, TOUCHES_COLLIDER};
use crate::stats::{Stats, Step, Stopwatch};

/// What a vertex met in the last frame. Where several apply, the latest in this list counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Touch {
    /// Nothing.
    Free,
    /// A collider pushed it.
    Collider,
    /// Other cloth pushed it.
    Cloth,
    /// It is at a crossing or inside a collider, and is being untangled.
    Crossed,
}

impl Cloth {
    /// Says which of two pieces is the outer one where they cross: that of the higher `layer`. Pieces
    /// start in layer 0, and between equals the smaller overlap gives way.
    ///
    /// # Errors
    /// There is no such piece.
    pub fn set_layer(&mut self, piece: usize, layer: i32) -> Result<(), Error> {
        check_index("piece", piece, self.pieces.len())?;
        if std::mem::replace(&mut self.pieces[piece].layer, layer) != layer {
            self.untangler = Default::default();
            self.wake();
        }
        Ok(())
    }

    /// What each vertex touches.
    pub fn touches(&self) -> impl ExactSizeIterator<Item = Touch> {
        self.frame.model.vertices.iter().map(|vertex| {
            match self.state.marks[vertex.particle as usize] {
                _ if self.untangler.is_crossed(vertex.particle) => Touch::Crossed,
                marks if marks & TOUCHES_CLOTH != 0 => Touch::Cloth,
                marks if marks & TOUCHES_COLLIDER != 0 => Touch::Collider,
                _ => Touch::Free,
            }
        })
    }

    /// Times and counts for each step of the last frame simulated.
    pub fn stats(&self) -> Stats {
        let mut stats = self.stats;
        (stats.substeps, stats.crossings) = (self.substeps(), self.untangler.crossings());
        stats.times[Step::Untangling as usize] = self.untangling_time;
        stats
    }

    /// Tells the next frame how to undo the crossings in `state`.
    pub(super) fn untangle(&mut self) {
        let mut watch = Stopwatch::start();
        if self.watch.is_dozing(self.state.frame) {
            self.untangler.take_a_last_look();
        }
        if self.untangler.run(&mut self.frame, &mut self.state, &|piece| self.pieces[piece].layer) {
            self.watch.disturb(self.frames);
            self.frame.air.calm = 0.0;
        }
        watch.lap(Step::Untangling);
        self.untangling_time = watch.stats.time(Step::Untangling);
    }
}
