//! Work that is shared among the cores, where there are threads.

/// `work` of each index below `count`, in order.
#[cfg(not(target_family = "wasm"))]
pub(crate) fn map<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    use rayon::prelude::*;
    (0..count).into_par_iter().map(&work).collect()
}

/// A page has one thread, so it need not download a pool.
#[cfg(target_family = "wasm")]
pub(crate) fn map<T>(count: usize, work: impl Fn(usize) -> T) -> Vec<T> {
    (0..count).map(work).collect()
}
