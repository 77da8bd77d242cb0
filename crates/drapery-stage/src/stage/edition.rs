//! Telling whether something has been edited since a snapshot.

use std::sync::atomic::{AtomicU64, Ordering};

/// Names one state of something that the user edits. Time passing does not change it.
///
/// Each default is one that has never been used, so editions compare across snapshots and stages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Edition(u64);

impl Default for Edition {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

impl Edition {
    pub fn advance(&mut self) {
        *self = Self::default();
    }
}
