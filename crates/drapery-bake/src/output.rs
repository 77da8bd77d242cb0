//! The scene that a bake ends with, and what was measured on it.

use std::sync::Arc;

use drapery_cloth as cloth;
use drapery_gltf::{Track, Writer};
use drapery_scene::{Clip, Scene};

use super::clip::BakedClip;

/// The result of a [`Bake`](crate::Bake).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Baked {
    /// The last frame, finished. Any motion is in the cloth's morph targets or bones.
    pub scene: Scene,
    /// All the time that was simulated, in seconds.
    pub simulated_seconds: f64,
    /// Whether the cloth ended at rest.
    pub settled: bool,
    /// The strain and the crossings of the last frame, as it was simulated.
    pub report: cloth::Report,
    /// Pairs of triangles that cross in the finished cloth, with solids or with itself.
    pub crossings: usize,
    /// The vertices of the finished cloth.
    pub vertices: usize,
    /// Its triangles.
    pub triangles: usize,
    /// How well the motion plays back: the first of `clips`, or `None` for a still.
    pub playback: Option<Playback>,
    /// The same for each clip that was simulated.
    pub clips: Vec<Playback>,
    /// What went less well than it should have.
    pub warnings: Vec<String>,
    /// What keeps the models' own clips moving the cloth's shape keys.
    pub(crate) keys: Vec<(Arc<Clip>, Vec<Track>)>,
    pub(crate) motion: Vec<BakedClip>,
    /// `scene` where the models had it, if the stage was recentred.
    pub(crate) put_back: Option<Scene>,
}

/// Compressed motion, measured against the frames that it was made from.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Playback {
    /// The name of the animation that holds it.
    pub clip: String,
    /// Its length in seconds.
    pub seconds: f32,
    /// The most morph targets that any cloth uses in it.
    pub targets: usize,
    /// The bones of all the cloth, if the motion is written as a skin.
    pub bones: usize,
    /// Whether its end blends into its start.
    pub loops: bool,
    /// The root mean square error over all frames and vertices of the worst cloth, in metres.
    pub rms_error: f32,
    /// The largest error of any vertex in any frame, in metres.
    pub max_error: f32,
    /// The frames in which cloth crosses a solid.
    pub crossing_frames: usize,
}

impl Baked {
    /// A writer of the scene and its motion. A scene that was [recentred](drapery_stage::Stage::recentre) is written
    /// where its models were.
    pub fn writer(&self) -> Writer<'_> {
        let scene = self.put_back.as_ref().unwrap_or(&self.scene);
        let writer = self
            .keys
            .iter()
            .fold(Writer::new(scene), |it, (clip, tracks)| it.extend_clip(clip, tracks.clone()));
        self.motion.iter().fold(writer, |writer, clip| clip.add_to(writer))
    }
}
