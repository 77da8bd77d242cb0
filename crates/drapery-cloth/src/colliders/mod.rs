//! What the cloth collides with: the caller's set of shapes, and the solvers' view of it.

mod friction;
mod news;
mod obstacles;
mod shape;
mod solids;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

pub(crate) use self::friction::{ColliderFriction, Friction};
pub(crate) use self::news::News;
#[cfg(feature = "gpu")]
pub(crate) use self::obstacles::{Facets, Motion};
pub(crate) use self::obstacles::{Leaf, Obstacles, Plane};
pub use self::shape::Collider;
pub(crate) use self::solids::{Exit, Solids};
use crate::error::Error;

/// A collider's handle. It never comes to mean another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ColliderId(u64);

/// The shapes around a cloth. Any number of cloths can step against one set.
#[derive(Debug, Clone, Default)]
pub struct Colliders {
    /// In ascending order of handle.
    members: Vec<(ColliderId, Collider)>,
}

impl Colliders {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a shape.
    pub fn add(&mut self, collider: Collider) -> ColliderId {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let id = ColliderId(NEXT.fetch_add(1, Ordering::Relaxed));
        self.members.push((id, collider));
        id
    }

    /// Moves or deforms a shape. Over the next step it travels from where it was, and carries the
    /// cloth along. It jumps instead if its triangles or radius differ, or if it would move faster
    /// than the cloth can.
    ///
    /// # Errors
    /// The handle is not in this set.
    pub fn update(&mut self, id: ColliderId, collider: Collider) -> Result<(), Error> {
        let index = self.index(id)?;
        let member = &mut self.members[index].1;
        // An unchanged shape must not wake the cloth.
        if member.shape != collider.shape {
            member.shape = collider.shape;
        }
        member.friction = collider.friction;
        Ok(())
    }

    /// Takes a shape out.
    ///
    /// # Errors
    /// The handle is not in this set.
    pub fn remove(&mut self, id: ColliderId) -> Result<Collider, Error> {
        Ok(self.members.remove(self.index(id)?).1)
    }

    /// Whether no shape has changed since one of the two sets was cloned from the other.
    pub(crate) fn matches(&self, other: &Self) -> bool {
        let same = |a: &Collider, b: &Collider| {
            Arc::ptr_eq(&a.shape, &b.shape) && a.friction == b.friction
        };
        self.members.len() == other.members.len()
            && self.members.iter().zip(&other.members).all(|(a, b)| same(&a.1, &b.1))
    }

    fn index(&self, id: ColliderId) -> Result<usize, Error> {
        self.members
            .binary_search_by_key(&id, |member| member.0)
            .map_err(|_| Error::UnknownCollider)
    }
}

impl FromIterator<Collider> for Colliders {
    fn from_iter<I: IntoIterator<Item = Collider>>(colliders: I) -> Self {
        let mut set = Self::new();
        for collider in colliders {
            set.add(collider);
        }
        set
    }
}
