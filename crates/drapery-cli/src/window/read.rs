//! The slow part of opening a file: reading it, staging it and readying it to be drawn.

use std::path::{Path, PathBuf};

use drapery::render::{Environment, Gpu, Renderer, Settings};
use drapery::{SceneFile, SolverChoice, Stage, Viewpoint, builtin};

use super::Args;
use super::graphics::{Qualities, texture};
use crate::args::garment::GarmentArgs;
use crate::args::look::read_environment;
use crate::args::staging::Staged;
use crate::failure::{Failure, describe};

/// Where a stage came from.
pub struct Origin {
    /// `None` for the built-in table.
    pub path: Option<PathBuf>,
    pub flags: Flags,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
}

/// A file as read, before any device is involved.
pub struct Contents {
    pub stage: Stage,
    /// Whether its cloth lies as it was saved.
    pub is_arranged: bool,
    pub view: Option<Viewpoint>,
    pub light: Option<(PathBuf, Environment)>,
    pub origin: Origin,
    pub warnings: Vec<String>,
}

/// How a stage is going to be simulated and drawn.
pub struct Showing {
    pub gpu: Gpu,
    pub solver: SolverChoice,
    pub settings: Settings,
    pub qualities: Qualities,
}

pub struct Loaded {
    pub contents: Contents,
    /// It has drawn the stage once, so its meshes, images and shaders are ready.
    pub renderer: Renderer,
}

/// Which of the command line's flags a file is opened with.
#[derive(Clone, Copy, PartialEq)]
pub enum Flags {
    /// They are about the file that came with them.
    All,
    /// Only those that limit what any file may read or claim.
    Limits,
}

pub fn read(args: &Args, path: Option<PathBuf>, flags: Flags) -> Result<Contents, String> {
    let staged = stage(args, path.as_deref(), flags).map_err(|failure| match &path {
        Some(path) => describe(path, &failure),
        None => failure.to_string(),
    });
    let Staged { stage, file, warnings } = staged?;
    let models =
        stage.scene().instantiations().flat_map(|copy| drapery::source_files(copy.model()));
    let patterns = stage.cloths().filter_map(|cloth| stage.garment(cloth)?.file.as_ref());
    let files = path
        .iter()
        .chain(models)
        .chain(patterns)
        .cloned()
        .chain(file.iter().flat_map(SceneFile::files));
    let files = files.collect();
    let is_overruled = flags == Flags::All && args.look.environment.is_some();
    let light = file.as_ref().and_then(|file| file.environment.clone()).filter(|_| !is_overruled);
    let light = light.map(|path| read_environment(&path).map(|light| (path, light))).transpose()?;
    let origin = Origin { path, flags, files };
    let is_arranged = file.as_ref().is_some_and(SceneFile::is_arranged);
    Ok(Contents {
        stage,
        is_arranged,
        view: file.and_then(|file| file.view),
        light,
        origin,
        warnings,
    })
}

fn stage(args: &Args, path: Option<&Path>, flags: Flags) -> Result<Staged, Failure> {
    let mut model = args.model.clone();
    if flags == Flags::Limits {
        (model.scene, model.animation, model.time, model.variant) = Default::default();
        (model.up, model.on, model.ignore) = Default::default();
    }
    let reader = model.reader().for_drawing();
    let mut pattern = args.sew.as_deref().filter(|_| flags == Flags::All);
    let mut staged = match path.map(|path| model.open_stage(path, &reader)) {
        Some(Ok(staged)) => staged,
        // A glTF file may be named .json too, so that is tried first.
        Some(Err(failure)) if !path.is_some_and(is_json) => return Err(failure),
        _ => {
            pattern = path.or(pattern);
            model.put_on_stage(
                model.stage(pattern.map_or_else(builtin::table, |_| builtin::mannequin()))?,
            )?
        }
    };
    if flags == Flags::All {
        args.cloth.configure(&mut staged.stage)?;
    }
    match (pattern, flags) {
        (Some(pattern), Flags::All) => {
            let cloth = (
                args.cloth.fabric.fabric.unwrap_or_default(),
                args.cloth.fabric.look(&reader, staged.stage.unit())?,
            );
            args.garment.sew(&mut staged.stage, pattern, cloth, &reader)?;
        }
        (Some(pattern), Flags::Limits) => {
            GarmentArgs::default().sew(&mut staged.stage, pattern, Default::default(), &reader)?;
        }
        (None, Flags::All) if args.garment.is_given() => {
            return Err("the garment flags need --sew".into());
        }
        (None, Flags::All) if args.drape || args.cloth.wear.is_given() || path.is_none() => {
            args.cloth.add_cloth(&mut staged.stage, &args.model.reader())?;
        }
        (None, _) => {}
    }
    staged.warnings.extend(staged.stage.doubts());
    // Naming an animation and no time is a wish to see it play.
    let first = staged.stage.scene().instantiations().next().map(|copy| copy.root());
    if let (Some(root), Some(_), None) = (first, model.animation, model.time) {
        staged.stage.player_mut(root)?.resume();
    }
    Ok(staged)
}

fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

/// Does the slow things that a first frame would otherwise do.
pub fn prepare(mut contents: Contents, showing: Showing) -> Result<Loaded, Failure> {
    let Showing { gpu, solver, mut settings, qualities } = showing;
    let (device, stage) = (gpu.device(), &mut contents.stage);
    stage.use_device(device, gpu.queue())?;
    stage.set_solver(solver)?;
    let bounds = stage.scene().loose_bounds().unwrap_or_default();
    let view = Viewpoint::default().framing_box(bounds, 1.0, 0.9).unwrap_or_default().view();
    let (mut renderer, target) = (Renderer::new(device, gpu.queue()), texture(device, [32, 32]));
    for quality in [qualities.still, qualities.moving] {
        settings.quality = quality;
        renderer.render(stage.scene(), &view, &settings, &target)?;
    }
    device.poll(wgpu::PollType::wait_indefinitely())?;
    contents.warnings.extend(renderer.take_warnings());
    Ok(Loaded { contents, renderer })
}
