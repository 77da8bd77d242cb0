//! The animation that baked motion goes into, in step with the models' own.

use std::ops::Range;
use std::sync::Arc;

use drapery_cloth::FRAME;
use drapery_gltf::{Track, Writer};
use drapery_scene::{Channel, Clip, Curve, Entity, Interpolation, NodeProperty, Scene, Target};
use drapery_stage::{Result, Stage};

use super::recording::{Cue, Moment};

/// One value of an entity, in each frame of every take.
pub(crate) struct Series {
    pub entity: Entity,
    pub property: NodeProperty,
    pub frames: Vec<Vec<f32>>,
}

#[derive(Clone, Debug)]
pub(crate) struct BakedClip {
    pub name: String,
    /// The model's clip that the tracks join; `None` if they make a new one.
    pub joins: Option<Arc<Clip>>,
    /// Each frame's time in the clip.
    times: Arc<[f32]>,
    tracks: Vec<Track>,
}

impl BakedClip {
    /// A clip of the cloth alone.
    pub fn new(moments: &[Moment]) -> Self {
        let times = moments.iter().map(|at| (at.frame - moments[0].frame) as f32 * FRAME).collect();
        Self { name: "cloth".to_owned(), joins: None, times, tracks: Vec::new() }
    }

    /// Joins the clip that was playing, if there was one and it played once through. Otherwise the
    /// new clip takes a copy of what the models did.
    pub fn in_step(stage: &Stage, moments: &[Moment]) -> Result<Self> {
        let mut baked = Self::new(moments);
        let playing = &moments[0].cues;
        for (index, &Cue { root, ref clip, .. }) in playing.iter().enumerate() {
            let times: Vec<f32> = moments.iter().map(|at| at.cues[index].time).collect();
            // Copies of one model share their clips, so a clip does not say which copy's to join.
            let clips = stage.scene().instantiations().flat_map(|copy| &copy.model().clips);
            let owners = clips.filter(|it| Arc::ptr_eq(it, clip)).count();
            let is_alone = playing.len() == 1 && owners == 1;
            if let Some(times) = single_pass(&times, clip.duration()).filter(|_| is_alone) {
                let (name, joins) = (clip.name.clone(), Some(clip.clone()));
                return Ok(Self { name, joins, times, tracks: Vec::new() });
            }
            if owners > 0 {
                baked.name = format!("{} with {}", clip.name, baked.name).trim().to_owned();
            }
            for channel in &clip.channels {
                baked.copy(stage, root, channel, &times)?;
            }
        }
        let clips = || stage.scene().instantiations().flat_map(|copy| &copy.model().clips);
        let mut names =
            (1..).map(|n| if n == 1 { baked.name.clone() } else { format!("{} {n}", baked.name) });
        baked.name = names.find(|name| !clips().any(|clip| clip.name == *name)).unwrap_or_default();
        Ok(baked)
    }

    /// Adds the `frames` of a series that are this clip's.
    pub fn add_series(&mut self, series: &Series, frames: Range<usize>) -> Result<()> {
        let mut values = series.frames[frames].concat();
        if series.property == NodeProperty::Rotation {
            // The writer then stores them in 16 bits, which is within 0.05 mm at a metre from the joint.
            values.iter_mut().for_each(|it| *it = drapery_gltf::round_to_short(*it));
        }
        self.add(series.entity, series.property, values)
    }

    /// Adds a track of each frame's numbers in turn.
    fn add(&mut self, entity: Entity, property: NodeProperty, values: Vec<f32>) -> Result<()> {
        let jumps = property == NodeProperty::Visibility;
        let interpolation = if jumps { Interpolation::Step } else { Interpolation::Linear };
        let curve = Curve::new(interpolation, self.times.clone(), values)?;
        self.tracks.push(Track::new(entity, property, curve));
        Ok(())
    }

    pub fn seconds(&self) -> f32 {
        self.times[self.times.len() - 1] - self.times[0]
    }

