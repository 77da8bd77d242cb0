//! Random edits, checked against a model that recomputes everything in f64.

use std::collections::BTreeMap;

use drapery_scene::glam::{DAffine3, Vec3};
use drapery_scene::{Entity, Keep, Scene, SceneError, Transform};
use proptest::array::uniform3;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

/// Each entity's parent and local matrix.
#[derive(Default)]
struct Naive(BTreeMap<Entity, (Option<Entity>, DAffine3)>);

impl Naive {
    fn world(&self, entity: Option<Entity>) -> DAffine3 {
        entity
            .map_or(DAffine3::IDENTITY, |entity| self.world(self.0[&entity].0) * self.0[&entity].1)
    }

    fn is_within(&self, entity: Entity, top: Entity) -> bool {
        entity == top || self.0[&entity].0.is_some_and(|parent| self.is_within(parent, top))
    }

    fn place(&mut self, entity: Entity, parent: Option<Entity>, world: DAffine3) {
        self.0.insert(entity, (parent, self.world(parent).inverse() * world));
    }

    fn edit(&mut self, scene: &mut Scene, kind: u8, [a, b]: [Entity; 2], to: Transform) {
        let ((parent, local), mut world) = (self.0[&a], self.world(Some(a)));
        let matrix = to.matrix().as_daffine3();
        match kind {
            0..=2 => {
                self.0.insert(scene.spawn_child(a).unwrap(), (Some(a), DAffine3::IDENTITY));
            }
            3 => {
                scene.set_transform(a, to).unwrap();
                self.0.insert(a, (parent, matrix));
            }
            4 => {
                scene.set_world_matrix(a, to.matrix()).unwrap();
                self.place(a, parent, matrix);
            }
            5 => {
                scene.set_world_position(a, to.translation).unwrap();
                world.translation = matrix.translation;
                self.place(a, parent, world);
            }
            6 => {
                scene.set_world_transform(a, to).unwrap();
                let read = scene.world_transform(a).unwrap();
                assert!(read.matrix().abs_diff_eq(to.matrix(), 1e-3), "{read:?} is not {to:?}");
                self.0.insert(a, (parent, scene.matrix(a).unwrap().as_daffine3()));
            }
            7 | 8 if self.is_within(b, a) => {
                assert_eq!(scene.set_parent(a, b, Keep::Local), Err(SceneError::Cycle));
            }
            7 => {
                scene.set_parent(a, b, Keep::Local).unwrap();
                self.0.insert(a, (Some(b), local));
            }
            8 => {
                scene.set_parent(a, b, Keep::World).unwrap();
                self.place(a, Some(b), world);
            }
            9 if parent.is_some() => {
                scene.despawn(a).unwrap();
                let gone: Vec<_> =
                    self.0.keys().copied().filter(|&e| self.is_within(e, a)).collect();
                self.0.retain(|entity, _| !gone.contains(entity));
            }
            _ => scene.update(),
        }
    }

    fn check(&self, scene: &Scene, entity: Entity) {
        let (actual, expected) = (scene.world_matrix(entity).unwrap(), self.world(Some(entity)));
        assert!(actual.as_daffine3().abs_diff_eq(expected, 1e-3), "{actual} is not {expected}");
        assert_eq!(scene.parent(entity), self.0[&entity].0);
    }
}

fn transform() -> impl Strategy<Value = Transform> {
    let factor = prop_oneof![3 => 0.7_f32..1.4, 1 => -1.4_f32..-0.7];
    (uniform3(-2.0_f32..2.0), uniform3(-3.0_f32..3.0), uniform3(factor)).prop_map(|(t, r, s)| {
        Transform { translation: t.into(), scale: s.into(), ..Transform::from_euler(Vec3::from(r)) }
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() })]

    #[test]
    fn random_edits_match_the_naive_model(
        edits in proptest::collection::vec((0_u8..11, uniform3(0_usize..1000), transform()), 1..120),
    ) {
        let (mut scene, mut naive) = (Scene::new(), Naive::default());
        naive.0.extend([(); 16].map(|()| (scene.spawn(), (None, DAffine3::IDENTITY))));
        for (kind, [a, b, read], to) in edits {
            let choose = |naive: &Naive, i: usize| *naive.0.keys().nth(i % naive.0.len()).unwrap();
            naive.edit(&mut scene, kind, [choose(&naive, a), choose(&naive, b)], to);
            // Reading only now and then leaves every mix of stale and fresh values behind.
            if read % 2 == 0 {
                naive.check(&scene, choose(&naive, read / 2));
            }
        }
        prop_assert_eq!((scene.len(), scene.entities().count()), (naive.0.len(), naive.0.len()));
        scene.entities().for_each(|entity| naive.check(&scene, entity));
    }
}
