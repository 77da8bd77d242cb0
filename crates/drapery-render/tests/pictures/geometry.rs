use std::sync::Arc;

use drapery_render::wgpu::util::{BufferInitDescriptor, DeviceExt};
use drapery_render::{Error, wgpu};
use drapery_scene::{Geometry, Influences, MorphTarget, Skin, Topology};
use glam::{Affine3A, Vec3, Vec4};

use crate::rig::{CLEAR, RED, Rig};
use crate::shapes::{changed, mesh, square, unlit};

#[test]
fn mirrors_keep_the_front_and_only_double_sided_shows_the_back() {
    let mut rig = Rig::new();
    let cases = [
        (-1.5, Vec3::new(-1.0, 1.0, 1.0), false),
        (0.0, Vec3::new(1.0, 1.0, -1.0), false),
        (1.5, Vec3::new(1.0, 1.0, -1.0), true),
    ];
    for (x, scale, double_sided) in cases {
        let entity = rig.add(
            square(),
            changed(unlit(Vec3::X), |m| m.double_sided = double_sided),
            Vec3::X * x,
        );
        rig.scene.set_scale(entity, scale).unwrap();
    }
    let picture = rig.picture();
    assert_eq!(cases.map(|(x, ..)| picture.at(Vec3::X * x)), [RED, CLEAR, RED]);
}

#[test]
fn points_and_lines_cover_their_own_length() {
    let mut rig = Rig::new();
    let ends = vec![Vec3::new(-1.0, 0.03, 0.0), Vec3::new(1.0, 0.03, 0.0)];
    for (topology, pixels) in [(Topology::Points, 2.0), (Topology::Lines, 32.0)] {
        rig.scene.reset();
        rig.add(Geometry::new(topology, ends.clone(), vec![0, 1]), Default::default(), Vec3::ZERO);
        let covered: f32 =
            rig.picture().all().iter().map(|pixel| f32::from(pixel[3]) / 255.0).sum();
        assert!((covered - pixels).abs() < 1.1, "{topology:?} cover {covered} pixels");
    }
}

#[test]
fn skins_and_morphs_land_where_the_scene_says() {
    let mut rig = Rig::new();
    let mut geometry = square();
    let mut target = MorphTarget::default();
    target.positions = vec![Vec3::Y * 2.0; 4];
    geometry.morph_targets = vec![MorphTarget::default(), target];
    let set =
        |joint| Influences { joints: vec![[0, 0, 0, joint]; 4], weights: vec![Vec4::W * 0.5; 4] };
    geometry.influences = vec![set(0), set(1)];
    let entity = rig.add(geometry, unlit(Vec3::X), Vec3::splat(50.0));
    let joints = vec![rig.scene.spawn(), rig.scene.spawn()];
    rig.scene
        .set_skin(entity, Some(Arc::new(Skin::new(joints.clone(), [Affine3A::IDENTITY; 2]))))
        .unwrap();
    assert_eq!(rig.picture().at(Vec3::ZERO), RED);

    rig.scene.set_position(joints[1], Vec3::X * 2.0).unwrap();
    rig.scene.set_morph_weights(entity, &[1.0, 0.5]).unwrap();
    let posed = rig.picture();
    rig.scene.reset();
    rig.add(square(), unlit(Vec3::X), Vec3::new(1.0, 1.0, 0.0));
    assert_eq!(posed.difference(&rig.picture()), 0.0);
}

#[test]
fn a_vertex_edit_sends_only_the_vertices() {
    let mut rig = Rig::new();
    let entity = rig.add(square(), unlit(Vec3::X), Vec3::ZERO);
    rig.stats();
    rig.scene
        .edit_vertices(entity, 0, |positions, _| positions.iter_mut().for_each(|at| at.x += 1.0))
        .unwrap();
    assert_eq!(rig.stats().uploaded_bytes, 4 * 24);
    let picture = rig.picture();
    assert_eq!([picture.at(Vec3::ZERO), picture.at(Vec3::X)], [CLEAR, RED]);
}

#[test]
fn the_callers_buffer_replaces_the_vertices() {
    let mut rig = Rig::new();
    let mut two = mesh(square(), unlit(Vec3::Y));
    two.primitives.extend(mesh(square(), unlit(Vec3::X)).primitives);
    let entity = rig.scene.spawn_mesh(two);
    rig.scene.set_position(entity, Vec3::Y).unwrap();
    let moved = |x: f32| square().positions.into_iter().map(move |at| [at + Vec3::X * x, Vec3::Z]);
    let vertices: Vec<_> = moved(-1.0).chain(moved(1.0)).collect();
    let device = rig.gpu.device().clone();
    let buffer = |vertices| {
        let (contents, usage) =
            (bytemuck::cast_slice::<[Vec3; 2], u8>(vertices), wgpu::BufferUsages::VERTEX);
        device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
    };
    rig.renderer.override_vertices(entity, &buffer(&vertices)).unwrap();
    let picture = rig.picture();
    assert_eq!([picture.at(Vec3::Y), picture.at([1.0, 1.0, 0.0])], [CLEAR, RED]);

    // An edit that cannot be seen is sent only once it can.
    let lower =
        |positions: &mut [Vec3], _: &mut [Vec3]| positions.iter_mut().for_each(|at| at.y -= 1.0);
    rig.scene.edit_vertices(entity, 1, lower).unwrap();
    assert_eq!(rig.stats().uploaded_bytes, 0);

    rig.renderer.override_vertices(entity, &buffer(&vertices[..7])).unwrap();
    let refused = rig.renderer.capture(&rig.scene, &rig.view, &rig.settings, [8, 8]);
    assert!(matches!(refused, Err(Error::Unsuitable { .. })));
    rig.renderer.restore_vertices(entity);
    assert_eq!(rig.picture().at(Vec3::ZERO), RED);
}

#[test]
fn a_hundred_thousand_entities_take_a_few_calls_and_no_uploads_at_rest() {
    let mut rig = Rig::new();
    let meshes = [Vec3::X, Vec3::Y, Vec3::Z].map(|color| Arc::new(mesh(square(), unlit(color))));
    for index in 0..100_000 {
        let entity = rig.scene.spawn_mesh(meshes[index % 3].clone());
        rig.scene
            .set_position(entity, Vec3::new((index % 400) as f32, (index / 400) as f32, 0.0))
            .unwrap();
    }
    rig.stats();
    rig.view.position = Vec3::new(201.0, 120.0, 10.0);
    let close = rig.stats();
    assert_eq!(close.uploaded_bytes, 0);
    assert!(close.draw_calls <= 12 && close.instances < 25_000, "{close:?}");
    assert_eq!(rig.picture().at([201.0, 120.0, 0.0]), RED);

    rig.view.camera = drapery_scene::Camera::orthographic(300.0);
    let whole = rig.stats();
    assert_eq!((whole.draw_calls, whole.instances, whole.uploaded_bytes), (3, 100_000, 0));
}
