//! Ctrl-C waits for a file to be finished. It would otherwise leave a hidden, partial one.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

/// Whether a signal ends the program at once, and the last that came while it did not.
static STATE: LazyLock<(Arc<AtomicBool>, Arc<AtomicUsize>)> = LazyLock::new(|| {
    let (is_idle, pending) = (Arc::new(AtomicBool::new(true)), Arc::<AtomicUsize>::default());
    for signal in [SIGINT, SIGTERM] {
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
