//! `drapery inspect`: hierarchy, counts, bounds and warnings.

mod text;

use std::collections::HashMap;
use std::io;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use drapery::glam::Mat4;
use drapery::{Aabb, Entity, Extras, Scene, Stage};
use serde::Serialize;

use crate::args::model::{ModelArgs, Opened};
use crate::commands::batch::{Batch, Report};
use crate::commands::staged::{Bounds, Scale, SetAside};
use crate::failure::Failure;

const EXAMPLES: &str = "\
Examples:
  drapery inspect chair.glb
  drapery inspect fox.glb --animation Run --time 0.4
  drapery inspect --json --confine uploads/*.glb";

/// Show a model's hierarchy, counts, bounds, likely unit and warnings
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
    args.batch.run(|input| Inspection::new(&args.model, input, tree_lines))
}

#[derive(Serialize)]
struct Inspection {
    triangles: usize,
    vertices: usize,
    bounds: Option<Bounds>,
    unit: Scale,
    set_aside: Vec<SetAside>,
    scenes: Vec<String>,
    animations: Vec<Animation>,
    variants: Vec<String>,
    extensions: Vec<String>,
    warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extras: Option<Extras>,
    nodes: Vec<Node>,
    #[serde(skip)]
    stage: Stage,
    #[serde(skip)]
    root: Entity,
    #[serde(skip)]
    tree_lines: usize,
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
    /// Of all that it and those below it draw.
    bounds: Option<Bounds>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extras: Option<Extras>,
}

impl Inspection {
    fn new(flags: &ModelArgs, input: &Path, tree_lines: usize) -> Result<Self, Failure> {
        let Opened { scene, model, root, warnings } = flags.open(input)?;
        let boxes = subtree_bounds(&scene, root);
        let node = |entity| Node::new(&scene, entity, boxes.get(&entity).copied());
        let mut nodes: Vec<_> = scene.subtree(root).filter_map(node).collect();
        nodes.sort_by_key(|node| node.index);
        if let Some(node) = nodes.iter().find(|node| node.world.iter().any(|n| !n.is_finite())) {
            return Err(format!("nodes[{}]: its world transform is not finite", node.index).into());
        }
        let vertices = scene.drawables().map(|drawable| {
            let parts = drawable.mesh().primitives.iter();
            parts.map(|p| p.geometry().positions.len()).sum::<usize>() * drawable.placements().len()
        });
        let vertices = vertices.sum();
        let triangles = scene.drawables().map(|drawable| drawable.triangle_count()).sum();
        let bounds = scene.bounds().map(Bounds::from);

        // All of the above is in the file's own coordinates, which recentring would change.
        let mut stage = Stage::from(scene);
        flags.give_roles(&mut stage, root)?;
        stage.recentre()?;
        let clips = model.clips.iter();
        let json = drapery::gltf::source_json(&model);
        let extensions =
            json.and_then(|json| json["extensionsUsed"].as_array()).into_iter().flatten();
        Ok(Self {
            triangles,
            vertices,
            bounds,
            unit: Scale::of(&stage),
            set_aside: SetAside::of(&stage),
            scenes: model.scenes.iter().map(|scene| scene.name.clone()).collect(),
            animations: clips
                .map(|clip| Animation { name: clip.name.clone(), duration: clip.duration() })
                .collect(),
            variants: model.variants.clone(),
            extensions: extensions.filter_map(|name| Some(name.as_str()?.to_owned())).collect(),
            warnings,
            extras: model.extras.clone(),
            nodes,
            stage,
            root,
            tree_lines,
        })
    }
}

/// In one pass, as asking for each subtree would take as long again for each level.
fn subtree_bounds(scene: &Scene, root: Entity) -> HashMap<Entity, Aabb> {
    let mut boxes = HashMap::<_, Aabb>::new();
    for entity in Vec::from_iter(scene.subtree(root)).into_iter().rev() {
        let below = boxes.get(&entity).copied().unwrap_or_default();
        let bounds = below.merge(scene.world_bounds(entity).unwrap_or_default());
        for holder in std::iter::once(entity).chain(scene.parent(entity)) {
            boxes.entry(holder).and_modify(|it| *it = it.merge(bounds)).or_insert(bounds);
        }
    }
    boxes
}

impl Node {
    fn new(scene: &Scene, entity: Entity, bounds: Option<Aabb>) -> Option<Self> {
        Some(Self {
            index: scene.source_node(entity)?,
            name: scene.name(entity).map(str::to_owned),
            parent: scene.parent(entity).and_then(|parent| scene.source_node(parent)),
            world: Mat4::from(scene.world_matrix(entity)?).to_cols_array(),
            visible: scene.is_shown(entity),
            bounds: bounds.and_then(Aabb::non_empty).map(Bounds::from),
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
