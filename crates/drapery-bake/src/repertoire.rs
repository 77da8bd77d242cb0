//! Several of a model's clips, each simulated from the same settled cloth.

use std::num::NonZeroUsize;
use std::sync::{Arc, mpsc};

use drapery_cloth::{FRAME, Solver};
use drapery_scene::{
    Aabb, Channel, Clip, Entity, NodeProperty, Player, Repeat, SceneError, Target,
};
use drapery_stage::{Floor, Result, Snapshot, Stage, ensure};
use rayon::prelude::*;

use super::group::Group;
use super::recording::{Recording, playing_models};
use super::timeline::{LEAD_IN, Take, Timeline, edit_players, frames};
use super::{Bake, Motion, Progress};

/// The seconds over which the model eases from its own pose into a clip's first.
const EASE_IN: f32 = 0.5;
/// The seconds that the cloth then has to settle, or to fall into a loop's rhythm.
const RUN_IN: f32 = 1.5;
/// A clip loops if no joint ends more than this many radians from how it began.
const LOOP_ANGLE: f32 = 0.1;
/// A clip starts at rest if its joints move at less than this share of their top speed at first.
const SLOW_START: f32 = 0.25;
/// How many of a clip's poses the floor is kept under.
const FLOOR_POSES: usize = 8;

pub(crate) struct Repertoire<'a> {
    pub bake: &'a Bake,
    pub root: Entity,
    pub clips: &'a [Arc<Clip>],
    pub groups: &'a [Group],
}

impl Repertoire<'_> {
    /// Stands the model as its file has it, and holds the others still.
    pub fn prepare(stage: &mut Stage, member: Entity, clips: &[Arc<Clip>]) -> Result<Entity> {
        let copy = stage.scene().instantiation(member).ok_or(SceneError::NoModel(member))?;
        for (index, clip) in clips.iter().enumerate() {
            let is_in = |list: &[Arc<Clip>]| list.iter().any(|it| Arc::ptr_eq(it, clip));
            ensure(
                is_in(&copy.model().clips),
                format_args!("the model has no clip \"{}\"", clip.name),
            )?;
            ensure(
                !is_in(&clips[..index]),
                format_args!("the clip \"{}\" is listed twice", clip.name),
            )?;
        }
        let root = copy.root();
        Recording::check_room(
            stage,
            clips.iter().map(|clip| frames(clip.duration().min(1e6))).sum(),
        )?;
        edit_players(stage, &playing_models(stage), Player::pause)?;
        stage.player_mut(root)?.stop();
        stage.step(0.0).map(|_| root)
    }

    /// The take in which the cloth settles, then one for each clip. The stage is left settled.
    pub async fn play(
        &self,
        stage: &mut Stage,
        progress: &mut impl FnMut(Progress),
    ) -> Result<Vec<Take>> {
        let still = Bake {
            seconds: Some(self.bake.settle.unwrap_or(LEAD_IN)),
            settle: None,
            motion: Motion::Still,
            ..*self.bake
        };
        let settling =
            Timeline::new(&still, stage, 0.0)?.play(stage, self.groups, &mut |_| ()).await?;
        let (settled, mut done) = (stage.snapshot(), 0.0);
        let total = Some(self.clips.iter().map(|clip| clip.duration() + FRAME).sum());
        let mut report = |clip: &Clip| {
            done += clip.duration() + FRAME;
            progress(Progress::Simulating { seconds: done, total });
        };

        let mut takes = vec![settling];
        let is_on_cpu = stage.simulation().is_some_and(|cloth| cloth.solver() == Solver::Cpu);
        if is_on_cpu && stage.settings().threads.is_none() && !cfg!(target_family = "wasm") {
            takes.extend(self.play_abreast(&settled, report)?);
        } else {
            for clip in self.clips {
                takes.push(self.play_one(stage, &settled, clip).await?);
                report(clip);
            }
            stage.restore(&settled)?;
        }
        Ok(takes)
    }

    /// A garment is too small to share between cores, so each core takes a clip.
    fn play_abreast(&self, settled: &Snapshot, report: impl FnMut(&Clip)) -> Result<Vec<Take>> {
        let (finished, news) = mpsc::channel();
        let play = move |clip| {
            let mut stage = Stage::new();
            stage.restore(settled)?;
            stage.configure(|settings| settings.threads = Some(NonZeroUsize::MIN))?;
            let settled = stage.snapshot();
            let take = pollster::block_on(self.play_one(&mut stage, &settled, clip));
            _ = finished.send(&**clip);
            take
        };
        let mut takes = Ok(Vec::new());
        rayon::in_place_scope(|scope| {
            let takes = &mut takes;
            scope
                .spawn(move |_| *takes = self.clips.par_iter().with_max_len(1).map(play).collect());
            // On one of the pool's own threads, waiting here could leave none to do the work.
            if rayon::current_thread_index().is_none() {
                news.iter().for_each(report);
            }
        });
        takes
    }

    async fn play_one(
        &self,
        stage: &mut Stage,
        settled: &Snapshot,
        clip: &Arc<Clip>,
    ) -> Result<Take> {
        stage.restore(settled)?;
        self.lower_floor(stage, clip)?;
        let player = stage.player_mut(self.root)?;
        (player.speed, player.repeat) = (0.0, Repeat::Loop);
        player.cross_fade(clip, EASE_IN);
        for _ in 0..=frames(EASE_IN) {
            stage.step_unseen().await?;
        }
        stage.player_mut(self.root)?.speed = 1.0;

        let is_loop = self.bake.motion == Motion::Loop || loops(clip);
        let (motion, seconds, settle) = match clip.duration() {
            0.0 => (Motion::Still, Some(RUN_IN), None),
            _ if is_loop && !starts_at_rest(clip) => (Motion::Loop, None, Some(0.0)),
            _ => (Motion::Once, None, None),
        };
        let bake = Bake { motion, seconds, settle, ..*self.bake };
        let timeline = Timeline::new(&bake, stage, RUN_IN)?;
        let mut take = timeline.play(stage, self.groups, &mut |_| ()).await?;
        // An attack is played from a standstill, so its cloth starts at rest and ends so too.
        if let Some(recording) =
            take.recording.as_mut().filter(|_| is_loop && motion == Motion::Once)
        {
            recording.return_to_start();
        }
        // A clip of no length is a pose.
        if take.recording.is_none() {
            take.recording.insert(Recording::new(self.groups, false)).add(
                stage,
                self.groups,
                &[self.root],
            )?;
        }
        Ok(Take { frames: take.frames + frames(EASE_IN) + 1, ..take })
    }

    /// A body that swims, or sinks a little as it lies down, must not leave its clothes on the floor.
    fn lower_floor(&self, stage: &mut Stage, clip: &Clip) -> Result<()> {
        let Some(level) = stage.floor_level().filter(|_| stage.floor() == Floor::Lowest) else {
            return Ok(());
        };
        let (mut scene, mut body) = (stage.scene().clone(), Aabb::EMPTY);
        for pose in 0..=FLOOR_POSES {
            scene.apply_clip(
                self.root,
                clip,
                clip.duration() * pose as f32 / FLOOR_POSES as f32,
            )?;
            let skinned =
                scene.subtree_drawables(self.root).filter(|it| !it.joint_matrices().is_empty());
            body = skinned.fold(body, |body, part| body.merge(part.bounds()));
        }
        stage.set_floor(Floor::At(level.min(body.min().y)))
    }
}

