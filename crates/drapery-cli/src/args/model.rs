//! The flags that every command has for opening a model.

use std::path::Path;
use std::sync::Arc;

use drapery::gltf::{Limits, Reach, Reader};
use drapery::{Clip, Entity, Model, Role, Scene, Stage, Up};

use crate::args::values;
use crate::failure::Failure;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Model")]
pub struct ModelArgs {
    /// Show this one of the file's scenes, counting from 0
    #[arg(long, value_name = "N")]
    pub scene: Option<usize>,

    /// Pose the model by this animation
    #[arg(long, value_name = "N|NAME")]
    pub animation: Option<String>,

    /// Pose the model as at this time, by default in its first animation
    #[arg(long, value_name = "SECONDS", value_parser = values::number, allow_hyphen_values = true)]
    pub time: Option<f32>,

    /// Use this material variant
    #[arg(long, value_name = "NAME")]
    pub variant: Option<String>,

    /// The model's upward axis: y, or z as in most CAD files. Results are always Y-up
    #[arg(long, value_name = "AXIS")]
    pub up: Option<Up>,

    /// Fit the sheet, the unit and the picture to this node, by name or index; may be repeated
    /// [default: all but any ground, backdrop, helper or far speck]
    #[arg(long, value_name = "NODE")]
    pub on: Vec<String>,

    /// Leave this node out of all that, and let cloth through it; may be repeated
    #[arg(long, value_name = "NODE")]
    pub ignore: Vec<String>,

    /// Read nothing outside the model's folder
    #[arg(long)]
    pub confine: bool,

    /// Change a limit on what a file may claim, as in nodes=8M or decoded-bytes=1G
    #[arg(long = "limit", value_name = "NAME=N", value_parser = limit)]
    limits: Vec<(SetLimit, u64)>,
}

/// A model in a scene of its own, posed as the flags ask.
pub struct Opened {
    pub scene: Scene,
    pub root: Entity,
    pub model: Model,
    pub warnings: Vec<String>,
}

impl ModelArgs {
    /// Opens a model without decoding its images.
    pub fn open(&self, path: &Path) -> Result<Opened, Failure> {
        self.stage(drapery::load_model(path, &self.reader())?)
    }

    /// The reader that the flags describe.
    pub fn reader(&self) -> Reader {
        let mut limits = Limits::default();
        self.limits.iter().for_each(|(set, amount)| set(&mut limits, *amount));
        Reader::new().limits(limits).reach(if self.confine {
            Reach::Confined
        } else {
            Reach::Nearby
        })
    }

    /// Puts a model in a new scene and poses it.
    pub fn stage(&self, model: Model) -> Result<Opened, Failure> {
        let (mut scene, mut warnings) = (Scene::new(), model.warnings.clone());
        let root = match self.scene {
            Some(index) => scene.instantiate_scene(&model, index)?,
            None => scene.instantiate(&model),
        };
        scene.set_rotation(root, self.up.unwrap_or_default().rotation())?;
        if let Some(name) = &self.variant {
            let names: Vec<_> = model.variants.iter().map(String::as_str).collect();
            scene.set_variant(root, Some(choose("variant", &names, name)?))?;
        }
        match self.clip(&model)? {
            Some(clip) => scene.apply_clip(root, clip, self.time.unwrap_or(0.0))?,
            None => warnings.extend(self.time.map(|_| "--time does nothing: no animation".into())),
        }
        Ok(Opened { scene, root, model, warnings })
    }

    /// Gives the nodes of `--on` and `--ignore` their roles.
    pub fn give_roles(&self, stage: &mut Stage, root: Entity) -> Result<(), Failure> {
        for (names, role) in [(&self.on, Role::Subject), (&self.ignore, Role::Ignored)] {
            for name in names {
                let nodes = find_nodes(stage.scene(), root, name)?;
                nodes.into_iter().try_for_each(|node| stage.set_role(node, Some(role)))?;
            }
        }
        Ok(())
    }

