//! How many frames each part of a bake lasts, and running them.

use drapery_cloth::{Cloth, FRAME};
use drapery_scene::{Entity, Player, Repeat};
use drapery_stage::{Result, Stage, ensure};
use glam::Vec3;

use super::group::Group;
use super::recording::{Recording, playing_models};
use super::{Bake, Motion, Progress};

/// The longest that cloth settles unasked before an animation or a loop.
pub(crate) const LEAD_IN: f32 = 3.0;
/// How long wind is watched, and how long its loop is.
const WINDY: f32 = 4.0;
/// How much more is simulated to find where a loop closes best.
const LOOP_SEARCH: f32 = 3.0;
/// The share of a loop over which its end blends into its start.
const LOOP_BLEND: f32 = 0.3;

/// The longest wait for rest, in seconds. A sewn garment starts nearly there.
pub(crate) fn patience(stage: &Stage) -> f32 {
    if stage.cloths().all(|cloth| stage.garment(cloth).is_some()) { 8.0 } else { 20.0 }
}

pub(crate) fn frames(seconds: f32) -> usize {
    (seconds / FRAME).round() as usize
}

/// A stretch of frames.
#[derive(Clone, Copy)]
enum Span {
    Exactly(usize),
    UntilRest { at_most: usize },
}

/// Where in a recording a loop may lie, in frames.
#[derive(Clone, Copy)]
pub(crate) struct Cycle {
    pub length: usize,
    pub blend: usize,
    pub earliest: usize,
    pub latest: usize,
}

pub(crate) struct Timeline {
    /// With animations held still.
    lead_in: Span,
    main: Span,
    recorded: bool,
    cycle: Option<Cycle>,
    done: usize,
}

/// What came of playing a timeline.
pub(crate) struct Take {
    pub frames: usize,
    /// Whether the cloth was given all the time allowed, and still moved.
    pub timed_out: bool,
    pub recording: Option<Recording>,
}

impl Timeline {
    /// `lead` is the longest that the cloth settles unasked, and the least that a loop is run in.
    pub fn new(bake: &Bake, stage: &mut Stage, lead: f32) -> Result<Self> {
        let last_wind = stage.wind_keys().map_or(stage.settings().wind, |keys| keys.at(keys.end()));
        let (is_windy, cued) = (last_wind != Vec3::ZERO, frames(stage.seconds_to_last_cue()));
        // The clips that go by the clock do not set the pace.
        stage.pause_cues();
        let clip = pace_animations(bake, stage);
        stage.resume_cues();
        let is_loop = bake.motion == Motion::Loop;
        let lead_in = match bake.settle {
            Some(seconds) => Span::Exactly(frames(seconds)),
            None if is_loop || (clip.is_some() && bake.seconds.is_none()) => {
                Span::UntilRest { at_most: frames(lead) }
            }
            None => Span::Exactly(0),
        };
        let cycle = is_loop.then(|| Cycle::new(bake.seconds, clip, lead));
        let length = bake
            .seconds
            .map(frames)
            .or(clip.map(|clip| clip.max(cued)))
            .or(is_windy.then(|| cued + frames(WINDY)));
        let main = match cycle.map(|cycle| cycle.latest + cycle.length).or(length) {
            Some(length) => Span::Exactly(length),
            None => Span::UntilRest { at_most: cued + frames(patience(stage)) },
        };
        let recorded = bake.motion != Motion::Still;
        if let (true, Span::Exactly(length)) = (recorded, main) {
            ensure(length <= frames(Bake::LONGEST), "the animation is more than an hour long")?;
            Recording::check_room(stage, length)?;
        }
        Ok(Self { lead_in, main, recorded, cycle, done: 0 })
    }

    pub async fn play(
        mut self,
        stage: &mut Stage,
        groups: &[Group],
        progress: &mut impl FnMut(Progress),
    ) -> Result<Take> {
        // Animations hold still while the cloth settles.
        let roots = playing_models(stage);
        edit_players(stage, &roots, Player::pause)?;
        stage.pause_cues();
        let settled = self.run(self.lead_in, stage, &[], |_| Ok(()), progress).await;
        edit_players(stage, &roots, Player::resume)?;
        stage.resume_cues();
        settled?;
        self.lead_in = Span::Exactly(self.done);

        if matches!(self.main, Span::UntilRest { .. }) && !self.recorded {
            self.done += stage.hurry_to_rest(|frames| {
                let seconds = (self.done + frames as usize) as f32 * FRAME;
                progress(Progress::Simulating { seconds, total: None });
            })? as usize;
        }
        let mut recording = self.recorded.then(|| Recording::new(groups, self.cycle.is_some()));
        let mut record = |stage: &mut Stage| match &mut recording {
            Some(recording) => stage.step(0.0).and_then(|_| recording.add(stage, groups, &roots)),
            None => Ok(()),
        };
        record(stage)?;
        self.run(self.main, stage, &roots, record, progress).await?;
        if let (Some(recording), Some(cycle)) = (&mut recording, self.cycle) {
            recording.close(cycle);
        }
        let timed_out = matches!(self.main, Span::UntilRest { .. }) && !is_still(stage);
        Ok(Take { frames: self.done, timed_out, recording })
    }

