//! What `drape`, `sew` and `simulate` share: running a stage, and writing and reporting the result.

mod fit;
mod report;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use drapery::render::{Background, Gpu, Ground, Settings};
use drapery::{
    Bake, Baked, Export, Length, ModelFormat, Motion, SolverChoice, Stage, Subject, Viewpoint,
};

use self::report::Draped;
use crate::args::staging::Staged;
use crate::args::{clips, values};
use crate::commands::batch::{Batch, Reporting};
use crate::failure::Failure;
use crate::output::destination::Destination;
use crate::output::photographer::Photographer;
use crate::output::plan::{Inputs, Plan};
use crate::output::progress::Bar;

/// Below this many vertices the CPU has finished by the time that an adapter and its shaders would
/// be ready, so `auto` does not look for one.
const WORTH_A_DEVICE: usize = 30_000;
const PREVIEW_SIZE: [u32; 2] = [1024, 768];

#[derive(Clone, clap::Args)]
pub struct BakeArgs {
    /// The .glb, .gltf, .obj or .usdz to write, or - for a GLB on standard output. {model} stands
    /// for the input's name
    #[arg(short, long, value_name = "OUT.glb", value_parser = model_path)]
    output: PathBuf,

    /// Also draw the result. This needs a GPU driver, which may be a software one
    #[arg(long, value_name = "OUT.png", value_parser = |text: &str| path(text, &["png"]))]
    preview: Option<PathBuf>,

    /// Also draw where sewn garments are tight, from the front and the back: blue is slack, and
    /// white is stretched by 5% or more
    #[arg(long, value_name = "OUT.png", value_parser = |text: &str| path(text, &["png"]))]
    fit_map: Option<PathBuf>,

    #[command(flatten)]
    reporting: Reporting,

    /// Simulate exactly this long; with --loop, the cycle's length [default: until at rest]
    #[arg(long, value_name = "S", value_parser = seconds)]
    seconds: Option<f32>,

    /// First let the cloth settle this long, unrecorded and with animations held still
    #[arg(long, value_name = "S", value_parser = seconds)]
    settle: Option<f32>,

    /// Write the motion too, in step with the model's own animation
    #[arg(long)]
    animate: bool,

    /// Write the motion as a seamless cycle
    #[arg(long = "loop")]
    looped: bool,

    /// Write the motion in each of these animations: all, none, or names, which may have * in them.
    /// Those that loop still do [default: with --wear, all]
    #[arg(long, value_name = "NAME,...", conflicts_with_all = ["seconds", "animation", "time"])]
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    clips: Vec<String>,

    /// Write the motion as a skin with up to this many new joints, which any player can play
    #[arg(long, value_name = "N", conflicts_with = "targets")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    bones: Option<u16>,

    /// The most morph targets that each cloth's motion may take in one animation
    #[arg(long, value_name = "N", default_value_t = Bake::default().most_targets as u16)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=256))]
    targets: u16,

    /// Subdivide and smooth the written cloth, keeping it outside the model
    #[arg(long)]
    smooth: bool,

    /// Write the cloth as a solid this thick, with an edge
    #[arg(long, value_name = "LENGTH")]
    thickness: Option<Length>,

    /// Reduce the written cloth to this many triangles, with the lost folds in a normal map
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..))]
    triangles: Option<u32>,

    /// Quantise the file and pack it with meshopt, which a player must then support
    #[arg(long)]
    compress: bool,

    /// Leave the model out
    #[arg(long)]
    cloth_only: bool,
}

/// The devices, each opened when it is first needed.
#[derive(Default)]
struct Devices {
    solver: Option<Result<Gpu, drapery::render::Error>>,
    photographer: Option<Photographer>,
}

impl BakeArgs {
    pub fn is_animated(&self) -> bool {
        (self.animate || self.looped) && self.clips.is_empty()
    }

