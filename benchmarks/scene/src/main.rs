//! Runs each peer and Drapery in turn on the same work, on one thread, checks that their results
//! agree, and prints median CPU times.

mod embree;
mod hierarchy;
mod memory;
mod rays;

use cpu_time::ProcessTime;

const ROUNDS: usize = 9;

fn main() {
    hierarchy::updates();
    hierarchy::growth();
    rays::nearest_hits();
}

fn milliseconds(work: impl FnOnce()) -> f64 {
    let start = ProcessTime::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

/// The median of each of the times that `round` returns.
fn medians<const N: usize>(round: impl FnMut(usize) -> [f64; N]) -> [f64; N] {
    let mut rounds: Vec<_> = (0..ROUNDS).map(round).collect();
    std::array::from_fn(|i| {
        rounds.sort_by(|a, b| a[i].total_cmp(&b[i]));
        rounds[ROUNDS / 2][i]
    })
}

fn report(work: &str, peer: &str, theirs: f64, ours: f64) {
    println!("{work:<44} {peer} {theirs:.2} ms, Drapery {ours:.2} ms: {:.2}x", theirs / ours);
}
