//! Runs a stage to the end and makes a file's worth of the result: still, animated or looping.

mod assembly;
mod backdrops;
mod basis;
mod blends;
mod bones;
mod clip;
mod contact;
mod doubts;
mod earlier;
mod finish;
mod group;
mod guard;
mod morphs;
mod normal_map;
mod output;
mod piece;
mod recording;
mod reduce;
mod reel;
mod repertoire;
mod skinning;
mod timeline;

use std::sync::Arc;

use drapery_scene::{Clip, Entity};
use drapery_stage::{Result, Stage, ensure};

use self::group::Group;
pub use self::output::{Baked, Playback};
use self::repertoire::Repertoire;
use self::timeline::{LEAD_IN, Timeline};

/// How long to simulate, and what to keep.
///
/// ```
/// use drapery::{Bake, Motion, SheetSpec, Stage, builtin, cloth::Fabric};
///
/// let mut stage = Stage::new();
/// stage.add_model(&builtin::table());
/// stage.add_sheet(SheetSpec::fitted().with_resolution(16), Fabric::COTTON)?;
/// let mut bake = Bake::default();
/// (bake.seconds, bake.motion) = (Some(1.0), Motion::Once);
/// let baked = bake.run_blocking(&mut stage, |_| ())?;
/// let glb: Vec<u8> = baked.writer().to_glb()?;
/// # Ok::<(), drapery::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bake {
    /// Exactly how long to run, or how long a loop is, up to an hour. `None` is the length of a
    /// playing animation, or a few seconds in wind, or else until the cloth rests. Cues come first.
    pub seconds: Option<f32>,
    /// Seconds for the cloth to settle before that, unrecorded and with animations held still.
    /// `None` allows some before a loop, or before an animation whose length sets `seconds`.
    pub settle: Option<f32>,
    /// Whether the motion is kept.
    pub motion: Motion,
    /// The most morph targets that a cloth's motion may take in one clip, from 1 to 256. A mesh
    /// has 256 at most, which many clips then share.
    pub most_targets: usize,
    /// Writes the motion as a skin with up to this many new joints, from 1 to 1024, and not as
    /// morph targets.
    pub bones: Option<usize>,
    /// Reduces all the written cloth to this many triangles at most, and gives it a normal map of
    /// the folds that it loses.
    pub triangles: Option<usize>,
    /// Whether all cloth is subdivided once and smoothed, as far as it can be without crossing.
    pub smooth: bool,
    /// Makes all cloth a solid this thick, in scene units, whatever its own [finish](Stage::set_finish).
    pub thickness: Option<f32>,
    /// Whether all but the cloth is left out.
    pub cloth_only: bool,
}

/// What a [`Bake`] keeps of the motion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Motion {
    /// The last frame alone.
    #[default]
    Still,
    /// Every frame, as morph targets or bones.
    Once,
    /// The same for a cycle whose end blends into its start.
    Loop,
}

/// How far a [`Bake`] has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Progress {
    /// The cloth is moving.
    Simulating {
        /// The seconds simulated so far.
        seconds: f32,
        /// How many there will be at most; `None` if the run ends when the cloth rests.
        total: Option<f32>,
    },
    /// The motion is being compressed, and the finishes applied.
    Finishing,
}

impl Default for Bake {
    fn default() -> Self {
        Self {
            seconds: None,
            settle: None,
            motion: Motion::Still,
            most_targets: 30,
            bones: None,
            triangles: None,
            smooth: false,
            thickness: None,
            cloth_only: false,
        }
    }
}

impl Bake {
    /// The longest run, in seconds.
    pub const LONGEST: f32 = 3600.0;

    /// Simulates from where `stage` now is, telling `progress` of each frame. It waits for nothing
    /// but the GPU solver. With the CPU solver the same stage always gives the same result.
    ///
    /// The stage is left at the last frame, with its animations' speeds trimmed to whole frames.
    ///
    /// # Errors
    /// The stage has no cloth, a field is out of range, or the motion is too long to hold in memory.
    pub async fn run(&self, stage: &mut Stage, progress: impl FnMut(Progress)) -> Result<Baked> {
        self.validate(stage)?;
        self.run_any(stage, None, progress).await
    }

