//! Sharing a cloth's particles between threads.
//!
//! A substep forks and joins several times, each for less time than it takes to wake a thread. So
//! the threads stay awake for the whole of a frame.

use std::cell::OnceCell;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};

use super::crew::{Desk, OnDrop};
use crate::solver::frame::Frame;
use crate::tree::RUN;

/// With fewer particles than this, a thread spends longer waiting than working.
const PARTICLES_PER_THREAD: usize = 2500;
/// Saying so keeps the code for threads out of a page's download.
const HAS_THREADS: bool = cfg!(not(target_family = "wasm"));

thread_local! {
    /// On the thread that leads a cloth's others: their desks.
    static DESKS: OnceCell<Arc<[Desk]>> = const { OnceCell::new() };
}

/// The cloth's own threads, if several would pay.
pub(crate) struct Threads(Option<(rayon::ThreadPool, Arc<[Desk]>)>);

impl Threads {
    pub fn new(frame: &Frame) -> Self {
        let cores = || std::thread::available_parallelism().ok();
        let threads = frame.settings.threads.or_else(cores).map_or(1, NonZeroUsize::get);
        let threads = threads.min(frame.model.rest.len() / PARTICLES_PER_THREAD);
        let pool = || rayon::ThreadPoolBuilder::new().num_threads(threads).build().ok();
        let pool = (HAS_THREADS && threads > 1).then(pool).flatten();
        Self(pool.map(|pool| (pool, (1..threads).map(|_| Desk::default()).collect())))
    }

    pub fn count(&self) -> usize {
        self.0.as_ref().map_or(1, |(_, desks)| desks.len() + 1)
    }

    /// Runs `work` on one of the threads, while the others stand by for [`each`].
    pub fn run(&self, work: impl FnOnce() + Send) {
        let Some((pool, desks)) = self.0.as_ref().filter(|_| HAS_THREADS) else { return work() };
        let work = Mutex::new(Some(work));
        desks.iter().for_each(|desk| desk.set_closed(false));
        // The same thread always leads, and so finds its share still in its cache.
        pool.broadcast(|thread| match thread.index() {
            0 => {
                let _close = OnDrop(|| desks.iter().for_each(|desk| desk.set_closed(true)));
                DESKS.with(|ours| _ = ours.get_or_init(|| desks.clone()));
                work.lock().into_iter().filter_map(|mut work| work.take()).for_each(|work| work());
            }
            helper => desks[helper - 1].serve(),
        });
    }
}

/// How many of `count` particles or triangles each thread takes, so that all take the same parts of
/// the cloth in every step. Fetching from another core's cache can take longer than the work.
pub(crate) fn share(count: usize, threads: usize) -> usize {
    count.div_ceil(RUN).div_ceil(threads) * RUN
}

/// Runs `work` on each item, in parallel within [`Threads::run`]. With no more items than threads,
/// each goes to the thread of its number, and so to its cache.
pub(crate) fn each<T: Send>(
    items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator + Send>,
    work: &(impl Fn(T) + Sync),
) {
    let items = items.into_iter();
    if !HAS_THREADS || items.len() < 2 {
        return items.for_each(work);
    }
    DESKS.with(|desks| {
        let desks = desks.get().map_or(&[][..], |desks| desks);
        if items.len() <= desks.len() + 1 {
            return deal(desks, items, work);
        }
        let queue = Mutex::new(items);
        let next = || queue.lock().ok()?.next();
        deal(desks, 0..=desks.len(), &|_| std::iter::from_fn(next).for_each(work));
    });
}

/// Keeps the first item, and gives one of the rest to each desk.
fn deal<T: Send>(desks: &[Desk], mut items: impl Iterator<Item = T>, work: &(impl Fn(T) + Sync)) {
    let ours = items.next();
    post(desks.iter().zip(items), ours, work);
}

fn post<'a, T: Send>(
    mut jobs: impl Iterator<Item = (&'a Desk, T)>,
    ours: Option<T>,
    work: &(impl Fn(T) + Sync),
) {
    let Some((desk, theirs)) = jobs.next() else { return ours.into_iter().for_each(work) };
    let mut theirs = Some(theirs);
    desk.beside(&mut move || theirs.take().into_iter().for_each(work), || post(jobs, ours, work));
}
