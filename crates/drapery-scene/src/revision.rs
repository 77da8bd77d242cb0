use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

/// Names one state of something. While its revision is equal, it has not changed.
///
/// No two different states in a process share a revision, so a cache keyed by one stays right when
/// it is handed another scene or mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Revision(u64);

impl Revision {
    pub(crate) fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// A revision that is drawn only when someone asks, so that a write costs no atomic operation.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stamp(OnceLock<Revision>);

impl Stamp {
    pub fn get(&self) -> Revision {
        *self.0.get_or_init(Revision::fresh)
    }

    #[inline]
    pub fn touch(&mut self) {
        self.0.take();
    }
}

/// Derived data that reads fill in through a shared reference. A clone starts empty.
#[derive(Debug, Default)]
pub(crate) struct Cache<T>(Mutex<T>);

impl<T> Cache<T> {
    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    pub fn get_mut(&mut self) -> &mut T {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T: Default> Clone for Cache<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}