    /// The animation that the flags ask for, if they ask for one.
    pub fn clip<'a>(&self, model: &'a Model) -> Result<Option<&'a Arc<Clip>>, Failure> {
        let Some(wanted) = &self.animation else { return Ok(self.time.and(model.clips.first())) };
        let names: Vec<_> = model.clips.iter().map(|clip| clip.name.as_str()).collect();
        Ok(Some(&model.clips[choose("animation", &names, wanted)?]))
    }
}

/// The nodes of this name, or else the one of this index, or those named so in another case, or the
/// whole model by its name. Each must draw something.
pub fn find_nodes(scene: &Scene, root: Entity, wanted: &str) -> Result<Vec<Entity>, String> {
    let (folded, index) =
        (wanted.trim().to_lowercase(), wanted.trim_start_matches('#').parse().ok());
    let is_similar = |it| scene.name(it).is_some_and(|name| name.trim().to_lowercase() == folded);
    let tests: [&dyn Fn(Entity) -> bool; 4] = [
        &|it| it != root && scene.name(it) == Some(wanted),
        &|it| index.is_some() && scene.source_node(it) == index,
        &|it| it != root && is_similar(it),
        &is_similar,
    ];
    let mut found =
        tests.iter().map(|test| Vec::from_iter(scene.subtree(root).filter(|&it| test(it))));
    match found.find(|nodes| !nodes.is_empty()) {
        Some(nodes) if nodes.iter().any(|&it| scene.subtree_drawables(it).next().is_some()) => {
            Ok(nodes)
        }
        Some(_) => Err(format!("the node \"{wanted}\" draws nothing")),
        None => Err(format!("there is no node \"{wanted}\"; `drapery inspect` lists them")),
    }
}

/// Finds `wanted` as an index, as a name, or as the only name that differs just in case.
pub fn choose(what: &str, names: &[&str], wanted: &str) -> Result<usize, String> {
    let folded = wanted.trim().to_lowercase();
    let mut similar = (0..names.len()).filter(|&i| names[i].trim().to_lowercase() == folded);
    let index = wanted.parse().ok().filter(|&index| index < names.len());
    let exact = names.iter().position(|&name| name == wanted);
    // Variants go by name and animations by number first, as either may be called "1".
    let found = if what == "variant" { exact.or(index) } else { index.or(exact) };
    found.or(similar.next().filter(|_| similar.next().is_none())).ok_or_else(|| {
        let listed = names.iter().enumerate().take(20).map(|(i, name)| format!("{i} \"{name}\""));
        let listed = listed.collect::<Vec<_>>().join(", ");
        let listed = if names.is_empty() { "none" } else { &listed };
        format!("there is no {what} \"{wanted}\"; the model has {listed}")
    })
}

type SetLimit = fn(&mut Limits, u64);

const LIMITS: [(&str, SetLimit); 8] = [
    ("decoded-bytes", |limits, n| limits.decoded_bytes = n),
    ("image-bytes", |limits, n| limits.image_bytes = n),
    ("expansion", |limits, n| limits.expansion = n),
    ("image-side", |limits, n| limits.image_side = n.try_into().unwrap_or(u32::MAX)),
    ("nodes", |limits, n| limits.nodes = n),
    ("instances", |limits, n| limits.instances = n),
    ("drawn-vertices", |limits, n| limits.drawn_vertices = n),
    ("nesting", |limits, n| limits.nesting = n.try_into().unwrap_or(u8::MAX)),
];

fn limit(text: &str) -> Result<(SetLimit, u64), String> {
    let (name, amount) = text.split_once('=').ok_or("expected NAME=N")?;
    let known = LIMITS.iter().find(|limit| limit.0 == name.trim().replace('_', "-"));
    let set = known.ok_or_else(|| format!("the limits are {}", LIMITS.map(|l| l.0).join(", ")))?.1;
    let amount = amount.trim().to_uppercase();
    let units = [('K', 1_000), ('M', 1_000_000), ('G', 1_000_000_000)];
    let scaled = units.iter().find_map(|&(unit, scale)| Some((amount.strip_suffix(unit)?, scale)));
    let (digits, scale) = scaled.unwrap_or((&amount, 1));
    let number: u64 =
        digits.parse().map_err(|_| "expected a whole number, or one with K, M or G")?;
    Ok((set, number.saturating_mul(scale)))
}
