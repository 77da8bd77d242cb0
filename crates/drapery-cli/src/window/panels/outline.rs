//! The hierarchy as a list of rows, so that drawing it costs only what is in sight.

use std::collections::HashSet;

use drapery::{Entity, Revision, Scene};

/// A scene with no more entities than this starts with all of them in sight.
const FEW: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Row {
    pub entity: Entity,
    pub depth: usize,
}

#[derive(Default)]
pub struct Outline {
    /// The entities that the user has opened or closed against the default.
    toggled: HashSet<Entity>,
    filter: String,
    rows: Vec<Row>,
    /// What `rows` was made from.
    listed: Option<Revision>,
}

impl Outline {
    pub fn rows(&mut self, scene: &Scene) -> &[Row] {
        if self.listed.replace(scene.hierarchy_revision()) != self.listed {
            self.rows = if self.filter.is_empty() { self.tree(scene) } else { self.matches(scene) };
        }
        &self.rows
    }

    pub fn is_open(&self, scene: &Scene, entity: Entity) -> bool {
        let by_default = scene.len() <= FEW || scene.parent(entity).is_none();
        by_default != self.toggled.contains(&entity)
    }

    pub fn is_filtered(&self) -> bool {
        !self.filter.is_empty()
    }

    pub fn toggle(&mut self, entity: Entity) {
        if !self.toggled.remove(&entity) {
            self.toggled.insert(entity);
        }
        self.listed = None;
    }

    /// Lists only the entities whose names contain `text`, in any case.
    pub fn set_filter(&mut self, text: &str) {
        (self.filter, self.listed) = (text.trim().to_lowercase(), None);
    }

    /// Opens all that is above `entity`, and returns its row.
    pub fn reveal(&mut self, scene: &Scene, entity: Entity) -> Option<usize> {
        for ancestor in scene.ancestors(entity) {
            if !self.is_open(scene, ancestor) {
                self.toggle(ancestor);
            }
        }
        self.rows(scene).iter().position(|row| row.entity == entity)
    }

    fn tree(&self, scene: &Scene) -> Vec<Row> {
        let (mut rows, mut ahead) = (Vec::new(), Vec::new());
        ahead.extend(scene.roots().map(|entity| Row { entity, depth: 0 }));
        ahead.reverse();
        while let Some(row) = ahead.pop() {
            rows.push(row);
            if self.is_open(scene, row.entity) {
                let (first, depth) = (ahead.len(), row.depth + 1);
                ahead.extend(scene.children(row.entity).map(|entity| Row { entity, depth }));
                ahead[first..].reverse();
            }
        }
        rows
    }

    fn matches(&self, scene: &Scene) -> Vec<Row> {
        let fits = |name: &str| name.to_lowercase().contains(&self.filter);
        let found = scene.entities().filter(|&entity| scene.name(entity).is_some_and(fits));
        found.map(|entity| Row { entity, depth: 0 }).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chain_of_100_000_lists_what_is_open_and_is_listed_once() {
        let mut scene = Scene::new();
        let root = scene.spawn();
        let tip = (1..100_000).fold(root, |parent, _| scene.spawn_child(parent).unwrap());
        scene.set_name(tip, "The Tip").unwrap();
        let mut outline = Outline::default();
        assert_eq!(outline.rows(&scene).len(), 2);

        assert_eq!(outline.reveal(&scene, tip), Some(99_999));
        let listed = outline.rows(&scene).as_ptr();
        scene.set_position(root, drapery::glam::Vec3::X).unwrap();
        assert_eq!(outline.rows(&scene).as_ptr(), listed);

        outline.set_filter(" tip");
        assert_eq!(outline.rows(&scene), [Row { entity: tip, depth: 0 }]);
    }
}
