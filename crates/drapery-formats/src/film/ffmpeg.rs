//! Video, by piping frames to the `ffmpeg` program.

use std::fs::{self, File};
use std::io::{self, Write};
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use super::{FilmError, FilmFormat};

const FILM: &str = "film";
const LOG: &str = "log";
/// Players need even sides, and take an unmarked film for one in another colour space.
const FILTER: &str =
    "pad=ceil(iw/2)*2:ceil(ih/2)*2:color=white,scale=out_color_matrix=bt709,format=yuv420p";
const COLORS: &str = "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1";

#[derive(Debug)]
pub(super) struct Ffmpeg {
    child: Child,
    /// An MP4's index is written last and belongs first, so it cannot come through a pipe.
    folder: TempDir,
}

fn unavailable(cause: io::Error) -> FilmError {
    FilmError(format!("MP4 and WebM need ffmpeg, which did not run ({cause}); a GIF needs nothing"))
}

pub(super) fn check() -> Result<(), FilmError> {
    Command::new("ffmpeg").arg("-version").output().map(drop).map_err(unavailable)
}

impl Ffmpeg {
    pub fn start(
        format: FilmFormat,
        [width, height]: [u32; 2],
        fps: f32,
    ) -> Result<Self, FilmError> {
        let codec = match format {
            FilmFormat::Mp4 => "-f mp4 -c:v libx264 -crf 18 -movflags +faststart",
            _ => "-f webm -c:v libvpx-vp9 -crf 28 -b:v 0 -row-mt 1 -cpu-used 3",
        };
        let input = format!(
            "-f rawvideo -pixel_format rgb24 -video_size {width}x{height} -framerate {fps} -i -"
        );
        let start = || {
            let (folder, mut command) = (TempDir::new()?, Command::new("ffmpeg"));
            command
                .args(format!("-loglevel error {input} -vf {FILTER} {COLORS} {codec}").split(' '));
            command.arg(folder.path().join(FILM)).stdin(Stdio::piped()).stdout(Stdio::null());
            Ok(Self {
                child: command.stderr(File::create(folder.path().join(LOG))?).spawn()?,
                folder,
            })
        };
        start().map_err(unavailable)
    }

    pub fn send(&mut self, rgb: &[u8]) -> Result<(), FilmError> {
        let sent = self.child.stdin.as_mut().is_some_and(|pipe| pipe.write_all(rgb).is_ok());
        if sent { Ok(()) } else { Err(self.failure()) }
    }

    pub fn finish(mut self) -> Result<Vec<u8>, FilmError> {
        let has_succeeded = self.child.wait().is_ok_and(|status| status.success());
        let film = has_succeeded.then(|| fs::read(self.folder.path().join(FILM)).ok());
        film.flatten().ok_or_else(|| self.failure())
    }

    fn failure(&mut self) -> FilmError {
        _ = self.child.wait();
        let log = fs::read(self.folder.path().join(LOG)).unwrap_or_default();
        FilmError(format!("ffmpeg failed: {}", String::from_utf8_lossy(&log).trim()))
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