    /// Bakes these clips, unless the flags already say what to bake.
    pub fn default_to_clips(&mut self, clips: &str) {
        if self.clips.is_empty() && self.seconds.is_none() {
            self.clips.push(clips.to_owned());
        }
    }

    /// Bakes the stage that `open` makes of each input. `protected` are the files that it reads.
    pub fn run(
        &self,
        inputs: Vec<PathBuf>,
        protected: &Inputs,
        solver: SolverChoice,
        mut open: impl FnMut(&Path) -> Result<Staged, Failure>,
    ) -> ExitCode {
        let templates = Vec::from_iter(
            std::iter::once(&*self.output)
                .chain(self.preview.as_deref())
                .chain(self.fit_map.as_deref()),
        );
        let (plan, mut devices) = (Plan::new(&templates, &inputs, protected), Devices::default());
        Batch { inputs, reporting: self.reporting }.write(plan, |input, outputs| {
            let (started, output) = (Instant::now(), &outputs[0]);
            let preview = self.preview.as_ref().and(outputs.get(1));
            let fit_map = self.fit_map.as_ref().and(outputs.last());
            let mut staged = open(input)?;
            if fit_map.is_some()
                && staged.stage.cloths().all(|it| staged.stage.garment(it).is_none())
            {
                return Err("--fit-map needs a sewn garment".into());
            }
            let mut bake = self.bake(&mut staged)?;
            let clips = clips::find(&staged.stage, &self.clips)?;
            bake.seconds.take_if(|_| clips.is_some());
            if self.bones.is_some() && clips.is_none() && bake.motion == Motion::Still {
                staged
                    .warnings
                    .push("--bones needs motion, as from --animate, --loop or --clips".to_owned());
            }
            devices.prepare(&mut staged.stage, solver, outputs.len() > 1)?;

            let mut bar = Bar::new(input);
            let baked = match clips {
                Some((root, clips)) => {
                    pollster::block_on(
                        bake.run_clips(&mut staged.stage, root, &clips, |at| bar.show(at)),
                    )?
                }
                None => bake.run_blocking(&mut staged.stage, |at| bar.show(at))?,
            };
            self.save(&baked, &mut staged, output, protected)?;
            if let Some((photographer, preview)) = devices.photographer.as_mut().zip(preview) {
                let warnings = self.shoot(photographer, &staged, &baked, preview)?;
                staged.warnings.extend(warnings);
            }
            if let Some((photographer, output)) = devices.photographer.as_mut().zip(fit_map) {
                staged.warnings.extend(fit::draw_map(photographer, &staged.stage, output)?);
            }
            Ok(Draped::new(staged, baked, output, [preview, fit_map], started.elapsed()))
        })
    }

    fn save(
        &self,
        baked: &Baked,
        staged: &mut Staged,
        output: &Destination,
        protected: &Inputs,
    ) -> Result<(), Failure> {
        let is_gltf =
            !matches!(ModelFormat::of(&output.0), Some(ModelFormat::Obj | ModelFormat::Usdz));
        if self.compress && !is_gltf {
            staged.warnings.push("--compress does nothing to OBJ or USDZ".to_owned());
        }
        let writer = baked.writer();
        let glb = if self.compress && is_gltf { writer.compressed() } else { writer }.write()?;
        let export = Export::new(glb, &output.0, staged.stage.unit().metres())?;
        export.companions.iter().try_for_each(|(path, _)| protected.protect(path))?;
        for (path, bytes) in export.companions {
            Destination(path).write(&bytes)?;
        }
        staged.warnings.extend(export.warnings);
        output.write(&export.bytes)
    }