    /// Bakes several `clips` of the model that `member` belongs to, each into itself.
    ///
    /// The cloth settles with the model in its own pose, which is how the stage is left and what
    /// other clips see. A clip that ends in the pose that it began in becomes a loop, as all do with
    /// [`Motion::Loop`]. One that shrinks or grows the wearer is left as it is, with a warning.
    ///
    /// # Errors
    /// As for [`run`](Self::run), or a clip is not the model's, or `seconds` is given.
    pub async fn run_clips(
        &self,
        stage: &mut Stage,
        member: Entity,
        clips: &[Arc<Clip>],
        progress: impl FnMut(Progress),
    ) -> Result<Baked> {
        self.validate(stage)?;
        ensure(
            self.seconds.is_none(),
            "each clip has its own length, so the seconds cannot be given",
        )?;
        let root = Repertoire::prepare(stage, member, clips)?;
        self.run_any(stage, Some((root, clips)), progress).await
    }

    async fn run_any(
        &self,
        stage: &mut Stage,
        clips: Option<(Entity, &[Arc<Clip>])>,
        mut progress: impl FnMut(Progress),
    ) -> Result<Baked> {
        if let Some(thickness) = self.thickness {
            make_room(stage, thickness)?;
        }
        stage.catch_up().await?;
        let (start, rigged) = (doubts::Start::of(stage), stage.rigged_scene()?);
        let groups = Group::all(stage, &rigged)?;
        let (starts, mut warnings) =
            (groups.iter().map(|it| it.pose(stage.scene())).collect(), Vec::new());
        let takes = match clips {
            Some((root, clips)) => {
                let repertoire =
                    Repertoire::new(self, stage, (root, clips), &groups, &mut warnings)?;
                repertoire.play(stage, &mut progress).await?
            }
            None => vec![
                Timeline::new(self, stage, LEAD_IN)?.play(stage, &groups, &mut progress).await?,
            ],
        };
        progress(Progress::Finishing);
        let timed_out = takes[0].timed_out;
        let mut baked = Baked::new(self, stage, (&rigged, groups, starts), takes)?;
        baked.warnings.extend(warnings);
        baked.warnings.extend(doubts::of(&baked, stage, &start, timed_out));
        Ok(baked)
    }

    /// [`run`](Self::run), for code that is not async.
    ///
    /// # Errors
    /// The same.
    #[cfg(not(target_family = "wasm"))]
    pub fn run_blocking(&self, stage: &mut Stage, progress: impl FnMut(Progress)) -> Result<Baked> {
        pollster::block_on(self.run(stage, progress))
    }

    fn validate(&self, stage: &Stage) -> Result<()> {
        ensure(stage.cloths().next().is_some(), "there is no cloth to simulate")?;
        for seconds in self.seconds.iter().chain(&self.settle) {
            let cause = format_args!("{seconds} s is not between 0 and {}", Self::LONGEST);
            ensure((0.0..=Self::LONGEST).contains(seconds), cause)?;
        }
        ensure((1..=256).contains(&self.most_targets), "there must be 1 to 256 morph targets")?;
        ensure(
            self.bones.is_none_or(|most| (1..=1024).contains(&most)),
            "there must be 1 to 1024 bones",
        )?;
        let metres = self.thickness.map(|thickness| thickness * stage.unit().metres());
        let fits = metres.is_none_or(|metres| metres > 0.0 && metres <= 0.1);
        ensure(fits, "the thickness must be more than 0 and at most 10 cm")
    }
}

/// Has the solver keep the gaps that a solid of this thickness needs.
fn make_room(stage: &mut Stage, thickness: f32) -> Result<()> {
    for entity in stage.cloths().collect::<Vec<_>>() {
        let mut fabric = stage.fabric(entity).unwrap_or_default();
        fabric.thickness = fabric.thickness.max(thickness * stage.unit().metres());
        stage.set_fabric(entity, fabric)?;
    }
    Ok(())
}
