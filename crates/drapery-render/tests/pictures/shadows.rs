use std::f32::consts::{FRAC_PI_2, TAU};

use drapery_render::{Environment, Ground, Settings};
use drapery_scene::{Entity, Light, LightKind, Material, Viewpoint};
use glam::{Quat, Vec2, Vec3};

use crate::rig::{Rig, assert_near};
use crate::shapes::{ball, changed, matte, sheet, slab};

fn studio() -> Rig {
    let mut rig = Rig::new();
    (rig.settings, rig.size) = (Settings::default(), 256);
    rig
}

fn frame(rig: &mut Rig) {
    let framed = Viewpoint::default().framing_entities(&rig.scene, rig.scene.roots(), 1.0, 0.8);
    rig.view = framed.unwrap().view();
}

fn look_down(rig: &mut Rig) {
    (rig.view.position, rig.view.rotation) = (Vec3::Y * 10.0, Quat::from_rotation_x(-FRAC_PI_2));
}

/// A round tablecloth: flat to radius 0.5, then hanging in folds.
fn add_tablecloth(rig: &mut Rig) -> Entity {
    let cloth = sheet(160, |uv: Vec2| {
        let (angle, along) = (uv.x * TAU, 0.002 + uv.y);
        let drop = (along - 0.5).max(0.0);
        let turn = (drop * 40.0).min(FRAC_PI_2);
        let folds = (angle * 11.0 + 1.5 * (angle * 3.0).sin()).sin();
        let radius = along.min(0.5) + 0.025 * turn.sin() + drop * (0.2 + 0.19 * folds);
        let fall = 0.025 * (1.0 - turn.cos()) + (drop - 0.04).max(0.0) * 1.2;
        Vec3::new(radius * angle.sin(), -fall, radius * angle.cos())
    });
    let velvet = changed(Material::dielectric(Vec3::new(0.45, 0.05, 0.06), 0.8), |m| {
        (m.double_sided, m.sheen_color, m.sheen_roughness) =
            (true, Vec3::new(0.7, 0.35, 0.35), 0.5);
    });
    rig.add(cloth, velvet, Vec3::Y * 0.75)
}

#[test]
fn a_convex_shape_does_not_shadow_itself() {
    let mut rig = studio();
    rig.settings.ground = Ground::None;
    for shape in [ball(), slab(2.0)] {
        rig.scene.reset();
        rig.add(shape, matte(0.7), Vec3::ZERO);
        frame(&mut rig);
        rig.settings.shadows = false;
        let open = rig.picture();
        rig.settings.shadows = true;
        let shaded = rig.picture();
        let worst = open.all().iter().zip(shaded.all()).map(|(a, b)| a[0].abs_diff(b[0])).max();
        assert!(worst <= Some(4), "darker by {worst:?}");
    }
}

#[test]
fn a_sun_casts_a_shadow_where_geometry_says() {
    let mut rig = Rig::new();
    (rig.settings.shadows, rig.settings.environment_intensity, rig.size) = (true, 0.0, 256);
    rig.add(slab(4.0), matte(1.0), Vec3::ZERO);
    rig.add(slab(0.8), matte(1.0), Vec3::Y);
    let sun = rig.scene.spawn();
    rig.scene.set_light(sun, Some(Light::new(LightKind::Directional, 2.0))).unwrap();
    rig.scene.set_rotation(sun, Quat::from_rotation_x(-FRAC_PI_2 / 2.0)).unwrap();
    look_down(&mut rig);
    let (picture, lit) = (rig.picture(), 2.0 * 0.5_f32.sqrt() / std::f32::consts::PI);
    assert_near(picture.light_at([0.0, 0.0, -1.0]), 0.0, 0.005);
    assert_near(picture.light_at([0.4, 0.0, -1.0]), lit / 2.0, lit / 4.0);
    for open in [[0.6, 0.0, -1.0], [0.0, 0.0, -1.6], [0.0, 0.0, 1.0], [0.0, 1.0, 0.0]] {
        assert_near(picture.light_at(open), lit, 0.01);
    }
}

#[test]
fn the_ground_shadow_is_black_and_fades_out_on_a_transparent_background() {
    let mut rig = studio();
    rig.add(ball(), matte(0.7), Vec3::Y);
    frame(&mut rig);
    rig.view.position -= rig.view.forward() * 3.0;
    let picture = rig.picture();
    let [near, far] = [0.5, 1.5].map(|distance| picture.at(Vec3::new(0.5, 0.0, 0.87) * distance));
    assert!(near[..3] == [0; 3] && near[3] > 50 && far[3] < near[3] / 2, "{near:?}, {far:?}");
    assert_eq!(picture.all()[0], [0; 4]);
    rig.settings.shadows = false;
    assert_eq!(rig.picture().at([0.5, 0.0, 0.87]), [0; 4]);
}

#[test]
fn the_bottom_of_a_fold_is_darker_than_its_ridge_in_even_light() {
    let mut rig = Rig::new();
    (rig.settings.shadows, rig.size) = (true, 256);
    let pleats = sheet(96, |uv| {
        Vec3::new(uv.x * 3.0 - 1.5, 0.2 * (uv.x * 6.0 * TAU).cos(), uv.y * 3.0 - 1.5)
    });
    rig.add(pleats, matte(0.5), Vec3::ZERO);
    look_down(&mut rig);
    let picture = rig.picture();
    assert_near(picture.light_at(Vec3::ZERO), 0.25, 0.02);
    assert!(picture.light_at(Vec3::X * 0.25) < 0.17, "{}", picture.light_at(Vec3::X * 0.25));
}

#[test]
fn a_table_two_millimetres_under_a_cloth_leaves_no_trace() {
    let mut rig = studio();
    rig.size = 640;
    rig.settings.ground = Ground::At(0.0);
    add_tablecloth(&mut rig);
    frame(&mut rig);
    let alone = rig.picture();
    rig.add(slab(0.7), changed(matte(1.0), |m| m.emissive = Vec3::Y), Vec3::Y * 0.748);
    let covered = rig.picture();
    for point in [[0.1, 0.75, 0.1], [0.34, 0.75, 0.0], [-0.3, 0.75, -0.3], [0.0, 0.75, 0.36]] {
        assert_eq!(covered.at(point), alone.at(point));
    }
}

#[test]
fn the_picture_is_the_same_at_any_scale_and_far_from_the_origin() {
    let mut rig = studio();
    rig.settings.environment = Environment::studio();
    let cloth = add_tablecloth(&mut rig);
    frame(&mut rig);
    let (expected, eye) = (rig.picture(), rig.view.position);
    for (scale, offset) in [(1e-3, 0.0), (1e3, 0.0), (1.0, 1e3)] {
        rig.scene.set_scale(cloth, Vec3::splat(scale)).unwrap();
        rig.scene.set_position(cloth, Vec3::Y * 0.75 * scale + offset).unwrap();
        rig.view.position = eye * scale + offset;
        let difference = rig.picture().difference(&expected);
        assert!(difference < 0.1, "scale {scale}, offset {offset}: {difference}");
    }
}
