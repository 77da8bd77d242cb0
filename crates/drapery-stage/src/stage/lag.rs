//! Showing solids as they were when the cloth last saw them.
//!
//! Cloth from another thread or the GPU arrives a few frames late. Drawn with the scene as it is by
//! then, a dress would have its wearer's knee through it at every step.

use std::collections::VecDeque;

use drapery_cloth::{Cloth, Solver};
use drapery_scene::{Entity, Scene};
use glam::Affine3A;

use super::Stage;

/// Where the entities were in the frames that are under way, and in the last that has arrived.
#[derive(Debug, Default)]
pub(super) struct Poses(VecDeque<Pose>);

#[derive(Debug)]
struct Pose {
    /// The frames that have been stepped since the cloth was sent this.
    age: u64,
    entities: Vec<Placing>,
}

#[derive(Debug, PartialEq)]
struct Placing {
    entity: Entity,
    parent: Option<Entity>,
    matrix: Affine3A,
    morph_weights: Vec<f32>,
}

impl Placing {
    fn of(scene: &Scene, entity: Entity) -> Option<Self> {
        let morph_weights = scene.morph_weights(entity).unwrap_or_default().into();
        Some(Self {
            entity,
            parent: scene.parent(entity),
            matrix: scene.matrix(entity)?,
            morph_weights,
        })
    }
}

impl Poses {
    /// Notes that a frame has been stepped with `scene`, which may have changed since the last.
    pub fn note(&mut self, cloth: &Cloth, scene: &Scene, has_changed: bool) {
        if cloth.is_current() {
            return self.0.clear();
        }
        self.0.iter_mut().for_each(|pose| pose.age += 1);
        if has_changed || self.0.is_empty() {
            let entities = scene.entities().filter_map(|it| Placing::of(scene, it)).collect();
            self.0.push_back(Pose { age: 0, entities });
        }
        while self.0.get(1).is_some_and(|next| next.age >= cloth.lag()) {
            self.0.pop_front();
        }
    }

    /// For when the cloth has been carried to where the scene is now.
    pub fn forget(&mut self) {
        self.0.clear();
    }

    fn seen_by(&self, cloth: &Cloth) -> Option<&Pose> {
        self.0.iter().rfind(|pose| pose.age >= cloth.lag()).or(self.0.front())
    }
}

impl Stage {
    /// The scene to draw while time runs and the cloth [trails it](Self::is_current): a copy, with
    /// each entity where the cloth last felt it. `None` if that is the scene itself.
    pub fn scene_in_step(&self) -> Option<Scene> {
        let (simulation, now) = (self.simulation.as_ref()?, self.scene());
        // Plain cloth is drawn straight from the GPU's buffers, and so is never late.
        let is_prompt = simulation.cloth.solver() == Solver::Gpu
            && simulation.pieces.iter().any(|piece| piece.is_plain());
        let pose = simulation.poses.seen_by(&simulation.cloth).filter(|_| !is_prompt)?;
        let mut scene = None;
        for then in &pose.entities {
            if Placing::of(now, then.entity)
                .is_some_and(|it| it.parent == then.parent && it != *then)
            {
                let scene = scene.get_or_insert_with(|| now.clone());
                scene.set_matrix(then.entity, then.matrix).ok()?;
                // Its mesh may have been changed for one with other targets.
                _ = scene.set_morph_weights(then.entity, &then.morph_weights);
            }
        }
        // A cloth's mesh was written for where its entity is now.
        let mut scene = scene?;
        for cloth in self.cloths() {
            scene.set_world_matrix(cloth, now.world_matrix(cloth)?).ok()?;
        }
        Some(scene)
    }
}
