//! The solids round the cloth in each frame of a recording, posed again when they are needed.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use drapery_scene::{Aabb, Clip, Drawable, Entity, Player, Scene, Target};
use drapery_stage::{Result, Stage, Vicinity};
use rayon::prelude::*;

use super::contact::Soup;
use super::piece::Piece;
use super::recording::{Cue, Moment};

/// How far the written cloth may be from the simulated one, as a share of its size, besides its
/// thickness.
const MARGIN: f32 = 0.03;

/// A copy of a stage's scene, to be posed for any moment.
#[derive(Clone)]
pub(crate) struct Poser {
    pub scene: Scene,
    /// A player puts back what one clip moved and the next does not.
    players: BTreeMap<Entity, Player>,
}

impl Poser {
    pub fn new(stage: &Stage, scene: Scene) -> Self {
        let roots = scene.instantiations().map(|copy| copy.root());
        Self {
            players: roots.filter_map(|root| Some((root, stage.player(root)?.clone()))).collect(),
            scene,
        }
    }

    pub fn pose(&mut self, moment: &Moment) -> Result<()> {
        for Cue { root, clip, time } in &moment.cues {
            let player = self.players.entry(*root).or_insert_with(|| Player::new(*root));
            if !player.clip().is_some_and(|playing| Arc::ptr_eq(playing, clip)) {
                player.play(clip);
            }
            player.seek(*time);
            player.advance(&mut self.scene, 0.0)?;
        }
        Ok(())
    }
}

pub(crate) struct Backdrops<'a> {
    /// As the stage has it.
    poser: Poser,
    vicinity: Vicinity,
    moments: &'a [Moment],
    /// The solids that the moments' clips move.
    moving: Vec<Entity>,
    /// The rest.
    still: Arc<Soup>,
}

impl<'a> Backdrops<'a> {
    /// `margin` is how far a finish may take the cloth. A still has no `moments`.
    pub fn new(
        stage: &Stage,
        pieces: &[Piece],
        moments: &'a [Moment],
        margin: f32,
    ) -> Result<Self> {
        let scene = stage.scene();
        let boxes = pieces.iter().flat_map(|piece| swept_boxes(piece, margin));
        let vicinity = stage.vicinity(&boxes.collect::<Vec<_>>());
        let firsts = moments.chunk_by(|a, b| a.frame < b.frame).map(|take| &take[0]);
        let clips: Vec<_> =
            firsts.flat_map(|first| &first.cues).map(|it| (it.root, it.clip.clone())).collect();
        let (carried, cloths) =
            (carried_by(scene, &clips), HashSet::<_>::from_iter(stage.cloths()));
        let moves = |it| carried.contains(&it) || (!clips.is_empty() && scene.skin(it).is_some());
        let is_solid = |&entity: &Entity| scene.mesh(entity).is_some() && !cloths.contains(&entity);
        let (moving, still): (Vec<_>, Vec<_>) =
            scene.entities().filter(is_solid).partition(|&entity| moves(entity));
        let still = vicinity.triangles(shown(scene, &still))?;
        let still = Soup::new(still.positions, still.triangles).into();
        Ok(Self { poser: Poser::new(stage, scene.clone()), vicinity, moments, moving, still })
    }

    /// As the stage now has them.
    pub fn last(&self) -> Result<Soup> {
        self.posed(&self.poser.scene)
    }

    /// What `ask` makes of each of some frames and its solids.
    pub fn map<T: Send>(
        &self,
        frames: Range<usize>,
        ask: impl Fn(usize, &Soup) -> T + Sync,
    ) -> Result<Vec<T>> {
        // A large scene is slow to copy, so each copy serves a long run of frames.
        let run = frames.len().div_ceil(4 * rayon::current_num_threads()).max(1);
        if self.moving.is_empty() {
            return Ok(frames.into_par_iter().map(|frame| ask(frame, &self.still)).collect());
        }
        let pose = |poser: &mut Poser, frame: usize| {
            poser.pose(&self.moments[frame])?;
            Ok(ask(frame, &self.posed(&poser.scene)?))
        };
        frames.into_par_iter().with_min_len(run).map_init(|| self.poser.clone(), pose).collect()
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
fn swept_boxes(piece: &Piece, margin: f32) -> Vec<Aabb> {
    let mut swept = vec![Aabb::EMPTY; piece.base.positions.len()];
    for pose in piece.poses.iter().chain([&piece.base]) {
        let placed = piece.group.skinning.place(&pose.joints, &pose.positions);
        swept.iter_mut().zip(placed).for_each(|(bounds, at)| *bounds = bounds.with_point(at));
    }
    let (margin, triangles) = (margin + MARGIN * piece.size(), piece.group.triangles.iter());
    triangles.map(|it| Aabb::from_iter(it.map(|v| swept[v as usize])).padded(margin)).collect()
}
