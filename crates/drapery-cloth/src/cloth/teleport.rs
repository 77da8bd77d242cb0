//! Jumps that the cloth does not feel, for cuts and seeks in an animation.

use glam::Vec3;

use super::Cloth;
use crate::colliders::Colliders;
use crate::error::{Error, check_point};

use crate::solver::holds::Kind;
use crate::solver::schedule::FRAME;

impl Cloth {
    /// Moves the cloth with no time passing. `carry` is given each vertex's number, position and
    /// velocity, and returns the last two anew. Pins, leashes and `colliders` arrive at once.
    ///
    /// This waits for the GPU solver. A browser cannot, so there the frames in flight are lost.
    ///
    /// # Errors
    /// `carry` returned something that is not finite.
    pub fn teleport(
        &mut self,
        colliders: &Colliders,
        carry: impl Fn(usize, Vec3, Vec3) -> (Vec3, Vec3),
    ) -> Result<(), Error> {
        #[cfg(not(target_family = "wasm"))]
        self.wait_for_solver();
        let (model, mut state) = (&self.frame.model, self.state.clone());
        for (index, vertex) in model.vertices.iter().enumerate().filter(|it| !it.1.stray) {
            let particle = vertex.particle as usize;
            let position = model.origin + self.state.positions[particle];
            let (position, velocity) = carry(index, position, self.state.velocities[particle]);
            check_point("a position", position)?;
            check_point("a velocity", velocity)?;
            (state.positions[particle], state.velocities[particle]) =
                (position - model.origin, velocity);
        }
        for (&(particle, kind), hold) in &mut self.frame.holds.all {
            if !matches!(kind, Kind::Grab(_)) {
                // As if it had come at its particle's speed, so that the next frame is no jolt.
                hold.from = hold.goal - FRAME * state.velocities[particle as usize];
                hold.to = hold.goal;
            }
        }
        self.frame.obstacles.head_for(colliders, 1, 0.0);
        // How far colliders may move in the next frame depends on it.
        self.frame.follow_drift(&state);
        self.state = state;
        self.restart();
        Ok(())
    }
}
