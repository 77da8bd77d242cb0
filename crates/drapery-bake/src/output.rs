//! The scene that a bake ends with, and what was measured on it.

use drapery_cloth::{self as cloth, FRAME};
use drapery_gltf::Writer;
use drapery_scene::{Entity, Mesh, NodeProperty, Scene, SceneError};
use drapery_stage::{Error, Result, Stage};
use rayon::prelude::*;

use super::Bake;
use super::clip::BakedClip;
use super::contact::{Backdrops, Soup};
use super::piece::Piece;
use super::recording::{Pose, Recording, without_cloth};
use super::timeline::{PATIENCE, Take, is_still};

/// Cloth that reaches no higher than this share of the model's height has slid off it.
const SLID_OFF: f32 = 0.2;

/// The result of a [`Bake`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Baked {
    /// The last frame, finished. Any motion is in the cloth's morph targets.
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
    /// How well the motion plays back; `None` for a still.
    pub playback: Option<Playback>,
    /// What went less well than it should have.
    pub warnings: Vec<String>,
    clip: Option<BakedClip>,
}

/// Compressed motion, measured against the frames that it was made from.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Playback {
    /// The name of the animation that holds it.
    pub clip: String,
    /// Its length in seconds.
    pub seconds: f32,
    /// The most morph targets that any cloth has.
    pub targets: usize,
    /// The root mean square error over all frames and vertices of the worst cloth, in metres.
    pub rms_error: f32,
    /// The largest error of any vertex in any frame, in metres.
    pub max_error: f32,
    /// The frames in which cloth crosses a solid.
    pub crossing_frames: usize,
}

