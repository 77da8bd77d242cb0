//! Lists of keyframes. A key that leaves a value out keeps the one before, which at first is zero.

use std::sync::Arc;

use drapery_scene::{Channel, Clip, Curve, Interpolation, NodeProperty, Target, Transform};
use drapery_stage::{Error, Keys, Result, Unit, ensure};
use glam::Vec3;

use super::format::{MoveKey, WindKey, rotation_of};
use super::values::{Number, Triple};

/// How often a clip samples its keys, each second. A turn of many revolutions needs more than its ends.
const SAMPLE_RATE: f32 = 30.0;

/// What has no key at time zero starts from `start` then.
fn read(start: Vec3, keys: impl Iterator<Item = (Option<Number>, Option<Vec3>)>) -> Result<Keys> {
    let mut filled = Vec::new();
    for (time, value) in keys {
        let time = time.ok_or_else(|| Error::invalid("each key needs a `time`"))?.0;
        filled.extend((filled.is_empty() && time > 0.0).then_some((0.0, start)));
        filled.push((time, value.unwrap_or(filled.last().map_or(start, |last| last.1))));
    }
    Keys::new(&filled)
}

pub(crate) fn wind(keys: &[WindKey], start: Vec3) -> Result<Keys> {
    read(start, keys.iter().map(|key| (key.time, key.wind.map(Triple::vector))))
}

pub(crate) fn offsets(keys: &[MoveKey], unit: Unit) -> Result<Keys> {
    let metres =
        |key: &MoveKey| key.offset.map_or(0.0, |it| it.in_units_of(unit).length() * unit.metres());
    ensure(keys.iter().all(|key| metres(key) <= 1e4), "a key may move by 10 km at most")?;
    read(Vec3::ZERO, keys.iter().map(|key| (key.time, key.offset.map(|it| it.in_units_of(unit)))))
}

/// The way that a collider goes.
pub(crate) struct Course {
    start: Transform,
    offsets: Keys,
    /// Euler angles in degrees, about its own position and the scene's axes.
    turns: Keys,
}

impl Course {
    pub fn new(keys: &[MoveKey], start: Transform, unit: Unit) -> Result<Self> {
        let turns =
            read(Vec3::ZERO, keys.iter().map(|key| (key.time, key.turn.map(Triple::vector))))?;
        let is_even =
            start.scale == Vec3::splat(start.scale.x) || keys.iter().all(|it| it.turn.is_none());
        ensure(
            start.scale.element_product() != 0.0,
            "a collider that moves needs a scale other than zero",
        )?;
        ensure(is_even, "a collider that turns needs the same scale on every axis")?;
        Ok(Self { start, offsets: offsets(keys, unit)?, turns })
    }

    pub fn end(&self) -> f32 {
        self.offsets.end()
    }

    pub fn at(&self, time: f32) -> Transform {
        let translation = self.start.translation + self.offsets.at(time);
        let rotation = rotation_of(self.turns.at(time).into()) * self.start.rotation;
        Transform { translation, rotation, ..self.start }
    }

    /// For the first node of a model whose root stays at the start.
    pub fn clip(&self) -> Result<Arc<Clip>> {
        let steps = (self.end() * SAMPLE_RATE).ceil().max(1.0) as u32;
        let times = Vec::from_iter((0..=steps).map(|step| self.end() * step as f32 / steps as f32));
        let (to_own, unturn) = (self.start.matrix().inverse(), self.start.rotation.inverse());
        let moves = times
            .iter()
            .flat_map(|&it| to_own.transform_point3(self.at(it).translation).to_array());
        let turns = times.iter().flat_map(|&it| (unturn * self.at(it).rotation).to_array());
        let channel = |property, values: Vec<f32>| -> Result<Channel> {
            let curve = Curve::new(Interpolation::Linear, times.clone(), values)?;
            Ok(Channel { target: Target::Node(0, property), curve })
        };
        let channels = vec![
            channel(NodeProperty::Translation, moves.collect())?,
            channel(NodeProperty::Rotation, turns.collect())?,
        ];
        Ok(Arc::new(Clip::new("keys", channels)))
    }
}
