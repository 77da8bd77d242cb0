//! The user's work: the viewer, the files behind it, and what they have yet to be told or asked.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::Instant;

use drapery::render::{Background, Gpu, Renderer};
use drapery::viewer::{Command, Event, Input, Viewer};
use drapery::{Entity, SheetSpec, Stage, cloth::Fabric};
use winit::event_loop::EventLoopProxy;

use super::dialog::{Answer, Purpose};
use super::load::{self, Loading, Origin};
use super::picture::Qualities;
use super::save::Saved;
use super::{Args, Outcome};
use crate::batch::Failure;
use crate::terminal;

/// The background, unless the flags name another. White and black models both stand out from it.
pub const GREY: [u8; 3] = [0xb7, 0xbd, 0xc7];
/// The most notices that are shown at once.
const MOST_NOTICES: usize = 4;

/// News from another thread.
pub enum Message {
    /// The load that began at this time has reached a step.
    Progress(Instant, load::Step),
    Loaded(Instant, Box<Result<load::Loaded, String>>),
    Environment(PathBuf, Result<drapery::render::Environment, String>),
    FilesChanged,
    Answered(Purpose, Answer),
    Saved(Saved),
}

/// A step that would lose unsaved work.
#[derive(Clone, Debug)]
pub enum Departure {
    Quit,
    Open(PathBuf),
    Reload,
}

/// A question that the window waits on.
pub enum Prompt {
    Unsaved(Departure),
    /// Stands in for the system's file dialog, with the path typed so far.
    Path(Purpose, String),
    Overwrite(PathBuf),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Level {
    Done,
    Warning,
    Error,
}

pub struct Notice {
    pub level: Level,
    pub text: String,
    pub since: Instant,
}

pub struct Session {
    pub viewer: Viewer,
    pub notices: Vec<Notice>,
    pub prompt: Option<Prompt>,
    pub loading: Option<Loading>,
    /// Where the stage came from; `None` until the first is there.
    pub origin: Option<Origin>,
    /// The file that the light came from.
    pub environment: Option<PathBuf>,
    /// Physical pixels to a logical one.
    pub scale: f32,
    pub qualities: Qualities,
    pub(super) args: Arc<Args>,
    pub(super) gpu: Gpu,
    pub(super) renderer: Renderer,
    /// Where Ctrl+S writes.
    pub(super) destination: Option<PathBuf>,
    pub(super) saves_running: usize,
    /// Closes when the latest save has ended.
    pub(super) last_save: Option<Receiver<()>>,
    /// What follows once the work is saved.
    pub(super) after_save: Option<Departure>,
    pub(super) dialog_is_open: bool,
    pub(super) proxy: EventLoopProxy<Message>,
    quits: bool,
}

impl Session {
    pub fn new(
        args: Arc<Args>,
        proxy: EventLoopProxy<Message>,
        gpu: &Gpu,
        first: load::First,
    ) -> Result<Self, Failure> {
        let start = Instant::now();
        let mut viewer = Viewer::new(Stage::new(), move || start.elapsed().as_secs_f64());
        let settings = viewer.settings_mut();
        *settings = args.look.settings()?;
        if settings.background == Background::Transparent {
            settings.background = Background::from_srgb(GREY);
        }
        let qualities = Qualities::new(args.look.quality(), gpu.device());
        let mut session = Self {
            viewer,
            notices: Vec::new(),
            prompt: None,
            loading: None,
            origin: None,
            environment: args.look.environment.clone(),
            gpu: gpu.clone(),
            renderer: Renderer::new(gpu.device(), gpu.queue()),
            destination: args.output.clone(),
            saves_running: 0,
            last_save: None,
            after_save: None,
            scale: 1.0,
            qualities,
            dialog_is_open: false,
            args,
            proxy,
            quits: false,
        };
        session.await_first(first);
        Ok(session)
    }

    pub fn receive(&mut self, message: Message) -> Outcome {
        match message {
            Message::Progress(since, step) => self.note_progress(since, step),
            Message::Loaded(since, loaded) => return self.finish_loading(since, *loaded),
            Message::Environment(path, light) => self.finish_environment(path, light),
            Message::FilesChanged => self.reload(),
            Message::Answered(purpose, answer) => self.finish_dialog(purpose, answer),
            Message::Saved(saved) => self.finish_saving(saved),
        }
        Ok(())
    }

