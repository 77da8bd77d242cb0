use drapery_scene::glam::{Vec2, Vec3, vec2, vec3};
use drapery_scene::*;

use crate::{close, mesh};

const SIZE: Vec2 = vec2(800.0, 600.0);

#[test]
fn a_unit_sphere_is_framed_at_the_closed_form_distance() {
    let on_sphere = |i: u32| {
        let y = i as f32 / 10_000.0 - 1.0;
        (Vec2::from_angle(i as f32 * 2.399_963) * (1.0 - y * y).sqrt()).extend(y)
    };
    let (positions, indices) = (0..=20_000).map(|i| (on_sphere(i), i)).unzip();
    let mut scene = Scene::new();
    let ball = scene.spawn_mesh(mesh(Geometry::new(Topology::Points, positions, indices)));
    for (aspect, distance) in [(1.0, 2.613), (0.4, 6.118)] {
        let framed = Viewpoint::default().framing_entities(&scene, [ball], aspect, 1.0).unwrap();
        assert!((framed.eye().length() - distance).abs() < 2e-3, "{framed:?}");
    }
}

#[test]
fn a_flat_thing_fills_and_centres_the_picture_alike_at_any_size_and_from_any_side() {
    let start = Viewpoint::default();
    for mut from in [start, start.seen_from(Side::Top), start.seen_from(Side::Bottom)] {
        for lens in [Lens::Perspective, Lens::Orthographic] {
            from.lens = lens;
            let [small, large] = [0.002, 2000.0].map(|size| {
                let bounds = Aabb::new(Vec3::ONE * size, vec3(9.0, 1.1, 4.0) * size);
                let view = from.framing_box(bounds, SIZE.x / SIZE.y, 1.0).unwrap().view();
                let clip =
                    view.projection_matrix(SIZE.x / SIZE.y, Some(bounds)) * view.view_matrix();
                Aabb::from_points(bounds.corners().map(|corner| clip.project_point3(corner)))
            });
            close(Some(small.max()), large.max().into());
            close(small.center().map(|center| center.with_z(0.0)), [0.0; 3]);
            assert!((small.size().truncate().max_element() - 2.0).abs() < 2e-3, "{small:?}");
            assert!(small.min().z > 0.0 && small.max().z < 1.0);
        }
    }
}

#[test]
fn clip_planes_are_usable_from_inside_behind_and_with_nothing_to_see() {
    let boxes =
        [Aabb::new(-Vec3::ONE, Vec3::ONE), Aabb::new(Vec3::ONE, Vec3::splat(2.0)), Aabb::EMPTY];
    for bounds in boxes {
        let (near, far) = View::default().clip_range(Some(bounds));
        assert!(0.0 < near && near < far * 1e-2 && far.is_finite(), "{near} {far}");
    }
}

#[test]
fn zooming_and_panning_keep_a_point_under_the_pointer() {
    for lens in [Lens::Perspective, Lens::Orthographic] {
        let (mut orbit, pixel) = (Orbit::default(), vec2(650.0, 120.0));
        orbit.set_lens(lens);
        let (view, ray) = (orbit.view(), orbit.view().ray(pixel, SIZE));
        let point = ray.at(-ray.origin.dot(view.forward()) / ray.direction.dot(view.forward()));
        orbit.zoom_at(3.0, pixel, SIZE);
        orbit.drag(OrbitDrag::Pan, vec2(-30.0, 50.0), SIZE);
        assert!(orbit.view().project(point, SIZE).unwrap().abs_diff_eq(vec2(620.0, 170.0), 0.01));
        orbit.reset();
        orbit.advance(1.0);
        assert_eq!(orbit.viewpoint(), Viewpoint::default());
    }
}

#[test]
fn a_fling_coasts_as_far_at_any_frame_rate_and_then_rests() {
    let [slow, fast] = [20, 240].map(|rate| {
        let mut orbit = Orbit::default();
        for _ in 0..rate / 4 {
            orbit.drag(OrbitDrag::Rotate, Vec2::X * 400.0 / rate as f32, SIZE);
            orbit.advance(1.0 / rate as f32);
        }
        orbit.release();
        assert!((0..rate).filter(|_| orbit.advance(1.0 / rate as f32)).count() > 2);
        assert!(!orbit.is_moving());
        orbit.viewpoint().eye()
    });
    close(Some(slow), fast.into());
}

#[test]
fn walking_looking_and_pivoting_keep_what_they_should() {
    let start = Viewpoint::default().seen_from(Side::Front);
    let mut walk = Walk::new(start, Some(Aabb::new(Vec3::ZERO, Vec3::X * 8.0)));
    assert_eq!(walk.view(), start.view());
    [WalkKey::Forward, WalkKey::Right, WalkKey::Hurry].into_iter().for_each(|key| walk.press(key));
    walk.advance(2.0_f32.sqrt());
    walk.look(vec2(100.0, 50.0), SIZE);
    close(Some(walk.view().position), [8.0, 0.0, -7.0]);
    assert!(walk.view().forward().x > 0.0 && walk.view().forward().y < 0.0);
    let mut orbit = Orbit::new(Viewpoint::from_view(&walk.view(), 3.0));
    close(Some(orbit.view().forward()), walk.view().forward().into());
    orbit.set_pivot(Vec3::ONE);
    orbit.advance(1.0);
    close(Some(orbit.view().position), [8.0, 0.0, -7.0]);
    assert!(orbit.view().project(Vec3::ONE, SIZE).unwrap().abs_diff_eq(SIZE / 2.0, 0.01));
}
