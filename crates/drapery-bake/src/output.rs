//! The scene that a bake ends with, and what was measured on it.

use std::sync::Arc;

use drapery_cloth::{self as cloth, FRAME};
use drapery_gltf::Writer;
use drapery_scene::{Entity, Mesh, NodeProperty, Scene, SceneError, WorldTriangles};
use drapery_stage::{Error, Result, Stage};
use glam::Vec3;

use super::Bake;
use super::backdrops::Backdrops;
use super::clip::BakedClip;
use super::contact::Soup;
use super::piece::Piece;
use super::recording::{Pose, Recording};
use super::timeline::{Take, is_still};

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
    /// `scene` where the models had it, if the stage was recentred.
    put_back: Option<Scene>,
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
    /// A writer of the scene and its motion. A scene that was [recentred](Stage::recentre) is written
    /// where its models were.
    pub fn writer(&self) -> Writer<'_> {
        let scene = self.put_back.as_ref().unwrap_or(&self.scene);
        self.clip.iter().fold(Writer::new(scene), |writer, clip| clip.add_to(writer))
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
            put_back: None,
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
            None if is_finished(bake) => {
                let poses =
                    pieces.iter().map(|(cloth, it)| (*cloth, std::slice::from_ref(it.base())));
                let solids = Backdrops::new(bake, stage, &Vec::from_iter(poses), &[])?.last()?;
                baked.finish(bake, solids, &mut pieces)?;
            }
            None => {}
        }
        for (entity, piece) in &pieces {
            baked.put(bake, stage, *entity, piece)?;
        }
        if stage.origin() != Vec3::ZERO {
            baked.put_back = Some(put_back(bake, stage, baked.scene.clone())?);
        }
        Ok(baked)
    }

    fn animate(
        &mut self,
        bake: &Bake,
        stage: &Stage,
        pieces: &mut [(Entity, Piece)],
        Recording { mut cloths, moments, .. }: Recording,
    ) -> Result<()> {
        let poses = cloths.iter().map(|(&cloth, poses)| (cloth, &poses[..]));
        let backdrops = Backdrops::new(bake, stage, &Vec::from_iter(poses), &moments)?;
        for (entity, piece) in pieces.iter_mut() {
            let poses = cloths.entry(*entity).or_default();
            if bake.cloth_only {
                let world = stage.scene().world_matrix(*entity).unwrap_or_default();
                poses.iter_mut().for_each(|pose| pose.rebase(world));
            }
            piece.animate(poses, bake.most_targets);
        }
        if is_finished(bake) {
            self.finish(bake, backdrops.last()?, pieces)?;
        }
        for (entity, piece) in pieces.iter_mut() {
            piece.keep_clear(&cloths[&*entity], &backdrops)?;
        }

        let clip = match bake.cloth_only {
            true => BakedClip::new(&moments),
            false => BakedClip::in_step(stage, &moments)?,
        };
        let crosses = backdrops.map(|frame, solids| {
            let mut all = pieces.iter();
            all.any(|(e, piece)| piece.shows_through(frame, cloths[e][frame].world, solids))
        })?;
        let mut playback = Playback {
            clip: clip.name.clone(),
            seconds: clip.seconds(),
            crossing_frames: crosses.into_iter().filter(|&crosses| crosses).count(),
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

    fn finish(&mut self, bake: &Bake, solids: Soup, pieces: &mut [(Entity, Piece)]) -> Result<()> {
        let solids = Arc::new(solids);
        self.crossings = 0;
        for index in 0..pieces.len() {
            // Each cloth must also keep clear of the others, as finished so far.
            let (bounds, mut others) = (pieces[index].1.bounds(), WorldTriangles::default());
            let region = bounds.padded(bounds.diagonal() / 2.0 + bake.thickness.unwrap_or(0.0));
            for (_, other) in pieces[..index].iter().chain(&pieces[index + 1..]) {
                other.add_if_near(region, &mut others);
            }
            self.crossings += pieces[index].1.finish(bake, &Soup::adding(&solids, others))?;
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
}

fn is_finished(bake: &Bake) -> bool {
    bake.smooth || bake.thickness.is_some()
}

fn put_back(bake: &Bake, stage: &Stage, mut scene: Scene) -> Result<Scene> {
    if !bake.cloth_only {
        return stage.put_back(scene);
    }
    for cloth in Vec::from_iter(scene.roots()) {
        scene.set_position(cloth, scene.position(cloth).unwrap_or_default() + stage.origin())?;
    }
    Ok(scene)
}
