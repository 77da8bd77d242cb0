//! Which file is open, and which is on its way. Files are opened on other threads.

use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use drapery::gltf::real_path;
use drapery::render::Environment;

use super::Args;
use super::paths::file_name;
use super::post::Post;
use super::read::{Contents, Flags, Loaded, Origin, Showing, prepare, read};
use super::watch::Watch;
use crate::args::look::read_environment;
use crate::args::staging::is_scene_file;

/// A first file that fails within this time does so before any window has flashed up.
const HEAD_START: Duration = Duration::from_millis(400);

pub struct Loader {
    args: Arc<Args>,
    post: Post<News>,
    loading: Option<Loading>,
    /// Of the stage on screen; `None` until the first is there.
    origin: Option<Origin>,
    watch: Option<Watch>,
}

pub enum News {
    /// The load that began at this time has reached a step.
    Progress(Instant, Step),
    Loaded(Instant, Box<Result<Loaded, String>>),
    Environment(PathBuf, Result<Environment, String>),
    FilesChanged,
}

/// A load that is under way. A later one supersedes it.
pub struct Loading {
    pub name: String,
    pub step: Step,
    /// It also tells this load's messages from those of an earlier one.
    pub since: Instant,
    pub is_reload: bool,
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

impl Loader {
    /// A loader that is waiting for the first file.
    pub fn new(args: Arc<Args>, post: Post<News>, First(reading): First, showing: Showing) -> Self {
        let name = args
            .file
            .as_deref()
            .or(args.sew.as_deref())
            .map_or_else(|| "the table".into(), file_name);
        let mut loader = Self { args, post, loading: None, origin: None, watch: None };
        loader.start(name, reading, showing);
        loader
    }

    pub fn loading(&self) -> Option<&Loading> {
        self.loading.as_ref()
    }

    pub fn has_opened(&self) -> bool {
        self.origin.is_some()
    }

    /// The open file; `None` also for the built-in table.
    pub fn path(&self) -> Option<&Path> {
        self.origin.as_ref()?.path.as_deref()
    }

    /// What the open file is called.
    pub fn name(&self) -> String {
        self.path().or(self.args.sew.as_deref()).map_or_else(|| "Table".into(), file_name)
    }

    pub fn shows_scene_file(&self) -> bool {
        self.path().is_some_and(is_scene_file)
    }

    /// Whether the stage was made from this file. A scene file may be saved over itself.
    pub fn has_read(&self, path: &Path) -> bool {
        let (real, mut files) = (real_path(path), self.origin.iter().flat_map(|it| &it.files));
        !is_scene_file(path) && files.any(|file| real_path(file) == real)
    }

    /// The command line, while the open file is the one that it named.
    pub fn flags(&self) -> Option<Arc<Args>> {
        (self.origin.as_ref()?.flags == Flags::All).then(|| self.args.clone())
    }

    pub fn load(&mut self, path: PathBuf, showing: Showing) {
        let (args, name) = (self.args.clone(), file_name(&path));
        self.start(name, Box::new(move || read(&args, Some(path), Flags::Limits)), showing);
    }

    pub fn reload(&mut self, showing: Showing) {
        let Some(Origin { path, flags, .. }) = &self.origin else { return };
        let (args, path, flags) = (self.args.clone(), path.clone(), *flags);
        let reading = Box::new(move || read(&args, path, flags));
        self.start(self.name(), reading, showing).is_reload = true;
    }

    pub fn load_environment(&self, path: PathBuf) {
        self.post.spawn(move |post| {
            let light = read_environment(&path);
            post.send(News::Environment(path, light));
        });
    }

    fn start(&mut self, name: String, reading: Reading, showing: Showing) -> &mut Loading {
        let (subject, since) = (name.clone(), Instant::now());
        self.post.spawn(move |post| {
            let loaded = reading().and_then(|contents| {
                post.send(News::Progress(since, Step::Preparing));
                prepare(contents, showing).map_err(|failure| format!("{subject}: {failure}"))
            });
            post.send(News::Loaded(since, Box::new(loaded)));
        });
        self.loading.insert(Loading { name, step: Step::Reading, since, is_reload: false })
    }

    pub fn note_progress(&mut self, since: Instant, step: Step) {
        self.loading.iter_mut().filter(|it| it.since == since).for_each(|it| it.step = step);
    }

    /// Ends the load that began at `since`; `None` if a later one has superseded it.
    pub fn finish(&mut self, since: Instant) -> Option<Loading> {
        self.loading.take_if(|it| it.since == since)
    }

    /// Notes that the stage on screen now comes from `origin`.
    pub fn adopt(&mut self, origin: Origin) {
        self.origin = Some(origin);
        self.watch();
    }

    /// Starts watching the files afresh, as they now are.
    pub fn watch(&mut self) {
        let (origin, post) = (self.origin.as_ref(), self.post.clone());
        let files = origin.map(|origin| origin.files.clone()).filter(|files| !files.is_empty());
        self.watch = files.map(|files| Watch::new(files, move || post.send(News::FilesChanged)));
    }

    pub fn stop_watching(&mut self) {
        self.watch = None;
    }
}
