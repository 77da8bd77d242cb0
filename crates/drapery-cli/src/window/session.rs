//! The user's work: a viewer, and the parts that open it, draw it, save it and ask about it.
//!
//! Each part owns its state and knows nothing of the session. [`files`] has the steps that involve
//! several of them.

mod files;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use drapery::cloth::Fabric;
use drapery::render::{Background, Gpu};
use drapery::viewer::{Button, Command, Event, Gizmo, Input, Key, Modifiers, Viewer};
use drapery::{Entity, SheetSpec, Stage};
use winit::event_loop::EventLoopProxy;

use super::dialog::{Answer, Departure, Dialogs};
use super::graphics::{Graphics, Qualities};
use super::load::{First, Loader, News};
use super::notices::{Level, Notices};
use super::post::Post;
use super::read::Showing;
use super::save::{Saved, Saver};
use super::{Args, Outcome};
use crate::failure::Failure;

/// The background, unless the flags name another. White and black models both stand out from it.
pub const GREY: [u8; 3] = [0xb7, 0xbd, 0xc7];

/// News from another thread.
pub enum Message {
    Loader(News),
    Dialog(Answer),
    Saved(Saved),
}

pub struct Session {
    pub viewer: Viewer,
    pub gizmo: Gizmo,
    /// Whether the next click pins the cloth.
    pub pins_next: bool,
    modifiers: Modifiers,
    pub graphics: Graphics,
    pub notices: Notices,
    pub loader: Loader,
    pub dialogs: Dialogs,
    saver: Saver,
    /// The file that the light came from.
    pub environment: Option<PathBuf>,
    /// What follows once the work is saved.
    after_save: Option<Departure>,
    quits: bool,
}

impl Session {
    pub fn new(
        args: Arc<Args>,
        proxy: &EventLoopProxy<Message>,
        gpu: &Gpu,
        first: First,
    ) -> Result<Self, Failure> {
        let mut settings = args.look.settings()?;
        if settings.background == Background::Transparent {
            settings.background = Background::from_srgb(GREY);
        }
        let start = Instant::now();
        let mut viewer = Viewer::new(Stage::new(), move || start.elapsed().as_secs_f64());
        *viewer.settings_mut() = settings.clone();
        let qualities = Qualities::new(args.look.quality(), gpu.device());
        let showing =
            Showing { gpu: gpu.clone(), solver: args.cloth.world.solver, settings, qualities };
        Ok(Self {
            viewer,
            gizmo: Gizmo::default(),
            pins_next: false,
            modifiers: Modifiers::default(),
            graphics: Graphics::new(gpu, qualities),
            notices: Notices::default(),
            dialogs: Dialogs::new(Post::new(proxy, Message::Dialog)),
            saver: Saver::new(Post::new(proxy, Message::Saved), args.output.clone()),
            environment: args.look.environment.clone(),
            loader: Loader::new(args, Post::new(proxy, Message::Loader), first, showing),
            after_save: None,
            quits: false,
        })
    }

    pub fn receive(&mut self, message: Message) -> Outcome {
        match message {
            Message::Loader(News::Progress(since, step)) => self.loader.note_progress(since, step),
            Message::Loader(News::Loaded(since, loaded)) => self.finish_loading(since, *loaded)?,
            Message::Loader(News::Environment(path, light)) => self.finish_environment(path, light),
            Message::Loader(News::FilesChanged) => self.answer_change_on_disk(),
            Message::Dialog(answer) => self.finish_dialog(answer),
            Message::Saved(saved) => self.finish_saving(saved),
        }
        Ok(())
    }

    /// Returns whether the input was of use.
    pub fn handle(&mut self, input: Input) -> bool {
        if let (true, Input::Press(pointer, at, Button::Primary)) = (self.pins_next, input) {
            self.pins_next = false;
            self.viewer.handle(Input::Move(pointer, at));
            self.run(Command::Pin);
            return true;
        }
        match input {
            Input::Modifiers(modifiers) => self.modifiers = modifiers,
            // Not with the menu's keys, which wait for a frame: a Space that follows must find the sheet.
            Input::KeyDown(Key::Character('c' | 'C')) if self.modifiers == Modifiers::default() => {
                self.add_cloth();
                return true;
            }
            _ => {}
        }
        self.gizmo.handle(&mut self.viewer, input)
    }

    pub fn advance(&mut self) {
        self.viewer.advance();
        for event in self.viewer.take_events() {
            if let Event::Refused(cause) = event {
                self.notices.add(Level::Error, cause);
            }
        }
    }

    pub fn draw(&mut self, target: &wgpu::TextureView) {
        let drawn = self.viewer.draw(&mut self.graphics.renderer, target);
        self.notices.report(drawn);
        for warning in self.graphics.renderer.take_warnings() {
            self.notices.add(Level::Warning, warning);
        }
    }

    pub fn replace_device(&mut self, gpu: &Gpu) {
        self.graphics = Graphics::new(gpu, self.graphics.qualities);
        let moved = self.viewer.use_device(gpu.device(), gpu.queue(), self.viewer.stage().solver());
        self.notices.report(moved);
        self.notices.add(Level::Warning, "The graphics device failed and was opened again.");
    }

    pub fn run(&mut self, command: Command) {
        let outcome = self.viewer.run(command);
        self.notices.report(outcome);
    }

    pub fn edit(
        &mut self,
        label: &'static str,
        change: impl FnOnce(&mut Stage) -> drapery::Result<()>,
    ) {
        let outcome = self.viewer.edit(label, change);
        self.notices.report(outcome);
    }

    pub fn adjust(
        &mut self,
        label: &'static str,
        change: impl FnOnce(&mut Stage) -> drapery::Result<()>,
    ) {
        let outcome = self.viewer.adjust(label, change);
        self.notices.report(outcome);
    }

    pub fn is_cloth(&self, entity: Entity) -> bool {
        self.viewer.stage().is_cloth(entity)
    }

    /// The cloth flags were meant for the file that came with them, so another gets a fitted sheet.
    pub fn add_cloth(&mut self) {
        if self.loader.has_opened() {
            let flags = self.loader.flags().filter(|args| !args.cloth.wear.is_given());
            let before = self.viewer.stage().cloths().last();
            self.edit("Add cloth", |stage| match flags {
                Some(args) => add_cloth_of_flags(&args, stage),
                None => stage.add_sheet(SheetSpec::fitted(), Fabric::default()).map(drop),
            });
            let stage = self.viewer.stage();
            let added =
                stage.cloths().last().filter(|&it| Some(it) != before && stage.sheet(it).is_some());
            added.into_iter().for_each(|sheet| self.place(sheet));
        }
    }

    pub fn place(&mut self, sheet: Entity) {
        let outcome = self.gizmo.place(&mut self.viewer, sheet);
        self.notices.report(outcome);
    }

    pub fn is_over(&self) -> bool {
        self.quits && !self.saver.is_busy()
    }

    pub fn title(&self) -> String {
        let mark = if self.viewer.is_modified() { "*" } else { "" };
        let opened = self.loader.has_opened().then(|| format!("{}{mark} - ", self.loader.name()));
        opened.unwrap_or_default() + "Drapery"
    }
}

/// This takes several edits, so those that came before a failure are taken back.
fn add_cloth_of_flags(args: &Args, stage: &mut Stage) -> drapery::Result<()> {
    let before = stage.snapshot();
    let Err(failure) = args.cloth.add_cloth(stage, &args.model.reader()) else { return Ok(()) };
    stage.undo(&before).and(Err(drapery::Error::Invalid(failure.to_string())))
}
