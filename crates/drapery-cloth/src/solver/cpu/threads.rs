//! Sharing a cloth's particles between threads.
//!
//! A substep forks and joins several times, each for less time than it takes to wake a thread. So
//! the threads stay awake for the whole of a frame.

use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::solver::frame::Frame;
use crate::tree::RUN;

/// With fewer particles than this, a thread spends longer waiting than working.
const PARTICLES_PER_THREAD: usize = 2500;
/// A thread that has looked for work this many times in a row, some milliseconds, may sleep.
const PATIENCE: u32 = 50_000;
/// On a busy machine the thread that it waits for may need its core, so it offers that this often.
const COURTESY: u32 = 64;
/// Saying so keeps the code for threads out of a page's download.
const HAS_THREADS: bool = cfg!(not(target_family = "wasm"));

/// The cloth's own threads, if several would pay.
pub(crate) struct Threads(Option<rayon::ThreadPool>);

impl Threads {
    pub fn new(frame: &Frame) -> Self {
        let cores = || std::thread::available_parallelism().ok();
        let threads = frame.settings.threads.or_else(cores).map_or(1, NonZeroUsize::get);
        let threads = threads.min(frame.model.rest.len() / PARTICLES_PER_THREAD);
        let pool = || rayon::ThreadPoolBuilder::new().num_threads(threads).build().ok();
        Self((HAS_THREADS && threads > 1).then(pool).flatten())
    }

    pub fn count(&self) -> usize {
        self.0.as_ref().map_or(1, rayon::ThreadPool::current_num_threads)
    }

    /// Runs `work` on one of the threads, while the others stand by for [`each`].
    pub fn run(&self, work: impl FnOnce() + Send) {
        let Some(pool) = self.0.as_ref().filter(|_| HAS_THREADS) else { return work() };
        let (work, done) = (Mutex::new(Some(work)), AtomicBool::new(false));
        // The same thread always leads, and so finds its share still in its cache.
        pool.broadcast(|thread| match thread.index() {
            0 => {
                work.lock().into_iter().filter_map(|mut work| work.take()).for_each(|work| work());
                done.store(true, Ordering::Relaxed);
            }
            _ => help_until(&done),
        });
    }
}

/// How many of `count` particles or triangles each thread takes, so that all take the same parts of
/// the cloth in every step. Fetching from another core's cache can take longer than the work.
pub(crate) fn share(count: usize, threads: usize) -> usize {
    count.div_ceil(RUN).div_ceil(threads) * RUN
}

/// Runs `work` on each item, in parallel within [`Threads::run`]. The first stays on this thread,
/// and so in its cache.
pub(crate) fn each<T: Send>(
    items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator + Send>,
    work: &(impl Fn(T) + Sync),
) {
    let mut items = items.into_iter();
    if !HAS_THREADS || items.len() < 2 || rayon::current_thread_index().is_none() {
        return items.for_each(work);
    }
    let (first, done) = (items.next(), AtomicBool::new(false));
    let ours = || {
        first.into_iter().for_each(work);
        help_until(&done);
    };
    rayon::join(ours, || {
        each(items, work);
        done.store(true, Ordering::Relaxed);
    });
}

fn help_until(done: &AtomicBool) {
    let mut idle = 0;
    while !done.load(Ordering::Relaxed) && idle < PATIENCE {
        idle = if rayon::yield_now() == Some(rayon::Yield::Executed) { 1 } else { idle + 1 };
        if idle % COURTESY == 0 { std::thread::yield_now() } else { std::hint::spin_loop() }
    }
}
