//! A progress bar, drawn only on a terminal and cleared when it is dropped.

use std::path::Path;

use drapery::Progress;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::output::terminal::safe;

const STEPS: f32 = 1000.0;
/// About how long cloth takes to come to rest, in seconds.
const USUAL_WAIT: f32 = 4.0;

pub struct Bar(ProgressBar);

impl Bar {
    pub fn new(input: &Path) -> Self {
        let style = ProgressStyle::with_template("{prefix} {bar:32} {wide_msg}");
        let bar = ProgressBar::new(STEPS as u64)
            .with_style(style.expect("the template is valid").progress_chars("━╸ "))
            .with_prefix(safe(input.file_name().unwrap_or_default().display()))
            .with_finish(ProgressFinish::AndClear);
        Self(bar)
    }

    pub fn show(&self, progress: Progress) {
        let (share, message) = match progress {
            Progress::Simulating { seconds, total: Some(total) } => {
                (seconds / total, format!("{seconds:.1} of {total:.1} s"))
            }
            // Nobody knows when it will rest, so the bar slows as it fills.
            Progress::Simulating { seconds, total: None } => {
                (1.0 - (-2.0 * seconds / USUAL_WAIT).exp(), format!("{seconds:.1} s, settling"))
            }
            _ => (1.0, "finishing".to_owned()),
        };
        self.0.set_position((share * STEPS) as u64);
        self.0.set_message(message);
    }
}