    pub fn add_to<'a>(&self, writer: Writer<'a>) -> Writer<'a> {
        match &self.joins {
            Some(clip) => writer.extend_clip(clip, self.tracks.clone()),
            None => writer.add_clip(&self.name, self.tracks.clone()),
        }
    }

    /// Samples one of a model's channels at `times`, if it moves a node that is still as it was.
    fn copy(
        &mut self,
        stage: &Stage,
        root: Entity,
        channel: &Channel,
        times: &[f32],
    ) -> Result<()> {
        let Target::Node(node, property) = channel.target else { return Ok(()) };
        let entity = stage.scene().instantiation(root).and_then(|copy| copy.entity(node));
        let Some(entity) = entity else { return Ok(()) };
        let (curve, targets) = (&channel.curve, stage.scene().morph_weights(entity));
        let values: Option<Vec<f32>> = match property {
            NodeProperty::Rotation => {
                let turns = times.iter().map(|&time| Some(curve.sample_rotation(time)?.to_array()));
                turns.collect::<Option<Vec<_>>>().map(Vec::into_flattened)
            }
            NodeProperty::MorphWeights if targets.map(<[f32]>::len) != Some(curve.width()) => None,
            NodeProperty::MorphWeight(index) if targets.is_none_or(|all| index >= all.len()) => {
                None
            }
            _ => Some(times.iter().flat_map(|&time| curve.sample(time)).collect()),
        };
        values.map_or(Ok(()), |values| self.add(entity, property, values))
    }
}

/// The weights of a cloth's shape keys at a moment: as its model's clip has them, or else `rest`.
pub(crate) fn keys_at(scene: &Scene, cloth: Entity, rest: &[f32], moment: &Moment) -> Vec<f32> {
    let (mut keys, root) = (rest.to_vec(), scene.instantiation(cloth).map(|copy| copy.root()));
    for Cue { clip, time, .. } in
        moment.cues.iter().filter(|cue| Some(cue.root) == root && !rest.is_empty())
    {
        for (first, Channel { curve, .. }) in key_channels(scene, cloth, clip) {
            keys.iter_mut()
                .skip(first.unwrap_or(0))
                .zip(curve.sample(*time))
                .for_each(|(key, value)| *key = value);
        }
    }
    keys
}

/// The tracks that keep a clip's animation of a cloth's first `keys` morph targets, now that
/// `scene` has another number of them.
pub(crate) fn widened_keys(
    scene: &Scene,
    cloth: Entity,
    keys: usize,
    clip: &Clip,
) -> Result<Vec<Track>> {
    let (count, mut tracks) = (scene.morph_weights(cloth).map_or(0, <[f32]>::len), Vec::new());
    for (only, Channel { curve, .. }) in
        key_channels(scene, cloth, clip).filter(|it| it.0.unwrap_or(0) < keys)
    {
        let pad = |key: &[f32]| {
            Vec::from_iter(key.iter().take(keys).copied().chain(std::iter::repeat(0.0)).take(count))
        };
        tracks.push(match only {
            Some(index) => Track::new(cloth, NodeProperty::MorphWeight(index), curve.clone()),
            None => {
                let values: Vec<f32> = curve.values().chunks(curve.width()).flat_map(pad).collect();
                Track::new(
                    cloth,
                    NodeProperty::MorphWeights,
                    Curve::new(curve.interpolation(), curve.times(), values)?,
                )
            }
        });
    }
    Ok(tracks)
}

/// A clip's channels on a cloth's morph weights, each with its one target if it has only one.
fn key_channels<'a>(
    scene: &Scene,
    cloth: Entity,
    clip: &'a Clip,
) -> impl Iterator<Item = (Option<usize>, &'a Channel)> {
    let own = scene.source_node(cloth);
    clip.channels.iter().filter_map(move |channel| match channel.target {
        Target::Node(node, NodeProperty::MorphWeights) if Some(node) == own => {
            Some((None, channel))
        }
        Target::Node(node, NodeProperty::MorphWeight(index)) if Some(node) == own => {
            Some((Some(index), channel))
        }
        _ => None,
    })
}

/// `times` if they only rise, allowing for a loop that has wrapped at its very start or end.
fn single_pass(times: &[f32], duration: f32) -> Option<Arc<[f32]>> {
    let (mut times, slip) = (times.to_vec(), 0.1 * FRAME);
    let [first, .., last] = &mut times[..] else { return (duration == 0.0).then(|| times.into()) };
    if *first < slip || *first > duration - slip {
        *first = 0.0;
    }
    if *last < slip || *last > duration - slip {
        *last = duration;
    }
    times.is_sorted_by(|a, b| a < b).then(|| times.into())
}
