//! The viewer's window: a thin shell of winit and egui round [`drapery::viewer`].

mod app;
mod blit;
mod dialog;
mod display;
mod events;
mod graphics;
mod load;
mod notices;
mod panels;
mod paths;
mod picture;
mod post;
mod read;
mod save;
mod session;
mod swap;
mod watch;

use std::panic;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop, EventLoopProxy};
use winit::window::WindowId;

use self::app::App;
use self::session::Message;
use crate::args::cloth::ClothArgs;
use crate::args::garment::GarmentArgs;
use crate::args::look::LookArgs;
use crate::args::model::ModelArgs;
use crate::failure::Failure;
use crate::output::terminal;

const NO_DISPLAY: &str = "cannot open a window. Run this on a desktop, where DISPLAY or \
    WAYLAND_DISPLAY is set, or use `drapery drape` or `drapery render`, which need none";
const NO_LIBRARY: &str = "cannot open a window, as a system library is missing \
    (Debian and Ubuntu: apt install libxkbcommon-x11-0 libxcursor1 libxi6)";

#[derive(clap::Args)]
pub struct Args {
    /// A model (.glb, .gltf, .obj, .fbx, .stl, .ply), scene file (.toml)  or GarmentCode pattern
    /// (.json) to open [default: a table with a cloth]
    #[arg(id = "input", value_name = "FILE")]
    file: Option<PathBuf>,

    /// Drop a sheet on the model
    #[arg(long)]
    drape: bool,

    /// Sew this on the model, or on the mannequin: tshirt, skirt, dress, trousers, or a GarmentCode
    /// pattern
    #[arg(long, value_name = "PATTERN", conflicts_with_all = ["drape", "wear"])]
    sew: Option<PathBuf>,

    /// Where Ctrl+S saves: a .glb, .gltf, .obj or .usdz, or a .toml scene file [default: ask]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// The window's size in logical pixels
    #[arg(long, value_name = "WxH", default_value = "1280x800", value_parser = crate::args::camera::size)]
    window: [u32; 2],

    #[command(flatten)]
    cloth: ClothArgs,

    #[command(flatten)]
    garment: GarmentArgs,

    #[command(flatten)]
    model: ModelArgs,

    #[command(flatten)]
    look: LookArgs,
}

pub fn run(args: Args) -> ExitCode {
    let Err(failure) = show(Arc::new(args)) else { return ExitCode::SUCCESS };
    terminal::error(failure);
    ExitCode::FAILURE
}

fn show(args: Arc<Args>) -> Result<(), Failure> {
    args.output.as_deref().map(|path| save::check(path, &args)).transpose()?;
    let first = load::First::start(&args)?;
    let event_loop = connect()?;
    let proxy = event_loop.create_proxy();
    let mut shell = Shell { args, first: Some(first), proxy, app: None, failure: None };
    event_loop.run_app(&mut shell)?;
    shell.failure.map_or(Ok(()), Err)
}

fn connect() -> Result<EventLoop<Message>, &'static str> {
    // winit panics if it cannot load a library.
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| ()));
    let event_loop = panic::catch_unwind(|| {
        let mut builder = EventLoop::with_user_event();
        // That menu's Quit ends the program without asking about unsaved work. Ours has Cmd+Q too.
        #[cfg(target_os = "macos")]
        winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
        builder.build()
    });
    panic::set_hook(hook);
    event_loop.map_err(|_| NO_LIBRARY)?.map_err(|error| match error.to_string().contains(".so") {
        true => NO_LIBRARY,
        false => NO_DISPLAY,
    })
}

/// Holds the app once there can be a window, and the failure that ended it.
struct Shell {
    args: Arc<Args>,
    first: Option<load::First>,
    proxy: EventLoopProxy<Message>,
    app: Option<App>,
    failure: Option<Failure>,
}

impl Shell {
    fn attempt(&mut self, event_loop: &ActiveEventLoop, work: impl FnOnce(&mut App) -> Outcome) {
        if let Some(Err(failure)) = self.app.as_mut().map(work) {
            self.fail(event_loop, failure);
        }
    }

    fn fail(&mut self, event_loop: &ActiveEventLoop, failure: Failure) {
        self.failure.get_or_insert(failure);
        event_loop.exit();
    }
}

/// A failure that the window cannot carry on from.
type Outcome = Result<(), Failure>;

impl ApplicationHandler<Message> for Shell {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some(first) = self.first.take() else { return };
        match App::open(event_loop, self.args.clone(), &self.proxy, first) {
            Ok(app) => self.app = Some(app),
            Err(failure) => self.fail(event_loop, failure),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.attempt(event_loop, |app| app.on_event(&event));
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, message: Message) {
        self.attempt(event_loop, |app| app.on_message(message));
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.app.iter_mut().for_each(|app| app.schedule(event_loop));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go while the connection to the display still stands.
        self.app = None;
    }
}
