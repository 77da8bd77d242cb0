//! Keeping a copy of a set of colliders up to date, with as few bytes as will do.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::shape::Shape;
use super::{Collider, ColliderId, Colliders};

/// One member of a set, as told to a copy that has the set as it was.
#[derive(Serialize, Deserialize)]
pub(crate) struct News {
    id: u64,
    friction: Option<f32>,
    change: Change,
}

#[derive(Serialize, Deserialize)]
enum Change {
    None,
    Moved(Vec<Vec3>),
    New(Shape),
}

impl Colliders {
    /// Becomes `now`, and returns what a copy must hear to do the same.
    pub(crate) fn tell(&mut self, now: &Self) -> Vec<News> {
        let old = std::mem::replace(self, now.clone());
        let news = now.members.iter().map(|&(id, Collider { ref shape, friction })| {
            let change = match (old.shape(id), &**shape) {
                (Some(old), _) if Arc::ptr_eq(old, shape) => Change::None,
                (Some(old), Shape::Triangles { positions, .. }) if old.can_become(shape) => {
                    Change::Moved(positions.clone())
                }
                _ => Change::New(Shape::clone(shape)),
            };
            News { id: id.0, friction, change }
        });
        news.collect()
    }

    /// `None` if the news is of another set.
    pub(crate) fn hear(&mut self, news: Vec<News>) -> Option<()> {
        let members = news.into_iter().map(|News { id, friction, change }| {
            let old = self.shape(ColliderId(id));
            let shape = match (change, old.map(|old| &**old)) {
                (Change::None, _) => old?.clone(),
                (Change::New(shape), _) => shape.into(),
                (
                    Change::Moved(positions),
                    Some(&Shape::Triangles { ref triangles, radius, .. }),
                ) => Shape::Triangles { positions, triangles: triangles.clone(), radius }.into(),
                (Change::Moved(_), _) => return None,
            };
            Some((ColliderId(id), Collider { shape, friction }))
        });
        self.members = members.collect::<Option<_>>()?;
        Some(())
    }

    fn shape(&self, id: ColliderId) -> Option<&Arc<Shape>> {
        Some(&self.members[self.index(id).ok()?].1.shape)
    }
}
