//! Sharing a cloth's particles between threads.

use std::num::NonZeroUsize;

use crate::solver::frame::Frame;

/// With fewer particles than this, a thread spends longer waiting than working.
const PARTICLES_PER_THREAD: usize = 8000;

/// The cloth's own threads, if several would pay.
pub(crate) fn pool(frame: &Frame) -> Option<rayon::ThreadPool> {
    let cores = || std::thread::available_parallelism().ok();
    let threads = frame.settings.threads.or_else(cores).map_or(1, NonZeroUsize::get);
    let threads = threads.min(frame.model.rest.len() / PARTICLES_PER_THREAD);
    (threads > 1).then(|| rayon::ThreadPoolBuilder::new().num_threads(threads).build().ok())?
}

/// Runs `work` on each item, in parallel within a pool. The first stays on this thread, and so in
/// its cache.
pub(crate) fn each<T: Send>(
    items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator + Send>,
    work: &(impl Fn(T) + Sync),
) {
    let mut items = items.into_iter();
    if rayon::current_thread_index().is_none() {
        return items.for_each(work);
    }
    match items.next() {
        Some(last) if items.len() == 0 => work(last),
        Some(first) => _ = rayon::join(|| work(first), || each(items, work)),
        None => {}
    }
}
