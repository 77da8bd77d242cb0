//! Editing one cloth leaves the others moving.

use std::f32::consts::FRAC_PI_2;

use drapery::cloth::{Collider, Fabric};
use drapery::glam::{Quat, Vec3, vec3};
use drapery::{Edge, Entity, Floor, Pin, Ray, Region, SheetSpec, Stage, Visibility, builtin};

use crate::props::{banner, drawn, farthest, run, spawn, table_and_sheet};

fn add(stage: &mut Stage, center: Vec3) -> Entity {
    let spec = SheetSpec::rectangle(0.5, 0.5).with_resolution(6).at(center);
    stage.add_sheet(spec, Fabric::COTTON).unwrap()
}

#[test]
fn a_cloth_falls_freely_through_every_edit_to_another() {
    let mut stage = Stage::new();
    stage.set_floor(Floor::None).unwrap();
    stage.configure(|settings| settings.air_density = 0.0).unwrap();
    let (other, falling) = (add(&mut stage, 3.0 * Vec3::X), add(&mut stage, Vec3::ZERO));
    let edits: [fn(&mut Stage, Entity); 7] = [
        |stage, _| _ = add(stage, 6.0 * Vec3::X),
        |stage, other| stage.remove_cloth(other).unwrap(),
        |stage, other| stage.set_fabric(other, Fabric::DENIM).unwrap(),
        |stage, other| stage.pin(other, Pin::new(Region::All)).unwrap(),
        |stage, other| {
            stage.set_sheet(other, stage.sheet(other).unwrap().with_resolution(9)).unwrap()
        },
        |stage, other| stage.set_folds(other, stage.folds(other).unwrap()).unwrap(),
        |stage, other| {
            let grab = stage.grab_vertex(other, 0, Ray::new(Vec3::ZERO, Vec3::X)).unwrap();
            stage.drag(grab, Ray::new(Vec3::Z, Vec3::X)).unwrap();
        },
    ];
    for (index, edit) in edits.into_iter().enumerate() {
        let (snapshot, folds) = (stage.snapshot(), stage.folds(other).unwrap());
        edit(&mut stage, other);
        run(&mut stage, 2);
        let later = stage.folds(other);
        stage.undo(&snapshot).unwrap();
        assert_eq!(Vec::from_iter(stage.cloths()), [other, falling]);
        assert_eq!(stage.pinned_vertices(), []);
        let now = drawn(stage.scene(), other);
        let wanted = if index == 0 { later.unwrap() } else { folds };
        assert!(farthest(&now, &wanted) < 1e-5, "edit {index}");
        run(&mut stage, 2);
    }
    stage.scene_mut().despawn(other).unwrap();
    run(&mut stage, 2);
    let fallen = -drawn(stage.scene(), falling)[0].y;
    assert!((fallen / (0.5 * 9.81 * 0.25) - 1.0).abs() < 0.01, "{fallen} m in half a second");
}

#[test]
fn a_grab_and_its_pins_outlast_the_removal_of_an_earlier_cloth() {
    let mut stage = Stage::new();
    let (first, second) = (add(&mut stage, vec3(2.0, 1.0, 0.0)), add(&mut stage, Vec3::Y));
    stage.pin(second, Pin::new(Region::Corner(Edge::Top, Edge::Left))).unwrap();
    let (start, down) =
        (stage.folds(second).unwrap(), |at: Vec3| Ray::new(at + Vec3::Y, Vec3::NEG_Y));
    let lapsing = stage.grab(down(vec3(2.01, 1.0, 0.02))).unwrap();
    let grab = stage.grab_vertex(second, 6, down(start[6])).unwrap();

    stage.remove_cloth(first).unwrap();
    assert!(stage.grab_distance(lapsing).is_none());
    let target = start[6] - 0.1 * Vec3::X;
    stage.drag(grab, down(target)).unwrap();
    run(&mut stage, 40);
    let now = stage.folds(second).unwrap();
    assert!(now[0].distance(start[0]) < 1e-5 && now[6].distance(target) < 0.01);
}

#[test]
fn undo_also_takes_back_the_cloth_that_lay_on_the_one_that_returns() {
    let (mut stage, _, tablecloth) = table_and_sheet(1.0);
    let (napkin, apart) = (add(&mut stage, 0.85 * Vec3::Y), add(&mut stage, vec3(4.0, 9.0, 0.0)));
    run(&mut stage, 40);
    let (snapshot, on_top) = (stage.snapshot(), stage.folds(napkin).unwrap());
    stage.remove_cloth(tablecloth).unwrap();
    run(&mut stage, 20);
    let falling = stage.folds(apart).unwrap();

    stage.undo(&snapshot).unwrap();
    assert!(farthest(&stage.folds(napkin).unwrap(), &on_top) < 1e-5);
    assert!(farthest(&stage.folds(apart).unwrap(), &falling) < 1e-5);
    assert_eq!(stage.report().unwrap().self_crossings, 0);
}

#[test]
fn undoing_an_edit_to_a_solid_takes_back_the_cloth_that_it_let_fall() {
    let (mut stage, table, sheet) = table_and_sheet(1.0);
    run(&mut stage, 20);
    let (snapshot, draped) = (stage.snapshot(), stage.folds(sheet).unwrap());
    stage.scene_mut().set_visibility(table, Visibility::Hidden).unwrap();
    run(&mut stage, 20);
    stage.undo(&snapshot).unwrap();
    assert!(farthest(&stage.folds(sheet).unwrap(), &draped) < 1e-5);
}

