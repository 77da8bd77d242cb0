//! `drapery render`: a framed picture, a sequence of them, or a film.

mod sequence;
mod shot;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{io, thread};

use drapery::render::{Ground, Settings};
use drapery::{FilmFormat, Motion};
use serde::Serialize;

use self::sequence::{MOST_FRAMES, numbered};
use self::shot::Shot;
use crate::args::camera::CameraArgs;
use crate::args::look;
use crate::args::look::LookArgs;
use crate::args::model::ModelArgs;
use crate::commands::batch::{Batch, Report};
use crate::failure::Failure;
use crate::output::destination::{Destination, is_stdout};
use crate::output::photographer::Photographer;
use crate::output::plan::{self, Inputs, Plan};
use crate::output::terminal::{count, safe};

const EXAMPLES: &str = "\
Examples:
  drapery render chair.glb -o chair.png
  drapery render models/*.glb --size 512 --background '#ffffff' -o thumbnails/{model}.png
  drapery render chair.glb --turntable --frames 36 -o spin/{frame}.png
  drapery render fox.glb --animate --animation Run -o run/{frame}.png
  drapery render examples/curtain.toml --time 2 -o curtain.png
  drapery render examples/reveal.toml --frame-model -o reveal.gif";

/// Draw a framed picture, a sequence of them or a film, with no window
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("inputs", |it| it.help("Models (.glb, .gltf, .obj, .fbx, .stl, .ply), or scene files (.toml), which are simulated first")))]
pub struct Args {
    #[command(flatten)]
    batch: Batch,

    /// The PNG to write, or - for standard output. {model} stands for the input's name, and {frame}
    /// for a frame's number. A .gif, or with ffmpeg an .mp4 or .webm, is a film of the animation or
    /// else of a turn
    #[arg(short, long, value_name = "OUT.png", value_parser = output_path)]
    output: PathBuf,

    /// Draw frames of one full turn
    #[arg(long, conflicts_with = "camera")]
    turntable: bool,

    /// Draw frames of the model's animation, from start to end
    #[arg(long, conflicts_with = "time")]
    animate: bool,

    /// How many frames [default: the animation's length at --fps, or else 60]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(MOST_FRAMES)))]
    frames: Option<u32>,

    /// Frames for each second of an animation or a film [default: 30]
    #[arg(long, value_name = "N", value_parser = look::positive)]
    fps: Option<f32>,

    /// Keep a scene file's models in the frame, and let its cloth leave it
    #[arg(long)]
    frame_model: bool,

    #[command(flatten)]
    camera: CameraArgs,

    #[command(flatten)]
    look: LookArgs,

    #[command(flatten)]
    model: ModelArgs,
}

pub fn run(args: &Args) -> ExitCode {
    if let Some(misuse) = args.misuse() {
        clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, format!("{misuse}\n")).exit();
    }
    let named = args.batch.inputs.iter().chain(&args.look.environment);
    let protected = Inputs::new(|| named.flat_map(|path| args.model.files(path)).collect());
    // A sequence's own name is never written, so its first frame stands for it.
    let film = FilmFormat::of(&args.output);
    let is_sequence = film.is_none() && (args.turntable || args.animate);
    let first = if is_sequence {
        numbered(&args.output, 0, args.frames.unwrap_or(1))
    } else {
        args.output.clone()
    };
    // How many frames an animation has is not known until its model is loaded.
    let known = args
        .frame_count(None)
        .ok()
        .filter(|_| args.frames.is_some() || (args.turntable && !args.animate));
    let mut frames =
        args.batch.inputs.iter().flat_map(|input| args.frame_files(input, known.unwrap_or(0)));
    let plan = Plan::new(&[&first], &args.batch.inputs, &protected)
        .provided(frames.try_for_each(|frame| protected.protect(&frame.0)));
    // The device and the environment get ready while the first model loads.
    let look = args.look.clone();
    let mut starting =
        Some((thread::spawn(Photographer::new), thread::spawn(move || look.settings())));
    let mut started = None;
    let code = args.batch.write(plan, |input, outputs| {
        if is_sequence && is_stdout(&args.output) {
            return Err("a sequence cannot go to standard output".into());
        }
        is_sequence.then(|| plan::fill(&args.output, input).check()).transpose()?;
        film.iter().try_for_each(|film| film.check())?;
        let motion = if args.animate || (film.is_some() && !args.turntable) {
            Motion::Once
        } else {
            Motion::Still
        };
        let shot = Shot::open(input, args, motion)?;
        started = started
            .take()
            .or_else(|| starting.take().map(|(device, look)| (join(device), join(look))));
        let (photographer, settings) = started.as_mut().ok_or("the renderer did not start")?;
        let mut settings = settings.clone()?;
        if let Some(path) = shot.environment.as_ref().filter(|_| args.look.environment.is_none()) {
            settings.environment = look::read_environment(path)?;
        }
        let photographer = photographer.as_mut().map_err(|error| error.clone())?;
        match is_sequence || film.is_some() {
            true => args.sequence(photographer, shot, settings, input, &protected),
            false => args.still(photographer, shot, settings, &outputs[0]),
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
    /// These rules turn on the output's name, which clap's cannot.
    fn misuse(&self) -> Option<&'static str> {
        match (FilmFormat::of(&self.output), self.frames, self.fps) {
            (Some(_), ..) => self
                .output
                .to_string_lossy()
                .contains("{frame}")
                .then_some("a film is one file, with no {frame}"),
            (None, Some(_), Some(_)) => Some("--frames and --fps go together only for a film"),
            (None, Some(_), None) if !self.animate && !self.turntable => {
                Some("--frames needs --turntable, --animate or a film")
            }
            (None, None, Some(_)) if !self.animate => Some("--fps needs --animate or a film"),
            _ => None,
        }
    }

    fn still(
        &self,
        photographer: &mut Photographer,
        Shot { stage, viewpoint, mut warnings, .. }: Shot,
        mut settings: Settings,
        output: &Destination,
    ) -> Result<Rendered, Failure> {
        let (scene, subject) = (stage.scene(), stage.subject());
        if scene.loose_bounds().is_none() {
            warnings.push("there is nothing to draw".to_owned());
        }
        if !subject.aside().is_empty() {
            settings.ground = subject.floor().map_or(Ground::Lowest, Ground::At);
            settings.focus = subject.bounds();
        }
        let view = match viewpoint.filter(|_| self.camera.is_free()) {
            Some(viewpoint) => viewpoint.view(),
            None => self.camera.view(&stage)?,
        };
        warnings.extend(photographer.shoot(scene, &[view], &settings, self.camera.size, output)?);
        Ok(self.report(output, 1, warnings))
    }

    fn report(&self, output: &Destination, frames: u32, warnings: Vec<String>) -> Rendered {
        Rendered { output: output.name(), size: self.camera.size, frames, warnings }
    }
}

fn output_path(text: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    match path.extension() {
        Some(other) if !other.eq_ignore_ascii_case("png") && FilmFormat::of(&path).is_none() => {
            Err("pictures are PNG; name it .png, or for a film .gif, .mp4 or .webm".to_owned())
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
            more if FilmFormat::of(&self.output).is_some() => {
                writeln!(out, "{output}: {width}x{height}, {}", count(more + 1, "frame", "frames"))
            }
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
