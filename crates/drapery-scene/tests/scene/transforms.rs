use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use drapery_scene::glam::{Affine3A, Quat, Vec3, vec3};
use drapery_scene::{Keep, Scene, SceneError, Transform, Visibility};

use crate::{close, family, mesh, square};

#[test]
fn children_follow_their_parents() {
    let (mut scene, parent, child) = family();
    scene.set_position(child, Vec3::X * 10.0).unwrap();
    scene.set_euler(parent, Vec3::Y * FRAC_PI_2).unwrap();
    close(scene.world_position(child), [0.0, 0.0, -10.0]);
    scene.set_transform(parent, Transform::from_scale(Vec3::splat(2.0))).unwrap();
    close(scene.world_position(child), [20.0, 0.0, 0.0]);
    scene.set_scale(child, Vec3::splat(2.0)).unwrap();
    close(scene.world_scale(child), [4.0; 3]);
    for entity in [parent, child] {
        scene.set_euler(entity, Vec3::Y * FRAC_PI_4).unwrap();
    }
    close(scene.world_euler(child), [0.0, FRAC_PI_2, 0.0]);
}

#[test]
fn taking_the_parents_world_pose_leaves_the_identity() {
    let (mut scene, parent, child) = family();
    let pose = Transform {
        translation: Vec3::ONE,
        scale: vec3(2.0, -3.0, 4.0),
        ..Transform::from_euler(Vec3::ONE)
    };
    scene.set_transform(parent, pose).unwrap();
    let check =
        |scene: &Scene| assert!(scene.matrix(child).unwrap().abs_diff_eq(Affine3A::IDENTITY, 1e-5));
    scene.set_world_position(child, pose.translation).map(|()| check(&scene)).unwrap();
    scene.set_world_rotation(child, pose.rotation).map(|()| check(&scene)).unwrap();
    scene.set_world_scale(child, pose.scale).map(|()| check(&scene)).unwrap();
    scene.set_world_matrix(child, pose.matrix()).map(|()| check(&scene)).unwrap();
    scene.set_world_transform(child, pose).map(|()| check(&scene)).unwrap();
    assert_eq!(scene.transform(parent), Some(pose));
}

#[test]
fn world_rotation_and_scale_are_set_in_the_parents_frame() {
    let (mut scene, parent, child) = family();
    scene.set_euler(parent, Vec3::Y * FRAC_PI_2).unwrap();
    scene.set_world_euler(child, Vec3::X * FRAC_PI_2).unwrap();
    assert!(scene.rotation(child).unwrap().abs_diff_eq(Quat::from_xyzw(0.5, -0.5, 0.5, 0.5), 1e-6));
    scene.set_euler(parent, Vec3::Z * FRAC_PI_4).unwrap();
    scene.set_world_scale(child, Vec3::ONE).unwrap();
    close(scene.world_scale(child), [1.0; 3]);
}

#[test]
fn shear_is_kept_through_composition_and_reparenting() {
    let (mut scene, parent, child) = family();
    scene.set_scale(parent, vec3(2.0, 1.0, 1.0)).unwrap();
    scene.set_euler(child, Vec3::Z * FRAC_PI_4).unwrap();
    let world = scene.world_matrix(child).unwrap();
    close(Some(world.transform_point3(Vec3::X) / 0.5_f32.sqrt()), [2.0, 1.0, 0.0]);
    scene.set_parent(child, None, Keep::World).unwrap();
    assert!(scene.world_matrix(child).unwrap().abs_diff_eq(world, 1e-6));
    assert_eq!(scene.children(parent).count(), 0);
}

#[test]
fn a_mirror_survives_and_stays_on_its_axis() {
    let (mut scene, parent, child) = family();
    scene.set_matrix(child, Affine3A::from_scale(vec3(-1.0, 1.0, 1.0))).unwrap();
    close(scene.world_scale(child), [-1.0, 1.0, 1.0]);
    for scale in [[1.0, -2.0, 3.0], [1.0, 2.0, -3.0], [-1.0, -2.0, -3.0]] {
        scene.set_scale(child, scale.into()).unwrap();
        scene.set_parent(child, None, Keep::World).unwrap();
        scene.set_parent(child, parent, Keep::World).unwrap();
        close(scene.scale(child), scale);
        close(scene.euler(child), [0.0; 3]);
    }
}

#[test]
fn refused_writes_change_nothing() {
    let (mut scene, parent, child) = family();
    scene.set_scale(parent, vec3(1.0, 0.0, 1.0)).unwrap();
    let revision = scene.revision();
    assert_eq!(scene.set_world_position(child, Vec3::ONE), Err(SceneError::SingularParent));
    assert_eq!(scene.set_world_rotation(child, Quat::IDENTITY), Err(SceneError::SingularParent));
    assert_eq!(scene.set_parent(parent, child, Keep::Local), Err(SceneError::Cycle));
    assert_eq!(scene.set_parent(child, child, Keep::Local), Err(SceneError::Cycle));
    assert_eq!(scene.set_position(child, Vec3::NAN), Err(SceneError::NotFinite));
    assert_eq!(scene.set_matrix(child, Affine3A::NAN), Err(SceneError::NotFinite));
    assert!(scene.world_transform(child).unwrap().is_finite());
    assert_eq!(scene.revision(), revision);
}

#[test]
fn old_handles_and_names_never_reach_another_entity() {
    let (mut scene, _, child) = family();
    scene.set_name(child, "cushion").unwrap();
    assert_eq!((scene.find("cushion"), scene.find_by_id(child.id())), (Some(child), Some(child)));
    scene.reset();
    let fresh = [scene.spawn(), scene.spawn()];
    assert_eq!((scene.find("cushion"), scene.find_by_id(child.id())), (None, None));
    assert_eq!(scene.despawn(child), Err(SceneError::Despawned(child)));
    assert!(scene.entities().eq(fresh));
}

/// Any step that recursed would overflow the stack, and any that was quadratic would take minutes.
#[test]
fn a_chain_100_000_deep_can_be_built_edited_and_removed() {
    let mut scene = Scene::new();
    let chain: Vec<_> = (0..100_000).map(|_| scene.spawn()).collect();
    for pair in chain.windows(2) {
        scene.set_parent(pair[1], pair[0], Keep::World).unwrap();
    }
    for (i, &entity) in chain.iter().enumerate() {
        scene.set_world_position(entity, Vec3::X * i as f32).unwrap();
    }
    scene.set_mesh(chain[99_999], mesh(square())).unwrap();
    close(scene.subtree_bounds(chain[0]).map(|bounds| bounds.max()), [100_000.0, 1.0, 0.0]);
    scene.set_visibility(chain[1], Visibility::Hidden).unwrap();
    assert_eq!(chain.iter().filter(|&&entity| scene.is_shown(entity)).count(), 1);
    scene.despawn(chain[0]).unwrap();
    assert!(scene.is_empty());
}
