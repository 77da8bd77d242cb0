//! An X server of the test's own, with the program's window on it.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

pub const SIZE: [usize; 2] = [640, 400];
/// Only a failure ever waits this long.
const PATIENCE: Duration = Duration::from_secs(240);

/// A process that ends with the test, however that ends.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Desktop {
    program: Option<Process>,
    _server: Process,
    display: String,
    folder: PathBuf,
}

impl Desktop {
    pub fn new(folder: &Path) -> Self {
        let screen = format!("{}x{}x24", SIZE[0], SIZE[1]);
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", &screen]);
        // It complains of every display number that it finds taken.
        command.stdout(Stdio::piped()).stderr(Stdio::null());
        let server = command.arg("-fbdir").arg(folder).spawn();
        let mut server = Process(server.expect("Xvfb must be installed (apt install xvfb)"));
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        assert!(!number.is_empty(), "Xvfb did not start");
        let display = format!(":{}", number.trim());
        Self { program: None, _server: server, display, folder: folder.to_owned() }
    }

    /// The program, with this desktop as its only one and no file dialog to find.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_drapery"));
        command.current_dir(&self.folder).args(arguments.split(' '));
        command.arg(format!("--window={}x{}", SIZE[0], SIZE[1]));
        command.args(["--no-shadows", "--picture-quality=fast", "--background=white"]);
        command.env("XDG_RUNTIME_DIR", &self.folder);
        command.env("DISPLAY", &self.display).env("WINIT_X11_SCALE_FACTOR", "1");
        command.env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command.env("DBUS_SESSION_BUS_ADDRESS", "disabled:").env("PATH", &self.folder);
        command
    }

    /// Starts the program and, as a window manager would, gives it the keyboard.
    pub fn launch(&mut self, arguments: &str, title: &str) {
        self.program = Some(Process(self.command(arguments).spawn().unwrap()));
        self.wait_for_title(title);
        self.act("search --name Drapery windowfocus --sync");
    }

    /// Sends real events through xdotool, and returns what that printed.
    pub fn act(&self, words: &str) -> String {
        let mut command = Command::new("xdotool");
        let output = command.env("DISPLAY", &self.display).args(words.split(' ')).output();
        let output = output.expect("xdotool must be installed (apt install xdotool)");
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    /// Asks until there is an answer. Fails at once if the program has ended without one.
    pub fn wait_for<T>(&mut self, what: &str, mut ask: impl FnMut(&mut Self) -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            let ended = self.exit_status();
            if let Some(answer) = ask(self) {
                return answer;
            }
            assert!(ended.is_none(), "the program ended ({ended:?}) before {what}");
            assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    pub fn wait_for_title(&mut self, title: &str) {
        let has_it = |it: &mut Self| it.act("search --name Drapery getwindowname") == title;
        self.wait_for(&format!("the title was `{title}`"), |it| has_it(it).then_some(()));
    }

    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        self.program.as_mut()?.0.try_wait().unwrap()
    }

    /// The red, green and blue on screen at a point. The server keeps its screen in an XWD file.
    pub fn pixel(&self, [x, y]: [usize; 2]) -> [u8; 3] {
        let file = fs::read(self.folder.join("Xvfb_screen0")).unwrap();
        let at = file.len() - 4 * (SIZE[0] * (SIZE[1] - y) - x);
        [file[at + 2], file[at + 1], file[at]]
    }

    /// The clock ticks of processor time that the program has used.
    pub fn cpu_ticks(&self) -> u64 {
        let id = self.program.as_ref().unwrap().0.id();
        let stat = fs::read_to_string(format!("/proc/{id}/stat")).unwrap();
        let fields = stat.rsplit(") ").next().unwrap().split(' ');
        fields.skip(11).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum()
    }
}
