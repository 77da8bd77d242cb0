//! The far end of a [`Remote`](super::Remote).

use std::sync::Arc;

use glam::Vec3;

use super::wire::{self, Order, Outcome, Reply, Start, Target};
use crate::cloth::pieces::Definition;
use crate::colliders::Obstacles;
use crate::topology::Model;
use crate::{Cloth, Colliders, Error, FRAME, Settings};

/// A copy of a cloth that is [simulated elsewhere](Cloth::use_remote). It does that on the CPU.
#[derive(Debug, Default)]
pub struct Replica {
    cloth: Option<Cloth>,
    colliders: Colliders,
}

impl Replica {
    /// One that has yet to hear of any cloth.
    pub fn new() -> Self {
        Self::default()
    }

    /// Carries out one of [`Remote::take_orders`](super::Remote::take_orders), and returns what to
    /// deliver. If it cannot, the answer says why, and the cloth then carries on by itself.
    pub fn answer(&mut self, order: &[u8]) -> Vec<u8> {
        let mut reply = Reply { run: 0, frames: 0, failure: None };
        let outcome = wire::decode::<Order>(order).and_then(|(order, _)| {
            (reply.run, reply.frames) = (order.run, order.frames);
            self.follow(order)
        });
        reply.failure = outcome.as_ref().err().map(|error| match error {
            Error::Remote(cause) => cause.clone(),
            other => other.to_string(),
        });
        wire::encode(&(reply, outcome.ok()))
    }

    fn follow(&mut self, order: Order) -> Result<Outcome, Error> {
        // Only the original may fall asleep, since both must count the same frames.
        let settings = Settings { sleep: false, ..order.settings };
        if let Some(start) = order.start {
            self.restart(start, settings)?;
        }
        let cloth = self.cloth.as_mut().ok_or_else(wire::garbled)?;
        cloth.configure(|old| *old = settings)?;
        for (piece, layer) in order.layers.into_iter().enumerate() {
            cloth.set_layer(piece, layer)?;
        }
        cloth.aim(&order.holds)?;
        if order.is_disturbed {
            cloth.wake();
        }
        self.colliders.hear(order.colliders).ok_or_else(wire::garbled)?;
        cloth.step(order.frames as f32 * FRAME, &self.colliders);
        Ok(Outcome { state: cloth.state.clone(), is_at_rest: cloth.watch.at_rest() })
    }

    fn restart(&mut self, start: Start, settings: Settings) -> Result<(), Error> {
        if let Some((pieces, origin)) = start.pieces {
            self.cloth = Some(Cloth::copy(pieces, origin)?);
        }
        let cloth = self.cloth.as_mut().filter(|cloth| start.state.is_of(&cloth.frame.model));
        let cloth = cloth.ok_or_else(wire::garbled)?;
        cloth.configure(|old| *old = settings)?;
        (cloth.frames, cloth.state) = (start.state.frame, start.state);
        cloth.frame.holds = Default::default();
        cloth.frame.obstacles = Obstacles::new(cloth.frame.model.origin);
        cloth.frame.follow_drift(&cloth.state);
        cloth.restart();
        self.colliders.hear(start.colliders).ok_or_else(wire::garbled)?;
        cloth.step(0.0, &self.colliders);
        Ok(())
    }
}

impl Cloth {
    fn copy(pieces: Vec<wire::Piece>, origin: Vec3) -> Result<Self, Error> {
        let (mut definitions, mut models) = (Vec::new(), Vec::new());
        for piece in pieces {
            let (fabric, mesh) = (piece.fabric, Arc::new(piece.mesh()?));
            models.push(Model::new(&mesh, fabric)?);
            definitions.push(Definition { mesh, fabric, layer: 0 });
        }
        if models.is_empty() {
            return Err(Error::NoPieces);
        }
        let model = Model::join(&Vec::from_iter(models.iter().map(|model| (model, 0))), origin);
        Ok(Self::of(definitions, model))
    }

    /// Takes on the original's pins, leashes and grabs, which come in the order of their keys.
    fn aim(&mut self, targets: &[Target]) -> Result<(), Error> {
        let holds = &mut self.frame.holds;
        let is_gone = |key: &_| targets.binary_search_by_key(key, |it| it.key).is_err();
        for key in Vec::from_iter(holds.all.keys().copied().filter(is_gone)) {
            holds.remove(key);
        }
        for &Target { key, path: [from, to], goal, slack, letting_go } in targets {
            crate::error::check_index("particle", key.0 as usize, self.frame.model.rest.len())?;
            let is_new = !holds.all.contains_key(&key);
            holds.set(key, to, goal, slack);
            holds.all.entry(key).and_modify(|hold| {
                hold.from = if is_new { from } else { hold.from };
                hold.letting_go = letting_go;
            });
        }
        Ok(())
    }
}
