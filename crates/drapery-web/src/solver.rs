//! The cloth, as a worker simulates it.

use drapery_cloth as cloth;
use wasm_bindgen::prelude::*;

/// See [`cloth::Replica`].
#[wasm_bindgen]
pub struct Replica(cloth::Replica);

#[wasm_bindgen]
impl Replica {
    /// One that has yet to hear of any cloth.
    pub fn create() -> Self {
        Self(cloth::Replica::new())
    }

    /// Carries out one of a session's orders.
    pub fn answer(&mut self, order: &[u8]) -> Vec<u8> {
        self.0.answer(order)
    }
}
