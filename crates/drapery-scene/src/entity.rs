use std::fmt;
use std::num::NonZeroU32;

/// A handle to one entity of the [`Scene`](crate::Scene) that spawned it.
///
/// Once the entity is despawned or the scene reset, the scene refuses the handle for good.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Entity {
    pub(crate) slot: u32,
    pub(crate) generation: NonZeroU32,
}

impl Entity {
    /// A number that no other entity of the scene has or will have.
    /// [`Scene::find_by_id`](crate::Scene::find_by_id) turns it back into the handle.
    pub fn id(self) -> u64 {
        u64::from(self.generation.get() / 2) << 32 | u64::from(self.slot)
    }

    pub(crate) fn from_id(id: u64) -> Option<Self> {
        let generation = NonZeroU32::MIN | ((id >> 32) as u32).checked_mul(2)?;
        Some(Self { slot: id as u32, generation })
    }
}

impl fmt::Debug for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Entity({})", self.id())
    }
}
