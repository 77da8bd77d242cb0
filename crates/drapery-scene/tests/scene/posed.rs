use std::sync::Arc;

use drapery_scene::glam::{Affine3A, Vec2, Vec3, Vec4, vec2, vec3};
use drapery_scene::*;

use crate::{close, family, mesh, square};

fn down_at(x: f32, y: f32) -> Ray {
    Ray::new(vec3(x, y, 10.0), Vec3::NEG_Z)
}

/// Checks that bounds, picks and triangles all put the scene's one square at `corner`.
#[track_caller]
fn square_is_at(scene: &Scene, corner: [f32; 3]) {
    close(scene.bounds().map(|bounds| bounds.min()), corner);
    let (tight, loose) = (scene.bounds().unwrap(), scene.loose_bounds().unwrap());
    assert_eq!(loose.merge(tight), loose);
    let [x, y, z] = corner;
    close(scene.pick(down_at(x + 0.5, y + 0.25)).map(|hit| hit.point), [x + 0.5, y + 0.25, z]);
    close(scene.drawables().next().map(|d| d.world_triangles().positions[0]), corner);
}

#[test]
fn a_hit_describes_the_surface_even_mirrored_or_flattened() {
    for (depth, front) in [(1.0, 1.0), (-1.0, -1.0), (0.0, 1.0)] {
        let mut scene = Scene::new();
        let entity = scene.spawn_mesh(mesh(square().with_normals(vec![Vec3::Z; 4])));
        scene.set_scale(entity, vec3(2.0, 2.0, depth)).unwrap();
        let hit = scene.pick(down_at(0.5, 1.5)).unwrap();
        assert_eq!((hit.entity, hit.triangle, hit.distance), (entity, 1, 10.0));
        assert_eq!((hit.uv, hit.barycentric), (Some(vec2(0.25, 0.75)), vec3(0.25, 0.25, 0.5)));
        assert_eq!((hit.normal, hit.shading_normal), (Vec3::Z * front, Vec3::Z * front));
        assert_eq!(scene.raycast(down_at(0.5, 1.5)).cull_back_faces().any().is_some(), front > 0.0);
    }
}

#[test]
fn queries_follow_morphs_skins_and_edits() {
    let (mut geometry, mut target) = (square(), MorphTarget::default());
    target.positions = vec![Vec3::X * 4.0; 4];
    geometry.morph_targets.push(target);
    let set = |joint| Influences { joints: vec![[joint; 4]; 4], weights: vec![Vec4::ONE; 4] };
    geometry.influences = vec![set(0), set(1)];
    let (mut scene, hip, knee) = family();
    let entity = scene.spawn_mesh(mesh(geometry));
    square_is_at(&scene, [0.0; 3]);
    scene.set_morph_weights(entity, &[-0.5]).unwrap();
    square_is_at(&scene, [-2.0, 0.0, 0.0]);
    scene.set_skin(entity, Some(Arc::new(Skin::new(vec![hip, knee], [])))).unwrap();
    scene.set_position(entity, Vec3::splat(50.0)).unwrap();
    square_is_at(&scene, [-2.0, 0.0, 0.0]);
    scene.set_position(knee, Vec3::Y * 6.0).unwrap();
    square_is_at(&scene, [-2.0, 3.0, 0.0]);
    scene
        .edit_vertices(entity, 0, |positions, _| positions.iter_mut().for_each(|p| p.z += 1.0))
        .unwrap();
    square_is_at(&scene, [-2.0, 3.0, 1.0]);
}

#[test]
fn a_vertex_edit_touches_one_entity_and_leaves_the_layout() {
    let mut scene = Scene::new();
    let shared = Arc::new(mesh(square()));
    let [edited, other] = [(); 2].map(|()| scene.spawn_mesh(shared.clone()));
    let step = |scene: &mut Scene| {
        scene
            .edit_vertices(edited, 0, |positions, _| positions.iter_mut().for_each(|p| p.x += 2.0))
            .unwrap();
    };
    let pose = |scene: &Scene, entity| scene.drawable(entity).unwrap().revision();
    step(&mut scene);
    assert_eq!(scene.pick(down_at(2.5, 0.2)).unwrap().entity, edited);
    let before = (scene.layout_revision(), pose(&scene, other), pose(&scene, edited));
    step(&mut scene);
    assert_eq!((scene.layout_revision(), pose(&scene, other)), (before.0, before.1));
    assert_ne!(pose(&scene, edited), before.2);
    let found = [0.5, 2.5, 4.5].map(|x| scene.pick(down_at(x, 0.2)).map(|hit| hit.entity));
    assert_eq!(found, [Some(other), None, Some(edited)]);
}

#[test]
fn instances_filters_reach_and_regions() {
    let mut scene = Scene::new();
    let [stack, aside] = [(); 2].map(|()| scene.spawn_mesh(mesh(square())));
    let layers = (0..9).map(|z| Affine3A::from_translation(Vec3::Z * z as f32)).collect();
    scene.set_instances(stack, Some(layers)).unwrap();
    scene.set_position(aside, Vec3::X * 100.0).unwrap();
    let cast = || scene.raycast(down_at(0.7, 0.2));
    assert!(cast().within(4.5).all().iter().map(|hit| hit.instance).eq([8, 7, 6]));
    assert_eq!(cast().filter(|entity| entity != stack).any(), None);
    assert_eq!(scene.entities_in_box(&Aabb::new(Vec3::X * 50.0, Vec3::splat(200.0))), [aside]);
    let view = View { position: Vec3::Z * 20.0, ..View::default() };
    assert_eq!(scene.entities_in_frustum(&view.frustum(1.0, scene.loose_bounds())), [stack]);
    let inside = View { camera: Camera::orthographic(1.0), position: vec3(0.7, 0.2, 3.5), ..view };
    assert_eq!(
        scene.pick(scene.pixel_ray(&inside, Vec2::ONE, vec2(2.0, 2.0))).unwrap().instance,
        8
    );
}

#[test]
fn only_what_is_drawn_has_bounds() {
    let (mut scene, parent, child) = family();
    scene.set_camera(parent, Camera::default()).unwrap();
    scene.set_light(parent, Light::new(LightKind::Point, 1.0)).unwrap();
    assert_eq!(scene.bounds(), None);
    let mut geometry = square();
    geometry.indices.truncate(3);
    geometry.positions[3] = Vec3::splat(99.0);
    scene.set_mesh(child, mesh(geometry)).unwrap();
    assert_eq!(scene.subtree_bounds(parent), Some(Aabb::new(Vec3::ZERO, vec3(1.0, 1.0, 0.0))));
    scene.set_visibility(parent, Visibility::Hidden).unwrap();
    assert_eq!(
        (scene.bounds(), scene.pick(down_at(0.7, 0.2)), scene.lights().count()),
        (None, None, 0)
    );
}

#[test]
fn bad_geometry_is_refused_by_place() {
    let place = |geometry| Primitive::new(geometry).unwrap_err().place;
    assert_eq!(place(square().with_normals(vec![Vec3::Z])), "normals");
    assert_eq!(place(square().with_uvs(vec![Vec2::NAN; 4])), "uvs[1][0]");
    assert_eq!(place(Geometry::from_triangles(vec![Vec3::ZERO], vec![[0, 0, 1]])), "indices[2]");
}
