//! Every frame of a bake, held until it can be compressed.

use std::sync::Arc;

use drapery_scene::{Clip, Entity, Player};
use drapery_stage::{Result, Stage, ensure};

use super::group::Group;
use super::skinning::Pose;
use super::timeline::Cycle;

/// The most vertices, summed over frames, that are held: 2.4 GB, or 165 s of 100 × 100 cells.
pub(crate) const MOST_SAMPLES: usize = 102_000_000;

/// When a frame was recorded.
#[derive(Clone)]
pub(crate) struct Moment {
    /// Counted from the recording's first.
    pub frame: usize,
    /// How each model that plays was posed.
    pub cues: Vec<Cue>,
}

#[derive(Clone)]
pub(crate) struct Cue {
    pub root: Entity,
    pub clip: Arc<Clip>,
    pub time: f32,
}

pub(crate) struct Recording {
    /// For each group, its pose at each moment.
    pub poses: Vec<Vec<Pose>>,
    pub moments: Vec<Moment>,
    pub is_loop: bool,
}

impl Pose {
    fn blend_toward(&mut self, other: &Self, share: f32) {
        self.simulated = Some(if share < 0.5 { &*self } else { other }.positions.clone());
        for (position, &to) in self.positions.iter_mut().zip(&other.positions) {
            *position = *position * (1.0 - share) + to * share;
        }
        for (normal, &to) in self.normals.iter_mut().zip(&other.normals) {
            *normal = normal.lerp(to, share).normalize_or(to);
        }
    }
}

impl Recording {
    pub fn check_room(stage: &Stage, frames: usize) -> Result<()> {
        let vertices = stage.simulation().map_or(0, |cloth| cloth.positions().len());
        let cause = format_args!(
            "{frames} frames of {vertices} vertices are too many to animate; \
             use fewer seconds or a lower resolution"
        );
        ensure(frames.saturating_mul(vertices) <= MOST_SAMPLES, cause)
    }

    pub fn new(groups: &[Group], is_loop: bool) -> Self {
        Self { poses: vec![Vec::new(); groups.len()], moments: Vec::new(), is_loop }
    }

    /// Adds the stage as it now is. `playing` are the roots of the models to note the times of.
    pub fn add(&mut self, stage: &Stage, groups: &[Group], playing: &[Entity]) -> Result<()> {
        Self::check_room(stage, self.moments.len())?;
        for (group, poses) in groups.iter().zip(&mut self.poses) {
            poses.push(group.pose(stage.scene()));
        }
        let cue = |&root: &Entity| {
            let player = stage.player(root)?;
            Some(Cue { root, clip: player.clip()?.clone(), time: player.time() })
        };
        let frame = self.moments.last().map_or(0, |last| last.frame + 1);
        self.moments.push(Moment { frame, cues: playing.iter().filter_map(cue).collect() });
        // Of a stretch in which nothing moves, the first and last frames say it all.
        if !self.is_loop && playing.is_empty() && self.has_stood_still() {
            self.moments.remove(self.moments.len() - 2);
            self.poses.iter_mut().for_each(|poses| _ = poses.pop());
        }
        Ok(())
    }

    /// Whether the last three frames are the same.
    fn has_stood_still(&self) -> bool {
        self.poses.iter().all(|poses| {
            matches!(&poses[..], [.., a, b, c] if a.positions == b.positions && b.positions == c.positions)
        })
    }

    /// Keeps the cycle whose ends are most alike, and fades its end into what led up to its start.
    pub fn close(&mut self, Cycle { length, blend, earliest, latest }: Cycle) {
        let mismatch: Vec<f32> = (0..=latest).map(|i| self.difference(i, i + length)).collect();
        let cost = |start: &usize| mismatch[start - blend..=*start].iter().sum::<f32>();
        let start = (earliest..=latest).min_by(|a, b| cost(a).total_cmp(&cost(b)));
        let start = start.unwrap_or(earliest);
        for poses in &mut self.poses {
            for step in 1..=blend {
                let early = start - blend + step;
                let (before, after) = poses.split_at_mut(early + length);
                after[0].blend_toward(&before[early], eased(step, blend));
            }
            *poses = poses.drain(start..=start + length).collect();
        }
        self.moments = self.moments.drain(start..=start + length).collect();
    }

    /// Keeps frames 0 to `last`, and has them end as they began, with the cloth at rest.
    ///
    /// A fade from cloth that is still flung up would shrink it through the body. So the end is
    /// first hurried on to the later frame in which the cloth has fallen back.
    pub fn return_to_start(&mut self, last: usize) {
        let blend = Cycle::blend(last);
        let cost = |end: &usize| {
            self.difference(*end, 0) * (1.0 + (end - last) as f32 / blend as f32).powi(2)
        };
        let end =
            (last..self.moments.len()).min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or(last);
        for poses in &mut self.poses {
            for step in 1..=blend {
                let frame = last - blend + step;
                let time =
                    frame as f32 + (end - last) as f32 * (step as f32 / blend as f32).powi(2);
                let mut pose = poses[time as usize].clone();
                pose.blend_toward(&poses[time.ceil() as usize], time.fract());
                pose.blend_toward(&poses[0], eased(step, blend).powi(2));
                poses[frame] = Pose { joints: std::mem::take(&mut poses[frame].joints), ..pose };
            }
            poses.truncate(last + 1);
        }
        self.moments.truncate(last + 1);
        self.is_loop = true;
    }

    fn difference(&self, a: usize, b: usize) -> f32 {
        let pairs = self.poses.iter().flat_map(|at| at[a].positions.iter().zip(&at[b].positions));
        pairs.map(|(a, &b)| a.distance_squared(b)).sum()
    }
}

/// Smoothstep, so that a blend makes no jump in speed.
fn eased(step: usize, steps: usize) -> f32 {
    let t = step as f32 / steps as f32;
    t * t * (3.0 - 2.0 * t)
}

/// The roots of the models whose animations are playing.
pub(crate) fn playing_models(stage: &Stage) -> Vec<Entity> {
    let roots = stage.scene().instantiations().map(|copy| copy.root());
    roots.filter(|&root| stage.player(root).is_some_and(Player::is_playing)).collect()
}