#[test]
fn an_animation_carries_on_unless_cloth_returns_to_its_model() {
    let (mut stage, figure) = (Stage::new(), builtin::figure());
    let root = stage.add_model(&figure);
    stage.player_mut(root).unwrap().play(&figure.clips[0]);
    let (hat, apart) = (add(&mut stage, 1.75 * Vec3::Y), add(&mut stage, 4.0 * Vec3::X));
    let head = stage.scene().find("head").unwrap();
    let pose = |stage: &Stage| stage.scene().world_matrix(head).unwrap();
    for (cloth, carries_on) in [(apart, true), (hat, false)] {
        let (snapshot, before) = (stage.snapshot(), pose(&stage));
        stage.remove_cloth(cloth).unwrap();
        run(&mut stage, 8);
        let after = pose(&stage);
        assert!(!after.abs_diff_eq(before, 1e-3));
        stage.undo(&snapshot).unwrap();
        assert!(pose(&stage).abs_diff_eq(if carries_on { after } else { before }, 1e-5));
    }
}

#[test]
fn undoing_a_seek_goes_back_in_the_clip() {
    let (mut stage, figure) = (Stage::new(), builtin::figure());
    let root = stage.add_model(&figure);
    stage.player_mut(root).unwrap().play(&figure.clips[0]);
    add(&mut stage, 4.0 * Vec3::X);
    let snapshot = stage.snapshot();
    stage.player_mut(root).unwrap().seek(0.5);
    stage.undo(&snapshot).unwrap();
    assert_eq!(stage.player(root).unwrap().time(), 0.0);
}

#[test]
fn a_mesh_that_is_solid_again_gets_back_the_cloth_that_it_bore() {
    let mut stage = Stage::new();
    stage.set_floor(Floor::None).unwrap();
    let shelf = spawn(&mut stage, banner());
    stage.scene_mut().set_rotation(shelf, Quat::from_rotation_x(-FRAC_PI_2)).unwrap();
    let (borne, apart) = (add(&mut stage, vec3(0.5, 0.02, 0.5)), add(&mut stage, 4.0 * Vec3::X));
    run(&mut stage, 10);
    let (snapshot, lying) = (stage.snapshot(), stage.folds(borne).unwrap());
    stage.make_cloth(shelf, Fabric::DENIM).unwrap();
    run(&mut stage, 20);
    let falling = stage.folds(apart).unwrap();
    assert!(farthest(&stage.folds(borne).unwrap(), &lying) > 0.1);

    stage.undo(&snapshot).unwrap();
    assert!(farthest(&stage.folds(borne).unwrap(), &lying) < 1e-5);
    assert!(farthest(&stage.folds(apart).unwrap(), &falling) < 1e-5);
}

#[test]
fn a_floor_that_is_laid_higher_does_not_throw_the_cloth_on_it() {
    let mut stage = Stage::new();
    let low = add(&mut stage, vec3(2.0, -0.04, 0.0));
    let lying = add(&mut stage, 0.02 * Vec3::Y);
    run(&mut stage, 40);
    stage.remove_cloth(low).unwrap();
    assert_eq!(stage.floor_level(), Some(0.0));
    for _ in 0..30 {
        run(&mut stage, 1);
        assert!(stage.folds(lying).unwrap().iter().all(|point| point.y < 0.05));
    }
}

#[test]
fn a_solid_out_of_range_has_edits_refused_with_nothing_changed() {
    let (mut stage, table, sheet) = table_and_sheet(1.0);
    run(&mut stage, 5);
    let before = stage.folds(sheet).unwrap();
    stage.scene_mut().set_position(table, 2e6 * Vec3::X).unwrap();
    let spec = SheetSpec::disc(1.0).with_resolution(6).at(Vec3::ONE);
    assert!(stage.add_sheet(spec, Fabric::SILK).is_err() && stage.set_floor(Floor::None).is_err());
    assert!(stage.add_barrier(Collider::floor(0.0).unwrap()).is_err());
    assert_eq!((stage.floor(), stage.barriers().len()), (Floor::Lowest, 0));
    assert_eq!(stage.simulation().unwrap().pieces().count(), 1);
    assert_eq!(stage.folds(sheet).unwrap(), before);
}

#[test]
fn a_pin_follows_a_move_that_came_just_before_a_change_of_floor() {
    let mut stage = Stage::new();
    let (carrier, sheet) = (stage.scene_mut().spawn(), add(&mut stage, Vec3::Y));
    stage.pin(sheet, Pin::new(Region::All).attached_to(carrier)).unwrap();
    let start = stage.folds(sheet).unwrap()[0];
    stage.scene_mut().set_position(carrier, 0.01 * Vec3::X).unwrap();
    stage.set_floor(Floor::None).unwrap();
    run(&mut stage, 2);
    assert!(stage.folds(sheet).unwrap()[0].distance(start + 0.01 * Vec3::X) < 1e-5);
}

#[test]
fn a_duplicate_stands_where_its_original_does_and_has_joints_of_its_own() {
    let mut scene = drapery::Scene::new();
    let root = scene.instantiate(&drapery::builtin::figure());
    let (count, bounds) = (scene.len(), scene.subtree_bounds(root).unwrap());
    let copy = scene.duplicate(root).unwrap();
    assert_eq!((scene.len(), scene.subtree_bounds(copy)), (2 * count, Some(bounds)));
    scene.set_position(copy, drapery::glam::Vec3::X).unwrap();
    assert_eq!(scene.subtree_bounds(root), Some(bounds));
    assert!((scene.subtree_bounds(copy).unwrap().min().x - bounds.min().x - 1.0).abs() < 1e-5);
}
