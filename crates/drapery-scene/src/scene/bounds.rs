//! World bounds of what is drawn. Cameras, lights, bare and hidden entities add nothing.

use drapery_geom::Aabb;

use crate::{Drawable, Entity, Scene};

impl Scene {
    /// The smallest world box round everything that is drawn; `None` if nothing is.
    pub fn bounds(&self) -> Option<Aabb> {
        tight(self.drawables())
    }

    /// The smallest world box round what the entity itself draws.
    pub fn world_bounds(&self, entity: Entity) -> Option<Aabb> {
        tight(self.shown_drawable(entity))
    }

    /// The smallest world box round what the entity and everything below it draw.
    pub fn subtree_bounds(&self, entity: Entity) -> Option<Aabb> {
        tight(self.subtree_drawables(entity))
    }

    /// A world box sure to hold everything that is drawn, found without posing any vertex. It is
    /// cheap enough for clip planes and shadows in every frame.
    pub fn loose_bounds(&self) -> Option<Aabb> {
        let mut cached = self.loose_bounds.lock();
        let bounds = match *cached {
            Some((revision, bounds)) if revision == self.revision() => bounds,
            _ => self.drawables().map(|drawable| drawable.loose_bounds()).collect(),
        };
        *cached = Some((self.revision(), bounds));
        bounds.non_empty()
    }

    /// The meshes that are shown on the entity and below it, depth first.
    pub fn subtree_drawables(&self, entity: Entity) -> impl Iterator<Item = Drawable<'_>> + Clone {
        self.subtree(entity).filter_map(|entity| self.shown_drawable(entity))
    }

    fn shown_drawable(&self, entity: Entity) -> Option<Drawable<'_>> {
        self.drawable(entity).filter(|_| self.is_shown(entity))
    }
}

fn tight<'a>(drawables: impl IntoIterator<Item = Drawable<'a>>) -> Option<Aabb> {
    drawables.into_iter().map(|drawable| drawable.bounds()).collect::<Aabb>().non_empty()
}
