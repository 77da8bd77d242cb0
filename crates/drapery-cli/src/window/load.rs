//! Opening files, on other threads. A failure leaves what is on screen as it was.

use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use drapery::render::{Environment, Gpu, Renderer, Settings};
use drapery::{Model, SceneFile, SolverChoice, Stage, Viewpoint, builtin, gltf};

use super::picture::{Qualities, texture};
use super::session::{Departure, Level, Message, Session, file_name, has_extension};
use super::watch::Watch;
use super::{Args, Outcome};
use crate::batch::{Failure, describe};
use crate::look::read_environment;
use crate::staging::{Staged, is_scene_file};
use crate::terminal;

/// A first file that fails within this time does so before any window has flashed up.
const HEAD_START: Duration = Duration::from_millis(400);

/// Where the stage on screen came from.
pub struct Origin {
    /// `None` for the built-in table.
    pub path: Option<PathBuf>,
    /// Whether it was named on the command line, and so is what the flags are about.
    pub is_argument: bool,
    /// Every file that was read.
    files: Vec<PathBuf>,
    pub(super) watch: Option<Watch>,
}

/// A load that is under way. A later one supersedes it.
pub struct Loading {
    pub name: String,
    pub step: Step,
    /// It also tells this load's messages from those of an earlier one.
    pub since: Instant,
    is_reload: bool,
}

#[derive(Clone, Copy)]
pub enum Step {
    Reading,
    Preparing,
}

impl Step {
    pub fn name(self) -> &'static str {
        match self {
            Self::Reading => "Reading meshes and textures",
            Self::Preparing => "Preparing to draw",
        }
    }

    /// A rough share of the whole wait.
    pub fn progress(self) -> f32 {
        match self {
            Self::Reading => 0.25,
            Self::Preparing => 0.7,
        }
    }
}

/// A file as read, before any device is involved.
struct Contents {
    stage: Stage,
    view: Option<Viewpoint>,
    light: Option<(PathBuf, Environment)>,
    origin: Origin,
    warnings: Vec<String>,
}

pub struct Loaded {
    contents: Contents,
    /// It has drawn the stage once, so its meshes, images and shaders are ready.
    renderer: Renderer,
}

type Reading = Box<dyn FnOnce() -> Result<Contents, String> + Send>;

/// The file on the command line, which is read while the window opens.
pub struct First(Reading);

impl First {
    pub fn start(args: &Arc<Args>) -> Result<Self, String> {
        let ((sender, receiver), args) = (mpsc::channel(), args.clone());
        std::thread::spawn(move || drop(sender.send(read(&args, args.file.clone(), Flags::All))));
        let early = receiver.recv_timeout(HEAD_START).ok().transpose()?;
        Ok(Self(Box::new(move || match early {
            Some(contents) => Ok(contents),
            None => receiver.recv().map_err(|_| "the file could not be read")?,
        })))
    }
}

/// Which of the command line's flags a file is opened with.
#[derive(Clone, Copy, PartialEq)]
enum Flags {
    All,
    /// Only those that limit what any file may read or claim.
    Limits,
}

fn read(args: &Args, path: Option<PathBuf>, flags: Flags) -> Result<Contents, String> {
    let staged = stage(args, path.as_deref(), flags).map_err(|failure| match &path {
        Some(path) => describe(path, &failure),
        None => failure.to_string(),
    });
    let Staged { stage, file, warnings } = staged?;
    let models = stage.scene().instantiations().flat_map(|copy| gltf::source_files(copy.model()));
    let files = path.iter().chain(models).cloned().chain(file.iter().flat_map(SceneFile::files));
    let (files, is_argument) = (files.collect(), flags == Flags::All);
    let is_overruled = is_argument && args.look.environment.is_some();
    let light = file.as_ref().and_then(|file| file.environment.clone()).filter(|_| !is_overruled);
    let light = light.map(|path| read_environment(&path).map(|light| (path, light))).transpose()?;
    let origin = Origin { path, is_argument, files, watch: None };
    Ok(Contents { stage, view: file.and_then(|file| file.view), light, origin, warnings })
}