    async fn run(
        &mut self,
        span: Span,
        stage: &mut Stage,
        playing: &[Entity],
        mut record: impl FnMut(&mut Stage) -> Result<()>,
        progress: &mut impl FnMut(Progress),
    ) -> Result<()> {
        let total = match (self.lead_in, self.main) {
            (Span::Exactly(a) | Span::UntilRest { at_most: a }, Span::Exactly(b)) => {
                Some((a + b) as f32 * FRAME)
            }
            _ => None,
        };
        let (Span::Exactly(most) | Span::UntilRest { at_most: most }) = span;
        for frame in 1..=most {
            if matches!(span, Span::UntilRest { .. }) && is_still(stage) {
                break;
            }
            // A clip that travels jumps back as it starts again. That is kept apart from the
            // frame's own motion, which the cloth would otherwise miss.
            let ending = Vec::from_iter(
                playing
                    .iter()
                    .copied()
                    .filter(|&root| stage.player(root).is_some_and(ends_next_frame)),
            );
            edit_players(stage, &ending, |player| player.repeat = Repeat::Once)?;
            stage.step_unseen().await?;
            edit_players(stage, &ending, |player| player.repeat = Repeat::Loop)?;
            if frame < most && !ending.is_empty() {
                edit_players(stage, &ending, |it| {
                    it.seek(if it.speed < 0.0 { f32::MAX } else { 0.0 })
                })?;
                stage.step(0.0)?;
            }
            record(stage)?;
            self.done += 1;
            progress(Progress::Simulating { seconds: self.done as f32 * FRAME, total });
        }
        stage.step(0.0).map(drop)
    }
}

pub(crate) fn edit_players(
    stage: &mut Stage,
    roots: &[Entity],
    edit: fn(&mut Player),
) -> Result<()> {
    roots.iter().try_for_each(|&root| stage.player_mut(root).map(edit))
}

fn ends_next_frame(player: &Player) -> bool {
    let duration = player.clip().map_or(0.0, |clip| clip.duration());
    let ahead = if player.speed < 0.0 { player.time() } else { duration - player.time() };
    player.repeat == Repeat::Loop && (ahead / (player.speed.abs() * FRAME) - 1.0).abs() < 0.1
}

pub(crate) fn is_still(stage: &Stage) -> bool {
    stage.simulation().is_some_and(Cloth::is_at_rest) && stage.seconds_to_last_cue() == 0.0
}

impl Cycle {
    /// The frames over which a loop of this length blends.
    pub fn blend(length: usize) -> usize {
        (length as f32 * LOOP_BLEND).ceil() as usize
    }

    /// With an animation of `clip` frames, a loop is a whole number of them and starts with one.
    fn new(seconds: Option<f32>, clip: Option<usize>, lead: f32) -> Self {
        let blend = Self::blend;
        match clip {
            Some(clip) => {
                let length = clip * seconds.map_or(1, |s| (frames(s) + clip / 2) / clip).max(1);
                let start = blend(length).max(frames(lead)).next_multiple_of(clip);
                Self { length, blend: blend(length), earliest: start, latest: start }
            }
            None => {
                let length = frames(seconds.unwrap_or(WINDY)).max(1);
                let earliest = blend(length);
                Self { length, blend: earliest, earliest, latest: earliest + frames(LOOP_SEARCH) }
            }
        }
    }
}

/// The frames that the longest playing animation takes. Where that decides the bake's length,
/// speeds are trimmed so that each animation ends on a frame, and in a loop, with the longest.
fn pace_animations(bake: &Bake, stage: &mut Stage) -> Option<usize> {
    let is_loop = bake.motion == Motion::Loop;
    let seconds = |player: &Player| {
        let duration = player.clip().map_or(0.0, |clip| clip.duration());
        let ahead = if player.speed < 0.0 { player.time() } else { duration - player.time() };
        (if is_loop || ahead <= 0.0 { duration } else { ahead }) / player.speed.abs()
    };
    let playing = stage.players_mut().filter(|player| player.is_playing());
    let mut playing: Vec<&mut Player> = playing.collect();
    let longest = playing.iter().map(|player| frames(seconds(player).min(1e6)).max(1)).max()?;
    for player in playing.iter_mut().filter(|_| is_loop || bake.seconds.is_none()) {
        let share = seconds(player) / (longest as f32 * FRAME);
        if is_loop {
            player.speed *= share * share.recip().round().max(1.0);
        } else if frames(seconds(player)) >= longest {
            player.speed *= share;
            player.repeat = Repeat::Once;
        }
    }
    Some(longest)
}
