//! Simulating on a thread that shares no memory with this one.
//!
//! The cloth stays here, and takes every edit at once. Each step sends what has changed to a copy,
//! whose particles come back a little later, as the GPU's do.

mod mailbox;
mod replica;
mod wire;

use std::sync::Arc;
use std::task::Waker;

use glam::Vec3;

pub use self::mailbox::Remote;
pub use self::replica::Replica;
use self::wire::{Order, Outcome, Reply, Start, Target};
use super::Cloth;
use super::pieces::Definition;
use super::solver::{Backend, USUAL_LAG};
use crate::colliders::{Colliders, Obstacles};
use crate::error::Error;

/// The most frames that may be under way.
const MOST_LAG: u64 = 8;

/// What a cloth knows of its replica.
pub(super) struct Link {
    remote: Remote,
    run: u64,
    /// Whether the next order begins the run.
    starts: bool,
    /// What the replica has been sent.
    pieces: (Vec<Definition>, Vec3),
    told: Colliders,
    /// The colliders as the cloth last saw them; `None` until it has seen any.
    seen: Option<Colliders>,
    /// The frames that may be under way: twice as many as lately came back together. A replica that
    /// is quick then has work for as long as this thread is away, and a slow one causes little lag.
    pub lag: u64,
}

impl Link {
    /// Forgets the frames under way. Any colliders in `obstacles` move here, where they cost nothing.
    pub fn restart(&mut self, obstacles: &mut Obstacles, origin: Vec3) {
        let mut mail = self.remote.mail();
        mail.run += 1;
        (self.run, self.starts) = (mail.run, true);
        let obstacles = std::mem::replace(obstacles, Obstacles::new(origin));
        if !obstacles.is_new() {
            self.seen = Some(obstacles.into_colliders());
        }
    }

    /// The newest outcome of this run, if one has come.
    fn receive(&mut self, waker: Option<&Waker>) -> Result<Option<Outcome>, Error> {
        let mut mail = self.remote.mail();
        if let Some(cause) = &mail.failure {
            return Err(Error::Remote(cause.clone()));
        } else if mail.run != self.run {
            return Err(Error::Remote("another cloth has taken its place".to_owned()));
        }
        mail.waker = waker.cloned();
        let (replies, mut frames, mut newest) = (std::mem::take(&mut mail.replies), 0, None);
        for bytes in &replies {
            let (reply, outcome) = wire::decode::<Reply>(bytes)?;
            if let Some(cause) = reply.failure {
                return Err(Error::Remote(cause));
            } else if reply.run == self.run {
                (frames, newest) = (frames + u64::from(reply.frames), Some(outcome));
            }
        }
        let Some(outcome) = newest else { return Ok(None) };
        self.lag = (2 * frames).max(self.lag - 1).clamp(USUAL_LAG, MOST_LAG);
        Ok(wire::decode(outcome)?.0)
    }

    /// The pieces, unless the replica has these very ones.
    fn news_of(&mut self, pieces: &[Definition], origin: Vec3) -> Option<(Vec<wire::Piece>, Vec3)> {
        let (old, old_origin) = std::mem::replace(&mut self.pieces, (pieces.into(), origin));
        let is_same = |(a, b): (&Definition, &Definition)| {
            Arc::ptr_eq(&a.mesh, &b.mesh) && a.fabric == b.fabric
        };
        let is_known = old.len() == pieces.len() && old.iter().zip(pieces).all(is_same);
        (!is_known || old_origin != origin).then(|| {
            (pieces.iter().map(|it| wire::Piece::of(&it.mesh, it.fabric)).collect(), origin)
        })
    }
}

impl Cloth {
    /// Has the [`Replica`] at the other end of `remote` do the CPU solver's work, with the same
    /// results. Reads then trail the steps, as [on the GPU](Self::is_current).
    ///
    /// Nothing ever blocks on it, so an edit that restarts the solver loses the frames under way.
    /// Crossings are undone there, so neither [`Self::stats`] nor [`Self::touches`] shows them.
    pub fn use_remote(&mut self, remote: &Remote) {
        if !matches!(&self.backend, Backend::Remote(link) if link.remote == *remote) {
            self.backend = Backend::Remote(Box::new(Link {
                remote: remote.clone(),
                run: 0,
                starts: true,
                pieces: Default::default(),
                told: Colliders::new(),
                seen: None,
                lag: USUAL_LAG,
            }));
            self.restart();
        }
    }

    /// [`Self::step`], for a cloth with a replica.
    pub(super) fn step_remotely(&mut self, frames: u32, colliders: &Colliders) -> u32 {
        let Backend::Remote(link) = &mut self.backend else { return 0 };
        let before = link.seen.get_or_insert_with(|| colliders.clone()).clone();
        if frames > 0 && !before.matches(colliders) {
            link.seen = Some(colliders.clone());
            self.wake();
        }
        let frames = if self.is_asleep() { 0 } else { frames };
        if frames > 0 {
            self.send(frames, &before, colliders);
            (1..=frames).rev().for_each(|frames_left| self.frame.holds.advance(frames_left));
            self.frames += u64::from(frames);
        }
        self.publish();
        frames
    }

    fn send(&mut self, frames: u32, before: &Colliders, colliders: &Colliders) {
        let Backend::Remote(link) = &mut self.backend else { return };
        let start = std::mem::take(&mut link.starts).then(|| Start {
            pieces: link.news_of(&self.pieces, self.frame.model.origin),
            state: self.state.clone(),
            colliders: link.told.tell(before),
        });
        let holds = self.frame.holds.all.iter().map(|(&key, hold)| Target {
            key,
            path: [hold.from, hold.to],
            goal: hold.goal,
            slack: hold.slack,
            letting_go: hold.letting_go,
        });
        let order = Order {
            run: link.run,
            start,
            settings: self.frame.settings,
            layers: self.pieces.iter().map(|piece| piece.layer).collect(),
            holds: holds.collect(),
            colliders: link.told.tell(colliders),
            is_disturbed: self.watch.was_disturbed_at(self.frames),
            frames,
        };
        link.remote.mail().orders.push(wire::encode(&order));
    }

    /// Takes in what the replica has finished.
    pub(super) fn receive(&mut self, waker: Option<&Waker>) -> Result<(), Error> {
        let Backend::Remote(link) = &mut self.backend else { return Ok(()) };
        if std::mem::take(&mut link.remote.mail().has_changed) {
            (link.pieces, link.told) = Default::default();
            link.restart(&mut self.frame.obstacles, self.frame.model.origin);
            (self.state.frame, self.observed) = (self.frames, self.frames);
        }
        let Some(Outcome { state, is_at_rest }) = link.receive(waker)? else { return Ok(()) };
        if !state.is_of(&self.frame.model) || state.frame > self.frames {
            return Err(wire::garbled());
        }
        self.watch.take_word(is_at_rest, state.frame);
        (self.observed, self.state) = (state.frame, state);
        Ok(())
    }
}
