//! `drapery simulate`: runs each scene file, and writes the result.

use std::path::PathBuf;
use std::process::ExitCode;

use crate::args::cloth::WorldArgs;
use crate::args::model::ModelArgs;
use crate::commands::bake::BakeArgs;
use crate::output::plan::Inputs;

const EXAMPLES: &str = "\
Examples:
  drapery simulate examples/curtain.toml -o curtain.glb --preview curtain.png
  drapery simulate examples/flag.toml --loop -o flag.glb
  drapery simulate examples/*.toml --animate -o out/{model}.glb";

/// Run what a scene file describes, and write the result
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_args(hide_poses))]
pub struct Args {
    /// Scene files
    #[arg(value_name = "SCENE.toml", required = true)]
    scenes: Vec<PathBuf>,

    #[command(flatten)]
    bake: BakeArgs,

    #[command(flatten)]
    world: WorldArgs,

    #[command(flatten)]
    model: ModelArgs,
}

/// A scene file poses its models, and gives their nodes roles, itself.
fn hide_poses(flag: clap::Arg) -> clap::Arg {
    let poses = ["scene", "animation", "variant", "time", "up", "on", "ignore"]
        .contains(&flag.get_id().as_str());
    flag.hide(poses)
}

pub fn run(args: &Args) -> ExitCode {
    let protected =
        Inputs::new(|| args.scenes.iter().flat_map(|it| args.model.files(it)).collect());
    args.bake.run(args.scenes.clone(), &protected, args.world.solver, |input| {
        if drapery::ModelFormat::of(input).is_some() {
            return Err("models go to `drapery drape`".into());
        }
        if args.model.time.is_some() {
            return Err("--time poses a model; --seconds says how long to simulate".into());
        }
        let mut staged =
            args.model.open_scene_file(input, &args.model.reader(), args.world.unit)?;
        args.world.configure(&mut staged.stage)?;
        Ok(staged)
    })
}