impl Baked {
    /// A writer of the scene and its motion.
    pub fn writer(&self) -> Writer<'_> {
        self.clip.iter().fold(Writer::new(&self.scene), |writer, clip| clip.add_to(writer))
    }

    pub(crate) fn new(bake: &Bake, stage: &Stage, take: Take) -> Result<Self> {
        let report = stage.report().ok_or_else(|| Error::invalid("the cloth is gone"))?;
        let mut baked = Self {
            scene: if bake.cloth_only { Scene::new() } else { stage.scene().clone() },
            simulated_seconds: take.frames as f64 / f64::from(FRAME.recip().round()),
            settled: is_still(stage),
            report,
            crossings: report.collider_crossings + report.self_crossings,
            vertices: 0,
            playback: None,
            warnings: stage.simulation().map(|c| c.warnings().to_vec()).unwrap_or_default(),
            clip: None,
        };
        let mut pieces = Vec::new();
        for entity in stage.cloths() {
            let mesh = stage.scene().mesh(entity).ok_or(SceneError::NoMesh(entity))?;
            let poses =
                take.recording.as_ref().and_then(|r| r.cloths.get(&entity)?.last().cloned());
            let mut base = poses.unwrap_or_else(|| Pose::of(stage.scene(), entity));
            base.rebase(stage.scene().world_matrix(entity).unwrap_or_default());
            pieces.push((entity, Piece::still(mesh, base)));
        }
        match take.recording {
            Some(recording) => baked.animate(bake, stage, &mut pieces, recording)?,
            None => baked.finish(bake, stage, &mut pieces)?,
        }
        for (entity, piece) in &pieces {
            baked.put(bake, stage, *entity, piece)?;
        }
        baked.warn(stage, take.timed_out);
        Ok(baked)
    }

    fn animate(
        &mut self,
        bake: &Bake,
        stage: &Stage,
        pieces: &mut [(Entity, Piece)],
        Recording { mut cloths, backdrops: frames, .. }: Recording,
    ) -> Result<()> {
        let backdrops = Backdrops::new(frames.iter().map(|frame| &*frame.scene).collect());
        for (entity, piece) in pieces.iter_mut() {
            let poses = cloths.entry(*entity).or_default();
            if bake.cloth_only {
                let world = stage.scene().world_matrix(*entity).unwrap_or_default();
                poses.iter_mut().for_each(|pose| pose.rebase(world));
            }
            piece.animate(poses, bake.most_targets);
        }
        self.finish(bake, stage, pieces)?;
        pieces
            .iter_mut()
            .for_each(|(entity, piece)| piece.keep_clear(&cloths[&*entity], &backdrops));

        let clip = match bake.cloth_only {
            true => BakedClip::new(frames.len()),
            false => BakedClip::in_step(stage, &frames)?,
        };
        let crosses = |&frame: &usize| {
            backdrops.at(frame, |solids| {
                let mut all = pieces.iter();
                all.any(|(e, piece)| piece.shows_through(frame, cloths[e][frame].world, solids))
            })
        };
        let mut playback = Playback {
            clip: clip.name.clone(),
            seconds: clip.seconds(),
            crossing_frames: (0..frames.len()).into_par_iter().filter(crosses).count(),
            ..Playback::default()
        };
        let metres = stage.unit().metres();
        for (entity, piece) in &*pieces {
            let [rms, worst] = piece.errors(&cloths[entity]);
            playback.rms_error = playback.rms_error.max(rms * metres);
            playback.max_error = playback.max_error.max(worst * metres);
            playback.targets = playback.targets.max(piece.target_count());
        }
        (self.clip, self.playback) = (Some(clip), Some(playback));
        Ok(())
    }

    fn finish(&mut self, bake: &Bake, stage: &Stage, pieces: &mut [(Entity, Piece)]) -> Result<()> {
        if !bake.smooth && bake.thickness.is_none() {
            return Ok(());
        }
        // Each cloth must also keep clear of the others, as finished so far.
        let mut others = stage.scene().clone();
        self.crossings = 0;
        for (entity, piece) in pieces {
            let mesh = others.mesh(*entity).cloned().ok_or(SceneError::NoMesh(*entity))?;
            others.remove_mesh(*entity)?;
            self.crossings += piece.finish(bake, &Soup::of(&others))?;
            others.set_mesh(*entity, piece.mesh(&mesh)?)?;
        }
        Ok(())
    }

    /// Puts a finished cloth in the scene, and its weights in the clip.
    fn put(&mut self, bake: &Bake, stage: &Stage, cloth: Entity, piece: &Piece) -> Result<()> {
        let drawable = stage.scene().drawable(cloth).ok_or(SceneError::NoMesh(cloth))?;
        let (mut mesh, mut entity): (Mesh, _) = (piece.mesh(drawable.mesh())?, cloth);
        if bake.cloth_only {
            for (index, primitive) in mesh.primitives.iter_mut().enumerate() {
                primitive.material = drawable.material(index).clone();
                primitive.variants.clear();
            }
            entity = self.scene.spawn();
            self.scene.set_name(entity, stage.scene().name(cloth).unwrap_or_default())?;
            self.scene.set_matrix(entity, stage.scene().world_matrix(cloth).unwrap_or_default())?;
        }
        self.vertices +=
            mesh.primitives.iter().map(|p| p.geometry().positions.len()).sum::<usize>();
        self.scene.set_mesh(entity, mesh)?;
        match &mut self.clip {
            Some(clip) if piece.target_count() > 0 => {
                clip.add(entity, NodeProperty::MorphWeights, piece.weights())
            }
            _ => Ok(()),
        }
    }

    fn warn(&mut self, stage: &Stage, timed_out: bool) {
        let mut warn = |applies: bool, text: String| self.warnings.extend(applies.then_some(text));
        warn(timed_out, format!("the cloth was still moving after {PATIENCE} s, and was stopped"));
        let solids = without_cloth(stage).bounds();
        for entity in stage.cloths().filter(|&entity| stage.pins(entity).next().is_none()) {
            let fell =
                solids.zip(stage.scene().world_bounds(entity)).is_some_and(|(model, cloth)| {
                    cloth.max().y < model.min().y + SLID_OFF * model.size().y
                });
            let name = stage.scene().name(entity).unwrap_or("cloth");
            warn(fell, format!("\"{name}\" slid off; try a larger sheet or another position"));
        }
        let crossings = self.crossings;
        warn(crossings > 0, format!("the cloth crosses something in {crossings} places"));
        if let Some(Playback { targets, crossing_frames: frames, .. }) = self.playback {
            warn(targets == 0, "the cloth did not move, so it has no animation".to_owned());
            warn(frames > 0, format!("the model shows through the cloth in {frames} frames"));
        }
    }
}
