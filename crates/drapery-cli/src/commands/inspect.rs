//! `drapery inspect`: hierarchy, counts, bounds and warnings.

mod text;

use std::collections::HashMap;
use std::io;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use drapery::glam::{Mat4, Vec3};
use drapery::{Aabb, Entity, Extras, Scene, Stage};
use serde::Serialize;

use crate::args::model::{ModelArgs, Opened};
use crate::commands::batch::{Batch, Report};
use crate::commands::staged::{Scale, SetAside};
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

/// In the file's own coordinates.
#[derive(Serialize)]
struct Bounds {
    min: [f64; 3],
    max: [f64; 3],
    #[serde(skip)]
    size: Vec3,
}

impl Bounds {
    fn new(bounds: Aabb, origin: Vec3) -> Self {
        // By way of text, so that 0.1 is not printed as 0.10000000149.
        let widen = |number: f32| number.to_string().parse().unwrap_or(f64::from(number));
        let place = |at: Vec3| [0, 1, 2].map(|axis| widen(at[axis]) + f64::from(origin[axis]));
        Self { min: place(bounds.min()), max: place(bounds.max()), size: bounds.size() }
    }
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
    #[serde(skip)]
    entity: Entity,
}

impl Inspection {
    fn new(flags: &ModelArgs, input: &Path, tree_lines: usize) -> Result<Self, Failure> {
        let Opened { scene, model, root, warnings } = flags.open(input)?;
        let mut nodes: Vec<_> = scene.subtree(root).filter_map(|e| Node::new(&scene, e)).collect();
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

        // A far model's size is lost in `f32` until it is recentred.
        let mut stage = Stage::from(scene);
        flags.give_roles(&mut stage, root)?;
        stage.recentre()?;
        let boxes = subtree_bounds(stage.scene(), root);
        for node in &mut nodes {
            node.bounds = boxes[&node.entity].non_empty().map(|it| Bounds::new(it, stage.origin()));
        }
        let bounds = stage.scene().bounds().map(|it| Bounds::new(it, stage.origin()));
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
    fn new(scene: &Scene, entity: Entity) -> Option<Self> {
        Some(Self {
            index: scene.source_node(entity)?,
            name: scene.name(entity).map(str::to_owned),
            parent: scene.parent(entity).and_then(|parent| scene.source_node(parent)),
            world: Mat4::from(scene.world_matrix(entity)?).to_cols_array(),
            visible: scene.is_shown(entity),
            bounds: None,
            entity,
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
