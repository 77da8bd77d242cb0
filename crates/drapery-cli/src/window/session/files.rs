//! Opening, saving and leaving, with no work lost on the way.

use std::path::PathBuf;
use std::time::Instant;

use drapery::Stage;
use drapery::gltf::Reader;
use drapery::render::Environment;
use drapery::viewer::Input;

use super::Session;
use crate::failure::describe;
use crate::window::Outcome;
use crate::window::dialog::{Answer, Departure, Prompt, Purpose};
use crate::window::notices::Level;
use crate::window::paths::{file_name, has_extension};
use crate::window::read::{Contents, Loaded, Showing};
use crate::window::save::{Saved, Take};
use crate::window::swap::swap_model;

/// Opening. A failure leaves what is on screen as it was.
impl Session {
    /// Opens a model, a scene file or an environment.
    pub fn open(&mut self, path: PathBuf) {
        match has_extension(&path, "hdr") {
            true => self.loader.load_environment(path),
            false => self.leave(Departure::Open(path)),
        }
    }

    /// Opens a file that was dropped. A model's buffers and images may come along with it.
    pub fn open_dropped(&mut self, path: PathBuf) {
        let companions = ["bin", "png", "jpg", "jpeg", "webp", "ktx2"];
        if !companions.iter().any(|extension| has_extension(&path, extension)) {
            self.open(path);
        } else if self.loader.loading().is_none() && self.dialogs.prompt.is_none() {
            self.notices.add(
                Level::Warning,
                "Drop a model, a scene file, a pattern or an .hdr file to open it.",
            );
        }
    }

    pub(super) fn answer_change_on_disk(&mut self) {
        if self.loader.loading().is_some_and(|loading| !loading.is_reload) {
            return;
        }
        match self.loader.shows_scene_file() {
            true if self.dialogs.prompt.is_none() => self.leave(Departure::Reload),
            true => {}
            false => self.depart(Departure::Reload),
        }
    }

    /// Only the failure of the file on the command line ends the program.
    pub(super) fn finish_loading(
        &mut self,
        since: Instant,
        loaded: Result<Loaded, String>,
    ) -> Outcome {
        let Some(loading) = self.loader.finish(since) else { return Ok(()) };
        if let (Err(message), false) = (&loaded, self.loader.has_opened()) {
            return Err(message.clone().into());
        }
        let Some(Loaded { contents, renderer }) = self.notices.report(loaded) else {
            return Ok(());
        };
        let Contents { stage, is_arranged, view, light, origin, warnings } = contents;
        self.graphics.renderer = renderer;
        self.notices.shown.clear();
        if loading.is_reload {
            self.refresh(stage);
        } else {
            self.saver.destination.take_if(|_| self.loader.has_opened());
            self.gizmo = Default::default();
            self.viewer.set_stage(stage);
            if !is_arranged {
                self.viewer.replay_sewing();
            }
            view.into_iter().for_each(|view| self.viewer.orbit_mut().jump_to(view));
        }
        light.into_iter().for_each(|(path, light)| self.finish_environment(path, Ok(light)));
        self.loader.adopt(origin);
        self.notices.warn_of(&self.loader.name(), &warnings);
        Ok(())
    }

    /// Shows a newer copy of the same file from the same place. Work that the user has done on a
    /// model stays, and only the model is swapped.
    fn refresh(&mut self, stage: Stage) {
        let newer = stage.scene().instantiations().next().map(|copy| copy.model().clone());
        match newer
            .filter(|_| self.viewer.undo_label().is_some() && !self.loader.shows_scene_file())
        {
            Some(model) => self.edit("Reload", |stage| swap_model(stage, &model)),
            None => {
                let viewpoint = self.viewer.viewpoint();
                self.viewer.set_stage(stage);
                self.viewer.orbit_mut().jump_to(viewpoint);
            }
        }
        self.notices
            .add(Level::Done, format_args!("{} changed, and was reloaded.", self.loader.name()));
    }

