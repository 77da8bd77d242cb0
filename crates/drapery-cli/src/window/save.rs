//! Writing files, on other threads. The extension says what is written.

use std::path::{Path, PathBuf};

use drapery::render::Quality;
use drapery::viewer::Version;
use drapery::{SceneFile, gltf};

use super::dialog::Purpose;
use super::session::{Departure, Level, Message, Session, file_name, has_extension};
use crate::batch::{Failure, describe};
use crate::staging::is_scene_file;

/// Writes a file from what was taken of the stage.
type Writing = Box<dyn FnOnce(&Path) -> Result<(), Failure> + Send>;

/// How a save went.
pub struct Saved {
    path: PathBuf,
    /// The work that the file holds; `None` for a screenshot.
    version: Option<Version>,
    outcome: Result<(), String>,
}

/// Refuses a destination before any work is done that would go there.
pub fn check(path: &Path) -> Result<(), Failure> {
    if !has_extension(path, "glb") && !is_scene_file(path) {
        return Err(format!("{}: the output must end in .glb or .toml", path.display()).into());
    }
    Ok(gltf::check_writable(path)?)
}

impl Session {
    /// Saves where the work was last saved, or else asks where.
    pub fn save(&mut self) {
        match self.destination.clone() {
            Some(path) => self.save_to(path),
            None => self.choose_file(Purpose::SaveModel),
        }
    }

    pub fn save_and(&mut self, departure: Departure) {
        self.after_save = Some(departure);
        self.save();
    }

    /// Takes the stage as it is now, and writes it once any earlier save is done.
    pub fn save_to(&mut self, path: PathBuf) {
        let version = (!has_extension(&path, "png")).then(|| self.viewer.version());
        let writing = self.take_for(&path).map_err(|failure| describe(&path, &failure));
        let Some(writing) = self.report(writing) else { return self.dismiss_prompt() };
        // Our own writing is no reason to reload.
        self.origin.iter_mut().for_each(|origin| origin.watch = None);
        self.saves_running += 1;
        let (turn, next_turn) = std::sync::mpsc::channel::<()>();
        let earlier = self.last_save.replace(next_turn);
        self.spawn(move |post| {
            earlier.iter().flatten().for_each(drop);
            let outcome = writing(&path).map_err(|failure| describe(&path, &failure));
            post(Message::Saved(Saved { path, version, outcome }));
            drop(turn);
        });
    }

    fn take_for(&mut self, path: &Path) -> Result<Writing, Failure> {
        self.origin.as_ref().ok_or("nothing is open yet")?;
        pollster::block_on(self.viewer.stage_mut().catch_up())?;
        if has_extension(path, "png") {
            return self.take_screenshot();
        }
        if is_scene_file(path) {
            let mut file = SceneFile::capture(self.viewer.stage())?;
            (file.view, file.environment) =
                (Some(self.viewer.viewpoint()), self.environment.clone());
            return Ok(Box::new(move |path| Ok(file.save(path)?)));
        }
        let scene = self.viewer.scene().clone();
        Ok(Box::new(move |path| Ok(gltf::save(&scene, path)?)))
    }

    /// At the window's own resolution, but never with the shortcuts that keep it interactive.
    fn take_screenshot(&mut self) -> Result<Writing, Failure> {
        let size = (self.viewer.size() * self.scale).round().as_uvec2().into();
        let usual = std::mem::replace(&mut self.viewer.settings_mut().quality, Quality::Best);
        let readback = self.viewer.capture(&mut self.renderer, size);
        self.viewer.settings_mut().quality = usual;
        let readback = readback?;
        Ok(Box::new(|path| Ok(drapery::save_png(&readback.wait()?, path)?)))
    }

    pub(super) fn finish_saving(&mut self, Saved { path, version, outcome }: Saved) {
        self.saves_running -= 1;
        if self.saves_running == 0 {
            self.watch();
        }
        if self.report(outcome).is_none() {
            self.after_save = None;
            return;
        }
        self.notify(Level::Done, format_args!("Saved {}", file_name(&path)));
        if let Some(version) = version {
            self.viewer.mark_saved(version);
            self.destination = Some(path);
        }
        if let Some(departure) = self.after_save.take() {
            self.leave(departure);
        }
    }
}
