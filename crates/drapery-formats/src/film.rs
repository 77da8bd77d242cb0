//! Pictures in, a film out.

mod ffmpeg;
mod looping_gif;

use std::path::Path;

use drapery_scene::Pixels;

use self::ffmpeg::Ffmpeg;

/// A GIF's palette is chosen from all its frames, which are held until then: 3 GB of them at most.
const MOST_GIF_PIXELS: u64 = 1_000_000_000;

/// What a [`Film`] is written as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FilmFormat {
    /// It loops for ever, in 255 colours.
    Gif,
    /// H.264, through the `ffmpeg` program.
    Mp4,
    /// VP9, through the same.
    WebM,
}

/// Why a film cannot be made.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct FilmError(String);

/// A film that is being made. What is see-through in a frame is shown on white.
#[derive(Debug)]
pub struct Film {
    size: [u32; 2],
    fps: f32,
    frames_left: u32,
    sink: Sink,
}

#[derive(Debug)]
enum Sink {
    Gif(Vec<Vec<[u8; 3]>>),
    Ffmpeg(Ffmpeg),
}

impl FilmFormat {
    /// By the extension of a file's name.
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        match path.as_ref().extension()?.to_ascii_lowercase().to_str()? {
            "gif" => Some(Self::Gif),
            "mp4" => Some(Self::Mp4),
            "webm" => Some(Self::WebM),
            _ => None,
        }
    }

    /// Finds out, before long work, whether it can be written on this machine.
    ///
    /// # Errors
    /// It needs `ffmpeg`, which does not run.
    pub fn check(self) -> Result<(), FilmError> {
        if self == Self::Gif { Ok(()) } else { ffmpeg::check() }
    }
}

fn ensure(holds: bool, cause: &str) -> Result<(), FilmError> {
    holds.then_some(()).ok_or_else(|| FilmError(cause.to_owned()))
}

impl Film {
    /// Begins a film of so many `frames`, each of this `size` in pixels.
    ///
    /// # Errors
    /// A number is out of range for the format, or that needs `ffmpeg`, which does not run.
    pub fn new(
        format: FilmFormat,
        size: [u32; 2],
        frames: u32,
        fps: f32,
    ) -> Result<Self, FilmError> {
        ensure(
            size.iter().all(|side| (1..=65_535).contains(side)),
            "a film's sides are 1 to 65535 pixels",
        )?;
        ensure(frames > 0, "a film needs a frame")?;
        ensure((0.01..=1000.0).contains(&fps), "a film has 0.01 to 1000 frames a second")?;
        let sink = if format == FilmFormat::Gif {
            ensure(fps <= 50.0, "a GIF has 50 frames a second at most")?;
            let pixels = u64::from(size[0] * size[1]) * u64::from(frames);
            ensure(
                pixels <= MOST_GIF_PIXELS,
                "a GIF has a billion pixels at most; use fewer or smaller frames",
            )?;
            Sink::Gif(Vec::new())
        } else {
            Sink::Ffmpeg(Ffmpeg::start(format, size, fps)?)
        };
        Ok(Self { size, fps, frames_left: frames, sink })
    }

    /// Adds the next frame.
    ///
    /// # Errors
    /// It has another size, or is one too many, or `ffmpeg` has failed.
    pub fn add(&mut self, frame: &Pixels) -> Result<(), FilmError> {
        ensure([frame.width(), frame.height()] == self.size, "a film's frames are all one size")?;
        ensure(self.frames_left > 0, "the film has all its frames")?;
        self.frames_left -= 1;
        let on_white = |&[r, g, b, alpha]: &[u8; 4]| {
            [r, g, b].map(|it| !((u16::from(!it) * u16::from(alpha) / 255) as u8))
        };
        let rgb = Vec::from_iter(frame.rgba().as_chunks().0.iter().map(on_white));
        match &mut self.sink {
            Sink::Gif(frames) => frames.push(rgb),
            Sink::Ffmpeg(ffmpeg) => ffmpeg.send(rgb.as_flattened())?,
        }
        Ok(())
    }

    /// The whole file.
    ///
    /// # Errors
    /// Frames are missing, or `ffmpeg` has failed.
    pub fn finish(self) -> Result<Vec<u8>, FilmError> {
        ensure(self.frames_left == 0, "the film lacks some of its frames")?;
        match self.sink {
            Sink::Gif(frames) => looping_gif::encode(&frames, self.size, self.fps)
                .map_err(|it| FilmError(it.to_string())),
            Sink::Ffmpeg(ffmpeg) => ffmpeg.finish(),
        }
    }
}
