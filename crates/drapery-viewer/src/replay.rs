//! Showing how the garments on a stage were sewn, one after another, before they settle.

use drapery_geom::smooth_normals;
use drapery_scene::{Entity, Scene, Visibility};
use drapery_stage::Stage;
use glam::Vec3;

use super::Viewer;

/// The seconds that each garment takes.
const SECONDS: f32 = 2.5;

#[derive(Clone, Copy)]
pub(crate) struct Replay {
    pub seconds: f32,
    /// Held as a pointer, so that a program that never sews links none of it.
    pub scene: fn(&Stage, f32) -> Scene,
    length: f32,
}

impl Replay {
    /// `None` once it has ended.
    pub fn after(self, seconds: f32) -> Option<Self> {
        Some(Self { seconds: self.seconds + seconds, ..self }).filter(|it| it.seconds < it.length)
    }
}

impl Viewer {
    /// Shows each [sewn](Stage::sew) garment closing round its body, while the cloth waits. Taking
    /// hold of cloth cuts that short.
    pub fn replay_sewing(&mut self) {
        let length = SECONDS * garments(&self.stage).count() as f32;
        self.picture.replay = Replay { seconds: 0.0, scene, length }.after(0.0);
    }

    /// Whether the [sewing](Self::replay_sewing) is being shown.
    pub fn is_replaying(&self) -> bool {
        self.picture.replay.is_some()
    }
}

fn garments(stage: &Stage) -> impl Iterator<Item = (Entity, &[Vec<Vec3>])> {
    stage.cloths().filter_map(|cloth| Some((cloth, stage.sewing_history(cloth)?)))
}

/// A copy of the scene as it was at some moment, so that nothing saved ever has open seams.
fn scene(stage: &Stage, seconds: f32) -> Scene {
    let mut scene = stage.scene().clone();
    for (turn, (garment, history)) in garments(stage).enumerate() {
        let shown = match seconds / SECONDS - turn as f32 {
            ..0.0 => scene.set_visibility(garment, Visibility::Hidden),
            share @ ..1.0 => {
                let place = share * (history.len() - 1) as f32;
                let [from, to] = [place.floor(), place.ceil()].map(|it| &history[it as usize]);
                let points = from
                    .iter()
                    .zip(to)
                    .map(|(a, b)| a.lerp(*b, place.fract()) / stage.unit().metres());
                lay(&mut scene, garment, &Vec::from_iter(points))
            }
            _ => Ok(()),
        };
        shown.expect("a stage's cloth is in its scene, and its history is finite");
    }
    scene
}

fn lay(
    scene: &mut Scene,
    garment: Entity,
    points: &[Vec3],
) -> Result<(), drapery_scene::SceneError> {
    let Some(mesh) = scene.mesh(garment) else { return Ok(()) };
    let (count, normals, mut first) =
        (mesh.primitives.len(), smooth_normals(points, &mesh.triangles()), 0);
    for primitive in 0..count {
        first += scene.edit_vertices(garment, primitive, |places, directions| {
            places.copy_from_slice(&points[first..first + places.len()]);
            directions.copy_from_slice(&normals[first..first + places.len()]);
            places.len()
        })?;
    }
    Ok(())
}
