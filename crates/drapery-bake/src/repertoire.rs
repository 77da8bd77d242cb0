//! Several of a model's clips, each simulated from the same settled cloth.

use std::num::NonZeroUsize;
use std::sync::{Arc, mpsc};

use drapery_cloth::{FRAME, Solver};
use drapery_scene::{
    Aabb, Channel, Clip, Entity, NodeProperty, Player, Repeat, Scene, SceneError, Target,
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
/// The seconds after an action in which the cloth may fall back.
const RUN_OUT: f32 = 1.0;
/// A clip loops if no joint ends more than this many radians from how it began.
const LOOP_ANGLE: f32 = 0.1;
/// A clip starts at rest if its joints move at less than this share of their top speed at first.
const SLOW_START: f32 = 0.25;
/// A clip resizes the wearer if it scales a joint by more than this factor. Cloth cannot follow.
const RESIZING: f32 = 1.3;
/// A clip does not loop if the body ends higher or lower by this share of its size.
const LOOP_RISE: f32 = 0.03;
/// Into how many steps a clip is cut, to see where it takes the body.
const SURVEY_STEPS: usize = 16;

pub(crate) struct Repertoire<'a> {
    bake: &'a Bake,
    root: Entity,
    entries: Vec<Entry<'a>>,
    groups: &'a [Group],
}

/// A clip that is to be baked.
struct Entry<'a> {
    clip: &'a Arc<Clip>,
    /// The body's bounds at even steps through it.
    bodies: Vec<Aabb>,
}

impl<'a> Repertoire<'a> {
    /// Leaves out, with a warning, the clips that cloth cannot follow.
    pub fn new(
        bake: &'a Bake,
        stage: &Stage,
        (root, clips): (Entity, &'a [Arc<Clip>]),
        groups: &'a [Group],
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        let volumes = |scene: &Scene| {
            let joints = groups.iter().flat_map(|group| group.skinning.matrices(scene));
            Vec::from_iter(joints.map(|joint| joint.matrix3.determinant()))
        };
        let (usual, mut entries) = (volumes(stage.scene()), Vec::new());
        let is_resized =
            |(now, usual): (f32, &f32)| (now / usual).cbrt().max((usual / now).cbrt()) > RESIZING;
        for clip in clips {
            let (mut scene, mut bodies, mut resizes) = (stage.scene().clone(), Vec::new(), false);
            for step in 0..=SURVEY_STEPS {
                scene.apply_clip(
                    root,
                    clip,
                    clip.duration() * step as f32 / SURVEY_STEPS as f32,
                )?;
                let skinned =
                    scene.subtree_drawables(root).filter(|it| !it.joint_matrices().is_empty());
                bodies.push(skinned.map(|part| part.bounds()).collect());
                resizes |= volumes(&scene).into_iter().zip(&usual).any(is_resized);
            }
            match resizes {
                true => warnings.push(format!(
                    "\"{}\" resizes the wearer, so the cloth only follows its skin there",
                    clip.name
                )),
                false => entries.push(Entry { clip, bodies }),
            }
        }
        Ok(Self { bake, root, entries, groups })
    }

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
        let total = Some(self.entries.iter().map(|it| it.clip.duration() + FRAME).sum());
        let mut report = |clip: &Clip| {
            done += clip.duration() + FRAME;
            progress(Progress::Simulating { seconds: done, total });
        };

        let mut takes = vec![settling];
        let is_on_cpu = stage.simulation().is_some_and(|cloth| cloth.solver() == Solver::Cpu);
        if is_on_cpu && stage.settings().threads.is_none() && !cfg!(target_family = "wasm") {
            takes.extend(self.play_abreast(&settled, report)?);
        } else {
            for entry in &self.entries {
                takes.push(self.play_one(stage, &settled, entry).await?);
                report(entry.clip);
            }
            stage.restore(&settled)?;
        }
        Ok(takes)
    }

    /// A garment is too small to share between cores, so each core takes a clip.
    fn play_abreast(&self, settled: &Snapshot, report: impl FnMut(&Clip)) -> Result<Vec<Take>> {
        let (finished, news) = mpsc::channel();
        let play = move |entry: &Entry<'a>| {
            let mut stage = Stage::new();
            stage.restore(settled)?;
            stage.configure(|settings| settings.threads = Some(NonZeroUsize::MIN))?;
            let settled = stage.snapshot();
            let take = pollster::block_on(self.play_one(&mut stage, &settled, entry));
            _ = finished.send(&**entry.clip);
            take
        };
        let mut takes = Ok(Vec::new());
        rayon::in_place_scope(|scope| {
            let takes = &mut takes;
            scope.spawn(move |_| {
                *takes = self.entries.par_iter().with_max_len(1).map(play).collect()
            });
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
        entry @ &Entry { clip, .. }: &Entry<'_>,
    ) -> Result<Take> {
        stage.restore(settled)?;
        entry.lower_floor(stage)?;
        let player = stage.player_mut(self.root)?;
        (player.speed, player.repeat) = (0.0, Repeat::Loop);
        player.cross_fade(clip, EASE_IN);
        for _ in 0..=frames(EASE_IN) {
            stage.step_unseen().await?;
        }
        stage.player_mut(self.root)?.speed = 1.0;

        let is_loop = self.bake.motion == Motion::Loop || entry.loops();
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
            let last = recording.moments.len() - 1;
            for _ in 0..frames(RUN_OUT) {
                stage.step_unseen().await?;
                stage.step(0.0)?;
                recording.add(stage, self.groups, &[self.root])?;
            }
            take.frames += frames(RUN_OUT);
            recording.return_to_start(last);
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
}

impl Entry<'_> {
    /// A body that swims, or sinks a little as it lies down, must not leave its clothes on the floor.
    fn lower_floor(&self, stage: &mut Stage) -> Result<()> {
        match stage.floor_level().filter(|_| stage.floor() == Floor::Lowest) {
            Some(level) => stage.set_floor(Floor::At(
                self.bodies.iter().map(|it| it.min().y).fold(level, f32::min),
            )),
            None => Ok(()),
        }
    }

    /// Whether the clip ends in the pose that it began in, wherever on the level it has gone.
    fn loops(&self) -> bool {
        let returns = |Channel { target, curve }: &Channel| {
            let ends = curve.sample_rotation(0.0).zip(curve.sample_rotation(self.clip.duration()));
            let turn = ends.filter(|_| matches!(target, Target::Node(_, NodeProperty::Rotation)));
            turn.is_none_or(|(first, last)| first.angle_between(last) < LOOP_ANGLE)
        };
        let (first, last) = (self.bodies[0], self.bodies[SURVEY_STEPS]);
        let is_level =
            first.is_empty() || (last.min().y - first.min().y).abs() < LOOP_RISE * first.diagonal();
        is_level && self.clip.channels.iter().all(returns)
    }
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
