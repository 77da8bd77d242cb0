//! Every frame of a bake, held until it can be compressed.

use std::collections::BTreeMap;

use drapery_geom::invert_affine;
use drapery_scene::{Entity, Geometry, Player, Scene};
use drapery_stage::{Result, Stage, ensure};
use glam::{Affine3A, Vec3};

use super::timeline::Cycle;

/// The most vertices, summed over frames, that are held: 2.4 GB, or 165 s of 100 × 100 cells.
const MOST_SAMPLES: usize = 102_000_000;

/// One cloth at one moment, in its entity's space.
#[derive(Clone, Default)]
pub(crate) struct Pose {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    /// Where `positions` are a blend, the nearest that were simulated, and so cross nothing.
    pub simulated: Option<Vec<Vec3>>,
    pub world: Affine3A,
}

/// When a frame was recorded.
#[derive(Clone)]
pub(crate) struct Moment {
    /// Counted from the recording's first.
    pub frame: usize,
    /// The time in each playing model's clip, by its root.
    pub clip_times: BTreeMap<Entity, f32>,
}

pub(crate) struct Recording {
    pub cloths: BTreeMap<Entity, Vec<Pose>>,
    pub moments: Vec<Moment>,
    playing: Vec<Entity>,
    /// Whether frames in which nothing moves may be left out. A loop needs them all.
    skips_rest: bool,
}

impl Pose {
    pub fn of(scene: &Scene, entity: Entity) -> Self {
        let gather = |array: fn(&Geometry) -> &[Vec3]| {
            let parts = scene.mesh(entity).into_iter().flat_map(|mesh| &mesh.primitives);
            parts.map(|part| array(part.geometry())).collect::<Vec<_>>().concat()
        };
        Self {
            positions: gather(|geometry| &geometry.positions),
            normals: gather(|geometry| &geometry.normals),
            simulated: None,
            world: scene.world_matrix(entity).unwrap_or_default(),
        }
    }

    /// The same place in the scene, for an entity that stands at `world` instead.
    pub fn rebase(&mut self, world: Affine3A) {
        let Some(inverse) = invert_affine(&world).filter(|_| world != self.world) else { return };
        let carry = inverse * std::mem::replace(&mut self.world, world);
        for position in self.positions.iter_mut().chain(self.simulated.iter_mut().flatten()) {
            *position = carry.transform_point3(*position);
        }
        let turn = carry.matrix3.inverse().transpose();
        self.normals.iter_mut().for_each(|n| *n = (turn * *n).normalize_or(*n));
    }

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

    /// A recording whose first frame is the stage as it now is.
    pub fn start(stage: &Stage, is_loop: bool) -> Self {
        let mut recording = Self {
            cloths: stage.cloths().map(|entity| (entity, Vec::new())).collect(),
            moments: Vec::new(),
            playing: playing_models(stage),
            skips_rest: !is_loop,
        };
        recording.push(stage);
        recording
    }

    pub fn add(&mut self, stage: &Stage) -> Result<()> {
        Self::check_room(stage, self.moments.len())?;
        self.push(stage);
        // Of a stretch in which nothing moves, the first and last frames say it all.
        if self.skips_rest && self.playing.is_empty() && self.has_stood_still() {
            let middle = self.moments.len() - 2;
            self.moments.remove(middle);
            self.cloths.values_mut().for_each(|poses| _ = poses.pop());
        }
        Ok(())
    }

    fn push(&mut self, stage: &Stage) {
        for (&entity, poses) in &mut self.cloths {
            poses.push(Pose::of(stage.scene(), entity));
        }
        let times = self.playing.iter().filter_map(|&e| Some((e, stage.player(e)?.time())));
        let frame = self.moments.last().map_or(0, |last| last.frame + 1);
        self.moments.push(Moment { frame, clip_times: times.collect() });
    }

    /// Whether the last three frames are the same.
    fn has_stood_still(&self) -> bool {
        self.cloths.values().all(|poses| {
            matches!(&poses[..], [.., a, b, c] if a.positions == b.positions && b.positions == c.positions)
        })
    }

    /// Keeps the cycle whose ends are most alike, and fades its end into what led up to its start.
    pub fn close(&mut self, Cycle { length, blend, earliest, latest }: Cycle) {
        let mismatch: Vec<f32> = (0..=latest).map(|i| self.difference(i, i + length)).collect();
        let cost = |start: &usize| mismatch[start - blend..=*start].iter().sum::<f32>();
        let start = (earliest..=latest).min_by(|a, b| cost(a).total_cmp(&cost(b)));
        let start = start.unwrap_or(earliest);
        for poses in self.cloths.values_mut() {
            for step in 1..=blend {
                let (early, t) = (start - blend + step, step as f32 / blend as f32);
                let (before, after) = poses.split_at_mut(early + length);
                after[0].blend_toward(&before[early], t * t * (3.0 - 2.0 * t));
            }
            *poses = poses.drain(start..=start + length).collect();
        }
        self.moments = self.moments.drain(start..=start + length).collect();
    }

    fn difference(&self, a: usize, b: usize) -> f32 {
        let pairs =
            self.cloths.values().flat_map(|at| at[a].positions.iter().zip(&at[b].positions));
        pairs.map(|(a, &b)| a.distance_squared(b)).sum()
    }
}

/// The roots of the models whose animations are playing.
pub(crate) fn playing_models(stage: &Stage) -> Vec<Entity> {
    let roots = stage.scene().instantiations().map(|copy| copy.root());
    roots.filter(|&root| stage.player(root).is_some_and(Player::is_playing)).collect()
}