    pub fn advance(&mut self) {
        self.viewer.advance();
        for event in self.viewer.take_events() {
            if let Event::Refused(cause) = event {
                self.notify(Level::Error, cause);
            }
        }
    }

    pub fn draw(&mut self, target: &wgpu::TextureView) {
        let drawn = self.viewer.draw(&mut self.renderer, target);
        self.report(drawn);
        self.renderer.take_warnings().into_iter().for_each(|it| self.notify(Level::Warning, it));
    }

    pub fn replace_device(&mut self, gpu: &Gpu) {
        (self.gpu, self.renderer) = (gpu.clone(), Renderer::new(gpu.device(), gpu.queue()));
        let moved = self.viewer.use_device(gpu.device(), gpu.queue(), self.viewer.stage().solver());
        self.report(moved);
        self.notify(Level::Warning, "The graphics device failed and was opened again.");
    }

    pub fn run(&mut self, command: Command) {
        let outcome = self.viewer.run(command);
        self.report(outcome);
    }

    pub fn edit(
        &mut self,
        label: &'static str,
        change: impl FnOnce(&mut Stage) -> drapery::Result<()>,
    ) {
        let outcome = self.viewer.edit(label, change);
        self.report(outcome);
    }

    pub fn adjust(
        &mut self,
        label: &'static str,
        change: impl FnOnce(&mut Stage) -> drapery::Result<()>,
    ) {
        let outcome = self.viewer.adjust(label, change);
        self.report(outcome);
    }

    pub fn is_cloth(&self, entity: Entity) -> bool {
        self.viewer.stage().is_cloth(entity)
    }

    /// The cloth flags were meant for the file that came with them, so another gets a fitted sheet.
    pub fn add_cloth(&mut self) {
        let Some(origin) = &self.origin else { return };
        let flags = origin.is_argument.then(|| self.args.clone());
        self.edit("Add cloth", |stage| match flags {
            Some(args) => load::add_cloth(&args, stage),
            None => stage.add_sheet(SheetSpec::fitted(), Fabric::default()).map(drop),
        });
    }

    /// Departs, after asking if that would lose work.
    pub fn leave(&mut self, departure: Departure) {
        match self.viewer.is_modified() {
            true if self.saves_running > 0 => self.after_save = Some(departure),
            true => self.ask(Prompt::Unsaved(departure)),
            false => self.depart(departure),
        }
    }

    pub fn depart(&mut self, departure: Departure) {
        match departure {
            Departure::Quit => self.quits = true,
            Departure::Open(path) => self.load(path),
            Departure::Reload => self.load_again(),
        }
    }

    pub(super) fn ask(&mut self, prompt: Prompt) {
        self.viewer.handle(Input::Blur);
        self.prompt = Some(prompt);
    }

    pub fn is_over(&self) -> bool {
        self.quits && self.saves_running == 0
    }

    /// What the open file is called.
    pub fn name(&self) -> String {
        let path = self.origin.as_ref().and_then(|origin| origin.path.as_deref());
        path.map_or_else(|| "Table".into(), file_name)
    }

    pub fn title(&self) -> String {
        let mark = if self.viewer.is_modified() { "*" } else { "" };
        let opened = self.origin.as_ref().map(|_| format!("{}{mark} - Drapery", self.name()));
        opened.unwrap_or_else(|| "Drapery".into())
    }

    pub fn report<T>(&mut self, outcome: Result<T, impl Display>) -> Option<T> {
        outcome.map_err(|error| self.notify(Level::Error, error)).ok()
    }

    pub fn notify(&mut self, level: Level, text: impl Display) {
        let text = terminal::safe(text);
        self.notices.retain(|notice| notice.text != text);
        self.notices.drain(..self.notices.len().saturating_sub(MOST_NOTICES - 1));
        self.notices.push(Notice { level, text, since: Instant::now() });
    }

    /// Runs `work` on another thread. It posts its news with the function that it is given.
    pub(super) fn spawn(&self, work: impl FnOnce(&dyn Fn(Message)) + Send + 'static) {
        let proxy = self.proxy.clone();
        // Once the window has closed, nobody wants the news.
        std::thread::spawn(move || work(&|message| drop(proxy.send_event(message))));
    }
}

pub fn file_name(path: &Path) -> String {
    terminal::safe(path.file_name().unwrap_or(path.as_os_str()).display())
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}
