//! The stage's clock, and what happens by it: wind, pins, barriers and clips that have keyframes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use drapery_cloth::Collider;
use drapery_scene::{Clip, Entity, Player, Repeat, SceneError};

use super::simulation::Simulation;
use super::{Set, Stage};
use crate::Keys;
use crate::error::{Result, ensure};

#[derive(Clone, Debug, Default)]
pub(super) struct Cues {
    /// In f64, so that frames add up to whole seconds.
    pub time: f64,
    pub is_paused: bool,
    wind: Option<Keys>,
    /// By their numbers among the barriers.
    barriers: BTreeMap<usize, Course>,
    /// The roots of the models whose clips keep to the clock.
    performers: BTreeSet<Entity>,
    /// `None` until there is a cue, so that a program with none leaves out the code that follows them.
    follow: Option<Follow>,
}

type Follow = fn(&mut Simulation, &mut Set) -> Result<()>;

/// A barrier's shape at each time, and when it stops.
#[derive(Clone)]
struct Course(Arc<dyn Fn(f32) -> Result<Collider> + Send + Sync>, f32);

impl std::fmt::Debug for Course {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Course({} s)", self.1)
    }
}

impl Set {
    pub fn time(&self) -> f32 {
        self.cues.time as f32
    }

    /// The time of the last cue.
    fn last_cue(&self) -> f32 {
        let pins = self.bindings.iter().flat_map(|it| &it.fastenings).map(|it| it.pin.last_cue());
        let clips = self.cues.performers.iter().filter_map(|root| self.players.get(root)?.clip());
        let others = self
            .cues
            .barriers
            .values()
            .map(|it| it.1)
            .chain(self.cues.wind.as_ref().map(Keys::end));
        pins.chain(clips.map(|clip| clip.duration())).chain(others).fold(0.0, f32::max)
    }
}

impl Simulation {
    /// Brings wind, barriers and pins to where the clock has them.
    pub(super) fn follow_cues(&mut self, set: &mut Set) -> Result<()> {
        self.follow_timed_pins(set)?;
        set.cues.follow.map_or(Ok(()), |follow| follow(self, set))
    }

    fn follow_world(&mut self, set: &mut Set) -> Result<()> {
        if let Some(keys) = &set.cues.wind {
            // Between keys, each axis keeps to its own range but the speed need not.
            set.settings.wind = keys.at(set.time()).clamp_length_max(99.99);
            self.cloth.configure(|settings| settings.wind = set.settings.wind)?;
        }
        for (&index, Course(shape, end)) in &set.cues.barriers {
            let shape = shape(set.time().min(*end))?;
            if shape.points() != set.barriers[index].points() || set.time() <= *end {
                self.solids.colliders.update(self.solids.barriers[index], shape.clone())?;
                set.barriers[index] = shape;
            }
        }
        Ok(())
    }
}

impl Stage {
    /// The seconds that have been stepped since the stage was made or [reset](Self::reset).
    /// [`Keys`] and a [`Pin`](crate::Pin)'s times go by this clock.
    pub fn time(&self) -> f32 {
        self.set.time()
    }

    /// Sets the clock, to carry on from where a stage was saved. Do so before adding what goes by it.
    ///
    /// # Errors
    /// The time is negative or not finite.
    pub fn set_time(&mut self, seconds: f32) -> Result<()> {
        ensure(seconds >= 0.0 && seconds.is_finite(), "the time must be zero or more")?;
        self.set.cues.time = seconds.into();
        self.edit_performers(&|player| player.seek(seconds));
        Ok(())
    }

    /// The seconds until the last key has passed and the last pin has let go; zero after that, or
    /// while the clock is stopped.
    pub fn seconds_to_last_cue(&self) -> f32 {
        if self.set.cues.is_paused { 0.0 } else { (self.set.last_cue() - self.time()).max(0.0) }
    }

    /// Whether anything goes by the clock.
    pub fn has_cues(&self) -> bool {
        self.set.last_cue() > 0.0
    }

    /// Stops the clock, while the cloth carries on.
    pub fn pause_cues(&mut self) {
        self.set.cues.is_paused = true;
        self.edit_performers(&Player::pause);
    }

    /// Starts it again.
    pub fn resume_cues(&mut self) {
        self.set.cues.is_paused = false;
        self.edit_performers(&Player::resume);
    }

    /// See [`set_wind_keys`](Self::set_wind_keys).
    pub fn wind_keys(&self) -> Option<&Keys> {
        self.set.cues.wind.as_ref()
    }

    /// Has the wind follow keys in m/s, or with `None` stay as it is.
    ///
    /// # Errors
    /// A key is faster than the wind may be.
    pub fn set_wind_keys(&mut self, keys: Option<Keys>) -> Result<()> {
        let mut settings = self.settings();
        for (_, wind) in keys.iter().flat_map(Keys::iter) {
            settings.wind = wind;
            settings.validate()?;
        }
        let now = keys.as_ref().map(|keys| keys.at(self.time()));
        self.configure(|settings| settings.wind = now.unwrap_or(settings.wind))?;
        self.set.cues.wind = keys;
        self.set.cues.follow = Some(Simulation::follow_world);
        Ok(())
    }

    /// Adds a [barrier](Self::add_barrier) that has `shape` at each time, until it stops at `end`.
    ///
    /// # Errors
    /// As for `add_barrier`, or that of `shape`.
    pub fn add_moving_barrier(
        &mut self,
        end: f32,
        shape: impl Fn(f32) -> Result<Collider> + Send + Sync + 'static,
    ) -> Result<()> {
        self.add_barrier(shape(self.time().min(end))?)?;
        self.set.cues.barriers.insert(self.set.barriers.len() - 1, Course(Arc::new(shape), end));
        self.set.cues.follow = Some(Simulation::follow_world);
        Ok(())
    }

    /// Plays `clip` on the model that `member` belongs to, once and by the clock. Unlike another
    /// animation, it does not decide how long a bake lasts: the cloth then comes to rest. If it is not
    /// one of the model's own clips, it is written only as part of the cloth's motion.
    ///
    /// # Errors
    /// The entity is not part of a model.
    pub fn cue(&mut self, member: Entity, clip: &Arc<Clip>) -> Result<()> {
        let root = self.scene().instantiation(member).ok_or(SceneError::NoModel(member))?.root();
        let (time, player) = (self.time(), self.player_mut(root)?);
        player.repeat = Repeat::Once;
        player.play(clip);
        player.seek(time);
        self.set.cues.performers.insert(root);
        self.set.animate(0.0).map(drop)
    }

    fn edit_performers(&mut self, edit: &dyn Fn(&mut Player)) {
        let players = self.set.players.iter_mut();
        players
            .filter(|(root, _)| self.set.cues.performers.contains(root))
            .for_each(|(_, it)| edit(it));
    }
}
