//! A four-ary tree of a million entities, beside bevy_transform.

use std::hint::black_box;

use bevy_app::App;
use bevy_ecs::hierarchy::ChildOf;
use bevy_transform::prelude as bevy;
use bevy_transform::systems::StaticTransformOptimizations;
use drapery_scene::glam::{Quat, Vec3};
use drapery_scene::{Entity, Keep, Scene};

use crate::{medians, memory, milliseconds, report};

const ENTITIES: usize = 1_000_000;

fn turn(i: usize) -> Quat {
    Quat::from_rotation_y((i % 100) as f32 * 0.01)
}

fn our_tree(count: usize) -> (Scene, Vec<Entity>) {
    let (mut scene, mut entities) = (Scene::new(), Vec::with_capacity(count));
    entities.push(scene.spawn());
    for i in 1..count {
        entities.push(scene.spawn_child(entities[(i - 1) / 4]).unwrap());
        scene.set_rotation(entities[i], turn(i)).unwrap();
    }
    scene.update();
    (scene, entities)
}

fn bevy_tree() -> (App, Vec<bevy_ecs::entity::Entity>) {
    let mut app = App::new();
    app.add_plugins((bevy_app::TaskPoolPlugin::default(), bevy::TransformPlugin));
    let mut entities = vec![app.world_mut().spawn(bevy::Transform::IDENTITY).id()];
    for i in 1..ENTITIES {
        let mut local = bevy::Transform::IDENTITY;
        [local.rotation.y, local.rotation.w] = [turn(i).y, turn(i).w];
        entities.push(app.world_mut().spawn((local, ChildOf(entities[(i - 1) / 4]))).id());
    }
    app.update();
    (app, entities)
}

pub fn updates() {
    let ((mut scene, ours), (mut app, theirs)) = (our_tree(ENTITIES), bevy_tree());
    let mut random = fastrand::Rng::with_seed(1);
    // Tracking static subtrees only slows Bevy down when everything moves.
    for (work, share, tracking) in [
        ("all moved", 1, StaticTransformOptimizations::Disabled),
        ("1% moved", 100, StaticTransformOptimizations::Enabled),
    ] {
        app.insert_resource(tracking);
        let [their_update, our_update, their_total, our_total] = medians(|round| {
            let moved: Vec<_> = (0..ENTITIES).filter(|_| random.usize(..share) == 0).collect();
            let to = Vec3::new(1.0 + round as f32, 0.5, 0.25);
            let their_writes = milliseconds(|| {
                for &i in &moved {
                    let mut local = app.world_mut().get_mut::<bevy::Transform>(theirs[i]).unwrap();
                    local.translation = to.to_array().into();
                }
            });
            let their_update = milliseconds(|| app.update());
            let our_writes = milliseconds(|| {
                moved.iter().for_each(|&i| scene.set_position(ours[i], to).unwrap());
            });
            let our_update = milliseconds(|| scene.update());
            [their_update, our_update, their_writes + their_update, our_writes + our_update]
        });
        for (&our, &their) in ours.iter().zip(&theirs) {
            let expected = app.world().get::<bevy::GlobalTransform>(their).unwrap().translation();
            assert!(
                scene.world_position(our).unwrap().abs_diff_eq(expected.to_array().into(), 1e-3)
            );
        }
        report(&format!("1M entities, {work}, update"), "Bevy", their_update, our_update);
        report(&format!("1M entities, {work}, writes and update"), "Bevy", their_total, our_total);
    }
}

/// What should not grow with the scene. A million of anything in n ms is n ns each.
pub fn growth() {
    for count in [10_000, 100_000, ENTITIES] {
        let before = memory::live_bytes() + count * size_of::<Entity>();
        let (mut scene, entities) = our_tree(count);
        let bytes = (memory::live_bytes() - before) / count;
        let [idle, edit] = medians(|_| {
            let idle = milliseconds(|| (0..1_000_000).for_each(|_| black_box(&scene).update()));
            let edit = milliseconds(|| {
                for i in (0..100_000).map(|i| count - 1 - i % 1000) {
                    let leaf = scene.spawn_child(entities[i]).unwrap();
                    scene.set_parent(leaf, entities[i / 2], Keep::World).unwrap();
                    scene.despawn(leaf).unwrap();
                }
            });
            [idle, edit * 10.0]
        });
        println!(
            "{count} entities: {bytes} bytes each, idle update {idle:.0} ns, spawn, reparent and despawn {edit:.0} ns"
        );
    }
}