fn stage(args: &Args, path: Option<&Path>, flags: Flags) -> Result<Staged, Failure> {
    let mut model = args.model.clone();
    if flags == Flags::Limits {
        (model.scene, model.animation, model.time, model.variant) = Default::default();
    }
    let mut staged = match path {
        Some(path) => model.open_stage(path, &model.reader().for_drawing())?,
        None => model.put_on_stage(model.stage(builtin::table())?)?,
    };
    if flags == Flags::All {
        args.cloth.configure(&mut staged.stage)?;
        if args.drape || path.is_none() {
            add_cloth(args, &mut staged.stage)?;
        }
    }
    // Naming an animation and no time is a wish to see it play.
    let first = staged.stage.scene().instantiations().next().map(|copy| copy.root());
    if let (Some(root), Some(_), None) = (first, model.animation, model.time) {
        staged.stage.player_mut(root)?.resume();
    }
    Ok(staged)
}

/// Adds the cloth that the flags describe.
pub fn add_cloth(args: &Args, stage: &mut Stage) -> drapery::Result<()> {
    let added = args.cloth.add_cloth(stage, &args.model.reader());
    added.map(drop).map_err(|failure| drapery::Error::Invalid(failure.to_string()))
}

/// Does the slow things that a first frame would otherwise do.
fn prepare(
    mut contents: Contents,
    gpu: &Gpu,
    solver: SolverChoice,
    mut settings: Settings,
    qualities: Qualities,
) -> Result<Loaded, Failure> {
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

impl Session {
    /// Opens a model, a scene file or an environment.
    pub fn open(&mut self, path: PathBuf) {
        match has_extension(&path, "hdr") {
            true => self.load_environment(path),
            false => self.leave(Departure::Open(path)),
        }
    }

    /// Opens a file that was dropped. A model's buffers and images may come along with it.
    pub fn open_dropped(&mut self, path: PathBuf) {
        let companions = ["bin", "png", "jpg", "jpeg", "webp", "ktx2"];
        if !companions.iter().any(|extension| has_extension(&path, extension)) {
            self.open(path);
        } else if self.loading.is_none() && self.prompt.is_none() {
            self.notify(Level::Warning, "Drop a .glb, .gltf, .toml or .hdr file to open it.");
        }
    }

    pub(super) fn await_first(&mut self, First(reading): First) {
        let name = self.args.file.as_deref().map_or_else(|| "the table".into(), file_name);
        self.start(name, self.args.cloth.world.solver, reading);
    }

    pub(super) fn load(&mut self, path: PathBuf) {
        let (args, name) = (self.args.clone(), file_name(&path));
        let reading = Box::new(move || read(&args, Some(path), Flags::Limits));
        self.start(name, self.viewer.stage().solver(), reading);
    }

    /// Answers a change on disk.
    pub(super) fn reload(&mut self) {
        if self.loading.as_ref().is_some_and(|loading| !loading.is_reload) {
            return;
        }
        match self.shows_scene_file() {
            true if self.prompt.is_none() => self.leave(Departure::Reload),
            true => {}
            false => self.load_again(),
        }
    }

    fn shows_scene_file(&self) -> bool {
        self.origin.as_ref().and_then(|origin| origin.path.as_deref()).is_some_and(is_scene_file)
    }

    pub(super) fn load_again(&mut self) {
        let Some(origin) = &self.origin else { return };
        let (args, path) = (self.args.clone(), origin.path.clone());
        let flags = if origin.is_argument { Flags::All } else { Flags::Limits };
        let reading = Box::new(move || read(&args, path, flags));
        self.start(self.name(), self.viewer.stage().solver(), reading).is_reload = true;
    }

    fn start(&mut self, name: String, solver: SolverChoice, reading: Reading) -> &mut Loading {
        let (gpu, settings, since) =
            (self.gpu.clone(), self.viewer.settings().clone(), Instant::now());
        let (subject, qualities) = (name.clone(), self.qualities);
        self.spawn(move |post| {
            let loaded = reading().and_then(|contents| {
                post(Message::Progress(since, Step::Preparing));
                prepare(contents, &gpu, solver, settings, qualities)
                    .map_err(|it| format!("{subject}: {it}"))
            });
            post(Message::Loaded(since, Box::new(loaded)));
        });
        self.loading.insert(Loading { name, step: Step::Reading, since, is_reload: false })
    }

    pub(super) fn note_progress(&mut self, since: Instant, step: Step) {
        self.loading.iter_mut().filter(|it| it.since == since).for_each(|it| it.step = step);
    }

    /// Only the failure of the file on the command line ends the program.
    pub(super) fn finish_loading(
        &mut self,
        since: Instant,
        loaded: Result<Loaded, String>,
    ) -> Outcome {
        let Some(loading) = self.loading.take_if(|it| it.since == since) else { return Ok(()) };
        if let (Err(message), None) = (&loaded, &self.origin) {
            return Err(message.clone().into());
        }
        let Some(Loaded { contents, renderer }) = self.report(loaded) else { return Ok(()) };
        let Contents { stage, view, light, origin, warnings } = contents;
        self.renderer = renderer;
        self.notices.clear();
        if loading.is_reload {
            self.refresh(stage);
        } else {
            self.destination.take_if(|_| self.origin.is_some());
            self.viewer.set_stage(stage);
            view.into_iter().for_each(|view| self.viewer.orbit_mut().jump_to(view));
        }
        light.into_iter().for_each(|(path, light)| self.finish_environment(path, Ok(light)));
        self.origin = Some(origin);
        self.watch();
        self.warn(&warnings);
        Ok(())
    }

    /// Shows a newer copy of the same file from the same place. Work that the user has done on a
    /// model stays, and only the model is swapped.
    fn refresh(&mut self, stage: Stage) {
        let newer = stage.scene().instantiations().next().map(|copy| copy.model().clone());
        match newer.filter(|_| self.viewer.undo_label().is_some() && !self.shows_scene_file()) {
            Some(model) => self.edit("Reload", |stage| swap_model(stage, &model)),
            None => {
                let viewpoint = self.viewer.viewpoint();
                self.viewer.set_stage(stage);
                self.viewer.orbit_mut().jump_to(viewpoint);
            }
        }
        self.notify(Level::Done, format_args!("{} changed, and was reloaded.", self.name()));
    }

    /// Starts watching the files afresh, as they now are.
    pub(super) fn watch(&mut self) {
        let proxy = self.proxy.clone();
        if let Some(origin) = self.origin.as_mut().filter(|origin| !origin.files.is_empty()) {
            let changed = move || drop(proxy.send_event(Message::FilesChanged));
            origin.watch = Some(Watch::new(origin.files.clone(), changed));
        }
    }

    fn warn(&mut self, warnings: &[String]) {
        let name = self.name();
        warnings.iter().for_each(|warning| terminal::warn(format_args!("{name}: {warning}")));
        match warnings {
            [] => {}
            [only] => self.notify(Level::Warning, only),
            [first, rest @ ..] => {
                let more = terminal::count(rest.len(), "more warning", "more warnings");
                self.notify(Level::Warning, format_args!("{first} ({more} in the terminal)"));
            }
        }
    }

    fn load_environment(&mut self, path: PathBuf) {
        self.spawn(move |post| {
            let light = read_environment(&path);
            post(Message::Environment(path, light));
        });
    }

    pub(super) fn finish_environment(&mut self, path: PathBuf, light: Result<Environment, String>) {
        if let Some(light) = self.report(light) {
            self.viewer.settings_mut().environment = light;
            self.environment = Some(path);
        }
    }
}

/// Puts `model` where the stage's model is, in the same variant.
fn swap_model(stage: &mut Stage, model: &Model) -> drapery::Result<()> {
    let scene = stage.scene_mut();
    let Some(old) = scene.instantiations().next().cloned() else { return Ok(()) };
    let root = match old.scene_index().filter(|&index| index < model.scenes.len()) {
        Some(index) => scene.instantiate_scene(model, index)?,
        None => scene.instantiate(model),
    };
    scene.set_matrix(root, scene.world_matrix(old.root()).unwrap_or_default())?;
    scene.set_variant(root, old.variant().and_then(|i| model.variant(&old.model().variants[i])))?;
    let members = scene
        .entities()
        .filter(|&entity| scene.instantiation(entity).is_some_and(|it| it.root() == old.root()));
    let guests =
        |member| scene.children(member).filter(|&child| scene.instantiation(child).is_none());
    let (guests, members): (Vec<_>, Vec<_>) =
        (members.clone().flat_map(guests).collect(), members.collect());
    guests.into_iter().try_for_each(|guest| scene.set_parent(guest, None, drapery::Keep::World))?;
    for member in members {
        if scene.contains(member) {
            scene.despawn(member)?;
        }
    }
    Ok(())
}