    pub(super) fn finish_environment(&mut self, path: PathBuf, light: Result<Environment, String>) {
        if let Some(light) = self.notices.report(light) {
            self.viewer.settings_mut().environment = light;
            self.environment = Some(path);
        }
    }
}

/// Saving.
impl Session {
    /// Saves where the work was last saved, or else asks where.
    pub fn save(&mut self) {
        match self.saver.destination.clone() {
            Some(path) => self.save_to(path),
            None => self.choose_file(Purpose::SaveModel),
        }
    }

    pub fn save_and(&mut self, departure: Departure) {
        self.after_save = Some(departure);
        self.save();
    }

    /// Saves the stage as it is now.
    pub fn save_to(&mut self, path: PathBuf) {
        let take = match self.loader.has_opened() {
            true if self.loader.has_read(&path) => Err("it is an input; choose another".into()),
            true => {
                Take::new(&path, &mut self.viewer, &mut self.graphics, self.environment.clone())
            }
            false => Err("nothing is open yet".into()),
        };
        let take = take.map_err(|failure| describe(&path, &failure));
        let Some(take) = self.notices.report(take) else { return self.dismiss_prompt() };
        // Our own writing is no reason to reload.
        self.loader.stop_watching();
        self.saver.start(take, path);
    }

    pub(super) fn finish_saving(&mut self, saved: Saved) {
        self.saver.finish(&saved);
        if !self.saver.is_busy() {
            self.loader.watch();
        }
        let departure = self.after_save.take();
        if let Some(warnings) = self.notices.report(saved.outcome) {
            self.notices.warn_of(&file_name(&saved.path), &warnings);
            self.notices.add(Level::Done, format_args!("Saved {}", file_name(&saved.path)));
            saved.version.into_iter().for_each(|version| self.viewer.mark_saved(version));
            departure.into_iter().for_each(|departure| self.leave(departure));
        }
    }
}

/// Asking first.
impl Session {
    /// Departs, after asking if that would lose work.
    pub fn leave(&mut self, departure: Departure) {
        match self.viewer.is_modified() {
            true if self.saver.is_busy() => self.after_save = Some(departure),
            true => self.ask(Prompt::Unsaved(departure)),
            false => self.depart(departure),
        }
    }

    pub fn depart(&mut self, departure: Departure) {
        let showing = Showing {
            gpu: self.graphics.gpu.clone(),
            solver: self.viewer.stage().solver(),
            settings: self.viewer.settings().clone(),
            qualities: self.graphics.qualities,
        };
        match departure {
            Departure::Quit => self.quits = true,
            Departure::Open(path) => self.loader.load(path, showing),
            Departure::Reload => self.loader.reload(showing),
        }
    }

    pub fn choose_file(&mut self, purpose: Purpose) {
        self.dialogs.choose_file(purpose, self.loader.path(), self.saver.destination.as_deref());
    }

    pub(super) fn finish_dialog(&mut self, answer: Answer) {
        self.dialogs.finish();
        match answer {
            // The dialog has asked about replacing this very file.
            Answer::Chosen(purpose, path)
                if purpose.writes() && purpose.complete(path.clone()) == path =>
            {
                self.save_to(path);
            }
            Answer::Chosen(purpose, path) => self.use_path(purpose, path),
            Answer::Cancelled => self.after_save = None,
            Answer::NoDialog(purpose, start) => {
                self.ask(Prompt::Path(purpose, start.display().to_string()))
            }
        }
    }

    /// Opens or writes a file that the user has named, and asks before replacing one.
    pub fn use_path(&mut self, purpose: Purpose, path: PathBuf) {
        if let Purpose::Print(cloth) = purpose {
            return self.edit("Change print", |stage| {
                let mut look = stage.look(cloth).cloned().unwrap_or_default();
                (look.texture, look.color) =
                    (Some(drapery::load_image(&path, &Reader::new())?), None);
                stage.set_look(cloth, look)
            });
        }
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
        (self.dialogs.prompt, self.after_save) = (None, None);
    }

    fn ask(&mut self, prompt: Prompt) {
        self.viewer.handle(Input::Blur);
        self.dialogs.prompt = Some(prompt);
    }
}
