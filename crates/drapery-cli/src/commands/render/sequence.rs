//! A turn or an animation, as numbered frames or as a film.

use std::f32::consts::TAU;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use drapery::render::{Ground, Settings};
use drapery::{Aabb, Clip, Film, FilmFormat, Stage};

use super::shot::Shot;
use super::{Args, Rendered};
use crate::failure::Failure;
use crate::output::destination::Destination;
use crate::output::photographer::Photographer;
use crate::output::plan::{self, Inputs};
use crate::output::progress::Bar;

const FRAME: &str = "{frame}";
const FPS: f32 = 30.0;
const TURNTABLE_FRAMES: u32 = 60;
pub const MOST_FRAMES: u32 = 100_000;

impl Args {
    /// The camera's distance and the ground suit every frame, so that neither jumps about.
    pub(super) fn sequence(
        &self,
        photographer: &mut Photographer,
        Shot { mut stage, root, clip, viewpoint, mut warnings, .. }: Shot,
        mut settings: Settings,
        input: &Path,
        protected: &Inputs,
    ) -> Result<Rendered, Failure> {
        let (chosen, format) = (clip.as_ref(), FilmFormat::of(&self.output));
        // A film that is asked for neither shows what there is.
        let animates = self.animate || (!self.turntable && chosen.is_some());
        let clip =
            animates.then(|| chosen.ok_or("--animate: the model has no animation")).transpose()?;
        let frames = self.frame_count(clip)?;
        let outputs = self.frame_files(input, frames);
        outputs.iter().try_for_each(|output| protected.protect(&output.0))?;

        // An animation keeps its speed, however many frames it is cut into.
        let pace = clip
            .filter(|it| self.frames.is_some() && it.duration() > 0.0)
            .map(|it| frames as f32 / it.duration());
        let fps = self.fps.or(pace).unwrap_or(FPS);
        let mut film = format.map(|it| Film::new(it, self.camera.size, frames, fps)).transpose()?;

        let progress = |frame: u32| frame as f32 / frames as f32;
        let pose = |stage: &mut Stage, frame| {
            clip.map_or(Ok(()), |clip| {
                stage.scene_mut().apply_clip(root, clip, clip.duration() * progress(frame))
            })
        };
        // The camera and the lights go clockwise, so that the model seems to turn the other way.
        let turn = |frame| if self.turntable || !animates { -TAU * progress(frame) } else { 0.0 };

        let (mut bounds, mut floor, mut is_whole) = (Aabb::EMPTY, f32::INFINITY, true);
        for frame in 0..if clip.is_some() { frames } else { 1 } {
            pose(&mut stage, frame)?;
            let subject = stage.subject();
            bounds = bounds.merge(subject.bounds().unwrap_or_default());
            floor = floor.min(subject.floor().unwrap_or(floor));
            is_whole &= subject.aside().is_empty();
        }
        settings.ground = if floor.is_finite() { Ground::At(floor) } else { Ground::None };
        settings.focus = (!is_whole).then_some(bounds);
        let framed =
            || self.camera.around(bounds, stage.origin(), &Vec::from_iter((0..frames).map(turn)));
        let start = viewpoint.filter(|_| self.camera.is_free()).unwrap_or_else(framed);
        let mut bar = Bar::new(input);
        for frame in 0..frames {
            pose(&mut stage, frame)?;
            let (scene, mut viewpoint) = (stage.scene(), start);
            viewpoint.azimuth += turn(frame);
            settings.environment_rotation = turn(frame);
            let view = self.camera.file_camera(scene)?.unwrap_or(viewpoint.view());
            let (picture, doubts) =
                photographer.take(scene, &[view], &settings, self.camera.size)?;
            warnings.extend(doubts);
            match &mut film {
                Some(film) => film.add(&picture)?,
                None => outputs[frame as usize].write(&drapery::gltf::to_png(&picture)?)?,
            }
            bar.advance(progress(frame + 1), format!("frame {} of {frames}", frame + 1));
        }
        if let Some(film) = film {
            outputs[0].write(&film.finish()?)?;
        }
        Ok(self.report(&outputs[0], frames, warnings))
    }

    pub(super) fn frame_files(&self, input: &Path, frames: u32) -> Vec<Destination> {
        let Destination(path) = plan::fill(&self.output, input);
        if FilmFormat::of(&path).is_some() {
            return vec![Destination(path)];
        }
        (0..frames).map(|frame| Destination(numbered(&path, frame, frames))).collect()
    }

    pub(super) fn frame_count(&self, clip: Option<&Arc<Clip>>) -> Result<u32, Failure> {
        let played =
            clip.map(|clip| (clip.duration() * self.fps.unwrap_or(FPS)).round().max(1.0) as u32);
        match self.frames.or(played).unwrap_or(TURNTABLE_FRAMES) {
            frames @ ..=MOST_FRAMES => Ok(frames),
            frames => Err(format!("that is {frames} frames; the limit is {MOST_FRAMES}").into()),
        }
    }
}

/// Puts the frame's number in place of `{frame}` in the file's name, or else at the name's end.
pub fn numbered(path: &Path, frame: u32, frames: u32) -> PathBuf {
    let digits = frames.to_string().len().max(4);
    let (stem, number) =
        (path.file_stem().unwrap_or_default().to_string_lossy(), format!("{frame:0digits$}"));
    let stem = if stem.contains(FRAME) {
        stem.replace(FRAME, &number)
    } else {
        format!("{stem}-{number}")
    };
    path.with_file_name(stem + ".png")
}
