use std::sync::Arc;

use super::Clip;
use crate::{Entity, Scene, SceneError};

/// What a [`Player`] does at the end of a clip.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Repeat {
    /// Starts again.
    #[default]
    Loop,
    /// Holds the last pose.
    Once,
}

/// Plays clips on one copy of a model. The scene changes in [`advance`](Self::advance) alone.
///
/// What an earlier clip moved and the present one does not returns to the model's own value.
#[derive(Clone, Debug)]
pub struct Player {
    /// Seconds of the clip for each second that passes; negative plays backward.
    pub speed: f32,
    /// What happens at the end of a clip.
    pub repeat: Repeat,
    member: Entity,
    current: Option<Layer>,
    /// Earlier clips. They share what weight the current one has yet to gain.
    fading: Vec<Layer>,
    fade_seconds: f32,
    /// The current clip's weight.
    faded: f32,
    paused: bool,
    /// Whether the scene shows the present state.
    applied: bool,
}

#[derive(Clone, Debug)]
struct Layer {
    clip: Arc<Clip>,
    duration: f64,
    /// In f64, so that small steps add up to the same time as large ones.
    time: f64,
    share: f32,
}

impl Player {
    /// A player, with no clip yet, for the copy of a model that `member` belongs to.
    pub fn new(member: Entity) -> Self {
        Self {
            speed: 1.0,
            repeat: Repeat::default(),
            member,
            current: None,
            fading: Vec::new(),
            fade_seconds: 0.0,
            faded: 1.0,
            paused: false,
            applied: true,
        }
    }

    /// Plays `clip` from its start, or from its end if the speed is negative.
    pub fn play(&mut self, clip: &Arc<Clip>) {
        self.cross_fade(clip, 0.0);
    }

    /// Starts `clip` and blends to it over `seconds`, from whatever blend is showing.
    pub fn cross_fade(&mut self, clip: &Arc<Clip>, seconds: f32) {
        self.retire(seconds);
        let duration = f64::from(clip.duration());
        let time = if self.speed < 0.0 { duration } else { 0.0 };
        self.current = Some(Layer { clip: clip.clone(), duration, time, share: 1.0 });
        self.paused = false;
    }

    /// Drops the clip, and returns what it moved to the model's own values.
    pub fn stop(&mut self) {
        self.retire(0.0);
    }

    /// Freezes the clip and any fade.
    pub fn pause(&mut self) {
        self.paused = true;
    }

    /// Carries on after [`pause`](Self::pause).
    pub fn resume(&mut self) {
        self.paused = false;
    }

    /// Jumps to a time in the clip, in seconds. One outside it goes to the nearer end.
    pub fn seek(&mut self, seconds: f32) {
        if let Some(layer) = &mut self.current {
            layer.time = f64::from(seconds).max(0.0).min(layer.duration);
            self.applied = false;
        }
    }

    /// The clip that is playing or being faded to.
    pub fn clip(&self) -> Option<&Arc<Clip>> {
        Some(&self.current.as_ref()?.clip)
    }

    /// The time in that clip, in seconds.
    pub fn time(&self) -> f32 {
        self.current.as_ref().map_or(0.0, |layer| layer.time as f32)
    }

    /// Whether the pose changes as time passes.
    pub fn is_playing(&self) -> bool {
        let runs = |layer: &Layer| {
            let left = if self.speed < 0.0 { layer.time } else { layer.duration - layer.time };
            self.speed != 0.0 && layer.duration > 0.0 && (self.repeat == Repeat::Loop || left > 0.0)
        };
        !self.paused && (self.faded < 1.0 || self.current.as_ref().is_some_and(runs))
    }

    /// Lets `seconds` pass and poses the model. Returns whether the scene changed.
    ///
    /// # Errors
    /// If the time or speed is not finite, or the player's entity is gone or not part of a model.
    pub fn advance(&mut self, scene: &mut Scene, seconds: f32) -> Result<bool, SceneError> {
        SceneError::check_finite(seconds.is_finite() && self.speed.is_finite())?;
        if self.is_playing() && seconds > 0.0 {
            self.step(seconds);
        }
        if self.applied {
            return Ok(false);
        }
        let current = self.current.iter().map(|layer| (layer, self.faded));
        let fading = self.fading.iter().map(|layer| (layer, layer.share * (1.0 - self.faded)));
        let layers = current.chain(fading);
        scene.apply_blend(
            self.member,
            layers.map(|(l, weight)| (&*l.clip, l.time as f32, weight)),
        )?;
        // Only now that their targets are back at rest can spent clips be forgotten.
        self.fading.retain(|layer| layer.share * (1.0 - self.faded) > 1e-6);
        self.applied = true;
        Ok(true)
    }

    fn step(&mut self, seconds: f32) {
        for layer in self.current.iter_mut().chain(&mut self.fading) {
            let time = layer.time + f64::from(seconds) * f64::from(self.speed);
            layer.time = match self.repeat {
                Repeat::Loop if layer.duration > 0.0 => time.rem_euclid(layer.duration),
                _ => time.clamp(0.0, layer.duration),
            };
        }
        self.faded = (self.faded + seconds / self.fade_seconds).min(1.0);
        self.applied = false;
    }

    /// Makes the present blend the thing to fade from.
    fn retire(&mut self, seconds: f32) {
        self.fading.iter_mut().for_each(|layer| layer.share *= 1.0 - self.faded);
        self.fading.extend(self.current.take().map(|layer| Layer { share: self.faded, ..layer }));
        (self.fade_seconds, self.faded) = if seconds > 0.0 { (seconds, 0.0) } else { (0.0, 1.0) };
        self.applied = false;
    }
}
