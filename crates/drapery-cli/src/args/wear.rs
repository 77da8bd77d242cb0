//! The flags that name a character's own clothes.

use drapery::cloth::Fabric;
use drapery::{Entity, Paint, Pin, Region, Stage, WearSpec};

use crate::args::model::find_nodes;
use crate::failure::Failure;

/// The flags that only a sheet has a use for.
const SHEET_FLAGS: [&str; 6] = ["size", "shape", "file", "position", "drop_height", "turn"];

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Clothes")]
pub struct WearArgs {
    /// Turn this node of the model, by name or index, into a garment instead of dropping a sheet;
    /// may be repeated
    #[arg(long, value_name = "NODE", conflicts_with_all = SHEET_FLAGS)]
    wear: Vec<String>,

    /// Have this node, such as buttons, ride on the nearest garment; may be repeated
    #[arg(long, value_name = "NODE", requires = "wear")]
    trim: Vec<String>,

    /// Hold the garments by their vertex paint: full paint follows the skin, and none swings freely
    #[arg(long, value_name = "CHANNEL", requires = "wear")]
    paint: Option<Channel>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Channel {
    Red,
    Green,
    Blue,
    Alpha,
}

impl WearArgs {
    pub fn is_given(&self) -> bool {
        !self.wear.is_empty()
    }

    /// Returns the garments.
    pub fn put_on(
        &self,
        stage: &mut Stage,
        spec: WearSpec,
        fabric: Fabric,
    ) -> Result<Vec<Entity>, Failure> {
        let (trims, mut garments) = (meshes(stage, &self.trim)?, meshes(stage, &self.wear)?);
        garments.retain(|garment| !trims.contains(garment));
        for &garment in &garments {
            let name = stage.scene().name(garment).unwrap_or_default().to_owned();
            let blame = |error| format!("\"{name}\" cannot be worn: {error}");
            stage.wear(garment, spec, fabric).map_err(blame)?;
            if let Some(channel) = self.paint {
                let paint = [Paint::Red, Paint::Green, Paint::Blue, Paint::Alpha][channel as usize];
                let reach = stage.scene().world_bounds(garment).unwrap_or_default().diagonal();
                stage
                    .pin(garment, Pin::new(Region::Painted(paint)).with_max_distance(reach))
                    .map_err(blame)?;
            }
        }
        for trim in trims {
            let middle =
                stage.scene().world_bounds(trim).and_then(|it| it.center()).unwrap_or_default();
            let gap = |cloth: &Entity| {
                stage
                    .folds(*cloth)
                    .into_iter()
                    .flatten()
                    .map(|at| at.distance(middle))
                    .fold(f32::MAX, f32::min)
            };
            let nearest = garments.iter().min_by(|a, b| gap(a).total_cmp(&gap(b)));
            stage.add_trim(*nearest.ok_or("--trim leaves nothing to wear")?, trim)?;
        }
        Ok(garments)
    }
}

/// The meshes of the named nodes. One that has none stands for those below it.
fn meshes(stage: &Stage, names: &[String]) -> Result<Vec<Entity>, Failure> {
    let (scene, mut meshes) = (stage.scene(), Vec::new());
    let root = scene.instantiations().next().ok_or("there is no model")?.root();
    for name in names {
        for node in find_nodes(scene, root, name)? {
            let most = if scene.mesh(node).is_some() { 1 } else { usize::MAX };
            for mesh in scene.subtree(node).filter(|&it| scene.mesh(it).is_some()).take(most) {
                meshes.extend((!meshes.contains(&mesh)).then_some(mesh));
            }
        }
    }
    Ok(meshes)
}
