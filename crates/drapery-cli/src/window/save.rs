//! Writing files, one at a time on other threads. The extension says what is written.

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::sync::mpsc::Receiver;

use drapery::viewer::{Version, Viewer};
use drapery::{Bake, Finish, ModelFormat, SceneFile, gltf, save_model};

use super::Args;
use super::graphics::Graphics;
use super::paths::has_extension;
use super::post::Post;
use crate::args::staging::is_scene_file;
use crate::failure::{Failure, describe};
use crate::output::destination::Destination;
use crate::output::interrupt::uninterrupted;
use crate::output::plan::Inputs;

pub struct Saver {
    /// Where Ctrl+S writes.
    pub destination: Option<PathBuf>,
    post: Post<Saved>,
    running: usize,
    /// Closes when the latest save has ended.
    latest: Option<Receiver<()>>,
}

/// What was taken of the stage at one moment, to be written later.
pub struct Take {
    /// The work that it holds; `None` for a screenshot.
    version: Option<Version>,
    write: Writing,
}

/// Returns any warnings.
type Writing = Box<dyn FnOnce(&Path) -> Result<Vec<String>, Failure> + Send>;

/// How a save went.
pub struct Saved {
    pub path: PathBuf,
    /// The work that the file holds; `None` for a screenshot.
    pub version: Option<Version>,
    /// Its warnings, or why it failed.
    pub outcome: Result<Vec<String>, String>,
}

/// Refuses a destination before any work is done that would go there.
pub fn check(path: &Path, args: &Args) -> Result<(), Failure> {
    let is_model = ModelFormat::of(path).is_some_and(|it| ModelFormat::WRITTEN.contains(&it));
    if !is_model && !is_scene_file(path) {
        return Err(format!(
            "{}: the output must end in .glb, .gltf, .obj, .usdz or .toml",
            path.display()
        )
        .into());
    }
    // A scene file may be saved over itself.
    let named = args.file.iter().chain(args.cloth.files()).filter(|_| !is_scene_file(path));
    Inputs::new(|| named.flat_map(|file| args.model.files(file)).collect()).protect(path)?;
    Ok(Destination(path.to_owned()).check()?)
}

impl Take {
    /// Takes what a file at `path` needs. `environment` is the file that the light came from.
    pub fn new(
        path: &Path,
        viewer: &mut Viewer,
        graphics: &mut Graphics,
        environment: Option<PathBuf>,
    ) -> Result<Self, Failure> {
        uninterrupted(|| gltf::Writer::new(viewer.scene()).check_path(path))?;
        pollster::block_on(viewer.stage_mut().catch_up())?;
        let (version, unit) = (Some(viewer.version()), viewer.stage().unit().metres());
        Ok(if has_extension(path, "png") {
            let readback = graphics.screenshot(viewer)?;
            let write = |path: &Path| {
                Destination(path.to_owned()).write(&gltf::to_png(&readback.wait()?)?)?;
                Ok(Vec::new())
            };
            Self { version: None, write: Box::new(write) }
        } else if is_scene_file(path) {
            let mut file = SceneFile::capture(viewer.stage())?;
            (file.view, file.environment) = (Some(viewer.viewpoint()), environment);
            Self {
                version,
                write: Box::new(move |path| {
                    Ok(uninterrupted(|| file.save(path)).map(|()| Vec::new())?)
                }),
            }
        } else if viewer
            .stage()
            .cloths()
            .any(|it| viewer.stage().finish(it) != Some(Finish::default()))
        {
            let mut bake = Bake::default();
            bake.seconds = Some(0.0);
            let baked = bake.run_blocking(viewer.stage_mut(), |_| ())?;
            let write =
                move |path: &Path| Ok(uninterrupted(|| save_model(&baked.writer(), path, unit))?);
            Self { version, write: Box::new(write) }
        } else {
            let scene = viewer.stage().put_back(viewer.stage().rigged_scene()?)?;
            let write = move |path: &Path| {
                Ok(uninterrupted(|| save_model(&gltf::Writer::new(&scene), path, unit))?)
            };
            Self { version, write: Box::new(write) }
        })
    }
}

impl Saver {
    pub fn new(post: Post<Saved>, destination: Option<PathBuf>) -> Self {
        Self { destination, post, running: 0, latest: None }
    }

    pub fn is_busy(&self) -> bool {
        self.running > 0
    }

    /// Writes `take` once any earlier save is done.
    pub fn start(&mut self, Take { version, write }: Take, path: PathBuf) {
        self.running += 1;
        let (turn, next_turn) = mpsc::channel::<()>();
        let earlier = self.latest.replace(next_turn);
        self.post.spawn(move |post| {
            earlier.iter().flatten().for_each(drop);
            let outcome = write(&path).map_err(|failure| describe(&path, &failure));
            post.send(Saved { path, version, outcome });
            drop(turn);
        });
    }

    pub fn finish(&mut self, saved: &Saved) {
        self.running -= 1;
        if saved.outcome.is_ok() && saved.version.is_some() {
            self.destination = Some(saved.path.clone());
        }
    }
}
