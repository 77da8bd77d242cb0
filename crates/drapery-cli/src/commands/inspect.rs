//! `drapery inspect`: hierarchy, counts, bounds and warnings.

mod text;

use std::io;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use drapery::glam::Mat4;
use drapery::{Entity, Extras, Scene};
use serde::Serialize;

use crate::args::model::{ModelArgs, Opened};
use crate::commands::batch::{Batch, Report};
use crate::failure::Failure;

const EXAMPLES: &str = "\
Examples:
  drapery inspect chair.glb
  drapery inspect fox.glb --animation Run --time 0.4
  drapery inspect --json --confine uploads/*.glb";

/// Show a model's hierarchy, counts, bounds and warnings
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    batch: Batch,

    /// Show the whole tree, however long
    #[arg(long)]
    all: bool,

    #[command(flatten)]
    model: ModelArgs,
}

pub fn run(args: &Args) -> ExitCode {
    let tree_lines = if args.all { usize::MAX } else { 60 };
    args.batch.run(|input| Inspection::new(args.model.open(input)?, tree_lines))
}

#[derive(Serialize)]
struct Inspection {
    triangles: usize,
    vertices: usize,
    bounds: Option<Bounds>,
    scenes: Vec<String>,
    animations: Vec<Animation>,
    variants: Vec<String>,
    extensions: Vec<String>,
    warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extras: Option<Extras>,
    nodes: Vec<Node>,
    #[serde(skip)]
    opened: Opened,
    #[serde(skip)]
    tree_lines: usize,
}

#[derive(Serialize)]
struct Bounds {
    min: [f32; 3],
    max: [f32; 3],
}

#[derive(Serialize)]
struct Animation {
    name: String,
    duration: f32,
}

#[derive(Serialize)]
struct Node {
    index: usize,
    name: Option<String>,
    parent: Option<usize>,
    world: [f32; 16],
    visible: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    extras: Option<Extras>,
}

impl Inspection {
    fn new(opened: Opened, tree_lines: usize) -> Result<Self, Failure> {
        let Opened { scene, model, root, warnings } = &opened;
        let mut nodes: Vec<_> = scene.subtree(*root).filter_map(|e| Node::new(scene, e)).collect();
        nodes.sort_by_key(|node| node.index);
        if let Some(node) = nodes.iter().find(|node| node.world.iter().any(|n| !n.is_finite())) {
            return Err(format!("nodes[{}]: its world transform is not finite", node.index).into());
        }
        let vertices = scene.drawables().map(|drawable| {
            let parts = drawable.mesh().primitives.iter();
            parts.map(|p| p.geometry().positions.len()).sum::<usize>() * drawable.placements().len()
        });
        let clips = model.clips.iter();
        let json = drapery::gltf::source_json(model);
        let extensions =
            json.and_then(|json| json["extensionsUsed"].as_array()).into_iter().flatten();
        Ok(Self {
            triangles: scene.drawables().map(|drawable| drawable.triangle_count()).sum(),
            vertices: vertices.sum(),
            bounds: scene.bounds().map(|b| Bounds { min: b.min().into(), max: b.max().into() }),
            scenes: model.scenes.iter().map(|scene| scene.name.clone()).collect(),
            animations: clips
                .map(|clip| Animation { name: clip.name.clone(), duration: clip.duration() })
                .collect(),
            variants: model.variants.clone(),
            extensions: extensions.filter_map(|name| Some(name.as_str()?.to_owned())).collect(),
            warnings: warnings.clone(),
            extras: model.extras.clone(),
            nodes,
            opened,
            tree_lines,
        })
    }
}

impl Node {
    fn new(scene: &Scene, entity: Entity) -> Option<Self> {
        Some(Self {
            index: scene.source_node(entity)?,
            name: scene.name(entity).map(str::to_owned),
            parent: scene.parent(entity).and_then(|parent| scene.source_node(parent)),
            world: Mat4::from(scene.world_matrix(entity)?).to_cols_array(),
            visible: scene.is_shown(entity),
            extras: scene.extras(entity).cloned(),
        })
    }
}

impl Report for Inspection {
    fn print(&self, input: &Path, out: &mut dyn Write) -> io::Result<()> {
        text::print(self, input, out)
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
