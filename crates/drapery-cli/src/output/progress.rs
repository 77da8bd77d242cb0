//! How far long work has come, and the time left: a bar on a terminal, and elsewhere a few lines.

use std::path::Path;
use std::time::{Duration, Instant};

use drapery::Progress;
use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};

use crate::output::terminal::{note, report, safe};

const STEPS: f32 = 1000.0;
/// About how long cloth takes to come to rest, in seconds.
const USUAL_WAIT: f32 = 4.0;
/// Simulating more seconds than this is announced before it starts.
const LONG_RUN: f32 = 600.0;
/// The pace of less work than this says nothing about the rest.
const WARM_UP: Duration = Duration::from_secs(2);
/// Work that ends sooner than this needs no lines.
const BRIEF: Duration = Duration::from_secs(10);
/// The gaps between lines double up to this.
const LONGEST_GAP: Duration = Duration::from_secs(60);

pub struct Bar {
    bar: ProgressBar,
    name: String,
    started: Instant,
    /// How long after the start the next line is due.
    next_line: Duration,
    has_begun: bool,
    /// The last percentage given to a program that asked for them.
    told: Option<u32>,
}

impl Bar {
    pub fn new(input: &Path) -> Self {
        let name = safe(input.file_name().unwrap_or_default().display());
        let style = ProgressStyle::with_template("{prefix} {bar:32} {wide_msg}");
        let bar = ProgressBar::new(STEPS as u64)
            .with_style(style.expect("the template is valid").progress_chars("━╸ "))
            .with_prefix(name.clone())
            .with_finish(ProgressFinish::AndClear);
        let wants_percents = std::env::var_os("DRAPERY_PROGRESS").is_some();
        Self {
            bar,
            name,
            started: Instant::now(),
            next_line: WARM_UP,
            has_begun: false,
            told: wants_percents.then_some(0),
        }
    }

    pub fn show(&mut self, progress: Progress) {
        match progress {
            Progress::Simulating { seconds, total: Some(total) } => {
                if total > LONG_RUN && !self.has_begun {
                    let length = HumanDuration(Duration::from_secs_f32(total));
                    self.bar.suspend(|| {
                        note(format_args!("{}: this simulates {length} of motion", self.name))
                    });
                }
                self.advance(seconds / total, format!("{seconds:.1} of {total:.1} s"));
            }
            // Nobody knows when it will rest, so the bar slows as it fills.
            Progress::Simulating { seconds, total: None } => {
                self.advance(
                    seconds / seconds.hypot(USUAL_WAIT),
                    format!("{seconds:.1} s, settling"),
                );
            }
            _ => self.advance(1.0, "finishing".to_owned()),
        }
    }

    /// Says that `share` of the work is done, which `state` puts in words.
    pub fn advance(&mut self, share: f32, mut state: String) {
        let percent = (100.0 * share) as u32;
        if self.told.is_some_and(|told| percent > told) {
            self.told = Some(percent);
            report("progress", percent);
        }
        let elapsed = self.started.elapsed();
        let left = Duration::try_from_secs_f32(elapsed.as_secs_f32() * (1.0 - share) / share);
        let left = left.ok().filter(|_| elapsed > WARM_UP && share < 1.0);
        state.extend(left.map(|left| format!("; about {} left", HumanDuration(left))));
        if self.bar.is_hidden()
            && elapsed > self.next_line
            && left.is_some_and(|it| elapsed + it > BRIEF)
        {
            self.next_line = elapsed + (2 * elapsed).min(LONGEST_GAP);
            note(format_args!("{}: {state}", self.name));
        }
        self.has_begun = true;
        self.bar.set_position((share * STEPS) as u64);
        self.bar.set_message(state);
    }
}
