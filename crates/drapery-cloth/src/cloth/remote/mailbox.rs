//! Where orders wait to be carried off, and replies to be read.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Waker;

/// A cloth's line to a [`Replica`](crate::Replica) with which it shares no memory, as in a web worker.
///
/// The caller carries the bytes both ways, and keeps their order. Clones are the same line, which
/// serves the last cloth that was [given it](crate::Cloth::use_remote).
///
/// ```
/// use drapery_cloth::{Cloth, Colliders, FRAME, Fabric, Remote, Replica, Sheet};
///
/// let (remote, mut replica) = (Remote::new(), Replica::new());
/// let mut cloth = Cloth::new(&Sheet::square(1.0), Fabric::COTTON)?;
/// cloth.use_remote(&remote);
/// cloth.step(FRAME, &Colliders::new());
/// for order in remote.take_orders() {
///     remote.deliver(replica.answer(&order));
/// }
/// cloth.step(0.0, &Colliders::new());
/// assert!(cloth.is_current() && cloth.positions()[0].y < 0.0);
/// # Ok::<(), drapery_cloth::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Remote(Arc<Mutex<Mail>>);

#[derive(Debug, Default)]
pub(super) struct Mail {
    pub orders: Vec<Vec<u8>>,
    pub replies: Vec<Vec<u8>>,
    /// Counts the fresh starts, so that replies from before the last can be told.
    pub run: u64,
    pub failure: Option<String>,
    /// Whether the replica has been changed since the cloth last looked.
    pub has_changed: bool,
    pub waker: Option<Waker>,
}

impl Remote {
    /// A line with nothing on it.
    pub fn new() -> Self {
        Self::default()
    }

    /// What the cloth has asked for since the last call, for [`Replica::answer`](crate::Replica::answer).
    pub fn take_orders(&self) -> Vec<Vec<u8>> {
        std::mem::take(&mut self.mail().orders)
    }

    /// Hands in an answer, which the cloth reads at its next step.
    pub fn deliver(&self, reply: Vec<u8>) {
        self.post(|mail| mail.replies.push(reply));
    }

    /// Says that later orders will go to a new replica, and that the old one will answer no more. A
    /// cloth at rest sleeps on, so its replica's memory can be given back meanwhile.
    pub fn change_replica(&self) {
        self.post(|mail| {
            mail.orders.clear();
            mail.has_changed = true;
        });
    }

    /// Says that no more answers will come. The cloth carries on by itself, with a warning.
    pub fn fail(&self, cause: &str) {
        self.post(|mail| mail.failure = Some(cause.to_owned()));
    }

    pub(super) fn mail(&self) -> MutexGuard<'_, Mail> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn post(&self, add: impl FnOnce(&mut Mail)) {
        let mut mail = self.mail();
        add(&mut mail);
        let waker = mail.waker.take();
        drop(mail);
        waker.into_iter().for_each(Waker::wake);
    }
}

impl PartialEq for Remote {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
