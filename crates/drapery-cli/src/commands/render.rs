//! `drapery render`: a framed picture, or a sequence of them.

mod subject;

use std::f32::consts::TAU;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::{io, thread};

use drapery::render::{Ground, Settings};
use drapery::{Aabb, Clip, Motion};
use serde::Serialize;

use self::subject::Subject;
use crate::args::camera::CameraArgs;
use crate::args::look;
use crate::args::look::LookArgs;
use crate::args::model::{ModelArgs, Opened};
use crate::commands::batch::{Batch, Report};
use crate::failure::Failure;
use crate::output::paths::Outputs;
use crate::output::photographer::Photographer;
use crate::output::terminal::{count, safe};

const EXAMPLES: &str = "\
Examples:
  drapery render chair.glb -o chair.png
  drapery render models/*.glb --size 512 --background '#ffffff' -o thumbnails/{model}.png
  drapery render chair.glb --turntable --frames 36 -o spin/{frame}.png
  drapery render fox.glb --animate --animation Run -o run/{frame}.png
  drapery render examples/curtain.toml --time 2 -o curtain.png";

const FRAME: &str = "{frame}";
const TURNTABLE_FRAMES: u32 = 60;
const MOST_FRAMES: u32 = 100_000;

/// Draw a framed picture, or a sequence of them, with no window
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group = clap::ArgGroup::new("sequence").multiple(true))]
pub struct Args {
    #[command(flatten)]
    batch: Batch,

    /// The PNG to write. {model} stands for the input's name, and {frame} for a frame's number
    #[arg(short, long, value_name = "OUT.png", value_parser = png_path)]
    output: PathBuf,

    /// Draw frames of one full turn
    #[arg(long, group = "sequence", conflicts_with = "camera")]
    turntable: bool,

    /// Draw frames of the model's animation, from start to end
    #[arg(long, group = "sequence", conflicts_with = "time")]
    animate: bool,

    /// How many frames [default: the animation's length at --fps, or else 60]
    #[arg(long, value_name = "N", requires = "sequence")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(MOST_FRAMES)))]
    frames: Option<u32>,

    /// Frames for each second of animation
    #[arg(long, value_name = "N", default_value = "30", value_parser = look::positive)]
    #[arg(requires = "animate", conflicts_with = "frames")]
    fps: f32,

    #[command(flatten)]
    camera: CameraArgs,

    #[command(flatten)]
    look: LookArgs,

    #[command(flatten)]
    model: ModelArgs,
}

pub fn run(args: &Args) -> ExitCode {
    let mut outputs = Outputs::new(&args.output, &args.batch.inputs);
    // The device and the environment get ready while the first model loads.
    let look = args.look.clone();
    let mut starting =
        Some((thread::spawn(Photographer::new), thread::spawn(move || look.settings())));
    let mut started = None;
    let code = args.batch.run(|input| {
        let path = outputs.claim(input)?;
        let motion = if args.animate { Motion::Once } else { Motion::Still };
        let subject = Subject::open(input, &args.model, motion)?;
        started = started
            .take()
            .or_else(|| starting.take().map(|(device, look)| (join(device), join(look))));
        let (photographer, settings) = started.as_mut().ok_or("the renderer did not start")?;
        let mut settings = settings.clone()?;
        if let Some(path) = subject.environment.as_ref().filter(|_| args.look.environment.is_none())
        {
            settings.environment = look::read_environment(path)?;
        }
        let photographer = photographer.as_mut().map_err(|error| error.clone())?;
        match args.turntable || args.animate {
            true => args.sequence(photographer, subject, settings, &path),
            false => args.still(photographer, subject, &settings, &path),
        }
    });
    // Exiting while a driver is still loading can crash it.
    drop(starting.map(|(device, _)| join(device)));
    code
}

fn join<T>(thread: thread::JoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

impl Args {
    fn still(
        &self,
        photographer: &mut Photographer,
        Subject { opened: Opened { scene, mut warnings, .. }, viewpoint, .. }: Subject,
        settings: &Settings,
        path: &Path,
    ) -> Result<Rendered, Failure> {
        if scene.loose_bounds().is_none() {
            warnings.push("there is nothing to draw".to_owned());
        }
        let view = match viewpoint.filter(|_| self.camera.is_free()) {
            Some(viewpoint) => viewpoint.view(),
            None => self.camera.view(&scene)?,
        };
        warnings.extend(photographer.shoot(&scene, &view, settings, self.camera.size, path)?);
        Ok(self.report(path, 1, warnings))
    }

    /// The camera's distance and the ground suit every frame, so that neither jumps about.
    fn sequence(
        &self,
        photographer: &mut Photographer,
        Subject { opened: Opened { mut scene, root, mut warnings, .. }, clip, .. }: Subject,
        mut settings: Settings,
        path: &Path,
    ) -> Result<Rendered, Failure> {
        let chosen = clip.as_ref();
        let clip = self
            .animate
            .then(|| chosen.ok_or("--animate: the model has no animation"))
            .transpose()?;
        let frames = self.frame_count(clip)?;
        let progress = |frame: u32| frame as f32 / frames as f32;
        let pose = |scene: &mut drapery::Scene, frame| {
            clip.map_or(Ok(()), |clip| {
                scene.apply_clip(root, clip, clip.duration() * progress(frame))
            })
        };
        // The camera and the lights go clockwise, so that the model seems to turn the other way.
        let turn = |frame| if self.turntable { -TAU * progress(frame) } else { 0.0 };

        let mut bounds = Aabb::EMPTY;
        for frame in 0..if clip.is_some() { frames } else { 1 } {
            pose(&mut scene, frame)?;
            bounds = bounds.merge(scene.bounds().unwrap_or_default());
        }
        settings.ground =
            bounds.non_empty().map_or(Ground::None, |bounds| Ground::At(bounds.min().y));
        let start = self.camera.around(bounds, &(0..frames).map(turn).collect::<Vec<_>>());
        for frame in 0..frames {
            pose(&mut scene, frame)?;
            let mut viewpoint = start;
            viewpoint.azimuth += turn(frame);
            settings.environment_rotation = turn(frame);
            let view = self.camera.file_camera(&scene)?.unwrap_or(viewpoint.view());
            let path = numbered(path, frame, frames);
            warnings.extend(photographer.shoot(
                &scene,
                &view,
                &settings,
                self.camera.size,
                &path,
            )?);
        }
        Ok(self.report(&numbered(path, 0, frames), frames, warnings))
    }

    fn frame_count(&self, clip: Option<&Arc<Clip>>) -> Result<u32, Failure> {
        let played = clip.map(|clip| (clip.duration() * self.fps).round().max(1.0) as u32);
        match self.frames.or(played).unwrap_or(TURNTABLE_FRAMES) {
            frames @ ..=MOST_FRAMES => Ok(frames),
            frames => Err(format!("that is {frames} frames; the limit is {MOST_FRAMES}").into()),
        }
    }

    fn report(&self, output: &Path, frames: u32, warnings: Vec<String>) -> Rendered {
        Rendered {
            output: output.to_string_lossy().into_owned(),
            size: self.camera.size,
            frames,
            warnings,
        }
    }
}

/// Puts the frame's number in place of `{frame}` in the file's name, or else at the name's end.
fn numbered(path: &Path, frame: u32, frames: u32) -> PathBuf {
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

fn png_path(text: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    match path.extension() {
        Some(other) if !other.eq_ignore_ascii_case("png") => {
            Err("pictures are PNG; name it .png".to_owned())
        }
        _ => Ok(path),
    }
}

#[derive(Serialize)]
struct Rendered {
    /// The picture, or the first of a sequence.
    output: String,
    size: [u32; 2],
    frames: u32,
    warnings: Vec<String>,
}

impl Report for Rendered {
    fn print(&self, _input: &Path, out: &mut dyn Write) -> io::Result<()> {
        let ([width, height], output) = (self.size, safe(&self.output));
        match self.frames as usize - 1 {
            0 => writeln!(out, "{output}: {width}x{height}"),
            more => writeln!(
                out,
                "{output} and {}: {width}x{height}",
                count(more, "more frame", "more frames")
            ),
        }
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
