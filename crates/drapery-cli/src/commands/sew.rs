//! `drapery sew`: sews each pattern round a body, lets it settle, and writes the result.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use drapery::builtin;

use crate::args::cloth::{FabricArgs, WorldArgs};
use crate::args::garment::GarmentArgs;
use crate::args::model::ModelArgs;
use crate::args::staging::{Staged, is_scene_file};
use crate::commands::bake::BakeArgs;
use crate::failure::Failure;
use crate::output::plan::Inputs;

const EXAMPLES: &str = "\
Examples:
  drapery sew dress -o dressed.glb --preview dressed.png
  drapery sew dress --body avatar.glb --length 110cm --fabric silk --animate --bones 64 -o out.glb
  drapery sew tshirt --over trousers --sleeve 55cm --color white -o out.glb
  drapery sew shirt_specification.json --body body.obj -o shirt.glb --fit-map fit.png
  drapery sew examples/tshirt.toml -o tshirt.glb
  drapery sew patterns/*.json --body body.obj -o sewn/{model}.glb --json";

/// Sew a garment round a body, and write the result
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("fabric", |it| it.help("cotton, silk, wool, polyester, denim, leather, costume, linen, velvet, terry, canvas or knit [default: cotton]")))]
#[command(mut_arg("tiling", |it| it.help("How many times the image repeats in a metre [default: 1]")))]
#[command(mut_arg("animate", |it| it.help("Write the motion too, in each of the body's animations")))]
pub struct Args {
    /// tshirt, skirt, dress or trousers; GarmentCode patterns (.json); or scene files (.toml)
    #[arg(value_name = "PATTERN", required = true)]
    patterns: Vec<PathBuf>,

    /// A humanoid in an A- or T-pose, in any format that `drape` reads [default: the built-in mannequin]
    #[arg(long, value_name = "MODEL")]
    body: Option<PathBuf>,

    #[command(flatten)]
    bake: BakeArgs,

    #[command(flatten)]
    garment: GarmentArgs,

    #[command(flatten)]
    fabric: FabricArgs,

    #[command(flatten)]
    world: WorldArgs,

    #[command(flatten)]
    model: ModelArgs,
}

pub fn run(args: &Args) -> ExitCode {
    let named =
        args.patterns.iter().chain(&args.garment.over).chain(&args.body).chain(args.fabric.files());
    let protected = Inputs::new(|| named.flat_map(|path| args.model.files(path)).collect());
    let mut bake = args.bake.clone();
    // Playing clips eases the body out of the pose that it was dressed in.
    if bake.is_animated() && args.model.time.is_none() {
        bake.default_to_clips(args.model.animation.as_deref().unwrap_or("all"));
    }
    bake.run(args.patterns.clone(), &protected, args.world.solver, |input| args.stage(input))
}

impl Args {
    fn stage(&self, pattern: &Path) -> Result<Staged, Failure> {
        let reader = self.model.reader();
        if is_scene_file(pattern) {
            if self.garment.is_given() || self.fabric.is_given() {
                return Err("a scene file says itself how its garments are cut, and of what".into());
            }
            let mut staged =
                self.model.open_pattern_file(pattern, self.body.as_deref(), self.world.unit)?;
            self.world.configure(&mut staged.stage)?;
            return Ok(staged);
        }
        let mut staged = match &self.body {
            Some(body) => self.model.open_stage(body, &reader)?,
            None => self.model.put_on_stage(self.model.stage(builtin::mannequin())?)?,
        };
        self.world.configure(&mut staged.stage)?;
        let cloth = (
            self.fabric.fabric.unwrap_or_default(),
            self.fabric.look(&reader, staged.stage.unit())?,
        );
        self.garment.sew(&mut staged.stage, pattern, cloth, &reader)?;
        Ok(staged)
    }
}
