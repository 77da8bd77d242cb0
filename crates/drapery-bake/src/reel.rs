//! All the takes of a bake end to end, and the tracks that they become.

use std::ops::Range;
use std::sync::Arc;

use drapery_scene::{Clip, NodeProperty, Scene};
use drapery_stage::{Result, Stage};
use glam::Vec3;

use super::backdrops::Backdrops;
use super::bones::Bones;
use super::clip::{BakedClip, Series, keys_at};
use super::group::{Group, Member};
use super::morphs::Morphs;
use super::piece::Piece;
use super::recording::{Moment, Recording};
use super::skinning::Pose;
use super::{Bake, Playback};

pub(crate) struct Reel {
    pub moments: Vec<Moment>,
    /// For each group, until its piece takes them.
    pub poses: Vec<Vec<Pose>>,
    pub shots: Vec<Shot>,
    /// Whether clips were asked for by name, which they then keep even without their model.
    pub is_repertoire: bool,
}

pub(crate) struct Shot {
    pub clip: BakedClip,
    pub frames: Range<usize>,
    pub is_loop: bool,
    /// Whether it is kept from an earlier bake.
    pub is_earlier: bool,
}

/// How one piece's motion is written.
pub(crate) enum Encoding {
    Morphs(Morphs),
    Bones(Bones),
}

impl Reel {
    pub fn new(groups: &[Group], is_repertoire: bool) -> Self {
        Self {
            moments: Vec::new(),
            poses: vec![Vec::new(); groups.len()],
            shots: Vec::new(),
            is_repertoire,
        }
    }

    pub fn add(
        &mut self,
        bake: &Bake,
        stage: &Stage,
        Recording { poses, moments, is_loop }: Recording,
    ) -> Result<()> {
        let mut clip = BakedClip::new(&moments);
        if !bake.cloth_only {
            clip = BakedClip::in_step(stage, &moments)?;
        } else if let [cue] = &moments[0].cues[..]
            && self.is_repertoire
        {
            clip.name.clone_from(&cue.clip.name);
        }
        self.shots.push(Shot {
            clip,
            frames: self.moments.len()..self.moments.len() + moments.len(),
            is_loop,
            is_earlier: false,
        });
        self.moments.extend(moments);
        self.poses.iter_mut().zip(poses).for_each(|(all, more)| all.extend(more));
        Ok(())
    }

    pub fn has(&self, clip: &Arc<Clip>) -> bool {
        self.shots
            .iter()
            .any(|shot| shot.clip.joins.as_ref().is_some_and(|it| Arc::ptr_eq(it, clip)))
    }
}

impl Shot {
    /// Measures what will be written against what was simulated.
    pub fn playback(
        &self,
        pieces: &[Piece],
        encodings: &[Encoding],
        backdrops: &Backdrops,
        metres: f32,
    ) -> Result<Playback> {
        let all = || pieces.iter().zip(encodings);
        let free: Vec<_> = pieces.iter().map(|piece| piece.group.free_triangles()).collect();
        let crosses = backdrops.map(self.frames.clone(), |frame, solids| {
            all()
                .zip(&free)
                .any(|((piece, it), free)| solids.crossings(&it.play(piece, frame), free) > 0)
        })?;
        let mut playback = Playback {
            clip: self.clip.name.clone(),
            seconds: self.clip.seconds(),
            loops: self.is_loop,
            crossing_frames: crosses.into_iter().filter(|&crosses| crosses).count(),
            ..Playback::default()
        };
        for (piece, encoding) in all() {
            let [rms, worst] =
                piece.errors(self.frames.clone(), |frame| encoding.play(piece, frame));
            playback.rms_error = playback.rms_error.max(rms * metres);
            playback.max_error = playback.max_error.max(worst * metres);
            match encoding {
                Encoding::Morphs(morphs) => {
                    playback.targets = playback.targets.max(morphs.count_at(self.frames.start))
                }
                Encoding::Bones(bones) => playback.bones += bones.count(),
            }
        }
        Ok(playback)
    }
}

impl Encoding {
    fn play(&self, piece: &Piece, frame: usize) -> Vec<Vec3> {
        match self {
            Self::Morphs(morphs) => morphs.play(piece, frame),
            Self::Bones(bones) => bones.play(frame),
        }
    }

    /// Adds the targets or bones to `group` and `scene`, and returns what animates them.
    pub fn write(
        &self,
        piece: &Piece,
        group: &mut Group,
        scene: &mut Scene,
        moments: &[Moment],
    ) -> Result<Vec<Series>> {
        match self {
            Self::Morphs(morphs) if morphs.count() > 0 => {
                let baked = morphs.write(group)?;
                let series = |&Member { entity, ref keys, .. }: &Member| {
                    let row = |(moment, baked): (&Moment, &Vec<f32>)| {
                        [&keys_at(scene, entity, keys, moment)[..], baked].concat()
                    };
                    Series {
                        entity,
                        property: NodeProperty::MorphWeights,
                        frames: moments.iter().zip(&baked).map(row).collect(),
                    }
                };
                Ok(group.members.iter().map(series).collect())
            }
            Self::Bones(bones) if bones.count() > 0 => bones.write(piece, group, scene),
            _ => Ok(Vec::new()),
        }
    }
}