    fn bake(&self, Staged { stage, file, .. }: &mut Staged) -> Result<Bake, Failure> {
        let mut bake = Bake::default();
        (bake.seconds, bake.settle) = (self.seconds, self.settle);
        if let Some(file) = file {
            (file.seconds, file.settle) =
                (self.seconds.or(file.seconds), self.settle.or(file.settle));
            file.check_seconds(Bake::LONGEST)?;
            (bake.seconds, bake.settle) = (file.seconds, file.settle);
        }
        bake.motion = match (self.looped, self.animate) {
            (true, _) => Motion::Loop,
            (_, true) => Motion::Once,
            _ => Motion::Still,
        };
        bake.most_targets = self.targets.into();
        bake.bones = self.bones.map(usize::from);
        bake.triangles = self.triangles.map(|most| most as usize);
        bake.smooth = self.smooth;
        bake.thickness = self.thickness.map(|length| length.in_units_of(stage.unit()));
        bake.cloth_only = self.cloth_only;
        Ok(bake)
    }

    fn shoot(
        &self,
        photographer: &mut Photographer,
        Staged { stage, file, .. }: &Staged,
        Baked { scene, .. }: &Baked,
        output: &Destination,
    ) -> Result<Vec<String>, Failure> {
        let subject = match self.cloth_only {
            true => Subject::of(scene),
            false => stage.subject().with(scene, stage.cloths()),
        };
        let aspect = PREVIEW_SIZE[0] as f32 / PREVIEW_SIZE[1] as f32;
        let framed = || subject.framed(scene, Viewpoint::default(), aspect, 0.84);
        let view = file.as_ref().and_then(|file| file.view).or_else(framed).unwrap_or_default();
        let panorama = file.as_ref().and_then(|file| file.environment.as_deref());
        let environment = panorama.map(crate::args::look::read_environment).transpose()?;
        let mut settings = Settings::new(environment.unwrap_or_default());
        settings.background = Background::from_srgb([0xf3, 0xf1, 0xed]);
        settings.ground = stage.floor_level().map_or(Ground::Lowest, Ground::At);
        settings.focus = subject.bounds().filter(|_| !subject.aside().is_empty());
        photographer.shoot(scene, &[view.view()], &settings, PREVIEW_SIZE, output)
    }
}

impl Devices {
    /// Opens what will be needed, so that a missing driver is reported before the long work.
    fn prepare(
        &mut self,
        stage: &mut Stage,
        solver: SolverChoice,
        wants_picture: bool,
    ) -> Result<(), Failure> {
        if wants_picture && self.photographer.is_none() {
            self.photographer = Some(Photographer::new()?);
        }
        let is_large = stage.simulation().is_some_and(|c| c.positions().len() >= WORTH_A_DEVICE);
        if solver == SolverChoice::Gpu || (solver == SolverChoice::Auto && is_large) {
            // A device that an earlier input broke need not spoil this one.
            self.solver.take_if(|gpu| gpu.as_ref().is_ok_and(|gpu| gpu.check().is_err()));
            match self.solver.get_or_insert_with(Gpu::headless_blocking) {
                Ok(gpu) => stage.use_device(gpu.device(), gpu.queue())?,
                Err(error) if solver == SolverChoice::Gpu => return Err(error.clone().into()),
                Err(_) => {}
            }
        }
        Ok(stage.set_solver(solver)?)
    }
}

/// A path with no extension, or with one of these.
fn path(text: &str, extensions: &[&str]) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    match path.extension() {
        Some(other) if !extensions.iter().any(|it| other.eq_ignore_ascii_case(it)) => {
            Err(format!("that format is not written; name it .{}", extensions.join(" or .")))
        }
        _ => Ok(path),
    }
}

fn model_path(text: &str) -> Result<PathBuf, String> {
    path(text, &Vec::from_iter(ModelFormat::WRITTEN.iter().map(|it| it.extension())))
}

fn seconds(text: &str) -> Result<f32, String> {
    let seconds = values::number(text.trim().trim_end_matches('s'))?;
    let fits = (0.0..=Bake::LONGEST).contains(&seconds);
    fits.then_some(seconds).ok_or_else(|| format!("expected 0 to {} seconds", Bake::LONGEST))
}