/// Whether a clip ends in the pose that it began in, wherever it has travelled to.
fn loops(clip: &Clip) -> bool {
    let duration = clip.duration();
    let returns = |Channel { target, curve }: &Channel| match (
        target,
        curve.sample_rotation(0.0),
        curve.sample_rotation(duration),
    ) {
        (Target::Node(_, NodeProperty::Rotation), Some(first), Some(last)) => {
            first.angle_between(last) < LOOP_ANGLE
        }
        _ => true,
    };
    clip.channels.iter().all(returns)
}

/// Whether a clip is an action that begins and ends at a standstill, and not a gait.
fn starts_at_rest(clip: &Clip) -> bool {
    [NodeProperty::Rotation, NodeProperty::Translation].into_iter().all(|property| {
        let speed = |frame: usize| {
            let [from, to] = [frame, frame + 1].map(|it| it as f32 * FRAME);
            let change = |Channel { curve, .. }: &Channel| match curve
                .sample_rotation(from)
                .zip(curve.sample_rotation(to))
            {
                Some((from, to)) => from.angle_between(to),
                None => curve.sample(from).zip(curve.sample(to)).map(|(a, b)| (a - b).abs()).sum(),
            };
            let channels = clip.channels.iter();
            channels
                .filter(|it| matches!(it.target, Target::Node(_, own) if own == property))
                .map(change)
                .sum()
        };
        let speeds: Vec<f32> = (0..frames(clip.duration()).max(1)).map(speed).collect();
        speeds[0].max(speeds[speeds.len() - 1])
            <= SLOW_START * speeds.iter().copied().fold(0.0, f32::max)
    })
}
