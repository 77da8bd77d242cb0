//! The solids round the cloth in each frame of a recording, posed again when they are needed.

use std::collections::HashSet;
use std::sync::Arc;

use drapery_scene::{Aabb, Clip, Drawable, Entity, Scene, Target};
use drapery_stage::{Result, Stage, Vicinity};
use rayon::prelude::*;

use super::Bake;
use super::contact::Soup;
use super::recording::{Moment, Pose};

/// How far the written cloth may be from the simulated one, as a share of its size, besides its
/// thickness.
const MARGIN: f32 = 0.03;

pub(crate) struct Backdrops<'a> {
    scene: &'a Scene,
    vicinity: Vicinity,
    moments: &'a [Moment],
    /// The clip that each playing model's root is posed by.
    clips: Vec<(Entity, Arc<Clip>)>,
    /// The solids that those clips move.
    moving: Vec<Entity>,
    /// The rest.
    still: Arc<Soup>,
}

impl<'a> Backdrops<'a> {
    /// `poses` are those of each cloth in each of the `moments`, or for a still in its last frame.
    pub fn new(
        bake: &Bake,
        stage: &'a Stage,
        poses: &[(Entity, &[Pose])],
        moments: &'a [Moment],
    ) -> Result<Self> {
        let scene = stage.scene();
        let boxes = poses.iter().flat_map(|&(cloth, poses)| swept_boxes(bake, scene, cloth, poses));
        let vicinity = stage.vicinity(&boxes.collect::<Vec<_>>());
        let roots = moments.first().into_iter().flat_map(|first| first.clip_times.keys());
        let clips = roots.filter_map(|&root| Some((root, stage.player(root)?.clip()?.clone())));
        let clips: Vec<_> = clips.collect();

        let (carried, cloths) =
            (carried_by(scene, &clips), HashSet::<_>::from_iter(stage.cloths()));
        let moves = |it| carried.contains(&it) || (!clips.is_empty() && scene.skin(it).is_some());
        let is_solid = |&entity: &Entity| scene.mesh(entity).is_some() && !cloths.contains(&entity);
        let (moving, still): (Vec<_>, Vec<_>) =
            scene.entities().filter(is_solid).partition(|&entity| moves(entity));
        let still = vicinity.triangles(shown(scene, &still))?;
        let still = Soup::new(still.positions, still.triangles).into();
        Ok(Self { scene, vicinity, moments, clips, moving, still })
    }

    /// As the stage now has them.
    pub fn last(&self) -> Result<Soup> {
        self.posed(self.scene)
    }

    /// What `ask` makes of each frame and its solids.
    pub fn map<T: Send>(&self, ask: impl Fn(usize, &Soup) -> T + Sync) -> Result<Vec<T>> {
        let frames = self.moments.par_iter().enumerate();
        if self.moving.is_empty() {
            return Ok(frames.map(|(frame, _)| ask(frame, &self.still)).collect());
        }
        // A large scene is slow to copy, so each copy serves a long run of frames.
        let runs =
            frames.with_min_len(self.moments.len().div_ceil(4 * rayon::current_num_threads()));
        let pose = |scene: &mut Scene, (frame, moment): (usize, &Moment)| {
            for (root, clip) in &self.clips {
                scene.apply_clip(*root, clip, moment.clip_times[root])?;
            }
            Ok(ask(frame, &self.posed(scene)?))
        };
        runs.map_init(|| self.scene.clone(), pose).collect()
    }

    fn posed(&self, scene: &Scene) -> Result<Soup> {
        Ok(Soup::adding(&self.still, self.vicinity.triangles(shown(scene, &self.moving))?))
    }
}

fn shown<'a>(scene: &'a Scene, entities: &[Entity]) -> impl Iterator<Item = Drawable<'a>> {
    entities.iter().filter(|&&entity| scene.is_shown(entity)).filter_map(|&it| scene.drawable(it))
}

/// The entities that the clips animate, and all below them.
fn carried_by(scene: &Scene, clips: &[(Entity, Arc<Clip>)]) -> HashSet<Entity> {
    let mut carried = HashSet::new();
    for (root, clip) in clips {
        carried.extend(clip.channels.iter().filter_map(|channel| match channel.target {
            Target::Node(node, _) => scene.instantiation(*root)?.entity(node),
            _ => None,
        }));
    }
    for entity in scene.entities() {
        if scene.parent(entity).is_some_and(|parent| carried.contains(&parent)) {
            carried.insert(entity);
        }
    }
    carried
}

/// A box for each of a cloth's triangles that holds it in all its poses, however it is finished.
fn swept_boxes(bake: &Bake, scene: &Scene, cloth: Entity, poses: &[Pose]) -> Vec<Aabb> {
    let mut swept = Vec::new();
    for Pose { positions, world, .. } in poses {
        swept.resize(positions.len(), Aabb::EMPTY);
        for (bounds, &position) in swept.iter_mut().zip(positions) {
            *bounds = bounds.with_point(world.transform_point3(position));
        }
    }
    let size = scene.drawable(cloth).map_or(0.0, |drawable| drawable.bounds().diagonal());
    let margin = MARGIN * size + bake.thickness.unwrap_or(0.0);
    let triangles = scene.mesh(cloth).into_iter().flat_map(|mesh| mesh.triangles());
    triangles.map(|it| Aabb::from_iter(it.map(|v| swept[v as usize])).padded(margin)).collect()
}
