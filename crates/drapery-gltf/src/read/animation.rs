//! Animations.

use std::collections::HashMap;
use std::sync::Arc;

use drapery_scene::{Channel, Clip, Curve, Interpolation, LightProperty, NodeProperty, Target};

use super::{Context, extras};
use crate::Result;
use crate::document::accessor::Accessor;
use crate::extensions::ANIMATION_POINTER;
use crate::json::At;
use crate::pointer::{self, INTERPOLATIONS, PATHS};

/// Decoded accessors, which channels often share, by index.
type Decoded = HashMap<usize, Arc<[f32]>>;

impl Context<'_> {
    pub(super) fn clips(&mut self) -> Result<Vec<Arc<Clip>>> {
        let mut decoded = Decoded::new();
        self.each(self.document.root().items("animations"), |this, at| {
            let mut clip = Clip::new(at.name(), Vec::new());
            clip.extras = extras(at);
            for channel in at.items("channels") {
                let channel = this.channel(at, &channel, &mut decoded);
                clip.channels
                    .extend(this.warnings.tolerate(channel, "it is not played")?.flatten());
            }
            Ok(Arc::new(clip))
        })
    }

    /// `None` for a channel with no target, which the standard has ignored.
    fn channel(
        &self,
        clip: &At<'_>,
        at: &At<'_>,
        decoded: &mut Decoded,
    ) -> Result<Option<Channel>> {
        let Some(target) = self.target(&at.need("target")?)? else { return Ok(None) };
        let sampler = clip.follow("samplers", &at.need("sampler")?)?;
        let interpolation = sampler.get("interpolation").map(|at| at.lookup(&INTERPOLATIONS));
        let interpolation = interpolation.unwrap_or(Ok(Interpolation::Linear))?;
        let times = self.keys(&sampler.need("input")?, decoded)?;
        let values = self.keys(&sampler.need("output")?, decoded)?;
        // Shared keys cost no memory, but are checked again for each channel.
        self.budget.spend(times.len() + values.len(), 1)?;
        let curve =
            Curve::new(interpolation, times, values).map_err(|error| sampler.error(error))?;
        match self.width(target) {
            Some(width) if width != curve.width() => {
                let has = curve.width();
                Err(at.error(format_args!("its keys have {has} numbers, and its target {width}")))
            }
            _ => Ok(Some(Channel { target, curve })),
        }
    }

    fn keys(&self, reference: &At<'_>, decoded: &mut Decoded) -> Result<Arc<[f32]>> {
        let index = reference.parse()?;
        if let Some(keys) = decoded.get(&index) {
            return Ok(keys.clone());
        }
        let keys = Accessor::find(self.document, reference)?.floats(self.budget)?;
        Ok(decoded.entry(index).or_insert(keys.into()).clone())
    }

    fn target(&self, at: &At<'_>) -> Result<Option<Target>> {
        if let Some(extension) = at.extension(ANIMATION_POINTER) {
            let text = extension.need("pointer")?;
            let shading = |index: usize| Some(self.model.materials.get(index)?.shading);
            let target = pointer::parse(text.parse()?, shading).filter(|&t| self.exists(t));
            return target.map(Some).ok_or_else(|| text.expected("a value that can be animated"));
        }
        let Some(node) = at.get("node") else { return Ok(None) };
        let node = node.index(self.model.nodes.len(), "nodes")?;
        Ok(Some(Target::Node(node, at.need("path")?.lookup(&PATHS)?)))
    }

    fn exists(&self, target: Target) -> bool {
        match target {
            Target::Node(index, _) => index < self.model.nodes.len(),
            Target::Camera(index, _) => index < self.model.cameras.len(),
            Target::Light(index, _) => index < self.model.lights.len(),
            _ => true,
        }
    }

    /// How many numbers the target takes, where that is fixed.
    fn width(&self, target: Target) -> Option<usize> {
        match target {
            Target::Node(_, NodeProperty::MorphWeights) => None,
            Target::Node(_, NodeProperty::Rotation) => Some(4),
            Target::Node(_, NodeProperty::Translation | NodeProperty::Scale) => Some(3),
            Target::Light(_, LightProperty::Color) => Some(3),
            Target::Material(index, factor) => {
                Some(self.model.materials[index].factor(factor)?.len())
            }
            _ => Some(1),
        }
    }
}
