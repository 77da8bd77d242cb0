//! `drapery drape`: drops a sheet on each model or simulates its clothes, and writes the result.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use drapery::{Stage, builtin};

use crate::args::cloth::ClothArgs;
use crate::args::model::ModelArgs;
use crate::args::staging::{Staged, is_scene_file};
use crate::commands::bake::BakeArgs;
use crate::failure::Failure;
use crate::output::plan::Inputs;

const EXAMPLES: &str = "\
Examples:
  drapery drape -o tablecloth.glb
  drapery drape chair.glb --fabric silk --color '#1f4e8c' -o out.glb --preview out.png
  drapery drape table.glb --shape disc --size 180cm --smooth --thickness 2mm -o out.glb
  drapery drape showroom.glb --up z --on Sofa -o out.glb
  drapery drape table.obj --thickness 2mm -o table.usdz
  drapery drape statue.glb --animate -o falling.glb
  drapery drape knight.glb --wear Knight_Cape --bones 64 -o caped.glb
  drapery drape models/*.glb -o draped/{model}.glb --json";

/// What the built-in table is called in reports and in `{model}`.
const BUILT_IN: &str = "table";

/// Drop a sheet on a model or simulate its clothes, and write the result
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("fit_map", |it| it.hide(true)))]
pub struct Args {
    /// Models: .glb, .gltf, .obj, .fbx, .stl or .ply [default: the built-in table]
    #[arg(value_name = "MODEL")]
    models: Vec<PathBuf>,

    #[command(flatten)]
    bake: BakeArgs,

    #[command(flatten)]
    cloth: ClothArgs,

    #[command(flatten)]
    model: ModelArgs,
}

pub fn run(args: &Args) -> ExitCode {
    let inputs = if args.models.is_empty() { vec![BUILT_IN.into()] } else { args.models.clone() };
    let named = args.models.iter().chain(args.cloth.files());
    let protected = Inputs::new(|| named.flat_map(|path| args.model.files(path)).collect());
    let mut bake = args.bake.clone();
    if args.cloth.wear.is_given() && args.model.time.is_none() {
        bake.default_to_clips(args.model.animation.as_deref().unwrap_or("all"));
    }
    bake.run(inputs, &protected, args.cloth.world.solver, |input| args.stage(input, &bake))
}

impl Args {
    fn stage(&self, input: &Path, bake: &BakeArgs) -> Result<Staged, Failure> {
        let reader = self.model.reader();
        let mut staged = match self.models.is_empty() {
            true => self.model.put_on_stage(self.model.stage(builtin::table())?)?,
            false if is_scene_file(input) => {
                return Err("scene files go to `drapery simulate`".into());
            }
            false => self.model.open_stage(input, &reader)?,
        };
        let stage = &mut staged.stage;
        if bake.is_animated() {
            play(stage)?;
        }
        if stage.subject().parts().is_empty() && !self.model.ignore.is_empty() {
            return Err("--ignore leaves nothing to drape over".into());
        }
        if stage.scene().drawables().all(|drawable| drawable.triangle_count() == 0) {
            return Err("the model has no triangles to drape over".into());
        }
        self.cloth.configure(stage)?;
        self.cloth.add_cloth(stage, &reader)?;
        Ok(staged)
    }
}

/// Sets the model going: in the animation that was asked for, or else in its first.
fn play(stage: &mut Stage) -> Result<(), Failure> {
    let Some(copy) = stage.scene().instantiations().next() else { return Ok(()) };
    let (root, first) = (copy.root(), copy.model().clips.first().cloned());
    let player = stage.player_mut(root)?;
    match first.filter(|_| player.clip().is_none()) {
        Some(clip) => player.play(&clip),
        None => player.resume(),
    }
    Ok(stage.step(0.0).map(drop)?)
}
