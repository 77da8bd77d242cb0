//! Notices when files change. Polling a few files costs nothing, and unlike change notifications
//! it works on network drives and through editors that save by renaming.

use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, SystemTime};

const INTERVAL: Duration = Duration::from_millis(500);

/// What some files were like at one time; `None` for one that is missing.
type Stamps = Vec<Option<(SystemTime, u64)>>;

/// Watches until it is dropped.
pub struct Watch {
    _stop: Sender<()>,
}

impl Watch {
    /// Calls `changed`, on another thread, each time that the files have changed and held still.
    pub fn new(files: Vec<PathBuf>, changed: impl Fn() + Send + 'static) -> Self {
        let (stop, stopped) = mpsc::channel();
        let mut sightings = Sightings::new(stamps(&files));
        std::thread::spawn(move || {
            while stopped.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                if sightings.is_news(stamps(&files)) {
                    changed();
                }
            }
        });
        Self { _stop: stop }
    }
}

fn stamps(files: &[PathBuf]) -> Stamps {
    let stamp = |file: &PathBuf| {
        let metadata = file.metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.len()))
    };
    files.iter().map(stamp).collect()
}

struct Sightings {
    reported: Stamps,
    latest: Stamps,
}

impl Sightings {
    fn new(stamps: Stamps) -> Self {
        Self { reported: stamps.clone(), latest: stamps }
    }

    /// A file that is missing, or differs from one look to the next, is still being written.
    fn is_news(&mut self, now: Stamps) -> bool {
        let vanished =
            now.iter().zip(&self.reported).any(|(now, then)| now.is_none() && then.is_some());
        let news = now == self.latest && now != self.reported && !vanished;
        if news {
            self.reported.clone_from(&now);
        }
        self.latest = now;
        news
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_is_reported_once_when_the_writing_is_over() {
        let of_length = |length: Option<u64>| vec![length.map(|n| (SystemTime::UNIX_EPOCH, n))];
        let mut sightings = Sightings::new(of_length(Some(9)));
        let lengths = [Some(9), None, None, Some(2), Some(7), Some(7), Some(7)];
        let news = lengths.map(|length| sightings.is_news(of_length(length)));
        assert_eq!(news, [false, false, false, false, false, true, false]);
    }
}
