//! The running window: routes events, and makes a frame when one is needed.

use std::sync::Arc;
use std::time::{Duration, Instant};

use drapery::glam::Vec2;
use drapery::render::Error;
use drapery::viewer::{Input, Pointer};
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoopProxy};
use winit::window::{Theme, Window};

use super::dialog::Departure;
use super::display::Display;
use super::events::Translator;
use super::panels::Panels;
use super::session::{Message, Session};
use super::{Args, Outcome, load};
use crate::failure::Failure;

/// A graphics device that fails sooner than this after opening is not worth opening again.
const SHORTEST_LIFE: Duration = Duration::from_secs(5);

pub struct App {
    /// `None` only while it is being replaced.
    display: Option<Display>,
    window: Arc<Window>,
    session: Session,
    panels: Panels,
    translator: Translator,
    title: String,
    /// When the next frame is due, if one is.
    due: Option<Instant>,
}

impl App {
    pub fn open(
        event_loop: &ActiveEventLoop,
        args: Arc<Args>,
        proxy: &EventLoopProxy<Message>,
        first: load::First,
    ) -> Result<Self, Failure> {
        let [width, height] = args.window.map(|side| side.min(8192));
        let attributes = Window::default_attributes()
            .with_title("Drapery")
            .with_theme(Some(Theme::Dark))
            .with_visible(false)
            .with_inner_size(LogicalSize::new(width, height))
            .with_min_inner_size(LogicalSize::new(480, 320));
        let window = event_loop.create_window(attributes);
        let window = Arc::new(window.map_err(|error| format!("cannot open a window: {error}"))?);
        let display = Display::open(&window)?;
        window.set_visible(true);
        Ok(Self {
            session: Session::new(args, proxy, display.gpu(), first)?,
            display: Some(display),
            window,
            panels: Panels::new(width as f32),
            translator: Translator::default(),
            title: String::new(),
            due: Some(Instant::now()),
        })
    }

    pub fn on_event(&mut self, event: &WindowEvent) -> Outcome {
        let Some(display) = &mut self.display else { return Ok(()) };
        match event {
            WindowEvent::RedrawRequested => return self.frame(),
            WindowEvent::CloseRequested => self.session.leave(Departure::Quit),
            WindowEvent::DroppedFile(path) => self.session.open_dropped(path.clone()),
            _ => {}
        }
        let stirs_panels = display.on_event(event);
        self.translator.scale = display.scale();
        let input = self.translator.translate(event).and_then(|input| self.route(input));
        let is_used = input.is_some_and(|input| self.session.handle(input));
        let viewer = &self.session.viewer;
        // The mouse passing over a still picture needs a frame only to change its shape.
        let is_passing = !is_used && matches!(input, Some(Input::Move(..)));
        let is_idle = || self.due.is_none() && self.panels.cursor() == Some(viewer.cursor());
        if is_used || (stirs_panels && !(is_passing && is_idle())) {
            self.due = Some(Instant::now());
        }
        Ok(())
    }

    pub fn on_message(&mut self, message: Message) -> Outcome {
        self.due = Some(Instant::now());
        self.session.receive(message)
    }

    /// Sleeps until the next event or the next frame that is due.
    pub fn schedule(&mut self, event_loop: &ActiveEventLoop) {
        if self.session.is_over() {
            return event_loop.exit();
        }
        if self.due.take_if(|due| *due <= Instant::now()).is_some() {
            self.window.request_redraw();
        }
        event_loop.set_control_flow(self.due.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    /// What the viewer hears of an input. It always hears how what it has begun ends.
    fn route(&self, input: Input) -> Option<Input> {
        let context = self.display.as_ref()?.context();
        let in_picture = |at: Vec2| self.panels.is_picture_at(context, at + self.translator.origin);
        match input {
            Input::Move(..) | Input::Scroll(..)
                if self.session.viewer.is_dragging() || self.session.gizmo.is_dragging() =>
            {
                Some(input)
            }
            Input::Move(pointer, at) if !in_picture(at) => {
                (pointer == Pointer::Mouse).then_some(Input::Leave)
            }
            Input::Press(_, at, _) | Input::Scroll(at, _) | Input::Magnify(at, _) => {
                in_picture(at).then_some(input)
            }
            Input::KeyDown(_) | Input::KeyRepeat(_) if self.panels.have_keyboard(context) => None,
            _ => Some(input),
        }
    }

    fn frame(&mut self) -> Outcome {
        let Some(display) = &mut self.display else { return Ok(()) };
        self.session.advance();
        match display.frame(&mut self.session, &mut self.panels) {
            Ok(wait) => self.due = Instant::now().checked_add(wait),
            Err(Error::Device { .. }) if display.age() > SHORTEST_LIFE => self.reopen()?,
            Err(error) => return Err(error.into()),
        }
        let corner = self.panels.picture().min;
        self.translator.origin = Vec2::new(corner.x, corner.y);
        let title = self.session.title();
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
        Ok(())
    }

    /// Carries on with a new graphics device.
    fn reopen(&mut self) -> Outcome {
        self.display = None;
        let display = self.display.insert(Display::open(&self.window)?);
        self.session.replace_device(display.gpu());
        self.due = Some(Instant::now());
        Ok(())
    }
}
