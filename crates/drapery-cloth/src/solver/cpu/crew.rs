//! Handing a job to a thread that is waiting for one, in as few cache misses as it can take.
//!
//! A job lasts some microseconds, and a line takes a tenth of one to cross between cores. A
//! work-stealing queue moves a dozen lines for each job, and may give it to a core that has none of
//! its data.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr};

/// On a busy machine the thread that is awaited may need this core, which is offered this often.
const COURTESY: u32 = 256;

type Job<'a> = &'a mut (dyn FnMut() + Send + 'a);

/// Stands in a desk for the job that its helper is running.
const TAKEN: *mut () = std::ptr::dangling_mut();

/// Where the leader leaves one helper's jobs.
#[derive(Default)]
#[repr(align(128))] // Desks must not share a cache line.
pub(super) struct Desk {
    /// Null, [`TAKEN`], or a pointer to a [`Job`].
    job: AtomicPtr<()>,
    closed: AtomicBool,
}

impl Desk {
    /// Runs `ours` here, and `theirs` on the helper. If the helper is late, that too is run here.
    pub fn beside(&self, mut theirs: Job, ours: impl FnOnce()) {
        let posted = (&raw mut theirs).cast();
        if self.job.compare_exchange(std::ptr::null_mut(), posted, Release, Relaxed).is_ok() {
            let mut was_left = false;
            {
                let _reclaim = OnDrop(|| was_left = self.reclaim(posted));
                ours();
            }
            if !was_left {
                return;
            }
        } else {
            ours();
        }
        theirs();
    }

    /// Takes a job back and returns true, or else waits until it is done.
    fn reclaim(&self, posted: *mut ()) -> bool {
        let is_left = self.job.load(Relaxed) == posted
            && self.job.compare_exchange(posted, std::ptr::null_mut(), Relaxed, Relaxed).is_ok();
        spin_until(|| self.job.load(Acquire).is_null());
        is_left
    }

    /// Runs the jobs that come, until the desk is closed.
    #[expect(unsafe_code, reason = "see the module")]
    pub fn serve(&self) {
        spin_until(|| {
            let job = self.job.load(Relaxed);
            let is_posted = !job.is_null() && job != TAKEN;
            if is_posted && let Ok(job) = self.job.compare_exchange(job, TAKEN, Acquire, Relaxed) {
                let _finish = OnDrop(|| self.job.store(std::ptr::null_mut(), Release));
                // SAFETY: only `beside` posts a job. Once it is taken, `beside` neither touches it
                // nor ends, even by a panic, until the desk is empty again.
                unsafe { (*job.cast::<Job>())() };
            }
            self.closed.load(Relaxed)
        });
    }

    pub fn set_closed(&self, closed: bool) {
        self.closed.store(closed, Relaxed);
    }
}

/// Runs its closure at the end of a scope, also after a panic.
pub(super) struct OnDrop<F: FnMut()>(pub F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0();
    }
}

fn spin_until(mut is_done: impl FnMut() -> bool) {
    let mut spins = 0;
    while !is_done() {
        spins = (spins + 1) % COURTESY;
        if spins == 0 { std::thread::yield_now() } else { std::hint::spin_loop() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_helper(lead: impl FnOnce(&Desk)) -> std::thread::Result<()> {
        let desk = Desk::default();
        std::thread::scope(|scope| {
            let helper = scope.spawn(|| desk.serve());
            lead(&desk);
            desk.set_closed(true);
            helper.join()
        })
    }

    #[test]
    fn every_job_runs_once_with_or_without_a_helper() {
        let lead = |desk: &Desk| {
            let (mut theirs, mut nested) = (0, 0);
            for round in 1..=20_000 {
                desk.beside(&mut || theirs += 1, || desk.beside(&mut || nested += 1, || ()));
                assert_eq!((theirs, nested), (round, round));
            }
        };
        lead(&Desk::default());
        with_helper(lead).unwrap();
    }

    #[test]
    fn helper_that_panics_leaves_nobody_waiting() {
        let has_started = AtomicBool::new(false);
        let mut fail = || {
            has_started.store(true, Relaxed);
            panic!("on purpose");
        };
        let wait = || spin_until(|| has_started.load(Relaxed));
        assert!(with_helper(|desk| desk.beside(&mut fail, wait)).is_err());
    }
}
