//! Asking for a file: with the system's dialog, or in the window where there is none.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::session::{Message, Prompt, Session, has_extension};

/// rfd reports a missing dialog as a cancelled one. Nobody cancels as quickly as this.
const TOO_QUICK: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Open,
    Environment,
    SaveModel,
    SaveScene,
    Screenshot,
}

pub enum Answer {
    Chosen(PathBuf),
    Cancelled,
    NoDialog,
}

impl Purpose {
    pub fn title(self) -> &'static str {
        match self {
            Self::Open => "Open a model or scene",
            Self::Environment => "Open an environment",
            Self::SaveModel => "Save as GLB",
            Self::SaveScene => "Save as a scene file",
            Self::Screenshot => "Save a screenshot",
        }
    }

    fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Open => &["glb", "gltf", "toml", "hdr"],
            Self::Environment => &["hdr"],
            Self::SaveModel => &["glb"],
            Self::SaveScene => &["toml"],
            Self::Screenshot => &["png"],
        }
    }

    pub fn writes(self) -> bool {
        !matches!(self, Self::Open | Self::Environment)
    }

    /// `path`, with this purpose's extension added unless it has one that can be written.
    fn complete(self, path: PathBuf) -> PathBuf {
        let is_known = ["glb", "toml", "png"].iter().any(|known| has_extension(&path, known));
        if is_known { path } else { path.with_added_extension(self.extensions()[0]) }
    }
}

impl Session {
    pub fn choose_file(&mut self, purpose: Purpose) {
        if std::mem::replace(&mut self.dialog_is_open, true) {
            return;
        }
        let (folder, name) = self.suggestion(purpose);
        let dialog = rfd::AsyncFileDialog::new().set_title(purpose.title()).set_directory(folder);
        let dialog = dialog.add_filter(purpose.extensions().join(", "), purpose.extensions());
        let start = Instant::now();
        let chosen: std::pin::Pin<Box<dyn Future<Output = _> + Send>> = match purpose.writes() {
            true => Box::pin(dialog.set_file_name(name).save_file()),
            false => Box::pin(dialog.pick_file()),
        };
        self.spawn(move |post| {
            let answer = match pollster::block_on(chosen) {
                Some(file) => Answer::Chosen(file.path().to_owned()),
                None if start.elapsed() < TOO_QUICK => Answer::NoDialog,
                None => Answer::Cancelled,
            };
            post(Message::Answered(purpose, answer));
        });
    }

    pub(super) fn finish_dialog(&mut self, purpose: Purpose, answer: Answer) {
        self.dialog_is_open = false;
        match answer {
            // The dialog has asked about replacing this very file.
            Answer::Chosen(path) if purpose.writes() && purpose.complete(path.clone()) == path => {
                self.save_to(path);
            }
            Answer::Chosen(path) => self.use_path(purpose, path),
            Answer::Cancelled => self.after_save = None,
            Answer::NoDialog => {
                let (folder, name) = self.suggestion(purpose);
                self.ask(Prompt::Path(purpose, folder.join(name).display().to_string()));
            }
        }
    }

    /// Opens or writes a file that the user has named, and asks before replacing one.
    pub fn use_path(&mut self, purpose: Purpose, path: PathBuf) {
        if !purpose.writes() {
            return self.open(path);
        }
        match purpose.complete(path) {
            path if path.exists() => self.ask(Prompt::Overwrite(path)),
            path => self.save_to(path),
        }
    }

    /// Drops a question unanswered, with whatever waited on it.
    pub fn dismiss_prompt(&mut self) {
        (self.prompt, self.after_save) = (None, None);
    }

    /// The folder and the file name to start from.
    fn suggestion(&self, purpose: Purpose) -> (PathBuf, String) {
        let opened = self.origin.as_ref().and_then(|origin| origin.path.as_deref());
        let latest = self.destination.as_deref().or(opened);
        let folder = latest.and_then(|path| Some(std::path::absolute(path).ok()?.parent()?.into()));
        let folder = folder.or_else(|| std::env::current_dir().ok()).unwrap_or_default();
        let stem = opened.and_then(|path| path.file_stem()).unwrap_or("table".as_ref()).display();
        let name = format!("{stem}-draped.{}", purpose.extensions()[0]);
        (folder, if purpose.writes() { name } else { String::new() })
    }
}
