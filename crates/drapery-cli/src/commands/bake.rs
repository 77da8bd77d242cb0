//! What `drape` and `simulate` share: running a stage, and writing and reporting the result.

mod report;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use drapery::render::{Background, Gpu, Ground, Settings};
use drapery::{Bake, Baked, Length, Motion, SolverChoice, Stage, Viewpoint};

use self::report::Draped;
use crate::args::staging::Staged;
use crate::args::values;
use crate::commands::batch::Batch;
use crate::failure::Failure;
use crate::output::paths::Outputs;
use crate::output::photographer::Photographer;
use crate::output::progress::Bar;

/// Below this many vertices the CPU has finished by the time that an adapter and its shaders would
/// be ready, so `auto` does not look for one.
const WORTH_A_DEVICE: usize = 30_000;
const PREVIEW_SIZE: [u32; 2] = [1024, 768];

#[derive(clap::Args)]
pub struct BakeArgs {
    /// The GLB to write. {model} stands for the input's name
    #[arg(short, long, value_name = "OUT.glb", value_parser = |text: &str| path(text, "glb"))]
    output: PathBuf,

    /// Also draw the result. This needs a GPU driver, which may be a software one
    #[arg(long, value_name = "OUT.png", value_parser = |text: &str| path(text, "png"))]
    preview: Option<PathBuf>,

    /// Print one JSON object for each input, one to a line
    #[arg(long)]
    pub json: bool,

    /// Simulate exactly this long; with --loop, the cycle's length [default: until at rest]
    #[arg(long, value_name = "S", value_parser = seconds)]
    seconds: Option<f32>,

    /// First let the cloth settle this long, unrecorded and with animations held still
    #[arg(long, value_name = "S", value_parser = seconds)]
    settle: Option<f32>,

    /// Write the motion too, as morph targets in step with the model's own animation
    #[arg(long)]
    animate: bool,

    /// Write the motion as a seamless cycle
    #[arg(long = "loop")]
    looped: bool,

    /// The most morph targets that each cloth's motion may take
    #[arg(long, value_name = "N", default_value_t = Bake::default().most_targets as u16)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=256))]
    targets: u16,

    /// Subdivide and smooth the written cloth, keeping it outside the model
    #[arg(long)]
    smooth: bool,

    /// Write the cloth as a solid this thick, with an edge
    #[arg(long, value_name = "LENGTH")]
    thickness: Option<Length>,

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
        self.animate || self.looped
    }

    /// Bakes the stage that `open` makes of each input. `protected` are other files that it reads.
    pub fn run(
        &self,
        batch: &Batch,
        solver: SolverChoice,
        protected: impl IntoIterator<Item = PathBuf>,
        mut open: impl FnMut(&Path) -> Result<Staged, Failure>,
    ) -> ExitCode {
        let mut outputs = Outputs::new(&self.output, &batch.inputs);
        let mut previews = self.preview.as_ref().map(|path| Outputs::new(path, &batch.inputs));
        let (protected, mut devices) = (Vec::from_iter(protected), Devices::default());
        batch.run(|input| {
            let started = Instant::now();
            let output = outputs.claim(input)?;
            let preview = previews.as_mut().map(|previews| previews.claim(input)).transpose()?;
            let mut staged = open(input)?;
            for path in std::iter::once(&output).chain(&preview) {
                refuse_input(path, &staged, &protected)?;
            }
            devices.prepare(&mut staged.stage, solver, preview.is_some())?;

            let (bake, bar) = (self.bake(&staged), Bar::new(input));
            let baked = bake.run_blocking(&mut staged.stage, |at| bar.show(at))?;
            baked.writer().save(&output)?;
            if let Some((photographer, path)) = devices.photographer.as_mut().zip(preview.as_ref())
            {
                let warnings = shoot(photographer, &staged, &baked, path)?;
                staged.warnings.extend(warnings);
            }
            Ok(Draped::new(staged, baked, &output, preview.as_deref(), started.elapsed()))
        })
    }

    fn bake(&self, Staged { stage, file, .. }: &Staged) -> Bake {
        let mut bake = Bake::default();
        bake.seconds = self.seconds.or(file.as_ref().and_then(|file| file.seconds));
        bake.settle = self.settle.or(file.as_ref().and_then(|file| file.settle));
        bake.motion = match (self.looped, self.animate) {
            (true, _) => Motion::Loop,
            (_, true) => Motion::Once,
            _ => Motion::Still,
        };
        bake.most_targets = self.targets.into();
        bake.smooth = self.smooth;
        bake.thickness = self.thickness.map(|length| length.in_units_of(stage.unit()));
        bake.cloth_only = self.cloth_only;
        bake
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

/// Refuses to write over any file that the stage was made from.
fn refuse_input(output: &Path, staged: &Staged, others: &[PathBuf]) -> Result<(), Failure> {
    drapery::gltf::Writer::new(staged.stage.scene()).check_path(output)?;
    let named = staged.file.iter().flat_map(|file| file.files()).chain(others.iter().cloned());
    let mut inputs = named.filter_map(|path| path.canonicalize().ok());
    match output.canonicalize() {
        Ok(real) if inputs.any(|input| input == real) => {
            Err(format!("the output {} is an input; choose another", output.display()).into())
        }
        _ => Ok(()),
    }
}

fn shoot(
    photographer: &mut Photographer,
    staged: &Staged,
    baked: &Baked,
    path: &Path,
) -> Result<Vec<String>, Failure> {
    let (scene, file) = (&baked.scene, staged.file.as_ref());
    let aspect = PREVIEW_SIZE[0] as f32 / PREVIEW_SIZE[1] as f32;
    let framed = || Viewpoint::default().framing_entities(scene, scene.roots(), aspect, 0.84);
    let view = file.and_then(|file| file.view).or_else(framed).unwrap_or_default().view();
    let panorama = file.and_then(|file| file.environment.as_deref());
    let environment = panorama.map(crate::args::look::read_environment).transpose()?;
    let mut settings = Settings::new(environment.unwrap_or_default());
    settings.background = Background::from_srgb([0xf3, 0xf1, 0xed]);
    settings.ground = staged.stage.floor_level().map_or(Ground::Lowest, Ground::At);
    photographer.shoot(scene, &view, &settings, PREVIEW_SIZE, path)
}

fn path(text: &str, extension: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    match path.extension() {
        Some(other) if !other.eq_ignore_ascii_case(extension) => {
            Err(format!("it is written as {}; name it .{extension}", extension.to_uppercase()))
        }
        _ => Ok(path),
    }
}

fn seconds(text: &str) -> Result<f32, String> {
    let seconds = values::number(text.trim().trim_end_matches('s'))?;
    let fits = (0.0..=Bake::LONGEST).contains(&seconds);
    fits.then_some(seconds).ok_or_else(|| format!("expected 0 to {} seconds", Bake::LONGEST))
}
