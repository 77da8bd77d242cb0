//! Ctrl-C waits for a file to be finished. It would otherwise leave a hidden, partial one.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use signal_hook::{consts, flag, low_level};

#[cfg(target_os = "linux")]
const SIGNALS: [i32; 3] = [consts::SIGINT, consts::SIGTERM, consts::SIGHUP];
#[cfg(not(target_os = "linux"))]
const SIGNALS: [i32; 2] = [consts::SIGINT, consts::SIGTERM];

/// A bit for each signal that is to be ignored, as `nohup` and a script's `&` ask. Only Linux tells.
fn ignored() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    u64::from_str_radix(status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?.trim(), 16)
        .ok()
}

/// Whether a signal ends the program at once, and the last that came while it did not.
static STATE: LazyLock<(Arc<AtomicBool>, Arc<AtomicUsize>)> = LazyLock::new(|| {
    let (is_idle, pending) = (Arc::new(AtomicBool::new(true)), Arc::<AtomicUsize>::default());
    let ignored = ignored().unwrap_or(0);
    for signal in SIGNALS.into_iter().filter(|signal| ignored >> (signal - 1) & 1 == 0) {
        flag::register_conditional_default(signal, is_idle.clone())
            .and_then(|_| flag::register_usize(signal, pending.clone(), signal as usize))
            .expect("these signals can be handled");
    }
    (is_idle, pending)
});

/// Does `work`, and only then obeys any request to stop that came meanwhile.
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    let (is_idle, pending) = &*STATE;
    is_idle.store(false, SeqCst);
    let outcome = work();
    is_idle.store(true, SeqCst);
    if let signal @ 1.. = pending.load(SeqCst) {
        low_level::emulate_default_handler(signal as i32).expect("the signal is a known one");
    }
    outcome
}
