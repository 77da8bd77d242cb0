//! Runs a stage to the end and makes a file's worth of the result: still, animated or looping.

mod backdrops;
mod basis;
mod clip;
mod contact;
mod doubts;
mod finish;
mod guard;
mod output;
mod piece;
mod recording;
mod timeline;

use drapery_stage::{Result, Stage, ensure};

pub use self::output::{Baked, Playback};
use self::timeline::Timeline;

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
    /// playing animation, or a few seconds in wind, or else until the cloth rests.
    pub seconds: Option<f32>,
    /// Seconds for the cloth to settle before that, unrecorded and with animations held still.
    /// `None` allows some before a loop, or before an animation whose length sets `seconds`.
    pub settle: Option<f32>,
    /// Whether the motion is kept.
    pub motion: Motion,
    /// The most morph targets that a cloth's motion may take, from 1 to 256.
    pub most_targets: usize,
    /// Whether the cloth is subdivided once and smoothed, as far as it can be without crossing.
    pub smooth: bool,
    /// Makes the cloth a solid this thick, in scene units.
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
    /// Every frame, as morph targets with animated weights.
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
    pub async fn run(
        &self,
        stage: &mut Stage,
        mut progress: impl FnMut(Progress),
    ) -> Result<Baked> {
        self.validate(stage)?;
        let start = doubts::Start::of(stage);
        if let Some(thickness) = self.thickness {
            make_room(stage, thickness)?;
        }
        let take = Timeline::new(self, stage)?.play(stage, &mut progress).await?;
        progress(Progress::Finishing);
        let timed_out = take.timed_out;
        let mut baked = Baked::new(self, stage, take)?;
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
