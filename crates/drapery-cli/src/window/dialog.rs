//! Questions for the user. A file is asked for with the system's dialog, or in the window where
//! there is none.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use drapery::Entity;

use super::paths::has_extension;
use super::post::Post;

/// rfd reports a missing dialog as a cancelled one. Nobody cancels as quickly as this.
const TOO_QUICK: Duration = Duration::from_millis(400);

pub struct Dialogs {
    /// The question that the window is waiting on.
    pub prompt: Option<Prompt>,
    post: Post<Answer>,
    /// Whether the system's dialog is up.
    is_open: bool,
}

/// A step that would lose unsaved work.
#[derive(Clone, Debug)]
pub enum Departure {
    Quit,
    Open(PathBuf),
    Reload,
}

pub enum Prompt {
    Unsaved(Departure),
    /// Stands in for the system's file dialog, with the path typed so far.
    Path(Purpose, String),
    Overwrite(PathBuf),
}

/// What a file is wanted for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Open,
    Environment,
    /// A picture for this cloth.
    Print(Entity),
    SaveModel,
    SaveScene,
    Screenshot,
}

pub enum Answer {
    Chosen(Purpose, PathBuf),
    Cancelled,
    /// The system has no dialog. This is the path that it would have started from.
    NoDialog(Purpose, PathBuf),
}

impl Purpose {
    pub fn title(self) -> &'static str {
        match self {
            Self::Open => "Open a model or scene",
            Self::Environment => "Open an environment",
            Self::Print(_) => "Open a print",
            Self::SaveModel => "Save as GLB, glTF, OBJ or USDZ",
            Self::SaveScene => "Save as a scene file",
            Self::Screenshot => "Save a screenshot",
        }
    }

    fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Open => &["glb", "gltf", "obj", "fbx", "stl", "ply", "toml", "json", "hdr"],
            Self::Environment => &["hdr"],
            Self::Print(_) => &["png", "jpg", "jpeg", "webp", "ktx2"],
            Self::SaveModel => &["glb", "gltf", "obj", "usdz"],
            Self::SaveScene => &["toml"],
            Self::Screenshot => &["png"],
        }
    }

    pub fn writes(self) -> bool {
        !matches!(self, Self::Open | Self::Environment | Self::Print(_))
    }

    /// `path`, with this purpose's extension added unless it has one that can be written.
    pub fn complete(self, path: PathBuf) -> PathBuf {
        let written = [Self::SaveModel, Self::SaveScene, Self::Screenshot].map(Self::extensions);
        let is_known = written.into_iter().flatten().any(|known| has_extension(&path, known));
        if is_known { path } else { path.with_added_extension(self.extensions()[0]) }
    }
}

impl Dialogs {
    pub fn new(post: Post<Answer>) -> Self {
        Self { prompt: None, post, is_open: false }
    }

    /// Opens the system's dialog. It starts where the work was last `saved`, or else `opened`.
    pub fn choose_file(&mut self, purpose: Purpose, opened: Option<&Path>, saved: Option<&Path>) {
        if std::mem::replace(&mut self.is_open, true) {
            return;
        }
        let (folder, name) = suggestion(purpose, opened, saved);
        let dialog = rfd::AsyncFileDialog::new().set_title(purpose.title()).set_directory(&folder);
        let dialog = dialog.add_filter(purpose.extensions().join(", "), purpose.extensions());
        let start = Instant::now();
        let chosen: std::pin::Pin<Box<dyn Future<Output = _> + Send>> = match purpose.writes() {
            true => Box::pin(dialog.set_file_name(&name).save_file()),
            false => Box::pin(dialog.pick_file()),
        };
        self.post.spawn(move |post| {
            post.send(match pollster::block_on(chosen) {
                Some(file) => Answer::Chosen(purpose, file.path().to_owned()),
                None if start.elapsed() < TOO_QUICK => Answer::NoDialog(purpose, folder.join(name)),
                None => Answer::Cancelled,
            });
        });
    }

    /// Notes that the system's dialog has answered.
    pub fn finish(&mut self) {
        self.is_open = false;
    }
}

/// The folder and the file name to start from.
fn suggestion(purpose: Purpose, opened: Option<&Path>, saved: Option<&Path>) -> (PathBuf, String) {
    let latest = saved.or(opened);
    let folder = latest.and_then(|path| Some(std::path::absolute(path).ok()?.parent()?.into()));
    let folder = folder.or_else(|| std::env::current_dir().ok()).unwrap_or_default();
    let stem = opened.and_then(|path| path.file_stem()).unwrap_or("table".as_ref()).display();
    let name = format!("{stem}-draped.{}", purpose.extensions()[0]);
    (folder, if purpose.writes() { name } else { String::new() })
}
