//! A held point comes toward the viewer to get over a solid.
//!
//! A hand keeps its distance from the camera. As that mostly looks down, a hem that is lifted also
//! moves away, and would go in under the table that it hangs from.

use drapery_scene::Ray;
use drapery_stage::Grab;
use glam::{Vec2, Vec3};

use super::Viewer;

/// The distances that are tried, as a step and a limit in half heights of the picture.
const STEP: f32 = 0.04;
const FARTHEST_DETOUR: f32 = 1.2;
/// The most that the hand comes nearer in one frame, and the room that it leaves, in the same.
const PACE: f32 = 0.2;
const ROOM: f32 = 0.05;
/// The hand looks this many half heights ahead of the pointer, to turn before it meets an edge.
const FORESIGHT: f32 = 0.15;
/// It looks farther up, since from under an overhang there is no straight way out.
const HEADROOM: f32 = 0.6;

impl Viewer {
    /// Brings a grab nearer if a solid lies between it and the point `at` of the picture, which is
    /// moving along `heading`.
    pub(crate) fn steer_round_solids(&mut self, grab: Grab, at: Vec2, heading: Vec2) {
        let held = self.stage.folds(grab.entity()).and_then(|it| it.get(grab.vertex()).copied());
        let Some((held, distance)) = held.zip(self.stage.grab_distance(grab)) else { return };
        let heading = heading.normalize_or_zero() * self.size.y / 2.0;
        let (ahead, above) =
            (at + FORESIGHT * heading, at + HEADROOM * heading.y.min(0.0) * Vec2::Y);
        let (rays, scale) =
            ([at, ahead, above].map(|it| self.ray(it)), self.view().half_height_at(distance));
        let is_clear = |nearer: &f32| {
            rays.iter().all(|ray| self.is_clear(held, ray.at(distance - nearer * scale)))
        };
        let detours = (0..=(FARTHEST_DETOUR / STEP) as u32).map(|step| step as f32 * STEP);
        if let Some(needed) = detours
            .take_while(|it| it * scale < distance / 2.0)
            .find(is_clear)
            .filter(|&it| it > 0.0)
        {
            self.stage.set_grab_distance(grab, distance - scale * (needed + ROOM).min(PACE));
        }
    }

    fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        let Some(direction) = (to - from).try_normalize() else { return true };
        let way = self.scene().raycast(Ray::new(from, direction)).within(from.distance(to));
        way.filter(|entity| !self.stage.is_cloth(entity)).any().is_none()
    }
}
